//! A tile at a leaf of triangles.

use wide::bytemuck::cast;
use wide::{i16x8, u16x8};

use super::lanes::RayLanes;
use super::state::{Nearest, State, Tile};
use crate::bvh::{Bundle, LeafRef, SlabLanes, TILE, TileVisitor, Tree, groups, lanes_of};
use crate::geometry::{Axis, Crossings, LEAF, Leaf, PlacedMesh, Silhouettes, Spread, WorldRay};
use crate::query::walk::{InstanceKey, MeshRay};
use crate::ray::{CULL_BACK, CULL_FRONT};
use crate::simd::{
    Lanes, QuadOps, Wide, Words, afresh, align_frame, bits_of, places_of, set_bits, set_lanes,
};
use crate::{Each, NO_ID};

/// For each ray of a group, the instances of the ids that it skips.
pub(super) type SkipInstances<V, const N: usize> = [Words<V, N>; 2];

/// The instance that a tile has entered.
#[derive(Clone, Copy)]
pub(super) struct Inside<'s, 'a, V, const N: usize> {
    pub(super) placed: LeafRef<'a, PlacedMesh<'a>>,
    /// For each group.
    pub(super) skip_instances: &'s [SkipInstances<V, N>],
}

/// A bundle's rays in a mesh.
#[derive(Clone, Copy)]
struct InMesh<'s, 'a, V, const N: usize> {
    lanes: &'s [RayLanes<V>],
    /// Those of their shear.
    axes: [Axis; 3],
    inside: Option<Inside<'s, 'a, V, N>>,
    instance: InstanceKey,
    /// Whether any culls or skips.
    has_options: bool,
}

struct TriangleVisitor<'s, 't, 'a, I: Wide<N>, const N: usize, const ANY: bool> {
    tile: &'s mut Tile<'t, 'a, I, N>,
    in_mesh: InMesh<'s, 'a, I::F32, N>,
    /// Whether a filter is to be asked.
    is_filtered: bool,
    rays: u64,
    /// It is worked out at the first leaf.
    spread: Option<Spread>,
    pairs: &'s mut Pairs,
}

/// What testing a ray again costs, in lanes of box tests.
const RETEST_COST: i64 = 96;

/// The most groups in a tile.
const GROUPS: usize = TILE / 4;

/// Pairs of a group and a triangle of a leaf, each named by `group * LEAF + lane`.
struct Pairs {
    /// For each, the rays that may hit the triangle and haven't been settled.
    rays: [u16; GROUPS * LEAF],
    /// Those that have any such ray, in order.
    list: [u8; GROUPS * LEAF],
}

/// Traces a tile's rays, which `lanes` has in a mesh's space, through that mesh.
#[inline(always)]
pub(super) fn trace<'a, I: Wide<N>, const N: usize, const ANY: bool>(
    tile: &mut Tile<'_, 'a, I, N>,
    lanes: &[RayLanes<I::F32>],
    mut members: Bundle,
    tree: Tree<'a, Leaf>,
    inside: Option<Inside<'_, 'a, I::F32, N>>,
) {
    outlined!(tile.isa, {
        let placed = inside.map(|inside| inside.placed);
        let instance = placed.map(InstanceKey::of).unwrap_or_default();
        let is_filtered = tile.batch.filter.is_some() && placed.is_none_or(|mesh| !mesh.is_opaque);
        let pairs = &mut Pairs {
            rays: [0; _],
            list: [0; _],
        };
        while let Some((bundle, octant, axes)) = members.split_off(lanes) {
            let in_mesh = InMesh {
                lanes,
                axes,
                inside,
                instance,
                has_options: tile.has_options,
            };
            let visitor = &mut TriangleVisitor::<I, N, ANY> {
                tile,
                in_mesh,
                is_filtered,
                rays: bundle.rays,
                spread: None,
                pairs,
            };
            let gain = tree.trace_tile::<I, N, ANY>(bundle, octant, visitor);
            tile.gain += gain;
        }
    });
}

