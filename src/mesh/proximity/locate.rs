//! Inside or outside, from the signed count of the triangles above a point.

use super::leaf::{FromAbove, LeafLanes};
use super::solid::{Flips, Rule};
use crate::bvh::{LeafRef, MAX_POINTS};
use crate::error_bounds::{LOCATE_FLOAT_BOUND, LOCATE_HEIGHT_BOUND};
use crate::exact::triangles::{Overhead, overhead};
use crate::geometry::Leaf;
use crate::mesh::MeshData;
use crate::real::{Float, inverse_binade, max, power_of_two};
use crate::simd::{Isa, Lanes, cross, dot, ends, set_lanes, splat};
use crate::vector::{Vector, is_allowed};
use crate::{Each, Error, Location, Mesh, NO_ID, Result};

impl Mesh {
    /// Where a point lies: exactly on a triangle, or else inside or outside.
    ///
    /// On a closed mesh with no [`Self::self_pairs`], windings don't matter, and a cavity is outside.
    /// On any other, a point is inside if its generalised winding number is above 1/2 in magnitude,
    /// once neighbours are wound alike. So an overlap is inside, and a hole doesn't let the outside
    /// in. A closed mesh is answered exactly. On an open one, a number within 0.05 of 1/2 may go
    /// either way.
    ///
    /// The first call surveys the mesh, and keeps the result. If there is no memory for that, this
    /// goes by the parity of crossings, where [`Self::locate_many`] returns an error.
    ///
    /// A point with a coordinate that is NaN or past 1e70 is outside.
    ///
    /// ```
    /// use kousa::{Mesh, Triangles, planar::Location};
    ///
    /// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    /// let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    /// let solid = Mesh::new(Triangles::indexed(&corners, &faces))?;
    /// assert_eq!(solid.locate([0.25, 0.25, 0.25]), Location::Inside);
    /// assert_eq!(solid.locate([0.25, 0.25, 0.5]), Location::OnBoundary);
    /// assert_eq!(solid.locate([0.25, 0.25, 0.5_f64.next_up()]), Location::Outside);
    /// # Ok::<(), kousa::Error>(())
    /// ```
    pub fn locate(&self, point: [f64; 3]) -> Location {
        self.locate_or_report(point, drop)
    }

    #[inline(always)]
    pub(crate) fn locate_or_report(&self, point: Vector, report: impl FnOnce(Error)) -> Location {
        let mesh = &*self.data;
        if !mesh.bounds.holds(point) {
            return Location::Outside;
        }
        let (flips, rule) = match mesh.survey.get(mesh) {
            Ok(survey) => (&survey.flips, &survey.rule),
            Err(error) => {
                report(error);
                (&Flips::NONE, &Rule::Odd)
            }
        };
        let mut tally = [Tally::default()];
        count_above(mesh, flips, &[point], &mut [[0.0; 3]], &mut tally);
        tally[0].location(mesh, rule, point)
    }

    /// How many edges an odd number of triangles have, going by coordinates. A mesh with none is
    /// closed. Triangles of zero area count, but an edge whose ends are equal doesn't.
    ///
    /// # Errors
    /// There is no memory for the survey that this shares with [`Self::locate`].
    pub fn open_edges(&self) -> Result<usize> {
        Ok(self.data.survey.get(&self.data)?.edges.open)
    }

    /// Writes where each point lies, as [`Self::locate`] says.
    ///
    /// # Errors
    /// A coordinate is NaN or past 1e70, or there is no memory for the survey. Nothing has
    /// been written then.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn locate_many(&self, points: &[[f64; 3]], locations: &mut [Location]) -> Result<()> {
        assert_eq!(points.len(), locations.len(), "one location for each point");
        self.locate_each(points, |index, location| locations[index] = location)
    }

    pub(crate) fn locate_each(
        &self,
        points: &[Vector],
        mut write: impl FnMut(usize, Location),
    ) -> Result<()> {
        if let Some(index) = points.iter().position(|point| !is_allowed(point)) {
            let [x, y, z] = points[index];
            refuse!(BadCoordinate: "point {index} is ({x:e}, {y:e}, {z:e}), but each coordinate must be finite and within {:e}", f64::LIMIT);
        }
        let mesh = &*self.data;
        let survey = mesh.survey.get(mesh)?;
        let mut locals = [[0.0; 3]; MAX_POINTS];
        for (wave, points) in points.chunks(MAX_POINTS).enumerate() {
            let mut tallies = [Tally::default(); MAX_POINTS];
            let locals = &mut locals[..points.len()];
            count_above(mesh, &survey.flips, points, locals, &mut tallies);
            for (index, (tally, &point)) in tallies.iter().zip(points).enumerate() {
                let location = tally.location(mesh, &survey.rule, point);
                write(wave * MAX_POINTS + index, location);
            }
        }
        Ok(())
    }
}

/// What a point's ray has met.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// The triangles that it crosses from behind, less those from the front.
    crossings: i32,
    is_touched: bool,
}

