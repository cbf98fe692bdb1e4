//! The part of a survey that depends only on which corners are equal: patches, shells and seams.

use super::weld::Weld;
use crate::Result;
use crate::memory::{TryGrow, collected, filled, held, reserved, shared_bytes};

const NONE: u32 = u32::MAX;

/// A triangle's use of an edge: three times its number, plus the corner where the edge starts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct HalfEdge(u32);

impl HalfEdge {
    pub(super) fn triangle(self) -> usize {
        self.0 as usize / 3
    }

    /// Its vertices, as the triangle was given.
    pub(super) fn ends(self, weld: &Weld) -> [u32; 2] {
        let (vertices, corner) = (&weld.triangles[self.triangle()], self.0 as usize % 3);
        [vertices[corner], vertices[(corner + 1) % 3]]
    }
}

/// The half-edge beside another, where only those two share an edge.
#[derive(Clone, Copy)]
struct Twin(u32);

impl Twin {
    fn new(half: HalfEdge, runs_alike: bool) -> Self {
        Self(2 * half.0 + u32::from(runs_alike))
    }

    /// The half-edge, and whether both run the same way.
    fn get(self) -> Option<(HalfEdge, bool)> {
        (self.0 != NONE).then_some((HalfEdge(self.0 / 2), self.0 & 1 != 0))
    }
}

pub(crate) struct Edges {
    pub(super) weld: Weld,
    /// For each triangle, twice its patch, plus one if it is wound against the patch's first.
    members: Vec<u32>,
    pub(super) has_reversed: bool,
    /// For each patch, one patch of its shell, or [`NONE`] if the shell is open.
    shells: Vec<u32>,
    /// The half-edges that no twin cancels, edge by edge.
    seams: Vec<HalfEdge>,
    /// How many edges an odd number of triangles have.
    pub(crate) open: usize,
}

impl Edges {
    pub(super) fn new(weld: Weld) -> Result<Self> {
        let mut edges = Self {
            members: filled(NONE, weld.triangles.len())?,
            weld,
            has_reversed: false,
            shells: Vec::new(),
            seams: Vec::new(),
            open: 0,
        };
        let twins = edges.pair_up()?;
        let patch_count = edges.find_patches(&twins)?;
        drop(twins);
        edges.seams = collected(edges.seams.iter().copied())?;
        edges.shells = edges.find_shells(patch_count)?;
        Ok(edges)
    }

    pub(super) fn patch_count(&self) -> usize {
        self.shells.len()
    }

    /// A triangle with two equal corners is in none: its other two edges cancel.
    pub(super) fn patch(&self, triangle: usize) -> Option<usize> {
        let member = self.members[triangle];
        (member != NONE).then_some(member as usize / 2)
    }

    /// Whether a triangle in a patch is wound against the patch's first.
    pub(super) fn is_reversed(&self, triangle: usize) -> bool {
        self.members[triangle] & 1 != 0
    }

    /// The patch that stands for a patch's shell, if that is closed.
    pub(super) fn closed_shell(&self, patch: usize) -> Option<usize> {
        let shell = self.shells[patch];
        (shell != NONE).then_some(shell as usize)
    }

    /// For each edge where patches end, its uses, with the patch of each.
    pub(super) fn seams(&self) -> impl Iterator<Item = impl Iterator<Item = (HalfEdge, usize)>> {
        let edge = |half: &HalfEdge| {
            let [from, to] = half.ends(&self.weld);
            [from.min(to), from.max(to)]
        };
        let with_patch = |&half: &HalfEdge| (half, self.members[half.triangle()] as usize / 2);
        (self.seams.chunk_by(move |a, b| edge(a) == edge(b)))
            .map(move |uses| uses.iter().map(with_patch))
    }

    pub(super) fn bytes(&self) -> usize {
        let patches = held(&self.members) + held(&self.shells) + held(&self.seams);
        shared_bytes::<Self>() + held(&self.weld.triangles) + patches
    }

