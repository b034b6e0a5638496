//! Hand-written CUDA C++ of several kernels and buffers.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::Result;
use bytemuck::{Pod, cast_slice};
use cudarc::driver::{CudaFunction, DevicePtr, LaunchConfig, PushKernelArg, result};
use isokern::Device;

use super::Module;
use crate::contest::{Contender, Peer, Summary};
use crate::results::Target;

/// Memory on the GPU.
pub struct Memory(cudarc::driver::CudaSlice<u8>);

impl Memory {
    /// What a kernel is given for a pointer.
    pub fn at(&self) -> u64 {
        self.0.device_ptr(self.0.stream()).0
    }
}

pub struct Steps {
    module: Module,
    functions: RefCell<HashMap<&'static str, CudaFunction>>,
}

impl Steps {
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Memory> {
        Ok(Memory(self.module.stream.clone_htod(cast_slice::<T, u8>(values))?))
    }

    pub fn zeros<T>(&self, len: usize) -> Result<Memory> {
        Ok(Memory(self.module.stream.alloc_zeros(len * size_of::<T>())?))
    }

    pub fn clear(&self, memory: &Memory) -> Result<()> {
        // SAFETY: these are the memory's bytes.
        Ok(unsafe {
            result::memset_d8_async(memory.at(), 0, memory.0.len(), self.module.stream.cu_stream())
        }?)
    }

    pub fn download(&self, memory: &Memory) -> Result<Vec<u8>> {
        let bytes = self.module.stream.clone_dtoh(&memory.0)?;
        self.module.stream.synchronize()?;
        Ok(bytes)
    }

    /// Queues blocks of 256 threads. A parameter of 4 bytes gets the lower half of its argument.
    ///
    /// # Safety
    ///
    /// The arguments suit the kernel, which keeps to their memory.
    pub unsafe fn launch(&self, name: &'static str, [x, y]: [usize; 2], arguments: &[u64]) -> Result<()> {
        let mut functions = self.functions.borrow_mut();
        if !functions.contains_key(name) {
            functions.insert(name, self.module.function(name)?);
        }
        let mut launch = self.module.stream.launch_builder(&functions[name]);
        arguments.iter().for_each(|argument| _ = launch.arg(argument));
        let config =
            LaunchConfig { grid_dim: (x as u32, y as u32, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
        // SAFETY: the caller's promise.
        unsafe { launch.launch(config) }?;
        Ok(())
    }
}

struct Side<F> {
    steps: Steps,
    output: Memory,
    queue: F,
}

impl<F: FnMut(&Steps, &Memory) -> Result<()>> Contender for Side<F> {
    fn run(&mut self, times: usize) -> Result<()> {
        (0..times).try_for_each(|_| (self.queue)(&self.steps, &self.output))?;
        Ok(self.steps.module.stream.synchronize()?)
    }

    fn result(&mut self, summary: Summary) -> Result<u64> {
        Ok(summary(&self.steps.download(&self.output)?))
    }
}

/// `prepare` uploads the inputs, and gives what queues the work for an output that starts as zeros.
pub fn on_cuda<'a, F: FnMut(&Steps, &Memory) -> Result<()> + 'a>(
    device: &Device,
    target: Target,
    output_bytes: usize,
    prepare: impl FnOnce(&Steps) -> Result<F>,
) -> Result<Peer<'a>> {
    let module = Module::new(device, include_str!("../../peers/cuda/everyday.cu"))?;
    let steps = Steps { module, functions: RefCell::default() };
    let side = Side { output: steps.zeros::<u8>(output_bytes)?, queue: prepare(&steps)?, steps };
    Ok(Peer::new("CUDA C++", target, side))
}
