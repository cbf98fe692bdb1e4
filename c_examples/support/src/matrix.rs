//! Affine transforms, in doubles.

/// Column-major.
pub(crate) type Matrix = [[f64; 4]; 4];

pub(crate) const IDENTITY: Matrix = [
    [1.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 0.0],
    [0.0, 0.0, 0.0, 1.0],
];

fn apply(matrix: &Matrix, column: [f64; 4]) -> [f64; 4] {
    [0, 1, 2, 3].map(|row| (0..4).map(|k| matrix[k][row] * column[k]).sum())
}

pub(crate) fn product(parent: &Matrix, child: &Matrix) -> Matrix {
    child.map(|column| apply(parent, column))
}

pub(crate) fn moved(matrix: &Matrix, [x, y, z]: [f64; 3]) -> [f64; 3] {
    let [x, y, z, _] = apply(matrix, [x, y, z, 1.0]);
    [x, y, z]
}

pub(crate) fn translation([x, y, z]: [f64; 3]) -> Matrix {
    [IDENTITY[0], IDENTITY[1], IDENTITY[2], [x, y, z, 1.0]]
}

/// Scales, turns and then shifts. The quaternion is normalised, so a quarter turn is exact however
/// few digits the file gives it.
pub(crate) fn compose(shift: [f64; 3], quaternion: [f64; 4], scale: [f64; 3]) -> Matrix {
    let [x, y, z, w] = quaternion;
    let half_norm = (x * x + y * y + z * z + w * w).max(f64::MIN_POSITIVE) / 2.0;
    let turn = [
        [-(y * y + z * z), x * y + z * w, x * z - y * w],
        [x * y - z * w, -(x * x + z * z), y * z + x * w],
        [x * z + y * w, y * z - x * w, -(x * x + y * y)],
    ];
    let mut matrix = translation(shift);
    for (axis, column) in matrix[..3].iter_mut().enumerate() {
        for (entry, change) in column.iter_mut().zip(turn[axis]) {
            *entry = (*entry + change / half_norm) * scale[axis];
        }
    }
    matrix
}

/// The normals of the three coordinate planes' images. All are zero if no area is left.
fn cofactors(matrix: &Matrix) -> [[f64; 3]; 3] {
    const OTHERS: [(usize, usize); 3] = [(1, 2), (2, 0), (0, 1)];
    let minor = |a: [f64; 4], b: [f64; 4]| OTHERS.map(|(i, j)| a[i] * b[j] - a[j] * b[i]);
    OTHERS.map(|(a, b)| minor(matrix[a], matrix[b]))
}

/// Whether it takes everything to a line or a point.
pub(crate) fn collapses(matrix: &Matrix) -> bool {
    cofactors(matrix) == [[0.0; 3]; 3]
}

/// Whether it takes everything to a plane, or might once it is rounded to floats.
pub(crate) fn flattens(matrix: &Matrix) -> bool {
    let normal = cofactors(matrix)[0];
    let determinant: f64 = (0..3).map(|k| matrix[0][k] * normal[k]).sum();
    let lengths = matrix[..3].iter().map(|c| c[0].hypot(c[1]).hypot(c[2]));
    determinant.abs() <= 1e-6 * lengths.product::<f64>()
}
