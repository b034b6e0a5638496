//! The scalars in each type, which are what an access is checked by.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use isokern_ir::{DeviceType, Scalar};

#[derive(Debug)]
pub struct Shape {
    pub size: usize,
    /// Each scalar with its offset, in ascending order. Pointers are left out.
    pub leaves: Vec<(usize, Scalar)>,
    /// The bytes of those scalars, which leave out padding.
    pub runs: Vec<Range<usize>>,
}

impl Shape {
    fn new(size: usize, mut leaves: Vec<(usize, Scalar)>) -> Self {
        leaves.sort_by_key(|&(offset, _)| offset);
        let mut runs: Vec<Range<usize>> = Vec::new();
        for &(offset, ty) in &leaves {
            match runs.last_mut() {
                Some(last) if last.end == offset => last.end += ty.size(),
                _ => runs.push(offset..offset + ty.size()),
            }
        }
        Self { size, leaves, runs }
    }

    fn leaves_at(&self, start: usize) -> impl Iterator<Item = (usize, Scalar)> {
        self.leaves.iter().map(move |&(offset, ty)| (start + offset, ty))
    }

    /// The scalar that holds a byte of an array of these, with its offset in that array.
    pub fn leaf_at(&self, byte: usize) -> Option<(usize, Scalar)> {
        self.leaves_at(byte - byte % self.size)
            .find(|&(start, ty)| (start..start + ty.size()).contains(&byte))
    }
}

#[derive(Default)]
pub struct Shapes {
    known: HashMap<DeviceType, Arc<Shape>>,
}

impl Shapes {
    pub fn of(&mut self, ty: &DeviceType) -> Arc<Shape> {
        if let Some(shape) = self.known.get(ty) {
            return shape.clone();
        }
        let mut leaves = Vec::new();
        match ty {
            _ if ty.is_empty() => {}
            DeviceType::Scalar(ty) => leaves.push((0, *ty)),
            DeviceType::Pointer(_) | DeviceType::Slice(_) => {}
            DeviceType::Array(element, len) => {
                let element = self.of(element);
                leaves.extend((0..*len).flat_map(|index| element.leaves_at(index * element.size)));
            }
            DeviceType::Record(record) if record.is_union => {
                leaves.extend((0..record.size).map(|byte| (byte, Scalar::U8)));
            }
            DeviceType::Record(record) => {
                leaves.extend(record.tag.map(|tag| (0, tag)));
                for field in record.variants.iter().flat_map(|variant| &variant.fields) {
                    leaves.extend(self.of(&field.ty).leaves_at(field.offset));
                }
            }
        }
        let shape = Arc::new(Shape::new(ty.size(), leaves));
        self.known.insert(ty.clone(), shape.clone());
        shape
    }
}
