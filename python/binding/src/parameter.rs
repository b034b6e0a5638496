//! The types of kernels' parameters that Python can pass, and how each is made.

use isokern::backend::ForeignBuffer;
use isokern::prelude::*;
use isokern::{
    Addend, Arg, AtomicInteger, FastAtomic, Float, OutN, Result, Shaped, Tallies, TallyBuffer, ViewN,
};
use smallvec::SmallVec;

use crate::element::Element;
use crate::kind::{Access, ArrayKind, Checked, Kind};
use crate::target::Workspace;
use crate::value::ByValue;

/// An argument that has been checked.
pub enum Given {
    Bytes(SmallVec<[u8; 32]>),
    Array(Checked),
}

/// A type of parameter that Python can pass.
#[diagnostic::on_unimplemented(
    message = "Python cannot pass a kernel's `{Self}`",
    note = "use numbers, slices, `Out`, `ViewN`, `OutN` or `Tallies`; for your own `Data`, implement `ByValue`"
)]
pub trait Parameter: Sized {
    /// What it is on the host during a call.
    type Held;

    fn kind() -> Kind;

    /// # Safety
    ///
    /// The argument has been checked against [`Self::kind`] and the call's others, and is on the stream's device. Its
    /// memory outlives the work that the stream has been given when the result is dropped.
    unsafe fn hold(given: &Given, workspace: &mut Workspace) -> Result<Self::Held>;

    /// The argument for a launch.
    fn argument(held: &mut Self::Held) -> impl Arg<Self>;

    /// Queues what follows the launch.
    fn finish(_: Self::Held, _: &mut Workspace) -> Result<()> {
        Ok(())
    }
}

impl<T: ByValue> Parameter for T {
    type Held = T;

    fn kind() -> Kind {
        Kind::Value { ty: T::__type(), bytes: size_of::<T>() }
    }

    unsafe fn hold(given: &Given, _: &mut Workspace) -> Result<T> {
        let Given::Bytes(bytes) = given else { unreachable!("a value is given as bytes") };
        // SAFETY: these are a valid value, as its type describes it.
        Ok(unsafe { bytes.as_ptr().cast::<T>().read_unaligned() })
    }

    fn argument(held: &mut T) -> impl Arg<T> {
        *held
    }
}

fn array(given: &Given) -> &Checked {
    let Given::Array(array) = given else { unreachable!("an array is given as one") };
    array
}

/// # Safety
///
/// As for [`Parameter::hold`], with an array of `T`.
unsafe fn borrow<T: Element>(given: &Given, workspace: &Workspace) -> Result<ForeignBuffer<T>> {
    let Checked { address, span, access, .. } = *array(given);
    // SAFETY: the caller's promise, and an element takes any bits.
    unsafe { ForeignBuffer::new(workspace.stream(), (address, span), access != Access::Read) }
}

macro_rules! slices {
    ($($parameter:ty: $bound:path, $access:ident, $view:ident;)*) => {$(
        impl<T: Element + $bound> Parameter for $parameter {
            type Held = ForeignBuffer<T>;

            fn kind() -> Kind {
                Kind::Array(ArrayKind::of::<T>(None, Access::$access))
            }

            unsafe fn hold(given: &Given, workspace: &mut Workspace) -> Result<Self::Held> {
                // SAFETY: the caller's promise.
                unsafe { borrow(given, workspace) }
            }

            fn argument(held: &mut Self::Held) -> impl Arg<Self> {
                held.$view()
            }
        }
    )*};
}

slices! {
    &[T]: Data, Read, view;
    Out<'_, T>: Data, Write, view_mut;
    &[Scatter<T>]: Data, Write, view_mut;
    &[Atomic<T>]: AtomicInteger, Write, view;
    &[FastAtomic<T>]: Float, Write, view;
}

/// An array with its shape and strides.
pub struct Strided<T, const D: usize> {
    elements: ForeignBuffer<T>,
    shape: [usize; D],
    strides: [usize; D],
}

/// A [`Shaped`], which is otherwise an argument only by reference.
struct Whole<B, const D: usize>(Shaped<B, D>);

