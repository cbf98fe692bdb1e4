//! Relates two outlines by descending their hierarchies together, with no allocation.
//!
//! ```text
//! for each pair of edges whose boxes meet, and which the lanes can't tell apart:
//!     judge their contact
//! for the first point of each part:
//!     if it is inside the other shape, they overlap
//! if an exterior's outline entered the other's fill with no exterior beside it:
//!     look within that fill for a vertex that has some
//! ```
//!
//! The recursion goes one level down a hierarchy at each step, so it is under 40 calls deep.

use std::mem::MaybeUninit;
use std::ops::ControlFlow::{self, Break, Continue};

use super::border::Joints;
use super::bundle::any_on_border;
use super::contact::Contact;
use super::{border, bundle, contact};
use crate::Location;
use crate::planar::geometry::{Bounds, Boxes, FillRule, Overlap, WIDTH};
use crate::planar::index::Leaf;
use crate::planar::outline::{Budget, Outline, STEPS_TO_ORIENT, cast, ring};
use crate::planar::tree::NodeId;
use crate::simd::{Isa, set_lanes};

/// What it costs, in the steps of a [`Budget`], to compare an edge's ends with those in a leaf.
const STEPS_TO_JOIN: usize = 2;

/// The verdict on two outlines whose boxes meet, or `None` if the budget runs out. The search
/// stops at a verdict of `enough`, so the truth may then be higher. Only `a` may be an exterior.
#[inline(always)]
pub(super) fn relate<I: Isa>(
    isa: I,
    [a, b]: [&Outline; 2],
    enough: Overlap,
    budget: Budget,
) -> Option<Overlap> {
    let mut traversal = Traversal {
        isa,
        enough,
        budget,
        verdict: Overlap::Disjoint,
        has_inner_edges: false,
    };
    let _ = traversal.run(a, b);
    (traversal.verdict >= enough || !traversal.budget.is_spent()).then_some(traversal.verdict)
}

struct Traversal<I> {
    isa: I,
    enough: Overlap,
    budget: Budget,
    verdict: Overlap,
    /// Whether there was a [`Contact::InnerEdge`].
    has_inner_edges: bool,
}

/// A node with its box.
struct Branch<'a> {
    outline: &'a Outline<'a>,
    node: NodeId,
    bounds: Bounds,
}

impl<'a> Branch<'a> {
    #[inline(always)]
    fn root(outline: &'a Outline<'a>) -> Self {
        Self {
            outline,
            node: outline.tree.root(),
            bounds: *outline.bounds(),
        }
    }

    #[inline(always)]
    fn child(&self, lane: usize, bounds: Bounds) -> Self {
        Self {
            outline: self.outline,
            node: self.node.child(lane),
            bounds,
        }
    }

    #[inline(always)]
    fn half_perimeter(&self) -> f64 {
        let [width, height] = self.bounds.size();
        width + height
    }
}

impl<I: Isa> Traversal<I> {
    #[inline(always)]
    fn run(&mut self, a: &Outline, b: &Outline) -> ControlFlow<()> {
        // A shape within the other's box is often inside it, which one point shows.
        let is_within = [b.bounds().covers(a.bounds()), a.bounds().covers(b.bounds())];
        for (is_within, parts, area) in [(is_within[0], a, b), (is_within[1], b, a)] {
            if is_within {
                self.starts_inside(parts, area)?;
            }
        }
        self.branches(&Branch::root(a), &Branch::root(b))?;
        // A ring that leaves the other's box gets inside only after a contact, which was judged.
        for (is_within, parts, area) in [(is_within[0], a, b), (is_within[1], b, a)] {
            if !is_within && !parts.is_one_ring() {
                self.starts_inside(parts, area)?;
            }
        }
        if a.is_exterior && self.has_inner_edges && b.is_area() {
            let budget = &mut self.budget;
            let is_inside = inlined!(|vertex, budget: &mut Budget| {
                cast::locate::<I>(b, vertex, FillRule::EvenOdd, budget) == Location::Inside
            });
            let (isa, within) = (self.isa, b.bounds());
            if outlined!(isa, any_on_border::<I>(a, within, budget, is_inside)) {
                self.verdict = Overlap::Overlapping;
            }
        }
        Continue(())
    }

    #[inline(always)]
    fn record(&mut self, contact: Contact) -> ControlFlow<()> {
        self.has_inner_edges |= contact == Contact::InnerEdge;
        self.verdict = self.verdict.max(match contact {
            Contact::Apart => Overlap::Disjoint,
            Contact::Touch | Contact::InnerEdge => Overlap::Touching,
            Contact::Overlap => Overlap::Overlapping,
        });
        if self.verdict >= self.enough {
            return Break(());
        }
        self.spend(1)
    }

    #[inline(always)]
    fn spend(&mut self, steps: usize) -> ControlFlow<()> {
        self.budget.spend(steps);
        let is_spent = self.budget.is_spent();
        if is_spent { Break(()) } else { Continue(()) }
    }

    #[inline(always)]
    fn starts_inside(&mut self, parts: &Outline, area: &Outline) -> ControlFlow<()> {
        if !area.is_area() {
            return Continue(());
        }
        let isa = self.isa;
        let stops = inlined!(|slot| self.start_stops(parts, slot, area));
        let stopped = outlined!(isa, parts.starts.any::<I>(area.bounds(), stops));
        if stopped { Break(()) } else { Continue(()) }
    }