impl<'a, I: Wide<N>, const N: usize, const ANY: bool> TileVisitor<'a, Leaf, I::F32>
    for TriangleVisitor<'_, '_, 'a, I, N, ANY>
{
    #[inline(always)]
    fn group(&self, group: usize) -> (&SlabLanes<I::F32>, I::F32) {
        (&self.in_mesh.lanes[group].slabs, self.tile.t_max(group))
    }

    #[inline(always)]
    fn visit(&mut self, leaf: LeafRef<'a, Leaf>, rays: u64) -> u64 {
        self.tile.fetch_ahead(4);
        let count = self.find_pairs(&leaf, rays);
        if count == 0 {
            return self.tile.found;
        }
        let (in_mesh, tile, pairs) = (self.in_mesh, &mut *self.tile, &mut *self.pairs);
        // The rays that have to visit the leaf alone.
        let mut doubts = 0;
        if self.is_filtered {
            doubts = in_mesh.test_with_filter(tile, leaf, pairs, count);
        } else {
            let (states, mut found) = (&mut *tile.states, 0);
            for &pair in &pairs.list[..count] {
                let pair = usize::from(pair) % pairs.rays.len();
                let (group, state) = (pair / LEAF, &mut states[pair / LEAF]);
                let (open, hits, new) = in_mesh.test::<ANY>(state, leaf, pair, pairs.rays[pair]);
                pairs.rays[pair] = (open & !hits) as u16;
                doubts |= u64::from(open & !hits) << (group * N);
                found |= u64::from(hits) << (group * N);
                // Sixteen lanes have masked stores, which cost less than a branch.
                if !ANY && (N == 16 || hits != 0) {
                    state.nearest.take(hits, &new);
                }
            }
            (tile.found, tile.found_alone) = (tile.found | found, tile.found_alone & !found);
        }
        doubts &= !if ANY { tile.found } else { 0 };
        if doubts != 0 {
            let placed = in_mesh.inside.map(|inside| inside.placed);
            retest(tile, placed, leaf, doubts, pairs);
        }
        self.tile.found
    }
}

impl<I: Wide<N>, const N: usize, const ANY: bool> TriangleVisitor<'_, '_, '_, I, N, ANY> {
    /// Whether a group meets a triangle can't be predicted, so that is first found for all. Returns the
    /// length of the list.
    #[inline(always)]
    fn find_pairs(&mut self, leaf: &Leaf, rays: u64) -> usize {
        let (InMesh { lanes, axes, .. }, all) = (self.in_mesh, self.rays);
        let of_group =
            inlined!(|k: usize| (lanes[k].shear(axes), lanes[k].slack, lanes_of::<N>(all, k)));
        let spread = match &self.spread {
            Some(spread) => spread,
            None => self.spread.insert(Spread::of(groups::<N>(all), of_group)),
        };
        let silhouettes = Silhouettes::new::<I>(leaf, axes, spread);
        let used = leaf.used::<I>([NO_ID; 2]);
        // The lines must stay in memory, where a load puts one in every lane.
        let silhouettes = std::hint::black_box(&silhouettes);
        let (pairs, mut count) = (&mut *self.pairs, 0);
        for group in groups::<N>(rays) {
            count!(TileLeaf);
            let anchor = silhouettes.anchor.each(I::F32::splat);
            let [[x, y, _]] = lanes[group].shear(axes).apply([anchor]);
            let one = inlined!(|k: usize| u64::from(silhouettes.missed(k, [x, y])) << (k % 4 * 16));
            let missed = each!([0, 4], |k| one(k) | one(k + 1) | one(k + 2) | one(k + 3));
            let open = u16x8::splat(lanes_of::<N>(rays, group) as u16) & !cast::<_, u16x8>(missed);
            pairs.rays[group * LEAF..][..LEAF].copy_from_slice(open.as_array());
            let met = !cast::<_, i16x8>(open).simd_eq(i16x8::splat(0)).to_bitmask();
            let first = u64::from_ne_bytes([(group * LEAF) as u8; LEAF]);
            let named = u64::from_ne_bytes(places_of(met & used)) + first;
            pairs.list[count..][..LEAF].copy_from_slice(&named.to_ne_bytes());
            count += (met & used).count_ones() as usize;
        }
        count
    }
}

impl<V: QuadOps<N>, const N: usize> InMesh<'_, '_, V, N> {
    /// Returns those of a pair's rays that may hit, those that surely have a new nearest hit, and that hit.
    #[inline(always)]
    fn test<const ANY: bool>(
        &self,
        state: &State<V, N>,
        leaf: LeafRef<'_, Leaf>,
        pair: usize,
        rays: u16,
    ) -> (u32, u32, Nearest<V, N>) {
        let (group, lane) = (pair / LEAF, pair % LEAF);
        let own = inlined!(|row: &[f32; LEAF]| V::splat(row[lane]));
        let look = inlined!(|lanes: &RayLanes<V>, closely: bool| {
            let shear = lanes.shear(self.axes);
            let mut weights = shear.weigh(&leaf, self.axes, own);
            weights.met &= u32::from(rays);
            let range = [state.t_min, state.t_max, state.nearest.latest];
            shear.look(&weights, range, closely)
        });
        let (mut found, rough) = look(&self.lanes[group], false);
        // Any sure hit will do, however rough its `t`.
        if rough & !if ANY { found.sure } else { 0 } != 0 {
            // Testing anew spares the usual case the registers of a second look.
            found = look(afresh(&self.lanes[group]), true).0;
        }
        let mut open = found.open;
        if self.has_options {
            open &= !self.ignoring(state, group, leaf.ids[lane], &found);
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
            corners: each!(|k| [own(&x[k]), own(&y[k]), own(&z[k])]),
        };
        (open, hits, new)
    }

