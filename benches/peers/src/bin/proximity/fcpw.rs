//! FCPW, in a Python process of its own. fcpw_server.py describes the exchange.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use crate::work::{Model, Point};

/// A scene, and the points that it is asked about.
pub struct Fcpw {
    server: Child,
    count: usize,
}

impl Fcpw {
    /// `python` must have the module `fcpw`.
    pub fn new(python: &std::path::Path, model: &Model, points: &[Point]) -> Self {
        let mut command = Command::new(python);
        command.args(["-c", include_str!("fcpw_server.py")]);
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

    /// What the last run found.
    pub fn distances(&mut self) -> Vec<f64> {
        let mut reply = vec![[0; 8]; self.count];
        self.ask(b"d", reply.as_flattened_mut());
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

impl Drop for Fcpw {
    fn drop(&mut self) {
        // This closes its input first, which ends it.
        let _ = self.server.wait();
    }
}
