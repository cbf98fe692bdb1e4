//! Writes 3D plots as SVG files: `cargo run --release --example plot -- --help`.

mod colour;
mod gallery;
mod mean_depth;
mod outlines;
mod page;
mod pen;

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use kousa::ErrorKind;
use kousa::paint::{Corner, Figure, Painting, Piece};
use kousa_kit::figures::{Camera, Drawing};

use gallery::Plot;
use page::Style;

/// Writes 3D plots as SVG files, painted from far to near.
#[derive(Parser)]
#[command(name = "plot", allow_negative_numbers = true)]
struct Options {
    /// A Wavefront OBJ file to draw, in place of the built-in plots
    file: Option<PathBuf>,
    /// The folder to write into
    #[arg(long, default_value = "out")]
    out: PathBuf,
    /// Degrees from the x axis towards the y axis
    #[arg(long, default_value_t = -53.0, value_parser = finite)]
    azimuth: f64,
    /// Degrees above the horizon
    #[arg(long, default_value_t = 30.0, value_parser = finite)]
    elevation: f64,
    /// See it in perspective, from this many times the figure's radius
    #[arg(long, value_parser = distance)]
    distance: Option<f64>,
    /// What is drawn
    #[arg(long, value_enum, default_value_t = Style::Shaded)]
    style: Style,
    /// The line styles draw an edge where faces bend by this many degrees; 0 draws every edge
    #[arg(long, default_value_t = 30.0, value_parser = angle)]
    crease_angle: f64,
    /// The OBJ file's z axis points up, and not its y axis
    #[arg(long)]
    z_up: bool,
    /// How far a coordinate may be from its true value: 0.0005 for a file with three decimals
    #[arg(long, default_value_t = 0.0, value_parser = tolerance)]
    tolerance: f64,
    /// The order of painting
    #[arg(long, value_enum, default_value_t = Order::Kousa)]
    order: Order,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    /// Right at every point
    Kousa,
    /// What most plotting tools do, for comparison
    MeanDepth,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|x: &f64| x.is_finite());
    number.ok_or("not a finite number")
}

fn distance(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|x| (0.0..=1000.0).contains(x));
    number.ok_or("not a number from 0 to 1000")
}

fn angle(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|x| (0.0..=180.0).contains(x));
    number.ok_or("not a number from 0 to 180")
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|x| (0.0..=1e70).contains(x));
    number.ok_or("not a number from 0 to 1e70")
}

/// The library's message, with the options that follow its advice.
fn explain(error: &kousa::Error, options: &Options) -> String {
    let remedies = [
        ("--tolerance", options.tolerance == 0.0),
        ("--style hidden-line", options.style == Style::Shaded),
    ];
    let untried: Vec<&str> = remedies
        .iter()
        .filter_map(|&(name, is_untried)| is_untried.then_some(name))
        .collect();
    match error.kind() == ErrorKind::TooLarge && !untried.is_empty() {
        true => format!("{error} (see {})", untried.join(" and ")),
        false => error.to_string(),
    }
}

/// The items' numbers and corners, in the order of drawing.
fn order(
    drawing: &Drawing,
    matrix: &[f64; 16],
    options: &Options,
) -> kousa::Result<Vec<(u32, Vec<Corner>)>> {
    match (options.order, options.style) {
        (Order::MeanDepth, _) => Ok(mean_depth::sort(drawing, matrix)),
        (Order::Kousa, Style::Shaded) => {
            let figure = Figure::new(&drawing.positions, &drawing.indices, &drawing.sizes);
            let painting = Painting::new(&figure.with_tolerance(options.tolerance), Some(matrix))?;
            let owned = |piece: Piece| (piece.item, piece.corners.to_vec());
            Ok(painting.pieces().map(owned).collect())
        }
        (Order::Kousa, _) => pen::visible(drawing, matrix, options.tolerance),
    }
}

