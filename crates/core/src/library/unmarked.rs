//! The message for a call of a function that has no twin.

/// What a call finds in place of the type that `#[device]` puts next to a function.
pub enum UnmarkedFunction {}

#[diagnostic::on_unimplemented(
    message = "kernels can only call functions that are marked `#[device]`",
    label = "put `#[device]` on this function"
)]
pub trait Marked {}

/// Never applies, and makes rustc blame `Marked`.
pub trait Twinless {
    fn __device() {}
}

impl<T: Marked> Twinless for T {}
