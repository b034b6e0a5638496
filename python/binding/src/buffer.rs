//! Python's buffer protocol. PyO3's own type refuses arrays with no axes, and those of `ctypes`, which give no strides.

use pyo3::ffi;
use pyo3::prelude::*;

/// An object's memory, which lives until this is dropped. Its description may point into itself, so it is boxed.
pub struct Lent(Box<ffi::Py_buffer>);

// SAFETY: any thread that has the GIL may release a buffer.
unsafe impl Send for Lent {}

impl Lent {
    pub fn of(object: &Bound<PyAny>) -> PyResult<Self> {
        let mut view = Box::new(ffi::Py_buffer::new());
        // SAFETY: both pointers are valid, and the GIL is held.
        match unsafe { ffi::PyObject_GetBuffer(object.as_ptr(), &mut *view, ffi::PyBUF_RECORDS_RO) } {
            0 => Ok(Self(view)),
            _ => Err(PyErr::fetch(object.py())),
        }
    }

    pub fn view(&self) -> &ffi::Py_buffer {
        &self.0
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        // SAFETY: it was filled by the protocol, and is not used again.
        Python::try_attach(|_| unsafe { ffi::PyBuffer_Release(&mut *self.0) });
    }
}
