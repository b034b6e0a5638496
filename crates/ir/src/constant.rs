//! Values that are known before the launch.

use crate::{DeviceType, Literal};

/// A value that is known before the launch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// A primitive.
    Scalar(Literal),
    /// The elements of an array, or those behind a slice.
    Elements(Vec<Constant>),
    /// A variant's number and its fields.
    Record(usize, Vec<Constant>),
}

impl Constant {
    /// Calls `visit` with each scalar and tag of this as a `ty`, and its offset from `start`. Says whether this is a
    /// value of that type.
    pub fn scalars(&self, ty: &DeviceType, start: usize, visit: &mut impl FnMut(usize, Literal)) -> bool {
        match (ty, self) {
            (DeviceType::Scalar(ty), Self::Scalar(value)) if value.ty == *ty => {
                visit(start, *value);
                true
            }
            (DeviceType::Array(element, len), Self::Elements(items)) if items.len() == *len => {
                let stride = element.size();
                items.iter().enumerate().all(|(at, item)| item.scalars(element, start + at * stride, visit))
            }
            (DeviceType::Record(record), Self::Record(chosen, values))
                if let Some(variant) = record.variants.get(*chosen)
                    && variant.fields.len() == values.len() =>
            {
                if let Some(tag) = variant.tag {
                    visit(start, tag);
                }
                let mut fields = variant.fields.iter().zip(values);
                fields.all(|(field, value)| value.scalars(&field.ty, start + field.offset, visit))
            }
            _ => false,
        }
    }
}
