//! A stream of the driver: ours, or one that other code owns.

use std::any::Any;
use std::sync::Arc;

use isokern_core::backend::unshareable;
use isokern_core::{Error, Result};
use isokern_gpu::{Context, Handle};

use crate::context::Primary;
use crate::ffi::driver::cuStreamIsCapturing;
use crate::ffi::{CU_STREAM_CAPTURE_STATUS_NONE, CUcontext, CUstream};

/// `CU_STREAM_PER_THREAD`.
const PER_THREAD: usize = 2;

/// Other code's stream, which stays alive as long as this does.
pub trait Foreign: Send + Sync {
    fn raw(&self) -> CUstream;
    /// `None` if it has been promised to be the device's primary one.
    fn raw_context(&self) -> Option<CUcontext>;
}

pub enum Stream {
    Own(Handle<Primary, CUstream>),
    Shared(Arc<dyn Foreign>),
}

impl Stream {
    pub fn shared(context: &Primary, stream: &dyn Any) -> Result<Self> {
        let stream: &Arc<dyn Foreign> = stream.downcast_ref().ok_or_else(unshareable)?;
        if stream.raw_context().is_some_and(|own| own != context.raw) {
            return Err(Error::Invalid("the stream is not of this device's primary context".into()));
        }
        if stream.raw().addr() == PER_THREAD {
            return Err(Error::Invalid(
                "the per-thread stream cannot be shared, as each thread has its own".into(),
            ));
        }
        Ok(Self::Shared(stream.clone()))
    }

    pub fn raw(&self) -> CUstream {
        match self {
            Self::Own(stream) => stream.raw,
            Self::Shared(stream) => stream.raw(),
        }
    }

    /// Refuses to add to other code's graph, which could run after the buffers have been freed.
    pub fn check_running(&self, context: &Primary) -> Result<()> {
        let mut status = CU_STREAM_CAPTURE_STATUS_NONE;
        if let Self::Shared(stream) = self {
            // SAFETY: the stream exists, and the pointer is valid.
            context.call("query a stream", || unsafe { cuStreamIsCapturing(stream.raw(), &mut status) })?;
        }
        match status {
            CU_STREAM_CAPTURE_STATUS_NONE => Ok(()),
            _ => Err(Error::Invalid(
                "cannot be captured in another library's graph; end the capture first".into(),
            )),
        }
    }
}
