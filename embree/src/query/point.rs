//! A point query: each primitive within a radius is offered to the host, which may lower the radius.

use std::collections::HashSet;
use std::ffi::c_void;
use std::ops::ControlFlow;

use kousa::Bvh;
use kousa::unstable::{Target, instances_near, triangles_near};

use crate::abi::*;
use crate::commit::{Placed, Primitive, Snapshot};
use crate::scene::Scene;
use crate::transform::{Point, Transform};

/// Says whether a callback has changed the query.
///
/// # Safety
/// `query` and `context` are valid, and `function` takes `user`.
pub unsafe fn find_near(
    scene: &Scene,
    snapshot: &Snapshot,
    query: *mut f32,
    context: *mut PointContext,
    function: Option<PointFunction>,
    user: *mut c_void,
) -> bool {
    // SAFETY: the same contract.
    let (point, depth) = unsafe {
        (
            query.cast::<[f32; 3]>().read().map(f64::from),
            (*context).depth,
        )
    };
    let mut search = Search {
        query,
        context,
        function,
        user,
        point,
        has_changed: false,
    };
    if depth >= MAX_INSTANCE_LEVEL_COUNT {
        // The host has entered an instance of its own making, and the context has room for no other.
        // SAFETY: as above.
        let matrix = unsafe { (*context).to_instance };
        if let Ok(to_instance) =
            Transform::read(FORMAT_FLOAT4X4_COLUMN_MAJOR, |place| matrix[place])
        {
            let space = Space::new(point, &to_instance.widened());
            search.in_triangles(snapshot, space);
            search.in_boxes(snapshot, space);
        }
        return search.has_changed;
    }
    let world = Space {
        point,
        stretch: 1.0,
        similarity_scale: 1.0,
    };
    search.in_triangles(snapshot, world);
    search.in_boxes(snapshot, world);
    let instances = &snapshot.instances;
    if let Target::Scene(target) = &snapshot.target {
        instances_near(target, search.ball(world), &mut |index, radius| {
            if let Some(placed) = instances.placed.get(index as usize) {
                search.inside(
                    instances.child(placed),
                    placed,
                    placed.transform(scene),
                    Search::in_triangles,
                );
                *radius = search.ball(world).1;
            }
        });
    }
    if let Some((bvh, places)) = &instances.with_boxes {
        search.each_box(bvh, world, |search, index| {
            let placed = &instances.placed[places[index as usize] as usize];
            search.inside(
                instances.child(placed),
                placed,
                placed.transform(scene),
                Search::in_boxes,
            );
        });
    }
    search.has_changed
}

/// The point in the coordinates of one scene.
#[derive(Clone, Copy)]
struct Space {
    point: Point,
    /// No length there is more than this many times its length in the world.
    stretch: f64,
    similarity_scale: f32,
}

impl Space {
    fn new(in_world: Point, to_instance: &Transform<f64>) -> Self {
        let (stretch, scale) = to_instance.stretch();
        Self {
            point: to_instance.apply(in_world),
            stretch: stretch * (1.0 + 1e-6),
            similarity_scale: scale as f32,
        }
    }
}

/// Its pointers are valid. Callbacks write through them, so they are never borrowed.
struct Search {
    query: *mut f32,
    context: *mut PointContext,
    function: Option<PointFunction>,
    user: *mut c_void,
    point: Point,
    has_changed: bool,
}

impl Search {
    #[inline(always)]
    fn ball(&self, space: Space) -> (Point, f64) {
        // SAFETY: the query is valid.
        let radius = unsafe { self.query.add(row::RADIUS).read() };
        (space.point, f64::from(radius) * space.stretch)
    }

    fn in_triangles(&mut self, owner: &Snapshot, space: Space) {
        let mut offered_quads = HashSet::new();
        triangles_near(
            &owner.surfaces.mesh,
            self.ball(space),
            &mut |number, radius| {
                let primitive = owner.surfaces.parts.primitive(number);
                // Without the memory to note a quad, it may be offered twice.
                if !primitive.is_quad
                    || offered_quads.try_reserve(1).is_err()
                    || offered_quads.insert(number - u32::from(primitive.is_second_half))
                {
                    self.offer(primitive, space);
                    *radius = self.ball(space).1;
                }
            },
        );
    }

    fn in_boxes(&mut self, owner: &Snapshot, space: Space) {
        if let Some(boxes) = &owner.boxes {
            self.each_box(&boxes.bvh, space, |search, index| {
                let primitive = boxes
                    .primitive(index)
                    .unwrap_or_else(|number| owner.surfaces.parts.primitive(number));
                search.offer(primitive, space);
            });
        }
    }

    fn each_box(&mut self, bvh: &Bvh, space: Space, mut visit: impl FnMut(&mut Self, u32)) {
        let (point, radius) = self.ball(space);
        bvh.near(point, radius, |index, radius| {
            visit(self, index);
            *radius = self.ball(space).1;
            ControlFlow::Continue(())
        });
    }

    /// Runs `job` on an instance's scene, with a context that describes the instance.
    fn inside(
        &mut self,
        child: &Snapshot,
        placed: &Placed,
        to_world: Transform,
        job: fn(&mut Self, &Snapshot, Space),
    ) {
        let to_instance = to_world.widened().inverse();
        let entered = PointContext {
            to_instance: to_instance.narrowed().matrix(),
            to_world: to_world.matrix(),
            instance: placed.names.instance,
            element: placed.names.element,
            depth: 1,
        };
        // SAFETY: the context is valid.
        unsafe { self.context.write(entered) };
        job(self, child, Space::new(self.point, &to_instance));
        let left = PointContext {
            instance: INVALID_GEOMETRY_ID,
            element: INVALID_GEOMETRY_ID,
            depth: 0,
            ..entered
        };
        // SAFETY: as above.
        unsafe { self.context.write(left) };
    }

    #[inline(always)]
    fn offer(&mut self, primitive: Primitive<'_>, space: Space) {
        let mut arguments = PointArguments {
            query: self.query,
            user: self.user,
            primitive: primitive.id,
            geometry: primitive.attached.id,
            context: self.context,
            similarity_scale: space.similarity_scale,
        };
        for function in [
            self.function,
            primitive.attached.state().details().point_function,
        ]
        .into_iter()
        .flatten()
        {
            // SAFETY: the host's own function, with the arguments that Embree's manual describes.
            self.has_changed |= unsafe { function(&raw mut arguments) };
        }
    }
}
