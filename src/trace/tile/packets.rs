//! A tile at a leaf of triangles.

use super::{Searches, TileRays};
use crate::array::Each;
use crate::bvh::Child;
use crate::bvh::trace::{Column, Nodes, TileLeaves, groups, lanes_of};
use crate::packet::{Filtered, Pencil, RangeLanes, RayLanes, TriangleLanes, Visitor};
use crate::ray::{Location, Options};
use crate::simd::{Lanes, QuadOps, Wide, set_bits};
use crate::trace::batch::Batch;
use crate::trace::{PlacedMesh, Rows, Target};
use crate::work::{self, Step};

pub(super) struct Packets<'s, 'a, 'b, 'f, I, const N: usize, T, const ANY: bool> {
    pub(super) isa: I,
    pub(super) batch: &'s mut Batch<'a, 'b, 'f, T>,
    pub(super) searches: &'s mut Searches,
    pub(super) rays: &'s TileRays,
    /// A mesh's tree.
    pub(super) nodes: Nodes<'s>,
    /// In a scene, the top-level leaf and what it holds.
    pub(super) instance: (u32, Option<&'s PlacedMesh>),
    /// The rays, and whether they may converge, until the first leaf makes `pencil` of them.
    pub(super) pending: Option<(u64, bool)>,
    pub(super) pencil: Option<Pencil>,
}

impl<I: Wide<N>, const N: usize, T: Target, const ANY: bool> TileLeaves
    for Packets<'_, '_, '_, '_, I, N, T, ANY>
{
    #[inline(always)]
    fn t_max(&self) -> &Column {
        &self.searches.nearest.latest
    }

    #[inline(always)]
    fn fetch_ahead(&mut self) {
        self.searches.upcoming.fetch_some();
    }

    #[inline(always)]
    fn visit(&mut self, leaf: Child, active: u64) -> u64 {
        if let Some((members, converges)) = self.pending.take() {
            self.pencil = self
                .rays
                .pencil::<I::F32, N>(&self.searches.t_max, members, converges);
        }
        self.test(leaf, active)
    }
}

impl<I: Wide<N>, const N: usize, T: Target, const ANY: bool> Packets<'_, '_, '_, '_, I, N, T, ANY> {
    #[inline(always)]
    fn test(&mut self, leaf: Child, active: u64) -> u64 {
        // SAFETY: the traversal gives only leaves of its tree, which is a mesh's.
        let (rows, rays) = (unsafe { self.nodes.leaf::<Rows>(leaf) }, self.rays);
        // A filter must see each hit, and some instances' normals take more work.
        let trusts_lanes = self.batch.accept.is_none()
            && (ANY || self.instance.1.is_none_or(PlacedMesh::has_quick_normals));
        let weigh = inlined!(|group: usize, lane: usize| {
            let get = inlined!(|column: &Column| column.get::<I::F32, N>(group));
            let ([ox, oy, oz], [dx, dy, dz]) = (&rays.origin, &rays.direction);
            let lanes = RayLanes::new(
                [get(ox), get(oy), get(oz)],
                [get(dx), get(dy), get(dz)],
                get(&rays.slack),
            );
            let triangle = TriangleLanes::new(inlined!(|k| I::F32::splat(rows.row(k)[lane])));
            let weights = lanes.weigh(&triangle);
            (lanes, triangle, weights)
        });
        // Whether a group meets a triangle can't be predicted, so that is first found for all.
        let pairs = if let Some(pencil) = &self.pencil
            && let Some(wedges) = &pencil.wedges::<I::F32x4>(rows)
        {
            pairs::<N>(
                active,
                inlined!(|group, lane| {
                    let [x, y, z] = &rays.direction;
                    !wedges.missed::<I::F32, N>(lane, [x.get(group), y.get(group), z.get(group)])
                }),
            )
        } else {
            pairs::<N>(active, inlined!(|group, lane| weigh(group, lane).2.met))
        };
        let (mut in_doubt, mut any_doubt) = ([0_u64; 4], 0);
        for pair in set_bits(pairs) {
            let (group, lane, searches) = (pair / N * N, pair % 4, &mut *self.searches);
            let (lanes, triangle, weights) = weigh(group, lane);
            let range = RangeLanes {
                t_min: searches.t_min.get(group),
                t_max: searches.t_max.get(group),
                current_t_max: searches.nearest.latest.get(group),
                shift: if T::INSTANCED {
                    rays.shift.get(group)
                } else {
                    I::F32::splat(-0.0)
                },
                t_slack: rays.t_slack.get(group),
            };
            let found = lanes.filter(&triangle, &weights, &range);
            let mut open = found.open & lanes_of::<N>(active, group);
            if searches.skipping | searches.culling[0] | searches.culling[1] != 0 {
                let (id, fronts) = (
                    I::F32::splat(f32::from_bits(rows.id(lane))),
                    found.facing.bits(),
                );
                let skipped =
                    id.same_bits(rays.skips[0].get(group)) | id.same_bits(rays.skips[1].get(group));
                let [backs_culled, fronts_culled] =
                    searches.culling.each(|rays| lanes_of::<N>(rays, group));
                open &= !(skipped.bits()
                    | found.sure & (fronts & fronts_culled | !fronts & backs_culled));
            }
            let mut hits = if trusts_lanes { open & found.sure } else { 0 };
            if !ANY {
                hits &= (found.t + found.error)
                    .lt(searches.nearest.earliest.get(group))
                    .bits();
                // Sixteen lanes have masked stores, which cost less than a branch.
                if N == 16 || hits != 0 {
                    self.keep(group, hits, &found, (rows, leaf, lane));
                }
            }
            self.searches.found |= u64::from(hits) << group;
            in_doubt[lane] |= u64::from(open & !hits) << group;
            any_doubt |= u64::from(open & !hits) << group;
        }
        let ended = if ANY { self.searches.found } else { 0 };
        if any_doubt & !ended != 0 {
            let Self {
                isa,
                batch,
                searches,
                instance: (instance, _),
                ..
            } = self;
            let (isa, batch, searches) = (*isa, &mut **batch, &mut **searches);
            let packet = (rows, Location::new(*instance, leaf.0 as usize));
            outlined!(
                isa,
                resolve::<I, N, T, ANY>(batch, searches, rays, packet, in_doubt)
            );
        }
        self.searches.found
    }

