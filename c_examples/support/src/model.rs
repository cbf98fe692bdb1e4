//! Meshes, and the places where a file puts them.

use crate::file::Outcome;
use crate::matrix::{IDENTITY, Matrix, flattens, moved, translation};

/// An indexed triangle mesh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Obj<Real = f32> {
    /// The vertices that faces use, in order of first use. All are finite, also as floats.
    pub positions: Vec<[Real; 3]>,
    /// Indices into `positions`. There is at least one triangle.
    pub triangles: Vec<[u32; 3]>,
}

pub(crate) fn check_finite(positions: &[[f64; 3]]) -> Outcome<()> {
    let mut values = positions.as_flattened().iter();
    match values.find(|&&x| !(x as f32).is_finite()) {
        Some(value) => Err(format!("the coordinate {value:e} is not a finite float").into()),
        None => Ok(()),
    }
}

/// Numbers the vertices in order of first use, and returns their old numbers, all below `count`.
/// So a vertex that no face uses can't cause a refusal.
pub(crate) fn renumber(indices: &mut [u32], count: usize) -> Outcome<Vec<usize>> {
    let (Some(&first), Some(&last)) = (indices.iter().min(), indices.iter().max()) else {
        return Ok(Vec::new());
    };
    if last as usize >= count {
        return Err(format!("index {last}, but there are {count} vertices").into());
    }
    let (mut used, mut numbers) = (Vec::new(), vec![None; (last - first) as usize + 1]);
    for index in indices {
        *index = *numbers[(*index - first) as usize].get_or_insert_with(|| {
            used.push(*index as usize);
            (used.len() - 1) as u32
        });
    }
    Ok(used)
}

#[derive(Clone)]
pub(crate) struct Mesh {
    pub(crate) geometry: Obj<f64>,
    /// Linear red, green and blue, if the file has a colour for it.
    pub(crate) colour: Option<[f32; 3]>,
}

/// `SupportInstance`.
#[repr(C)]
pub(crate) struct Instance {
    pub(crate) transform: Matrix,
    pub(crate) mesh: usize,
}

/// There is at least one instance, and each mesh has a triangle.
#[derive(Default)]
pub(crate) struct Model {
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) instances: Vec<Instance>,
}

impl Model {
    pub(crate) fn place(&mut self, mut mesh: usize, mut transform: Matrix) {
        // A Kousa scene hides an instance whose determinant is zero, so it gets a flat copy.
        if flattens(&transform) {
            let mut copy = self.meshes[mesh].clone();
            let [x, y, z, origin] = transform;
            for position in &mut copy.geometry.positions {
                *position = moved(&[x, y, z, IDENTITY[3]], *position);
            }
            mesh = self.meshes.len();
            transform = translation([origin[0], origin[1], origin[2]]);
            self.meshes.push(copy);
        }
        self.instances.push(Instance { transform, mesh });
    }
}

impl From<Obj<f64>> for Model {
    fn from(geometry: Obj<f64>) -> Self {
        let (mut model, colour) = (Self::default(), None);
        model.meshes.push(Mesh { geometry, colour });
        model.place(0, IDENTITY);
        model
    }
}