fn draw(mut plot: Plot, options: &Options) -> Result<(), Box<dyn Error>> {
    let camera = Camera {
        azimuth: options.azimuth,
        elevation: options.elevation,
        distance: options.distance,
    };
    let matrix = camera.matrix(&plot.drawing);
    if options.style != Style::Shaded {
        outlines::add(
            &mut plot.drawing,
            &matrix,
            options.crease_angle,
            options.tolerance,
        );
    }
    let (drawing, explained) = (&plot.drawing, |error| explain(&error, options));
    let solid = order(drawing, &matrix, options).map_err(explained)?;
    let dashed = match options.style {
        Style::Dashed => {
            pen::hidden(drawing, &solid, &matrix, options.tolerance).map_err(explained)?
        }
        _ => Vec::new(),
    };
    let all = dashed.iter().chain(&solid);
    let pieces: Vec<Piece> = all
        .map(|(item, corners)| Piece {
            item: *item,
            corners,
        })
        .collect();

    let path = options.out.join(format!("{}.svg", plot.name));
    let page = page::draw(
        &plot,
        &pieces,
        dashed.len(),
        options.style,
        camera.towards_eye(),
    );
    fs::write(&path, page.to_string()).map_err(|error| format!("{}: {error}", path.display()))?;
    println!(
        "{}: {} items, {} pieces",
        path.display(),
        drawing.sizes.len(),
        pieces.len()
    );
    Ok(())
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    if let (Style::Dashed, Order::MeanDepth) = (options.style, options.order) {
        return Err(
            "--style dashed needs --order kousa: a sort doesn't find what is hidden".into(),
        );
    }
    let plots = match &options.file {
        Some(path) => vec![Plot::load(path, options.z_up)?],
        None => gallery::built_in(),
    };
    fs::create_dir_all(&options.out)
        .map_err(|error| format!("{}: {error}", options.out.display()))?;
    plots.into_iter().try_for_each(|plot| draw(plot, options))
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("plot: {error}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use kousa_kit::hosts::scratch;

    use super::*;

    /// Runs the example, and returns the picture of this name.
    fn picture(name: &str, arguments: &[&str]) -> Result<String, Box<dyn Error>> {
        let folder = scratch(&format!("plot_{name}"));
        let common = ["plot", "--out", folder.to_str().unwrap()];
        run(&Options::try_parse_from(common.iter().chain(arguments))?)?;
        Ok(fs::read_to_string(folder.join(format!("{name}.svg")))?)
    }

    #[test]
    fn planes_are_cut_unless_they_are_only_sorted() {
        let faces = |arguments| {
            picture("planes", arguments)
                .unwrap()
                .matches("<polygon")
                .count()
        };
        assert_eq!(faces(&["--azimuth", "-20", "--distance", "3"]), 7);
        assert_eq!(
            faces(&["--order", "mean-depth", "--style", "hidden-line"]),
            3
        );
    }

    /// Draws an OBJ file of this text.
    fn picture_of(name: &str, text: &str, arguments: &[&str]) -> String {
        let path = scratch(&format!("{name}.obj"));
        fs::write(&path, text).unwrap();
        picture(name, &[&[path.to_str().unwrap()], arguments].concat()).unwrap()
    }

    #[test]
    fn a_point_cloud_is_drawn_as_markers() {
        let cloud = picture_of("cloud", "v 0 0 0\nv 1 0 0\nv 0 1 2\n", &[]);
        assert_eq!(cloud.matches("<circle").count(), 3);
        assert!(cloud.contains(r#"fill-rule="evenodd""#));
    }

    #[test]
    fn the_hidden_line_style_draws_only_visible_lines() {
        // A triangle, and a line that lies just under it, since 1/3 is rounded.
        let text = "v 0 0 0\nv 3 0 1\nv 0 3 0\nv 1 0.5 0.333\nv 1 1 0.333\nf 1 2 3\nl 4 5\n";
        for (tolerance, lines) in [("0", 3), ("0.0005", 4)] {
            let arguments = ["--z-up", "--style", "hidden-line", "--tolerance", tolerance];
            let drawn = picture_of("decal", text, &arguments);
            assert_eq!(drawn.matches("<path").count(), lines);
            assert!(!drawn.contains("<polygon"));
        }
    }

    /// A unit cube of triangles, each with vertices of its own, and some wound backward.
    fn cube() -> String {
        let cube = Drawing::of_blocks([[[0.0; 3], [1.0; 3]]]).triangulated();
        let triangle = |(number, item): (usize, &[u32])| {
            let corners = item.iter().map(|&vertex| cube.positions[vertex as usize]);
            let vertices: String = corners
                .map(|[x, y, z]| format!("v {x} {y} {z}\n"))
                .collect();
            vertices + ["f -3 -2 -1\n", "f -1 -2 -3\n"][number % 2]
        };
        cube.items().enumerate().map(triangle).collect()
    }

    /// How many straight lines are solid, and how many dashed.
    fn lines(name: &str, text: &str, arguments: &str) -> [usize; 2] {
        let arguments: Vec<&str> = arguments.split(' ').collect();
        let mut counts = [0; 2];
        for path in picture_of(name, text, &arguments)
            .split("<path d=\"")
            .skip(1)
        {
            let data = path.split('"').next().unwrap();
            counts[usize::from(path.contains("dasharray"))] += data.matches(' ').count();
        }
        counts
    }

    #[test]
    fn a_flat_wall_has_no_line_where_a_long_edge_meets_two_short_ones() {
        let vertices = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nv 1 1 0\nv 1 2 0\n";
        let text = format!("{vertices}f 1 2 3 4\nf 4 5 6\nf 5 3 6\n");
        assert_eq!(lines("wall", &text, "--style dashed"), [5, 0]);
    }

    #[test]
    fn a_cube_has_its_creases_drawn_once() {
        let lines = |arguments| lines("cube", &cube(), arguments);
        assert_eq!(lines("--style hidden-line"), [9, 0]);
        assert_eq!(lines("--style dashed"), [9, 3]);
        assert_eq!(lines("--style dashed --crease-angle 0"), [12, 6]);
        assert_eq!(lines("--style dashed --crease-angle 100"), [6, 0]);
        assert_eq!(lines("--style dashed --azimuth 0 --elevation 0"), [4, 0]);
    }

    #[test]
    fn a_cylinder_has_its_rims_and_two_silhouettes() {
        let vertices = (0..24).map(|k| {
            let (sin, cos) = (15.0 * f64::from(k)).to_radians().sin_cos();
            format!("v {cos} 0 {sin}\nv {cos} 3 {sin}\n")
        });
        let faces = (0..24).map(|k| {
            let [a, b] = [k, (k + 1) % 24].map(|k| 2 * k + 1);
            format!("f {a} {b} {} {}\n", b + 1, a + 1)
        });
        let text: String = vertices.chain(faces).collect();
        // The far half of the lower rim is hidden, and is dashed as one curve.
        assert_eq!(
            lines("tube", &text, "--style dashed --azimuth 1 --elevation 10"),
            [24 + 12 + 2, 12]
        );
        let drawn = picture_of("tube", &text, &["--style", "dashed", "--elevation", "10"]);
        assert_eq!(drawn.matches("dasharray").count(), 1);
    }

    #[test]
    fn a_refusal_names_the_options_to_try() {
        // Too many indices are refused at once and unread, where too much work would take seconds.
        let mut plot = gallery::built_in().remove(0);
        plot.drawing.indices = vec![0; (1 << 28) + 1];
        let error = draw(plot, &Options::parse_from(["plot"])).unwrap_err();
        assert!(
            error
                .to_string()
                .ends_with("(see --tolerance and --style hidden-line)"),
            "{error}"
        );
    }

    #[test]
    fn a_file_is_drawn_or_its_fault_is_named() {
        let path = scratch("tent.v2.obj");
        let arguments = [path.to_str().unwrap()];
        fs::write(
            &path,
            "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nl 1 4\np 4\n",
        )
        .unwrap();
        let tent = picture("tent.v2", &arguments).unwrap();
        assert!(
            ["<polygon", "<path", "<circle"]
                .iter()
                .all(|tag| tent.contains(tag))
        );
        assert!(!tent.contains("NaN"));
        fs::write(&path, "v 0 0 0\nf 1 2 3\n").unwrap();
        assert!(
            picture("tent.v2", &arguments)
                .unwrap_err()
                .to_string()
                .contains("tent.v2.obj")
        );
    }
}
