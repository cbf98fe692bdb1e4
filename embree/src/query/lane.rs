//! One of the host's rays, where it lies: alone, or in a lane of a packet of `N`.

use std::array::from_fn;
use std::ffi::c_int;

use kousa::Ray;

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

    /// The closed range of `t`. Nothing lies behind the origin.
    #[inline(always)]
    fn range(self, includes_tnear: bool) -> [f32; 2] {
        // A whole step lets a host go on from its last hit's `t`, however that was rounded.
        let (least, step) = if includes_tnear {
            (0.0, 0)
        } else {
            (f32::MIN_POSITIVE, 1)
        };
        // The ray waits for this, and integers are quicker. Their order is that of positive floats.
        let start = self
            .word(row::TNEAR)
            .cast_signed()
            .max(least.to_bits().cast_signed());
        [f32::from_bits(start.cast_unsigned() + step), self.tfar()]
    }

    /// Sets a ray's line and range to this one's.
    #[inline(always)]
    pub fn copy_to(self, ray: &mut Ray, includes_tnear: bool) {
        let ([origin, direction], [tnear, tfar]) = (self.line(), self.range(includes_tnear));
        let quads = std::ptr::from_mut(ray).cast::<[f32; 4]>();
        // SAFETY: a `Ray` starts with these eight floats, as Kousa's C interface promises.
        unsafe {
            store_together(quads, origin, tnear);
            store_together(quads.add(1), direction, tfar);
        }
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

/// Stores four floats as one vector. Kousa loads a ray so, and that load would stall if they had just
/// been stored apart.
///
/// # Safety
/// `place` is valid for a write.
#[inline(always)]
unsafe fn store_together(place: *mut [f32; 4], [x, y, z]: [f32; 3], last: f32) {
    // SAFETY: the same contract, and every x86-64 has SSE.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_storeu_ps(
            place.cast(),
            std::arch::x86_64::_mm_setr_ps(x, y, z, last),
        );
        #[cfg(not(target_arch = "x86_64"))]
        place.write([x, y, z, last]);
    }
}
