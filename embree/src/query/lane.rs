//! One of the host's rays, where it lies: alone, or in a lane of a packet of `N`.

use std::array::from_fn;
use std::ffi::c_int;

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
    pub fn line(self) -> [[f32; 3]; 2] {
        let vector = |first: usize| from_fn(|axis| f32::from_bits(self.word(first + axis)));
        [vector(row::ORIGIN), vector(row::DIRECTION)]
    }

    fn set_line(self, line: [[f32; 3]; 2]) {
        for (first, vector) in [row::ORIGIN, row::DIRECTION].into_iter().zip(line) {
            (0..3).for_each(|axis| self.set_word(first + axis, vector[axis].to_bits()));
        }
    }

    /// The closed range of `t`. Nothing lies behind the origin.
    #[inline(always)]
    pub fn range(self, includes_tnear: bool) -> [f32; 2] {
        let tnear = f32::from_bits(self.word(row::TNEAR));
        // A whole step lets a host go on from its last hit's `t`, however that was rounded.
        let (least, step) = if includes_tnear {
            (0.0, 0)
        } else {
            (f32::MIN_POSITIVE, 1)
        };
        let start = if tnear <= least { least } else { tnear };
        [
            f32::from_bits(start.to_bits().wrapping_add(step)),
            self.tfar(),
        ]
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
    pub fn inside<T>(self, to_world: Option<&Transform>, job: impl FnOnce() -> T) -> T {
        let in_world = to_world.map(|to_world| self.enter(to_world));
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

/// Four numbers that will be stored as one vector. Kousa loads a ray so, and that load would stall if
/// they had just been stored apart.
#[inline(always)]
pub fn joined([x, y, z]: [f32; 3], last: f32) -> [f32; 4] {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, the assembly is empty, and the vector is four floats.
    unsafe {
        use std::arch::{asm, x86_64::*};
        let mut vector = _mm_setr_ps(x, y, z, last);
        asm!("/* {0} */", inout(xmm_reg) vector, options(pure, nomem, nostack, preserves_flags));
        std::mem::transmute::<__m128, [f32; 4]>(vector)
    }
    #[cfg(not(target_arch = "x86_64"))]
    [x, y, z, last]
}
