//! Numbers as programs and spreadsheets spell them.

/// Whole numbers above this may have lost digits if they were written as floats.
const MAX_EXACT_FLOAT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// A number with a decimal point or comma; it may be NaN or infinite.
#[inline]
pub fn real(field: &str) -> Option<f64> {
    field.parse().ok().or_else(|| field.replace(',', ".").replace('−', "-").parse().ok())
}

/// A whole number that is not negative, also as `12.0` or `1.2e1`.
#[inline]
pub fn whole(field: &str) -> Option<u64> {
    field.parse().ok().or_else(|| exactly_whole(real(field).filter(|_| !may_be_thousands(field))?))
}

pub fn exactly_whole(value: f64) -> Option<u64> {
    ((0.0..MAX_EXACT_FLOAT).contains(&value) && value.fract() == 0.0).then_some(value as u64)
}

/// Whether this is like `12,000`, which is twelve in one country and twelve thousand in another.
fn may_be_thousands(field: &str) -> bool {
    field.strip_suffix(",000").is_some_and(|front| front.len() <= 3 && !front.starts_with('0'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reals_take_a_point_or_a_comma_but_not_both() {
        for field in ["-1.5", "-1,5", "−1.5", "-15E-1"] {
            assert_eq!(real(field), Some(-1.5), "{field}");
        }
        for field in ["", "1.234,5", "1,234.5", "1 234", "5 cm"] {
            assert_eq!(real(field), None, "{field}");
        }
    }

    #[test]
    fn whole_numbers_may_be_written_as_floats() {
        for field in ["12", "+12", "012", "12.0", "12,00", "12.0000", "1.200000000000000000e+01"] {
            assert_eq!(whole(field), Some(12), "{field}");
        }
        for field in ["12.5", "-1", "1,234", "12,000", "NaN", "inf", "1e30"] {
            assert_eq!(whole(field), None, "{field}");
        }
    }
}
