//! Buffers, and the views of them that geometries have.

use std::alloc::{self, Layout};

use crate::device::{Charge, Device};
use crate::error::{Error, Result, require};
use crate::memory::Arc;

/// Hosts count on Embree's alignment, and on reading a whole vector at the last item.
const VECTOR: usize = 16;

pub struct Buffer {
    pub data: *mut u8,
    size: usize,
    /// `None` if the memory is the host's.
    allocation: Option<Layout>,
    charge: Charge,
}

// SAFETY: by the host's contract, no thread writes to the memory while another reads it.
unsafe impl Send for Buffer {}
// SAFETY: as above.
unsafe impl Sync for Buffer {}

impl Buffer {
    pub fn new(device: &Arc<Device>, size: usize) -> Result<Self> {
        let layout = Layout::from_size_align(size.saturating_add(VECTOR), VECTOR)
            .map_err(|_| Error::OutOfMemory)?;
        let charge = Charge::ahead(device, size)?;
        // SAFETY: the layout's size is not zero.
        let data = unsafe { alloc::alloc_zeroed(layout) };
        require(!data.is_null(), Error::OutOfMemory)?;
        Ok(Self {
            data,
            size,
            allocation: Some(layout),
            charge,
        })
    }

    /// # Safety
    /// `data` is null, or valid for reads of `size` bytes whenever a geometry that has it is read.
    pub unsafe fn shared(device: &Arc<Device>, data: *mut u8, size: usize) -> Result<Self> {
        Ok(Self {
            data,
            size,
            allocation: None,
            charge: Charge::ahead(device, 0)?,
        })
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.charge.device
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Some(layout) = self.allocation {
            // SAFETY: `new` allocated it with this layout.
            unsafe { alloc::dealloc(self.data, layout) };
        }
    }
}

/// How items lie in a buffer.
#[derive(Clone, Copy)]
pub struct Items {
    pub format: u32,
    pub offset: usize,
    pub stride: usize,
    pub count: usize,
}

impl Items {
    /// The bytes that they take, from the start of the buffer.
    pub fn end(&self) -> Result<usize> {
        require(
            self.count <= u32::MAX as usize,
            Error::InvalidArgument("a buffer has too many items"),
        )?;
        Ok(self
            .stride
            .saturating_mul(self.count)
            .saturating_add(self.offset))
    }
}

/// Items in a buffer, which it keeps alive.
#[derive(Clone)]
pub struct View {
    buffer: Arc<Buffer>,
    pub items: Items,
}

impl View {
    pub fn new(buffer: Arc<Buffer>, items: Items) -> Self {
        Self { buffer, items }
    }

    pub fn is_aligned(&self) -> bool {
        (self.data().addr() | self.items.stride).is_multiple_of(4)
    }

    pub fn check_range(&self) -> Result {
        require(
            self.items.end()? <= self.buffer.size,
            Error::InvalidArgument("the items reach past the end of the buffer"),
        )
    }

    #[inline(always)]
    pub fn data(&self) -> *mut u8 {
        self.buffer.data.wrapping_add(self.items.offset)
    }

    /// A copy that reads with no further indirection. It has no items if the memory is NULL.
    #[inline(always)]
    pub fn reader(&self) -> Reader<'_> {
        let count = if self.buffer.data.is_null() {
            0
        } else {
            self.items.count
        };
        Reader {
            data: self.data(),
            stride: self.items.stride,
            count,
            buffer: std::marker::PhantomData,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Reader<'a> {
    data: *const u8,
    stride: usize,
    pub count: usize,
    buffer: std::marker::PhantomData<&'a Buffer>,
}

// SAFETY: it is a shared reference to a buffer.
unsafe impl Sync for Reader<'_> {}

/// Four bytes, of which any bits make a value.
pub trait Word: Copy {}
impl Word for u32 {}
impl Word for f32 {}

impl Reader<'_> {
    /// `N` words of an item, from `first` on. `None` if there is no such item.
    ///
    /// # Safety
    /// The view's format has those words.
    #[inline(always)]
    pub unsafe fn get<T: Word, const N: usize>(
        &self,
        index: usize,
        first: usize,
    ) -> Option<[T; N]> {
        // SAFETY: by the host's contract, each of the items lies in the buffer.
        (index < self.count).then(|| unsafe {
            self.data
                .add(index * self.stride + 4 * first)
                .cast::<[T; N]>()
                .read_unaligned()
        })
    }
}
