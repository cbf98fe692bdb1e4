//! What the exact stages and the report of a hit read of a packet.

use super::{FilterRows, Packet};
use crate::array::Each;
use crate::exact::Quad;
use crate::ray::{Face, Location, Precision, Store};
use crate::vector::Vector;
use crate::{NO_ID, Real};

/// Packets, as a [`Store`].
pub(super) struct Packets<'a, T: Real, const N: usize>(pub(super) &'a [Packet<T, N>]);

impl<T: Precision, const N: usize> Store for Packets<'_, T, N> {
    fn quad(&self, location: Location) -> Quad<'_> {
        self.0[location.packet].quad(usize::from(location.lane) / 4)
    }

    #[inline(always)]
    fn face(&self, location: Location) -> Face {
        self.0[location.packet].rows.face(location.lane.into())
    }
}

impl<T: Real, const N: usize> FilterRows<T, N> {
    #[inline(always)]
    pub(crate) fn face(&self, lane: usize) -> Face {
        let [x, y, z] = &self.normal;
        let normal: Vector = [
            x[lane % N].into_f64(),
            y[lane % N].into_f64(),
            z[lane % N].into_f64(),
        ];
        Face {
            instance: NO_ID,
            id: self.id(lane % N),
            normal: Some(normal),
        }
    }
}

impl<T: Real, const N: usize> Packet<T, N> {
    /// Its first or second four triangles.
    #[inline(always)]
    #[allow(private_bounds)]
    pub(crate) fn quad(&self, which: usize) -> Quad<'_>
    where
        T: Precision,
    {
        let which = which % (N / 4);
        let rows = [&self.rows.v0, &self.v1, &self.v2]
            .each(|[x, y, z]| [x, y, z].each(|row| &row.as_chunks().0[which]));
        let ids = [0, 1, 2, 3].each(|lane| self.rows.id(4 * which + lane));
        Quad {
            corners: T::corners(rows),
            ids,
            placement: None,
        }
    }
}
