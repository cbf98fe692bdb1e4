//! A tile at a leaf of triangles.

use std::mem::MaybeUninit;

use super::lanes::{Members, RayLanes};
use super::state::{Nearest, Tile};
use crate::NO_ID;
use crate::array::Each;
use crate::bvh::traverse::{SlabLanes, TILE, TileVisitor, groups, lanes_of};
use crate::bvh::{LeafRef, Tree};
use crate::geometry::{Axis, Crossings, LEAF, Leaf, PlacedMesh, Silhouettes, Spread, WorldRay};
use crate::query::walk::{InstanceKey, MeshRay};
use crate::ray::{CULL_BACK, CULL_FRONT};
use crate::simd::{Lanes, Wide, Words, set_bits, set_lanes};
use crate::work::{self, Step};

/// For each ray of a group, the instances of the ids that it skips.
pub(super) type SkipInstances<V, const N: usize> = [Words<V, N>; 2];

/// The instance that a tile has entered.
#[derive(Clone, Copy)]
pub(super) struct Inside<'s, 'a, V, const N: usize> {
    pub(super) placed: LeafRef<'a, PlacedMesh<'a>>,
    /// For each group.
    pub(super) skip_instances: &'s [SkipInstances<V, N>],
}

struct Triangles<'s, 't, 'a, 'b, I: Wide<N>, const N: usize, const ANY: bool> {
    tile: &'s mut Tile<'t, 'a, 'b, I, N>,
    lanes: &'s [RayLanes<I::F32>],
    inside: Option<Inside<'s, 'a, I::F32, N>>,
    instance: InstanceKey,
    /// Whether a filter is to be asked.
    is_filtered: bool,
    /// The bundle's rays, and the axes of their shear.
    rays: u64,
    axes: [Axis; 3],
    /// It is worked out at the first leaf.
    spread: Option<Spread>,
}

/// A triangle, and the rays of a group that may hit it.
#[derive(Clone, Copy, Default)]
struct Pair {
    rays: u16,
    group: u8,
    lane: u8,
}

/// Traces a tile's rays, which `lanes` has in a mesh's space, through that mesh.
#[inline(always)]
pub(super) fn trace<'a, I: Wide<N>, const N: usize, const ANY: bool>(
    tile: &mut Tile<'_, 'a, '_, I, N>,
    lanes: &[RayLanes<I::F32>],
    mut members: Members,
    tree: Tree<'a, Leaf>,
    inside: Option<Inside<'_, 'a, I::F32, N>>,
) {
    outlined!(tile.isa, {
        let instance = inside.map_or(InstanceKey::default(), |inside| {
            InstanceKey::of(inside.placed)
        });
        let is_filtered =
            tile.batch.filter.is_some() && inside.is_none_or(|inside| !inside.placed.is_opaque);
        while let Some((bundle, axes)) = members.next_bundle(lanes) {
            let rays = bundle.rays;
            let visitor = &mut Triangles::<I, N, ANY> {
                tile,
                lanes,
                inside,
                instance,
                is_filtered,
                rays,
                axes,
                spread: None,
            };
            let cost = tree.trace_tile::<I, N, ANY>(bundle, visitor);
            tile.cost += cost;
        }
    });
}

impl<'a, I: Wide<N>, const N: usize, const ANY: bool> TileVisitor<'a, Leaf, I::F32>
    for Triangles<'_, '_, 'a, '_, I, N, ANY>
{
    #[inline(always)]
    fn group(&self, group: usize) -> (&SlabLanes<I::F32>, I::F32) {
        (
            &self.lanes[group].slabs,
            self.tile.states[group].nearest.latest,
        )
    }

    #[inline(always)]
    fn visit(&mut self, leaf: LeafRef<'a, Leaf>, rays: u64) -> u64 {
        self.tile.fetch_ahead(4);
        let mut room = [MaybeUninit::uninit(); LEAF * TILE / 4];
        let pairs = self.pairs(&leaf, rays, &mut room);
        if pairs.is_empty() {
            return self.tile.found;
        }
        // For each triangle, the rays that have to visit it alone.
        let mut in_doubt = [0_u64; LEAF];
        if self.is_filtered {
            let this = &mut *self;
            in_doubt = outlined!(this.tile.isa, this.test_with_filter(leaf, pairs));
        } else {
            for &pair in pairs {
                let (group, lane) = (usize::from(pair.group), usize::from(pair.lane) % LEAF);
                let (open, hits, new) = self.test(leaf, pair);
                let placed = u64::from(hits) << (group * N);
                in_doubt[lane] |= u64::from(open & !hits) << (group * N);
                self.tile.found |= placed;
                // Sixteen lanes have masked stores, which cost less than a branch.
                if !ANY && (N == 16 || hits != 0) {
                    self.tile.found_alone &= !placed;
                    self.tile.states[group].nearest.take(hits, &new);
                }
            }
        }
        let doubts = in_doubt.iter().fold(0, |all, rays| all | rays)
            & !if ANY { self.tile.found } else { 0 };
        if doubts != 0 {
            let (tile, placed) = (&mut *self.tile, self.inside.map(|inside| inside.placed));
            outlined!(
                tile.isa,
                retest::<I, N, ANY>(tile, placed, leaf, doubts, in_doubt)
            );
        }
        self.tile.found
    }
}

