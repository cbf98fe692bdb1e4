//! Points and pairs, beside another build of the library.

use std::ffi::c_void;
use std::ptr::null;

use kousa::planar::Location;
use kousa::{Build, Closest};
use kousa_kit::race::race;
use libloading::Library;

use crate::pairs::{pairs_between, pairs_within, posed};
use crate::work::{Pair, Point};
use crate::{Options, heading};

type Handle = *const c_void;
/// The pairs that have been kept, and the most that are wanted.
type Kept = (Vec<Pair>, usize);
type Visit = extern "C" fn(u32, u32, &mut Kept) -> bool;

/// A `KousaTriangles`.
#[repr(C)]
struct CTriangles(
    *const [f32; 3],
    usize,
    usize,
    *const [u32; 3],
    usize,
    *const u32,
);

extern "C" fn keep(a: u32, b: u32, (pairs, limit): &mut Kept) -> bool {
    pairs.push([a, b]);
    pairs.len() < *limit
}

fn kept(limit: usize, search: impl FnOnce(&mut Kept) -> u32) -> usize {
    let mut kept = (Vec::new(), limit);
    assert_eq!(search(&mut kept), 0);
    kept.0.len()
}

pub fn baseline(options: &Options) {
    let Some(path) = &options.baseline else {
        return;
    };
    // SAFETY: the library is Kousa, which has no initialiser.
    let library = unsafe { Library::new(path) }.unwrap();
    macro_rules! functions {
        ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {$(
            // SAFETY: it has this signature in Kousa's header.
            let $name = unsafe { library.get::<extern "C" fn($($argument),*) $(-> $result)?>(stringify!($name).as_bytes()) }.unwrap();
        )*};
    }
    functions! {
        kousa_mesh_new(&CTriangles, &mut Handle) -> u32;
        kousa_mesh_free(Handle);
        kousa_mesh_locate(Handle, &Point) -> u32;
        kousa_mesh_locate_many(Handle, *const Point, usize, *mut u32) -> u32;
        kousa_mesh_closest(Handle, &Point, f64, &mut Closest) -> bool;
        kousa_mesh_closest_many(Handle, *const Point, usize, f64, *mut Closest) -> usize;
        kousa_mesh_self_pairs(Handle, Visit, &mut Kept) -> u32;
        kousa_meshes_pairs(Handle, Handle, &[f64; 16], Visit, &mut Kept) -> u32;
    }

    heading("Mesh | Call | Case | Hits: ours, the baseline's | Speed over the baseline");
    for model in options.models() {
        let row = |call: &str,
                   kind: &str,
                   ours: &mut dyn FnMut() -> usize,
                   theirs: &mut dyn FnMut() -> usize| {
            let times = race(options.rounds, &mut [ours, theirs]);
            let (hits, lead) = ([times[0].hits, times[1].hits], times[0].speed_up(&times[1]));
            println!(
                "| {} | `{call}` | {kind} | {}, {} | {lead:.2} |",
                model.name, hits[0], hits[1]
            );
        };
        let (positions, triangles) = (&model.obj.positions, &model.obj.triangles);
        let given = CTriangles(
            positions.as_ptr(),
            positions.len(),
            0,
            triangles.as_ptr(),
            triangles.len(),
            null(),
        );
        let (mesh, mut other) = (model.mesh(&Build::new()), null());
        assert_eq!(kousa_mesh_new(&given, &mut other), 0);

        for (kind, points) in model.points(options.points) {
            let (start, count) = (points.as_ptr(), points.len());
            let (inside, any) = (Location::Inside, f64::INFINITY);
            let (mut ours, mut theirs) = (vec![inside; count], vec![0; count]);
            row(
                "locate_many",
                kind,
                &mut || {
                    mesh.locate_many(&points, &mut ours).unwrap();
                    ours.iter().filter(|&&at| at == inside).count()
                },
                &mut || {
                    kousa_mesh_locate_many(other, start, count, theirs.as_mut_ptr());
                    theirs.iter().filter(|&&at| at == inside as u32).count()
                },
            );
            let count_where =
                |holds: &mut dyn FnMut(&Point) -> bool| points.iter().filter(|p| holds(p)).count();
            row(
                "locate",
                kind,
                &mut || count_where(&mut |&point| mesh.locate(point) == inside),
                &mut || count_where(&mut |point| kousa_mesh_locate(other, point) == inside as u32),
            );
            let (mut ours, mut theirs) = (vec![None; count], vec![Closest::default(); count]);
            row(
                "closest_many",
                kind,
                &mut || mesh.closest_many(&points, any, &mut ours),
                &mut || kousa_mesh_closest_many(other, start, count, any, theirs.as_mut_ptr()),
            );
            row(
                "closest",
                kind,
                &mut || count_where(&mut |&point| mesh.closest(point, any).is_some()),
                &mut || {
                    count_where(&mut |point| kousa_mesh_closest(other, point, any, &mut theirs[0]))
                },
            );
        }
        row(
            "self_pairs",
            "",
            &mut || pairs_within(&mesh).len(),
            &mut || kept(usize::MAX, |kept| kousa_mesh_self_pairs(other, keep, kept)),
        );
        for (kind, poses, limit) in posed(&model, &mesh) {
            let ours = |pose| pairs_between(&mesh, pose, limit).len();
            let theirs = |pose| {
                kept(limit, |kept| {
                    kousa_meshes_pairs(other, other, pose, keep, kept)
                })
            };
            row(
                "pairs",
                kind,
                &mut || poses.iter().map(ours).sum(),
                &mut || poses.iter().map(theirs).sum(),
            );
        }
        kousa_mesh_free(other);
    }
}
