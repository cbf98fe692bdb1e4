//! Packets against the rational oracle.

use kousa::Intersect;
use kousa_kit::rays::{Hard, Tally, World};
use kousa_kit::{cases, flush};

use crate::kinds::{Input, Kind, Packets, for_each_kind};
use crate::number::Number;

for_each_kind!(hard_cases_match_the_oracle, whole_scenes_match_the_oracle);

/// Enough packets that a sweep over them culls first, with some left over.
const SWEEP: usize = 11;

/// One ray at each triangle of a packet, which is asked alone and in a sweep.
fn hard_cases_match_the_oracle<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let precision = P::Real::PRECISION;
    let (mut hard, mut tally) = (
        Hard::new(P::LANES as u64, precision, precision),
        Tally::default(),
    );
    for round in 0..cases(24_000).div_ceil(P::LANES) {
        let (triangles, places): (Vec<_>, Vec<_>) =
            hard.triangles(P::LANES, Hard::place).into_iter().unzip();
        let (input, world) = (Input::new(&triangles), World::new(triangles));
        let exam = world.exam(
            world
                .triangles
                .iter()
                .zip(places)
                .map(|(at, place)| hard.ray_at(at, place)),
        );
        let pack = || input.packets::<P>()[0];
        let packet = if round % 2 == 0 {
            pack()
        } else {
            flush::to_zero(pack)
        };
        let mut sweep = [P::default(); SWEEP];
        sweep[round % SWEEP] = packet;
        tally += exam.judge(&Packets(&packet));
        exam.judge(&Packets(&sweep[..]));
    }
    println!("{tally:?} on {}", kousa::isa());
    assert!((tally.rays / 10..tally.rays * 2 / 3).contains(&tally.hits));
}

#[test]
fn weights_near_underflow_stay_accurate() {
    let tiny = 2_f32.powi(-57);
    let corners = [[0.0, 0.0, 0.0], [tiny, 0.0, 0.0], [0.0, tiny, 0.0]];
    let packets = kousa::Packet8::pack(kousa::Triangles::new(&[corners])).unwrap();
    // The slant adds 2^-127 to a weight, which flush-to-zero would drop.
    let direction = [tiny / 8192.0, 0.0, -2.0 * tiny];
    let ray = kousa::Ray::new([tiny / 4.0, tiny / 4.0, tiny], direction);
    let hit = flush::to_zero(|| packets.intersect(&ray)).unwrap();
    assert_eq!([hit.u, hit.v], [0.25 + 1.0 / 16384.0, 0.25]);
}

#[test]
fn a_needle_has_a_unit_normal_under_flush_to_zero() {
    // Beside its length, its normal is so small that the lesser component's square underflows.
    let (length, width) = (2_f32.powi(25), 2_f32.powi(-28));
    let corners = [[0.0; 3], [0.0, 0.0, length], [width / 512.0, -width, 0.0]];
    let packets = kousa::Packet8::pack(kousa::Triangles::new(&[corners])).unwrap();
    let ray = kousa::Ray::new([-width, -width / 4.0, 1.0], [width, 0.0, 0.0]);
    let [x, y, _] = flush::to_zero(|| packets.intersect(&ray)).unwrap().normal;
    assert!((x.hypot(y) - 1.0).abs() < 2e-7 && x == 512.0 * y, "{x} {y}");
}

fn whole_scenes_match_the_oracle<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let precision = P::Real::PRECISION;
    let (mut hard, mut tally) = (Hard::new(7, precision, precision), Tally::default());
    for round in 0..cases(600) {
        let (place, count) = (
            hard.place(),
            1 + hard.below(if round % 16 == 0 { 700 } else { 40 }),
        );
        let world = World::new(
            hard.triangles(count, |_| place)
                .iter()
                .map(|pair| pair.0)
                .collect(),
        );
        let rays = (0..2).map(|_| {
            let [aim, first, second] = [0; 3].map(|_| world.triangles[hard.below(count)]);
            let mut ray = hard.ray_at(&aim, place);
            ray.skipped =
                [first, second].map(|skipped| (hard.below(2) == 0).then_some(skipped.key));
            ray
        });
        tally += world
            .exam(rays)
            .judge(&Packets(&Input::new(&world.triangles).packets::<P>()[..]));
    }
    assert!(tally.hits > tally.rays / 4, "{tally:?}");
}
