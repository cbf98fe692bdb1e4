//! The parts of the picture: whole items at first, and their pieces once they are cut.

use std::ops::{Range, RangeInclusive};

use super::budget::{Budget, CELL, CORNER};
use super::cells::Cells;
use super::corner::Corner;
use super::figure::Figure;
use super::frame::Frame;
use super::model::Model;
use super::plane::Plane;
use super::project::Projection;
use super::ring::{Cut, Ring, sector};
use super::vector::{Vector, least, most, turn};
use crate::Result;
use crate::memory::{self, TryGrow};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// A marker or a segment.
    Stroke,
    Planar,
    /// A fan that isn't planar, and doesn't fold over on the screen.
    Fan,
}

#[derive(Clone, Copy)]
enum Outline {
    /// The whole item, whose corners start here in the figure's indices.
    Whole(u32),
    /// The ring of this number.
    Piece(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Intact,
    /// One of its links was given up since they were found.
    Loosened,
    /// Its pieces have taken its place.
    Cut,
}

pub(super) struct Part {
    pub(super) item: u32,
    pub(super) form: Form,
    pub(super) state: State,
    pub(super) cells: Range<u32>,
    /// Its turn, lowest first, if no other part says otherwise.
    pub(super) turn: u32,
    outline: Outline,
    /// False if its outline crosses itself.
    is_simple: bool,
}

impl Part {
    pub(super) fn is_piece(&self) -> bool {
        matches!(self.outline, Outline::Piece(_))
    }
}

pub(super) struct Scene<'a> {
    figure: Figure<'a>,
    model: Model<'a>,
    frame: Frame,
    screen: Vec<Vector>,
    bias: f64,
    /// The outlines of pieces, in the frame's units.
    rings: Vec<Ring>,
    /// The links that are given up, sorted: they contradict others only within the tolerances.
    waived: Vec<[u32; 2]>,
    pub(super) parts: Vec<Part>,
    pub(super) cells: Cells,
    pub(super) budget: Budget,
}

impl<'a> Scene<'a> {
    pub(super) fn new(figure: &Figure<'a>, matrix: Option<&[f64; 16]>) -> Result<Self> {
        let Projection {
            model,
            frame,
            screen,
            clipped,
        } = Projection::new(figure, matrix)?;
        let cells = Cells {
            points: memory::collected(screen.iter().map(|&point| frame.enter(point)))?,
            all: memory::reserved(figure.sizes.len())?,
            tolerance: frame.tolerance,
        };
        let mut scene = Self {
            figure: *figure,
            model,
            bias: frame.bias(figure.line_bias),
            frame,
            screen,
            rings: Vec::new(),
            waived: Vec::new(),
            parts: memory::reserved(figure.sizes.len())?,
            cells,
            budget: Budget::for_corners(figure.indices.len()),
        };
        let mut clipped = clipped.into_iter().peekable();
        let mut start = 0;
        for (item, &size) in (0..).zip(figure.sizes) {
            match clipped.next_if(|(clipped, _)| *clipped == item) {
                None => scene.add_item(item, start)?,
                Some((_, rings)) => scene.add_clipped(item, rings)?,
            }
            start += size;
        }
        Ok(scene)
    }

