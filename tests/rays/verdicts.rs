//! Packets against the rational oracle.

use kousa::{Hit, Intersect};
use kousa_kit::{cases, flush};

use crate::case::Case;
use crate::hard::Hard;
use crate::kinds::{Kind, for_each_kind, narrow};

for_each_kind!(hard_cases_match_the_oracle, whole_scenes_match_the_oracle);

/// Cases that are packed together.
const BATCH: usize = 8;
/// Enough packets that a sweep over them uses the sieve, with some left over.
const SWEEP: usize = 11;

/// Each case runs in one packet and in a sweep, with flush-to-zero off and on.
fn hard_cases_match_the_oracle<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let mut hard = Hard::<P::Real>::new(P::LANES as u64);
    let (batches, mut hit_count) = (cases(100_000).div_ceil(BATCH), 0);
    for round in 0..batches {
        let batch: [Case; BATCH] = std::array::from_fn(|_| hard.case());
        let corners = narrow(&batch.map(|case| case.corners));
        let packets = P::packets(&corners);
        let flushed_packets = flush::to_zero(|| P::packets(&corners));
        for (id, case) in batch.iter().enumerate() {
            let (ray, truth) = (case.ray(), case.true_hit());
            hit_count += usize::from(truth.is_some());
            let find = |packets: &[P], id: usize| {
                let mut hits = [Hit::default(); BATCH];
                packets.intersect_all(&ray, &mut hits);
                hits.into_iter().find(|hit| hit.id == id as u32)
            };
            let both = |packets: &[P]| {
                // With no other triangles in its packet, the sieve's sphere is tight.
                let mut sweep = [P::default(); SWEEP];
                sweep[(round + id) % SWEEP] = P::packets(&corners[id..=id])[0];
                [find(&packets[id / P::LANES..][..1], id), find(&sweep, 0)]
            };
            let flushed = flush::to_zero(|| both([&packets, &flushed_packets][id % 2]));
            // One packet has a path of its own to the nearest hit.
            let (alone, mut first) = (&packets[id / P::LANES..][..1], [Hit::default()]);
            let any = alone.intersect_all(&ray, &mut first) > 0;
            assert_eq!(alone.intersect(&ray), any.then_some(first[0]), "{case:?}");
            for hit in both(&packets).iter().chain(&flushed) {
                case.check(truth.as_ref(), hit.as_ref());
            }
        }
    }
    let count = batches * BATCH;
    println!("{count} cases, {hit_count} hits, on {}", kousa::isa());
    assert!((count / 10..count / 2).contains(&hit_count));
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

fn whole_scenes_match_the_oracle<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let mut hard = Hard::<P::Real>::new(7);
    for round in 0..cases(600) {
        let (place, count) = (
            hard.place(),
            1 + hard.below(if round % 16 == 0 { 600 } else { 40 }),
        );
        let mut scene: Vec<_> = (0..count).map(|_| hard.triangle(place)).collect();
        scene.extend_from_within(..count / 8);
        let packets = P::packets(&narrow(&scene));
        let aim = hard.below(count);
        let case = hard.ray_at(scene[aim], place);
        let skipped = [aim as u32 + 1, hard.below(count) as u32];
        let ray = case.ray().skipping(skipped);

        let mut hits = vec![Hit::default(); scene.len()];
        let found = packets.intersect_all(&ray, &mut hits);
        hits.truncate(found);
        for (id, corners) in (0..).zip(scene) {
            let case = Case { corners, ..case };
            let truth = case.true_hit().filter(|_| !skipped.contains(&id));
            case.check(truth.as_ref(), hits.iter().find(|hit| hit.id == id));
        }
        assert!(hits.is_sorted_by(|a, b| (a.t, a.id) < (b.t, b.id)));

        assert_eq!(packets.intersect(&ray).as_ref(), hits.first(), "{case:?}");
        assert_eq!(packets.occluded(&ray), found > 0, "{case:?}");
        let mut nearest = vec![Hit::default(); hard.below(found + 1)];
        assert_eq!(packets.intersect_all(&ray, &mut nearest), found);
        assert_eq!(nearest, hits[..nearest.len()], "{case:?}");
    }
}
