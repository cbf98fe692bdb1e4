//! Writes docs/accuracy.md and its two pictures: `cargo run --release --example accuracy`.

mod chart;
mod errors;
mod leaks;
mod methods;

use std::error::Error;
use std::fs;

use self::chart::Series;
use self::errors::{Accuracy, TRIANGLES, measure};
use self::methods::ALL;

type Vector = [f64; 3];

const STEPS: i32 = 12;

fn main() -> Result<(), Box<dyn Error>> {
    let docs = kousa_kit::hosts::root().join("docs");
    let series = |axis, sign, measure: fn(f64) -> _| Series {
        axis,
        sign,
        steps: Vec::from_iter((0..=STEPS).map(|step| measure(10_f64.powi(sign * step)))),
    };
    let all = [
        series("Width of the triangle", -1, |width| measure(width, 1.0)),
        series("Distance from the origin", 1, |far| measure(1.0, far)),
    ];
    chart::draw(&docs.join("images/accuracy.svg"), &all)?;
    let (rays, lost) = leaks::draw(&docs.join("images/leaks.png"))?;

    let [thin, far] = all.map(|series| series.steps);
    let rows = ALL.iter().enumerate().map(|(index, method)| {
        let cells = [thin[0], thin[6], far[6]].map(|step| cell(step[index]));
        format!("| {} | {} |", method.name, cells.join(" | "))
    });
    let losses = leaks::SHOWN.iter().zip(lost);
    let losses = losses.map(|(method, lost)| format!("| {} | {lost} |", method.name));
    let page = format!(
        include_str!("page.md"),
        triangles = TRIANGLES,
        rays = rays,
        rows = Vec::from_iter(rows).join("\n"),
        losses = Vec::from_iter(losses).join("\n"),
    );
    Ok(fs::write(docs.join("accuracy.md"), page)?)
}

fn cell(accuracy: Accuracy) -> String {
    let errors = [accuracy.t_error, accuracy.uv_error];
    let [t, uv] = errors.map(|error| error.map_or("no hit".into(), |error| format!("{error:.0e}")));
    format!("{t} / {uv} / {:.1}%", accuracy.percent_wrong)
}
