//! The types of arrays' elements.

use std::ffi::CStr;
use std::fmt;

use isokern::AnyBits;

/// A type of number, as DLPack has it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Dtype {
    code: u8,
    bits: u8,
    lanes: u16,
}

const SIGNED: u8 = 0;
const UNSIGNED: u8 = 1;
const FLOAT: u8 = 2;
const OPAQUE: u8 = 3;
const BRAIN_FLOAT: u8 = 4;
const COMPLEX: u8 = 5;
const BOOL: u8 = 6;

impl Dtype {
    const fn new(code: u8, bytes: usize) -> Self {
        Self { code, bits: bytes.wrapping_mul(8) as u8, lanes: 1 }
    }

    /// That of the buffer protocol's format, which is that of Python's `struct`.
    pub(crate) fn of_format(format: &CStr, bytes: usize) -> Self {
        let format = format.to_bytes();
        let code = match format.strip_prefix(b"<").or(format.strip_prefix(b"=")).or(format.strip_prefix(b"@"))
        {
            Some(code) => code,
            None => format,
        };
        let code = match code {
            _ if bytes > 16 => OPAQUE,
            b"b" | b"h" | b"i" | b"l" | b"q" | b"n" => SIGNED,
            b"B" | b"H" | b"I" | b"L" | b"Q" | b"N" => UNSIGNED,
            b"e" | b"f" | b"d" | b"g" => FLOAT,
            b"Zf" | b"Zd" => COMPLEX,
            b"?" => BOOL,
            _ => OPAQUE,
        };
        Self::new(code, bytes)
    }

    pub(crate) fn bytes(self) -> usize {
        usize::from(self.bits / 8) * usize::from(self.lanes)
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = match (self.code, self.lanes) {
            (SIGNED, 1) => "int",
            (UNSIGNED, 1) => "uint",
            (FLOAT, 1) => "float",
            (BRAIN_FLOAT, 1) => "bfloat",
            (COMPLEX, 1) => "complex",
            (BOOL, 1) => return f.write_str("bool"),
            _ => return f.write_str("something other than numbers in this machine's byte order"),
        };
        write!(f, "{name}{}", self.bits)
    }
}

/// What a kernel's arrays can hold: a number, or a fixed number of them, which are then the array's last axis.
///
/// There is no `bool`, as an array of those can hold other bytes than 0 and 1.
#[diagnostic::on_unimplemented(
    message = "an array from Python cannot hold `{Self}`",
    note = "use numbers, or arrays of them such as `[f32; 3]`"
)]
pub trait Element: AnyBits + sealed::Sealed {
    #[doc(hidden)]
    const DTYPE: Dtype;
    #[doc(hidden)]
    const LAST_AXIS: Option<usize>;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! numbers {
    ($code:ident: $($number:ty),*) => {$(
        impl sealed::Sealed for $number {}
        impl<const N: usize> sealed::Sealed for [$number; N] {}

        impl Element for $number {
            const DTYPE: Dtype = Dtype::new($code, size_of::<$number>());
            const LAST_AXIS: Option<usize> = None;
        }

        impl<const N: usize> Element for [$number; N] {
            const DTYPE: Dtype = <$number>::DTYPE;
            const LAST_AXIS: Option<usize> = {
                assert!(N > 0, "an element has at least one number");
                Some(N)
            };
        }
    )*};
}

numbers!(SIGNED: i8, i16, i32, i64, isize);
numbers!(UNSIGNED: u8, u16, u32, u64, usize);
numbers!(FLOAT: f32, f64);
#[cfg(feature = "half")]
numbers!(FLOAT: half::f16);
#[cfg(feature = "half")]
numbers!(BRAIN_FLOAT: half::bf16);
