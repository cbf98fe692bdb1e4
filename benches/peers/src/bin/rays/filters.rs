//! What a filter costs: one that accepts every hit, and an alpha test beside Embree's.

use kousa_kit::forest::GROUND;
use kousa_kit::layout::Layout;
use kousa_peers::embree::{Device, Mode, Scene};
use kousa_peers::harness::Bench;
use kousa_peers::harness::ours::Filter;
use kousa_peers::harness::table::Table;

use crate::tracing::{QUALITIES, scene_row};
use crate::variants::time_row;

/// A mesh's batches take no filter, so they are traced in a scene of one instance.
pub fn accepting_all(bench: &Bench) {
    let mut table = Table::new("A filter that accepts all, beside no filter");
    let (filter, size) = (Filter::accepting_all(), bench.batch());
    for stage in bench.meshes() {
        let mesh = &stage.meshes(bench)[0];
        let scene = bench.builds[0].scene(&[mesh.unmoved()]);
        for work in stage.frame(bench) {
            let plain = [mesh.trace(&work, 1), scene.trace(&work, size, None)];
            let filtered = [
                mesh.trace_accepting_all(&work),
                scene.trace(&work, size, Some(&filter)),
            ];
            table.add(time_row(bench, [&stage.name, work.name], filtered, plain));
        }
    }
    for stage in bench.scenes() {
        let scene = &stage.scenes(bench)[0];
        for work in stage.frame(bench) {
            let [filtered, plain] = [Some(&filter), None]
                .map(|filter| [1, size].map(|per_call| scene.trace(&work, per_call, filter)));
            table.add(time_row(bench, [&stage.name, work.name], filtered, plain));
        }
    }
    table.finish();
}

/// In the forest all plants are cut out, and in the interior one part in 16. The rest is opaque.
pub fn foliage(bench: &Bench) {
    let mut table = Table::new("An alpha test that rejects half");
    for name in &bench.options.scenes {
        let is_cut_out: fn(usize) -> bool = match name.as_str() {
            "forest" => |part| part != GROUND,
            "interior" => |part| part % 16 == 15,
            _ => continue,
        };
        let stage = bench.stage(name);
        let layout = stage.layout();
        let opaque = Vec::from_iter(layout.instances.iter().map(|&(part, _)| !is_cut_out(part)));
        let filter = Filter::alpha_test(&opaque);
        let scenes = Vec::from_iter(
            bench
                .builds
                .iter()
                .map(|build| build.scene_of(layout, &opaque)),
        );
        let peer = |device, mode| with_cut_outs(device, layout, mode, is_cut_out);
        let embree = QUALITIES.map(|mode| bench.races(mode).then(|| peer(&bench.embree, mode)));
        let drop_in = bench
            .drop_in
            .as_ref()
            .map(|device| peer(device, Mode::Default));
        for work in stage.frame(bench) {
            let ours = |per_call| {
                Vec::from_iter(
                    scenes
                        .iter()
                        .map(|scene| scene.trace(&work, per_call, Some(&filter))),
                )
            };
            let times = bench.race([
                ours(1),
                ours(bench.batch()),
                embree
                    .iter()
                    .flat_map(|scene| work.in_every_way(scene.as_ref()))
                    .collect(),
                work.in_every_way(drop_in.as_ref()),
            ]);
            table.add(scene_row(bench, &stage, &work, &times));
        }
    }
    table.finish();
}

/// Only the parts that are cut out have a filter.
fn with_cut_outs(
    device: &Device,
    layout: &Layout,
    mode: Mode,
    is_cut_out: fn(usize) -> bool,
) -> Scene {
    let parts = layout
        .parts
        .iter()
        .enumerate()
        .map(|(part, obj)| match is_cut_out(part) {
            true => Scene::cut_out(device, obj, mode),
            false => Scene::on(device, obj, mode),
        });
    Scene::of_instances(device, &Vec::from_iter(parts), &layout.instances, mode)
}
