//! From pieces to SVG, so that no cut shows.
//!
//! - Only corners that have an `edge` start a stroke.
//! - A piece's colours come through its corners' weights, and its light from the whole item.
//! - Each face has a thin stroke in its own paint, which closes the seam that anti-aliasing leaves.

use std::collections::{BTreeMap, BTreeSet};

use clap::ValueEnum;
use kousa::NO_ID;
use kousa::paint::{Corner, Piece};
use kousa_kit::figures::{Drawing, Point};
use kousa_kit::vector::{cross, dot, length, minus};
use svg::node::element::{self, Circle, LinearGradient, Path, Polygon, Stop};
use svg::{Document, Node};

use crate::gallery::Plot;

/// The longer side of the picture, and the space round it, in pixels.
const SIZE: f64 = 760.0;
const MARGIN: f64 = 20.0;
const INK: &str = "#20242c";
const DASHES: &str = "5 4";
/// A seam is a pixel wide at any zoom, so the stroke that closes it must be too.
const SEAMS: &str = "polygon { vector-effect: non-scaling-stroke }";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Style {
    /// Faces, coloured by height, and lit
    Shaded,
    /// Only the visible stretches of outlines and creases, as by a pen
    HiddenLine,
    /// The same, with the hidden stretches dashed
    Dashed,
}

/// The first `dashed` pieces are hidden lines.
pub fn draw(
    plot: &Plot,
    pieces: &[Piece],
    dashed: usize,
    style: Style,
    towards_eye: Point,
) -> Document {
    let corners = pieces.iter().flat_map(|piece| piece.corners);
    let in_view = corners.map(|corner| corner.screen.map(|x| x.clamp(-1.0, 1.0)));
    let [low, high] = Drawing {
        positions: in_view.collect(),
        ..Drawing::default()
    }
    .bounds();
    // An empty picture has NaN for bounds, and `max` drops it.
    let [width, height] = [0, 1].map(|axis| (high[axis] - low[axis]).max(1e-9));
    let scale = SIZE / width.max(height);
    let [width, height] = [width, height].map(|side| (side * scale + 2.0 * MARGIN).ceil());
    let [bottom, top] = plot.drawing.bounds().map(|[_, _, z]| z);
    let mut page = Page {
        document: Document::new()
            .set("viewBox", (0.0, 0.0, width, height))
            .set("width", width)
            .set("height", height)
            .set("fill-rule", "evenodd")
            .set("stroke-linejoin", "round")
            .set("stroke-linecap", "round")
            .add(element::Style::new(SEAMS)),
        plot,
        style,
        top_left: [low[0], high[1]],
        scale,
        heights: plot
            .drawing
            .positions
            .iter()
            .map(|[_, _, z]| (z - bottom) / (top - bottom).max(f64::MIN_POSITIVE))
            .collect(),
        lights: plot
            .drawing
            .items()
            .map(|item| light(&plot.drawing, item, towards_eye))
            .collect(),
    };
    page.add_dashes(&pieces[..dashed]);
    for (number, piece) in pieces.iter().enumerate().skip(dashed) {
        page.add(number, piece);
    }
    page.document
}

/// How brightly a face is lit, on either side, by a lamp above the eye.
fn light(drawing: &Drawing, item: &[u32], [x, y, z]: Point) -> f64 {
    let position = |vertex: u32| drawing.positions[vertex as usize];
    let arm = |vertex: u32| minus(position(vertex), position(item[0]));
    let fan = item.windows(2).map(|rim| cross(arm(rim[0]), arm(rim[1])));
    let normal = fan.fold([0.0; 3], minus);
    let lamp = [x - 0.4 * y, y + 0.4 * x, z + 0.8];
    let lengths = length(normal) * length(lamp);
    0.55 + 0.45 * dot(normal, lamp).abs() / lengths.max(f64::MIN_POSITIVE)
}

struct Page<'a> {
    document: Document,
    plot: &'a Plot,
    style: Style,
    top_left: [f64; 2],
    scale: f64,
    /// For each vertex, from 0 to 1.
    heights: Vec<f64>,
    /// For each item.
    lights: Vec<f64>,
}

