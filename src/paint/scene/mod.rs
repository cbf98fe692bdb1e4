//! Stage 3: the parts of the picture, and their cells. Parts are whole items at first, and their
//! pieces once they are cut.

mod cells;
mod plane;
mod tiling;

use std::ops::{Range, RangeInclusive};

use super::budget::{Budget, CELL, CORNER};
use super::corner::Corner;
use super::figure::{Figure, Vertices};
use super::geometry::{Extent, Vector, length, screen_distance, turn};
use super::model::ring::{CutRing, Ring, sector, triangle};
use super::model::{Form, Model, View};
use super::project::{Frame, Projection};
use crate::Result;
use crate::memory::{self, TryGrow};
pub(crate) use cells::{Cell, Cells, Shape, edges};
pub(crate) use plane::{Plane, snapped};

/// A stretch of a segment, as two shares of the way along it on the screen.
pub(crate) type Span = [f64; 2];
pub(crate) const WHOLE: Span = [0.0, 1.0];

/// A part that has its place in the order, or a stretch of it if it is a segment.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub(crate) part: u32,
    pub(crate) span: Span,
}

#[derive(Clone, Copy)]
enum Outline {
    /// The whole item, whose corners start here in the figure's indices.
    Whole(u32),
    /// The ring of this number.
    Piece(u32),
}

pub(crate) struct Part {
    pub(crate) item: u32,
    pub(crate) form: Form,
    pub(crate) cells: Range<u32>,
    /// Parts are painted from the lowest key, if no constraint says otherwise.
    pub(crate) depth_key: u32,
    /// Of two parts that cross, the one of lower rank is cut. Pieces keep their parent's rank.
    pub(crate) rank: u32,
    outline: Outline,
    /// False if its outline crosses itself.
    is_simple: bool,
}

pub(crate) struct Scene<'a> {
    figure: Figure<'a>,
    model: Model<'a>,
    frame: Frame,
    screen: Vec<Vector>,
    bias: f64,
    /// The outlines of pieces, in the frame's units.
    rings: Vec<Ring>,
    pub(crate) parts: Vec<Part>,
    pub(crate) cells: Cells,
    pub(crate) budget: Budget,
}

impl<'a> Scene<'a> {
    pub(super) fn new(
        figure: &'a Figure,
        vertices: &'a Vertices,
        view: Option<View>,
    ) -> Result<Self> {
        let mut budget = Budget::new(figure, vertices.tolerances != [0.0; 3]);
        let projection = Projection::new(figure, vertices, view, &mut budget)?;
        let (frame, screen) = (projection.frame, projection.screen);
        // A bent polygon has a cell for each triangle of its fan, and a planar one about as many.
        let cells_of = |&size: &u32| size.saturating_sub(2).max(1) as usize;
        let cell_count = figure.sizes.iter().map(cells_of).sum();
        let mut tolerance = frame.tolerance;
        tolerance.crack *= f64::from(figure.visible_only);
        let cells = Cells {
            points: memory::collected(screen.iter().map(|&point| frame.enter(point)))?,
            all: memory::reserved(cell_count)?,
            owners: memory::reserved(cell_count)?,
            tolerance,
        };
        let mut scene = Self {
            figure: *figure,
            model: projection.model,
            bias: frame.bias(figure.line_bias),
            frame,
            screen,
            rings: Vec::new(),
            parts: memory::reserved(figure.sizes.len())?,
            cells,
            budget,
        };
        let mut clipped = projection.clipped.into_iter().peekable();
        let mut start = 0;
        for (item, &size) in (0..).zip(figure.sizes) {
            match clipped.next_if(|(clipped, _)| *clipped == item) {
                None => scene.add_item(item, start)?,
                Some((_, rings)) => scene.add_clipped(item, start, rings)?,
            }
            start += size;
        }
        Ok(scene)
    }

