//! FCPW or libigl, in a Python process of its own. server.py describes the exchange.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use crate::work::{Model, Point};

/// A mesh, and the points that it is asked about.
pub struct PythonPeer {
    server: Child,
    count: usize,
}

impl PythonPeer {
    /// `python` must have the `module`: `fcpw` or `igl`.
    pub fn new(python: &std::path::Path, module: &str, model: &Model, points: &[Point]) -> Self {
        let mut command = Command::new(python);
        command.args(["-c", include_str!("server.py"), module]);
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let vertices = Vec::from_iter(model.obj.positions.iter().map(|p| p.map(f32::to_bits)));
        let points = Vec::from_iter(points.iter().map(|p| p.map(|x| (x as f32).to_bits())));
        let mut bytes = Vec::new();
        for rows in [&vertices, &model.obj.triangles, &points] {
            bytes.extend((rows.len() as u64).to_ne_bytes());
            bytes.extend(rows.as_flattened().iter().flat_map(|x| x.to_ne_bytes()));
        }
        server.stdin.as_mut().unwrap().write_all(&bytes).unwrap();
        let count = points.len();
        Self { server, count }
    }

    pub fn run(&mut self) -> usize {
        self.ask(b"r", &mut [0]);
        self.count
    }

    /// What the last run found: distances, or winding numbers.
    pub fn values(&mut self) -> Vec<f64> {
        let mut reply = vec![[0; 8]; self.count];
        self.ask(b"v", reply.as_flattened_mut());
        reply.into_iter().map(f64::from_ne_bytes).collect()
    }

    fn ask(&mut self, request: &[u8], reply: &mut [u8]) {
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(request)
            .unwrap();
        self.server
            .stdout
            .as_mut()
            .unwrap()
            .read_exact(reply)
            .unwrap();
    }
}

impl Drop for PythonPeer {
    fn drop(&mut self) {
        // This closes its input first, which ends it.
        let _ = self.server.wait();
    }
}
