//! Constants, to the bit.

use isokern_ir::{Constant, Literal, Scalar, Type};

use super::types::{Types, scalar};

pub fn literal(value: Literal) -> String {
    match value.ty {
        Scalar::Bool => value.to_string(),
        Scalar::F32 => format!("__builtin_bit_cast(f32, {:#x}u /* {value} */)", value.bits),
        Scalar::F64 => format!("__builtin_bit_cast(f64, {:#x}ull /* {value} */)", value.bits),
        ty => format!("({}){}ull", scalar(ty), value.bits),
    }
}

/// The initialiser of a table.
pub fn initialiser(types: &mut Types, ty: &Type, constant: &Constant) -> String {
    match (ty, constant) {
        _ if ty.is_empty() => "{}".into(),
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
