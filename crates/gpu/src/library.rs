//! A vendor's shared library, loaded at run time.
//!
//! Its statuses are declared as integers. A Rust enum would be undefined for one that a newer release adds.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use isokern_core::Error;

/// A library that stays loaded.
pub struct Library {
    loaded: ManuallyDrop<libloading::Library>,
    /// Makes the error for a cause, with the backend's advice.
    unavailable: fn(String) -> Error,
    name: String,
}

impl Library {
    /// Opens the first of these that loads. A bare name leaves the search to the system. `missing` is the cause if none
    /// exists.
    ///
    /// # Safety
    ///
    /// Whichever exists is the vendor's library.
    pub unsafe fn open(
        paths: impl IntoIterator<Item = PathBuf>,
        missing: String,
        unavailable: fn(String) -> Error,
    ) -> Result<Self, Error> {
        let mut broken = None;
        for path in paths {
            // SAFETY: the caller's promise.
            match unsafe { libloading::Library::new(&path) } {
                Ok(loaded) => return Ok(Self::new(loaded, &path, unavailable)),
                Err(error) if broken.is_none() && path.is_file() => {
                    let why =
                        std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
                    broken = Some(format!("{} cannot be loaded: {why}", path.display()));
                }
                Err(_) => {}
            }
        }
        Err(unavailable(broken.unwrap_or(missing)))
    }

    /// One that has been loaded from `path`.
    pub fn new(loaded: libloading::Library, path: &Path, unavailable: fn(String) -> Error) -> Self {
        Self { loaded: ManuallyDrop::new(loaded), unavailable, name: path.display().to_string() }
    }

    /// The name or path by which it was opened.
    pub fn path(&self) -> &Path {
        Path::new(&self.name)
    }

    /// The address of a function, which is not null.
    pub fn find(&self, name: &str) -> Result<*const (), Error> {
        // SAFETY: any function can be held as this type, and it is not called through it.
        let function = unsafe { self.loaded.get::<unsafe extern "C" fn()>(name) };
        let too_old = |_| (self.unavailable)(format!("{} lacks {name}, so it is too old", self.name));
        function.map(|function| *function as *const ()).map_err(too_old)
    }
}

/// A string that a library gave.
///
/// # Safety
///
/// It is null, or ends in a zero.
pub unsafe fn text(string: *const std::ffi::c_char) -> String {
    // SAFETY: the caller's promise.
    let read = || unsafe { std::ffi::CStr::from_ptr(string) }.to_string_lossy().into();
    if string.is_null() { "no description".into() } else { read() }
}

/// Declares a module with a function for each of a library's calls, and a `load` that they all need first.
///
/// A call that is marked `#[name]` gets its address from the macro `name!(library, call)`.
#[macro_export]
macro_rules! calls {
    (@address $library:ident, $name:ident) => { $library.find(stringify!($name))? };
    (@address $library:ident, $name:ident, $finder:ident) => { $finder!($library, $name) };
    ($module:ident: $($(#[$finder:ident])? fn $name:ident($($param:ident: $ty:ty),*) -> $result:ty;)*) => {
        pub mod $module {
            use super::*;

            struct Calls {
                $($name: unsafe extern "C" fn($($ty),*) -> $result,)*
            }

            static CALLS: std::sync::OnceLock<Calls> = std::sync::OnceLock::new();

            /// Takes the calls from the library that `open` gives, unless that has been done.
            pub fn load(open: impl FnOnce() -> isokern_core::Result<$crate::Library>) -> isokern_core::Result<()> {
                if CALLS.get().is_none() {
                    let library = open()?;
                    let _ = CALLS.set(Calls {$(
                        // SAFETY: the function of this name has this signature.
                        $name: unsafe {
                            std::mem::transmute::<*const (), unsafe extern "C" fn($($ty),*) -> $result>(
                                $crate::calls!(@address library, $name $(, $finder)?),
                            )
                        },
                    )*});
                }
                Ok(())
            }

            $(
                #[allow(clippy::too_many_arguments)]
                #[inline]
                pub unsafe fn $name($($param: $ty),*) -> $result {
                    // SAFETY: the caller keeps to what the vendor documents for this call.
                    unsafe { (CALLS.get().expect("the library is loaded first").$name)($($param),*) }
                }
            )*

            /// Each function's name, result and parameters, as they are written here.
            #[cfg(test)]
            #[allow(dead_code)]
            pub(super) const SIGNATURES: &[(&str, &str, &[&str])] =
                &[$((stringify!($name), stringify!($result), &[$(stringify!($ty)),*])),*];
        }
    };
}
