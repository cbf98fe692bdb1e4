//! Buffers, alone and in geometries. On a CPU, each `Device` twin is the same as its host form.

use super::boundary::*;
use super::geometry::edit;
use crate::buffer::{Buffer, Items, View};
use crate::device::Device;
use crate::error::{Error, Result, require};
use crate::geometry::Geometry;
use crate::memory::{Arc, try_arc};

fn new_buffer(device: Handle<Device>, size: usize) -> Handle<Buffer> {
    with(device, |device| {
        Live::new(Buffer::new(&device.share(), size)?)
    })
}

/// # Safety
/// As for [`Buffer::shared`].
unsafe fn new_shared_buffer(device: Handle<Device>, data: *mut u8, size: usize) -> Handle<Buffer> {
    with(device, |device| {
        // SAFETY: the same contract.
        let buffer = unsafe { Buffer::shared(&device.share(), data, size) }?;
        Live::new(buffer)
    })
}

/// Gives a geometry the buffer that `make` returns for a size, and returns where its items start.
fn set(
    geometry: Handle<Geometry>,
    [buffer_type, slot]: [u32; 2],
    items: Items,
    make: impl FnOnce(&Arc<Device>, usize) -> Result<Arc<Buffer>>,
) -> *mut u8 {
    with(geometry, |geometry| {
        let view = View::new(make(&geometry.device, items.end()?)?, items);
        let data = view.data();
        // SAFETY: by the host's contract, nothing else uses a geometry that it changes.
        let replaced = unsafe { geometry.state.edit() }.set_buffer(buffer_type, slot, view)?;
        drop(replaced);
        Ok(data)
    })
}

/// # Safety
/// As for [`Buffer::shared`], with the size that the items take.
unsafe fn set_shared(geometry: Handle<Geometry>, place: [u32; 2], items: Items, data: *mut u8) {
    set(geometry, place, items, |device, size| {
        // SAFETY: the same contract.
        unsafe { Buffer::shared(device, data, size) }.and_then(try_arc)
    });
}

fn set_new(
    geometry: Handle<Geometry>,
    place: [u32; 2],
    format: u32,
    stride: usize,
    count: usize,
) -> *mut u8 {
    set(
        geometry,
        place,
        Items {
            format,
            offset: 0,
            stride,
            count,
        },
        |device, size| Buffer::new(device, size).and_then(try_arc),
    )
}

fn data_of(geometry: Handle<Geometry>, buffer_type: u32, slot: u32) -> *mut u8 {
    with(geometry, |geometry| {
        geometry.state.check_slot(buffer_type, slot)?;
        Ok(geometry
            .state
            .buffer(buffer_type, slot)
            .map(View::data)
            .unwrap_or_default())
    })
}

export! {
    fn rtcNewBuffer(device: Handle<Device>, size: usize) -> Handle<Buffer> {
        new_buffer(device, size)
    }

    fn rtcNewBufferHostDevice(device: Handle<Device>, size: usize) -> Handle<Buffer> {
        new_buffer(device, size)
    }

    fn rtcNewSharedBuffer(device: Handle<Device>, data: *mut u8, size: usize) -> Handle<Buffer> {
        // SAFETY: by the host's contract, shared memory outlives its use.
        unsafe { new_shared_buffer(device, data, size) }
    }

    fn rtcNewSharedBufferHostDevice(device: Handle<Device>, data: *mut u8, size: usize) -> Handle<Buffer> {
        // SAFETY: as above.
        unsafe { new_shared_buffer(device, data, size) }
    }

    fn rtcCommitBuffer(buffer: Handle<Buffer>) {
        with(buffer, |_| Ok(()))
    }

    fn rtcGetBufferData(buffer: Handle<Buffer>) -> *mut u8 {
        with(buffer, |buffer| Ok(buffer.data))
    }

    fn rtcGetBufferDataDevice(buffer: Handle<Buffer>) -> *mut u8 {
        with(buffer, |buffer| Ok(buffer.data))
    }

    fn rtcRetainBuffer(buffer: Handle<Buffer>) {
        retain(buffer);
    }

    fn rtcReleaseBuffer(buffer: Handle<Buffer>) {
        // SAFETY: by the host's contract, it owns a count.
        unsafe { release(buffer) }
    }

    fn rtcSetGeometryBuffer(geometry: Handle<Geometry>, buffer_type: u32, slot: u32, format: u32, buffer: Handle<Buffer>, offset: usize, stride: usize, count: usize) {
        set(geometry, [buffer_type, slot], Items { format, offset, stride, count }, |device, _| {
            let buffer = buffer.ok_or(Error::NULL)?.share();
            require(Arc::ptr_eq(Buffer::device(&buffer), device), Error::OTHER_DEVICE)?;
            Ok(buffer)
        });
    }

    fn rtcSetSharedGeometryBuffer(geometry: Handle<Geometry>, buffer_type: u32, slot: u32, format: u32, data: *mut u8, offset: usize, stride: usize, count: usize) {
        // SAFETY: by the host's contract, shared memory outlives its use.
        unsafe { set_shared(geometry, [buffer_type, slot], Items { format, offset, stride, count }, data) }
    }

    fn rtcSetSharedGeometryBufferHostDevice(geometry: Handle<Geometry>, buffer_type: u32, slot: u32, format: u32, data: *mut u8, _on_device: *const u8, offset: usize, stride: usize, count: usize) {
        // SAFETY: as above.
        unsafe { set_shared(geometry, [buffer_type, slot], Items { format, offset, stride, count }, data) }
    }

    fn rtcSetNewGeometryBuffer(geometry: Handle<Geometry>, buffer_type: u32, slot: u32, format: u32, stride: usize, count: usize) -> *mut u8 {
        set_new(geometry, [buffer_type, slot], format, stride, count)
    }

    fn rtcSetNewGeometryBufferHostDevice(geometry: Handle<Geometry>, buffer_type: u32, slot: u32, format: u32, stride: usize, count: usize, on_host: *mut *mut u8, on_device: *mut *mut u8) {
        let data = set_new(geometry, [buffer_type, slot], format, stride, count);
        for output in [on_host, on_device].into_iter().filter(|output| !output.is_null()) {
            // SAFETY: by the host's contract, it is null or valid.
            unsafe { output.write(data) };
        }
    }

    fn rtcGetGeometryBufferData(geometry: Handle<Geometry>, buffer_type: u32, slot: u32) -> *mut u8 {
        data_of(geometry, buffer_type, slot)
    }

    fn rtcGetGeometryBufferDataDevice(geometry: Handle<Geometry>, buffer_type: u32, slot: u32) -> *mut u8 {
        data_of(geometry, buffer_type, slot)
    }

    fn rtcUpdateGeometryBuffer(geometry: Handle<Geometry>, buffer_type: u32, slot: u32) {
        edit(geometry, |state| {
            // Embree takes this call for any kind of geometry.
            state.check_slot(buffer_type, slot).or_else(|error| match error {
                Error::InvalidOperation(_) => Ok(()),
                _ => Err(error),
            })?;
            state.is_committed = false;
            Ok(())
        })
    }
}
