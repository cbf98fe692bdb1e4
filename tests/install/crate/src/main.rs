//! A project outside the checkout. `tests/install/run` gives it a manifest.

use kousa::{Intersect, Mesh, Ray, Triangles};

fn main() -> kousa::Result<()> {
    let square = [[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.]];
    let mesh = Mesh::new(Triangles::indexed(&square, &[[0, 1, 2], [0, 2, 3]]))?;
    if let Some(hit) = mesh.intersect(&Ray::new([0.25, 0.75, 2.0], [0.0, 0.0, -1.0])) {
        println!("hit triangle {} at t = {}", hit.id, hit.t);
    }
    Ok(())
}
