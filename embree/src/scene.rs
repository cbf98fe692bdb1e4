//! A scene: the geometries that are attached to it, and the snapshot that its last commit made of them.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Mutex;

use kousa::{Build, Quality};

use crate::abi::*;
use crate::commit::{Inputs, Snapshot};
use crate::crew::{Crew, Task};
use crate::device::{Callback, Device};
use crate::error::{Error, Result, require};
use crate::geometry::Geometry;
use crate::memory::{Arc, has_headroom, try_arc};
use crate::unlocked::{Unlocked, lock};

pub struct Scene {
    pub device: Arc<Device>,
    /// Only the thread that leads a commit changes it.
    snapshot: Unlocked<Option<Arc<Snapshot>>>,
    /// How many times that has been replaced.
    generation: Unlocked<u64>,
    /// By id. It changes only under the lock of `settings`.
    geometries: Unlocked<Vec<Option<Arc<Geometry>>>>,
    pub settings: Mutex<Settings>,
    crew: Crew,
}

pub struct Settings {
    pub flags: u32,
    pub quality: u32,
    pub progress_monitor: Option<Callback<ProgressMonitor>>,
    /// Something has been attached, detached or set since the last commit.
    pub is_modified: bool,
    /// Each free id below `next_id` is among these.
    freed_ids: BinaryHeap<Reverse<u32>>,
    next_id: u32,
}

pub const NOT_COMMITTED: Error = Error::InvalidOperation("the scene is not committed");
const NO_SUCH_ID: Error = Error::InvalidOperation("no geometry has that id");

impl Scene {
    pub fn new(device: Arc<Device>) -> Self {
        let settings = Mutex::new(Settings {
            flags: 0,
            quality: BUILD_QUALITY_MEDIUM,
            progress_monitor: None,
            is_modified: true,
            freed_ids: BinaryHeap::new(),
            next_id: 0,
        });
        Self {
            device,
            snapshot: Unlocked::default(),
            generation: Unlocked::default(),
            geometries: Unlocked::default(),
            settings,
            crew: Crew::default(),
        }
    }

    #[inline(always)]
    pub fn snapshot(&self) -> Option<&Arc<Snapshot>> {
        self.snapshot.as_ref()
    }

    #[inline]
    pub fn geometry(&self, id: u32) -> Option<&Arc<Geometry>> {
        self.geometries.get(id as usize)?.as_ref()
    }

    pub fn generation(&self) -> u64 {
        *self.generation
    }

    /// Each that is attached, with its id.
    pub fn geometries(&self) -> impl Iterator<Item = (u32, &Arc<Geometry>)> {
        (0..)
            .zip(self.geometries.iter())
            .filter_map(|(id, slot)| Some((id, slot.as_ref()?)))
    }

    /// Without an id, it takes the lowest that is free.
    pub fn attach(&self, geometry: Arc<Geometry>, id: Option<u32>) -> Result<u32> {
        require(
            Arc::ptr_eq(&geometry.device, &self.device),
            Error::OTHER_DEVICE,
        )?;
        let mut settings = lock(&self.settings);
        let id = id.unwrap_or_else(|| {
            loop {
                let id = settings
                    .freed_ids
                    .pop()
                    .map_or(settings.next_id, |Reverse(id)| id);
                if self.geometry(id).is_none() {
                    break id;
                }
                settings.next_id += u32::from(id == settings.next_id);
            }
        });
        require(
            self.geometry(id).is_none(),
            Error::InvalidOperation("a geometry has that id already"),
        )?;
        // SAFETY: the lock is held, and by the host's contract nothing reads the table without it meanwhile.
        let geometries = unsafe { self.geometries.edit() };
        let missing = (id as usize + 1).saturating_sub(geometries.len());
        geometries.try_reserve(missing)?;
        geometries.resize(geometries.len() + missing, None);
        (geometries[id as usize], settings.is_modified) = (Some(geometry), true);
        Ok(id)
    }

    /// Returns the geometry, whose release may call the host.
    pub fn detach(&self, id: u32) -> Result<Arc<Geometry>> {
        let mut settings = lock(&self.settings);
        settings.freed_ids.try_reserve(1)?;
        // SAFETY: as in `attach`.
        let slot = unsafe { self.geometries.edit() }.get_mut(id as usize);
        let geometry = slot.and_then(Option::take).ok_or(NO_SUCH_ID)?;
        if id < settings.next_id {
            settings.freed_ids.push(Reverse(id));
        }
        settings.is_modified = true;
        Ok(geometry)
    }

    pub fn commit(&self) -> Result {
        self.crew
            .commit(&self.device, |parallel_for| self.lead_commit(parallel_for))
    }

    fn lead_commit(&self, parallel_for: &dyn Fn(usize, Task<'_>)) -> Result {
        let mut settings = lock(&self.settings);
        let quality = match settings.quality {
            BUILD_QUALITY_LOW => Quality::Quick,
            BUILD_QUALITY_HIGH => Quality::Thorough,
            _ => Quality::Balanced,
        };
        let inputs = Inputs::new(self, quality, settings.flags & SCENE_FLAG_ROBUST != 0)?;
        if !settings.is_modified
            && self
                .snapshot()
                .is_some_and(|old| old.inputs.edits == inputs.edits)
        {
            return Ok(());
        }
        settings.is_modified = true;
        let monitor = settings.progress_monitor;
        drop(settings);
        let report = |progress: f64| {
            // SAFETY: the host's own function and pointer.
            let goes_on = monitor
                .is_none_or(|Callback { function, user }| unsafe { function(user, progress) });
            require(goes_on, Error::Cancelled)
        };
        // How many passes a build takes isn't known ahead, so each counts as a part of what is left.
        let left = Cell::new(1.0);
        let hook = |count: usize, task: Task<'_>| {
            parallel_for(count, task);
            left.set(left.get() * 0.9);
            report(1.0 - left.get()).unwrap_or_else(abandon);
        };
        let build = Build::new().quality(quality).parallel_for(&hook);
        let old = self.replace_snapshot(None);
        report(0.0)?;
        let snapshot = try_arc(Snapshot::new(self, inputs, old, &build)?)?;
        report(1.0)?;
        let outcome = snapshot
            .omission
            .map_or(Ok(()), |feature| Err(Error::Unsupported(feature)));
        self.replace_snapshot(Some(snapshot));
        lock(&self.settings).is_modified = false;
        outcome
    }

    fn replace_snapshot(&self, new: Option<Arc<Snapshot>>) -> Option<Arc<Snapshot>> {
        // SAFETY: this thread leads the commit, and by the host's contract no other uses the scene.
        unsafe {
            *self.generation.edit() += 1;
            std::mem::replace(self.snapshot.edit(), new)
        }
    }
}

/// Leaves a build from its `parallel_for`, which can return no error. The boundary raises this one.
/// Without the memory to unwind, the build goes on.
fn abandon(error: Error) {
    if has_headroom() {
        std::panic::resume_unwind(Box::new(error));
    }
}
