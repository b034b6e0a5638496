//! A buffer or view with a shape, on the host.

use std::ops::RangeBounds;

use super::placement::Placement;
use super::{OutN, ViewN};
use crate::host::arguments::Arguments;
use crate::host::within;
use crate::{
    Arg, Atomic, AtomicInteger, Buffer, Context, Data, Error, FastAtomic, Float, Out, Result, Scatter, View,
    ViewMut,
};

/// A [`Buffer`], [`View`] or [`ViewMut`] with `D` dimensions, of which the last varies fastest.
///
/// `&shaped` is the argument for a [`ViewN`], and `&mut shaped` for an [`OutN`] or a view of `Scatter`s. Its parts, steps
/// and exchanged axes copy nothing.
#[derive(Clone, Copy, Debug)]
pub struct Shaped<B, const D: usize> {
    elements: B,
    /// Where its first element is among those.
    first: usize,
    placement: Placement<D>,
}

/// What holds the elements of a [`Shaped`].
pub trait Elements: Sized {
    type Element: Data;
    const IS_WRITABLE: bool;

    fn all(&self) -> View<'_, Self::Element>;
}

/// One that may be written.
pub trait ElementsMut: Elements {}

macro_rules! elements {
    ($($holder:ty: $is_writable:literal),*) => {$(
        impl<T: Data> Elements for $holder {
            type Element = T;
            const IS_WRITABLE: bool = $is_writable;

            fn all(&self) -> View<'_, T> {
                self.into()
            }
        }
    )*};
}

elements!(Buffer<T>: true, View<'_, T>: false, ViewMut<'_, T>: true);
impl<T: Data> ElementsMut for Buffer<T> {}
impl<T: Data> ElementsMut for ViewMut<'_, T> {}

fn count(shape: &[usize]) -> Option<usize> {
    shape.iter().try_fold(1, |count: usize, &len| count.checked_mul(len.max(1)))?;
    Some(shape.iter().product())
}

impl<T: Data, const D: usize> Shaped<Buffer<T>, D> {
    /// A new buffer of zeros.
    pub fn zeros(device: &Context, shape: [usize; D]) -> Result<Self> {
        Self::new(device.zeros(count(&shape).ok_or(Error::out_of_memory(usize::MAX))?)?, shape)
    }
}

impl<B: Elements, const D: usize> Shaped<B, D> {
    /// Gives a shape to exactly as many elements.
    pub fn new(elements: B, shape: [usize; D]) -> Result<Self> {
        const { assert!(D > 0, "a shape has at least one axis") };
        let len = elements.all().len();
        if count(&shape) != Some(len) {
            return Err(Error::Invalid(format!("{len} elements cannot have the shape {shape:?}")));
        }
        let strides = std::array::from_fn(|axis| shape[axis + 1..].iter().product());
        Ok(Self { elements, first: 0, placement: Placement { shape, strides } })
    }

    /// Takes elements that lie at these distances along each axis, from the first on. Only those of a [`View`] may
    /// overlap, as they do with a stride of 0.
    pub fn with_strides(elements: B, shape: [usize; D], strides: [usize; D]) -> Result<Self> {
        const { assert!(D > 0, "a shape has at least one axis") };
        let len = elements.all().len();
        let refuse =
            |why| Err(Error::Invalid(format!("the shape {shape:?} with the strides {strides:?} {why}")));
        // A stride that is never taken could be anything.
        let is_empty = shape.contains(&0);
        let strides =
            std::array::from_fn(|axis| if is_empty || shape[axis] == 1 { 0 } else { strides[axis] });
        let placement = Placement { shape, strides };
        let mut axes: [usize; D] = std::array::from_fn(|axis| axis);
        axes.sort_by_key(|&axis| strides[axis]);
        let mut last = 0usize;
        for axis in axes.into_iter().filter(|&axis| !is_empty && shape[axis] > 1) {
            if B::IS_WRITABLE && strides[axis] <= last {
                return refuse("may give two indices one element, so it cannot be written".into());
            }
            last = last.saturating_add((shape[axis] - 1).saturating_mul(strides[axis]));
        }
        if count(&shape).is_none_or(|count| count > isize::MAX as usize) || (!is_empty && last >= len) {
            return refuse(format!("does not fit in {len} elements"));
        }
        Ok(Self { elements, first: 0, placement })
    }

    /// The length of each axis.
    pub fn shape(&self) -> [usize; D] {
        self.placement.shape
    }

    /// The distance between neighbours along each axis, in elements.
    pub fn strides(&self) -> [usize; D] {
        self.placement.strides
    }

    /// All that it was made from.
    pub fn into_inner(self) -> B {
        self.elements
    }

