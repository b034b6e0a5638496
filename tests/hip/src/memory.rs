//! Allocations, and whether an address may be used.

use std::alloc::{Layout, alloc, dealloc};
use std::collections::BTreeMap;
use std::ptr::with_exposed_provenance_mut;

use crate::machine::CURRENT_DEVICE;
use crate::{Failure, Result, require};

pub const DEVICE_BYTES: usize = 16 << 30;

/// What memory holds before it is written.
pub const RUBBISH: u8 = 0xa5;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Device,
    Host,
}

struct Allocation {
    layout: Layout,
    side: Side,
    device: usize,
}

/// Allocations by their address.
pub struct Memory(BTreeMap<usize, Allocation>);

impl Memory {
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn allocate(&mut self, bytes: usize, side: Side) -> Result<usize> {
        require(bytes > 0, Failure::InvalidValue)?;
        require(bytes <= DEVICE_BYTES, Failure::OutOfMemory)?;
        let layout = Layout::from_size_align(bytes, 256).map_err(|_| Failure::OutOfMemory)?;
        // SAFETY: the size is not zero.
        let start = unsafe { alloc(layout) };
        require(!start.is_null(), Failure::OutOfMemory)?;
        // SAFETY: it has at least this size.
        unsafe { start.write_bytes(RUBBISH, bytes.min(1 << 20)) };
        self.0.insert(start.expose_provenance(), Allocation { layout, side, device: CURRENT_DEVICE.get() });
        Ok(start.addr())
    }

    pub fn free(&mut self, address: usize, side: Side) -> Result {
        self.check_range(address, 1, side)?;
        let allocation = self.0.remove(&address).ok_or(Failure::InvalidDevicePointer)?;
        // SAFETY: it was allocated with this layout.
        unsafe { dealloc(with_exposed_provenance_mut(address), allocation.layout) };
        Ok(())
    }

    /// The allocation around an address, with its bytes from there on.
    fn around(&self, address: usize) -> Option<(&Allocation, usize)> {
        let (start, allocation) = self.0.range(..=address).next_back()?;
        Some((allocation, allocation.layout.size().checked_sub(address - start).filter(|&left| left > 0)?))
    }

    /// Whether a range is on this side of the current device. Unknown addresses are the host's.
    pub fn check_range(&self, address: usize, bytes: usize, side: Side) -> Result {
        self.check_device(address)?;
        match self.around(address) {
            Some((allocation, left)) => {
                require(allocation.side == side && bytes <= left, Failure::InvalidValue)
            }
            None => require(side == Side::Host && address != 0, Failure::InvalidDevicePointer),
        }
    }

    /// Refuses an address of another device. Pinned memory is portable.
    pub fn check_device(&self, address: usize) -> Result {
        let is_own = self
            .around(address)
            .is_none_or(|(it, _)| it.side == Side::Host || it.device == CURRENT_DEVICE.get());
        require(is_own, Failure::InvalidDevice)
    }
}
