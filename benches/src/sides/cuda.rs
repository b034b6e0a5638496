//! Hand-written CUDA C++, launched through cudarc.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaModule, CudaSlice, CudaStream, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::Ptx;
use isokern::Device;
use isokern_cuda::Nvrtc;
use isokern_gpu::Cache;

use super::Problem;
use crate::contest::{Contender, Summary};

/// Source that was compiled with the options that isokern's kernels get, and a stream to run it on.
pub struct Module {
    pub stream: Arc<CudaStream>,
    module: Arc<CudaModule>,
}

impl Module {
    pub fn new(device: &Device, source: &str) -> Result<Self> {
        let context = CudaContext::new(device.info().index)?;
        // SAFETY: each buffer is used on one stream.
        unsafe { context.disable_event_tracking() };
        let (major, minor) = context.compute_capability()?;
        let load =
            |code: &[u8]| context.load_module(Ptx::from_binary(code.into())).map_err(|e| e.to_string());
        let compiler = Nvrtc::new((10 * major + minor) as usize)?;
        let module = Cache::from_env()?.load(&compiler, source, load).map_err(|log| anyhow!(log))?;
        Ok(Self { stream: context.new_stream()?, module })
    }

    pub fn function(&self, name: &str) -> Result<CudaFunction> {
        self.module.load_function(name).with_context(|| format!("the source has no kernel {name}"))
    }
}

pub struct Cuda {
    stream: Arc<CudaStream>,
    function: CudaFunction,
    config: LaunchConfig,
    inputs: [CudaSlice<u8>; 2],
    output: CudaSlice<u8>,
    size: u32,
}

impl Cuda {
    pub fn new(module: &Module, problem: &Problem) -> Result<Self> {
        let &Problem { name, inputs: [a, b], output_bytes, size, blocks: [x, y], threads } = problem;
        let stream = module.stream.clone();
        // The driver refuses to allocate nothing.
        let upload = |bytes: &[u8]| stream.clone_htod(if bytes.is_empty() { &[0][..] } else { bytes });
        Ok(Self {
            function: module.function(name)?,
            config: LaunchConfig {
                grid_dim: (x as u32, y as u32, 1),
                block_dim: (threads as u32, 1, 1),
                shared_mem_bytes: 0,
            },
            inputs: [upload(a)?, upload(b)?],
            output: stream.alloc_zeros(output_bytes)?,
            size: size as u32,
            stream,
        })
    }
}

impl Contender for Cuda {
    fn run(&mut self, times: usize) -> Result<()> {
        let [a, b] = &self.inputs;
        for _ in 0..times {
            let mut launch = self.stream.launch_builder(&self.function);
            // SAFETY: these are the parameters of every problem's kernel, which keeps to the problem's buffers.
            unsafe { launch.arg(a).arg(b).arg(&mut self.output).arg(&self.size).launch(self.config) }?;
        }
        Ok(self.stream.synchronize()?)
    }

    fn result(&mut self, summary: Summary) -> Result<u64> {
        let bytes = self.stream.clone_dtoh(&self.output)?;
        self.stream.synchronize()?;
        Ok(summary(&bytes))
    }
}
