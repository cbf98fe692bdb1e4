//! After a refit a mesh answers as a new one would, and after a failed one as it did.

use kousa::{Build, ErrorKind, Intersect, Mesh, NO_ID, Ray, Triangles};
use kousa_kit::cases;

use crate::scenery::*;

#[test]
fn from_any_shape_to_any_other() {
    let count = 120;
    let mut holed = soup(count, 4);
    holed
        .iter_mut()
        .step_by(3)
        .for_each(|corners| corners[1][0] = f32::NAN);
    let far = soup(count, 5)
        .into_iter()
        .map(|corners| corners.map(|at| at.map(|x| x * 4096.0)));
    let shapes = [
        soup(count, 1),
        holed,
        vec![[[1.0; 3]; 3]; count],
        far.collect(),
        vec![[[f32::NAN; 3]; 3]; count],
    ];
    for (first, quality) in shapes.iter().zip(qualities().iter().cycle()) {
        let build = quality.dropping_bad_triangles();
        let mut mesh = built(first, &build);
        for shape in shapes.iter().rev() {
            mesh.refit(Triangles::new(shape), &build).unwrap();
            assert_eq!(mesh.bounds(), built(shape, &build).bounds());
            match mesh.bounds() {
                Some(_) => assert_exact(&mesh, shape, &rays_at(shape, cases(16).max(8))),
                None => assert!(!rays_at(&shapes[0], 16).iter().any(|ray| mesh.occluded(ray))),
            }
        }
    }
}

#[test]
fn indices_and_ids_are_read_anew() {
    let square = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [1.0, 1.0, 0.0],
        [0.0, 1.0, 0.0],
    ];
    let mut mesh = Mesh::new(Triangles::indexed(&square, &[[0, 1, 2]])).unwrap();
    let other = Triangles::indexed(&square, &[[0, 2, 3]]).with_ids(&[77]);
    mesh.refit(other, &Build::new()).unwrap();
    let down = |x: f32, y: f32| ids(&mesh, &Ray::new([x, y, 1.0], [0.0, 0.0, -1.0]));
    assert_eq!((down(0.25, 0.75), down(0.75, 0.25)), (vec![77], vec![]));
}

#[test]
fn a_clone_keeps_the_old_triangles() {
    let (before, after) = (soup(100, 1), soup(100, 2));
    let mut mesh = built(&before, &Build::new());
    let clone = mesh.clone();
    mesh.refit(Triangles::new(&after), &Build::new()).unwrap();
    assert_exact(&clone, &before, &rays_at(&before, 8));
    drop(clone);
    assert_exact(&mesh, &after, &rays_at(&after, 8));
}

#[test]
fn a_refused_refit_changes_nothing() {
    let (before, after) = (soup(9_000, 1), soup(9_000, 2));
    let (rays, strict) = (rays_at(&before, 20), Build::new());
    // The flag is the call's own, not the build's.
    let dropping = strict.dropping_bad_triangles();
    let mut mesh = built(&before, &dropping);
    let expected = (visits(&mesh, &rays), mesh.bounds());

    let (mut with_nan, mut ids) = (after.clone(), Vec::from_iter(0..9_000));
    let mut indices = Vec::from_iter(ids.iter().map(|&id| [3 * id, 3 * id + 1, 3 * id + 2]));
    (with_nan[8_999][2][2], ids[8_999], indices[8_999][2]) = (f32::NAN, NO_ID, 27_000);
    let outcomes = [
        mesh.refit(Triangles::new(&with_nan), &strict),
        mesh.refit(
            Triangles::indexed(after.as_flattened(), &indices),
            &dropping,
        ),
        mesh.refit(Triangles::new(&with_nan).with_ids(&ids), &dropping),
        mesh.refit(Triangles::new(&after).with_ids(&ids[1..]), &strict),
        mesh.refit(Triangles::new(&after[1..]), &strict),
        mesh.refit(Triangles::new(&in_doubles(&after)), &strict),
    ];
    let causes = [
        (
            ErrorKind::BadCoordinate,
            "triangle 8999: vertex 26999 has z = NaN",
        ),
        (ErrorKind::BadIndex, "triangle 8999: index 27000"),
        (ErrorKind::InvalidArgument, "triangle 8999: the id"),
        (ErrorKind::InvalidArgument, "8999 ids for 9000 triangles"),
        (
            ErrorKind::InvalidArgument,
            "8999 triangles, but the mesh was built with 9000",
        ),
        (
            ErrorKind::InvalidArgument,
            "triangles in doubles, but the mesh was built in floats",
        ),
    ];
    for (error, (kind, text)) in outcomes.map(Result::unwrap_err).iter().zip(causes) {
        assert!(
            error.kind() == kind && error.to_string().starts_with(text),
            "{error}"
        );
    }
    assert_eq!((visits(&mesh, &rays), mesh.bounds()), expected);
}

#[test]
fn an_empty_mesh_refits() {
    let mut mesh = built::<f64>(&[], &Build::new());
    mesh.refit(Triangles::<[f64; 3]>::new(&[]), &Build::new())
        .unwrap();
    assert_eq!(mesh.bounds(), None);
}
