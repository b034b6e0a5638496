//! The scalars inside a `Data` type, as text.

use std::marker::PhantomData;

use isokern_ir::{Constant, Type};

use crate::Data;

/// The numbers, `bool`s and enums that a type is made of, in order, for showing its values as rows of a table.
///
/// ```
/// # use isokern_core::Fields;
/// let fields = Fields::<[f32; 2]>::new();
/// assert_eq!(fields.names(), ["[0]", "[1]"]);
/// assert_eq!(fields.texts(&[0.5, 0.1]), ["0.5", "0.1"]);
/// ```
pub struct Fields<T>(Type, PhantomData<fn(T)>);

impl<T: Data> Fields<T> {
    /// Those of `T`.
    pub fn new() -> Self {
        Self(T::__type(), PhantomData)
    }

    /// The path to each, such as `state.position[2]`. A type that is itself a scalar has one empty name.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        add_names(&self.0, "", &mut names);
        names
    }

    /// The text of each. Floats get the fewest digits that read back exactly, and enums their variant's name and
    /// its fields, with spaces between.
    pub fn texts(&self, value: &T) -> Vec<String> {
        let mut texts = Vec::new();
        add_texts(&self.0, &value.__constant(), &mut texts);
        texts
    }
}

impl<T: Data> Default for Fields<T> {
    fn default() -> Self {
        Self::new()
    }
}

fn add_names(ty: &Type, path: &str, names: &mut Vec<String>) {
    match ty {
        Type::Array(element, len) => {
            (0..*len).for_each(|index| add_names(element, &format!("{path}[{index}]"), names))
        }
        Type::Record(record) if record.tag.is_none() => {
            let dot = if path.is_empty() { "" } else { "." };
            for (index, field) in record.variants[0].fields.iter().enumerate() {
                let name = if field.name.is_empty() { index.to_string() } else { field.name.into() };
                add_names(&field.ty, &format!("{path}{dot}{name}"), names);
            }
        }
        _ => names.push(path.into()),
    }
}

fn add_texts(ty: &Type, value: &Constant, texts: &mut Vec<String>) {
    match (ty, value) {
        (Type::Array(element, _), Constant::Elements(items)) => {
            items.iter().for_each(|item| add_texts(element, item, texts))
        }
        (Type::Record(record), Constant::Record(variant, values)) if record.tag.is_some() => {
            let variant = &record.variants[*variant];
            let mut words = vec![variant.name.to_string()];
            variant
                .fields
                .iter()
                .zip(values)
                .for_each(|(field, value)| add_texts(&field.ty, value, &mut words));
            texts.push(words.join(" "));
        }
        (Type::Record(record), Constant::Record(_, fields)) => {
            record.field_types().zip(fields).for_each(|(ty, field)| add_texts(ty, field, texts));
        }
        (_, Constant::Scalar(scalar)) => texts.push(scalar.to_string()),
        _ => unreachable!("a constant has the shape of its type"),
    }
}
