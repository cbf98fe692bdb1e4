//! The way that each patch is wound, and the rim that this leaves.

use std::iter::repeat_n;

use super::Rule;
use super::cap::Cap;
use super::edges::Edges;
use super::tree::Triangle;
use crate::Result;
use crate::memory::{TryGrow, filled};
use crate::vector::{Vector, dot, normal};

pub(super) struct Winding<'a> {
    pub(super) edges: &'a Edges,
    positions: &'a [Vector],
    /// For each patch, whether it is wound against its first triangle.
    turned: Vec<bool>,
    /// The last rim, and its rule. The next is mostly the same.
    rim: Vec<[u32; 2]>,
    pub(super) rule: Rule,
}

impl<'a> Winding<'a> {
    /// Winds each patch as most of its area is.
    pub(super) fn by_area(edges: &'a Edges, positions: &'a [Vector]) -> Result<Self> {
        let mut winding = Self {
            edges,
            positions,
            turned: filled(false, edges.patch_count())?,
            rim: Vec::new(),
            rule: Rule::NonZero,
        };
        // To turn the only patch would change only the winding number's sign.
        if edges.has_reversed && edges.patch_count() > 1 {
            let mut areas = filled([0.0; 2], edges.patch_count())?;
            for (number, patch) in winding.members() {
                let normal = normal(winding.triangle(number));
                areas[patch][usize::from(edges.is_reversed(number))] += dot(normal, normal).sqrt();
            }
            for (turned, [along, against]) in winding.turned.iter_mut().zip(areas) {
                *turned = against > along;
            }
        }
        Ok(winding)
    }

    /// Each triangle that is in a patch, with that patch.
    pub(super) fn members(&self) -> impl Iterator<Item = (usize, usize)> {
        let numbers = 0..self.edges.weld.triangles.len();
        numbers.filter_map(|number| Some((number, self.edges.patch(number)?)))
    }

    /// A triangle as it is now wound.
    #[inline(always)]
    pub(super) fn triangle(&self, number: usize) -> Triangle {
        let [a, b, c] = self.edges.weld.triangles[number];
        let is_flipped = self.is_flipped(number);
        let wound = if is_flipped { [a, c, b] } else { [a, b, c] };
        each!(|k| self.positions[wound[k] as usize])
    }

    pub(super) fn is_flipped(&self, number: usize) -> bool {
        (self.edges.patch(number))
            .is_some_and(|patch| self.turned[patch] != self.edges.is_reversed(number))
    }

    pub(super) fn flips_any(&self) -> bool {
        self.edges.has_reversed || self.turned.contains(&true)
    }

    pub(super) fn turn(&mut self, patch: usize) {
        self.turned[patch] ^= true;
    }

    /// Sets the rule to that of a mesh of the chosen patches alone.
    pub(super) fn choose(&mut self, is_chosen: impl Fn(usize) -> bool) -> Result<()> {
        let rim = self.rim_of(is_chosen)?;
        if rim != self.rim {
            // The old cap is freed before the new one is made.
            (self.rim, self.rule) = (rim, Rule::NonZero);
            if !self.rim.is_empty() {
                self.rule = match self.edges.open {
                    0 => Rule::Odd,
                    _ => Rule::Capped(Cap::new(&self.rim, self.positions)?),
                };
            }
        }
        Ok(())
    }

    /// The directed edges that are left when the chosen patches' uses cancel.
    fn rim_of(&self, is_chosen: impl Fn(usize) -> bool) -> Result<Vec<[u32; 2]>> {
        let mut rim = Vec::new();
        for uses in self.edges.seams() {
            let (mut rising, mut excess) = ([0; 2], 0_i32);
            for (half, _) in uses.filter(|&(_, patch)| is_chosen(patch)) {
                let [from, to] = half.ends(&self.edges.weld);
                rising = [from.min(to), from.max(to)];
                let rises = (from < to) != self.is_flipped(half.triangle());
                excess += if rises { 1 } else { -1 };
            }
            let [low, high] = rising;
            let edge = if excess > 0 { rising } else { [high, low] };
            rim.try_extend(repeat_n(edge, excess.unsigned_abs() as usize))?;
        }
        Ok(rim)
    }
}