macro_rules! shapes {
    ($($parameter:ty: $bound:path, $access:ident, $view:ident $holder:ident, [$($reference:tt)*];)*) => {$(
        // SAFETY: it writes what a reference to the shape does.
        unsafe impl<T: $bound, const D: usize> Arg<$parameter> for Whole<$holder<'_, T>, D> {
            #[allow(unused_mut)]
            fn __push(mut self, arguments: &mut isokern::backend::Arguments) {
                Arg::<$parameter>::__push($($reference)* self.0, arguments);
            }
        }

        impl<T: Element + $bound, const D: usize> Parameter for $parameter {
            type Held = Strided<T, D>;

            fn kind() -> Kind {
                Kind::Array(ArrayKind::of::<T>(Some(D), Access::$access))
            }

            unsafe fn hold(given: &Given, workspace: &mut Workspace) -> Result<Self::Held> {
                let Checked { shape, strides, .. } = array(given);
                let [shape, strides] = [shape, strides].map(|numbers| std::array::from_fn(|axis| numbers[axis]));
                #[allow(unused_mut)]
                // SAFETY: the caller's promise.
                let mut elements = unsafe { borrow(given, workspace) }?;
                Shaped::with_strides(elements.$view(), shape, strides)?;
                Ok(Strided { elements, shape, strides })
            }

            fn argument(held: &mut Self::Held) -> impl Arg<Self> {
                Whole(Shaped::with_strides(held.elements.$view(), held.shape, held.strides).expect("it has been tried"))
            }
        }
    )*};
}

shapes! {
    ViewN<'_, T, D>: Data, Read, view View, [&];
    OutN<'_, T, D>: Data, Write, view_mut ViewMut, [&mut];
    ViewN<'_, Scatter<T>, D>: Data, Write, view_mut ViewMut, [&mut];
    ViewN<'_, Atomic<T>, D>: AtomicInteger, Write, view View, [&];
    ViewN<'_, FastAtomic<T>, D>: Float, Write, view View, [&];
}

/// The sums start from zero, and the array gets them rounded.
impl<T: Element + Addend> Parameter for Tallies<'_, T> {
    type Held = (TallyBuffer<T>, ForeignBuffer<T>);

    fn kind() -> Kind {
        Kind::Array(ArrayKind::of::<T>(None, Access::Write))
    }

    unsafe fn hold(given: &Given, workspace: &mut Workspace) -> Result<Self::Held> {
        let bins = array(given).span;
        let sums = match workspace.take(|sums: &TallyBuffer<T>| sums.len() == bins) {
            Some(mut sums) => sums.clear(workspace.stream()).map(|_| sums),
            None => TallyBuffer::new(workspace.stream().device(), bins),
        };
        // SAFETY: the caller's promise.
        Ok((sums?, unsafe { borrow(given, workspace) }?))
    }

    fn argument(held: &mut Self::Held) -> impl Arg<Self> {
        &mut held.0
    }

    fn finish((mut sums, mut rounded): Self::Held, workspace: &mut Workspace) -> Result<()> {
        sums.round_into(workspace.stream(), rounded.view_mut())?;
        workspace.keep(sums);
        Ok(())
    }
}

/// All of a kernel's parameters, as a tuple. Its items are those of [`Parameter`].
pub trait Parameters: Sized {
    type Held;

    fn kinds() -> Vec<Kind>;

    /// # Safety
    ///
    /// As for [`Parameter::hold`], with an argument for each.
    unsafe fn hold(given: &[Given], workspace: &mut Workspace) -> Result<Self::Held>;
    fn arguments(held: &mut Self::Held) -> impl Arg<Self>;
    fn finish(held: Self::Held, workspace: &mut Workspace) -> Result<()>;
}

macro_rules! tuples {
    ([$($ty:ident $at:tt)*] $($next:ident $next_at:tt $($rest:tt)*)?) => {
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($ty: Parameter),*> Parameters for ($($ty,)*) {
            type Held = ($($ty::Held,)*);

            fn kinds() -> Vec<Kind> {
                vec![$($ty::kind()),*]
            }

            unsafe fn hold(given: &[Given], workspace: &mut Workspace) -> Result<Self::Held> {
                // SAFETY: the caller's promise.
                unsafe { Ok(($($ty::hold(&given[$at], workspace)?,)*)) }
            }

            fn arguments(held: &mut Self::Held) -> impl Arg<Self> {
                ($($ty::argument(&mut held.$at),)*)
            }

            fn finish(held: Self::Held, workspace: &mut Workspace) -> Result<()> {
                $($ty::finish(held.$at, workspace)?;)*
                Ok(())
            }
        }

        tuples!(@next [$($ty $at)*] $($next $next_at $($rest)*)?);
    };
    (@next $done:tt) => {};
    (@next [$($done:tt)*] $next:ident $at:tt $($rest:tt)*) => {
        tuples!([$($done)* $next $at] $($rest)*);
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);
