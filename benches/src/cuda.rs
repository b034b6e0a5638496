//! The CUDA side of any contest.

use std::sync::Arc;

use anyhow::Result;
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DeviceRepr, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::{CompileOptions, compile_ptx_with_opts};
use isokern::Device;

use crate::{Contender, bits};

pub struct Cuda<T> {
    stream: Arc<CudaStream>,
    function: CudaFunction,
    config: LaunchConfig,
    buffers: [CudaSlice<T>; 3],
    size: u32,
}

impl<T: DeviceRepr> Cuda<T> {
    /// `source` defines `peer(a, b, output, size)`, whose output is as long as each input.
    pub fn new(
        device: &Device,
        source: &str,
        [a, b]: &[Vec<T>; 2],
        size: usize,
        config: LaunchConfig,
    ) -> Result<Self> {
        let context = CudaContext::new(device.info().index)?;
        // SAFETY: everything runs on one stream.
        unsafe { context.disable_event_tracking() };
        let (major, minor) = context.compute_capability()?;
        let options = vec![format!("--gpu-architecture=compute_{major}{minor}")];
        let code = compile_ptx_with_opts(
            source,
            CompileOptions { fmad: Some(false), options, ..Default::default() },
        )?;
        let (stream, function) = (context.new_stream()?, context.load_module(code)?.load_function("peer")?);
        let buffers = [stream.clone_htod(a)?, stream.clone_htod(b)?, stream.clone_htod(a)?];
        Ok(Self { stream, function, config, buffers, size: size as u32 })
    }
}

impl<T: DeviceRepr + Into<f64> + Copy> Contender for Cuda<T> {
    fn run(&mut self, times: usize) -> Result<()> {
        let [a, b, output] = &mut self.buffers;
        for _ in 0..times {
            let mut launch = self.stream.launch_builder(&self.function);
            // SAFETY: these are the kernel's parameters, and it stays within `size`.
            unsafe { launch.arg(&*a).arg(&*b).arg(&mut *output).arg(&self.size).launch(self.config) }?;
        }
        Ok(self.stream.synchronize()?)
    }

    fn output(&mut self) -> Result<Vec<u64>> {
        Ok(bits(&self.stream.clone_dtoh(&self.buffers[2])?))
    }
}