    fn vertices(&self, item: u32, start: u32) -> &'a [u32] {
        &self.figure.indices[start as usize..][..self.figure.sizes[item as usize] as usize]
    }

    #[inline]
    fn add_item(&mut self, item: u32, start: u32) -> Result<()> {
        let vertices = self.vertices(item, start);
        let form = self.model.form(vertices);
        if form != Form::Bent {
            return self.add_part(item, form, Outline::Whole(start), vertices);
        }
        let spend = &mut |steps| self.budget.spend(steps, item);
        let triangles = self.model.triangles(vertices, spend)?;
        if triangles.is_empty() && self.unfolded_rim(vertices, 1).end() + 1 == vertices.len() {
            return self.add_part(item, form, Outline::Whole(start), vertices);
        }
        let fan = self.whole_ring(vertices)?;
        if !triangles.is_empty() {
            let add = |corners| self.add_piece(item, form, triangle(&fan, corners)?);
            return triangles.into_iter().try_for_each(add);
        }
        let mut first = 1;
        while first + 1 < vertices.len() {
            let rim = self.unfolded_rim(vertices, first);
            first = *rim.end();
            self.add_piece(item, form, sector(&fan, rim)?)?;
        }
        Ok(())
    }

    /// The longest rim from `first` whose triangles don't cover each other on the screen.
    fn unfolded_rim(&self, fan: &[u32], first: usize) -> RangeInclusive<usize> {
        let (mut facing, mut past_half_way) = (0, false);
        let mut start = fan[first];
        for k in first..fan.len() - 1 {
            let next = self.cells.facing([fan[0], fan[k], fan[k + 1]]);
            if next * facing < 0 {
                return first..=k;
            }
            if facing == 0 {
                (facing, start) = (next, fan[k]);
                continue;
            }
            let side = facing * self.cells.facing([fan[0], start, fan[k + 1]]);
            if past_half_way && side > 0 {
                return first..=k;
            }
            past_half_way |= side < 0;
            // After an edge-on triangle through the hub, the rim goes on from anywhere.
            let [hub, from, to] = self.cells.at([fan[0], fan[k], fan[k + 1]]);
            let square = [hub[0] + from[1] - hub[1], hub[1] - from[0] + hub[0], 0.0];
            if next == 0 && turn(hub, square, to) <= 0.0 && k + 2 < fan.len() {
                return first..=k + 1;
            }
        }
        first..=fan.len() - 1
    }

    fn add_clipped(&mut self, item: u32, start: u32, rings: Vec<Ring>) -> Result<()> {
        let form = match self.model.form(self.vertices(item, start)) {
            // It was clipped one triangle at a time.
            Form::Bent => Form::Planar,
            form => form,
        };
        for mut ring in rings {
            for corner in &mut ring {
                corner.screen = self.frame.enter(corner.screen);
            }
            self.add_piece(item, form, ring)?;
        }
        Ok(())
    }

    fn add_piece(&mut self, item: u32, form: Form, ring: Ring) -> Result<()> {
        self.budget.spend(CELL + CORNER * ring.len(), item)?;
        let first = self.cells.points.len() as u32;
        let corners = ring.iter().map(|corner| corner.screen);
        self.cells.points.try_extend(corners)?;
        let points = memory::collected(first..first + ring.len() as u32)?;
        let is_triangle = (form, ring.len()) == (Form::Bent, 3);
        let form = if is_triangle { Form::Planar } else { form };
        let outline = Outline::Piece(self.rings.len() as u32);
        self.rings.try_push(ring)?;
        self.add_part(item, form, outline, &points)
    }

    #[inline(always)]
    fn add_part(&mut self, item: u32, form: Form, outline: Outline, points: &[u32]) -> Result<()> {
        let (part, first) = (self.parts.len() as u32, self.cells.all.len() as u32);
        let extent = Extent::of(points.iter().map(|&k| self.cells.points[k as usize]));
        // A face goes by its farthest point and a line by its nearest, so that a line follows all
        // the faces that it touches, and they don't paint over the width of its stroke.
        let depth = match form {
            Form::Stroke => extent.low[2] - self.bias,
            _ => extent.high[2] + self.cells.tolerance.max_depth(),
        };
        let mut is_simple = true;
        match (form, points) {
            (_, &[a, b, c]) => self.cells.add_triangle(part, [a, b, c], 0.0)?,
            (Form::Stroke, _) => {
                let from = self.biased(points[0])?;
                let to = self.biased(points[points.len() - 1])?;
                self.cells.add_thin(part, Shape::Line, [from, to, to, to])?;
            }
            (Form::Planar | Form::Rounded, _) => {
                let spend = &mut |steps| self.budget.spend(steps, item);
                is_simple = self.cells.add_planar(part, points, form, spend)?;
            }
            (Form::Bent, _) => {
                for rim in points[1..].windows(2) {
                    let triangle = [points[0], rim[0], rim[1]];
                    self.cells.add_triangle(part, triangle, 0.0)?;
                }
            }
        }
        self.cells.points.truncate(self.screen.len());
        self.budget.check_room(self.cells.all.len(), item)?;
        let depth_key = farthest_first(depth) & !1 | u32::from(form == Form::Stroke);
        for cell in &mut self.cells.all[first as usize..] {
            cell.depth_key = depth_key;
        }
        self.parts.try_push(Part {
            item,
            form,
            cells: first..self.cells.all.len() as u32,
            depth_key,
            rank: size_rank(item, extent),
            outline,
            is_simple,
        })
    }

    fn biased(&mut self, point: u32) -> Result<u32> {
        if self.bias == 0.0 {
            return Ok(point);
        }
        let [x, y, depth] = self.cells.points[point as usize];
        self.cells.points.try_push([x, y, depth - self.bias])?;
        Ok(self.cells.points.len() as u32 - 1)
    }

    fn whole_ring(&self, vertices: &[u32]) -> Result<Ring> {
        let corner = |k| Corner::original(vertices, k, &self.cells.points);
        memory::collected((0..vertices.len()).map(corner))
    }

    /// Replaces a part with smaller ones at the end of the list, and returns their cells. `None` if
    /// the plane only grazes it. A fan is halved instead, which may be enough, until its triangles can be cut.
    pub(crate) fn cut(&mut self, part: u32, plane: &Plane) -> Result<Option<Range<u32>>> {
        let old = &self.parts[part as usize];
        let (item, form, rank, outline) = (old.item, old.form, old.rank, old.outline);
        let whole;
        let ring = match outline {
            Outline::Piece(ring) => &self.rings[ring as usize],
            Outline::Whole(start) => {
                whole = self.whole_ring(self.vertices(item, start))?;
                &whole
            }
        };
        self.budget.spend(CORNER * ring.len(), item)?;
        let pieces = if form == Form::Bent {
            let (middle, last) = (ring.len() / 2, ring.len() - 1);
            memory::collected([sector(ring, 1..=middle)?, sector(ring, middle..=last)?])?
        } else {
            let bias = if form == Form::Stroke { self.bias } else { 0.0 };
            let height = |[x, y, depth]: Vector| {
                plane.clear_height([x, y, depth - bias], &self.cells.tolerance)
            };
            let heights = memory::collected(ring.iter().map(|corner| height(corner.screen)))?;
            let between = |a: &Corner, b: &Corner, t| Ok(self.model.between_on_screen(a, b, t));
            let Some(cut) = CutRing::new(ring, &heights, &self.model, &between)? else {
                return Ok(None);
            };
            let mut pieces = cut.side(true, old.is_simple)?;
            pieces.try_extend(cut.side(false, old.is_simple)?)?;
            pieces
        };
        if let Outline::Piece(ring) = outline {
            self.rings[ring as usize] = Ring::new();
        }
        let (first_piece, first_cell) = (self.parts.len(), self.cells.all.len() as u32);
        for ring in pieces {
            self.add_piece(item, form, ring)?;
        }
        for piece in &mut self.parts[first_piece..] {
            piece.rank = rank;
        }
        Ok(Some(first_cell..self.cells.all.len() as u32))
    }

    pub(crate) fn part_of(&self, cell: u32) -> &Part {
        &self.parts[self.cells.owners[cell as usize] as usize]
    }

    /// Takes steps from the budget, for work on a part.
    pub(crate) fn spend(&mut self, steps: usize, part: u32) -> Result<()> {
        self.budget.spend(steps, self.parts[part as usize].item)
    }

    /// The length of a stroke on the screen.
    pub(crate) fn screen_size(&self, stroke: u32) -> f64 {
        let [from, to, ..] = self.cells[self.parts[stroke as usize].cells.start].corners();
        screen_distance(from, to)
    }

    pub(crate) fn corner_count(&self, part: u32) -> usize {
        let part = &self.parts[part as usize];
        match part.outline {
            Outline::Whole(_) => self.figure.sizes[part.item as usize] as usize,
            Outline::Piece(ring) => self.rings[ring as usize].len(),
        }
    }

    /// Appends the corners of a part, or of a stretch of it, in the caller's screen coordinates.
    #[inline]
    pub(crate) fn write_corners(&self, placed: Placed, corners: &mut Vec<Corner>) -> Result<()> {
        let (part, span) = (&self.parts[placed.part as usize], placed.span);
        match part.outline {
            Outline::Whole(start) if span == WHOLE => {
                let vertices = self.vertices(part.item, start);
                let corner = |k| Corner::original(vertices, k, &self.screen);
                corners.try_extend((0..vertices.len()).map(corner))
            }
            Outline::Whole(start) => {
                let vertices = self.vertices(part.item, start);
                let ends = [0, 1].map(|k| Corner::original(vertices, k, &self.cells.points));
                corners.try_extend(self.stretch(&ends, span))
            }
            Outline::Piece(ring) if span == WHOLE => {
                let ring = self.rings[ring as usize].iter();
                corners.try_extend(ring.map(|&corner| self.on_screen(corner)))
            }
            Outline::Piece(ring) => {
                corners.try_extend(self.stretch(&self.rings[ring as usize], span))
            }
        }
    }

    fn stretch(&self, ends: &[Corner], span: Span) -> [Corner; 2] {
        let [from, to] = span.map(|share| match share {
            0.0 => ends[0],
            1.0 => ends[1],
            _ => self.model.between_on_screen(&ends[0], &ends[1], share),
        });
        [from, to.leaving()].map(|corner| self.on_screen(corner))
    }

    fn on_screen(&self, corner: Corner) -> Corner {
        let screen = match corner.is_original() {
            true => self.screen[corner.vertex[0] as usize],
            false => self.frame.leave(corner.screen),
        };
        Corner { screen, ..corner }
    }
}

/// Larger items rank higher, in 29 bits. So one large plane cuts the many facets that pass through
/// it, and stays whole. Near equals are shuffled, so that a line through a stack is halved, not peeled.
#[inline]
fn size_rank(item: u32, extent: Extent) -> u32 {
    let exponent = (length(extent.size()) as f32).to_bits() >> 23;
    exponent << 21 | (item + 1).wrapping_mul(0x9e37_79b9) >> 11
}

/// A key that falls as depth grows.
fn farthest_first(depth: f64) -> u32 {
    let bits = (depth as f32).to_bits();
    match depth.is_sign_negative() {
        true => bits,
        false => i32::MAX as u32 - bits,
    }
}
