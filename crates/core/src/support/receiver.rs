//! The receiver of a method that has the name of one of a number's own.

/// The flags say which kinds of number have the method: floats, signed integers and unsigned ones.
pub struct Receiver<T, const FLOAT: bool, const SIGNED: bool, const UNSIGNED: bool>(pub T);

/// Tried after the inherent method that the library has for each number.
pub trait OtherReceiver<T> {
    fn __inherent(self) -> T;
}

impl<T, const FLOAT: bool, const SIGNED: bool, const UNSIGNED: bool> OtherReceiver<T>
    for Receiver<T, FLOAT, SIGNED, UNSIGNED>
{
    #[inline(always)]
    fn __inherent(self) -> T {
        self.0
    }
}
