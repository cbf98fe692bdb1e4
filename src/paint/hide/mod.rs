//! Stage 6: what shows, for a painting of only what is visible.
//!
//! Parts are placed from the front, so all that is placed lies before all that isn't. Whether a part
//! shows is then a question in the plane, and ties go just as they do in the order. Cracks blur
//! what is covered, so a stroke is ordered against the faces within a crack of it too.

mod fragment;
mod openings;
pub(crate) mod retrace;

use std::mem::take;

use super::geometry::{max, min, quad_turn, screen_distance};
use super::model::Form;
use super::scene::{Cell, Scene, Shape, Span, WHOLE, edges};
use crate::Result;
use crate::sort::compare_points;
use fragment::{HalfPlane, Point2, Rect, flat};
use openings::{Openings, Probe};

/// What the polygons that are placed have covered.
pub(crate) struct Coverage {
    openings: Openings,
    /// The open stretches of the last segment.
    spans: Vec<Span>,
    /// A stroke this near an opening lies in it.
    slack: f64,
}

impl Coverage {
    pub(crate) fn new(scene: &Scene) -> Result<Self> {
        let extent = Rect::of(scene.cells.all.iter().flat_map(Cell::corners).map(flat));
        // The frame's unit is about the figure's width, and no tolerance is over four.
        let margin = 0.25 + 64.0 * scene.cells.tolerance.screen;
        Ok(Self {
            openings: Openings::new(extent.grown(margin))?,
            spans: Vec::new(),
            slack: 2.0 * scene.cells.tolerance.screen,
        })
    }

    /// Whether none of a part shows.
    pub(crate) fn hides(&mut self, scene: &mut Scene, part: u32) -> Result<bool> {
        let mut shows = false;
        for cell in scene.parts[part as usize].cells.clone() {
            shows = shows || self.shows(scene, cell, false)?;
        }
        scene.spend(take(&mut self.openings.steps), part)?;
        Ok(!shows)
    }

    /// What shows of a part: all or none of a polygon, which then covers what lies behind it, or some
    /// stretches of a stroke.
    pub(crate) fn show(&mut self, scene: &mut Scene, part: u32) -> Result<&[Span]> {
        let mut shows = false;
        for cell in scene.parts[part as usize].cells.clone() {
            shows |= self.shows(scene, cell, true)?;
            scene.spend(take(&mut self.openings.steps), part)?;
        }
        Ok(match scene.parts[part as usize].form {
            Form::Stroke => &self.spans[..],
            _ => &[WHOLE][..usize::from(shows)],
        })
    }

    /// Whether any of a cell shows. If `covers`, an area then hides what lies behind it.
    fn shows(&mut self, scene: &Scene, number: u32, covers: bool) -> Result<bool> {
        let (cell, slack) = (&scene.cells[number], self.slack);
        let corners @ [a, b, c, d] = scene.cells[number].corners();
        let size = screen_distance(a, b) + screen_distance(b, c);
        let crack = scene.cells.crack(cell);
        if cell.shape == Shape::Dot {
            return self.stretches([flat(a); 2], 0.0, true);
        }
        if cell.shape == Shape::Line {
            return self.stretches([flat(a), flat(b)], 2.0 * crack / size, !covers);
        }
        if cell.shape == Shape::Area {
            let probe = Probe::new(&corners.map(flat)[..if c == d { 3 } else { 4 }], crack);
            let shows = match covers && cell.is_filled {
                true => self.openings.cover(&probe)?,
                false => self.openings.meet(&probe)?,
            };
            if shows || quad_turn(corners) > 4.0 * crack * size {
                return Ok(shows);
            }
        }
        // A face seen edge-on may be stroked. That shows only where it is open on both sides, and
        // not where it runs along the outline of another.
        for (from, to) in edges(corners).filter(|&(from, to)| screen_distance(from, to) > slack) {
            let ends = [flat(from), flat(to)];
            let beside = HalfPlane::left_of(ends[0], ends[1]);
            let short = min(64.0 * crack / screen_distance(from, to), 0.25);
            let [left, right] = [16.0, -16.0].map(|k| ends.map(|end| beside.moved(end, k * crack)));
            if self.stretches(left, short, true)? && self.stretches(right, short, true)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Finds the open stretches of a segment, and returns whether there are any. Stretches and gaps
    /// of no more than the share `short` of it don't count.
    fn stretches(&mut self, ends: [Point2; 2], short: f64, is_one_enough: bool) -> Result<bool> {
        let spans = &mut self.spans;
        spans.clear();
        let enough = if is_one_enough { short } else { 1.0 };
        self.openings.spans(ends, self.slack, enough, spans)?;
        spans.sort_unstable_by(compare_points);
        spans.dedup_by(|next, last| {
            let joins = next[0] <= last[1] + short;
            if joins {
                last[1] = max(last[1], next[1]);
            }
            joins
        });
        spans.retain(|&span| span[1] - span[0] > short || span == WHOLE);
        for [from, to] in spans.iter_mut() {
            *from = if *from <= short { 0.0 } else { *from };
            *to = if *to >= 1.0 - short { 1.0 } else { *to };
        }
        Ok(!spans.is_empty())
    }
}
