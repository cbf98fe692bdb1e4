//! The caller's triangles, read in place and checked.

use crate::error::{XYZ, check_count};
use crate::{Error, NO_ID, Real, Result};

/// Anything with a position. Implement it to use your own vertex buffer without a copy.
///
/// ```
/// struct Lit { position: [f32; 3], colour: u32 }
///
/// impl kousa::Vertex for Lit {
///     type Real = f32;
///     fn position(&self) -> [f32; 3] { self.position }
/// }
/// ```
pub trait Vertex {
    /// The type of a coordinate.
    type Real: Real;
    /// The vertex's `x`, `y` and `z`.
    fn position(&self) -> [Self::Real; 3];
}

impl<T: Real> Vertex for [T; 3] {
    type Real = T;

    fn position(&self) -> [T; 3] {
        *self
    }
}

/// Triangles to pack, or to build a mesh from. Their ids are 0, 1, 2, ... unless others are given.
///
/// Coordinates must be finite, and at most 1e18 (`f32`) or 1e70 (`f64`) in magnitude. A triangle
/// of zero area is accepted, and never hit.
#[derive(Debug)]
pub struct Triangles<'a, V> {
    vertices: &'a [V],
    indices: Option<&'a [[u32; 3]]>,
    ids: Option<&'a [u32]>,
}

impl<V> Clone for Triangles<'_, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V> Copy for Triangles<'_, V> {}

impl<'a, V: Vertex> Triangles<'a, V> {
    /// Triangles that each have their own three corners.
    pub fn new(corners: &'a [[V; 3]]) -> Self {
        Self {
            vertices: corners.as_flattened(),
            indices: None,
            ids: None,
        }
    }

    /// Triangles that share vertices. Only the vertices in use are read.
    pub fn indexed(vertices: &'a [V], indices: &'a [[u32; 3]]) -> Self {
        Self {
            vertices,
            indices: Some(indices),
            ids: None,
        }
    }

    /// Gives each triangle the id that its hits report: any but [`NO_ID`].
    #[must_use]
    pub fn with_ids(mut self, ids: &'a [u32]) -> Self {
        self.ids = Some(ids);
        self
    }

    pub(crate) fn source(self) -> Source<'a, impl Fn(usize) -> [V::Real; 3]> {
        Source {
            position: move |index: usize| self.vertices[index].position(),
            vertex_count: self.vertices.len(),
            indices: self.indices,
            count: self.indices.map_or(self.vertices.len() / 3, <[_]>::len),
            ids: self.ids,
        }
    }
}

/// One triangle's corners and id.
#[derive(Clone, Copy)]
pub(crate) struct Triangle<T> {
    pub(crate) corners: [[T; 3]; 3],
    pub(crate) id: u32,
}

/// Unchecked triangles from Rust or C. `position` is called only below `vertex_count`.
pub(crate) struct Source<'a, F> {
    pub(crate) position: F,
    pub(crate) vertex_count: usize,
    pub(crate) indices: Option<&'a [[u32; 3]]>,
    pub(crate) count: usize,
    pub(crate) ids: Option<&'a [u32]>,
}

impl<T: Real, F: Fn(usize) -> [T; 3]> Source<'_, F> {
    pub(crate) fn check_counts(&self) -> Result<()> {
        let (count, vertices) = (self.count, self.vertex_count);
        check_count(count, NO_ID as usize, "triangles")?;
        if self.indices.is_none() && count > vertices / 3 {
            return Err(self.bad_index(vertices / 3, vertices));
        }
        match self.ids.map(<[_]>::len) {
            Some(ids) if ids != count => {
                refuse!(InvalidArgument: "{ids} ids for {count} triangles")
            }
            _ => Ok(()),
        }
    }

    /// Refuses a triangle's first fault. A bad coordinate is none if such are `dropped`.
    #[inline]
    pub(crate) fn check_triangle(&self, triangle: usize, dropped: bool) -> Result<()> {
        for index in self.vertex_indices(triangle) {
            if index >= self.vertex_count {
                return Err(self.bad_index(triangle, index));
            }
            for (axis, value) in XYZ.iter().zip((self.position)(index)) {
                let is_allowed = dropped || value.magnitude() <= T::of(T::LIMIT);
                if !is_allowed {
                    refuse!(BadCoordinate: "triangle {triangle}: vertex {index} has {axis} = {value:e}, \
                        but a coordinate must be finite and within {:e}", T::LIMIT);
                }
            }
        }
        if self.id(triangle) == NO_ID {
            refuse!(InvalidArgument: "triangle {triangle}: the id {NO_ID} is KOUSA_NO_ID, which marks a miss");
        }
        Ok(())
    }

    fn bad_index(&self, triangle: usize, index: usize) -> Error {
        let vertices = self.vertex_count;
        error!(BadIndex: "triangle {triangle}: index {index}, but there are {vertices} vertices")
    }

    /// A triangle that has passed its check.
    #[inline]
    pub(crate) fn triangle(&self, triangle: usize) -> Triangle<T> {
        let [a, b, c] = self.vertex_indices(triangle);
        Triangle {
            corners: [(self.position)(a), (self.position)(b), (self.position)(c)],
            id: self.id(triangle),
        }
    }

    #[inline]
    pub(crate) fn vertex_indices(&self, triangle: usize) -> [usize; 3] {
        match self.indices {
            Some(indices) => indices[triangle].map(|index| index as usize),
            None => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
        }
    }

    #[inline]
    fn id(&self, triangle: usize) -> u32 {
        self.ids.map_or(triangle as u32, |ids| ids[triangle])
    }
}

impl<'a, F> Source<'a, F> {
    /// The same triangles, with another way to read a position.
    pub(crate) fn map<G>(self, position: impl FnOnce(F) -> G) -> Source<'a, G> {
        Source {
            position: position(self.position),
            vertex_count: self.vertex_count,
            indices: self.indices,
            count: self.count,
            ids: self.ids,
        }
    }
}
