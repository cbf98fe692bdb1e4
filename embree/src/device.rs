//! A device: where errors go, who watches memory, and how many threads may build.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CString, c_char, c_void};
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use crate::abi::*;
use crate::error::{Error, Result};
use crate::unlocked::lock;

/// A function of the host's, and the pointer to pass it.
#[derive(Clone, Copy)]
pub struct Callback<F> {
    pub function: F,
    pub user: *mut c_void,
}

// SAFETY: Embree's manual lets any thread call the host's functions, and the pointer is only passed on.
unsafe impl<F> Send for Callback<F> {}

impl<F> Callback<F> {
    pub fn new(function: Option<F>, user: *mut c_void) -> Option<Self> {
        function.map(|function| Self { function, user })
    }
}

/// A thread's first error since it last asked.
#[derive(Default)]
pub struct Pending {
    pub code: u32,
    message: CString,
}

impl Pending {
    pub fn message(&self) -> *const c_char {
        self.message.as_ptr()
    }
}

thread_local! {
    static WITHOUT_DEVICE: RefCell<Pending> = RefCell::default();
}

pub struct Device {
    pub error_function: Mutex<Option<Callback<ErrorFunction>>>,
    pub memory_monitor: Mutex<Option<Callback<MemoryMonitor>>>,
    errors: Mutex<HashMap<ThreadId, Pending>>,
    is_verbose: bool,
    /// How many more threads its commits may start, all together.
    spare_threads: AtomicUsize,
}

impl Device {
    /// `config` is like `threads=4,verbose=1`. The options that tune Embree's kernels have no effect.
    pub fn new(config: &str) -> Self {
        let words: Vec<_> = config
            .split([',', '=', ' ', '\t', '\n'])
            .filter(|word| !word.is_empty())
            .collect();
        let option = |name: &str| {
            let pair = words.windows(2).rfind(|pair| pair[0] == name);
            pair.and_then(|pair| pair[1].parse::<usize>().ok())
                .filter(|&value| value > 0)
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let threads = option("threads").map_or(cores, |threads| threads.min(cores));
        Self {
            error_function: Mutex::default(),
            memory_monitor: Mutex::default(),
            errors: Mutex::default(),
            is_verbose: option("verbose").is_some(),
            spare_threads: threads
                .saturating_sub(option("user_threads").unwrap_or(1))
                .into(),
        }
    }

    pub fn property(property: u32) -> Result<isize> {
        let value = match property {
            DEVICE_PROPERTY_VERSION => VERSION,
            DEVICE_PROPERTY_VERSION_MAJOR => VERSION_MAJOR,
            DEVICE_PROPERTY_VERSION_MINOR => VERSION_MINOR,
            DEVICE_PROPERTY_VERSION_PATCH => VERSION_PATCH,
            DEVICE_PROPERTY_NATIVE_RAY4_SUPPORTED
            | DEVICE_PROPERTY_NATIVE_RAY8_SUPPORTED
            | DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED
            | DEVICE_PROPERTY_RAY_MASK_SUPPORTED
            | DEVICE_PROPERTY_FILTER_FUNCTION_SUPPORTED
            | DEVICE_PROPERTY_TRIANGLE_GEOMETRY_SUPPORTED
            | DEVICE_PROPERTY_QUAD_GEOMETRY_SUPPORTED
            | DEVICE_PROPERTY_USER_GEOMETRY_SUPPORTED
            | DEVICE_PROPERTY_JOIN_COMMIT_SUPPORTED
            | DEVICE_PROPERTY_PARALLEL_COMMIT_SUPPORTED
            | DEVICE_PROPERTY_CPU_DEVICE => 1,
            DEVICE_PROPERTY_BACKFACE_CULLING_SPHERES_ENABLED
            | DEVICE_PROPERTY_BACKFACE_CULLING_CURVES_ENABLED
            | DEVICE_PROPERTY_BACKFACE_CULLING_ENABLED
            | DEVICE_PROPERTY_IGNORE_INVALID_RAYS_ENABLED
            | DEVICE_PROPERTY_COMPACT_POLYS_ENABLED
            | DEVICE_PROPERTY_SUBDIVISION_GEOMETRY_SUPPORTED
            | DEVICE_PROPERTY_CURVE_GEOMETRY_SUPPORTED
            | DEVICE_PROPERTY_POINT_GEOMETRY_SUPPORTED
            | DEVICE_PROPERTY_TASKING_SYSTEM
            | DEVICE_PROPERTY_SYCL_DEVICE => 0,
            _ => return Err(Error::InvalidArgument("no such property can be read")),
        };
        Ok(value as isize)
    }

    /// Takes as many of the spare threads as there are, up to `wanted`.
    pub fn take_threads(&self, wanted: usize) -> usize {
        let rest = |spare: usize| Some(spare.saturating_sub(wanted));
        let before = self
            .spare_threads
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, rest);
        before.unwrap_or(0).min(wanted)
    }

