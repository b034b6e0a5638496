//! DLPack's structs, and tensors that are taken through them.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::NonNull;

use pyo3::exceptions::{PyBufferError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict};
use pyo3::{ffi, intern};

use crate::element::Dtype;

const MAJOR_VERSION: u32 = 1;
const IS_READ_ONLY: u64 = 1;
const IS_COPY: u64 = 2;

#[repr(C)]
pub struct Tensor {
    pub data: *mut c_void,
    pub device_type: i32,
    pub device_id: i32,
    pub axes: i32,
    pub dtype: Dtype,
    pub shape: *const i64,
    /// In elements; null for a dense tensor.
    pub strides: *const i64,
    pub byte_offset: u64,
}

#[repr(C)]
pub struct Unversioned {
    tensor: Tensor,
    manager: *mut c_void,
    deleter: Option<unsafe extern "C" fn(*mut Self)>,
}

#[repr(C)]
pub struct Versioned {
    version: [u32; 2],
    manager: *mut c_void,
    deleter: Option<unsafe extern "C" fn(*mut Self)>,
    flags: u64,
    tensor: Tensor,
}

/// A tensor whose memory lives until this is dropped.
pub enum Managed {
    Unversioned(NonNull<Unversioned>),
    Versioned(NonNull<Versioned>),
}

// SAFETY: DLPack lets any thread call a deleter.
unsafe impl Send for Managed {}

impl Managed {
    /// Calls `__dlpack__`. On a GPU, `stream` is the one that is to wait for the array, in the protocol's numbers.
    pub fn export(array: &Bound<PyAny>, stream: Option<isize>) -> PyResult<Self> {
        let py = array.py();
        let keywords = PyDict::new(py);
        keywords.set_item(intern!(py, "stream"), stream)?;
        keywords.set_item(intern!(py, "max_version"), (MAJOR_VERSION, 0))?;
        let export = || array.call_method(intern!(py, "__dlpack__"), (), Some(&keywords));
        let capsule = match export() {
            // The protocol has this as the sign of a library from before its versions.
            Err(error) if error.is_instance_of::<PyTypeError>(py) => {
                keywords.del_item(intern!(py, "max_version"))?;
                export()
            }
            result => result,
        };
        Self::consume(capsule?.cast()?)
    }

    fn consume(capsule: &Bound<PyCapsule>) -> PyResult<Self> {
        let take = |name: &CStr, used: &'static CStr| {
            let pointer = capsule.pointer_checked(Some(name))?;
            // SAFETY: it is a capsule, and the name lasts. It tells the capsule that the tensor is now ours.
            unsafe { ffi::PyCapsule_SetName(capsule.as_ptr(), used.as_ptr()) };
            PyResult::Ok(pointer)
        };
        if capsule.is_valid_checked(Some(c"dltensor")) {
            return Ok(Self::Unversioned(take(c"dltensor", c"used_dltensor")?.cast()));
        }
        Self::versioned(take(c"dltensor_versioned", c"used_dltensor_versioned")?.cast())
    }

    fn versioned(pointer: NonNull<Versioned>) -> PyResult<Self> {
        let managed = Self::Versioned(pointer);
        // SAFETY: every version starts with its number, and has its deleter in the same place.
        match unsafe { (*pointer.as_ptr()).version } {
            [MAJOR_VERSION, _] => Ok(managed),
            [other, _] => Err(PyBufferError::new_err(format!("DLPack {other} is not known"))),
        }
    }

    pub fn tensor(&self) -> &Tensor {
        // SAFETY: it is valid until its deleter is called.
        unsafe {
            match self {
                Self::Unversioned(managed) => &managed.as_ref().tensor,
                Self::Versioned(managed) => &managed.as_ref().tensor,
            }
        }
    }

    /// Whether it says that writes are allowed and reach the array. Without a version, it cannot.
    pub fn is_writable(&self) -> bool {
        // SAFETY: as above.
        matches!(self, Self::Versioned(managed) if unsafe { managed.as_ref() }.flags & (IS_READ_ONLY | IS_COPY) == 0)
    }
}

impl Drop for Managed {
    fn drop(&mut self) {
        // SAFETY: the tensor is ours, and is not used again.
        unsafe {
            match *self {
                Self::Unversioned(it) => {
                    it.as_ref().deleter.into_iter().for_each(|delete| delete(it.as_ptr()))
                }
                Self::Versioned(it) => it.as_ref().deleter.into_iter().for_each(|delete| delete(it.as_ptr())),
            }
        }
    }
}

/// A library's table of C functions, which take a tenth of the time of its Python ones.
#[repr(C)]
pub struct Exchange {
    version: [u32; 2],
    _earlier_table: usize,
    _allocate: usize,
    export: unsafe extern "C" fn(*mut ffi::PyObject, *mut *mut Versioned) -> c_int,
    _import: usize,
    _lend: usize,
    current_stream: unsafe extern "C" fn(i32, i32, *mut usize) -> c_int,
}

impl Exchange {
    /// That of a type of array, if it has one of this version.
    pub fn of(ty: &Bound<PyAny>) -> Option<&'static Self> {
        let capsule = ty.getattr("__dlpack_c_exchange_api__").ok()?;
        let table = capsule.cast::<PyCapsule>().ok()?.pointer_checked(Some(c"dlpack_exchange_api")).ok()?;
        // SAFETY: a table lasts as long as the process, and every version starts with its number.
        unsafe { (table.cast::<u32>().read() == MAJOR_VERSION).then(|| table.cast().as_ref()) }
    }

    /// A tensor, with no stream made to wait.
    ///
    /// # Safety
    ///
    /// The array is of this table's type.
    pub unsafe fn export(&self, array: &Bound<PyAny>) -> PyResult<Managed> {
        let mut managed = std::ptr::null_mut();
        // SAFETY: the caller's promise, and the GIL is held.
        match (unsafe { (self.export)(array.as_ptr(), &mut managed) }, NonNull::new(managed)) {
            (0, Some(managed)) => Managed::versioned(managed),
            _ => Err(PyErr::fetch(array.py())),
        }
    }

    /// The stream on which the library now queues this thread's work for a device.
    pub fn current_stream(&self, py: Python, device_type: i32, device_id: i32) -> PyResult<usize> {
        let mut stream = 0;
        // SAFETY: the pointer is valid, and the GIL is held.
        match unsafe { (self.current_stream)(device_type, device_id, &mut stream) } {
            0 => Ok(stream),
            _ => Err(PyErr::fetch(py)),
        }
    }
}
