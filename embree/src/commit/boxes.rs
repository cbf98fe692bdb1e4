//! The primitives of a scene that are known by their boxes alone.

use kousa::unstable::unused_triangles;
use kousa::{Build, Bvh};

use super::parts::{Parts, Primitive};
use super::surfaces::{Surfaces, corners};
use super::{Inputs, LIMIT, admits};
use crate::abi::{Bounds, BoundsArguments};
use crate::error::{Error, Result};
use crate::faces::is_valid;
use crate::geometry::Kind;
use crate::memory::try_push;
use crate::transform::{Corners, EMPTY, union};

/// The user primitives, and after them the triangles of no area. No ray hits one of those, but it may be
/// the nearest to a point.
pub struct Boxes {
    pub bvh: Bvh,
    users: Parts,
    /// Their numbers among the surfaces.
    flat_triangles: Vec<u32>,
    pub bounds: Corners,
}

impl Boxes {
    /// `None` if there are none.
    pub fn new(
        inputs: &Inputs,
        surfaces: &Surfaces,
        build: &Build<'_>,
        omission: &mut Option<&'static str>,
    ) -> Result<Option<Self>> {
        let users = inputs
            .attached
            .iter()
            .filter(|attached| attached.state().kind == Kind::User);
        let users = Parts::new(
            users.map(|attached| (attached, attached.state().details().user_count as usize)),
        )?;
        let (mut boxes, mut flat_triangles) = (Vec::new(), Vec::new());
        boxes.try_reserve_exact(users.count)?;
        for number in 0..users.count as u32 {
            let own = user_bounds(users.primitive(number))?;
            boxes.push(if admits(&own, LIMIT, omission) {
                own
            } else {
                EMPTY
            });
        }
        let corners_of = corners(&surfaces.parts)?;
        for number in unused_triangles(&surfaces.mesh) {
            let corners = corners_of(number);
            let own = corners
                .into_iter()
                .map(|corner| [corner; 2])
                .fold(EMPTY, union);
            // A quad that repeats its last corner is a triangle, which its first half holds whole.
            let is_spare =
                surfaces.parts.primitive(number).is_second_half && corners[0] == corners[1];
            if !is_spare && is_valid(corners.as_flattened()) && admits(&own, LIMIT, omission) {
                try_push(&mut boxes, own)?;
                try_push(&mut flat_triangles, number)?;
            }
        }
        if boxes.is_empty() {
            return Ok(None);
        }
        let (bvh, bounds) = (
            Bvh::new_with(&boxes, build)?,
            boxes.into_iter().fold(EMPTY, union),
        );
        Ok(Some(Self {
            bvh,
            users,
            flat_triangles,
            bounds,
        }))
    }

    pub fn has_user_geometry(&self) -> bool {
        self.users.count > 0
    }

    /// The user primitive in a box, or else the number of its triangle.
    #[inline(always)]
    pub fn primitive(&self, index: u32) -> std::result::Result<Primitive<'_>, u32> {
        match (index as usize).checked_sub(self.users.count) {
            None => Ok(self.users.primitive(index)),
            Some(place) => Err(self.flat_triangles[place]),
        }
    }

    pub fn bytes(&self) -> usize {
        self.bvh.bytes() + self.users.bytes() + size_of_val(&self.flat_triangles[..])
    }
}

fn user_bounds(primitive: Primitive<'_>) -> Result<Corners> {
    let (state, mut bounds) = (primitive.attached.state(), Bounds::new(EMPTY));
    let function = state
        .details()
        .bounds_function
        .ok_or(Error::InvalidOperation(
            "a user geometry has no bounds function",
        ))?;
    let arguments = BoundsArguments {
        user: state.user,
        primitive: primitive.id,
        time_step: 0,
        bounds: &raw mut bounds,
    };
    // SAFETY: the host's own function, with the arguments that Embree's manual describes.
    unsafe { function(&raw const arguments) };
    Ok(bounds.corners())
}