impl Tally {
    #[inline(always)]
    fn location(self, mesh: &MeshData, rule: &Rule, point: Vector) -> Location {
        if self.is_touched {
            return Location::OnBoundary;
        }
        let is_inside = match rule {
            Rule::NonZero => self.crossings != 0,
            Rule::Odd => self.crossings & 1 != 0,
            Rule::Capped(cap) => {
                mesh.bounds.holds(point) && cap.winding_sign(point, self.crossings) != 0
            }
        };
        Location::inside_if(is_inside)
    }

    #[inline(always)]
    fn add(&mut self, crossed: u32, from_behind: u32) {
        let behind = (crossed & from_behind).count_ones();
        self.crossings += 2 * behind as i32 - crossed.count_ones() as i32;
    }

    /// For the lanes that floats have left in doubt.
    #[inline(always)]
    fn settle<I: Isa>(&mut self, leaf: &LeafLanes<'_, I>, lanes: u32, flipped: u32, point: Vector) {
        let [crossed, turn_left, undecided] = filter_in_doubles(leaf, point);
        self.add(crossed & lanes, turn_left ^ flipped);
        for lane in set_lanes(undecided & lanes) {
            match overhead(leaf.triangle(lane), point) {
                Overhead::Clear => {}
                Overhead::Crossed(turn) => self.add(1, u32::from(turn.is_gt()) ^ flipped >> lane),
                Overhead::Touched => self.is_touched = true,
            }
        }
    }
}

/// `locals` is room for the points in the BVH's coordinates.
fn count_above(
    mesh: &MeshData,
    flips: &Flips,
    points: &[Vector],
    locals: &mut [[f32; 3]],
    tallies: &mut [Tally],
) {
    let (mesh, space) = (&mesh.triangles, &mesh.triangles.space);
    let Some(tree) = mesh.tree() else { return };
    for (local, &point) in locals.iter_mut().zip(points) {
        // Rounding keeps the point's order with each plane.
        *local = space.frame.local(point).each(f32::of);
    }
    // The least radius dwarfs what flush-to-zero takes from a corner.
    let scale = inverse_binade(2.0 * max(space.radius.into(), power_of_two(-90))) as f32;
    let locals = &*locals;
    dispatch!(|isa| {
        let visit = inlined!(|index: usize, leaf: LeafRef<'_, Leaf>| {
            let (tally, flipped) = (&mut tallies[index], flips.of(leaf.index()));
            let [crossed, turn_left, undecided] = filter(isa, &leaf, locals[index], scale);
            tally.add(crossed, turn_left ^ flipped);
            if undecided != 0 && !tally.is_touched {
                outlined!(isa, {
                    let leaf = LeafLanes::of(isa, mesh, leaf);
                    tally.settle(&leaf, undecided, flipped, points[index]);
                });
            }
        });
        tree.leaves_above(isa, locals, visit);
    });
}

/// The lanes that the ray surely crosses, which of them turn left, and those in doubt. `scale` is a
/// power of two that brings the BVH's coordinates below 1.
#[inline(always)]
fn filter<I: Isa>(_: I, leaf: &Leaf, point: [f32; 3], scale: f32) -> [u32; 3] {
    let [x, y, z] = each!(|axis| {
        let (scale, start) = (Lanes::splat(scale), Lanes::splat(point[axis] * scale));
        each!(|k| I::F32x8::load(&leaf.corners[axis][k]).mul_sub(scale, start))
    });
    let [a, b, c] = each!(|k| x[k].abs().max(y[k].abs()));
    let bound = I::F32x8::splat(LOCATE_FLOAT_BOUND);
    let error = a.max(b).max(c).mul_add(bound, bound * bound);
    let weights @ [u, v, w] = cross(x, y);
    let [lowest, highest] = ends(weights);
    let depth = lowest.max(highest.negated());
    let (beside, within) = (depth.lt(error.negated()), error.lt(depth));

    let height = dot(weights, z) ^ (u & Lanes::splat(-0.0));
    let rises = z[0].abs() + z[1].abs() + z[2].abs();
    let height_error = (error + error).mul_add(rises, (u + v + w).abs() * bound);
    let sure = within & height_error.lt(height.abs());
    let used = leaf.used::<I>([NO_ID; 2]);
    let crossed = sure.bits() & !height.signs() & used;
    [crossed, !u.signs(), !(sure | beside).bits() & used]
}

/// As [`filter`], in true coordinates.
#[inline(always)]
fn filter_in_doubles<I: Isa>(leaf: &LeafLanes<'_, I>, point: Vector) -> [u32; 3] {
    let (corners @ [a, b, c], point @ [_, _, z]) = (leaf.corners, splat(point));
    let seen = FromAbove::new(corners, point);
    let (mut height, mut error) = (I::F64x8::splat(0.0), I::F64x8::splat(0.0));
    for (weight, rise) in seen.turns.into_iter().zip([a[2] - z, b[2] - z, c[2] - z]) {
        height = weight.value.abs().mul_add(rise, height);
        error = weight.error.mul_add(rise.abs(), error);
    }
    let sure = seen.within & (error * Lanes::splat(LOCATE_HEIGHT_BOUND)).lt(height.abs());
    let (crossed, turn_left) = (sure.bits() & !height.signs(), seen.turns[0].left().bits());
    [crossed, turn_left, !(sure | seen.beside).bits()]
}