    /// Makes a triangle the nearest hit of some lanes of a group.
    #[inline(always)]
    fn keep(
        &mut self,
        group: usize,
        hits: u32,
        found: &Filtered<I::F32>,
        (rows, leaf, lane): (&Rows, Child, usize),
    ) {
        let (mask, nearest) = (I::F32::mask(hits), &mut self.searches.nearest);
        let bits = inlined!(|bits: u32| I::F32::splat(f32::from_bits(bits)));
        nearest.latest.update(group, mask, found.t + found.error);
        nearest.earliest.update(group, mask, found.t - found.error);
        nearest.t.update(group, mask, found.t);
        nearest.u.update(group, mask, found.u);
        nearest.v.update(group, mask, found.v);
        nearest.id.update(group, mask, bits(rows.id(lane)));
        nearest.packet.update(group, mask, bits(leaf.0));
        nearest.lane.update(
            group,
            mask,
            (found.facing & I::F32::splat(-0.0)) | bits(lane as u32),
        );
        let mut normal = [
            rows.normal[0][lane],
            rows.normal[1][lane],
            rows.normal[2][lane],
        ];
        if let (true, (leaf, Some(placed))) = (T::INSTANCED, self.instance) {
            normal = placed
                .world_normal(normal.each(f64::from))
                .unwrap_or_default()
                .each(|x| x as f32);
            nearest.instance[0].update(group, mask, bits(leaf));
            nearest.instance[1].update(group, mask, bits(placed.index));
        }
        for (column, part) in nearest.normal.iter_mut().zip(normal) {
            column.update(group, mask, I::F32::splat(part));
        }
        self.searches.apart &= !(u64::from(hits) << group);
    }
}

/// A bit, at the group's place plus the triangle's lane, wherever `met` holds one of the rays.
#[inline(always)]
fn pairs<const N: usize>(rays: u64, met: impl Fn(usize, usize) -> u32) -> u64 {
    let mut pairs = 0;
    for group in groups::<N>(rays) {
        work::count(Step::TilePacket);
        let meets = inlined!(|lane: usize| u64::from(
            met(group, lane) & lanes_of::<N>(rays, group) != 0
        ) << lane);
        pairs |= (meets(0) | meets(1) | meets(2) | meets(3)) << group;
    }
    pairs
}

/// Tests each triangle of a packet against the rays that it left in doubt, one by one.
#[inline(always)]
fn resolve<I: Wide<N>, const N: usize, T: Target, const ANY: bool>(
    batch: &mut Batch<'_, '_, '_, T>,
    searches: &mut Searches,
    rays: &TileRays,
    packet: (&Rows, Location),
    in_doubt: [u64; 4],
) {
    let ended = if ANY { searches.found } else { 0 };
    for ray in set_bits((in_doubt[0] | in_doubt[1] | in_doubt[2] | in_doubt[3]) & !ended) {
        work::count(Step::Alone);
        searches.doubts += 1;
        let among = (0..4).fold(0, |lanes, lane| {
            lanes | ((in_doubt[lane] >> ray) as u32 & 1) << lane
        });
        let (mut search, rounded) = (
            searches.search::<T, ANY>(batch, ray),
            rays.get(searches, ray),
        );
        // The skipped triangles are not among those in doubt.
        let flags = search
            .context
            .ray
            .options()
            .map_or(0, |options| options.flags);
        let options = Options {
            flags,
            skips: [crate::NO_ID; 2],
        };
        let mut visitor = Visitor::<ANY> {
            search: &mut search,
            accept: batch.accept,
            options,
        };
        let (lanes, mut t_max) = (
            RayLanes::<I::F32x4>::broadcast(&rounded),
            searches.nearest.latest.0[ray],
        );
        let ended = visitor.visit((&rounded, &lanes), packet, among, &mut t_max);
        searches.keep(ray, &search, ended);
    }
}
