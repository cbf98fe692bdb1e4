//! Paintings of only what is visible.

use kousa::NO_ID;
use kousa::paint::{Corner, Painting};
use kousa_kit::cases;
use kousa_kit::figures::{self, Camera, Drawing, Facets};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::fuzz::{camera, soup};
use crate::sight::{Sight, visible};
use crate::{CAMERA, dense_share, figure, items, level, square};

#[test]
fn plots_show_all_that_is_visible_and_little_else() {
    let mut plots = Vec::from(figures::dense_plots(dense_share() / 2.0));
    plots.extend([
        ("surface", figures::surface(30, Facets::Triangles)),
        ("touching bars", figures::bars(5, 1.0)),
        ("helix", figures::helix()),
        ("cloud", figures::scatter(500)),
    ]);
    let real = ["house", "engine"].into_iter().take(cases(100) / 100);
    plots.extend(real.filter_map(|name| Some((name, Drawing::model(name)?))));
    for (name, drawing) in plots {
        let drawing = drawing.with_edges();
        let matrix = CAMERA.matrix(&drawing);
        let painting = visible(&drawing, Some(&matrix));
        let sight = Sight::new(&drawing, &matrix, &painting);
        let [hidden, shown] = sight
            .check(cases(1000).clamp(300, 20_000))
            .unwrap_or_else(|fault| panic!("{name}: {fault}"));
        assert!(shown + hidden > 50, "{name}");
        let share = sight.unseen_share();
        println!("{name}: {hidden} hidden, {shown} shown, {share:.3} of the faces unseen");
        assert!(share <= 0.1, "{name}: {share}");
    }
}

#[test]
fn items_of_every_kind_show_where_they_should() {
    for seed in 0..cases(400) as u64 {
        let mut random = StdRng::seed_from_u64(seed);
        let drawing = soup(&mut random, seed % 2 == 0);
        let matrix = camera(&mut random).matrix(&drawing);
        let painting = visible(&drawing, Some(&matrix));
        if let Err(fault) = Sight::new(&drawing, &matrix, &painting).check(100) {
            panic!("seed {seed}: {fault}\n{drawing:?}\n{matrix:?}");
        }
    }
}

#[test]
fn a_segment_comes_back_as_its_stretches_in_order() {
    let (fork, line) = (
        [
            [0, 0],
            [3, 0],
            [3, 3],
            [2, 3],
            [2, 1],
            [1, 1],
            [1, 3],
            [0, 3],
        ],
        [[-1.0, 2.0, 1.0], [4.0, 2.0, 1.0]],
    );
    let painting = visible(&Drawing::of([level(&fork), line.to_vec()]), None);
    assert_eq!(items(&painting), [1, 1, 1, 0]);
    let of_far_end = |corner: &Corner| {
        (0..3)
            .filter(|&k| corner.vertex[k] == 9)
            .map(|k| corner.weight[k])
            .sum::<f64>()
    };
    for (k, corner) in painting.corners()[..6].iter().enumerate() {
        assert!(
            (corner.screen[0] - (k as f64 - 1.0)).abs() < 1e-9,
            "{corner:?}"
        );
        assert!(
            (of_far_end(corner) - k as f64 / 5.0).abs() < 1e-9,
            "{corner:?}"
        );
        assert_eq!(corner.edge, [0, NO_ID][k % 2]);
    }
}

#[test]
fn a_cube_shows_three_faces_and_nine_edges_or_one_face() {
    let mut cube = Drawing::default();
    cube.add_box(|corner| corner);
    let counts = |drawing: &Drawing, camera: Camera| {
        let painting = visible(drawing, Some(&camera.matrix(drawing)));
        [4, 2].map(|size| {
            painting
                .pieces()
                .filter(|piece| piece.corners.len() == size)
                .count()
        })
    };
    let head_on = Camera {
        azimuth: 0.0,
        elevation: 0.0,
        distance: None,
    };
    assert_eq!(counts(&cube, head_on), [1, 0]);
    assert_eq!(counts(&cube.with_edges(), CAMERA), [3, 9]);
}

#[test]
fn nothing_shows_along_a_seam_but_all_does_through_a_slit() {
    let behind = [
        vec![[1.0, -0.5, 1.0], [1.0, 0.5, 1.0]],
        vec![[1.0, 0.0, 2.0]],
        square([1.0, 0.0, 3.0]),
    ];
    let shown = |gap: f64| {
        let doors = [square([-gap, 0.0, 0.0]), square([2.0 + gap, 0.0, 0.0])];
        items(&visible(&Drawing::of(doors.iter().chain(&behind)), None))
    };
    assert_eq!(shown(0.0), [0, 1]);
    assert_eq!(shown(1e-6), [4, 3, 2, 0, 1]);
}

#[test]
fn ties_and_the_bias_decide_what_shows() {
    let under = vec![[-0.5, 0.0, 1e-4], [0.5, 0.0, 1e-4]];
    let drawing = Drawing::of([under, square([0.0; 3]), square([0.0; 3])]);
    let figure = figure(&drawing).with_visible_only(true);
    let shown = |figure| items(&Painting::new(&figure, None).unwrap());
    assert_eq!(shown(figure), [2]);
    assert_eq!(shown(figure.with_tolerance(1e-4)), [2, 0]);
    assert_eq!(shown(figure.with_line_bias(2e-4)), [2, 0]);
}

#[test]
fn a_ring_hides_nothing_where_it_winds_twice() {
    let star = level(&[[0, 5], [-3, -4], [5, 2], [-5, 2], [3, -4]]);
    let drawing = Drawing::of([star, vec![[0.0, 0.0, 1.0]], vec![[0.0, 3.0, 1.0]]]);
    assert_eq!(items(&visible(&drawing, None)), [1, 0]);
}

#[test]
fn a_lone_face_seen_edge_on_is_kept_for_its_outline() {
    let wall = vec![[0.0, -1.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    assert_eq!(items(&visible(&Drawing::of([&wall]), None)), [0]);
    assert_eq!(visible(&Drawing::default(), None).pieces().len(), 0);
}
