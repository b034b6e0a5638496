//! The one place that decides where the parts of a type lie.
//!
//! A type that crosses from the host, as a parameter or a part of one, keeps the layout that rustc gave it. Any other
//! may hold parts, such as references or lanes, that have another size on the host. It has its tag first and then the
//! fields of all variants in the order of declaration, each at the next offset that suits its alignment.

use std::collections::HashMap;
use std::sync::Arc;

use crate::{DeviceField, DeviceRecord, DeviceType, DeviceVariant, Literal, Record, Scalar, Type};

/// Turns the types of the source into those of one program.
#[derive(Debug, Default)]
pub struct Layouts {
    known: HashMap<Arc<Record>, Arc<DeviceRecord>>,
    records: Vec<Arc<DeviceRecord>>,
}

impl Layouts {
    /// The layouts of a program whose parameters have these types.
    pub fn new<'a>(from_host: impl IntoIterator<Item = &'a Type>) -> Self {
        let mut layouts = Self::default();
        for ty in from_host {
            layouts.convert(ty, true);
        }
        layouts
    }

    /// A type with its layout; `None` if a part of it is not known.
    pub fn of(&mut self, ty: &Type) -> Option<DeviceType> {
        self.convert(ty, false)
    }

    /// All records so far, by number. Each comes after those that it names.
    pub fn into_records(self) -> Vec<Arc<DeviceRecord>> {
        self.records
    }

    fn convert(&mut self, ty: &Type, from_host: bool) -> Option<DeviceType> {
        Some(match ty {
            Type::Scalar(scalar) => DeviceType::Scalar(*scalar),
            Type::Array(element, len) => DeviceType::Array(self.convert(element, from_host)?.into(), *len),
            Type::Pointer(target) => self.convert(target, from_host)?.pointer(),
            Type::Slice(element) => self.convert(element, from_host)?.slice(),
            Type::Record(record) => DeviceType::Record(self.record(record, from_host)?),
            Type::Unknown | Type::Hole(_) => return None,
        })
    }

    fn record(&mut self, record: &Arc<Record>, from_host: bool) -> Option<Arc<DeviceRecord>> {
        if let Some(known) = self.known.get(record) {
            return Some(known.clone());
        }
        let host = record.layout.as_ref().filter(|_| from_host);
        let is_union = host.is_some() && record.tag.is_some();
        let tag = if is_union { Some(Scalar::U8) } else { record.tag };
        let mut host_offsets = host.into_iter().flat_map(|host| host.offsets.iter().copied());
        let mut end = tag.map_or(0, Scalar::size);
        let mut align = end.max(1);
        let mut variants = Vec::new();
        for variant in &record.variants {
            let mut fields = Vec::new();
            for field in &variant.fields {
                let ty = self.convert(&field.ty, from_host)?;
                let offset = host_offsets.next().unwrap_or(end.next_multiple_of(ty.align()));
                end = offset + ty.size();
                align = align.max(ty.align());
                fields.push(DeviceField { name: field.name, ty, offset });
            }
            let tag = tag.map(|tag| Literal::new(tag, variant.tag as u64));
            variants.push(DeviceVariant { name: variant.name, tag, fields });
        }
        let laid = Arc::new(DeviceRecord {
            number: self.records.len(),
            identity: record.identity,
            name: record.name,
            tag,
            variants,
            is_union,
            size: host.map_or(end.next_multiple_of(align), |host| host.size),
            align: host.map_or(align, |host| host.align),
        });
        self.records.push(laid.clone());
        self.known.insert(record.clone(), laid.clone());
        Some(laid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Field, Identity, Layout, Variant};

    fn layout(layouts: &mut Layouts, ty: &Type) -> (usize, usize, Vec<usize>) {
        let Some(DeviceType::Record(record)) = layouts.of(ty) else { panic!("{ty} is no record") };
        let fields = record.variants.iter().flat_map(|variant| &variant.fields);
        (record.size, record.align, fields.map(|field| field.offset).collect())
    }

    fn reordered() -> Type {
        let fields = [Scalar::U8, Scalar::U32, Scalar::U8].map(Type::from);
        let layout = Some(Layout { size: 8, align: 4, offsets: vec![4, 0, 5] });
        Record { layout, ..Record::positional(Identity::Tuple, "tuple", fields.into()) }.into()
    }

    #[test]
    fn only_parameters_and_their_parts_keep_the_hosts_layout() {
        let mut layouts = Layouts::new([&Type::Array(reordered().into(), 2)]);
        assert_eq!(layout(&mut layouts, &reordered()), (8, 4, vec![4, 0, 5]));
        assert_eq!(layout(&mut Layouts::default(), &reordered()), (12, 4, vec![0, 4, 8]));
    }

    #[test]
    fn variants_follow_the_tag_and_each_other() {
        let variant =
            |tag, ty: Scalar| Variant { name: "", tag, fields: vec![Field { name: "", ty: ty.into() }] };
        let variants = vec![variant(0, Scalar::F64), variant(1, Scalar::U16)];
        let record =
            Record { tag: Some(Scalar::U32), variants, ..Record::plain(Identity::Tuple, "", Vec::new()) };
        assert_eq!(layout(&mut Layouts::default(), &record.into()), (24, 8, vec![8, 16]));
    }

    #[test]
    fn a_field_without_bits_takes_no_room() {
        let nothing = Type::Array(Type::INDEX.into(), 0);
        let ty = Type::tuple(vec![Type::BOOL, nothing, Type::BOOL]);
        assert_eq!(layout(&mut Layouts::default(), &ty), (2, 1, vec![0, 1, 1]));
    }

    #[test]
    fn a_type_with_an_open_part_has_no_layout() {
        for open in [Type::Unknown, Type::Hole(0)] {
            assert_eq!(Layouts::default().of(&Type::tuple(vec![open.pointer()])), None);
        }
    }
}
