//! One vertex for all the corners whose coordinates are equal.

use super::tree::for_each_triangle;
use crate::Result;
use crate::memory::{TryGrow, filled, reserved};
use crate::mesh::MeshData;
use crate::vector::Vector;

const VACANT: u32 = u32::MAX;

pub(super) struct Weld {
    /// Each triangle's vertices, which are numbered as [`for_each_triangle`] comes upon them.
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) vertex_count: usize,
}

impl Weld {
    /// Also returns the vertices' positions.
    pub(super) fn new(mesh: &MeshData) -> Result<(Self, Vec<Vector>)> {
        let count = mesh.triangles.count();
        let mut triangles = filled([0; 3], count)?;
        // A closed mesh has about half as many vertices as triangles.
        let mut positions = reserved(count / 2 + count / 8)?;
        let mut table = Table::new(positions.capacity())?;
        for_each_triangle(mesh, |number, corners| {
            for (vertex, position) in triangles[number].iter_mut().zip(corners) {
                if positions.len() == table.capacity() {
                    table = Table::new(3 * count)?;
                    table.insert_all(&positions);
                    positions.try_reserve_exact(3 * count - positions.len())?;
                }
                let slot = table.slot(position, &positions);
                if *slot == VACANT {
                    *slot = positions.len() as u32;
                    positions.try_push(position)?;
                }
                *vertex = *slot;
            }
            Ok(())
        })?;
        let weld = Self {
            triangles,
            vertex_count: positions.len(),
        };
        Ok((weld, positions))
    }

    /// The vertices' positions after a refit, if the same corners are equal as before, and no others.
    pub(super) fn moved(&self, mesh: &MeshData) -> Result<Option<Vec<Vector>>> {
        let mut positions = filled([0.0; 3], self.vertex_count)?;
        let (mut seen, mut holds) = (0, true);
        for_each_triangle(mesh, |number, corners| {
            for (vertex, corner) in self.triangles[number].into_iter().zip(corners) {
                let (position, is_new) = (&mut positions[vertex as usize], vertex == seen);
                holds &= is_new | are_equal(*position, corner);
                *position = corner;
                seen += u32::from(is_new);
            }
            Ok(())
        })?;
        let holds = holds && Table::new(positions.len())?.insert_all(&positions);
        Ok(holds.then_some(positions))
    }
}

/// Without a branch.
fn are_equal(a: Vector, b: Vector) -> bool {
    (a[0] == b[0]) & (a[1] == b[1]) & (a[2] == b[2])
}

/// Vertices by position, in open addressing. The standard map would hold a copy of each key.
struct Table(Vec<u32>);

impl Table {
    fn new(capacity: usize) -> Result<Self> {
        filled(VACANT, (2 * capacity + 2).next_power_of_two()).map(Self)
    }

    fn capacity(&self) -> usize {
        self.0.len() / 2
    }

    /// The slot of the vertex at a position, or the vacant one where it belongs.
    #[inline(always)]
    fn slot(&mut self, position: Vector, positions: &[Vector]) -> &mut u32 {
        let mask = self.0.len() - 1;
        let mut at = hash(position) & mask;
        while self.0[at] != VACANT && !are_equal(positions[self.0[at] as usize], position) {
            at = (at + 1) & mask;
        }
        &mut self.0[at]
    }

    /// False if two are equal.
    fn insert_all(&mut self, positions: &[Vector]) -> bool {
        (0..).zip(positions).all(|(vertex, &position)| {
            std::mem::replace(self.slot(position, positions), vertex) == VACANT
        })
    }
}

#[inline(always)]
fn hash(position: Vector) -> usize {
    // 2^64 over the golden ratio.
    const FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |bits: u64| {
        let product = u128::from(bits) * u128::from(FACTOR);
        (product >> 64) as u64 ^ product as u64
    };
    // The sum makes both zeros one.
    let [x, y, z] = position.map(|x| (x + 0.0).to_bits());
    mix(mix(mix(mix(x) ^ y) ^ z)) as usize
}
