//! Devices and their errors.

use std::ffi::{CStr, c_char, c_void};

use super::boundary::*;
use crate::abi::*;
use crate::device::{Callback, Device, raise, with_pending};
use crate::error::Error;
use crate::unlocked::lock;

export! {
    fn rtcNewDevice(config: *const c_char) -> Handle<Device> {
        // SAFETY: by the host's contract, it is null or a string.
        let config = if config.is_null() { c"" } else { unsafe { CStr::from_ptr(config) } };
        Device::new(config.to_bytes()).and_then(Live::new).inspect_err(|error| raise(None, error)).unwrap_or(None)
    }

    fn rtcRetainDevice(device: Handle<Device>) {
        retain(device);
    }

    fn rtcReleaseDevice(device: Handle<Device>) {
        // SAFETY: by the host's contract, it owns a count.
        unsafe { release(device) }
    }

    fn rtcGetDeviceProperty(device: Handle<Device>, property: u32) -> isize {
        with(device, |_| Device::property(property))
    }

    fn rtcSetDeviceProperty(device: Handle<Device>, _property: u32, _value: isize) {
        with(device, |_| Err(Error::InvalidArgument("no such property can be set")))
    }

    fn rtcGetDeviceError(device: Handle<Device>) -> u32 {
        with_pending(device.as_deref(), |pending| std::mem::take(&mut pending.code))
    }

    fn rtcGetDeviceLastErrorMessage(device: Handle<Device>) -> *const c_char {
        with_pending(device.as_deref(), |pending| pending.message.as_ptr())
    }

    fn rtcGetErrorString(code: u32) -> *const c_char {
        let text = match code {
            ERROR_NONE => c"No error",
            ERROR_UNKNOWN => c"Unknown error",
            ERROR_INVALID_ARGUMENT => c"Invalid argument",
            ERROR_INVALID_OPERATION => c"Invalid operation",
            ERROR_OUT_OF_MEMORY => c"Out of memory",
            ERROR_UNSUPPORTED_CPU => c"Unsupported CPU",
            ERROR_CANCELLED => c"Cancelled",
            ERROR_LEVEL_ZERO_RAYTRACING_SUPPORT_MISSING => c"No support for ray tracing in Level Zero",
            _ => c"Invalid error code",
        };
        text.as_ptr()
    }

    fn rtcSetDeviceErrorFunction(device: Handle<Device>, function: Option<ErrorFunction>, user: *mut c_void) {
        with(device, |device| {
            *lock(&device.error_function) = Callback::new(function, user);
            Ok(())
        })
    }

    fn rtcSetDeviceMemoryMonitorFunction(device: Handle<Device>, function: Option<MemoryMonitor>, user: *mut c_void) {
        with(device, |device| {
            *lock(&device.memory_monitor) = Callback::new(function, user);
            Ok(())
        })
    }
}
