//! Triangles from polygons and strips.

use std::collections::BTreeSet;

use earcut::Earcut;
use earcut::utils3d::project3d_to_2d;

/// A strip's triangles, all wound as its first.
pub(crate) fn strip(indices: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    let threes = indices.windows(3).enumerate();
    threes.map(|(k, w)| [w[0], w[1 + k % 2], w[2 - k % 2]])
}

/// Cuts by ears, since a fan would cover the notch of a concave face. With no `sizes`, each
/// face is a triangle.
pub(crate) fn triangulate(
    positions: &[[f64; 3]],
    mut indices: &[u32],
    sizes: &[u32],
) -> Vec<[u32; 3]> {
    if sizes.is_empty() {
        return indices.as_chunks().0.to_vec();
    }
    let (mut triangles, mut cutter) = (Vec::new(), Earcut::new());
    let (mut flat, mut ears) = (Vec::new(), Vec::<u32>::new());
    for &size in sizes {
        let face;
        (face, indices) = indices.split_at(size as usize);
        if let Ok(triangle) = face.try_into() {
            triangles.push(triangle);
            continue;
        }
        let corners = unit_sized(face.iter().map(|&i| positions[i as usize]).collect());
        ears.clear();
        if project3d_to_2d(&corners, corners.len(), &mut flat) {
            cutter.earcut(flat.iter().copied(), &[], &mut ears);
        }
        let whole = completed(size, ears.as_chunks().0).into_iter();
        triangles.extend(whole.map(|ear| ear.map(|corner| face[corner as usize])));
    }
    triangles
}

/// The `size - 2` triangles of a face, among which are the `ears`. earcut drops a corner that looks
/// straight in the face's plane, which would open the mesh there.
fn completed(size: u32, ears: &[[u32; 3]]) -> Vec<[u32; 3]> {
    let sides = ears.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let sides = sides.chain((1..size).map(|corner| (corner - 1, corner)));
    let sides = BTreeSet::from_iter(sides.map(|(a, b)| (a.min(b), a.max(b))));
    let (mut triangles, mut chords) = (Vec::new(), vec![(0, size.max(2) - 1)]);
    while let Some((first, last)) = chords.pop() {
        if let Some(&(_, apex)) = sides.range((first, first + 1)..(first, last)).next_back() {
            triangles.push([first, apex, last]);
            chords.extend([(apex, last), (first, apex)]);
        }
    }
    triangles
}

/// earcut gives up on a face whose area is below a fixed bound.
fn unit_sized(corners: Vec<[f64; 3]>) -> Vec<[f64; 3]> {
    let offset = |p: &[f64; 3]| [0, 1, 2].map(|axis| p[axis] - corners[0][axis]);
    let sizes = corners.iter().flat_map(offset).map(f64::abs);
    let size = sizes.fold(f64::MIN_POSITIVE, f64::max);
    let scaled = corners.iter().map(|p| offset(p).map(|x| x / size));
    scaled.collect()
}