    #[inline]
    fn vertices(&self, item: u32, start: u32) -> &'a [u32] {
        &self.figure.indices[start as usize..][..self.figure.sizes[item as usize] as usize]
    }

    #[inline]
    fn add_item(&mut self, item: u32, start: u32) -> Result<()> {
        let vertices = self.vertices(item, start);
        let form = match vertices.len() {
            ..=2 => Form::Stroke,
            3 => Form::Planar,
            _ if self.model.is_planar(vertices) => Form::Planar,
            _ => Form::Fan,
        };
        if form != Form::Fan || self.unfolded_rim(vertices, 1).end() + 1 == vertices.len() {
            return self.add_part(item, form, Outline::Whole(start), vertices);
        }
        let fan = self.whole_ring(vertices)?;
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

    fn add_clipped(&mut self, item: u32, rings: Vec<Ring>) -> Result<()> {
        for mut ring in rings {
            for corner in &mut ring {
                corner.screen = self.frame.enter(corner.screen);
            }
            let form = if ring.len() <= 2 {
                Form::Stroke
            } else {
                Form::Planar
            };
            self.add_piece(item, form, ring)?;
        }
        Ok(())
    }

    fn add_piece(&mut self, item: u32, form: Form, ring: Ring) -> Result<()> {
        self.budget.spend(CELL + CORNER * ring.len(), item)?;
        let first = self.cells.points.len() as u32;
        self.cells
            .points
            .try_extend(ring.iter().map(|corner| corner.screen))?;
        let points = memory::collected(first..first + ring.len() as u32)?;
        let form = if ring.len() == 3 { Form::Planar } else { form };
        let outline = Outline::Piece(self.rings.len() as u32);
        self.rings.try_push(ring)?;
        self.add_part(item, form, outline, &points)
    }

    #[inline(always)]
    fn add_part(&mut self, item: u32, form: Form, outline: Outline, points: &[u32]) -> Result<()> {
        let (part, first) = (self.parts.len() as u32, self.cells.all.len() as u32);
        let depths = points
            .iter()
            .map(|&point| self.cells.points[point as usize][2]);
        // A face goes by its farthest point and a line by its nearest, so that a line follows all
        // the faces that it touches, and they don't paint over the width of its stroke.
        let depth = match form {
            Form::Stroke => depths.fold(f64::INFINITY, least) - self.bias,
            _ => depths.fold(f64::NEG_INFINITY, most) + self.cells.tolerance.depth,
        };
        let mut is_simple = true;
        match (form, points) {
            (_, &[a, b, c]) => self.cells.add_triangle(part, [a, b, c], 0.0)?,
            (Form::Stroke, _) => {
                let ends = [
                    self.biased(points[0])?,
                    self.biased(points[points.len() - 1])?,
                ];
                self.cells.add_line(part, ends)?;
            }
            (Form::Planar, _) => {
                is_simple = self
                    .cells
                    .add_planar(part, points, item, &mut self.budget)?;
            }
            (Form::Fan, _) => {
                for rim in points[1..].windows(2) {
                    self.cells
                        .add_triangle(part, [points[0], rim[0], rim[1]], 0.0)?;
                }
            }
        }
        self.budget
            .check_room(self.cells.points.len().max(self.cells.all.len()), item)?;
        self.parts.try_push(Part {
            item,
            form,
            state: State::Intact,
            cells: first..self.cells.all.len() as u32,
            turn: farthest_first(depth) & !1 | u32::from(form == Form::Stroke),
            outline,
            is_simple,
        })
    }

    fn biased(&mut self, point: u32) -> Result<u32> {
        if self.bias == 0.0 {
            return Ok(point);
        }
        let [x, y, depth] = self.cells.points[point as usize];
        self.cells.add_point([x, y, depth - self.bias])
    }

    fn whole_ring(&self, vertices: &[u32]) -> Result<Ring> {
        let corner = |k| Corner::original(vertices, k, &self.cells.points);
        memory::collected((0..vertices.len()).map(corner))
    }

    /// Replaces a part with smaller ones at the end of the list, or returns false if the plane only
    /// grazes it. A fan is halved instead, which may be enough, until its triangles can be cut.
    pub(super) fn cut(&mut self, part: u32, plane: &Plane) -> Result<bool> {
        let old = &self.parts[part as usize];
        let (item, form, outline) = (old.item, old.form, old.outline);
        let whole;
        let ring = match outline {
            Outline::Piece(ring) => &self.rings[ring as usize],
            Outline::Whole(start) => {
                whole = self.whole_ring(self.vertices(item, start))?;
                &whole
            }
        };
        self.budget.spend(CORNER * ring.len(), item)?;
        let pieces = if form == Form::Fan {
            let (middle, last) = (ring.len() / 2, ring.len() - 1);
            memory::collected([sector(ring, 1..=middle)?, sector(ring, middle..=last)?])?
        } else {
            let bias = if form == Form::Stroke { self.bias } else { 0.0 };
            let height = |[x, y, depth]: Vector| plane.clear_height([x, y, depth - bias]);
            let heights = memory::collected(ring.iter().map(|corner| height(corner.screen)))?;
            let between = |a: &Corner, b: &Corner, t| Ok(self.model.between_on_screen(a, b, t));
            let Some(cut) = Cut::new(ring, &heights, &self.model, between)? else {
                return Ok(false);
            };
            let mut pieces = cut.side(true, old.is_simple)?;
            pieces.try_extend(cut.side(false, old.is_simple)?)?;
            pieces
        };
        if let Outline::Piece(ring) = outline {
            self.rings[ring as usize] = Ring::new();
        }
        self.parts[part as usize].state = State::Cut;
        for ring in pieces {
            self.add_piece(item, form, ring)?;
        }
        Ok(true)
    }

    /// Gives up the link from one cell to another.
    pub(super) fn waive(&mut self, cells: [u32; 2]) -> Result<()> {
        let part = &mut self.parts[self.cells.all[cells[0] as usize].part as usize];
        part.state = State::Loosened;
        self.budget
            .spend(CELL + self.waived.len() / 32, part.item)?;
        let place = self.waived.partition_point(|&other| other < cells);
        self.waived.try_reserve(1)?;
        self.waived.insert(place, cells);
        Ok(())
    }

    #[inline]
    pub(super) fn is_waived(&self, cells: [u32; 2]) -> bool {
        self.waived.binary_search(&cells).is_ok()
    }

    #[inline]
    pub(super) fn part_of(&self, cell: u32) -> &Part {
        &self.parts[self.cells.all[cell as usize].part as usize]
    }

    pub(super) fn corner_count(&self, part: u32) -> usize {
        let part = &self.parts[part as usize];
        match part.outline {
            Outline::Whole(_) => self.figure.sizes[part.item as usize] as usize,
            Outline::Piece(ring) => self.rings[ring as usize].len(),
        }
    }

    /// Appends a part's corners, in the caller's screen coordinates.
    #[inline]
    pub(super) fn write_corners(&self, part: u32, corners: &mut Vec<Corner>) -> Result<()> {
        let part = &self.parts[part as usize];
        match part.outline {
            Outline::Whole(start) => {
                let vertices = self.vertices(part.item, start);
                let corner = |k| Corner::original(vertices, k, &self.screen);
                corners.try_extend((0..vertices.len()).map(corner))
            }
            Outline::Piece(ring) => {
                corners.try_extend(self.rings[ring as usize].iter().map(|corner| {
                    let screen = match corner.is_original() {
                        true => self.screen[corner.vertex[0] as usize],
                        false => self.frame.leave(corner.screen),
                    };
                    Corner { screen, ..*corner }
                }))
            }
        }
    }
}

/// A key that falls as depth grows.
#[inline]
fn farthest_first(depth: f64) -> u32 {
    let bits = (depth as f32).to_bits();
    if depth.is_sign_negative() {
        bits
    } else {
        i32::MAX as u32 - bits
    }
}
