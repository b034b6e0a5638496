//! What sets the libraries of arrays apart.

use std::sync::Mutex;

use isokern::backend::lock;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;
use pyo3::{ffi, intern};

use crate::array::{Array, CUDA, Place};
use crate::dlpack::{Exchange, Managed};

/// A program that makes new types all the time must not make the list of them grow.
const MOST_KNOWN_TYPES: usize = 64;

#[derive(Clone, Copy)]
pub enum Library {
    /// From version 2.10 on, it has the table.
    Torch(Option<&'static Exchange>),
    Cupy,
    /// Its arrays never change.
    Jax,
    /// NumPy, or any other with the buffer protocol.
    Buffer,
    Dlpack,
}

/// A stream of a library, by its handle.
pub struct CallersStream {
    pub handle: usize,
    /// What keeps that valid, unless it lasts as long as the process.
    pub object: Option<Py<PyAny>>,
}

impl Library {
    pub fn of(array: &Bound<PyAny>) -> PyResult<Self> {
        static KNOWN: Mutex<Vec<(Py<PyType>, Library)>> = Mutex::new(Vec::new());
        let ty = array.get_type();
        if let Some(&(_, library)) = lock(&KNOWN).iter().find(|(known, _)| known.is(&ty)) {
            return Ok(library);
        }
        let library = Self::classify(array)?;
        let mut known = lock(&KNOWN);
        if known.len() < MOST_KNOWN_TYPES {
            known.push((ty.unbind(), library));
        }
        Ok(library)
    }

    fn classify(array: &Bound<PyAny>) -> PyResult<Self> {
        let modules = array.py().import("sys")?.getattr("modules")?;
        let class = |module: &str, name: &str| {
            let class = modules.get_item(module).and_then(|module| module.getattr(name)).ok();
            class.filter(|class| {
                class.cast().is_ok_and(|class: &Bound<PyType>| {
                    array.get_type().mro().contains(class).unwrap_or(false)
                })
            })
        };
        if let Some(tensor) = class("torch", "Tensor") {
            return Ok(Self::Torch(Exchange::of(&tensor)));
        }
        if class("numpy.ma", "MaskedArray").is_some() {
            return Err(PyTypeError::new_err(
                "a kernel would not see its mask; pass its `filled()` or `compressed()`",
            ));
        }
        let module = array.get_type().module()?;
        // SAFETY: it is an object, and the GIL is held.
        let has_buffer = unsafe { ffi::PyObject_CheckBuffer(array.as_ptr()) } != 0;
        Ok(match array.hasattr("__dlpack__")? {
            true if class("cupy", "ndarray").is_some() => Self::Cupy,
            true if module.to_str()?.starts_with("jax") => Self::Jax,
            _ if has_buffer => Self::Buffer,
            true => Self::Dlpack,
            false => {
                let name = array.get_type().name()?;
                return Err(PyTypeError::new_err(format!("it must be an array, not `{name}`")));
            }
        })
    }

    /// Libraries that have a current stream come first.
    pub fn rank(self) -> u8 {
        match self {
            Self::Torch(_) => 0,
            Self::Cupy => 1,
            _ => 2,
        }
    }

    /// Where the library queues its work now, if it tells.
    pub fn current_stream(self, py: Python, device: usize) -> PyResult<Option<CallersStream>> {
        static OF_TORCH: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        static OF_CUPY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        Ok(Some(match self {
            Self::Torch(Some(exchange)) => {
                CallersStream { handle: exchange.current_stream(py, CUDA, device as i32)?, object: None }
            }
            Self::Torch(None) => {
                let stream = OF_TORCH.import(py, "torch.cuda", "current_stream")?.call1((device,))?;
                CallersStream { handle: stream.getattr(intern!(py, "cuda_stream"))?.extract()?, object: None }
            }
            Self::Cupy => {
                let stream = OF_CUPY.import(py, "cupy.cuda", "get_current_stream")?.call1((device,))?;
                CallersStream {
                    handle: stream.getattr(intern!(py, "ptr"))?.extract()?,
                    object: Some(stream.unbind()),
                }
            }
            _ => return Ok(None),
        }))
    }

    /// Tells PyTorch that an array is written, so that a gradient that needs its old values is an error.
    pub fn note_write(self, array: &Bound<PyAny>) -> PyResult<()> {
        static INCREMENT_VERSION: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        if let Self::Torch(_) = self {
            INCREMENT_VERSION
                .import(array.py(), "torch.autograd.graph", "increment_version")?
                .call1((array,))?;
        }
        Ok(())
    }

    /// Takes an array. If it is on a GPU, `stream_for` gives the call's stream there, which is made to wait for it.
    pub fn take(
        self,
        array: &Bound<PyAny>,
        stream_for: impl FnOnce(usize) -> PyResult<usize>,
    ) -> PyResult<Array> {
        let py = array.py();
        let taken = match self {
            Self::Buffer => return Array::of_buffer(array),
            Self::Torch(exchange) => take_tensor(array, exchange)?,
            _ => {
                let (device_type, device_id) =
                    array.call_method0(intern!(py, "__dlpack_device__"))?.extract()?;
                let stream = match Place::of_dlpack(device_type, device_id)? {
                    Place::Host => None,
                    // The protocol has 1 for the default stream.
                    Place::Cuda(device) => Some(stream_for(device)?.max(1) as isize),
                };
                let managed = Managed::export(array, stream)?;
                let is_writable = match self {
                    Self::Cupy => true,
                    Self::Jax => false,
                    _ => managed.is_writable() || array.hasattr(intern!(py, "_isokern_may_write"))?,
                };
                return Array::of_tensor(managed, is_writable);
            }
        };
        // PyTorch's arrays come first, so that stream is its own.
        if let Place::Cuda(device) = taken.place {
            stream_for(device)?;
        }
        Ok(taken)
    }
}

fn take_tensor(tensor: &Bound<PyAny>, exchange: Option<&Exchange>) -> PyResult<Array> {
    static IS_GRAD_ENABLED: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = tensor.py();
    if tensor.getattr(intern!(py, "requires_grad"))?.is_truthy()?
        && IS_GRAD_ENABLED.import(py, "torch", "is_grad_enabled")?.call0()?.is_truthy()?
    {
        return Err(PyValueError::new_err(
            "it requires a gradient, which a kernel would lose; detach it, or call from a `torch.autograd.Function`",
        ));
    }
    if tensor.call_method0(intern!(py, "is_neg"))?.is_truthy()? {
        return Err(PyValueError::new_err("its memory has the other sign; pass its `resolve_neg()`"));
    }
    let managed = match exchange {
        // SAFETY: its type derives from the one that has this table.
        Some(exchange) => unsafe { exchange.export(tensor) }?,
        None => {
            let no_stream = tensor.getattr("is_cuda")?.is_truthy()?.then_some(-1);
            Managed::export(&tensor.call_method0("detach")?, no_stream)?
        }
    };
    Array::of_tensor(managed, true)
}
