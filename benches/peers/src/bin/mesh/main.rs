//! Kousa's meshes beside Embree's: `mesh [rays] [build] [leaks]`, or all three.

mod embree;
mod ours;

use embree::{Mode, Scene};
use kousa::{Hit, Intersect, Ray, Triangles};
use kousa_kit::meshes::{self, Line, Obj};
use kousa_kit::race::{geometric_mean, race};
use kousa_kit::sections::{arguments, named};
use kousa_kit::vector::minus;
use ours::Mesh;

const MODES: [Mode; 3] = [Mode::Default, Mode::Robust, Mode::HighQuality];
const PICTURE_SIDE: usize = 512;
/// Rays in one call of `kousa_mesh_intersect_many`: a row of the picture.
const BATCH: usize = PICTURE_SIDE;
const ROUNDS: usize = 9;

type Section = fn(&[(&str, Obj)]);

fn main() {
    let load = |name| (name, meshes::load(name).expect("set KOUSA_DATA"));
    let mut scenes = Vec::from(meshes::NAMES.map(load));
    scenes.push(("12 elephants", meshes::crowd(&scenes[2].1, 1_000_000)));
    println!("Kousa runs on {}.", kousa::isa());
    let sections: [(&str, Section); 3] = [
        ("rays", rays),
        ("build", build),
        ("leaks", |scenes| leaks(&scenes[..3])),
    ];
    for section in named(&sections, &arguments()) {
        section(&scenes);
    }
}

fn to_rays(lines: &[Line], t_max: f32) -> Vec<Ray> {
    let ray = |&[origin, direction]: &Line| Ray::new(origin, direction).within(0.0..=t_max);
    lines.iter().map(ray).collect()
}

fn count(rays: &[Ray], mut hits: impl FnMut(&Ray) -> bool) -> usize {
    rays.iter().map(|ray| usize::from(hits(ray))).sum()
}

fn rays(scenes: &[(&str, Obj)]) {
    println!(
        "\n| Scene | Rays | Hits: ours, Embree's | Mrays/s | vs default | vs robust | vs high quality | `many` vs default |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let (mut ratios, mut camera_many) = ([const { Vec::new() }; 3], Vec::new());
    for (name, obj) in scenes {
        let (mesh, peers) = (Mesh::new(obj), MODES.map(|mode| Scene::new(obj, mode)));
        let frame = meshes::frame(obj, PICTURE_SIDE, |[origin, direction]| {
            let mut hit = Hit::default();
            let found = mesh.intersect(&Ray::new(origin, direction), &mut hit);
            found.then_some((hit.t, hit.normal))
        });
        for (kind, rays) in [
            ("camera", to_rays(&frame.camera, f32::INFINITY)),
            ("bounce", to_rays(&frame.bounce, f32::INFINITY)),
            ("shadow", to_rays(&frame.shadow, 1.0)),
        ] {
            let (rays, any) = (&rays, kind == "shadow");
            let [mut default, mut robust, mut high] = peers.each_ref().map(|peer| {
                move || match any {
                    true => count(rays, |ray| peer.occluded(ray)),
                    false => count(rays, |ray| peer.intersect(ray)),
                }
            });
            let (mut hit, mut hits) = (Hit::default(), [Hit::default(); BATCH]);
            let mut single = || match any {
                true => count(rays, |ray| mesh.occluded(ray)),
                false => count(rays, |ray| mesh.intersect(ray, &mut hit)),
            };
            let mut many = || {
                (rays
                    .chunks(BATCH)
                    .map(|rays| mesh.intersect_many(rays, &mut hits)))
                .sum()
            };
            let mut entrants: [&mut dyn FnMut() -> usize; 5] =
                [&mut default, &mut robust, &mut high, &mut single, &mut many];
            let times = race(ROUNDS, &mut entrants[..5 - usize::from(any)]);

            let ours = &times[3];
            let speed = rays.len() as f64 / ours.seconds() / 1e6;
            print!(
                "| {name} | {kind} | {}, {} | {speed:.1} |",
                ours.hits, times[0].hits
            );
            for (ratios, peer) in ratios.iter_mut().zip(&times) {
                ratios.push(ours.speed_up(peer));
                print!(" {:.2} |", ours.speed_up(peer));
            }
            let many = times.get(4).map(|many| many.speed_up(&times[0]));
            println!(
                " {} |",
                many.map_or(String::new(), |ratio| format!("{ratio:.2}"))
            );
            camera_many.extend(many.filter(|_| kind == "camera"));
        }
    }
    let [default, robust, high] = ratios.each_ref().map(|ratios| geometric_mean(ratios));
    let many = geometric_mean(&camera_many);
    println!(
        "| Geometric mean | | | | {default:.2} | {robust:.2} | {high:.2} | {many:.2} (camera) |"
    );
}

fn build(scenes: &[(&str, Obj)]) {
    println!(
        "\n| Scene | Triangles | Build, ns a triangle | Time vs default | vs high quality | Bytes a triangle: ours, Embree's |"
    );
    println!("|---|---|---|---|---|---|");
    let largest = ("113 elephants", meshes::crowd(&scenes[2].1, 10_000_000));
    for (name, obj) in scenes.iter().chain([&largest]) {
        let count = obj.triangles.len();
        let mut ours = || Mesh::new(obj).bytes();
        let mut default = || Scene::new(obj, Mode::Default).bytes;
        let mut high = || Scene::new(obj, Mode::HighQuality).bytes;
        let mut entrants: [&mut dyn FnMut() -> usize; 3] = [&mut ours, &mut default, &mut high];
        let huge = count > 2_000_000;
        let rounds = if count > 500_000 { 3 } else { ROUNDS };
        let times = race(rounds, &mut entrants[..3 - usize::from(huge)]);
        let against = |peer: usize| {
            times
                .get(peer)
                .map(|peer| format!("{:.2}", peer.speed_up(&times[0])))
        };
        println!(
            "| {name} | {count} | {:.0} | {} | {} | {}, {} |",
            times[0].seconds() * 1e9 / count as f64,
            against(1).unwrap_or_default(),
            against(2).unwrap_or_default(),
            times[0].hits / count,
            times[1].hits / count
        );
    }
}

fn leaks(scenes: &[(&str, Obj)]) {
    println!(
        "\n| Scene | Rays from inside, at the vertices | Kousa lost | Embree lost | robust | high quality |"
    );
    println!("|---|---|---|---|---|---|");
    for (name, obj) in scenes {
        let mesh = kousa::Mesh::new(Triangles::indexed(&obj.positions, &obj.triangles)).unwrap();
        let inside = meshes::inner_point(obj, |[origin, direction]| {
            let mut hits = [Hit::default(); 2];
            let count = mesh.intersect_all(&Ray::new(origin, direction).crossing_once(), &mut hits);
            hits.iter().take(count).map(|hit| hit.t).collect()
        });
        let aim = |&vertex| Ray::new(inside, minus(vertex, inside));
        let rays: Vec<Ray> = obj.positions.iter().map(aim).collect();
        let ours = count(&rays, |ray| mesh.intersect(ray).is_none());
        let [default, robust, high] = MODES.map(|mode| {
            let peer = Scene::new(obj, mode);
            count(&rays, |ray| !peer.intersect(ray))
        });
        println!(
            "| {name} | {} | {ours} | {default} | {robust} | {high} |",
            rays.len()
        );
    }
}
