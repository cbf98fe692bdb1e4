//! A geometry, as the host has set it up.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Arc;

use crate::abi::*;
use crate::buffer::{Reader, View};
use crate::device::Device;
use crate::error::{Error, Result, require};
use crate::scene::Scene;
use crate::transform::Transform;
use crate::unlocked::Unlocked;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Triangles,
    Quads,
    User,
    Instance,
    InstanceArray,
    /// It takes buffers and an id, so that a host that never checks goes on. Nothing hits it.
    Unsupported(&'static str),
}

impl Kind {
    pub fn of(geometry_type: u32) -> Result<Self> {
        Ok(match geometry_type {
            GEOMETRY_TYPE_TRIANGLE => Self::Triangles,
            GEOMETRY_TYPE_QUAD => Self::Quads,
            GEOMETRY_TYPE_USER => Self::User,
            GEOMETRY_TYPE_INSTANCE => Self::Instance,
            GEOMETRY_TYPE_INSTANCE_ARRAY => Self::InstanceArray,
            GEOMETRY_TYPE_GRID => Self::Unsupported("grids"),
            GEOMETRY_TYPE_SUBDIVISION => Self::Unsupported("subdivision surfaces"),
            GEOMETRY_TYPE_SPHERE_POINT..=GEOMETRY_TYPE_ORIENTED_DISC_POINT => {
                Self::Unsupported("points")
            }
            GEOMETRY_TYPE_CONE_LINEAR_CURVE..=GEOMETRY_TYPE_FLAT_LINEAR_CURVE
            | GEOMETRY_TYPE_ROUND_BEZIER_CURVE..=GEOMETRY_TYPE_NORMAL_ORIENTED_BEZIER_CURVE
            | GEOMETRY_TYPE_ROUND_BSPLINE_CURVE..=GEOMETRY_TYPE_NORMAL_ORIENTED_BSPLINE_CURVE
            | GEOMETRY_TYPE_ROUND_HERMITE_CURVE..=GEOMETRY_TYPE_NORMAL_ORIENTED_HERMITE_CURVE
            | GEOMETRY_TYPE_ROUND_CATMULL_ROM_CURVE
                ..=GEOMETRY_TYPE_NORMAL_ORIENTED_CATMULL_ROM_CURVE => Self::Unsupported("curves"),
            _ => return Err(Error::Unknown("that is no type of geometry")),
        })
    }

    pub fn is_surface(self) -> bool {
        matches!(self, Self::Triangles | Self::Quads)
    }

    pub fn is_instance(self) -> bool {
        matches!(self, Self::Instance | Self::InstanceArray)
    }

    pub fn is_unsupported(self) -> bool {
        matches!(self, Self::Unsupported(_))
    }
}

pub struct Geometry {
    pub device: Arc<Device>,
    pub state: Unlocked<State>,
}

/// Each pair holds what `rtcIntersect` calls, and then what `rtcOccluded` does.
pub struct State {
    pub kind: Kind,
    pub user: *mut c_void,
    pub filters: [Option<FilterFunction>; 2],
    pub takes_argument_filter: bool,
    pub user_functions: [Option<UserFunction>; 2],
    pub point_function: Option<PointFunction>,
    pub bounds_function: Option<BoundsFunction>,
    pub user_count: u32,
    pub mask: u32,
    pub quality: u32,
    pub is_enabled: bool,
    pub is_committed: bool,
    /// It changes with each commit and each new buffer.
    pub version: u64,
    pub time_steps: u32,
    pub attribute_count: u32,
    /// By type and slot.
    buffers: BTreeMap<(u32, u32), View>,
    pub transform: Transform,
    pub scenes: Vec<Option<Arc<Scene>>>,
}

impl Geometry {
    pub fn new(device: Arc<Device>, kind: Kind) -> Self {
        let state = Unlocked::new(State {
            kind,
            user: std::ptr::null_mut(),
            filters: [None; 2],
            takes_argument_filter: false,
            user_functions: [None; 2],
            point_function: None,
            bounds_function: None,
            user_count: 0,
            mask: 1,
            quality: BUILD_QUALITY_MEDIUM,
            is_enabled: true,
            is_committed: false,
            version: 0,
            time_steps: 1,
            attribute_count: 0,
            buffers: BTreeMap::new(),
            transform: Transform::IDENTITY,
            scenes: Vec::new(),
        });
        Self { device, state }
    }
}

