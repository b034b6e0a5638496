//! Parameters that are passed by value.

use isokern::Data;
use isokern_ir::{Record, Scalar, Type};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyString};

/// What Python can pass by value: numbers, `bool`, arrays of them, and any `Data` of yours that implements this.
///
/// A struct takes a dict, or an object with those attributes. An enum without fields takes its variant's name.
#[diagnostic::on_unimplemented(
    message = "Python cannot pass a `{Self}`",
    note = "for a struct or enum of your own that is `Data`, write `impl isokern_python::ByValue for {Self} {{}}`"
)]
pub trait ByValue: Data {}

macro_rules! primitives {
    ($($ty:ty)*) => {$(impl ByValue for $ty {})*};
}
primitives!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

impl<T: ByValue, const N: usize> ByValue for [T; N] {}

/// Writes a valid value of a type at the start of `to`, which holds zeros, and gives its size.
pub fn write(object: &Bound<PyAny>, ty: &Type, to: &mut [u8]) -> PyResult<usize> {
    match ty {
        Type::Scalar(scalar) => Ok(put(*scalar, bits(object, *scalar)?, to)),
        Type::Array(element, len) => {
            let given = object.len()?;
            if given != *len {
                return Err(PyValueError::new_err(format!("it must have {len} items, not {given}")));
            }
            (0..*len)
                .try_fold(0, |at, index| Ok(at + write(&object.get_item(index)?, element, &mut to[at..])?))
        }
        Type::Record(record) => write_record(object, record, to),
        _ => unreachable!("`Data` holds no references"),
    }
}

fn put(scalar: Scalar, bits: u64, to: &mut [u8]) -> usize {
    to[..scalar.size()].copy_from_slice(&bits.to_le_bytes()[..scalar.size()]);
    scalar.size()
}

fn bits(object: &Bound<PyAny>, scalar: Scalar) -> PyResult<u64> {
    let whole: i128 = match scalar {
        Scalar::Bool => return Ok(object.extract::<bool>()?.into()),
        Scalar::F32 => return Ok(object.extract::<f32>()?.to_bits().into()),
        Scalar::F64 => return Ok(object.extract::<f64>()?.to_bits()),
        _ => object.extract()?,
    };
    let least = if scalar.is_signed() { -1 << (scalar.bits() - 1) } else { 0 };
    let most = least + (1 << scalar.bits()) - 1;
    if !(least..=most).contains(&whole) {
        return Err(PyValueError::new_err(format!("it must be from {least} to {most}, not {whole}")));
    }
    Ok(whole as u64)
}

fn write_record(object: &Bound<PyAny>, record: &Record, to: &mut [u8]) -> PyResult<usize> {
    let layout = match (record.tag, &record.layout) {
        (None, Some(layout)) => layout,
        (Some(tag), None) => {
            let name = object.cast::<PyString>()?.to_str()?;
            let Some(variant) = record.variants.iter().find(|variant| variant.name == name) else {
                let names = Vec::from_iter(record.variants.iter().map(|variant| variant.name));
                return Err(PyValueError::new_err(format!("it must be one of {names:?}, not {name:?}")));
            };
            return Ok(put(tag, variant.tag as u64, to));
        }
        _ => return Err(PyTypeError::new_err(format!("Python cannot pass a `{}`", record.name))),
    };
    let fields = &record.variants[0].fields;
    let mapping = object.cast::<PyMapping>().ok();
    let is_positional = fields.iter().any(|field| field.name.is_empty());
    if (mapping.is_some() || is_positional) && object.len()? != fields.len() {
        return Err(PyValueError::new_err(format!(
            "it must have the {} fields of `{}`",
            fields.len(),
            record.name
        )));
    }
    for (index, (field, &offset)) in fields.iter().zip(&layout.offsets).enumerate() {
        let part = match mapping {
            _ if is_positional => object.get_item(index),
            Some(mapping) => mapping.get_item(field.name),
            None => object.getattr(field.name),
        };
        let name = if is_positional { index.to_string() } else { field.name.into() };
        let part = part.map_err(|_| PyTypeError::new_err(format!("it has no `{name}`")))?;
        let blame =
            |error: PyErr| PyValueError::new_err(format!("its `{name}`: {}", error.value(object.py())));
        write(&part, &field.ty, &mut to[offset..]).map_err(blame)?;
    }
    Ok(layout.size)
}

/// The annotation for a stub.
pub fn hint(ty: &Type) -> String {
    match ty {
        Type::Scalar(Scalar::Bool) => "bool".into(),
        Type::Scalar(scalar) if scalar.is_float() => "float".into(),
        Type::Scalar(_) => "int".into(),
        Type::Array(element, _) => format!("_Sequence[{}]", hint(element)),
        Type::Record(record) if record.tag.is_some() => "str".into(),
        _ => "object".into(),
    }
}
