//! GEOS, through its C interface, with every geometry prepared.

use std::ffi::{CStr, CString, c_char, c_void};

use geos_sys::*;
use kousa_kit::shapes::Point;

// From GEOS 3.12. It is declared here so that the lints pass where only an older one is installed.
unsafe extern "C" {
    fn GEOSPreparedIntersectsXY_r(
        context: GEOSContextHandle_t,
        prepared: *const GEOSPreparedGeometry,
        x: f64,
        y: f64,
    ) -> c_char;
}

thread_local! {
    // SAFETY: it has no preconditions.
    static CONTEXT: GEOSContextHandle_t = unsafe { GEOS_init_r() };
}

pub fn version() -> String {
    // SAFETY: the text is static.
    unsafe { CStr::from_ptr(GEOSversion()) }
        .to_string_lossy()
        .into()
}

pub struct Geometry {
    context: GEOSContextHandle_t,
    plain: *mut GEOSGeometry,
    prepared: *const GEOSPreparedGeometry,
}

impl Geometry {
    pub fn parse(text: &str) -> Self {
        let (context, text) = (
            CONTEXT.with(|context| *context),
            CString::new(text).unwrap(),
        );
        // SAFETY: the context is this thread's, and the text ends in a zero.
        unsafe {
            let reader = GEOSWKTReader_create_r(context);
            let plain = GEOSWKTReader_read_r(context, reader, text.as_ptr());
            GEOSWKTReader_destroy_r(context, reader);
            assert!(!plain.is_null());
            let prepared = GEOSPrepare_r(context, plain);
            Self {
                context,
                plain,
                prepared,
            }
        }
    }

    pub fn intersects(&self, other: &Self) -> bool {
        // SAFETY: both are live.
        unsafe { GEOSPreparedIntersects_r(self.context, self.prepared, other.plain) == 1 }
    }

    pub fn holds(&self, [x, y]: Point) -> bool {
        // SAFETY: it is live.
        unsafe { GEOSPreparedIntersectsXY_r(self.context, self.prepared, x, y) == 1 }
    }

    pub fn covers(&self, other: &Self) -> bool {
        // SAFETY: both are live.
        unsafe { GEOSPreparedCovers_r(self.context, self.prepared, other.plain) == 1 }
    }

    pub fn touches(&self, other: &Self) -> bool {
        // SAFETY: both are live.
        unsafe { GEOSPreparedTouches_r(self.context, self.prepared, other.plain) == 1 }
    }
}

impl Drop for Geometry {
    fn drop(&mut self) {
        // SAFETY: both are live, and are not used again.
        unsafe {
            GEOSPreparedGeom_destroy_r(self.context, self.prepared);
            GEOSGeom_destroy_r(self.context, self.plain);
        }
    }
}

/// An STRtree, which the first query builds.
pub struct Tree<'a> {
    shapes: &'a [Geometry],
    tree: *mut GEOSSTRtree,
}

impl<'a> Tree<'a> {
    pub fn new(shapes: &'a [Geometry]) -> Self {
        let context = shapes[0].context;
        // SAFETY: the shapes outlive the tree.
        unsafe {
            let tree = GEOSSTRtree_create_r(context, 10);
            for shape in shapes {
                let item = std::ptr::from_ref(shape).cast_mut().cast();
                GEOSSTRtree_insert_r(context, tree, shape.plain, item);
            }
            Self { shapes, tree }
        }
    }

    /// Calls `visit` for each of the tree's shapes whose box meets that of `shape`.
    fn candidates<F: FnMut(&Geometry)>(&self, shape: &Geometry, mut visit: F) {
        unsafe extern "C" fn call<F: FnMut(&Geometry)>(item: *mut c_void, user: *mut c_void) {
            // SAFETY: the item is one of the shapes, and `user` is the closure below.
            unsafe { (*user.cast::<F>())(&*item.cast()) }
        }
        let user = (&raw mut visit).cast();
        // SAFETY: the tree and the shape are live, and `call` expects this closure.
        unsafe { GEOSSTRtree_query_r(shape.context, self.tree, shape.plain, Some(call::<F>), user) }
    }

    /// How many pairs of one of the tree's shapes and a given one pass `test`.
    pub fn count(&self, given: &[Geometry], test: impl Fn(&Geometry, &Geometry) -> bool) -> usize {
        let mut count = 0;
        for shape in given {
            self.candidates(shape, |ours| count += usize::from(test(ours, shape)));
        }
        count
    }

    /// Tests each pair once.
    pub fn count_pairs(&self) -> usize {
        self.count(self.shapes, |a, b| {
            std::ptr::from_ref(b) < a && b.intersects(a)
        })
    }

    /// How many of `points` lie in a shape. It tests only shapes before the first so far.
    pub fn count_located(&self, points: &[Geometry]) -> usize {
        let is_located = |point: &&Geometry| {
            let mut first = self.shapes.as_ptr_range().end;
            self.candidates(point, |shape| {
                if std::ptr::from_ref(shape) < first && shape.intersects(point) {
                    first = shape;
                }
            });
            self.shapes.as_ptr_range().contains(&first)
        };
        points.iter().filter(is_located).count()
    }
}

impl Drop for Tree<'_> {
    fn drop(&mut self) {
        // SAFETY: it is live, and is not used again.
        unsafe { GEOSSTRtree_destroy_r(self.shapes[0].context, self.tree) }
    }
}
