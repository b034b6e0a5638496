//! The validator, which every module passes before it is a program. The crate's documentation lists its rules.

mod body;
mod intrinsic;
mod value;

use std::collections::HashSet;

use crate::scope::{Checked, Scope};
use crate::*;

macro_rules! require {
    ($condition:expr, $($why:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($why)*));
        }
    };
}
use require;

pub(crate) fn validate(module: &Module) -> Result<(), LowerError> {
    let start = module.functions.last().map(Function::start).unwrap_or_default();
    declarations(module).map_err(|why| malformed(&why, start))?;
    for (id, function) in module.functions.iter().enumerate() {
        let scope = Scope { module, function };
        let blame = |why: String, location| malformed(&format!("in `{}`, {why}", function.name), location);
        signature(scope).map_err(|why| blame(why, function.start()))?;
        body::check(scope, id).map_err(|(why, location)| blame(why, location))?;
    }
    entry(module).map_err(|why| malformed(&why, start))
}

fn malformed(why: &str, location: Location) -> LowerError {
    let message =
        format!("its IR is malformed: {why}. This is a fault of isokern; please report it with the kernel");
    LowerError { message, location }
}

fn same(found: &DeviceType, wanted: &DeviceType) -> Checked {
    require!(found == wanted, "`{found}` is used where `{wanted}` is needed");
    Ok(())
}

/// All but the functions.
fn declarations(module: &Module) -> Checked {
    for (number, record) in module.records.iter().enumerate() {
        require!(record.number == number, "record {number} has the number {}", record.number);
        for field in record.variants.iter().flat_map(|variant| &variant.fields) {
            declared(&module.records[..number], &field.ty)?;
        }
        layout(record)?;
    }
    let parameters = module.parameters.iter().map(|parameter| &parameter.ty);
    let statics = module.statics.iter().map(|(ty, _)| ty);
    for ty in parameters.chain(statics).chain([&module.shared]) {
        declared(&module.records, ty)?;
        require!(!ty.has_pointers(), "a parameter, a static or shared memory holds a pointer, in `{ty}`");
    }
    for (index, (ty, constant)) in module.statics.iter().enumerate() {
        require!(constant.scalars(ty, 0, &mut |_, _| {}), "static {index} is not a `{ty}`");
    }
    for (index, site) in module.sites.iter().enumerate() {
        let values = site.values.len();
        require!(values <= MAX_FAILURE_VALUES, "site {index} records too many values");
        require!(site.pieces.len() == values + 1, "the text of site {index} has no room for {values} values");
    }
    for (index, print) in module.prints.iter().enumerate() {
        require!(print.values <= MAX_PRINT_VALUES, "print {index} records too many values");
        require!(print.values == print.scalars().len(), "print {index} miscounts its values");
    }
    Ok(())
}

/// Whether a type's record is among these.
fn declared(records: &[std::sync::Arc<DeviceRecord>], ty: &DeviceType) -> Checked {
    match ty {
        DeviceType::Scalar(_) => Ok(()),
        DeviceType::Array(inner, _) | DeviceType::Pointer(inner) | DeviceType::Slice(inner) => {
            declared(records, inner)
        }
        DeviceType::Record(record) => {
            require!(records.get(record.number) == Some(record), "`{ty}` is not declared");
            Ok(())
        }
    }
}

fn layout(record: &DeviceRecord) -> Checked {
    let name = record.name;
    let mut tags = HashSet::new();
    require!(
        record.variants.iter().all(|variant| tags.insert(variant.tag)),
        "variants of `{name}` share a tag"
    );
    require!(record.align.is_power_of_two(), "the alignment of `{name}` is no power of two");
    require!(
        record.size.is_multiple_of(record.align),
        "the size of `{name}` is no multiple of its alignment"
    );
    let mut ends = vec![record.tag.map_or(0, Scalar::size); record.variants.len().max(1)];
    for (variant, field) in record.members() {
        let end = &mut ends[if record.is_union { variant } else { 0 }];
        let DeviceField { ty, offset, .. } = &record.variants[variant].fields[field];
        require!(offset >= end, "fields of `{name}` overlap");
        require!(
            offset.is_multiple_of(ty.align()) && ty.align() <= record.align,
            "a field of `{name}` is misaligned"
        );
        *end = offset + ty.size();
    }
    require!(ends.iter().all(|&end| end <= record.size), "the fields of `{name}` pass its end");
    Ok(())
}

fn signature(scope: Scope) -> Checked {
    let Scope { module, function } = scope;
    require!(function.params <= function.locals.len(), "there are more parameters than locals");
    for local in &function.locals {
        declared(&module.records, &local.ty)?;
    }
    let result = scope.local(function.result)?;
    let Some(maths) = function.maths else { return Ok(()) };
    let mut floats: Vec<_> = function.locals[..function.params].iter().map(|local| &local.ty).collect();
    if let Some(types) = maths.conversion() {
        let found = floats.iter().chain([&result]).map(|ty| ty.scalar());
        require!(found.eq(types.map(Some)), "the signature is not that of {maths:?}");
        return Ok(());
    }
    let mut count = maths.arity() + 1;
    if maths == Maths::SinCos {
        floats.extend(scope.variant_of(function.result, 0)?.fields.iter().map(|field| &field.ty));
        count += 1;
    } else {
        floats.push(result);
    }
    let agree = floats.iter().all(|ty| *ty == floats[0] && ty.scalar().is_some_and(Scalar::is_float));
    require!(
        function.params == maths.arity() && floats.len() == count && agree,
        "the signature is not that of {maths:?}"
    );
    Ok(())
}

fn entry(module: &Module) -> Checked {
    let entry = module.functions.last().ok_or("there is no function")?;
    let passed = module.parameters.len();
    require!(
        entry.params == passed,
        "the entry takes {} parameters, but the host passes {passed}",
        entry.params
    );
    for (local, parameter) in entry.locals.iter().zip(&module.parameters) {
        same(&local.ty, &parameter.received())?;
    }
    Ok(())
}