    /// The same elements, borrowed.
    pub fn view(&self) -> Shaped<View<'_, B::Element>, D> {
        Shaped { elements: self.elements.all(), first: self.first, placement: self.placement }
    }

    /// The same elements, borrowed to write.
    pub fn view_mut(&mut self) -> Shaped<ViewMut<'_, B::Element>, D>
    where
        B: ElementsMut,
    {
        Shaped { elements: self.elements.all().writable(), first: self.first, placement: self.placement }
    }

    /// The part with a range of the indices along one axis, which then start at 0.
    pub fn slice(self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = within(range, self.shape()[self.checked(axis)?])?;
        let (placement, offset) = self.placement.narrowed(axis, range.start, range.end);
        Ok(Self { first: self.first + offset, placement, ..self })
    }

    /// Every `step`th index along one axis.
    pub fn step(mut self, axis: usize, step: usize) -> Result<Self> {
        let len = self.shape()[self.checked(axis)?];
        if step == 0 {
            return Err(Error::Invalid("the step along an axis must not be 0".into()));
        }
        self.placement.shape[axis] = len.div_ceil(step);
        self.placement.strides[axis] *= step.min(len);
        Ok(self)
    }

    /// The same elements with two axes exchanged.
    pub fn swap_axes(self, first: usize, second: usize) -> Result<Self> {
        Ok(Self { placement: self.placement.swapped(self.checked(first)?, self.checked(second)?), ..self })
    }

    /// Waits for the stream, and gives the elements in the order of their indices.
    #[track_caller]
    pub fn download(&self, stream: &crate::Stream) -> Result<Vec<B::Element>> {
        let spanned = stream.download(self.spanned())?;
        let Placement { shape, strides } = self.placement;
        let is_in_order =
            |axis: usize| shape[axis] == 1 || strides[axis] == shape[axis + 1..].iter().product();
        if spanned.is_empty() || (0..D).all(is_in_order) {
            return Ok(spanned);
        }
        let mut index = [0; D];
        let next = |_| {
            let element = spanned[self.placement.offset(index)];
            let axis = (0..D).rfind(|&axis| index[axis] + 1 < shape[axis]).unwrap_or(0);
            index[axis] += 1;
            index[axis + 1..].fill(0);
            element
        };
        Ok((0..self.placement.len()).map(next).collect())
    }

    fn checked(&self, axis: usize) -> Result<usize> {
        (axis < D)
            .then_some(axis)
            .ok_or_else(|| Error::Invalid(format!("a shape of {D} axes has no axis {axis}")))
    }

    /// From its first element to its last, with any others between them. Streams take all of those as used.
    fn spanned(&self) -> View<'_, B::Element> {
        let range = self.first..self.first + self.placement.extent();
        self.elements.all().slice(range).expect("a placement is within its elements")
    }
}

macro_rules! arguments {
    ($($given:ty: $holder:ident, $bound:ident, $element:ty, |$view:ident| $argument:expr;)*) => {$(
        // SAFETY: it writes a view, and a placement that is within it.
        unsafe impl<T: $bound, B: $holder<Element = T>, const D: usize> Arg<ViewN<'_, $element, D>> for $given {
            fn __push(self, arguments: &mut Arguments) {
                let $view = self.spanned();
                Arg::<&[$element]>::__push($argument, arguments);
                arguments.sizes(&self.placement, self.placement.len());
            }
        }
    )*};
}

arguments! {
    &Shaped<B, D>: Elements, Data, T, |view| view;
    &Shaped<B, D>: Elements, AtomicInteger, Atomic<T>, |view| view;
    &Shaped<B, D>: Elements, Float, FastAtomic<T>, |view| view;
    &mut Shaped<B, D>: ElementsMut, Data, Scatter<T>, |view| view.writable();
}

// SAFETY: as above. A writable placement gives each index an element of its own, and so do its parts, steps and exchanges.
unsafe impl<T: Data, B: ElementsMut<Element = T>, const D: usize> Arg<OutN<'_, T, D>> for &mut Shaped<B, D> {
    fn __push(self, arguments: &mut Arguments) {
        let len = self.placement.len();
        let longest = arguments.longest_owned().max(len);
        Arg::<Out<T>>::__push(self.spanned().writable(), arguments);
        arguments.sizes(&self.placement, len);
        arguments.sizes(&[0usize; D], len);
        arguments.sizes(&self.shape(), len);
        arguments.longest_owned = longest;
    }
}

#[cfg(feature = "ndarray")]
mod with_ndarray {
    use ndarray::{Array, ArrayRef, Dim, Dimension, IntoDimension};

    use super::*;

    impl<T: Data, const D: usize> Shaped<Buffer<T>, D>
    where
        Dim<[usize; D]>: Dimension,
    {
        /// A new buffer with a copy of an array, which may have any strides.
        pub fn from_array(device: &Context, array: &ArrayRef<T, Dim<[usize; D]>>) -> Result<Self> {
            let dense = array.as_standard_layout();
            let elements = device.upload(dense.as_slice().expect("the standard layout is one slice"))?;
            Self::new(elements, std::array::from_fn(|axis| array.shape()[axis]))
        }
    }

    impl<B: Elements, const D: usize> Shaped<B, D>
    where
        [usize; D]: IntoDimension<Dim = Dim<[usize; D]>>,
        Dim<[usize; D]>: Dimension,
    {
        /// Waits for the stream, and gives a copy of the elements.
        #[track_caller]
        pub fn to_array(&self, stream: &crate::Stream) -> Result<Array<B::Element, Dim<[usize; D]>>> {
            Array::from_shape_vec(self.shape(), self.download(stream)?)
                .map_err(|why| Error::Invalid(why.to_string()))
        }
    }
}
