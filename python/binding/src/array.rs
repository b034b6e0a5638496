//! An array of another library, as it describes itself.

use std::ffi::CStr;
use std::fmt;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use smallvec::SmallVec;

use crate::buffer::Lent;
use crate::dlpack::Managed;
use crate::element::Dtype;

pub type Axes<T> = SmallVec<[T; 4]>;

/// DLPack's number for NVIDIA's GPUs.
pub const CUDA: i32 = 2;

/// Where memory is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Host,
    Cuda(usize),
}

impl Place {
    pub fn of_dlpack(device_type: i32, device_id: i32) -> PyResult<Self> {
        match (device_type, usize::try_from(device_id)) {
            // The others are pinned by CUDA or ROCm.
            (1 | 3 | 11, _) => Ok(Self::Host),
            // The other is managed memory.
            (CUDA | 13, Ok(index)) => Ok(Self::Cuda(index)),
            _ => Err(PyValueError::new_err(format!(
                "it is on a device of DLPack's type {device_type}, but only the CPU and NVIDIA's GPUs can be used"
            ))),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Host => f.write_str("cpu"),
            Self::Cuda(index) => write!(f, "cuda:{index}"),
        }
    }
}

/// What keeps an array's memory alive. It is dropped with the GIL.
#[allow(dead_code, reason = "each is only held")]
pub enum Owner {
    Tensor(Managed),
    Buffer(Lent),
}

pub struct Array {
    pub place: Place,
    pub dtype: Dtype,
    /// That of its first element.
    pub address: usize,
    pub shape: Axes<usize>,
    /// In bytes.
    pub strides: Axes<isize>,
    pub is_writable: bool,
    pub owner: Owner,
}

/// Those of elements of this size with nothing between them, and the last axis fastest.
fn dense_strides(shape: &[usize], bytes: usize) -> Axes<isize> {
    let after = |axis: usize| shape[axis + 1..].iter().fold(bytes, |bytes, &len| bytes.saturating_mul(len));
    (0..shape.len()).map(|axis| after(axis) as isize).collect()
}

/// # Safety
///
/// The pointer is null, or has this many numbers for as long as they are used.
unsafe fn along_axes<'a, T>(numbers: *const T, axes: i32) -> &'a [T] {
    match usize::try_from(axes) {
        // SAFETY: the caller's promise.
        Ok(axes @ 1..) if !numbers.is_null() => unsafe { std::slice::from_raw_parts(numbers, axes) },
        _ => &[],
    }
}

impl Array {
    pub fn of_tensor(managed: Managed, is_writable: bool) -> PyResult<Self> {
        let tensor = managed.tensor();
        // SAFETY: a tensor's shape, and its strides if it has any, are a number for each axis.
        let axes = |numbers| unsafe { along_axes(numbers, tensor.axes) };
        let shape: Axes<_> = axes(tensor.shape).iter().map(|&len| len as usize).collect();
        let bytes = tensor.dtype.bytes();
        let strides = match axes(tensor.strides) {
            [] => dense_strides(&shape, bytes),
            strides => {
                strides.iter().map(|&stride| (stride as isize).saturating_mul(bytes as isize)).collect()
            }
        };
        Ok(Self {
            place: Place::of_dlpack(tensor.device_type, tensor.device_id)?,
            dtype: tensor.dtype,
            address: tensor.data.expose_provenance().wrapping_add(tensor.byte_offset as usize),
            shape,
            strides,
            is_writable,
            owner: Owner::Tensor(managed),
        })
    }

    pub fn of_buffer(object: &Bound<PyAny>) -> PyResult<Self> {
        let lent = Lent::of(object)?;
        let view = lent.view();
        // SAFETY: a buffer's shape, and its strides if it has any, are a number for each axis.
        let axes = |numbers: *mut isize| unsafe { along_axes(numbers, view.ndim) };
        // SAFETY: a format that is given is a C string.
        let format = if view.format.is_null() { c"B" } else { unsafe { CStr::from_ptr(view.format) } };
        let shape: Axes<_> = axes(view.shape).iter().map(|&len| len as usize).collect();
        let strides = match axes(view.strides) {
            [] => dense_strides(&shape, view.itemsize as usize),
            strides => strides.into(),
        };
        Ok(Self {
            place: Place::Host,
            dtype: Dtype::of_format(format, view.itemsize as usize),
            address: view.buf.expose_provenance(),
            shape,
            strides,
            is_writable: view.readonly == 0,
            owner: Owner::Buffer(lent),
        })
    }
}
