//! The plot: a row for each series of triangles, and a column for each measure.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;

use crate::errors::Accuracy;
use crate::methods::ALL;

/// Results at powers of ten of one quantity.
pub struct Series {
    pub axis: &'static str,
    /// The power at step `i` is `10^(sign * i)`.
    pub sign: i32,
    pub steps: Vec<[Accuracy; ALL.len()]>,
}

/// Colour and width. Earlier lines are wider, so that those that coincide all show.
const PENS: [(RGBColor, u32); ALL.len()] = [
    (RGBColor(230, 159, 0), 7),
    (RGBColor(204, 121, 167), 4),
    (RGBColor(130, 50, 0), 2),
    (RGBColor(0, 158, 115), 2),
    (RGBColor(0, 90, 190), 3),
];

type Measure = fn(&Accuracy) -> Option<f64>;

pub fn draw(path: &Path, all: &[Series]) -> Result<(), Box<dyn Error>> {
    let measures: [(&str, Measure, bool); 3] = [
        ("Error in t", |a| Some(a.t_error?.log10()), true),
        ("Error in u and v", |a| Some(a.uv_error?.log10()), true),
        (
            "Wrong verdicts near edges",
            |a| Some(a.percent_wrong),
            false,
        ),
    ];
    let page = SVGBackend::new(path, (1020, 640)).into_drawing_area();
    page.fill(&WHITE)?;
    for (index, panel) in page.split_evenly((all.len(), 3)).iter().enumerate() {
        let (series, (title, measure, is_log)) = (&all[index / 3], measures[index % 3]);
        let mut chart = ChartBuilder::on(panel)
            .caption(title, ("sans-serif", 19))
            .margin(12)
            .margin_right(22)
            .x_label_area_size(40)
            .y_label_area_size(44)
            .build_cartesian_2d(
                0..series.steps.len() as i32 - 1,
                if is_log { -16.0..1.0 } else { -2.0..60.0 },
            )?;
        (chart.configure_mesh())
            .max_light_lines(0)
            .label_style(("sans-serif", 14))
            .x_labels(7)
            .x_desc(series.axis)
            .x_label_formatter(&|step| format!("1e{}", series.sign * step))
            .y_label_formatter(&|y| match is_log {
                true => format!("1e{y:.0}"),
                false => format!("{y:.0}%"),
            })
            .draw()?;
        for (method, (colour, width)) in PENS.into_iter().enumerate() {
            let pen = colour.stroke_width(width);
            let points = (0..).zip(&series.steps);
            let points = points.filter_map(|(x, step)| Some((x, measure(&step[method])?)));
            (chart.draw_series(LineSeries::new(points, pen))?)
                .label(ALL[method].name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen));
        }
        if index == 3 {
            (chart.configure_series_labels())
                .label_font(("sans-serif", 15))
                .background_style(WHITE)
                .position(SeriesLabelPosition::UpperLeft)
                .draw()?;
        }
    }
    Ok(page.present()?)
}
