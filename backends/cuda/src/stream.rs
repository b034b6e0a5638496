//! A stream of the driver: ours, or one that cudarc owns.

use std::any::Any;
use std::sync::Arc;

use cudarc::driver::CudaStream;
use cudarc::driver::sys::{self, CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE};
use isokern_codegen::runtime::{Context, Handle};
use isokern_core::backend::unshareable;
use isokern_core::{Error, Result};

use crate::context::Primary;

/// `CU_STREAM_PER_THREAD`.
const PER_THREAD: usize = 2;

pub enum Stream {
    Own(Handle<Primary, sys::CUstream>),
    Shared(Arc<CudaStream>),
}

impl Stream {
    pub fn shared(context: &Primary, stream: &dyn Any) -> Result<Self> {
        let stream: &Arc<CudaStream> = stream.downcast_ref().ok_or_else(unshareable)?;
        if stream.context().cu_ctx() != context.raw {
            return Err(Error::Invalid("the stream is not of this device's primary context".into()));
        }
        if stream.cu_stream().addr() == PER_THREAD {
            return Err(Error::Invalid(
                "the per-thread stream cannot be shared, as each thread has its own".into(),
            ));
        }
        Ok(Self::Shared(stream.clone()))
    }

    pub fn raw(&self) -> sys::CUstream {
        match self {
            Self::Own(stream) => stream.raw,
            Self::Shared(stream) => stream.cu_stream(),
        }
    }

    /// Refuses to add to other code's graph, which could run after the buffers have been freed.
    pub fn check_running(&self, context: &Primary) -> Result<()> {
        let mut status = CU_STREAM_CAPTURE_STATUS_NONE;
        if let Self::Shared(stream) = self {
            // SAFETY: the stream exists, and the pointer is valid.
            context.call("query a stream", || unsafe {
                sys::cuStreamIsCapturing(stream.cu_stream(), &mut status)
            })?;
        }
        match status {
            CU_STREAM_CAPTURE_STATUS_NONE => Ok(()),
            _ => Err(Error::Invalid(
                "cannot be captured in another library's graph; end the capture first".into(),
            )),
        }
    }
}
