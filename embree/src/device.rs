//! A device: where errors go, who watches memory, and how many threads may build.

use std::cell::{Cell, RefCell};
use std::collections::hash_map::{Entry, HashMap};
use std::ffi::c_void;
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::thread;

use crate::abi::*;
use crate::error::{Error, Message, Result, require};
use crate::memory::{Arc, has_headroom, try_box, try_push};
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
pub struct Pending {
    pub code: u32,
    pub message: Message,
}

impl Pending {
    const NONE: Self = Self {
        code: ERROR_NONE,
        message: Message::EMPTY,
    };
}

thread_local! {
    static WITHOUT_DEVICE: RefCell<Pending> = const { RefCell::new(Pending::NONE) };
}

/// As a `ThreadId`, which would be allocated on a thread of the host's.
fn thread_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    thread_local!(static OWN: Cell<u64> = const { Cell::new(0) });
    if OWN.get() == 0 {
        OWN.set(NEXT.fetch_add(1, Ordering::Relaxed));
    }
    OWN.get()
}

struct Errors {
    /// Of each thread that has had one. The host may keep a pointer to the message.
    by_thread: HashMap<u64, Box<Pending>>,
    /// Shared by the threads for which there was no memory.
    spare: Pending,
}

impl Errors {
    fn add_thread(&mut self) -> Result {
        self.by_thread.try_reserve(1)?;
        if let Entry::Vacant(entry) = self.by_thread.entry(thread_number()) {
            let own = entry.insert(try_box(Pending::NONE)?);
            std::mem::swap(&mut **own, &mut self.spare);
        }
        Ok(())
    }
}

pub struct Device {
    pub error_function: Mutex<Option<Callback<ErrorFunction>>>,
    pub memory_monitor: Mutex<Option<Callback<MemoryMonitor>>>,
    errors: Mutex<Errors>,
    is_verbose: bool,
    /// How many more threads its commits may start, all together.
    spare_threads: AtomicUsize,
}

impl Device {
    /// `config` is like `threads=4,verbose=1`. The options that tune Embree's kernels have no effect.
    pub fn new(config: &[u8]) -> Result<Self> {
        let words = config
            .split(|byte| b",= \t\n".contains(byte))
            .filter(|word| !word.is_empty());
        let option = |name: &str| {
            let pairs = words.clone().zip(words.clone().skip(1));
            let (_, value) = pairs.filter(|(key, _)| *key == name.as_bytes()).last()?;
            str::from_utf8(value)
                .ok()?
                .parse()
                .ok()
                .filter(|&value: &usize| value > 0)
        };
        require(has_headroom(), Error::OutOfMemory)?;
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let threads = option("threads").map_or(cores, |threads| threads.min(cores));
        Ok(Self {
            error_function: Mutex::default(),
            memory_monitor: Mutex::default(),
            errors: Mutex::new(Errors {
                by_thread: HashMap::new(),
                spare: Pending::NONE,
            }),
            is_verbose: option("verbose").is_some(),
            spare_threads: threads
                .saturating_sub(option("user_threads").unwrap_or(1))
                .into(),
        })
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

/// Runs `job` on the calling thread's pending error.
pub fn with_pending<T>(device: Option<&Device>, job: impl FnOnce(&mut Pending) -> T) -> T {
    let Some(device) = device else {
        return WITHOUT_DEVICE.with_borrow_mut(job);
    };
    let Errors { by_thread, spare } = &mut *lock(&device.errors);
    job(by_thread.get_mut(&thread_number()).map_or(spare, |own| own))
}

/// Records an error, and tells the host. Its error function may throw.
#[cold]
#[inline(never)]
pub fn raise(device: Option<&Device>, error: &Error) {
    let (code, message) = (error.code(), Message::of(error));
    if let Some(device) = device {
        _ = lock(&device.errors).add_thread();
    }
    with_pending(device, |pending| {
        if pending.code == ERROR_NONE {
            *pending = Pending { code, message };
        }
    });
    let callback = device.and_then(|device| *lock(&device.error_function));
    if device.is_some_and(|device| device.is_verbose)
        || (callback.is_none() && error.is_a_surprise() && is_new(&message))
    {
        // A closed stream is no reason to panic.
        _ = writeln!(std::io::stderr(), "{error}");
    }
    if let Some(callback) = callback {
        // SAFETY: the host's own function and pointer, and a string that outlives the call.
        unsafe { (callback.function)(callback.user, code, message.as_ptr()) };
    }
}

fn is_new(message: &Message) -> bool {
    static PRINTED: Mutex<Vec<Message>> = Mutex::new(Vec::new());
    let mut printed = lock(&PRINTED);
    let is_new = !printed.contains(message);
    if is_new {
        _ = try_push(&mut printed, *message);
    }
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
