//! The names and definitions of types.

use std::collections::HashMap;
use std::sync::Arc;

use isokern_ir::{Record, Scalar, Type};

use super::{put, readable};

#[derive(Default)]
pub struct Types {
    /// Each record's name, and the description that it was defined from.
    records: HashMap<Arc<Record>, (String, Arc<Record>)>,
    definitions: String,
    /// Whether layouts are followed. Only those of parameters count: other records may hold parts, such
    /// as references or lanes, that have another size on the host.
    pub from_host: bool,
}

pub fn scalar(ty: Scalar) -> String {
    Type::Scalar(ty).to_string()
}

pub fn member(variant: usize, field: usize) -> String {
    if variant == 0 { format!("f{field}") } else { format!("v{variant}_{field}") }
}

impl Types {
    pub fn definitions(&self) -> &str {
        &self.definitions
    }

    /// All types without bits are one type, and are left out of records.
    pub fn name(&mut self, ty: &Type) -> String {
        match ty {
            _ if ty.is_empty() => "ik_empty".into(),
            Type::Scalar(ty) => scalar(*ty),
            Type::Array(element, len) => format!("ik_array<{}, {len}>", self.name(element)),
            Type::Pointer(target) => format!("{}*", self.name(target)),
            Type::Slice(element) => format!("ik_slice<{}>", self.name(element)),
            Type::Record(record) => self.record(record).0,
            Type::Unknown | Type::Hole(_) => unreachable!("lowering leaves no type open"),
        }
    }

    /// The variant and field of each of a record's members, in the order of its definition.
    pub fn members(&mut self, record: &Arc<Record>) -> Vec<(usize, usize)> {
        members(&self.record(record).1)
    }

    fn record(&mut self, record: &Arc<Record>) -> (String, Arc<Record>) {
        if let Some(known) = self.records.get(record) {
            return known.clone();
        }
        let record = &Arc::new(Record {
            layout: record.layout.clone().filter(|_| self.from_host),
            ..(**record).clone()
        });
        let mut body = record.tag.map(|tag| format!(" {} tag;", scalar(tag))).unwrap_or_default();
        for (variant, field) in members(record) {
            body += &format!(
                " {} {};",
                self.name(&record.variants[variant].fields[field].ty),
                member(variant, field)
            );
        }
        let name = format!("t{}_{}", self.records.len(), readable(record.name));
        let alignment = record.layout.as_ref().map(|layout| format!("alignas({}) ", layout.align));
        put!(self.definitions, "struct {}{name} {{{body} }};", alignment.unwrap_or_default());
        if let Some(layout) = &record.layout {
            let offset = |(_, field)| format!(" && IK_OFFSET({name}, f{field}) == {}", layout.offsets[field]);
            let offsets: String = members(record).into_iter().map(offset).collect();
            put!(
                self.definitions,
                "static_assert(sizeof({name}) == {}{offsets}, \"the host's layout differs\");",
                layout.size
            );
        }
        self.records.insert(record.clone(), (name.clone(), record.clone()));
        (name, record.clone())
    }
}

fn members(record: &Record) -> Vec<(usize, usize)> {
    let mut members = Vec::new();
    for (index, variant) in record.variants.iter().enumerate() {
        members.extend(
            (0..variant.fields.len())
                .filter(|&field| !variant.fields[field].ty.is_empty())
                .map(|f| (index, f)),
        );
    }
    if let Some(layout) = &record.layout {
        members.sort_by_key(|&(_, field)| layout.offsets[field]);
    }
    members
}
