//! GEOS, through its C interface, with every geometry prepared.

use std::ffi::{CStr, CString, c_void};

use geos_sys::*;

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

    /// Tests each pair once.
    pub fn count_pairs(&self) -> usize {
        unsafe extern "C" fn visit(item: *mut c_void, user: *mut c_void) {
            // SAFETY: the item is one of the shapes, and `user` is the state below.
            let (other, (shape, count)) = unsafe {
                (
                    &*item.cast::<Geometry>(),
                    &mut *user.cast::<(&Geometry, usize)>(),
                )
            };
            *count += usize::from(std::ptr::from_ref(*shape) < other && shape.intersects(other));
        }
        let count = |shape: &Geometry| {
            let mut state = (shape, 0);
            let user = (&raw mut state).cast();
            // SAFETY: the tree and the shape are live, and `visit` expects this state.
            unsafe {
                GEOSSTRtree_query_r(shape.context, self.tree, shape.plain, Some(visit), user)
            };
            state.1
        };
        self.shapes.iter().map(count).sum::<usize>()
    }
}

impl Drop for Tree<'_> {
    fn drop(&mut self) {
        // SAFETY: it is live, and is not used again.
        unsafe { GEOSSTRtree_destroy_r(self.shapes[0].context, self.tree) }
    }
}