    /// Shows the filter each ray's hits in a leaf, nearest first, until it takes one. Returns the rays in doubt.
    #[inline(never)]
    fn test_with_filter<I: Wide<N, F32 = V>>(
        self,
        tile: &mut Tile<'_, '_, I, N>,
        leaf: LeafRef<'_, Leaf>,
        Pairs { rays, list }: &mut Pairs,
        count: usize,
    ) -> u64 {
        entered!(tile.isa, {
            align_frame();
            let (group_of, mut doubts) = (|pair: u8| usize::from(pair) / LEAF, 0);
            for pairs in list[..count].chunk_by(|&a, &b| group_of(a) == group_of(b)) {
                let (group, mut waiting) = (group_of(pairs[0]), u16::MAX);
                while waiting != 0 {
                    let (mut state, [mut sure, mut unsure]) = (tile.states[group], [0; 2]);
                    for pair in pairs.iter().map(|&pair| usize::from(pair)) {
                        let (open, hits, new) =
                            self.test::<false>(&state, leaf, pair, rays[pair] & waiting);
                        (sure, unsure) = (sure | hits, unsure | open & !hits);
                        state.nearest.take(hits, &new);
                    }
                    let mut refused = 0;
                    if sure & !unsure != 0 {
                        let [shown, accepted] =
                            tile.ask_filter(group, &state.nearest, sure & !unsure);
                        tile.found |= u64::from(accepted) << (group * N);
                        tile.found_alone &= !(u64::from(accepted) << (group * N));
                        tile.states[group].nearest.take(accepted, &state.nearest);
                        (unsure, refused) = (unsure | sure & !shown, shown & !accepted);
                    }
                    doubts |= u64::from(unsure) << (group * N);
                    for ray in set_lanes(refused) {
                        let lane = usize::from(state.nearest.address(ray).lane);
                        rays[group * LEAF + lane] &= !(1 << ray);
                    }
                    let open = |all, &pair| all | rays[usize::from(pair)];
                    waiting = pairs.iter().fold(0, open) & refused as u16;
                }
            }
            doubts
        })
    }

    /// The rays of a group that skip a triangle, or that surely hit a side that they cull.
    #[inline(always)]
    fn ignoring(&self, state: &State<V, N>, group: usize, id: u32, found: &Crossings<V>) -> u32 {
        let ([flags, skip_ids @ ..], index) = (state.options, self.instance.index);
        let skips = inlined!(|k: usize| match self.inside {
            Some(inside) => skip_ids[k].is(id) & inside.skip_instances[group][k].is(index),
            None => skip_ids[k].is(id),
        });
        let fronts = found.facing.signs();
        let culls = inlined!(|flag: u32| !flags.lacks(flag).bits());
        (skips(0) | skips(1)).bits()
            | found.sure & (fronts & culls(CULL_FRONT) | !fronts & culls(CULL_BACK))
    }
}

/// Lets each of these rays visit, alone, the triangles of a leaf that it is in doubt about.
#[inline(never)]
fn retest<I: Wide<N>, const N: usize>(
    tile: &mut Tile<'_, '_, I, N>,
    placed: Option<LeafRef<'_, PlacedMesh<'_>>>,
    leaf: LeafRef<'_, Leaf>,
    rays: u64,
    pairs: &Pairs,
) {
    let (isa, any) = (tile.isa, tile.batch.query.any);
    let instance = placed.map_or(InstanceKey::default(), InstanceKey::of);
    entered!(isa, {
        for ray in set_bits(rays) {
            count!(Alone);
            tile.gain -= RETEST_COST;
            let in_doubt = &pairs.rays[ray / N * LEAF..];
            let among = bits_of(LEAF, |lane| in_doubt[lane] >> (ray % N) & 1 != 0);
            tile.alone(
                ray,
                #[inline(always)]
                |search, entered, query, mut t_max| {
                    let rounded = match placed.filter(|placed| placed.is_moved) {
                        Some(placed) => placed.enter::<I>(&WorldRay::new::<I>(*entered)),
                        None => Some(entered.rounded),
                    };
                    let Some(ray) = rounded else {
                        let leaf = (leaf.index() as usize, leaf.get());
                        return instance.decide(leaf, among, search, query);
                    };
                    let in_mesh = MeshRay::new::<I>(&ray, entered.map, instance);
                    let found = in_mesh.look(isa, &in_mesh.weigh(isa, &leaf, among), t_max, false);
                    in_mesh.consider::<I>(leaf, &found, search, query, &mut t_max, any)
                },
            );
        }
    });
}
