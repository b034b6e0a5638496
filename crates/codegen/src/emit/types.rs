//! The names and definitions of types. The C++ compiler confirms that each has the program's layout.

use isokern_ir::{DeviceRecord, DeviceType, Program, Scalar};

use super::{put, readable};

pub fn scalar(ty: Scalar) -> String {
    ty.to_string()
}

pub fn member(variant: usize, field: usize) -> String {
    if variant == 0 { format!("f{field}") } else { format!("v{variant}_{field}") }
}

/// All types without bits are one type, and are left out of records.
pub fn name(ty: &DeviceType) -> String {
    match ty {
        _ if ty.is_empty() => "ik_empty".into(),
        DeviceType::Scalar(ty) => scalar(*ty),
        DeviceType::Array(element, len) => {
            let template = if element.scalar().is_some() { "ik_array" } else { "ik_compound_array" };
            format!("{template}<{}, {len}>", name(element))
        }
        DeviceType::Pointer(target) => format!("{}*", name(target)),
        DeviceType::Slice(element) => format!("ik_slice<{}>", name(element)),
        DeviceType::Record(record) => record_name(record),
    }
}

fn record_name(record: &DeviceRecord) -> String {
    format!("t{}_{}", record.number, readable(record.name))
}

pub fn definitions(program: &Program) -> String {
    program.records.iter().filter(|record| record.size > 0).map(|record| definition(record)).collect()
}

fn definition(record: &DeviceRecord) -> String {
    let own_name = record_name(record);
    let mut body = record.tag.map(|tag| format!(" {tag} tag;")).unwrap_or_default();
    let mut checks = format!("sizeof({own_name}) == {}", record.size);
    let mut end = record.tag.map_or(0, Scalar::size);
    for (variant, index) in record.members() {
        let field = &record.variants[variant].fields[index];
        let member = member(variant, index);
        // The host leaves such a gap for the alignment of a field without bits.
        if field.offset > end.next_multiple_of(field.ty.align()) {
            body += &format!(" alignas({})", record.align.min(1 << field.offset.trailing_zeros()));
        }
        body += &format!(" {} {member};", name(&field.ty));
        checks += &format!(" && IK_OFFSET({own_name}, {member}) == {}", field.offset);
        end = field.offset + field.ty.size();
    }
    let mut text = String::new();
    put!(text, "struct alignas({}) {own_name} {{{body} }};", record.align);
    put!(text, "static_assert({checks}, \"the layout differs\");");
    text
}
