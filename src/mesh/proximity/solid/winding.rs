//! The way that each patch is wound, and the rim that this leaves.

use std::iter::repeat_n;

use super::Rule;
use super::cap::Cap;
use super::edges::Edges;
use super::tree::Triangle;
use crate::Result;
use crate::memory::{TryGrow, filled};
use crate::vector::{Vector, cross, dot, minus};

pub(super) struct Winding<'a> {
    pub(super) edges: &'a Edges,
    positions: &'a [Vector],
    /// For each patch, whether it is wound against its first triangle.
    turned: Vec<bool>,
    /// The last rim that was capped. The next is mostly the same.
    capped: Option<(Vec<[u32; 2]>, Cap)>,
}

impl<'a> Winding<'a> {
    /// Winds each patch as most of its area is.
    pub(super) fn by_area(edges: &'a Edges, positions: &'a [Vector]) -> Result<Self> {
        let mut winding = Self {
            edges,
            positions,
            turned: filled(false, edges.patch_count())?,
            capped: None,
        };
        // To turn the only patch would change only the winding number's sign.
        if edges.has_reversed && edges.patch_count() > 1 {
            let mut areas = filled([0.0; 2], edges.patch_count())?;
            for (number, patch) in winding.members() {
                let [a, b, c] = winding.triangle(number);
                let normal = cross(minus(b, a), minus(c, a));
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
        let order = if self.is_flipped(number) {
            [a, c, b]
        } else {
            [a, b, c]
        };
        order.map(|vertex| self.positions[vertex as usize])
    }

    #[inline(always)]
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

    /// The rule for the mesh of the chosen patches alone. Give it back to [`Self::keep`].
    pub(super) fn rule(
        &mut self,
        is_chosen: impl Fn(usize) -> bool,
    ) -> Result<(Vec<[u32; 2]>, Rule)> {
        let rim = self.rim(is_chosen)?;
        let rule = if rim.is_empty() {
            Rule::NonZero
        } else if self.edges.open == 0 {
            Rule::Odd
        } else if let Some((_, cap)) = self.capped.take().filter(|(last, _)| *last == rim) {
            Rule::Capped(cap)
        } else {
            Rule::Capped(Cap::new(&rim, self.positions)?)
        };
        Ok((rim, rule))
    }

    pub(super) fn keep(&mut self, rim: Vec<[u32; 2]>, rule: Rule) {
        if let Rule::Capped(cap) = rule {
            self.capped = Some((rim, cap));
        }
    }

    pub(super) fn into_rule(mut self) -> Result<Rule> {
        Ok(self.rule(|_| true)?.1)
    }

    /// The directed edges that are left when the chosen patches' uses cancel.
    fn rim(&self, is_chosen: impl Fn(usize) -> bool) -> Result<Vec<[u32; 2]>> {
        let mut rim = Vec::new();
        for uses in self.edges.seams() {
            let (mut rising, mut excess) = ([0; 2], 0_i32);
            for (half, _) in uses.filter(|&(_, patch)| is_chosen(patch)) {
                let [from, to] = half.ends(&self.edges.weld);
                rising = [from.min(to), from.max(to)];
                excess += if (from < to) != self.is_flipped(half.triangle()) {
                    1
                } else {
                    -1
                };
            }
            let edge = if excess > 0 {
                rising
            } else {
                [rising[1], rising[0]]
            };
            rim.try_extend(repeat_n(edge, excess.unsigned_abs() as usize))?;
        }
        Ok(rim)
    }
}
