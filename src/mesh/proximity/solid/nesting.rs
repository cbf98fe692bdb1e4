//! Winds the *free* shells, which are closed and meet no other triangle, by their nesting.

use std::cell::Cell;
use std::cmp::Ordering::Greater;
use std::ops::ControlFlow;

use super::Rule;
use super::edges::Edges;
use super::tree::{Labelled, Triangle};
use super::winding::Winding;
use crate::Result;
use crate::exact::triangles::{crossing_beside, has_area, side_beside};
use crate::memory::{TryGrow, collected, filled};
use crate::mesh::MeshData;
use crate::real::min;
use crate::vector::{plus, scaled};

pub(super) fn wind(mesh: &MeshData, winding: &mut Winding<'_>) -> Result<()> {
    let edges = winding.edges;
    let patches = 0..edges.patch_count();
    let mut is_free = collected(patches.map(|patch| edges.closed_shell(patch).is_some()))?;
    if is_free.len() == 1 || !is_free.contains(&true) {
        return Ok(());
    }
    // If every closed shell is wound by its nesting already, it doesn't matter which are free.
    let extents = Extents::new(winding)?;
    if miswound(mesh, winding, &extents, &is_free, 1)?.is_empty() {
        return Ok(());
    }
    strike_those_that_meet(mesh, edges, &mut is_free)?;
    if is_free.contains(&true) {
        for patch in miswound(mesh, winding, &extents, &is_free, usize::MAX)? {
            winding.turn(patch);
        }
    }
    Ok(())
}

/// How far up and down the closed shells reach.
struct Extents {
    /// For each patch, its highest triangle with an area, and that height. The highest is on the
    /// outside even of a shell that crosses itself.
    tops: Vec<Option<(usize, f64)>>,
    /// For each shell, its least height.
    floors: Vec<f64>,
}

impl Extents {
    fn new(winding: &Winding<'_>) -> Result<Self> {
        let count = winding.edges.patch_count();
        let (mut tops, mut floors) = (filled(None, count)?, filled(f64::INFINITY, count)?);
        for (number, patch) in winding.members() {
            if let Some(shell) = winding.edges.closed_shell(patch) {
                let triangle = winding.triangle(number);
                let [top, b, c] = highest_first(triangle).map(|corner| corner[2]);
                floors[shell] = min(floors[shell], min(b, c));
                if tops[patch].is_none_or(|(_, best)| top > best) && has_area(triangle) {
                    tops[patch] = Some((number, top));
                }
            }
        }
        Ok(Self { tops, floors })
    }
}

fn highest_first([a, b, c]: Triangle) -> Triangle {
    match (a[2] >= b[2] && a[2] >= c[2], b[2] >= c[2]) {
        (true, _) => [a, b, c],
        (false, true) => [b, c, a],
        (false, false) => [c, a, b],
    }
}

/// What a ray may find among some triangles.
#[derive(Clone, Copy)]
struct Prospect {
    /// The lowest floor of their free shells. A ray from below a shell crosses it evenly.
    floor: f64,
    /// Whether any of them is not free.
    has_fixed: bool,
}

impl Prospect {
    const NOTHING: Self = Self {
        floor: f64::INFINITY,
        has_fixed: false,
    };

    fn join(self, other: Self) -> Self {
        Self {
            floor: min(self.floor, other.floor),
            has_fixed: self.has_fixed | other.has_fixed,
        }
    }
}

/// Up to `limit` of the free patches that are wound against their nesting.
///
/// A patch should have an even number of free triangles above its front. It is the other way round
/// where the rest of the mesh winds about it, since it then bounds a cavity.
fn miswound(
    mesh: &MeshData,
    winding: &mut Winding<'_>,
    extents: &Extents,
    is_free: &[bool],
    limit: usize,
) -> Result<Vec<usize>> {
    let edges = winding.edges;
    let prospect = |number| {
        edges.patch(number).map_or(Prospect::NOTHING, |patch| {
            let shell = edges.closed_shell(patch).filter(|_| is_free[patch]);
            Prospect {
                floor: shell.map_or(f64::INFINITY, |shell| extents.floors[shell]),
                has_fixed: shell.is_none(),
            }
        })
    };
    let tree = Labelled::new(mesh, prospect, Prospect::NOTHING, Prospect::join)?;
    winding.choose(|patch| !is_free[patch])?;
    let crossings = |probe: Triangle, is_wanted: &dyn Fn(Prospect) -> bool| {
        let mut count = 0;
        tree.above(probe[0], is_wanted, |number| {
            count += crossing_beside(winding.triangle(number), probe);
        });
        count
    };
    let mut patches = Vec::new();
    for (patch, top) in extents.tops.iter().enumerate() {
        let Some((number, height)) = top.filter(|_| is_free[patch] && patches.len() < limit) else {
            continue;
        };
        let probe @ [a, b, c] = highest_first(winding.triangle(number));
        let is_odd = crossings(probe, &|found| found.floor <= height) & 1 != 0;
        let is_odd_in_front = is_odd == (side_beside(probe, probe) == Greater);
        let is_enclosed = match &winding.rule {
            Rule::Capped(cap) => {
                let middle = scaled(plus(plus(a, b), c), 1.0 / 3.0);
                cap.winding_sign(middle, crossings([middle; 3], &|found| found.has_fixed)) > 0
            }
            Rule::Odd | Rule::NonZero => crossings(probe, &|found| found.has_fixed) > 0,
        };
        if is_odd_in_front != is_enclosed {
            patches.try_push(patch)?;
        }
    }
    Ok(patches)
}

/// The patches that some triangles are in.
#[derive(Clone, Copy, PartialEq)]
enum Among {
    Nothing,
    /// A patch of a closed shell.
    Patch(u32),
    OpenShells,
    Several,
}

impl Among {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

/// Clears `is_free` for each patch whose shell has a pair of `self_pairs` between two patches.
/// It never looks within one patch, where a fan would make the search quadratic.
fn strike_those_that_meet(mesh: &MeshData, edges: &Edges, is_free: &mut [bool]) -> Result<()> {
    let among = |number| match edges.patch(number) {
        None => Among::Nothing,
        Some(patch) if edges.closed_shell(patch).is_some() => Among::Patch(patch as u32),
        Some(_) => Among::OpenShells,
    };
    let tree = Labelled::new(mesh, among, Among::Nothing, Among::join)?;
    let shells = (0..is_free.len()).filter(|&patch| edges.closed_shell(patch) == Some(patch));
    let mut left = shells.count();
    // The entry of the patch that stands for a shell holds for all of it.
    let entries = Cell::from_mut(is_free).as_slice_of_cells();
    let free_shell = |among| match among {
        Among::Patch(patch) => {
            (edges.closed_shell(patch as usize)).filter(|&shell| entries[shell].get())
        }
        _ => None,
    };
    let is_wanted = |a, b| match (a, b) {
        (Among::Nothing, _) | (_, Among::Nothing) => false,
        (Among::Several, _) | (_, Among::Several) => true,
        _ => a != b && free_shell(a).or(free_shell(b)).is_some(),
    };
    tree.pairs(is_wanted, |a, b| {
        for shell in [a, b].into_iter().filter_map(free_shell) {
            entries[shell].set(false);
            left -= 1;
        }
        match left {
            0 => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    });
    for (patch, entry) in (0..).zip(entries) {
        entry.set(free_shell(Among::Patch(patch)).is_some());
    }
    Ok(())
}
