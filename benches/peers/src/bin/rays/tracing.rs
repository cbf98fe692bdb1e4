//! The rays of a frame, in meshes and in scenes, beside Embree.

use kousa_kit::race::Timing;
use kousa_peers::embree::Mode;
use kousa_peers::harness::stage::Stage;
use kousa_peers::harness::table::{Row, Table, fastest};
use kousa_peers::harness::work::{ROWS, TILES, WAYS, Work};
use kousa_peers::harness::{Bench, Entrant};

pub fn single(bench: &Bench) {
    let mut table = Table::new("One ray a call");
    for stage in bench.meshes() {
        let bytes = stage.meshes(bench)[0].bytes() as f64 / stage.obj().triangles.len() as f64;
        for work in stage.frame(bench) {
            let embree = |mode| work.singly(stage.embree(bench, mode));
            let [ours, default, robust, high, drop_in] = bench.race([
                stage.ours(bench, &work, 1),
                embree(Mode::Default),
                embree(Mode::Robust),
                embree(Mode::HighQuality),
                work.singly(stage.drop_in(bench)),
            ]);
            let row = Row::new([("Mesh", &stage.name), ("Rays", work.name)])
                .hits(&[&ours], &default)
                .cost("Bytes a triangle", Some(bytes))
                .rate("Speed, Mrays/s", work.rays.len(), &ours)
                .speed("Speed over Embree", &ours, &default)
                .speed("Speed over its robust mode", &ours, &robust)
                .speed("Speed over its high quality", &ours, &high)
                .builds(bench, "Speed", &ours)
                .drop_in("Speed", &drop_in, &default);
            table.add(row);
        }
    }
    table.finish();
}

pub fn batches(bench: &Bench) {
    let mut table = Table::new(&format!("Batches on {}", bench.builds[0].isa()));
    let width = bench.embree.packet_width();
    for stage in bench.meshes() {
        for work in stage.frame(bench) {
            let [ours, small, embree, drop_in] = bench.race([
                stage.ours(bench, &work, bench.batch()),
                stage.ours(bench, &work, width),
                embree_at_its_best(bench, &stage, &work),
                work.in_every_way(stage.drop_in(bench)),
            ]);
            let default = at_default_quality(bench, &embree);
            let few = format!("{width} a call: speed");
            let row = Row::new([("Mesh", &stage.name), ("Rays", work.name)])
                .hits(&[&ours, &small], &embree)
                .text("Embree's best", best_way(default, &embree))
                .rate("Speed, Mrays/s", work.rays.len(), &ours)
                .speed("Speed over Embree's best", &ours, &embree)
                .speed("Speed over its best at default quality", &ours, default)
                .speed(&format!("{few} over Embree's best"), &small, &embree)
                .speed(
                    &format!("{few} over its best at default quality"),
                    &small,
                    default,
                )
                .builds(bench, "Speed", &ours)
                .builds(bench, &few, &small)
                .drop_in("Speed", &drop_in, default);
            table.add(row);
        }
    }
    table.means_by_kind();
    table.summary_of("in tiles", &TILES);
    table.summary_of("in rows", &ROWS);
}

pub fn scenes(bench: &Bench) {
    let mut table = Table::new("Scenes");
    for stage in bench.scenes() {
        for work in stage.frame(bench) {
            let times = bench.race([
                stage.ours(bench, &work, 1),
                stage.ours(bench, &work, bench.batch()),
                embree_at_its_best(bench, &stage, &work),
                work.in_every_way(stage.drop_in(bench)),
            ]);
            table.add(scene_row(bench, &stage, &work, &times));
        }
    }
    table.finish();
}

/// The times are ours singly and in batches, Embree's at each quality, and the drop-in's.
pub fn scene_row(bench: &Bench, stage: &Stage, work: &Work, times: &[Vec<Timing>; 4]) -> Row {
    let [one, many, embree, drop_in] = times;
    let default = at_default_quality(bench, embree);
    let [single, drop_in_single] = [default, drop_in].map(|ways| ways.get(..1).unwrap_or(&[]));
    Row::new([("Scene", &stage.name), ("Rays", work.name)])
        .hits(&[one, many], embree)
        .text("Embree's best", best_way(default, embree))
        .rate("One a call: speed, Mrays/s", work.rays.len(), one)
        .speed("One a call: speed over Embree", one, single)
        .speed("Batches: speed over Embree's best", many, embree)
        .speed(
            "Batches: speed over its best at default quality",
            many,
            default,
        )
        .builds(bench, "One a call: speed", one)
        .builds(bench, "Batches: speed", many)
        .drop_in("One a call: speed", drop_in_single, single)
        .drop_in("Batches: speed", drop_in, default)
}

/// Embree's low quality never traces fastest.
pub const QUALITIES: [Mode; 2] = [Mode::Default, Mode::HighQuality];

fn embree_at_its_best<'a>(bench: &Bench, stage: &'a Stage, work: &Work) -> Vec<Entrant<'a>> {
    let ways = |mode| work.in_every_way(stage.embree(bench, mode));
    QUALITIES.into_iter().flat_map(ways).collect()
}

fn at_default_quality<'a>(bench: &Bench, embree: &'a [Timing]) -> &'a [Timing] {
    &embree[..WAYS.len() * usize::from(bench.races(Mode::Default))]
}

fn best_way(default: &[Timing], all: &[Timing]) -> String {
    let best = fastest(all).and_then(|best| all.iter().position(|way| std::ptr::eq(way, best)));
    match best {
        None => String::new(),
        Some(best) if best < default.len() => WAYS[best].into(),
        Some(best) => format!("{}, high", WAYS[best - default.len()]),
    }
}
