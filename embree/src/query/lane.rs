//! One of the host's rays, where it lies: alone, or in a lane of a packet of `N`.

use std::array::from_fn;
use std::ffi::c_int;

use kousa::Ray;
use wide::bytemuck::cast;
use wide::{f32x4, i32x4};

use crate::abi::row;
use crate::transform::Transform;

pub type HitWords = [u32; row::IN_A_HIT];

/// Callbacks read and write the same memory, so it is never borrowed.
#[derive(Clone, Copy)]
pub struct Lane<const N: usize> {
    pub rows: *mut u32,
    pub index: usize,
}

/// Room that is aligned as the widest packet is.
#[repr(C, align(64))]
pub struct Aligned<T>(pub T);

impl<const N: usize> Lane<N> {
    /// # Safety
    /// While it is in use, `rows` is valid for a packet of `N` rays, and for their hits too if
    /// [`Self::write_hit`] is called. `index` is below `N`.
    #[inline(always)]
    pub unsafe fn new(rows: *mut u32, index: usize) -> Self {
        Self { rows, index }
    }

    #[inline(always)]
    fn place(self, row: usize) -> *mut u32 {
        self.rows.wrapping_add(row * N + self.index % N)
    }

    #[inline(always)]
    fn word(self, row: usize) -> u32 {
        // SAFETY: `new` was given a valid packet, and this file names only its rows.
        unsafe { self.place(row).read() }
    }

    #[inline(always)]
    fn set_word(self, row: usize, word: u32) {
        // SAFETY: as above.
        unsafe { self.place(row).write(word) }
    }

    #[inline(always)]
    pub fn mask(self) -> u32 {
        self.word(row::MASK)
    }

    #[inline(always)]
    pub fn tfar(self) -> f32 {
        f32::from_bits(self.word(row::TFAR))
    }

    #[inline(always)]
    pub fn set_tfar(self, t: f32) {
        self.set_word(row::TFAR, t.to_bits());
    }

    /// Its origin and its direction.
    #[inline(always)]
    fn line(self) -> [[f32; 3]; 2] {
        let vector = |first: usize| from_fn(|axis| f32::from_bits(self.word(first + axis)));
        [vector(row::ORIGIN), vector(row::DIRECTION)]
    }

    fn set_line(self, line: [[f32; 3]; 2]) {
        for (first, vector) in [row::ORIGIN, row::DIRECTION].into_iter().zip(line) {
            (0..3).for_each(|axis| self.set_word(first + axis, vector[axis].to_bits()));
        }
    }

    /// Sets a ray's line and range to this one's.
    #[inline(always)]
    pub fn copy_to(self, ray: &mut Ray, includes_tnear: bool) {
        let quad = |first: usize| cast::<[u32; 4], i32x4>(from_fn(|k| self.word(first + k)));
        // `tnear` follows the origin, and `tfar` takes the place of the time.
        let origin = start_range(
            quad(row::ORIGIN),
            i32x4::from_array([0, 0, 0, -1]),
            includes_tnear,
        );
        let [x, y, z, _] = cast(quad(row::DIRECTION));
        set_quads(ray, [origin, f32x4::from_array([x, y, z, self.tfar()])]);
    }

    #[inline(always)]
    pub fn write_hit(self, hit: HitWords) {
        for (row, word) in (row::HIT..).zip(hit) {
            self.set_word(row, word);
        }
    }

    /// A mask for a callback, in which only this lane is valid.
    #[inline(always)]
    pub fn alone(self) -> Aligned<[c_int; N]> {
        Aligned(from_fn(|lane| -c_int::from(lane == self.index % N)))
    }

    /// Runs `job` with the ray in the space of an instance, as callbacks expect it.
    #[inline(always)]
    pub fn inside<T>(self, to_world: Option<Transform>, job: impl FnOnce() -> T) -> T {
        let in_world = to_world.map(|to_world| self.enter(&to_world));
        let result = job();
        if let Some(line) = in_world {
            self.set_line(line);
        }
        result
    }

    fn enter(self, to_world: &Transform) -> [[f32; 3]; 2] {
        let (in_world, inverse) = (self.line(), to_world.widened().inverse());
        let [origin, direction] = in_world.map(|vector| vector.map(f64::from));
        self.set_line(
            [inverse.apply(origin), inverse.turn(direction)].map(|vector| vector.map(|x| x as f32)),
        );
        in_world
    }
}

/// Four lanes of a packet, from one whose index is a multiple of four.
#[derive(Clone, Copy)]
pub struct Quad<const N: usize>(Lane<N>);

impl<const N: usize> Quad<N> {
    /// The one that holds a lane.
    #[inline(always)]
    pub fn of(lane: Lane<N>) -> Self {
        const { assert!(N.is_multiple_of(4)) };
        Self(Lane {
            index: lane.index & !3,
            ..lane
        })
    }

    #[inline(always)]
    pub fn row(self, row: usize) -> f32x4 {
        // SAFETY: the four lanes lie in the lane's packet.
        unsafe { self.0.place(row).cast::<f32x4>().read_unaligned() }
    }

    #[inline(always)]
    pub fn set_row(self, row: usize, words: f32x4) {
        // SAFETY: as above.
        unsafe { self.0.place(row).cast::<f32x4>().write_unaligned(words) }
    }

    /// For each lane, what [`set_quads`] takes.
    #[inline(always)]
    pub fn rays(self, includes_tnear: bool) -> [[f32x4; 2]; 4] {
        let tnear = start_range(cast(self.row(row::TNEAR)), i32x4::splat(-1), includes_tnear);
        let quads = |first: usize, last: f32x4| {
            f32x4::transpose([
                self.row(first),
                self.row(first + 1),
                self.row(first + 2),
                last,
            ])
        };
        let origins = quads(row::ORIGIN, tnear);
        let directions = quads(row::DIRECTION, self.row(row::TFAR));
        from_fn(|lane| [origins[lane], directions[lane]])
    }
}

/// Turns `tnear`, in the lanes of a mask, into the start of a closed range. Nothing lies behind the origin.
#[inline(always)]
fn start_range(bits: i32x4, lanes: i32x4, includes_tnear: bool) -> f32x4 {
    // A whole step lets a host go on from its last hit's `t`, however that was rounded.
    let (least, step) = match includes_tnear {
        true => (0, 0),
        false => (cast(f32::MIN_POSITIVE), 1),
    };
    // Integers have the order of positive floats, and none of them is flushed to zero.
    let least = lanes & i32x4::splat(least) | !lanes & i32x4::splat(i32::MIN);
    cast(bits.max(least) + (lanes & i32x4::splat(step)))
}

/// Stores a ray's origin and start, and its direction and end, as two vectors. Kousa loads a ray so, and
/// that load would stall if they had just been stored apart.
#[inline(always)]
pub fn set_quads(ray: &mut Ray, quads: [f32x4; 2]) {
    // SAFETY: a `Ray` starts with these eight floats, as Kousa's C interface promises.
    unsafe {
        let place = std::ptr::from_mut(ray).cast::<f32x4>();
        place.write_unaligned(quads[0]);
        place.add(1).write_unaligned(quads[1]);
    }
}
