//! Scenes of instances, and cameras that stand inside them.

use crate::instances::{Matrix, place};
use crate::meshes::{Line, Obj, Point};
use crate::vector::{along, unit};

/// Meshes, and the instances of them.
#[derive(Clone, Default)]
pub struct Layout {
    /// The meshes.
    pub parts: Vec<Obj>,
    /// Each instance's part, and its transform.
    pub instances: Vec<(usize, Matrix)>,
}

impl Layout {
    /// Instances of one mesh.
    pub fn copies(part: Obj, transforms: impl IntoIterator<Item = Matrix>) -> Self {
        Self {
            parts: vec![part],
            instances: transforms.into_iter().map(|to| (0, to)).collect(),
        }
    }

    /// Some of every instance's vertices.
    pub fn outline(&self) -> Vec<Point> {
        let some = self.instances.iter().flat_map(|(part, transform)| {
            let all = &self.parts[*part].positions;
            let some = all.iter().step_by(all.len().div_ceil(64));
            some.map(|&point| place(transform, point))
        });
        some.collect()
    }

    /// All instances as one mesh, with rounded vertices.
    pub fn merged(&self) -> Obj {
        let mut all = Obj::default();
        for (part, transform) in &self.instances {
            let part = &self.parts[*part];
            let placed = part.positions.iter().map(|&point| place(transform, point));
            append(&mut all, placed, &part.triangles);
        }
        all
    }
}

/// Adds triangles that index vertices of their own.
pub fn append<T>(
    mesh: &mut Obj<T>,
    positions: impl IntoIterator<Item = [T; 3]>,
    triangles: &[[u32; 3]],
) {
    let first = mesh.positions.len() as u32;
    mesh.positions.extend(positions);
    let renumbered = |corners: &[u32; 3]| corners.map(|index| first + index);
    mesh.triangles.extend(triangles.iter().map(renumbered));
}

/// A pinhole camera and a point light.
#[derive(Clone, Copy)]
pub struct View {
    /// Where every camera ray starts.
    pub eye: Point,
    /// From the eye to the picture's centre.
    pub forward: Point,
    /// From that centre to the picture's right edge.
    pub right: Point,
    /// From that centre to the picture's top edge.
    pub up: Point,
    /// Where shadow rays end.
    pub light: Point,
}

impl View {
    /// The rays of `side` by `side` pixels, row by row.
    pub fn camera(&self, side: usize) -> Vec<Line> {
        let offset = |pixel: usize| (2 * pixel + 1) as f32 / side as f32 - 1.0;
        let ray = |pixel: usize| {
            let level = along(self.forward, self.right, offset(pixel % side));
            [self.eye, unit(along(level, self.up, -offset(pixel / side)))]
        };
        (0..side * side).map(ray).collect()
    }
}
