//! The names and definitions of types. The C++ compiler confirms that each has the program's layout.

use isokern_ir::{DeviceRecord, DeviceType, Program, Scalar};

use super::{put, readable};

pub fn scalar(ty: Scalar) -> String {
    ty.to_string()
}

/// What follows the dot to reach a field of a type.
pub fn field_of(whole: &DeviceType, variant: usize, field: usize) -> String {
    let is_union = matches!(whole, DeviceType::Record(record) if record.is_union);
    member(variant, field) + if is_union { ".value" } else { "" }
}

fn member(variant: usize, field: usize) -> String {
    if variant == 0 { format!("f{field}") } else { format!("v{variant}_{field}") }
}

/// All types without bits are one type, and are left out of records.
pub fn name(ty: &DeviceType) -> String {
    match ty {
        _ if ty.is_empty() => "ik_empty".into(),
        DeviceType::Scalar(ty) => scalar(*ty),
        DeviceType::Array(element, len) => {
            let template = if is_compound_array(ty) { "ik_compound_array" } else { "ik_array" };
            format!("{template}<{}, {len}>", name(element))
        }
        DeviceType::Pointer(target) => format!("{}*", name(target)),
        DeviceType::Slice(element) => format!("ik_slice<{}>", name(element)),
        DeviceType::Record(record) => record_name(record),
    }
}

/// Whether it is an array whose elements' fields must be hidden from NVRTC.
pub fn is_compound_array(ty: &DeviceType) -> bool {
    matches!(ty, DeviceType::Array(element, 2..) if has_several_fields(element))
}

/// Whether a type, or one that it is made of, is a struct with more than one member.
fn has_several_fields(ty: &DeviceType) -> bool {
    match ty {
        DeviceType::Scalar(_) | DeviceType::Pointer(_) => false,
        DeviceType::Slice(_) => true,
        DeviceType::Array(element, _) => has_several_fields(element),
        DeviceType::Record(record) => match (record.tag, &record.members()[..]) {
            (_, []) => false,
            (None, &[(variant, field)]) => has_several_fields(&record.variants[variant].fields[field].ty),
            _ => true,
        },
    }
}

fn record_name(record: &DeviceRecord) -> String {
    format!("t{}_{}", record.number, readable(record.name))
}

pub fn definitions(program: &Program) -> String {
    let filled = program.records.iter().filter(|record| record.size > 0);
    filled.map(|record| if record.is_union { union(record) } else { definition(record) }).collect()
}

/// Its bytes come first, so that it is made from its tag with zeros in all the rest. Each field is in a struct with
/// a name, as NVRTC 12.0 does not find a struct within an anonymous one.
fn union(record: &DeviceRecord) -> String {
    let own_name = record_name(record);
    let mut body = format!(" u8 bytes[{}]; u8 tag;", record.size);
    let mut checks = format!("sizeof({own_name}) == {}", record.size);
    for (variant, index) in record.members() {
        let field = &record.variants[variant].fields[index];
        let member = member(variant, index);
        body += &format!(" struct {{ u8 before[{}]; {} value; }} {member};", field.offset, name(&field.ty));
        checks += &format!(" && IK_OFFSET({own_name}, {member}.value) == {}", field.offset);
    }
    let mut text = String::new();
    put!(text, "union alignas({}) {own_name} {{{body} }};", record.align);
    put!(text, "static_assert({checks}, \"the layout differs\");");
    text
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
