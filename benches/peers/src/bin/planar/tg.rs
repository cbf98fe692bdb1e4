//! tg, through its C interface.

use std::ffi::CString;

use kousa_kit::shapes::Point;
use tg_geom_sys::*;

pub struct Geometry(*mut tg_geom);

/// tg's default index, or its y-stripes.
fn index(y_stripes: bool) -> tg_index {
    if y_stripes {
        tg_index_TG_YSTRIPES
    } else {
        tg_index_TG_NATURAL
    }
}

impl Geometry {
    pub fn ring(points: &[Point], y_stripes: bool) -> Self {
        let count = points.len().try_into().unwrap();
        // SAFETY: a `tg_point` is two doubles, and tg lets a ring stand for a geometry.
        Self(unsafe { tg_ring_new_ix(points.as_ptr().cast(), count, index(y_stripes)) }.cast())
    }

    pub fn parse(text: &str, y_stripes: bool) -> Self {
        let text = CString::new(text).unwrap();
        // SAFETY: the text ends in a zero, and `tg_geom_error` takes any result of parsing.
        unsafe {
            let geometry = tg_parse_wkt_ix(text.as_ptr(), index(y_stripes));
            assert!(tg_geom_error(geometry).is_null());
            Self(geometry)
        }
    }

    pub fn intersects(&self, other: &Self) -> bool {
        // SAFETY: both are live.
        unsafe { tg_geom_intersects(self.0, other.0) }
    }

    pub fn touches(&self, other: &Self) -> bool {
        // SAFETY: both are live.
        unsafe { tg_geom_touches(self.0, other.0) }
    }

    pub fn covers(&self, other: &Self) -> bool {
        // SAFETY: both are live.
        unsafe { tg_geom_covers(self.0, other.0) }
    }

    pub fn holds(&self, [x, y]: Point) -> bool {
        // SAFETY: it is live.
        unsafe { tg_geom_intersects_xy(self.0, x, y) }
    }

    pub fn bytes(&self) -> usize {
        // SAFETY: it is live.
        unsafe { tg_geom_memsize(self.0) }
    }
}

impl Drop for Geometry {
    fn drop(&mut self) {
        // SAFETY: it is live, and is not used again.
        unsafe { tg_geom_free(self.0) }
    }
}
