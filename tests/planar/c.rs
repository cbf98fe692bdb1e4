//! The C entry points, with thin safe wrappers. The benchmarks use this file too.

#![allow(dead_code)]

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use kousa as _;
use kousa_kit::shapes::{Geometry, Point};

pub type Visit = unsafe extern "C" fn(usize, usize, *mut c_void) -> bool;

unsafe extern "C" {
    pub safe fn kousa_last_error() -> *const c_char;
    pub fn kousa_polygons_intersect(
        a: *const f64,
        a_count: usize,
        b: *const f64,
        b_count: usize,
        meet: *mut bool,
    ) -> u32;
    pub fn kousa_polygons_overlap(
        a: *const f64,
        a_count: usize,
        b: *const f64,
        b_count: usize,
        overlap: *mut u32,
    ) -> u32;
    pub fn kousa_polygon_locate(
        ring: *const f64,
        count: usize,
        x: f64,
        y: f64,
        rule: u32,
        location: *mut u32,
    ) -> u32;
    pub fn kousa_shape_new(
        kind: u32,
        points: *const f64,
        point_count: usize,
        part_sizes: *const usize,
        part_count: usize,
        shape: *mut *mut c_void,
    ) -> u32;
    pub fn kousa_shape_free(shape: *mut c_void);
    pub fn kousa_shape_bytes(shape: *const c_void) -> usize;
    pub fn kousa_shapes_intersect(a: *const c_void, b: *const c_void) -> bool;
    pub fn kousa_shapes_overlap(a: *const c_void, b: *const c_void) -> u32;
    pub fn kousa_shape_covers(a: *const c_void, b: *const c_void) -> bool;
    pub fn kousa_shape_locate(shape: *const c_void, x: f64, y: f64) -> u32;
    pub fn kousa_shape_locate_many(
        shape: *const c_void,
        points: *const f64,
        count: usize,
        locations: *mut u32,
    ) -> u32;
    pub fn kousa_shapes_pairs(
        shapes: *const *const c_void,
        count: usize,
        at_least: u32,
        visit: Option<Visit>,
        user: *mut c_void,
    ) -> u32;
    pub fn kousa_layer_new(
        shapes: *const *const c_void,
        count: usize,
        layer: *mut *mut c_void,
    ) -> u32;
    pub fn kousa_layer_free(layer: *mut c_void);
    pub fn kousa_layer_query(
        layer: *const c_void,
        relation: u32,
        shapes: *const *const c_void,
        count: usize,
        visit: Option<Visit>,
        user: *mut c_void,
    ) -> u32;
    pub fn kousa_layer_locate_many(
        layer: *const c_void,
        points: *const f64,
        count: usize,
        first: *mut u32,
    ) -> u32;
}

pub const MEETS: u32 = 1;
pub const INTERIORS_MEET: u32 = 2;
pub const COVERS: u32 = 3;
pub const COVERED_BY: u32 = 4;
pub const NO_ID: u32 = u32::MAX;

pub fn last_error() -> String {
    // SAFETY: never null, and valid until this thread's next failed call.
    let text = unsafe { CStr::from_ptr(kousa_last_error()) };
    text.to_str().unwrap().into()
}

#[inline]
fn succeed(status: u32) {
    assert!(status == 0, "{}", last_error());
}

#[inline]
pub fn flat(points: &[Point]) -> *const f64 {
    points.as_ptr().cast()
}

#[inline]
pub fn polygons_intersect(a: &[Point], b: &[Point]) -> bool {
    let mut meet = false;
    // SAFETY: the pointers and counts come from slices.
    succeed(unsafe { kousa_polygons_intersect(flat(a), a.len(), flat(b), b.len(), &mut meet) });
    meet
}

#[inline]
pub fn polygons_overlap(a: &[Point], b: &[Point]) -> u32 {
    let mut overlap = u32::MAX;
    // SAFETY: the pointers and counts come from slices.
    succeed(unsafe { kousa_polygons_overlap(flat(a), a.len(), flat(b), b.len(), &mut overlap) });
    overlap
}

#[inline]
pub fn polygon_locate(ring: &[Point], [x, y]: Point, non_zero: bool) -> u32 {
    let (rule, mut location) = (non_zero.into(), u32::MAX);
    // SAFETY: the pointer and count come from a slice.
    succeed(unsafe { kousa_polygon_locate(flat(ring), ring.len(), x, y, rule, &mut location) });
    location
}

/// A live shape.
#[repr(transparent)]
pub struct Shape(pub *mut c_void);

// SAFETY: the header lets any number of threads query one shape.
unsafe impl Sync for Shape {}

impl Shape {
    pub fn new(geometry: &Geometry) -> Self {
        let sizes = Vec::from_iter(geometry.parts.iter().map(Vec::len));
        let made = Self::try_new(geometry.kind as u32, &geometry.parts.concat(), &sizes);
        made.unwrap_or_else(|_| panic!("{}", last_error()))
    }

    /// The shape, or the status of a call that has left its output alone.
    pub fn try_new(kind: u32, points: &[Point], sizes: &[usize]) -> Result<Self, u32> {
        let (before, count) = (ptr::dangling_mut(), points.len());
        let mut shape = before;
        // SAFETY: the pointers and counts come from slices.
        let status = unsafe {
            kousa_shape_new(
                kind,
                flat(points),
                count,
                sizes.as_ptr(),
                sizes.len(),
                &mut shape,
            )
        };
        assert_eq!(status == 0, shape != before);
        if status == 0 {
            Ok(Self(shape))
        } else {
            Err(status)
        }
    }

