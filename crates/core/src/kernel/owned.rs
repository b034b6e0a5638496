//! What [`Thread::own`] shares out. Users cannot name these traits, which is what makes them safe.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;

use super::views::Elements;
use super::{Data, Out, Stride, Thread};
use crate::device;
use crate::library::intrinsics::{element, same};
use crate::shape::{Points, Window};

/// Outputs whose elements have one writer each.
#[device(crate = crate)]
#[diagnostic::on_unimplemented(
    message = "a thread cannot own `{Self}`",
    note = "`own` takes an `Out`, an `OutN`, or a tuple of up to six of one kind"
)]
pub trait Owned {
    type Index: Copy;
    type Region: Region<Index = Self::Index>;
    type Item;

    #[track_caller]
    fn region(&self) -> Self::Region;

    /// The index must be in the region, and be given only once in a launch.
    fn item(&self, index: Self::Index) -> Self::Item;
}

/// The indices of an output.
#[device(crate = crate)]
pub trait Region: Copy {
    type Index;
    type Share: Iterator<Item = Self::Index>;

    /// That of two outputs together. It fails if their shapes differ.
    #[track_caller]
    fn common(self, other: Self) -> Self;

    /// No two threads get the same index, even if they ask with different regions of one output.
    fn share<S>(self, t: Thread<S>) -> Self::Share;
}

/// The indices below this.
#[device(crate = crate)]
#[derive(Clone, Copy)]
pub struct Length(pub usize);

#[device(crate = crate)]
impl Region for Length {
    type Index = usize;
    type Share = Stride;

    #[track_caller]
    fn common(self, other: Self) -> Self {
        let (own, others) = (self.0, other.0);
        if own != others {
            panic!("outputs that are owned together have the lengths {own} and {others}");
        }
        self
    }

    #[on_gpu(t.stride(self.0))]
    fn share<S>(self, t: Thread<S>) -> Stride {
        t.owned(self.0)
    }
}

#[device(crate = crate)]
impl<'a, T: Data> Owned for Out<'a, T> {
    type Index = usize;
    type Region = Length;
    type Item = &'a mut T;

    fn region(&self) -> Length {
        Length(self.len())
    }

    #[on_gpu(element(same::<_, &Elements<T>>(self).items, index))]
    fn item(&self, index: usize) -> &'a mut T {
        // SAFETY: the items are a slice's, and the index is in range and given only once. A debug build would check a
        // raw pointer at every write, which keeps a loop from becoming vector code.
        unsafe { NonNull::new_unchecked(self.items).cast::<T>().add(index).as_mut() }
    }
}

macro_rules! tuples {
    ($(($($other:ident $at:tt)*))*) => {$(
        #[device(crate = crate)]
        impl<A: Owned, $($other: Owned<Index = A::Index, Region = A::Region>),*> Owned for (A, $($other,)*) {
            type Index = A::Index;
            type Region = A::Region;
            type Item = (A::Item, $($other::Item,)*);

            #[track_caller]
            fn region(&self) -> A::Region {
                self.0.region()$(.common(self.$at.region()))*
            }

            fn item(&self, index: A::Index) -> (A::Item, $($other::Item,)*) {
                (self.0.item(index), $(self.$at.item(index),)*)
            }
        }
    )*};
}

tuples!(() (B 1) (B 1 C 2) (B 1 C 2 D 3) (B 1 C 2 D 3 E 4) (B 1 C 2 D 3 E 4 F 5));

/// A thread's elements, each with its index.
pub struct Owning<'t, O: Owned> {
    outputs: O,
    share: <O::Region as Region>::Share,
    thread: PhantomData<&'t ()>,
}

impl<O: Owned> Iterator for Owning<'_, O> {
    type Item = (O::Index, O::Item);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.share.next()?;
        Some((index, self.outputs.item(index)))
    }
}

#[device(crate = crate)]
impl<'t, S> Thread<'t, S> {
    /// This thread's elements of an [`Out`] or [`OutN`](crate::OutN), each with its index. A tuple of outputs of one
    /// shape gives a tuple of elements.
    #[track_caller]
    #[on_gpu(outputs.region().share(self).map(move |index| (index, outputs.item(index))))]
    pub fn own<O: Owned>(self, outputs: O) -> Owning<'t, O> {
        // Each thread has each output once, which this consumes.
        Owning { share: outputs.region().share(self), outputs, thread: PhantomData }
    }
}

/// What a `for` over a method called `own` goes through on the CPU, as two loops. The inner one can then be vector code.
///
/// A run is numbers and a function that makes their items. From an `Option` of whole items, a light optimiser would not
/// see that only the last index changes.
pub struct InRuns<I>(pub Option<I>);

impl<O: Owned<Index = [usize; D], Region = Window<D>>, const D: usize> InRuns<Owning<'_, O>> {
    #[doc(hidden)]
    #[inline(always)]
    #[allow(clippy::type_complexity)]
    pub fn __next_run(&mut self) -> Option<(Range<usize>, impl Fn(usize) -> (O::Index, O::Item))> {
        let Owning { outputs, share, .. } = self.0.as_mut()?;
        let share: &mut Points<D> = share;
        let (first, places) = share.next_run()?.split();
        Some((
            places,
            #[inline(always)]
            move |place| {
                let mut index = first;
                index[D - 1] = place;
                (index, outputs.item(index))
            },
        ))
    }
}

/// Tried second: anything else is one run.
pub trait OneRun<I: IntoIterator> {
    #[doc(hidden)]
    #[allow(clippy::type_complexity)]
    fn __next_run(&mut self) -> Option<(I::IntoIter, impl Fn(I::Item) -> I::Item)>;
}

impl<I: IntoIterator> OneRun<I> for InRuns<I> {
    #[inline(always)]
    fn __next_run(&mut self) -> Option<(I::IntoIter, impl Fn(I::Item) -> I::Item)> {
        Some((self.0.take()?.into_iter(), std::convert::identity))
    }
}
