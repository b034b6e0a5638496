//! A loaded kernel, and its launch.

use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::sync::Arc;

use corosensei::stack::DefaultStack;

use crate::block::{self, Block, Run};
use crate::machine::CURRENT_DEVICE;
use crate::memory::{Memory, RUBBISH};
use crate::{DEVICES, Failure, Result, require};

const STACK_BYTES: usize = 1 << 20;
const SHARED_BYTES: usize = 64 << 10;

/// `ik_host_parameter`.
#[repr(C)]
struct Parameter {
    bytes: usize,
    is_pointer: bool,
}

/// `ik_host_kernel`.
#[repr(C)]
struct Description {
    name: *const c_char,
    run: Run,
    parameters: *const Parameter,
    parameter_count: usize,
    max_threads: u32,
    /// All its shared memory.
    shared: [*mut u8; 2],
}

pub struct Kernel {
    description: Description,
    wave_size: u32,
    _library: libloading::Library,
}

// SAFETY: the description points into the library, and only one kernel runs at a time.
unsafe impl Send for Kernel {}
// SAFETY: as above.
unsafe impl Sync for Kernel {}

#[derive(Clone, Copy)]
pub struct Grid {
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    pub shared_bytes: usize,
}

/// What the stand-in's hiprtc gives for machine code. `wave_size` is the value of `IK_WARP_SIZE`.
pub fn code_object(architecture: &str, wave_size: &str, library: &str) -> Vec<u8> {
    format!("stand-in\n{architecture}\n{wave_size}\n{library}\0").into_bytes()
}

impl Kernel {
    /// Loads a [`code_object`] for the current device.
    pub fn load(code: &CStr) -> Result<Self> {
        let lines: Vec<_> = code.to_str().unwrap_or_default().splitn(4, '\n').collect();
        let ["stand-in", architecture, width, path] = lines[..] else { return Err(Failure::InvalidImage) };
        let (own, wave_size) = DEVICES[CURRENT_DEVICE.get()];
        require(architecture == own && width == format!("{wave_size}u"), Failure::NoBinaryForGpu)?;
        // SAFETY: the library was compiled from a kernel, and `host.hpp` gives it this description.
        let loaded = unsafe {
            libloading::Library::new(path).and_then(|library| {
                let description = library.get::<*const Description>("ik_description")?.read();
                Ok(Self { description, wave_size, _library: library })
            })
        };
        loaded.map_err(|_| Failure::InvalidImage)
    }

    pub fn name(&self) -> &CStr {
        // SAFETY: it is a string literal of the library.
        unsafe { CStr::from_ptr(self.description.name) }
    }

    /// Whether it can run in such a block.
    pub fn fits(&self, threads: u32, shared_bytes: usize) -> bool {
        (1..=self.description.max_threads).contains(&threads) && shared_bytes <= SHARED_BYTES
    }

    /// Checks a launch, copies its parameters, and gives the work of running it.
    ///
    /// # Safety
    ///
    /// There is a pointer to each parameter, and the memory that they name stays valid until the work is done.
    pub unsafe fn prepare(
        self: Arc<Self>,
        grid: Grid,
        parameters: *const *const u8,
        memory: &Memory,
    ) -> Result<impl Fn() -> Result + Send + Sync + use<>> {
        let threads = grid.threads.into_iter().fold(1, u32::saturating_mul);
        let is_countable = (0..3).all(|axis| grid.blocks[axis].checked_mul(grid.threads[axis]) > Some(0));
        require(self.fits(threads, grid.shared_bytes) && is_countable, Failure::InvalidConfiguration)?;
        let mut values = Vec::new();
        for index in 0..self.description.parameter_count {
            // SAFETY: the description has this many parameters; the rest is the caller's promise.
            let (is_pointer, value) = unsafe {
                let Parameter { bytes, is_pointer } = self.description.parameters.add(index).read();
                (is_pointer, std::slice::from_raw_parts(parameters.add(index).read(), bytes))
            };
            if let (true, Ok(address)) = (is_pointer, value.try_into()) {
                memory.check_device(usize::from_ne_bytes(address))?;
            }
            values.extend(value);
        }
        // SAFETY: the values are the kernel's parameters.
        Ok(move || unsafe { self.run(grid, &values) })
    }

    /// Runs one block after another. `parameters` are the kernel's, without padding between them.
    unsafe fn run(
        &self,
        Grid { blocks: grid @ [x, y, z], threads: extent, .. }: Grid,
        parameters: &[u8],
    ) -> Result {
        thread_local! {
            static STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
        }
        let (threads, [start, end]) = (extent.iter().product::<u32>() as usize, self.description.shared);
        STACKS.with_borrow_mut(|stacks| {
            while stacks.len() < threads {
                stacks.push(DefaultStack::new(STACK_BYTES).map_err(|_| Failure::OutOfMemory)?);
            }
            for position in (0..z).flat_map(|z| (0..y).flat_map(move |y| (0..x).map(move |x| [x, y, z]))) {
                let block = Block { extent, position, grid, wave_size: self.wave_size };
                // SAFETY: only the running block uses the shared memory; the rest is the caller's promise.
                let outcome = unsafe {
                    start.write_bytes(RUBBISH, end.addr() - start.addr());
                    block::run(self.description.run, parameters.as_ptr(), block, &mut stacks[..threads])
                };
                outcome.map_err(|fault| {
                    eprintln!("in {:?}, {fault}", self.name());
                    Failure::Launch
                })?;
            }
            Ok(())
        })
    }
}
