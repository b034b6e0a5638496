//! A closure of the host's, as a value that a kernel can take and call.

use std::marker::PhantomData;

use isokern_ir::{Constant, Type};

use crate::__private::{Describe, Twin, conjure};
use crate::{Data, Value};

/// What [`closure!`](crate::closure) makes. It holds the captured values `C`, and its type names its code.
#[repr(transparent)]
pub struct Closure<C, F, D> {
    captured: C,
    code: PhantomData<fn() -> (F, D)>,
}

/// `F` and `D` capture nothing.
pub fn closure_of<C: Data, F: Copy, D: Describe + Copy>(
    captured: C,
    _body: F,
    _description: D,
) -> Closure<C, F, D> {
    Closure { captured, code: PhantomData }
}

impl<C: Copy, F, D> Clone for Closure<C, F, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Copy, F, D> Copy for Closure<C, F, D> {}

impl<C: Value, F, D> Value for Closure<C, F, D> {
    fn __type() -> Type {
        C::__type()
    }

    fn __constant(&self) -> Constant {
        self.captured.__constant()
    }
}

// SAFETY: it is no more than its captured values.
unsafe impl<C: Data, F: 'static, D: 'static> Data for Closure<C, F, D> {
    #[inline(always)]
    unsafe fn __load(from: *const Self) -> Self {
        // SAFETY: the caller's promise.
        Self { captured: unsafe { C::__load(from.cast()) }, code: PhantomData }
    }

    #[inline(always)]
    unsafe fn __store(to: *mut Self, value: Self) {
        // SAFETY: the caller's promise.
        unsafe { C::__store(to.cast(), value.captured) }
    }
}
crate::__pass_by_value!([<C: Data, F: 'static, D: 'static>] Closure<C, F, D> []);

/// A [`closure!`](crate::closure) that takes the tuple `Arguments`. A kernel that is generic over this calls it as
/// `f.call((a, b))`.
#[diagnostic::on_unimplemented(
    message = "this is no closure for kernels that takes `{Arguments}`",
    note = "make it with `closure!`; a buffer gives `T`, and a `&mut` one gives `&mut T`"
)]
pub trait Function<Arguments>: Data + sealed::Sealed {
    /// What it returns.
    type Output;

    /// Calls it, in a kernel or on the host.
    fn call(self, arguments: Arguments) -> Self::Output;

    #[doc(hidden)]
    #[allow(non_snake_case)]
    fn call__(self, arguments: Arguments) -> Twin<Self::Output, impl Describe, Self>;
}

mod sealed {
    pub trait Sealed {}

    impl<C, F, D> Sealed for super::Closure<C, F, D> {}
}

impl<C: Data, F, D, Arguments, R> Function<Arguments> for Closure<C, F, D>
where
    F: Fn(C, Arguments) -> R + Copy + 'static,
    D: Describe + Copy + 'static,
{
    type Output = R;

    #[inline(always)]
    fn call(self, arguments: Arguments) -> R {
        conjure::<F>()(self.captured, arguments)
    }

    #[inline(always)]
    fn call__(self, arguments: Arguments) -> Twin<R, impl Describe, Self> {
        Twin::new(self.call(arguments), conjure::<D>())
    }
}

/// Makes a closure that kernels can take as an argument: `closure!(|x: f32| scale * x)`.
///
/// Its body is in the kernel language, and its parameters need their types. It copies the variables that it names, which
/// must be [`Data`]. The result is a [`Function`].
#[macro_export]
macro_rules! closure {
    ($closure:expr $(,)?) => {
        $crate::__private::closure!($crate, $closure)
    };
}
