//! The integers. Each method is written once for all widths. Operators wrap in kernels, and the bodies rely on that.

mod ascii;
mod bits;
mod overflow;
mod plain;
mod signed;
mod unsigned;
pub(crate) mod width;

pub mod methods {
    pub use super::ascii::AsciiMethods;
    pub use super::bits::BitMethods;
    pub use super::overflow::OverflowMethods;
    pub use super::plain::IntegerMethods;
    pub use super::signed::SignedMethods;
    pub use super::unsigned::UnsignedMethods;
}