impl<I: Wide<N>, const N: usize, const ANY: bool> Triangles<'_, '_, '_, '_, I, N, ANY> {
    /// Whether a group meets a triangle can't be predicted, so that is first found for all.
    #[inline(always)]
    fn pairs<'r>(
        &mut self,
        leaf: &Leaf,
        rays: u64,
        room: &'r mut [MaybeUninit<Pair>; LEAF * TILE / 4],
    ) -> &'r [Pair] {
        let (lanes, axes, members) = (self.lanes, self.axes, self.rays);
        let spread = match &self.spread {
            Some(spread) => spread,
            None => {
                let of_group = inlined!(|group: usize| (
                    lanes[group].shear(axes),
                    lanes[group].slack,
                    lanes_of::<N>(members, group)
                ));
                self.spread
                    .insert(Spread::of(groups::<N>(members), of_group))
            }
        };
        let (silhouettes, used) = (
            Silhouettes::new::<I>(leaf, axes, spread),
            leaf.used::<I>([NO_ID; 2]),
        );
        // The lines must stay in memory, where a load puts one in every lane.
        let silhouettes = std::hint::black_box(&silhouettes);
        let mut pairs = crate::array::List::new(room);
        for group in groups::<N>(rays) {
            work::count(Step::TileLeaf);
            let [[x, y, _]] = lanes[group]
                .shear(axes)
                .apply([silhouettes.anchor.each(I::F32::splat)]);
            for lane in 0..LEAF {
                let rays = lanes_of::<N>(rays, group) & !silhouettes.missed(lane, [x, y]);
                let pair = Pair {
                    rays: rays as u16,
                    group: group as u8,
                    lane: lane as u8,
                };
                pairs.push_if((rays != 0) & (used >> lane & 1 != 0), pair);
            }
        }
        pairs.into_slice()
    }

    /// Returns the pair's rays that may hit, those that surely have a new nearest hit, and that hit.
    #[inline(always)]
    fn test(&self, leaf: LeafRef<'_, Leaf>, pair: Pair) -> (u32, u32, Nearest<I::F32, N>) {
        let (group, lane) = (usize::from(pair.group), usize::from(pair.lane) % LEAF);
        let (shear, state) = (self.lanes[group].shear(self.axes), &self.tile.states[group]);
        let own = inlined!(|row: &[f32; LEAF]| I::F32::splat(row[lane]));
        let mut weights = shear.weigh(&leaf, self.axes, own);
        weights.met &= u32::from(pair.rays);
        let found = shear.cross(&weights, [state.t_min, state.t_max, state.nearest.latest]);
        let mut open = found.open;
        if self.tile.has_options {
            open &= !self.ignoring(group, leaf.ids[lane], &found);
        }
        let mut hits = open & found.sure;
        if !ANY {
            hits &= found.latest.lt(state.nearest.earliest).bits();
        }
        let [x, y, z] = &leaf.corners;
        let new = Nearest {
            latest: found.latest,
            earliest: found.earliest,
            leaf: Words::splat(leaf.index()),
            details: Words::with_signs(lane as u32, found.facing),
            instance: Words::splat(self.instance.leaf),
            id: Words::splat(leaf.ids[lane]),
            corners: [0, 1, 2].each(inlined!(|k: usize| [own(&x[k]), own(&y[k]), own(&z[k])])),
        };
        (open, hits, new)
    }

    /// Shows the filter each ray's only hit in a leaf. Returns, for each triangle, the rays in doubt.
    #[inline(always)]
    fn test_with_filter(&mut self, leaf: LeafRef<'_, Leaf>, pairs: &[Pair]) -> [u64; LEAF] {
        let (mut in_doubt, mut settled) = ([0; LEAF], 0);
        for pairs in pairs.chunk_by(|a, b| a.group == b.group) {
            let group = usize::from(pairs[0].group);
            let (mut found, [mut once, mut twice, mut sure]) =
                (self.tile.states[group].nearest, [0; 3]);
            for &pair in pairs {
                let (open, hits, new) = self.test(leaf, pair);
                in_doubt[usize::from(pair.lane) % LEAF] |= u64::from(open) << (group * N);
                (once, twice, sure) = (once | open, twice | once & open, sure | hits);
                found.take(hits, &new);
            }
            // A filter sees a leaf's candidates nearest first, so a ray that may have two goes alone.
            if sure & !twice == 0 {
                continue;
            }
            let (report, room) = (
                self.tile.report(group, &found, sure & !twice),
                &mut [MaybeUninit::uninit(); N],
            );
            let (first, hits, mut accepted) =
                (self.tile.batch.next + group * N, report.write(room), 0);
            if let Some(filter) = &mut self.tile.batch.filter {
                for lane in set_lanes(report.hits) {
                    accepted |= u32::from(filter(&hits[lane % N], first + lane)) << lane;
                }
            }
            settled |= u64::from(report.hits) << (group * N);
            self.tile.found |= u64::from(accepted) << (group * N);
            if !ANY {
                self.tile.found_alone &= !(u64::from(accepted) << (group * N));
                self.tile.states[group].nearest.take(accepted, &found);
            }
        }
        in_doubt.each(|rays| rays & !settled)
    }

    /// The rays of a group that skip a triangle, or that surely hit a side that they cull.
    #[inline(always)]
    fn ignoring(&self, group: usize, id: u32, found: &Crossings<I::F32>) -> u32 {
        let state = &self.tile.states[group];
        let skips = inlined!(|k: usize| {
            let is_here = match self.inside {
                Some(inside) => inside.skip_instances[group][k]
                    .is(self.instance.index)
                    .bits(),
                None => u32::MAX,
            };
            state.skip_ids[k].is(id).bits() & is_here
        });
        let (fronts, culls) = (
            found.facing.bits(),
            inlined!(|flag: u32| !state.flags.lacks(flag).bits()),
        );
        skips(0) | skips(1) | found.sure & (fronts & culls(CULL_FRONT) | !fronts & culls(CULL_BACK))
    }
}

