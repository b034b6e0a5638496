//! Constants, to the bit.

use isokern_ir::{Constant, Literal, Scalar, Type};

use super::types::{Types, scalar};

pub fn literal(value: Literal) -> String {
    match value.ty {
        Scalar::Bool => value.to_string(),
        Scalar::F32 => float(value.bits, 8, 23, "f"),
        Scalar::F64 => float(value.bits, 11, 52, ""),
        ty => format!("({}){}ull", scalar(ty), value.bits),
    }
}

/// A float in hexadecimal, which no compiler rounds. `suffix` ends both literals and builtins' names.
fn float(bits: u64, exponent_bits: u32, fraction_bits: u32, suffix: &str) -> String {
    let sign = if bits >> (exponent_bits + fraction_bits) == 1 { "-" } else { "" };
    let (all_ones, fraction) = ((1 << exponent_bits) - 1, bits & ((1 << fraction_bits) - 1));
    let exponent = (bits >> fraction_bits) as i64 & all_ones;
    let magnitude = match (exponent == all_ones, fraction) {
        (true, 0) => format!("__builtin_huge_val{suffix}()"),
        (true, _) => format!("__builtin_nan{suffix}(\"0\")"),
        (false, _) => {
            let significand = fraction | u64::from(exponent > 0) << fraction_bits;
            format!("{significand:#x}p{}{suffix}", exponent.max(1) - all_ones / 2 - i64::from(fraction_bits))
        }
    };
    format!("({sign}{magnitude})")
}

/// The initialiser of a table.
pub fn initialiser(types: &mut Types, ty: &Type, constant: &Constant) -> String {
    match (ty, constant) {
        (_, Constant::Scalar(value)) => literal(*value),
        (Type::Array(element, _), Constant::Elements(items)) => {
            let items: Vec<_> = items.iter().map(|item| initialiser(types, element, item)).collect();
            format!("{{{{{}}}}}", items.join(", "))
        }
        (Type::Record(record), Constant::Record(chosen, values)) => {
            let tag = record.tag.map(|tag| literal(Literal::new(tag, record.variants[*chosen].tag as u64)));
            let members =
                types.members(record).into_iter().map(|(variant, field)| match variant == *chosen {
                    true => initialiser(types, &record.variants[variant].fields[field].ty, &values[field]),
                    false => "{}".into(),
                });
            format!("{{{}}}", tag.into_iter().chain(members).collect::<Vec<_>>().join(", "))
        }
        _ => unreachable!("a constant has the shape of its type"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_exact() {
        let text = |value: f32| literal(Literal::new(Scalar::F32, value.to_bits().into()));
        assert_eq!(text(1.0), "(0x800000p-23f)");
        assert_eq!(text(-0.0), "(-0x0p-149f)");
        assert_eq!(text(f32::from_bits(1)), "(0x1p-149f)");
        assert_eq!(text(f32::NEG_INFINITY), "(-__builtin_huge_valf())");
    }
}
