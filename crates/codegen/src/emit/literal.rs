//! Constants, to the bit.

use isokern_ir::{Constant, DeviceType, Literal, Scalar};

use super::types::{self, scalar};

pub fn literal(value: Literal) -> String {
    match value.ty {
        Scalar::Bool => value.to_string(),
        Scalar::F32 | Scalar::F64 => match finite_float(value) {
            Some(digits) => format!("({digits} /* {value} */)"),
            None => format!("ik_bitcast((u{}){:#x}ull /* {value} */)", value.ty.bits(), value.bits),
        },
        ty => format!("({}){}ull", scalar(ty), value.bits),
    }
}

/// A float in hexadecimal, which no compiler has to round; `None` for an infinity or a NaN.
fn finite_float(value: Literal) -> Option<String> {
    let (fraction_bits, suffix) = if value.ty == Scalar::F32 { (23, "f") } else { (52, "") };
    let sign_bit = 1u64 << (value.ty.bits() - 1);
    let highest_exponent = (sign_bit - 1) >> fraction_bits;
    let exponent = (value.bits >> fraction_bits) & highest_exponent;
    let leading_one = u64::from(exponent != 0) << fraction_bits;
    let mantissa = leading_one | value.bits & ((1 << fraction_bits) - 1);
    let power = exponent.max(1) as i64 - highest_exponent as i64 / 2 - fraction_bits;
    let sign = if value.bits & sign_bit == 0 { "" } else { "-" };
    (exponent != highest_exponent).then(|| format!("{sign}{mantissa:#x}p{power}{suffix}"))
}

/// The definition of a table.
///
/// Before NVRTC 12.3, no constant expression gives a NaN its bits. So a table that is not all finite is written as bytes.
pub fn table(name: &str, ty: &DeviceType, constant: &Constant) -> String {
    let type_name = types::name(ty);
    let mut scalars = Vec::new();
    flatten(ty, constant, 0, &mut scalars);
    if scalars.iter().all(|&(_, value)| !value.ty.is_float() || finite_float(value).is_some()) {
        return format!("IK_TABLE {type_name} {name} = {};", initialiser(ty, constant));
    }
    let union = format!("union {{ u8 bytes[{}]; {type_name} value; }}", ty.size());
    format!("IK_TABLE {union} {name}_bytes = {};\n#define {name} {name}_bytes.value", as_bytes(ty, constant))
}

/// The initialiser of a union whose first member is its bytes.
fn as_bytes(ty: &DeviceType, constant: &Constant) -> String {
    let mut scalars = Vec::new();
    flatten(ty, constant, 0, &mut scalars);
    let mut bytes = vec![0; ty.size()];
    for (offset, value) in scalars {
        let size = value.ty.size();
        bytes[offset..][..size].copy_from_slice(&value.bits.to_le_bytes()[..size]);
    }
    let bytes: Vec<_> = bytes.iter().map(u8::to_string).collect();
    format!("{{{{{}}}}}", bytes.join(", "))
}

/// Lists each primitive of a constant, with its offset.
fn flatten(ty: &DeviceType, constant: &Constant, offset: usize, scalars: &mut Vec<(usize, Literal)>) {
    match (ty, constant) {
        _ if ty.is_empty() => {}
        (_, Constant::Scalar(value)) => scalars.push((offset, *value)),
        (DeviceType::Array(element, _), Constant::Elements(items)) => {
            for (index, item) in items.iter().enumerate() {
                flatten(element, item, offset + index * element.size(), scalars);
            }
        }
        (DeviceType::Record(record), Constant::Record(chosen, values)) => {
            let variant = &record.variants[*chosen];
            scalars.extend(variant.tag.map(|tag| (offset, tag)));
            for (field, value) in variant.fields.iter().zip(values) {
                flatten(&field.ty, value, offset + field.offset, scalars);
            }
        }
        _ => unreachable!("a constant has the shape of its type"),
    }
}

fn initialiser(ty: &DeviceType, constant: &Constant) -> String {
    match (ty, constant) {
        _ if ty.is_empty() => "{}".into(),
        (_, Constant::Scalar(value)) => literal(*value),
        (DeviceType::Array(element, _), Constant::Elements(items)) => {
            let items: Vec<_> = items.iter().map(|item| initialiser(element, item)).collect();
            format!("{{{{{}}}}}", items.join(", "))
        }
        (DeviceType::Record(record), _) if record.is_union => as_bytes(ty, constant),
        (DeviceType::Record(record), Constant::Record(chosen, values)) => {
            let tag = record.variants[*chosen].tag.map(literal);
            let members = record.members().into_iter().map(|(variant, field)| match variant == *chosen {
                true => initialiser(&record.variants[variant].fields[field].ty, &values[field]),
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
    fn a_finite_float_is_a_whole_number_times_a_power_of_two() {
        let single = |value: f32| finite_float(Literal::new(Scalar::F32, value.to_bits().into()));
        let double = |value: f64| finite_float(Literal::new(Scalar::F64, value.to_bits()));
        let texts =
            [single(1.5), single(-0.0), single(1e-45), single(f32::MAX), double(-1.0), double(5e-324)];
        let expected = [
            "0xc00000p-23f",
            "-0x0p-149f",
            "0x1p-149f",
            "0xffffffp104f",
            "-0x10000000000000p-52",
            "0x1p-1074",
        ];
        assert_eq!(texts.map(Option::unwrap), expected);
        assert_eq!([single(f32::NAN), single(f32::INFINITY), double(f64::NEG_INFINITY)], [None, None, None]);
    }
}