/// Lets each of these rays visit, alone, the triangles of a leaf that it is in doubt about.
#[inline(always)]
fn retest<I: Wide<N>, const N: usize, const ANY: bool>(
    tile: &mut Tile<'_, '_, '_, I, N>,
    placed: Option<LeafRef<'_, PlacedMesh<'_>>>,
    leaf: LeafRef<'_, Leaf>,
    rays: u64,
    in_doubt: [u64; LEAF],
) {
    let instance = placed.map_or(InstanceKey::default(), InstanceKey::of);
    for ray in set_bits(rays) {
        work::count(Step::Alone);
        tile.retests += 1;
        let among = (0..LEAF).fold(0, |lanes, lane| {
            lanes | ((in_doubt[lane] >> ray) as u32 & 1) << lane
        });
        tile.alone(
            ray,
            #[inline(always)]
            |search, entered, query, mut t_max| {
                let rounded = match placed.filter(|placed| placed.is_moved) {
                    Some(placed) => placed.enter::<I>(&WorldRay::new::<I>(*entered)),
                    None => Some(entered.rounded),
                };
                match rounded {
                    Some(ray) => MeshRay::new::<I>(&ray, entered.map, instance)
                        .visit::<I, ANY>(leaf, among, search, query, &mut t_max),
                    None => search.decide(
                        query,
                        instance.address(leaf.index() as usize),
                        among & instance.unskipped(&leaf, &search.ray),
                        ANY,
                    ),
                }
            },
        );
    }
}