    #[inline(always)]
    fn start_stops(&mut self, parts: &Outline, slot: usize, area: &Outline) -> bool {
        let room = &mut MaybeUninit::uninit();
        let (start, budget) = (parts.leaf(slot / WIDTH, room).get(slot), &mut self.budget);
        let contact = match cast::locate::<I>(area, start.from, FillRule::EvenOdd, budget) {
            Location::Inside => Contact::InnerEdge.overlap_or(
                !parts.is_exterior || bundle::borders_fill::<I>(parts, start, start.from, budget),
            ),
            Location::OnBoundary => Contact::Touch,
            Location::Outside => return budget.is_spent(),
        };
        self.record(contact).is_break()
    }

    /// Two branches whose boxes meet.
    #[inline(always)]
    fn branches(&mut self, a: &Branch, b: &Branch) -> ControlFlow<()> {
        let (a, b) = if b.node.level == 0 { (b, a) } else { (a, b) };
        if a.node.level > 0 {
            return entered!(self.isa, self.nodes(a, b));
        }
        let room = &mut MaybeUninit::uninit();
        self.enter_leaf(a, a.outline.leaf(a.node.index, room), b)
    }

    /// The only call of [`Self::leaf_and_branch`], so that it is compiled once.
    #[inline(always)]
    fn enter_leaf(&mut self, a: &Branch, leaf: &Leaf, b: &Branch) -> ControlFlow<()> {
        entered!(self.isa, self.leaf_and_branch(a, leaf, b))
    }

    /// The boxes of a node's children. Those that aren't stored are written to `room`.
    #[inline(always)]
    fn open<'r>(
        &mut self,
        branch: &Branch<'r>,
        room: &'r mut MaybeUninit<Boxes>,
    ) -> ControlFlow<(), &'r Boxes> {
        let Branch { outline, node, .. } = *branch;
        if let Some(boxes) = outline.tree.stored(node) {
            self.spend(1)?;
            return Continue(boxes);
        }
        self.spend(ring::steps_to_open(outline.ring, node))?;
        Continue(room.write(ring::children::<I>(outline.ring, node)))
    }

    /// Opens the larger of two nodes, or both if they are alike.
    #[inline(always)]
    fn nodes(&mut self, a: &Branch, b: &Branch) -> ControlFlow<()> {
        let is_smaller = a.half_perimeter() < b.half_perimeter();
        let (large, small) = if is_smaller { (b, a) } else { (a, b) };
        let [our_room, their_room] = &mut [MaybeUninit::uninit(); 2];
        let ours = self.open(large, our_room)?;
        let near = ours.meeting::<I>(&small.bounds);
        if near == 0 || large.half_perimeter() > 4.0 * small.half_perimeter() {
            for i in set_lanes(near) {
                self.branches(&large.child(i, ours.get(i)), small)?;
            }
            return Continue(());
        }
        let theirs = self.open(small, their_room)?;
        for i in set_lanes(near) {
            let child = large.child(i, ours.get(i));
            for j in set_lanes(theirs.meeting::<I>(&child.bounds)) {
                self.branches(&child, &small.child(j, theirs.get(j)))?;
            }
        }
        Continue(())
    }

    /// `leaf` holds the edges of `a`.
    #[inline(always)]
    fn leaf_and_branch(&mut self, a: &Branch, leaf: &Leaf, b: &Branch) -> ControlFlow<()> {
        self.spend(1)?;
        let near = leaf.near::<I>(&b.bounds);
        if near == 0 {
            return Continue(());
        }
        if b.node.level == 0 {
            let room = &mut MaybeUninit::uninit();
            let other = b.outline.leaf(b.node.index, room);
            return self.leaves((a.outline, leaf), near, (b.outline, other));
        }
        // The box of a long, slanted edge may hold much that the edge is nowhere near.
        if b.node.level > 1 && near & !leaf.lanes::<I>().passing_by(&b.bounds) == 0 {
            return Continue(());
        }
        let room = &mut MaybeUninit::uninit();
        let children = self.open(b, room)?;
        for lane in set_lanes(children.meeting::<I>(&a.bounds)) {
            self.enter_leaf(a, leaf, &b.child(lane, children.get(lane)))?;
        }
        Continue(())
    }

    /// The edges `near` of one leaf against all of another.
    #[inline(always)]
    fn leaves(
        &mut self,
        (a, ours): (&Outline, &Leaf),
        near: u32,
        (b, theirs): (&Outline, &Leaf),
    ) -> ControlFlow<()> {
        for i in set_lanes(near) {
            self.budget.spend(1);
            let edge = ours.get(i);
            let close = theirs.near::<I>(&edge.bounds());
            if close == 0 {
                continue;
            }
            let mut joints = Joints::default();
            if self.enough == Overlap::Touching {
                // Neighbours on a map mostly share their vertices.
                let (leave_start, _) = theirs.leaving_and_reaching::<I>(edge.from);
                let (leave_end, _) = theirs.leaving_and_reaching::<I>(edge.to);
                if leave_start | leave_end != 0 {
                    return self.record(Contact::Touch);
                }
            } else if a.is_area() && b.is_area() {
                self.budget.spend(STEPS_TO_JOIN);
                joints = border::joints::<I>(ours, i, theirs);
                if joints.all != 0 {
                    self.verdict = Overlap::Touching;
                }
            }
            let mut others = close & !joints.all;
            if others != 0 {
                self.budget.spend(STEPS_TO_ORIENT);
                others &= !theirs.lanes::<I>().missing(&edge);
            }
            for j in set_lanes(others | joints.in_doubt) {
                self.budget.spend(STEPS_TO_ORIENT);
                let (other, budget) = (theirs.get(j), &mut self.budget);
                let pair = [(a, &edge), (b, &other)];
                let contact = contact::judge(self.isa, pair, self.enough, budget);
                self.record(contact)?;
            }
        }
        Continue(())
    }
}
