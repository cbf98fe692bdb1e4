//! From the model to the screen: projection, and clipping at the near plane.

use super::corner::Corner;
use super::figure::{Figure, used_among};
use super::frame::Frame;
use super::model::Model;
use super::ring::{Cut, Ring, sector};
use super::vector::{Extent, Vector, largest};
use super::view::{Clip, View, divide, past_near_plane};
use crate::Result;
use crate::memory::{self, TryGrow};

/// Where a vertex appears if it is clipped away or unused.
const NOWHERE: Vector = [f64::NAN; 3];

/// A figure on the screen.
pub(super) struct Projection<'a> {
    pub(super) model: Model<'a>,
    pub(super) frame: Frame,
    /// Where each vertex appears.
    pub(super) screen: Vec<Vector>,
    /// The items that have a corner before the near plane, in order, and what is left of each.
    pub(super) clipped: Vec<(u32, Vec<Ring>)>,
}

impl<'a> Projection<'a> {
    pub(super) fn new(figure: &Figure<'a>, matrix: Option<&[f64; 16]>) -> Result<Self> {
        let view = matrix.map(View::new).transpose()?;
        let used = figure.check()?;
        let positions = used_among(figure.positions, &used);
        let extent = Extent::of(positions.clone().map(|(_, position)| position));
        let model = Model::new(figure.positions, extent, view);
        let Some(view) = view else {
            return Ok(Self {
                model,
                frame: Frame::new(extent, extent.magnitude(), None),
                screen: memory::collected(figure.positions.iter().copied())?,
                clipped: Vec::new(),
            });
        };

        let mut seen = Seen::NOTHING;
        let mut screen = memory::filled(NOWHERE, used.len())?;
        let mut any_clipped = false;
        for (vertex, position) in positions {
            let clip = view.apply(position);
            if past_near_plane(clip) < 0.0 {
                any_clipped = true;
                continue;
            }
            screen[vertex] = divide(clip, vertex as u32)?;
            seen.add(screen[vertex], clip);
        }
        let mut clipped = Vec::new();
        if any_clipped {
            let clipper = Clipper {
                positions: figure.positions,
                view,
                model: &model,
                screen: &screen,
            };
            clipped = clipper.clip_all(figure, &mut seen)?;
        }
        let magnitude = view.magnitude(extent, seen.extent, seen.least_w);
        let model_depth = largest(extent.size()) * view.depth_rate(seen.farthest);
        Ok(Self {
            model,
            frame: Frame::new(seen.extent, magnitude, Some(model_depth)),
            screen,
            clipped,
        })
    }
}

/// What the frame needs to know of the visible points.
struct Seen {
    extent: Extent,
    least_w: f64,
    farthest: Clip,
}

impl Seen {
    const NOTHING: Self = Self {
        extent: Extent::EMPTY,
        least_w: f64::INFINITY,
        farthest: [0.0; 4],
    };

    #[inline]
    fn add(&mut self, screen: Vector, clip: Clip) {
        self.extent = self.extent.with(screen);
        self.least_w = self.least_w.min(clip[3]);
        if clip[3] > self.farthest[3] {
            self.farthest = clip;
        }
    }
}

struct Clipper<'a> {
    positions: &'a [Vector],
    view: View,
    model: &'a Model<'a>,
    screen: &'a [Vector],
}

impl Clipper<'_> {
    fn clip_all(&self, figure: &Figure, seen: &mut Seen) -> Result<Vec<(u32, Vec<Ring>)>> {
        let is_clipped = |&vertex: &u32| self.screen[vertex as usize][0].is_nan();
        let mut clipped = Vec::new();
        let mut unread = figure.indices;
        for (item, &size) in figure.sizes.iter().enumerate() {
            let vertices;
            (vertices, unread) = unread.split_at(size as usize);
            if !vertices.iter().any(is_clipped) {
                continue;
            }
            let mut left = Vec::new();
            if !vertices.iter().all(is_clipped) {
                self.clip_item(vertices, &mut left)?;
            }
            for corner in left.iter().flatten().filter(|corner| !corner.is_original()) {
                let [a, b, _] = corner.vertex;
                let clip = self.between(a, b, corner.weight[1]);
                seen.add(corner.screen, clip);
            }
            clipped.try_push((item as u32, left))?;
        }
        Ok(clipped)
    }

    fn clip_item(&self, vertices: &[u32], left: &mut Vec<Ring>) -> Result<()> {
        let corners = (0..vertices.len()).map(|k| Corner::original(vertices, k, self.screen));
        let ring = memory::collected(corners)?;
        if ring.len() <= 3 || self.model.is_planar(vertices) {
            return self.clip_ring(ring, left);
        }
        (1..ring.len() - 1).try_for_each(|k| self.clip_ring(sector(&ring, k..=k + 1)?, left))
    }

    fn clip_ring(&self, ring: Ring, left: &mut Vec<Ring>) -> Result<()> {
        let height = |corner: &Corner| past_near_plane(self.clip(corner.vertex[0]));
        let heights = memory::collected(ring.iter().map(height))?;
        let cut = Cut::new(&ring, &heights, self.model, |a, b, t| {
            let screen = divide(self.between(a.vertex[0], b.vertex[0], t), a.vertex[0])?;
            Ok(self.model.mix(a, b, t, screen))
        })?;
        match cut {
            Some(cut) => left.try_extend(cut.side(true, false)?),
            None if heights.iter().all(|&height| height >= 0.0) => left.try_push(ring),
            None => Ok(()),
        }
    }

    fn clip(&self, vertex: u32) -> Clip {
        self.view.apply(self.positions[vertex as usize])
    }

    fn between(&self, a: u32, b: u32, t: f64) -> Clip {
        let (a, b) = (self.clip(a), self.clip(b));
        [0, 1, 2, 3].map(|axis| a[axis] + t * (b[axis] - a[axis]))
    }
}
