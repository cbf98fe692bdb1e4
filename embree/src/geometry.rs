//! A geometry, as the host has set it up.

use std::ffi::c_void;

use crate::abi::*;
use crate::buffer::{Reader, View};
use crate::device::Device;
use crate::error::{Error, Result, require};
use crate::memory::{Arc, try_box, try_push};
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
    Unsupported(Feature),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    Grids,
    Subdivision,
    Points,
    Curves,
}

impl Feature {
    pub fn name(self) -> &'static str {
        match self {
            Self::Grids => "grids",
            Self::Subdivision => "subdivision surfaces",
            Self::Points => "points",
            Self::Curves => "curves",
        }
    }
}

impl Kind {
    pub fn of(geometry_type: u32) -> Result<Self> {
        Ok(match geometry_type {
            GEOMETRY_TYPE_TRIANGLE => Self::Triangles,
            GEOMETRY_TYPE_QUAD => Self::Quads,
            GEOMETRY_TYPE_USER => Self::User,
            GEOMETRY_TYPE_INSTANCE => Self::Instance,
            GEOMETRY_TYPE_INSTANCE_ARRAY => Self::InstanceArray,
            GEOMETRY_TYPE_GRID => Self::Unsupported(Feature::Grids),
            GEOMETRY_TYPE_SUBDIVISION => Self::Unsupported(Feature::Subdivision),
            GEOMETRY_TYPE_SPHERE_POINT..=GEOMETRY_TYPE_ORIENTED_DISC_POINT => {
                Self::Unsupported(Feature::Points)
            }
            GEOMETRY_TYPE_CONE_LINEAR_CURVE..=GEOMETRY_TYPE_FLAT_LINEAR_CURVE
            | GEOMETRY_TYPE_ROUND_BEZIER_CURVE..=GEOMETRY_TYPE_NORMAL_ORIENTED_BEZIER_CURVE
            | GEOMETRY_TYPE_ROUND_BSPLINE_CURVE..=GEOMETRY_TYPE_NORMAL_ORIENTED_BSPLINE_CURVE
            | GEOMETRY_TYPE_ROUND_HERMITE_CURVE..=GEOMETRY_TYPE_NORMAL_ORIENTED_HERMITE_CURVE
            | GEOMETRY_TYPE_ROUND_CATMULL_ROM_CURVE
                ..=GEOMETRY_TYPE_NORMAL_ORIENTED_CATMULL_ROM_CURVE => {
                Self::Unsupported(Feature::Curves)
            }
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

/// What an instance needs. It is small, since a scene may have millions.
pub struct State {
    pub kind: Kind,
    pub user: *mut c_void,
    pub takes_argument_filter: bool,
    pub mask: u32,
    pub wants_refit: bool,
    pub is_enabled: bool,
    pub is_committed: bool,
    /// Counts the changes that a scene's next commit must take in.
    pub edits: u32,
    pub time_steps: u8,
    pub transform: Transform,
    pub scene: Option<Arc<Scene>>,
    details: Option<Box<Details>>,
}

/// What the other kinds need. Each pair holds what `rtcIntersect` calls, and then what `rtcOccluded` does.
pub struct Details {
    pub filters: [Option<FilterFunction>; 2],
    pub user_functions: [Option<UserFunction>; 2],
    pub point_function: Option<PointFunction>,
    pub bounds_function: Option<BoundsFunction>,
    pub user_count: u32,
    pub attribute_count: u32,
    /// It changes with each commit and each new buffer.
    pub version: u64,
    /// With their types and slots.
    buffers: Vec<([u32; 2], View)>,
    /// Those of an instance array.
    pub scenes: Vec<Option<Arc<Scene>>>,
}

impl Details {
    const NONE: Self = Self {
        filters: [None; 2],
        user_functions: [None; 2],
        point_function: None,
        bounds_function: None,
        user_count: 0,
        attribute_count: 0,
        version: 0,
        buffers: Vec::new(),
        scenes: Vec::new(),
    };
}

impl Geometry {
    pub fn new(device: Arc<Device>, kind: Kind) -> Self {
        let state = Unlocked::new(State {
            kind,
            user: std::ptr::null_mut(),
            takes_argument_filter: false,
            mask: 1,
            wants_refit: false,
            is_enabled: true,
            is_committed: false,
            edits: 0,
            time_steps: 1,
            transform: Transform::IDENTITY,
            scene: None,
            details: None,
        });
        Self { device, state }
    }
}

const NO_SLOT: &str = "the geometry has no buffer in that slot";

impl State {
    #[inline(always)]
    pub fn details(&self) -> &Details {
        self.details.as_deref().unwrap_or(const { &Details::NONE })
    }

    pub fn details_mut(&mut self) -> Result<&mut Details> {
        let details = self
            .details
            .take()
            .map_or_else(|| try_box(Details::NONE), Ok)?;
        Ok(self.details.insert(details))
    }

    pub fn count_edit(&mut self) {
        self.edits = self.edits.wrapping_add(1);
    }

    fn count_version(&mut self) {
        self.count_edit();
        if let Some(details) = &mut self.details {
            details.version += 1;
        }
    }

    /// Those that it instances.
    #[inline]
    pub fn scenes(&self) -> &[Option<Arc<Scene>>] {
        match self.scene {
            Some(_) => std::slice::from_ref(&self.scene),
            None => &self.details().scenes,
        }
    }

    /// Fails unless this kind of geometry has such a buffer.
    pub fn check_slot(&self, buffer_type: u32, slot: u32) -> Result {
        let slots = match (self.kind, buffer_type) {
            (Kind::Unsupported(_), _) => return Ok(()),
            (Kind::User | Kind::Instance, _) => return Err(Error::WRONG_KIND),
            (_, BUFFER_TYPE_INDEX) => 1,
            (Kind::Triangles | Kind::Quads, BUFFER_TYPE_VERTEX)
            | (Kind::InstanceArray, BUFFER_TYPE_TRANSFORM) => self.time_steps.into(),
            (Kind::Triangles | Kind::Quads, BUFFER_TYPE_VERTEX_ATTRIBUTE) => {
                self.details().attribute_count
            }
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
        self.count_version();
        let (buffers, place) = (&mut self.details_mut()?.buffers, [buffer_type, slot]);
        match buffers.iter_mut().find(|(own, _)| *own == place) {
            Some((_, old)) => Ok(Some(std::mem::replace(old, view))),
            None => try_push(buffers, (place, view)).map(|()| None),
        }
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
                    slot < self.details().attribute_count,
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
    #[inline]
    pub fn buffer(&self, buffer_type: u32, slot: u32) -> Option<&View> {
        let mut buffers = self.details().buffers.iter();
        buffers.find_map(|(place, view)| (*place == [buffer_type, slot]).then_some(view))
    }

    /// It has no items if that buffer isn't set.
    #[inline]
    pub fn reader(&self, buffer_type: u32, slot: u32) -> Reader<'_> {
        self.buffer(buffer_type, slot)
            .map(View::reader)
            .unwrap_or_default()
    }

    pub fn commit(&mut self) -> Result {
        require(
            !self.kind.is_instance() || !self.scenes().is_empty(),
            Error::InvalidOperation("the instance has no scene"),
        )?;
        if self.kind == Kind::InstanceArray {
            let (indices, transforms) = (
                self.reader(BUFFER_TYPE_INDEX, 0).count,
                self.instance_count(),
            );
            let has_indices = indices == transforms || (indices == 0 && self.scenes().len() == 1);
            require(
                has_indices,
                Error::InvalidOperation(
                    "an array of several scenes needs an index for each transform",
                ),
            )?;
        }
        self.is_committed = true;
        self.count_version();
        Ok(())
    }

    #[inline]
    pub fn instance_count(&self) -> usize {
        match self.kind {
            Kind::Instance => 1,
            Kind::InstanceArray => self.reader(BUFFER_TYPE_TRANSFORM, 0).count,
            _ => 0,
        }
    }

    /// The transform of an element of an instance array, or of element 0 of an instance.
    #[inline(always)]
    pub fn transform_of(&self, element: usize) -> Result<Transform> {
        require(self.kind.is_instance(), Error::WRONG_KIND)?;
        require(
            element < self.instance_count(),
            Error::InvalidOperation("the geometry has no instance of that number"),
        )?;
        let Some(view) = self.buffer(BUFFER_TYPE_TRANSFORM, 0) else {
            return Ok(self.transform);
        };
        let reader = view.reader();
        // SAFETY: `read` asks only for words that the format has.
        let number = |place| unsafe { reader.get(element, place) }.map_or(f32::NAN, |[x]| x);
        Transform::read(view.items.format, number)
    }

    /// Which of its scenes an element shows.
    #[inline]
    pub fn scene_index_of(&self, element: usize) -> usize {
        // SAFETY: an index has at least one word.
        unsafe { self.reader(BUFFER_TYPE_INDEX, 0).get::<u32, 1>(element, 0) }
            .map_or(0, |[index]| index as usize)
    }
}
