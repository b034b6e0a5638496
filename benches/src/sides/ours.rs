//! isokern.

use anyhow::Result;
use bytemuck::{Pod, cast_slice};
use isokern::DeviceInfo;
use isokern::prelude::*;

use crate::contest::{Contender, Summary};

/// isokern as its own peer.
pub const FAST_MATHS: &str = "fast maths";

/// The selector for a GPU with fast maths.
pub fn with_fast_maths(gpu: &DeviceInfo) -> String {
    format!("{}:{},maths=fast", gpu.backend, gpu.index)
}

pub struct Ours<T, F> {
    stream: Stream,
    output: Buffer<T>,
    queue: F,
}

impl<T: Data, F: FnMut(&Stream, &mut Buffer<T>) -> isokern::Result<()>> Ours<T, F> {
    /// `queue` puts the work on a stream, for an output of `len` elements that start as zeros.
    pub fn new(device: &Device, len: usize, queue: F) -> Result<Self> {
        Ok(Self { stream: device.stream()?, output: device.zeros(len)?, queue })
    }
}

impl<T: Data + Pod, F: FnMut(&Stream, &mut Buffer<T>) -> isokern::Result<()>> Contender for Ours<T, F> {
    fn run(&mut self, times: usize) -> Result<()> {
        (0..times).try_for_each(|_| (self.queue)(&self.stream, &mut self.output))?;
        Ok(self.stream.wait()?)
    }

    fn result(&mut self, summary: Summary) -> Result<u64> {
        Ok(summary(cast_slice(&self.stream.download(&self.output)?)))
    }
}
