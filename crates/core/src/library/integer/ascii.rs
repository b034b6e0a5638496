//! Bytes as ASCII.

use crate::device;

#[device(crate = crate, extension)]
#[rustfmt::skip]
impl AsciiMethods for u8 {
    fn is_ascii(&self) -> bool { *self < 128 }
    fn is_ascii_uppercase(&self) -> bool { matches!(*self, b'A'..=b'Z') }
    fn is_ascii_lowercase(&self) -> bool { matches!(*self, b'a'..=b'z') }
    fn is_ascii_digit(&self) -> bool { matches!(*self, b'0'..=b'9') }
    fn is_ascii_graphic(&self) -> bool { matches!(*self, b'!'..=b'~') }
    fn is_ascii_control(&self) -> bool { matches!(*self, ..b' ' | 127) }
    fn is_ascii_whitespace(&self) -> bool { matches!(*self, b' ' | b'\t' | b'\n' | b'\r' | 12) }
    fn is_ascii_hexdigit(&self) -> bool { matches!(self.to_ascii_lowercase(), b'0'..=b'9' | b'a'..=b'f') }
    fn is_ascii_alphabetic(&self) -> bool { self.is_ascii_uppercase() || self.is_ascii_lowercase() }
    fn is_ascii_alphanumeric(&self) -> bool { self.is_ascii_alphabetic() || self.is_ascii_digit() }
    fn is_ascii_punctuation(&self) -> bool { self.is_ascii_graphic() && !self.is_ascii_alphanumeric() }
    fn to_ascii_uppercase(&self) -> u8 { if self.is_ascii_lowercase() { *self - 32 } else { *self } }
    fn to_ascii_lowercase(&self) -> u8 { if self.is_ascii_uppercase() { *self + 32 } else { *self } }
    fn make_ascii_uppercase(&mut self) { *self = self.to_ascii_uppercase() }
    fn make_ascii_lowercase(&mut self) { *self = self.to_ascii_lowercase() }
    fn eq_ignore_ascii_case(&self, other: &u8) -> bool { self.to_ascii_lowercase() == other.to_ascii_lowercase() }
}
