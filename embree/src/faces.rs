//! The triangles of a geometry of triangles or quads.

use crate::abi::*;
use crate::buffer::Reader;
use crate::error::{Error, Result, require};
use crate::geometry::{Kind, State};

/// A quad is two triangles.
#[derive(Clone, Copy)]
pub struct Faces<'a> {
    indices: Reader<'a>,
    vertices: Reader<'a>,
    are_quads: bool,
}

impl<'a> Faces<'a> {
    pub fn of(state: &'a State) -> Result<Self> {
        require(state.kind.is_surface(), Error::WRONG_KIND)?;
        Ok(Self {
            indices: state.reader(BUFFER_TYPE_INDEX, 0),
            vertices: state.reader(BUFFER_TYPE_VERTEX, 0),
            are_quads: state.kind == Kind::Quads,
        })
    }

    pub fn triangle_count(&self) -> usize {
        self.indices.count << usize::from(self.are_quads)
    }

    /// A quad's triangles are its corners (0, 1, 3) and (2, 3, 1).
    #[inline(always)]
    pub fn vertex_indices(&self, triangle: usize) -> Option<[u32; 3]> {
        // SAFETY: the format of the indices is that of the geometry's kind.
        unsafe {
            if !self.are_quads {
                return self.indices.get(triangle, 0);
            }
            let [a, b, c, d] = self.indices.get(triangle / 2, 0)?;
            Some(if triangle.is_multiple_of(2) {
                [a, b, d]
            } else {
                [c, d, b]
            })
        }
    }

    /// A corner whose index is bad is NaN.
    #[inline(always)]
    pub fn corners(&self, triangle: usize) -> [[f32; 3]; 3] {
        // SAFETY: a vertex has three floats.
        let vertex =
            |index: u32| unsafe { self.vertices.get(index as usize, 0) }.unwrap_or([f32::NAN; 3]);
        let [a, b, c] = self.vertex_indices(triangle).unwrap_or([u32::MAX; 3]);
        [vertex(a), vertex(b), vertex(c)]
    }

    /// As [`Self::corners`], but with a NaN too if the other half of its quad is invalid.
    #[inline(always)]
    pub fn valid_corners(&self, triangle: usize) -> [[f32; 3]; 3] {
        match self.are_quads && !is_valid(&self.corners(triangle ^ 1)[0]) {
            true => [[f32::NAN; 3]; 3],
            false => self.corners(triangle),
        }
    }
}

/// Embree leaves out, with no error, whatever has a coordinate that isn't.
#[inline(always)]
pub fn is_valid(coordinates: &[f32]) -> bool {
    coordinates.iter().all(|x| x.abs() < 1.844e18)
}