    pub fn return_thread(&self) {
        self.spare_threads.fetch_add(1, Ordering::Relaxed);
    }

    /// Tells the memory monitor, and says whether it agrees.
    fn monitor(&self, bytes: isize, is_done: bool) -> bool {
        let monitor = lock(&self.memory_monitor).filter(|_| bytes != 0);
        // SAFETY: the host's own function and pointer.
        monitor.is_none_or(|monitor| unsafe { (monitor.function)(monitor.user, bytes, is_done) })
    }
}

/// Runs `job` on the calling thread's pending error. `None` if the thread is ending.
pub fn with_pending<T>(device: Option<&Device>, job: impl FnOnce(&mut Pending) -> T) -> Option<T> {
    match device {
        Some(device) => Some(job(lock(&device.errors)
            .entry(thread::current().id())
            .or_default())),
        None => WITHOUT_DEVICE
            .try_with(|pending| job(&mut pending.borrow_mut()))
            .ok(),
    }
}

/// Records an error, and tells the host. Its error function may throw.
#[cold]
#[inline(never)]
pub fn raise(device: Option<&Device>, error: &Error) {
    let (code, message) = (error.code(), error.message());
    with_pending(device, |pending| {
        if pending.code == ERROR_NONE {
            let message = message.clone();
            *pending = Pending { code, message };
        }
    });
    let callback = device.and_then(|device| *lock(&device.error_function));
    if device.is_some_and(|device| device.is_verbose)
        || (callback.is_none() && error.is_a_surprise() && is_new(&message))
    {
        // A closed stream is no reason to panic.
        _ = writeln!(std::io::stderr(), "{}", message.to_string_lossy());
    }
    if let Some(callback) = callback {
        // SAFETY: the host's own function and pointer, and a string that outlives the call.
        unsafe { (callback.function)(callback.user, code, message.as_ptr()) };
    }
}

fn is_new(message: &CString) -> bool {
    static PRINTED: Mutex<Vec<CString>> = Mutex::new(Vec::new());
    let mut printed = lock(&PRINTED);
    let is_new = !printed.contains(message);
    printed.extend(is_new.then(|| message.clone()));
    is_new
}

/// Memory that the monitor has been told of, and that it gets back when this is dropped.
pub struct Charge {
    pub device: Arc<Device>,
    bytes: isize,
}

impl Charge {
    /// For memory that is about to be allocated.
    pub fn ahead(device: &Arc<Device>, bytes: usize) -> Result<Self> {
        let bytes = isize::try_from(bytes).map_err(|_| Error::OutOfMemory)?;
        let charge = || Self {
            device: device.clone(),
            bytes,
        };
        device
            .monitor(bytes, false)
            .then(charge)
            .ok_or(Error::OutOfMemory)
    }

    /// For memory that has been allocated. The monitor counts it even if it refuses.
    pub fn after(device: &Arc<Device>, bytes: usize) -> Result<Self> {
        let charge = Self {
            device: device.clone(),
            bytes: bytes.cast_signed(),
        };
        device
            .monitor(charge.bytes, true)
            .then_some(charge)
            .ok_or(Error::OutOfMemory)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.device.monitor(-self.bytes, true);
    }
}
