//! What the host passes for each kind of parameter, and the bytes that it becomes.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::Arc;

use isokern_ir::Constant;
use smallvec::SmallVec;

use super::access::{Access, Mode};
use super::buffer::MAX_ALIGN;
use super::{Buffer, Pinned, View, ViewMut};
use crate::backend::Transcript;
use crate::kernel::for_each_tuple;
use crate::{Atomic, AtomicInteger, Data, FastAtomic, Float, Out, Scatter, Segments};

/// Something that the host can pass for a kernel's parameter of type `P`.
///
/// # Safety
///
/// It must write what `P` reads. Use `#[derive(Args)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an argument for the kernel's `{P}`",
    note = "pass `&buffer` for `&[T]` and `&[Atomic<T>]`, `&mut buffer` for `Out<T>` and `&[Scatter<T>]`, and a value for a value"
)]
pub unsafe trait Arg<P> {
    #[doc(hidden)]
    fn __push(self, arguments: &mut Arguments);
}

/// The argument for shared memory that is sized at the launch; [`shared`] makes it.
#[derive(Clone, Copy, Debug)]
pub struct SharedLen(usize);

/// `len` elements of shared memory in each block, for a parameter `&[Cell<T>]` or `&[Atomic<T>]`.
pub fn shared(len: usize) -> SharedLen {
    SharedLen(len)
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line(#[allow(dead_code)] MaybeUninit<[u8; MAX_ALIGN]>);

#[derive(Clone, Copy)]
struct Leaf {
    offset: usize,
    is_shared: bool,
    /// For the value of a `&T` parameter, or the sizes of a shape: reads it from its address.
    constant: Option<unsafe fn(*const u8) -> Constant>,
    /// For the sizes of a shape, their bytes.
    size_bytes: u32,
}

/// A launch's arguments. Each value or view is a leaf; a view is its address and then its length. The
/// address of a view of shared memory is its offset in the part that is sized at the launch.
///
/// Those of most kernels fit without an allocation.
#[derive(Clone, Default)]
pub struct Arguments {
    storage: SmallVec<[Line; 4]>,
    bytes: usize,
    leaves: SmallVec<[Leaf; 12]>,
    pub(super) accesses: SmallVec<[Access; 8]>,
    shared_bytes: usize,
    pub(crate) longest_owned: usize,
    largest_shape: usize,
    pub(super) transcript: Option<Arc<Transcript>>,
}

impl Arguments {
    /// Adds a value.
    pub fn value<T: Data>(&mut self, value: &T) {
        const { assert!(align_of::<T>() <= MAX_ALIGN, "arguments are aligned to at most 64 bytes") };
        let offset = self.bytes.next_multiple_of(align_of::<T>());
        self.bytes = offset + size_of::<T>().max(1);
        while self.storage.len() * MAX_ALIGN < self.bytes {
            self.storage.push(Line(MaybeUninit::zeroed()));
        }
        // SAFETY: the storage reaches past the value, and the offset is aligned for it.
        unsafe { T::__store(self.storage.as_mut_ptr().byte_add(offset).cast(), *value) };
        self.leaves.push(Leaf { offset, is_shared: false, constant: None, size_bytes: 0 });
    }

    /// Adds a value that a backend may compile into the kernel.
    fn constant<T: Data>(&mut self, value: &T) -> &mut Leaf {
        self.value(value);
        let leaf = self.leaves.last_mut().expect("one was just added");
        // SAFETY: it is only called with the address of the value that was just added.
        leaf.constant = Some(|address: *const u8| unsafe { &*address.cast::<T>() }.__constant());
        leaf
    }

    /// Adds lengths or strides of a shape with so many elements.
    pub(crate) fn sizes<T: Data>(&mut self, sizes: &T, elements: usize) {
        self.constant(sizes).size_bytes = size_of::<T>() as u32;
        self.largest_shape = self.largest_shape.max(elements);
    }

    #[inline]
    fn view<T: Data>(&mut self, view: View<T>, mode: Mode) {
        let access = view.access(mode);
        self.value(&[access.endpoint().address, view.len()]);
        self.accesses.push(access);
    }

    fn shared<T>(&mut self, len: usize) {
        let offset = self.shared_bytes.min(usize::MAX / 2).next_multiple_of(align_of::<T>());
        self.shared_bytes = offset.saturating_add(len.saturating_mul(size_of::<T>()));
        self.value(&[offset, len]);
        self.leaves.last_mut().expect("one was just added").is_shared = true;
    }

    /// The address of a leaf's bytes.
    #[inline(always)]
    pub fn address(&self, leaf: usize) -> *const u8 {
        self.storage.as_ptr().cast::<u8>().wrapping_add(self.leaves[leaf].offset)
    }

    /// Whether a leaf is a view of shared memory.
    #[inline(always)]
    pub fn is_shared(&self, leaf: usize) -> bool {
        self.leaves[leaf].is_shared
    }

    /// The leaves that are views of shared memory.
    pub fn shared_leaves(&self) -> impl Iterator<Item = usize> {
        (0..self.leaves.len()).filter(|&leaf| self.is_shared(leaf))
    }

    /// The shared memory that those take.
    pub fn shared_bytes(&self) -> usize {
        self.shared_bytes
    }

    /// The values of the `&T` parameters, each with its leaf.
    pub fn constants(&self) -> impl Iterator<Item = (usize, Constant)> {
        self.constants_where(|leaf| leaf.size_bytes == 0)
    }

    /// The lengths and strides of all shapes, each with its leaf.
    pub fn shapes(&self) -> impl Iterator<Item = (usize, Constant)> {
        self.constants_where(|leaf| leaf.size_bytes > 0)
    }

    /// The same as bytes, which are quicker to compare.
    pub fn shape_bytes(&self) -> impl Iterator<Item = &u8> {
        self.leaves.iter().flat_map(|leaf| &self.bytes()[leaf.offset..][..leaf.size_bytes as usize])
    }

    /// The most elements that one shape has.
    #[inline(always)]
    pub fn largest_shape(&self) -> usize {
        self.largest_shape
    }

    fn constants_where(&self, test: fn(&Leaf) -> bool) -> impl Iterator<Item = (usize, Constant)> {
        let leaves = self.leaves.iter().enumerate().filter(move |(_, leaf)| test(leaf));
        // SAFETY: the function was made for the type of the value that the leaf holds.
        leaves.filter_map(|(leaf, it)| it.constant.map(|read| (leaf, unsafe { read(self.address(leaf)) })))
    }

    /// All leaves, with zeros for padding.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the storage has this many bytes. They start as zeros, and `__store` leaves padding alone.
        unsafe { std::slice::from_raw_parts(self.storage.as_ptr().cast(), self.bytes) }
    }

    /// A copy that does not keep the buffers alive, for a queue that runs a job later.
    pub fn detached(&self) -> Self {
        let (storage, leaves, transcript) =
            (self.storage.clone(), self.leaves.clone(), self.transcript.clone());
        Self { storage, leaves, accesses: SmallVec::new(), transcript, ..*self }
    }

    /// Where the kernel's prints go, if it has any.
    pub fn transcript(&self) -> Option<&Arc<Transcript>> {
        self.transcript.as_ref()
    }

    /// The most elements or segments that one view has to share out.
    #[inline(always)]
    pub fn longest_owned(&self) -> usize {
        self.longest_owned
    }
}

// SAFETY: it writes the value that the reference will point at.
unsafe impl<T: Data> Arg<&T> for &T {
    fn __push(self, arguments: &mut Arguments) {
        arguments.constant(self);
    }
}

macro_rules! views {
    ($param:ty, $bound:ident, $mode:ident, $owned:literal: $($given:ty),*) => {$(
        // SAFETY: it writes a view, with the mode that the parameter uses it in.
        unsafe impl<T: $bound> Arg<$param> for $given {
            fn __push(self, arguments: &mut Arguments) {
                let view = views!(@view $mode self);
                arguments.longest_owned = arguments.longest_owned.max(if $owned { view.len() } else { 0 });
                arguments.view(view, Mode::$mode);
            }
        }
    )*};
    (@view Write $given:ident) => { View::from(ViewMut::from($given)) };
    (@view $mode:ident $given:ident) => { View::from($given) };
}

views!(&[T], Data, Read, false: &Buffer<T>, &mut Buffer<T>, &Pinned<T>, View<'_, T>, &View<'_, T>, &ViewMut<'_, T>);
views!(&[Atomic<T>], AtomicInteger, Atomic, false: &Buffer<T>, &mut Buffer<T>, View<'_, T>, &View<'_, T>, ViewMut<'_, T>, &ViewMut<'_, T>);
views!(&[FastAtomic<T>], Float, Atomic, false: &Buffer<T>, &mut Buffer<T>, View<'_, T>, ViewMut<'_, T>);
views!(&[Scatter<T>], Data, Write, false: &mut Buffer<T>, &mut Pinned<T>, ViewMut<'_, T>, &mut ViewMut<'_, T>);
views!(Out<'_, T>, Data, Write, true: &mut Buffer<T>, &mut Pinned<T>, ViewMut<'_, T>, &mut ViewMut<'_, T>);

/// A type that stands for a range of a buffer. A reference to it is an argument wherever one to a [`Buffer`] is.
pub trait Viewable {
    /// The type of its elements.
    type Element: Data;

    /// Its range, to read.
    fn view(&self) -> View<'_, Self::Element>;

    /// Its range, to write.
    fn view_mut(&mut self) -> ViewMut<'_, Self::Element>;
}

macro_rules! viewable {
    ($($given:ty: $bound:ident, $view:ident for $param:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: it writes what its view does.
        unsafe impl<T: $bound, V: Viewable<Element = T>> Arg<$param> for $given {
            fn __push(self, arguments: &mut Arguments) {
                Arg::<$param>::__push(self.$view(), arguments);
            }
        }
    )*};
}

viewable! {
    &V: Data, view for &[T];
    &V: AtomicInteger, view for &[Atomic<T>];
    &mut V: Data, view_mut for &[Scatter<T>];
    &mut V: Data, view_mut for Out<'_, T>;
}

// SAFETY: it writes the buffer and then the offsets.
unsafe impl<'a, T: Data, Items: Into<ViewMut<'a, T>>, Offsets: Into<View<'a, u32>>> Arg<Segments<'_, T>>
    for (Items, Offsets)
{
    fn __push(self, arguments: &mut Arguments) {
        let offsets = self.1.into();
        arguments.longest_owned = arguments.longest_owned.max(offsets.len().saturating_sub(1));
        arguments.view(View::from(self.0.into()), Mode::Write);
        arguments.view(offsets, Mode::Read);
    }
}

// SAFETY: it writes a view of memory that only one block sees.
unsafe impl<T: Data> Arg<&[Cell<T>]> for SharedLen {
    fn __push(self, arguments: &mut Arguments) {
        const { assert!(align_of::<T>() <= MAX_ALIGN, "elements are aligned to at most 64 bytes") };
        arguments.shared::<T>(self.0);
    }
}

// SAFETY: as above.
unsafe impl<T: AtomicInteger> Arg<&[Atomic<T>]> for SharedLen {
    fn __push(self, arguments: &mut Arguments) {
        arguments.shared::<T>(self.0);
    }
}

// SAFETY: as above.
unsafe impl<T: Float> Arg<&[FastAtomic<T>]> for SharedLen {
    fn __push(self, arguments: &mut Arguments) {
        arguments.shared::<T>(self.0);
    }
}

macro_rules! tuple {
    ($(($field:ident $given:ident $index:tt))*) => {
        #[allow(unused_variables)]
        // SAFETY: it writes the fields in the order that `Param` reads them.
        unsafe impl<$($field, $given: Arg<$field>),*> Arg<($($field,)*)> for ($($given,)*) {
            fn __push(self, arguments: &mut Arguments) {
                $(self.$index.__push(arguments);)*
            }
        }
    };
}
for_each_tuple!(tuple);
