//! Exceptions.

use std::fmt::Display;

use isokern::Error;
use pyo3::exceptions::{PyException, PyMemoryError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    isokern,
    KernelError,
    PyRuntimeError,
    "A kernel met a bad index, a failed assertion or a division by zero. The message has its Rust file and line."
);

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Kernel(_) => KernelError::new_err(message),
        Error::Invalid(_) | Error::Conflict(_) => PyValueError::new_err(message),
        Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}

/// An argument, as messages name it.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub function: &'a str,
    pub name: &'a str,
}

impl Argument<'_> {
    pub fn says(self, cause: impl Display) -> String {
        format!("{}() argument `{}`: {cause}", self.function, self.name)
    }

    /// An exception with this argument's name in it.
    #[cold]
    pub fn blame(self, py: Python, error: PyErr) -> PyErr {
        if !error.is_instance_of::<PyException>(py) {
            return error;
        }
        // PyTorch adds a trace of its C++.
        let message = self.says(error.value(py).to_string().lines().next().unwrap_or_default());
        match error.is_instance_of::<PyTypeError>(py) {
            true => PyTypeError::new_err(message),
            false => PyValueError::new_err(message),
        }
    }
}
