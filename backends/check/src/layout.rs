//! Where the parts of each type lie.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use isokern_ir::{Constant, Literal, Record, Scalar, Type};

/// The size of a pointer, and of each half of a slice.
pub const WORD: usize = 8;

#[derive(Debug)]
pub struct Shape {
    pub size: usize,
    align: usize,
    /// The offset of each field of each variant. An enum's tag is at 0.
    pub fields: Vec<Vec<usize>>,
    /// Each scalar with its offset, in ascending order. Pointers are left out.
    pub leaves: Vec<(usize, Scalar)>,
    /// The bytes of those scalars, which leave out padding.
    pub runs: Vec<Range<usize>>,
}

impl Shape {
    fn new(size: usize, align: usize, fields: Vec<Vec<usize>>, mut leaves: Vec<(usize, Scalar)>) -> Self {
        leaves.sort_by_key(|&(offset, _)| offset);
        let mut runs: Vec<Range<usize>> = Vec::new();
        for &(offset, ty) in &leaves {
            match runs.last_mut() {
                Some(last) if last.end == offset => last.end += ty.size(),
                _ => runs.push(offset..offset + ty.size()),
            }
        }
        Self { size, align, fields, leaves, runs }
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
pub struct Layouts {
    known: HashMap<Type, Arc<Shape>>,
    /// Whether the host's layouts are followed. As in the C++, only those of parameters count.
    pub from_host: bool,
}

impl Layouts {
    pub fn of(&mut self, ty: &Type) -> Arc<Shape> {
        if let Some(shape) = self.known.get(ty) {
            return shape.clone();
        }
        let shape = Arc::new(match ty {
            Type::Scalar(ty) => Shape::new(ty.size(), ty.size(), Vec::new(), vec![(0, *ty)]),
            Type::Pointer(_) => Shape::new(WORD, WORD, Vec::new(), Vec::new()),
            Type::Slice(_) => Shape::new(2 * WORD, WORD, Vec::new(), Vec::new()),
            Type::Array(element, len) => {
                let element = self.of(element);
                let leaves = (0..*len).flat_map(|index| element.leaves_at(index * element.size)).collect();
                Shape::new(element.size * len, element.align, Vec::new(), leaves)
            }
            Type::Record(record) => self.record(record),
            Type::Unknown | Type::Hole(_) => unreachable!("lowering leaves no type open"),
        });
        self.known.insert(ty.clone(), shape.clone());
        shape
    }

    fn record(&mut self, record: &Record) -> Shape {
        let host = record.layout.as_ref().filter(|_| self.from_host);
        let mut leaves: Vec<_> = record.tag.map(|tag| (0, tag)).into_iter().collect();
        let mut end = record.tag.map_or(0, Scalar::size);
        let (mut align, mut fields) = (end.max(1), Vec::new());
        for variant in &record.variants {
            let mut offsets = Vec::new();
            for (index, field) in variant.fields.iter().enumerate() {
                let shape = self.of(&field.ty);
                let offset = host.map_or(end.next_multiple_of(shape.align), |host| host.offsets[index]);
                (end, align) = (offset + shape.size, align.max(shape.align));
                leaves.extend(shape.leaves_at(offset));
                offsets.push(offset);
            }
            fields.push(offsets);
        }
        let (size, align) = host.map_or((end.next_multiple_of(align), align), |host| (host.size, host.align));
        Shape::new(size, align, fields, leaves)
    }

    /// Writes a constant at the start of `bytes`.
    pub fn write(&mut self, ty: &Type, constant: &Constant, bytes: &mut [u8]) {
        let mut put = |value: Literal| {
            bytes[..value.ty.size()].copy_from_slice(&value.bits.to_le_bytes()[..value.ty.size()]);
        };
        match (ty, constant) {
            (_, Constant::Scalar(value)) => put(*value),
            (Type::Array(element, _), Constant::Elements(items)) => {
                let stride = self.of(element).size;
                for (index, item) in items.iter().enumerate() {
                    self.write(element, item, &mut bytes[index * stride..]);
                }
            }
            (Type::Record(record), Constant::Record(chosen, values)) => {
                let (shape, variant) = (self.of(ty), &record.variants[*chosen]);
                record.tag.into_iter().for_each(|tag| put(Literal::new(tag, variant.tag as u64)));
                for ((field, value), &offset) in variant.fields.iter().zip(values).zip(&shape.fields[*chosen])
                {
                    self.write(&field.ty, value, &mut bytes[offset..]);
                }
            }
            _ => unreachable!("a constant has the shape of its type"),
        }
    }
}
