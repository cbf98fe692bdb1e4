//! Figures to paint, and cameras to see them with.

mod camera;
mod crowds;
mod dense;
mod heap;
mod plots;
mod structures;

pub use camera::{Camera, project};
pub use crowds::*;
pub use dense::*;
pub use heap::Heap;
pub use plots::*;
pub use structures::*;

/// A position, or a direction.
pub type Point = [f64; 3];

/// Markers, segments and polygons over shared vertices, with z up.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    /// The vertices.
    pub positions: Vec<Point>,
    /// The items' corners, one item after another.
    pub indices: Vec<u32>,
    /// Each item's number of corners.
    pub sizes: Vec<u32>,
}

impl Drawing {
    /// Items that share no vertices.
    pub fn of<P: AsRef<[Point]>>(items: impl IntoIterator<Item = P>) -> Self {
        let mut drawing = Self::default();
        for item in items {
            drawing.add(item.as_ref().iter().copied());
        }
        drawing
    }

    /// Adds an item with vertices of its own.
    pub fn add(&mut self, corners: impl IntoIterator<Item = Point>) {
        let vertices = self.add_vertices(corners);
        self.join(&vertices);
    }

    /// Returns their numbers.
    pub fn add_vertices(&mut self, points: impl IntoIterator<Item = Point>) -> Vec<u32> {
        let first = self.positions.len() as u32;
        self.positions.extend(points);
        (first..self.positions.len() as u32).collect()
    }

    /// Adds an item over vertices that are there.
    pub fn join(&mut self, vertices: &[u32]) {
        self.indices.extend(vertices);
        self.sizes.push(vertices.len() as u32);
    }

    /// Each item's vertices.
    pub fn items(&self) -> impl Iterator<Item = &[u32]> {
        let mut unread = &self.indices[..];
        let take = move |&size: &u32| unread.split_off(..size as usize).unwrap();
        self.sizes.iter().map(take)
    }

    /// The same items, with every vertex moved.
    pub fn moved(mut self, to: impl FnMut(Point) -> Point) -> Self {
        self.positions = self.positions.into_iter().map(to).collect();
        self
    }

    /// The lowest and highest coordinates.
    pub fn bounds(&self) -> [Point; 2] {
        [f64::min, f64::max].map(|pick| {
            [0, 1, 2].map(|axis| self.positions.iter().map(|p| p[axis]).fold(f64::NAN, pick))
        })
    }

    /// Reads the polygons, polylines and points of an OBJ file.
    pub fn load(path: &std::path::Path) -> Result<Self, String> {
        let mut drawing = Self::default();
        let outlines = kousa_support::load_outlines(path)?;
        drawing.positions = outlines.positions;
        outlines.items.iter().for_each(|item| drawing.join(item));
        Ok(drawing)
    }

    /// A mesh of the data set, stood upright. `None`, with a notice, if there is no data set.
    pub fn model(name: &str) -> Option<Self> {
        let drawing = Self::load(&crate::data(&format!("meshes/{name}.obj"))?).unwrap();
        Some(drawing.moved(|[x, y, z]| [x, -z, y]))
    }
}
