//! Amounts of memory.

use std::fmt;
use std::str::FromStr;

use crate::Error;

const PREFIXES: [&str; 5] = ["", "K", "M", "G", "T"];

/// A number of bytes. As text it is like `512M` or `1.5GiB`, in powers of 1024.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size(pub usize);

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let upper = text.trim().to_uppercase();
        let (number, unit) = upper.split_at(upper.find(|c: char| c.is_alphabetic()).unwrap_or(upper.len()));
        let prefix =
            unit.strip_suffix("IB").filter(|it| !it.is_empty()).or(unit.strip_suffix('B')).unwrap_or(unit);
        let (number, power) =
            (number.trim().parse::<f64>().ok(), PREFIXES.iter().position(|it| *it == prefix));
        let bytes = number.zip(power).map(|(number, power)| number * 1024f64.powi(power as i32));
        match bytes.filter(|bytes| (0.0..usize::MAX as f64).contains(bytes)) {
            Some(bytes) => Ok(Self(bytes.ceil() as usize)),
            None => Err(Error::Config(format!("{text:?} is not a size such as 4096, 512M or 1.5G"))),
        }
    }
}

/// It is rounded up, so that the text is always enough as a limit.
impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match (self.0.max(1).ilog(1024) as usize).min(PREFIXES.len() - 1) {
            0 => format!("{} B", self.0),
            power => {
                let tenths = (10 * self.0 as u128).div_ceil(1 << (10 * power));
                format!("{}.{} {}iB", tenths / 10, tenths % 10, PREFIXES[power])
            }
        })
    }
}

/// Rounds a length up by less than an eighth, to one of eight values between each two powers of two.
///
/// Arrays of such lengths are the same for events of about the same size, which can then share a graph.
pub fn size_class(len: usize) -> usize {
    let step = 1 << len.max(1).ilog2().saturating_sub(3);
    len.checked_next_multiple_of(step).unwrap_or(len)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        let read = |text: &str| text.parse::<Size>().ok().map(|size| size.0);
        for text in ["512M", "512m", " 512 MiB ", "512MB", "0.5G", "524288k", "536870912", "536870912 B"] {
            assert_eq!(read(text), Some(512 << 20), "{text}");
        }
        for text in ["", "M", "-1", "1,5G", "12 apples", "1iB", "inf", "NaN", "99999999T", "1é"] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn a_printed_size_is_never_too_small() {
        assert_eq!(
            [0, 1023, 1025, 3 << 29].map(|bytes| Size(bytes).to_string()),
            ["0 B", "1023 B", "1.1 KiB", "1.5 GiB"]
        );
        for bytes in (0..60).map(|power| 3usize.pow(power / 2) + power as usize) {
            assert!(Size(bytes).to_string().parse::<Size>().unwrap() >= Size(bytes));
        }
    }

    #[test]
    fn a_size_class_adds_less_than_an_eighth() {
        assert_eq!(
            [0, 15, 17, 1000, 1024, 1025, usize::MAX].map(size_class),
            [0, 15, 18, 1024, 1024, 1152, usize::MAX]
        );
    }
}
