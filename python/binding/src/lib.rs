//! Makes kernels Python functions on NumPy, PyTorch, CuPy and JAX arrays, with no copies. `docs/python.md` is the manual.
//!
//! A call goes through these steps:
//!
//! 1. `gather` asks each array's library for its memory, and finds the device and the caller's stream.
//! 2. `function` picks the form that takes those types, and `kind` checks each argument against it.
//! 3. Without the GIL, `parameter` makes views of the memory, and the launch is queued on the stream's `target`.
//! 4. On a GPU, `keeper` holds the arrays until the stream has passed that launch.

mod array;
mod buffer;
mod dlpack;
mod element;
mod error;
mod form;
mod function;
mod gather;
mod keeper;
mod kind;
mod library;
mod module;
mod parameter;
mod target;
mod value;

pub use element::Element;
pub use form::Form;
pub use isokern;
pub use module::Module;
pub use pyo3;
pub use target::Workspace;
pub use value::ByValue;

/// Makes the Python module of this name, with a function for each line.
///
/// ```ignore
/// isokern_python::module! {
///     /// The module's docstring.
///     mod _native {
///         axpy;                                      // the kernel of that name
///         softplus = softplus<f32> | softplus<f64>;  // the first that takes the arrays' types
///         /// A docstring in place of the kernel's.
///         fold = Occupancy[FOLD];
///     }
/// }
/// ```
#[macro_export]
macro_rules! module {
    (
        $(#[doc = $about:expr])*
        mod $module:ident {
            $($(#[doc = $doc:expr])* $name:ident $(= $($kernel:ty $([$number:expr])?)|+)?;)*
        }
    ) => {
        $(#[doc = $about])*
        #[$crate::pyo3::pymodule]
        #[pyo3(crate = "::isokern_python::pyo3")]
        fn $module(module: &$crate::pyo3::Bound<'_, $crate::pyo3::types::PyModule>) -> $crate::pyo3::PyResult<()> {
            let mut module = $crate::Module::new(module);
            $(module.add(
                stringify!($name),
                concat!($($doc, "\n"),*),
                $crate::__forms!($name $(= $($kernel $([$number])?)|+)?),
            )?;)*
            module.finish()
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __forms {
    ($name:ident) => {
        $crate::__forms!($name = $name)
    };
    ($name:ident = $($kernel:ty $([$number:expr])?)|+) => {
        vec![$($crate::Form::kernel::<$kernel, { $crate::isokern::__entry_number!($($number)?) }>()),+]
    };
}