    /// Finds each half-edge's twin, or else adds it to the seams.
    fn pair_up(&mut self) -> Result<Vec<Twin>> {
        // A counting sort by the lower vertex leaves only short runs to sort, but for a fan's.
        let mut ends = filled(0_u32, self.weld.vertex_count)?;
        for_each_half_edge(&self.weld, |_, from, to| ends[from.min(to) as usize] += 1);
        let mut total = 0;
        for end in &mut ends {
            (*end, total) = (total, total + *end);
        }
        // The higher vertex is in the upper half of each, and a `Twin` that says whether it rises
        // is in the lower.
        let mut uses = filled(0_u64, total as usize)?;
        for_each_half_edge(&self.weld, |half, from, to| {
            let end = &mut ends[from.min(to) as usize];
            uses[*end as usize] =
                u64::from(from.max(to)) << 32 | u64::from(Twin::new(half, from < to).0);
            *end += 1;
        });

        let mut twins = filled(Twin(NONE), 3 * self.weld.triangles.len())?;
        let (half, mut start) = (|key: u64| HalfEdge(key as u32 / 2), 0);
        for end in ends {
            let run = &mut uses[start..end as usize];
            start = end as usize;
            run.sort_unstable();
            for edge in run.chunk_by(|a, b| a >> 32 == b >> 32) {
                if let &[a, b] = edge {
                    let runs_alike = (a ^ b) & 1 == 0;
                    twins[half(a).0 as usize] = Twin::new(half(b), runs_alike);
                    twins[half(b).0 as usize] = Twin::new(half(a), runs_alike);
                } else {
                    self.open += edge.len() % 2;
                    self.seams.try_extend(edge.iter().map(|&key| half(key)))?;
                }
            }
        }
        Ok(twins)
    }

    /// Floods each patch from its first triangle, and counts them. Where a patch has only one side,
    /// as a Möbius strip has, the flood meets itself at a seam.
    fn find_patches(&mut self, twins: &[Twin]) -> Result<usize> {
        let (mut count, mut queue) = (0, reserved::<u32>(self.members.len())?);
        for (first, &vertices) in self.weld.triangles.iter().enumerate() {
            if self.members[first] != NONE || is_collapsed(vertices) {
                continue;
            }
            self.members[first] = 2 * count;
            count += 1;
            queue.clear();
            queue.push(first as u32);
            let mut done = 0;
            while let Some(&triangle) = queue.get(done) {
                done += 1;
                for half in (3 * triangle..3 * triangle + 3).map(HalfEdge) {
                    let Some((twin, runs_alike)) = twins[half.0 as usize].get() else {
                        continue;
                    };
                    let wanted = self.members[triangle as usize] ^ u32::from(runs_alike);
                    let member = &mut self.members[twin.triangle()];
                    if *member == NONE {
                        *member = wanted;
                        self.has_reversed |= runs_alike;
                        queue.push(twin.triangle() as u32);
                    } else if *member != wanted && half < twin {
                        self.seams.try_extend([half, twin])?;
                    }
                }
            }
        }
        Ok(count as usize)
    }

    /// Joins the patches that end on one edge, which they do if they use it an odd number of times.
    fn find_shells(&self, patch_count: usize) -> Result<Vec<u32>> {
        // The last set holds all that is open. It stays a root, since the higher root always wins.
        let open = patch_count;
        let mut parents = collected(0..=open as u32)?;
        let mut patches = Vec::new();
        for uses in self.seams() {
            patches.clear();
            patches.try_extend(uses.map(|(_, patch)| patch as u64))?;
            patches.sort_unstable();
            let mut joined = (patches.len() % 2 == 1).then_some(open);
            let runs = patches.chunk_by(|a, b| a == b);
            for run in runs.filter(|run| run.len() % 2 == 1) {
                let own = root(&mut parents, run[0] as usize);
                let other = joined.unwrap_or(own);
                parents[own.min(other)] = own.max(other) as u32;
                joined = Some(own.max(other));
            }
        }
        let roots = (0..patch_count).map(|patch| root(&mut parents, patch));
        collected(roots.map(|shell| if shell == open { NONE } else { shell as u32 }))
    }
}

fn root(parents: &mut [u32], mut set: usize) -> usize {
    while parents[set] as usize != set {
        parents[set] = parents[parents[set] as usize];
        set = parents[set] as usize;
    }
    set
}

fn is_collapsed([a, b, c]: [u32; 3]) -> bool {
    a == b || b == c || c == a
}

#[inline(always)]
fn for_each_half_edge(weld: &Weld, mut visit: impl FnMut(HalfEdge, u32, u32)) {
    for (first, &[a, b, c]) in (0..).step_by(3).zip(&weld.triangles) {
        if !is_collapsed([a, b, c]) {
            visit(HalfEdge(first), a, b);
            visit(HalfEdge(first + 1), b, c);
            visit(HalfEdge(first + 2), c, a);
        }
    }
}
