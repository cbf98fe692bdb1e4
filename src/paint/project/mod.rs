//! Stage 2: from the model to the screen. Projection, clipping at the near plane, and tolerances.

mod frame;
mod tolerance;

pub(crate) use frame::Frame;
pub(crate) use tolerance::Tolerance;

use super::budget::{Budget, Spend};
use super::corner::Corner;
use super::figure::{Figure, Vertices};
use super::geometry::{Extent, Vector};
use super::model::ring::{CutRing, Ring, sector, triangle};
use super::model::{Form, Homogeneous, Model, View, divide, past_near_plane};
use crate::Result;
use crate::memory::{self, TryGrow};
use frame::{Lens, depth_scale};

/// Where a vertex appears if it is clipped away or unused.
const NOWHERE: Vector = [f64::NAN; 3];

/// A figure on the screen.
pub(crate) struct Projection<'a> {
    pub(crate) model: Model<'a>,
    pub(crate) frame: Frame,
    /// Where each vertex appears.
    pub(crate) screen: Vec<Vector>,
    pub(crate) clipped: Clipped,
}

/// The items that have a corner before the near plane, in order, and what is left of each.
type Clipped = Vec<(u32, Vec<Ring>)>;

impl<'a> Projection<'a> {
    pub(crate) fn new(
        figure: &Figure,
        vertices: &'a Vertices,
        view: Option<View>,
        budget: &mut Budget,
    ) -> Result<Self> {
        let (positions, tolerance) = (&*vertices.positions, vertices.tolerances);
        let extent = Extent::of(vertices.used().map(|(_, position)| position));
        let Some(view) = view else {
            let [width, height, _] = extent.size();
            let (width, depth) = (width.max(height), depth_scale(extent));
            let weights = [width, width, depth].map(|x| 1.0 / x.max(f64::MIN_POSITIVE));
            return Ok(Self {
                model: Model::new(positions, extent, weights, None, tolerance),
                frame: Frame::new(extent, extent.magnitude(), None, tolerance),
                screen: memory::collected(positions.iter().copied())?,
                clipped: Vec::new(),
            });
        };

        let weights = view.axis_weights();
        let model = Model::new(positions, extent, weights, Some(view), tolerance);
        let mut seen = Seen::NOTHING;
        let (mut screen, mut any_clipped) = (memory::filled(NOWHERE, positions.len())?, false);
        for (vertex, position) in vertices.used() {
            let point = view.apply(position);
            if past_near_plane(point) < 0.0 {
                any_clipped = true;
                continue;
            }
            screen[vertex] = divide(point, vertex as u32)?;
            seen.add(screen[vertex], point);
        }
        let mut clipped = Vec::new();
        if any_clipped {
            let clipper = NearClipper {
                positions,
                view,
                model: &model,
                screen: &screen,
            };
            clipped = clipper.clip_all(figure, &mut seen, budget)?;
        }
        let magnitude = view.magnitude(extent, seen.extent, seen.min_w);
        let is_perspective = seen.min_w < seen.farthest[3];
        let nearness = view.reciprocal_w().filter(|_| is_perspective);
        let lens = Lens {
            model_depth: view.model_depth(extent, seen.farthest),
            nearness: nearness.map_or([0.0, 0.0, 0.0, 1.0], |row| row.map(|x| x * seen.min_w)),
            axes: view.axes().map(|axis| axis.map(|x| x / seen.min_w)),
        };
        Ok(Self {
            model,
            frame: Frame::new(seen.extent, magnitude, Some(lens), tolerance),
            screen,
            clipped,
        })
    }
}

/// What the frame needs to know of the visible points.
struct Seen {
    extent: Extent,
    min_w: f64,
    farthest: Homogeneous,
}

impl Seen {
    const NOTHING: Self = Self {
        extent: Extent::EMPTY,
        min_w: f64::INFINITY,
        farthest: [0.0; 4],
    };

    #[inline]
    fn add(&mut self, screen: Vector, point: Homogeneous) {
        self.extent = self.extent.with(screen);
        self.min_w = self.min_w.min(point[3]);
        if point[3] > self.farthest[3] {
            self.farthest = point;
        }
    }
}

struct NearClipper<'a> {
    positions: &'a [Vector],
    view: View,
    model: &'a Model<'a>,
    screen: &'a [Vector],
}

impl NearClipper<'_> {
    fn clip_all(&self, figure: &Figure, seen: &mut Seen, budget: &mut Budget) -> Result<Clipped> {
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
                let spend = &mut |steps| budget.spend(steps, item as u32);
                self.clip_item(vertices, &mut left, spend)?;
            }
            for corner in left.iter().flatten().filter(|corner| !corner.is_original()) {
                let [a, b, _] = corner.vertex;
                let point = self.on_edge(a, b, corner.weight[1]);
                seen.add(corner.screen, point);
            }
            clipped.try_push((item as u32, left))?;
        }
        Ok(clipped)
    }

    fn clip_item(&self, vertices: &[u32], left: &mut Vec<Ring>, spend: Spend) -> Result<()> {
        let corners = (0..vertices.len()).map(|k| Corner::original(vertices, k, self.screen));
        let ring = memory::collected(corners)?;
        if self.model.form(vertices) != Form::Bent {
            return self.clip_ring(ring, left);
        }
        let triangles = self.model.triangles(vertices, spend)?;
        if !triangles.is_empty() {
            let clip = |corners| self.clip_ring(triangle(&ring, corners)?, left);
            return triangles.into_iter().try_for_each(clip);
        }
        (1..ring.len() - 1).try_for_each(|k| self.clip_ring(sector(&ring, k..=k + 1)?, left))
    }

    fn clip_ring(&self, ring: Ring, left: &mut Vec<Ring>) -> Result<()> {
        let height = |corner: &Corner| past_near_plane(self.projected(corner.vertex[0]));
        let heights = memory::collected(ring.iter().map(height))?;
        let cut = CutRing::new(&ring, &heights, self.model, &|a, b, t| {
            let screen = divide(self.on_edge(a.vertex[0], b.vertex[0], t), a.vertex[0])?;
            Ok(self.model.mix(a, b, t, screen))
        })?;
        match cut {
            Some(cut) => left.try_extend(cut.side(true, false)?),
            None if heights.iter().all(|&height| height >= 0.0) => left.try_push(ring),
            None => Ok(()),
        }
    }

    fn projected(&self, vertex: u32) -> Homogeneous {
        self.view.apply(self.positions[vertex as usize])
    }

    fn on_edge(&self, a: u32, b: u32, t: f64) -> Homogeneous {
        let (a, b) = (self.projected(a), self.projected(b));
        [0, 1, 2, 3].map(|axis| a[axis] + t * (b[axis] - a[axis]))
    }
}
