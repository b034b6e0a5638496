//! A driver that runs each operation at once, on the calling thread.

use std::cell::RefCell;
use std::ffi::c_void;
use std::time::{Duration, Instant};

use corosensei::stack::DefaultStack;
use isokern::backend::{Endpoint, HostMemory, Memory, Placement};
use isokern::{DeviceInfo, Error, Result};
use isokern_codegen::Compiler;
use isokern_codegen::runtime::{Dimensions, Driver};

use crate::block::{self, Block, Run};
use crate::compiler::HostCompiler;

const STACK_BYTES: usize = 1 << 20;

thread_local! {
    static STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

pub struct Emulator {
    info: DeviceInfo,
    compiler: HostCompiler,
}

impl Emulator {
    pub fn new(warp_size: usize) -> Self {
        let mut info = DeviceInfo::default();
        (info.backend, info.name) = ("emulator", "generated C++ on the host".into());
        (info.warp_size, info.processors) = (warp_size, 3);
        Self { info, compiler: HostCompiler { warp_size } }
    }
}

fn fault(error: impl ToString) -> Error {
    Error::Device(error.to_string())
}

impl Driver for Emulator {
    type Stream = ();
    type Event = Instant;
    type Function = (Run, libloading::Library);

    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn compiler(&self) -> &dyn Compiler {
        &self.compiler
    }

    fn load(&self, code: &[u8], _: &str) -> Result<Self::Function> {
        let file = tempfile::NamedTempFile::new().map_err(fault)?;
        std::fs::write(&file, code).map_err(fault)?;
        // SAFETY: the library was just compiled from a kernel, and `host.hpp` gives it this function.
        unsafe {
            let library = libloading::Library::new(file.path()).map_err(fault)?;
            Ok((*library.get::<Run>("ik_run").map_err(fault)?, library))
        }
    }

    fn resident_blocks(&self, _: &Self::Function, _: usize, _: usize) -> Result<usize> {
        Ok(1)
    }

    fn allocate(&self, bytes: usize, _: Placement) -> Result<Box<dyn Memory>> {
        Ok(Box::new(HostMemory::zeroed(bytes)?))
    }

    fn stream(&self) -> Result<()> {
        Ok(())
    }

    unsafe fn launch(
        &self,
        _: &(),
        function: &Self::Function,
        grid: Dimensions,
        parameters: &mut [*mut c_void],
    ) -> Result<()> {
        let Dimensions { blocks: grid @ [x, y, z], threads: extent, shared_bytes } = grid;
        let (shared, threads) =
            (HostMemory::zeroed(shared_bytes as usize)?, extent.iter().product::<u32>() as usize);
        STACKS.with_borrow_mut(|stacks| {
            while stacks.len() < threads {
                stacks.push(DefaultStack::new(STACK_BYTES).map_err(fault)?);
            }
            for position in (0..z).flat_map(|z| (0..y).flat_map(move |y| (0..x).map(move |x| [x, y, z]))) {
                let block = Block { extent, position, grid, sized_at_launch: shared.start() };
                // SAFETY: the caller's promise.
                unsafe {
                    block::run(
                        function.0,
                        parameters.as_mut_ptr(),
                        block,
                        self.info.warp_size,
                        &mut stacks[..threads],
                    )
                }
                .map_err(fault)?;
            }
            Ok(())
        })
    }

    unsafe fn copy(&self, _: &(), from: Endpoint, to: Endpoint, bytes: usize) -> Result<()> {
        let (from, to) = (
            std::ptr::with_exposed_provenance::<u8>(from.address),
            std::ptr::with_exposed_provenance_mut(to.address),
        );
        // SAFETY: the caller's promise.
        unsafe { std::ptr::copy_nonoverlapping(from, to, bytes) };
        Ok(())
    }

    fn finish(&self, _: &()) -> Result<()> {
        Ok(())
    }

    fn record(&self, _: &()) -> Result<Instant> {
        Ok(Instant::now())
    }

    fn follow(&self, _: &(), _: &Instant) -> Result<()> {
        Ok(())
    }

    fn wait(&self, _: &Instant) -> Result<()> {
        Ok(())
    }

    fn elapsed(&self, start: &Instant, end: &Instant) -> Result<Duration> {
        Ok(end.saturating_duration_since(*start))
    }
}