impl Page<'_> {
    fn place(&self, corner: &Corner) -> [f64; 2] {
        let ([x, y, _], [left, top]) = (corner.screen, self.top_left);
        [x - left, top - y].map(|offset| MARGIN + self.scale * offset)
    }

    fn text(&self, corner: &Corner) -> String {
        let [x, y] = self.place(corner).map(rounded);
        format!("{x},{y}")
    }

    fn height(&self, corner: &Corner) -> f64 {
        let shares = corner.vertex.iter().zip(corner.weight);
        shares
            .map(|(&vertex, weight)| weight * self.heights[vertex as usize])
            .sum()
    }

    fn add(&mut self, number: usize, piece: &Piece) {
        match piece.corners {
            [marker] => {
                let [x, y] = self.place(marker).map(rounded);
                self.document.append(
                    Circle::new()
                        .set("cx", x)
                        .set("cy", y)
                        .set("r", 3)
                        .set("fill", INK),
                );
            }
            [_, _] => self.stroke_edges(piece, 1.2),
            corners => {
                let paint = match self.style {
                    Style::Shaded => self.paint(number, piece),
                    // Only an order that removes nothing needs faces, to paint over what they hide.
                    _ => "#fff".into(),
                };
                let points: Vec<String> = corners.iter().map(|corner| self.text(corner)).collect();
                self.document.append(
                    Polygon::new()
                        .set("points", points)
                        .set("fill", &*paint)
                        .set("stroke", paint),
                );
                if self.plot.outlined && self.style == Style::Shaded {
                    self.stroke_edges(piece, 1.0);
                }
            }
        }
    }

    fn stroke_edges(&mut self, piece: &Piece, width: f64) {
        let edges = piece
            .corners
            .iter()
            .zip(piece.corners.iter().cycle().skip(1));
        let (mut data, mut is_drawing) = (String::new(), false);
        for (from, to) in edges {
            if from.edge != NO_ID && !is_drawing {
                data += &format!("M{}", self.text(from));
            }
            is_drawing = from.edge != NO_ID;
            if is_drawing {
                data += &format!(" {}", self.text(to));
            }
        }
        if !data.is_empty() {
            self.document.append(line(data, width));
        }
    }

    /// Chains segments that meet, since dashes start anew with each path, and a curve's short
    /// segments would each be one dash.
    fn add_dashes(&mut self, segments: &[Piece]) {
        let mut links = BTreeMap::<String, BTreeSet<String>>::new();
        for segment in segments {
            let [from, to] = [0, 1].map(|end| self.text(&segment.corners[end]));
            if from != to {
                links.entry(from.clone()).or_default().insert(to.clone());
                links.entry(to).or_default().insert(from);
            }
        }
        // A chain starts at a loose end if there is one, and ends at the next fork.
        let mut starts: Vec<(usize, String)> = links
            .iter()
            .map(|(point, others)| (others.len(), point.clone()))
            .collect();
        starts.sort_by_key(|&(count, _)| count == 2);
        for (_, start) in starts {
            while !links[&start].is_empty() {
                let mut chain = vec![start.clone()];
                while let Some(last) = chain.last()
                    && (chain.len() == 1 || links[last].len() == 1)
                    && let Some(next) = links.get_mut(last).and_then(BTreeSet::pop_first)
                {
                    links.entry(next.clone()).or_default().remove(last);
                    chain.push(next);
                }
                let path = line(format!("M{}", chain.join(" ")), 0.6);
                self.document.append(path.set("stroke-dasharray", DASHES));
            }
        }
    }

    /// A gradient that follows the heights at a face's corners, or one colour if that will do.
    fn paint(&mut self, number: usize, piece: &Piece) -> String {
        let (item, palettes) = (piece.item as usize, self.plot.palettes);
        let palette = &palettes[item * palettes.len() / self.lights.len()];
        let light = self.lights[item];
        let samples: Vec<_> = piece
            .corners
            .iter()
            .map(|corner| (self.place(corner), self.height(corner)))
            .collect();
        let heights = samples.iter().map(|&(_, height)| height);
        let (low, high) = (
            heights.clone().fold(1.0, f64::min),
            heights.fold(0.0, f64::max),
        );
        let Some(place_of) = uphill(&samples).filter(|_| high - low > 0.005) else {
            return palette.colour(0.5 * (low + high), light);
        };
        let [[x1, y1], [x2, y2]] = [low, high].map(|height| place_of(height).map(rounded));
        let mut gradient = LinearGradient::new()
            .set("id", format!("g{number}"))
            .set("gradientUnits", "userSpaceOnUse")
            .set("x1", x1)
            .set("y1", y1)
            .set("x2", x2)
            .set("y2", y2);
        for height in palette.stops(low, high) {
            let stop = Stop::new().set("offset", rounded((height - low) / (high - low)));
            gradient.append(stop.set("stop-color", palette.colour(height, light)));
        }
        self.document.append(gradient);
        format!("url(#g{number})")
    }
}

fn line(data: String, width: f64) -> Path {
    let path = Path::new().set("d", data).set("fill", "none");
    path.set("stroke", INK).set("stroke-width", width)
}

/// Fits a plane to heights at places on the page. Returns where its steepest line has each height.
fn uphill(samples: &[([f64; 2], f64)]) -> Option<impl Fn(f64) -> [f64; 2] + use<>> {
    let points = samples.iter().map(|&([x, y], height)| [x, y, height]);
    let mean = [0, 1, 2].map(|k| points.clone().map(|p| p[k]).sum::<f64>() / samples.len() as f64);
    let moment = |i: usize, j: usize| {
        points
            .clone()
            .map(|p| (p[i] - mean[i]) * (p[j] - mean[j]))
            .sum::<f64>()
    };
    let [xx, xy, yy, xh, yh] = [(0, 0), (0, 1), (1, 1), (0, 2), (1, 2)].map(|(i, j)| moment(i, j));
    let slope = [xh * yy - yh * xy, yh * xx - xh * xy].map(|x| x / (xx * yy - xy * xy));
    let squared = slope[0] * slope[0] + slope[1] * slope[1];
    squared.is_normal().then_some(move |height: f64| {
        [0, 1].map(|k| mean[k] + (height - mean[2]) * slope[k] / squared)
    })
}

fn rounded(x: f64) -> f64 {
    (100.0 * x).round() / 100.0
}