const NO_SLOT: &str = "the geometry has no buffer in that slot";

impl State {
    /// Fails unless this kind of geometry has such a buffer.
    pub fn check_slot(&self, buffer_type: u32, slot: u32) -> Result {
        let slots = match (self.kind, buffer_type) {
            (Kind::Unsupported(_), _) => return Ok(()),
            (Kind::User | Kind::Instance, _) => return Err(Error::WRONG_KIND),
            (_, BUFFER_TYPE_INDEX) => 1,
            (Kind::Triangles | Kind::Quads, BUFFER_TYPE_VERTEX)
            | (Kind::InstanceArray, BUFFER_TYPE_TRANSFORM) => self.time_steps,
            (Kind::Triangles | Kind::Quads, BUFFER_TYPE_VERTEX_ATTRIBUTE) => self.attribute_count,
            _ => {
                return Err(Error::InvalidArgument(
                    "the geometry has no buffer of that type",
                ));
            }
        };
        require(slot < slots, Error::InvalidArgument(NO_SLOT))
    }

    /// Returns the view that it replaces, whose release may call the host.
    pub fn set_buffer(&mut self, buffer_type: u32, slot: u32, view: View) -> Result<Option<View>> {
        if !self.kind.is_unsupported() {
            self.check_buffer(buffer_type, slot, &view)?;
        }
        view.check_range()?;
        // Embree asks for a commit of the geometry only if the number of its primitives changes.
        let sets_count = buffer_type
            == if self.kind.is_surface() {
                BUFFER_TYPE_INDEX
            } else {
                BUFFER_TYPE_TRANSFORM
            };
        self.is_committed &=
            !sets_count || view.items.count == self.reader(buffer_type, slot).count;
        self.version += 1;
        Ok(self.buffers.insert((buffer_type, slot), view))
    }

    /// Of several faults, it names the one that Embree does, with Embree's code.
    fn check_buffer(&self, buffer_type: u32, slot: u32, view: &View) -> Result {
        require(
            view.is_aligned(),
            Error::InvalidOperation("a buffer's items must be aligned to 4 bytes"),
        )?;
        let format = view.items.format;
        let fits = match (self.kind, buffer_type) {
            (Kind::Triangles, BUFFER_TYPE_INDEX) => slot > 0 || format == FORMAT_UINT3,
            (Kind::Quads, BUFFER_TYPE_INDEX) => slot > 0 || format == FORMAT_UINT4,
            (Kind::InstanceArray, BUFFER_TYPE_INDEX) => format == FORMAT_UINT,
            (Kind::InstanceArray, BUFFER_TYPE_TRANSFORM) => {
                Transform::read(format, |_| 0.0).is_ok()
            }
            (Kind::Triangles | Kind::Quads, BUFFER_TYPE_VERTEX) => format == FORMAT_FLOAT3,
            (Kind::Triangles | Kind::Quads, BUFFER_TYPE_VERTEX_ATTRIBUTE) => {
                require(
                    slot < self.attribute_count,
                    Error::InvalidOperation(NO_SLOT),
                )?;
                (FORMAT_FLOAT..=FORMAT_FLOAT16).contains(&format)
            }
            (Kind::Quads, _) => return Err(Error::WRONG_KIND),
            _ => true,
        };
        require(
            fits,
            Error::InvalidOperation("that buffer can't have that format"),
        )?;
        self.check_slot(buffer_type, slot)
    }

    /// Its format is one that [`Self::set_buffer`] takes.
    pub fn buffer(&self, buffer_type: u32, slot: u32) -> Option<&View> {
        self.buffers.get(&(buffer_type, slot))
    }