    pub fn bytes(&self) -> usize {
        // SAFETY: the shape is live.
        unsafe { kousa_shape_bytes(self.0) }
    }

    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        // SAFETY: both shapes are live.
        unsafe { kousa_shapes_intersect(self.0, other.0) }
    }

    #[inline]
    pub fn overlap(&self, other: &Self) -> u32 {
        // SAFETY: both shapes are live.
        unsafe { kousa_shapes_overlap(self.0, other.0) }
    }

    #[inline]
    pub fn covers(&self, other: &Self) -> bool {
        // SAFETY: both shapes are live.
        unsafe { kousa_shape_covers(self.0, other.0) }
    }

    #[inline]
    pub fn locate(&self, [x, y]: Point) -> u32 {
        // SAFETY: the shape is live.
        unsafe { kousa_shape_locate(self.0, x, y) }
    }

    pub fn locate_many(&self, points: &[Point], locations: &mut [u32]) -> u32 {
        assert_eq!(points.len(), locations.len());
        // SAFETY: the shape is live, and both slices have this length.
        unsafe {
            kousa_shape_locate_many(self.0, flat(points), points.len(), locations.as_mut_ptr())
        }
    }
}

impl Drop for Shape {
    fn drop(&mut self) {
        // SAFETY: the shape is live, and is not used again.
        unsafe { kousa_shape_free(self.0) }
    }
}

/// A live layer.
pub struct Layer(pub *mut c_void);

impl Layer {
    pub fn new(shapes: &[Shape]) -> Self {
        Self::try_new(shapes).unwrap_or_else(|_| panic!("{}", last_error()))
    }

    /// The layer, or the status of a call that has left its output alone.
    pub fn try_new(shapes: &[Shape]) -> Result<Self, u32> {
        let mut layer = ptr::null_mut();
        // SAFETY: a `Shape` has the layout of a pointer, and all are live.
        let status = unsafe { kousa_layer_new(shapes.as_ptr().cast(), shapes.len(), &mut layer) };
        assert_eq!(status != 0, layer.is_null());
        (status == 0).then(|| Self(layer)).ok_or(status)
    }

    /// Returns the status.
    pub fn visit<F: FnMut(usize, usize) -> bool>(
        &self,
        relation: u32,
        shapes: &[Shape],
        mut visit: F,
    ) -> u32 {
        let (handles, user) = (shapes.as_ptr().cast(), (&raw mut visit).cast());
        // SAFETY: a `Shape` has the layout of a pointer, and all are live, as the layer is.
        unsafe {
            kousa_layer_query(
                self.0,
                relation,
                handles,
                shapes.len(),
                Some(call::<F>),
                user,
            )
        }
    }

    /// In the order of the visits.
    pub fn query(&self, relation: u32, shapes: &[Shape]) -> Vec<(usize, usize)> {
        let mut pairs = Vec::new();
        succeed(self.visit(relation, shapes, |a, b| {
            pairs.push((a, b));
            true
        }));
        pairs
    }

    pub fn locate_many(&self, points: &[Point], first: &mut [u32]) -> u32 {
        assert_eq!(points.len(), first.len());
        // SAFETY: the layer is live, and both slices have this length.
        unsafe { kousa_layer_locate_many(self.0, flat(points), points.len(), first.as_mut_ptr()) }
    }

    pub fn locate(&self, points: &[Point]) -> Vec<u32> {
        let mut first = vec![0; points.len()];
        succeed(self.locate_many(points, &mut first));
        first
    }
}

impl Drop for Layer {
    fn drop(&mut self) {
        // SAFETY: the layer is live, and is not used again.
        unsafe { kousa_layer_free(self.0) }
    }
}

/// A [`Visit`] whose `user` is an `F`.
unsafe extern "C" fn call<F: FnMut(usize, usize) -> bool>(
    a: usize,
    b: usize,
    user: *mut c_void,
) -> bool {
    // SAFETY: `user` points to the `F` that came with this function, and nothing else borrows it.
    unsafe { (*user.cast::<F>())(a, b) }
}

/// Returns the status.
pub fn visit_pairs<F: FnMut(usize, usize) -> bool>(
    shapes: &[Shape],
    at_least: u32,
    mut visit: F,
) -> u32 {
    let (handles, user) = (shapes.as_ptr().cast(), (&raw mut visit).cast());
    // SAFETY: a `Shape` has the layout of a pointer, and all are live.
    unsafe { kousa_shapes_pairs(handles, shapes.len(), at_least, Some(call::<F>), user) }
}

/// Sorted.
pub fn pairs(shapes: &[Shape], at_least: u32) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    succeed(visit_pairs(shapes, at_least, |a, b| {
        pairs.push((a, b));
        true
    }));
    pairs.sort();
    pairs
}

pub fn count_pairs(shapes: &[Shape], at_least: u32) -> usize {
    let mut count = 0;
    succeed(visit_pairs(shapes, at_least, |_, _| {
        count += 1;
        true
    }));
    count
}
