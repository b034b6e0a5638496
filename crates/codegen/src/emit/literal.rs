//! Constants, to the bit.

use isokern_ir::{Constant, DeviceType, Literal, Scalar};

use super::types::scalar;

pub fn literal(value: Literal) -> String {
    match value.ty {
        Scalar::Bool => value.to_string(),
        Scalar::F32 => format!("__builtin_bit_cast(f32, {:#x}u /* {value} */)", value.bits),
        Scalar::F64 => format!("__builtin_bit_cast(f64, {:#x}ull /* {value} */)", value.bits),
        ty => format!("({}){}ull", scalar(ty), value.bits),
    }
}

/// The initialiser of a table.
pub fn initialiser(ty: &DeviceType, constant: &Constant) -> String {
    match (ty, constant) {
        _ if ty.is_empty() => "{}".into(),
        (_, Constant::Scalar(value)) => literal(*value),
        (DeviceType::Array(element, _), Constant::Elements(items)) => {
            let items: Vec<_> = items.iter().map(|item| initialiser(element, item)).collect();
            format!("{{{{{}}}}}", items.join(", "))
        }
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