    /// It has no items if that buffer isn't set.
    pub fn reader(&self, buffer_type: u32, slot: u32) -> Reader<'_> {
        self.buffer(buffer_type, slot)
            .map(View::reader)
            .unwrap_or_default()
    }

    pub fn commit(&mut self) -> Result {
        require(
            !self.kind.is_instance() || !self.scenes.is_empty(),
            Error::InvalidOperation("the instance has no scene"),
        )?;
        if self.kind == Kind::InstanceArray {
            let (indices, transforms) = (
                self.reader(BUFFER_TYPE_INDEX, 0).count,
                self.instance_count(),
            );
            let has_indices = indices == transforms || (indices == 0 && self.scenes.len() == 1);
            require(
                has_indices,
                Error::InvalidOperation(
                    "an array of several scenes needs an index for each transform",
                ),
            )?;
        }
        (self.is_committed, self.version) = (true, self.version + 1);
        Ok(())
    }

    pub fn instance_count(&self) -> usize {
        match self.kind {
            Kind::Instance => 1,
            Kind::InstanceArray => self.reader(BUFFER_TYPE_TRANSFORM, 0).count,
            _ => 0,
        }
    }

    /// The transform of an element of an instance array, or of element 0 of an instance.
    pub fn transform_of(&self, element: usize) -> Result<Transform> {
        require(self.kind.is_instance(), Error::WRONG_KIND)?;
        require(
            element < self.instance_count(),
            Error::InvalidOperation("the geometry has no instance of that number"),
        )?;
        let Some(view) = self.buffer(BUFFER_TYPE_TRANSFORM, 0) else {
            return Ok(self.transform);
        };
        // SAFETY: `read` asks only for words that the format has.
        let number = |place| unsafe { view.reader().get(element, place) }.map_or(f32::NAN, |[x]| x);
        Transform::read(view.items.format, number)
    }

    /// Which of its scenes an element shows.
    pub fn scene_index_of(&self, element: usize) -> usize {
        // SAFETY: an index has at least one word.
        unsafe { self.reader(BUFFER_TYPE_INDEX, 0).get::<u32, 1>(element, 0) }
            .map_or(0, |[index]| index as usize)
    }
}

/// The triangles of a geometry of triangles or quads. A quad is two.
#[derive(Clone, Copy)]
pub struct Faces<'a> {
    indices: Reader<'a>,
    vertices: Reader<'a>,
    are_quads: bool,
}

impl<'a> Faces<'a> {
    pub fn of(state: &'a State) -> Result<Self> {
        require(state.kind.is_surface(), Error::WRONG_KIND)?;
        Ok(Self {
            indices: state.reader(BUFFER_TYPE_INDEX, 0),
            vertices: state.reader(BUFFER_TYPE_VERTEX, 0),
            are_quads: state.kind == Kind::Quads,
        })
    }

    pub fn triangle_count(&self) -> usize {
        self.indices.count << usize::from(self.are_quads)
    }

    /// A quad's triangles are its corners (0, 1, 3) and (2, 3, 1).
    #[inline(always)]
    pub fn vertex_indices(&self, triangle: usize) -> Option<[u32; 3]> {
        // SAFETY: the format of the indices is that of the geometry's kind.
        unsafe {
            if !self.are_quads {
                return self.indices.get(triangle, 0);
            }
            let [a, b, c, d] = self.indices.get(triangle / 2, 0)?;
            Some(if triangle.is_multiple_of(2) {
                [a, b, d]
            } else {
                [c, d, b]
            })
        }
    }

    /// A corner whose index is bad is NaN.
    #[inline(always)]
    pub fn corners(&self, triangle: usize) -> [[f32; 3]; 3] {
        // SAFETY: a vertex has three floats.
        let vertex =
            |index: u32| unsafe { self.vertices.get(index as usize, 0) }.unwrap_or([f32::NAN; 3]);
        let [a, b, c] = self.vertex_indices(triangle).unwrap_or([u32::MAX; 3]);
        [vertex(a), vertex(b), vertex(c)]
    }

    /// As [`Self::corners`], but with a NaN too if the other half of its quad is invalid.
    #[inline(always)]
    pub fn valid_corners(&self, triangle: usize) -> [[f32; 3]; 3] {
        match self.are_quads && !is_valid(&self.corners(triangle ^ 1)[0]) {
            true => [[f32::NAN; 3]; 3],
            false => self.corners(triangle),
        }
    }
}

/// Embree leaves out, with no error, whatever has a coordinate that isn't.
#[inline(always)]
pub fn is_valid(coordinates: &[f32]) -> bool {
    coordinates.iter().all(|x| x.abs() < 1.844e18)
}
