//! What a parameter takes, and the checks that make an array safe to be that.

use std::ops::Range;

use isokern_ir::Type;

use crate::array::{Array, Axes};
use crate::element::{Dtype, Element};

pub enum Kind {
    Value { ty: Type, bytes: usize },
    Array(ArrayKind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone, Copy)]
pub struct ArrayKind {
    pub dtype: Dtype,
    last_axis: Option<usize>,
    /// `None` for a slice, which takes any dense array.
    axes: Option<usize>,
    pub access: Access,
}

/// An array that suits its parameter. Its numbers count whole elements.
pub struct Checked {
    pub address: usize,
    /// From the first element to the last.
    pub span: usize,
    pub shape: Axes<usize>,
    pub strides: Axes<usize>,
    pub bytes: Range<usize>,
    pub access: Access,
}

impl Checked {
    /// Whether one launch cannot have both.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let overlap = self.bytes.start.max(other.bytes.start) < self.bytes.end.min(other.bytes.end);
        overlap && (self.access == Access::Write || other.access == Access::Write)
    }
}

impl ArrayKind {
    pub fn of<T: Element>(axes: Option<usize>, access: Access) -> Self {
        Self { dtype: T::DTYPE, last_axis: T::LAST_AXIS, axes, access }
    }

    /// The array has this kind's `dtype`.
    pub fn check(self, array: &Array) -> Result<Checked, String> {
        if self.access != Access::Read && !array.is_writable {
            return Err("it is read-only, but the kernel writes it".into());
        }
        let (shape, strides) = self.outer_axes(array)?;
        let number = self.dtype.bytes();
        let element = number * self.last_axis.unwrap_or(1);
        let count = shape.iter().try_fold(1usize, |count, &len| count.checked_mul(len));
        let count = count.filter(|&count| count <= isize::MAX as usize).ok_or("it has too many elements")?;
        let mut checked = Checked {
            address: number,
            span: 0,
            shape: shape.into(),
            strides: shape.iter().map(|_| 0).collect(),
            bytes: 0..0,
            access: self.access,
        };
        if count == 0 {
            return Ok(checked);
        }
        for axis in (0..shape.len()).filter(|&axis| shape[axis] > 1) {
            let stride = usize::try_from(strides[axis])
                .map_err(|_| format!("its axis {axis} is reversed; copy it"))?;
            if !stride.is_multiple_of(element) {
                return Err(format!(
                    "its elements along axis {axis} lie {stride} bytes apart, which is no multiple of {element}; copy it"
                ));
            }
            checked.strides[axis] = stride / element;
        }
        checked.span = self.span(&checked, count)?;
        let bytes = checked.span.checked_mul(element).filter(|&bytes| bytes <= isize::MAX as usize);
        let end = bytes.and_then(|bytes| array.address.checked_add(bytes)).filter(|_| array.address != 0);
        checked.bytes = array.address..end.ok_or("it has no memory of its own")?;
        checked.address = array.address;
        if !array.address.is_multiple_of(number) {
            return Err(format!("its memory is not aligned to {number} bytes; copy it"));
        }
        Ok(checked)
    }

    /// The shape and strides without the axis that makes up an element.
    fn outer_axes(self, array: &Array) -> Result<(&[usize], &[isize]), String> {
        let all = &array.shape[..];
        let inner = usize::from(self.last_axis.is_some());
        if let Some(axes) = self.axes.map(|axes| axes + inner).filter(|&axes| axes != all.len()) {
            return Err(format!("it must be {axes}-dimensional, but has the shape {all:?}"));
        }
        if let Some(len) = self.last_axis {
            if all.last() != Some(&len) {
                return Err(format!(
                    "its last axis must have the length {len}, but it has the shape {all:?}"
                ));
            }
            if len > 1 && !all.contains(&0) && array.strides.last() != Some(&(self.dtype.bytes() as isize)) {
                return Err("the numbers along its last axis must lie side by side; copy it".into());
            }
        }
        Ok((&all[..all.len() - inner], &array.strides[..all.len() - inner]))
    }

    fn span(self, Checked { shape, strides, .. }: &Checked, count: usize) -> Result<usize, String> {
        let mut axes: Axes<_> = (0..shape.len()).rev().filter(|&axis| shape[axis] > 1).collect();
        if self.axes.is_some() {
            axes.sort_by_key(|&axis| strides[axis]);
        }
        let mut span = 1usize;
        for axis in axes {
            if self.axes.is_none() && strides[axis] != span {
                return Err("it must be contiguous, with its last axis fastest; copy it".into());
            }
            if self.access != Access::Read && strides[axis] < span {
                return Err("its elements may overlap, but the kernel writes them; copy it".into());
            }
            span = span.saturating_add((shape[axis] - 1).saturating_mul(strides[axis]));
        }
        Ok(if self.axes.is_none() { count } else { span })
    }

    pub fn describe(self) -> String {
        let axes = self.axes.map_or("contiguous".into(), |axes| {
            format!("{}-D", axes + usize::from(self.last_axis.is_some()))
        });
        let last = self.last_axis.map(|len| format!(" with a last axis of {len}")).unwrap_or_default();
        let written = if self.access == Access::Read { "" } else { ", written" };
        format!("{axes} {} array{last}{written}", self.dtype)
    }
}
