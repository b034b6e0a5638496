//! Takes numbers and strings from bytes, with every bound checked.

use crate::error::{Result, damaged};

/// A length byte of this value is followed by the real length.
const LONG_TEXT: u8 = 255;

/// Numbers are big-endian, but for those of the methods that end in `_le`.
#[derive(Clone)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    position: usize,
}

macro_rules! numbers {
    ($($name:ident: $type:ident::$convert:ident,)+) => {$(
        pub fn $name(&mut self) -> Result<$type> {
            self.array().map($type::$convert)
        }
    )+};
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    numbers! {
        u8: u8::from_be_bytes,
        u16: u16::from_be_bytes,
        u32: u32::from_be_bytes,
        u64: u64::from_be_bytes,
        i32: i32::from_be_bytes,
        u16_le: u16::from_le_bytes,
        u32_le: u32::from_le_bytes,
        u64_le: u64::from_le_bytes,
        i32_le: i32::from_le_bytes,
        i64_le: i64::from_le_bytes,
        f64_le: f64::from_le_bytes,
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn remaining(&self) -> usize {
        self.bytes.len() - self.position
    }

    pub fn seek(&mut self, position: usize) -> Result<()> {
        *self = self.at(position)?;
        Ok(())
    }

    /// Another cursor in the same bytes.
    pub fn at(&self, position: usize) -> Result<Self> {
        let mut other = Self::new(self.bytes);
        other.take(position)?;
        Ok(other)
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken =
            self.bytes[self.position..].get(..length).ok_or_else(|| damaged!("a record ends early"))?;
        self.position += length;
        Ok(taken)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.take(N)?);
        Ok(array)
    }

    /// A size or a count, which is stored with a sign.
    pub fn count(&mut self) -> Result<usize> {
        self.i32()?.try_into().map_err(|_| damaged!("a size is negative"))
    }

    /// A position in the file.
    pub fn offset(&mut self, is_wide: bool) -> Result<u64> {
        if is_wide { self.u64() } else { self.u32().map(u64::from) }
    }

    /// A `TString`.
    pub fn text(&mut self) -> Result<&'a [u8]> {
        let length = match self.u8()? {
            LONG_TEXT => self.count()?,
            length => length.into(),
        };
        self.take(length)
    }

    pub fn string(&mut self) -> Result<String> {
        self.text().and_then(to_string)
    }

    /// A string in an `RNTuple`'s envelope.
    pub fn string_le(&mut self) -> Result<String> {
        let length = self.u32_le()?;
        self.take(length as usize).and_then(to_string)
    }

    /// A name that ends in a zero byte.
    pub fn c_string(&mut self) -> Result<&'a str> {
        let rest = self.bytes[self.position..].iter().take(crate::MAX_NAME_BYTES);
        let name = self.take(rest.take_while(|&&byte| byte != 0).count())?;
        self.u8()?;
        str::from_utf8(name).map_err(|_| damaged!("the name of a class is not text"))
    }
}

pub fn to_string(bytes: &[u8]) -> Result<String> {
    let text = String::from_utf8_lossy(bytes);
    let mut owned = String::new();
    owned.try_reserve_exact(text.len())?;
    owned.push_str(&text);
    Ok(owned)
}
