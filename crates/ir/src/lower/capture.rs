//! What a closure holds of the variables around it.
//!
//! As in Rust, it captures the fields of structs and tuples one by one. What it only reads or moves, it copies when it
//! is made: Rust would then move that, keep it from changing, or, for a reference, borrow its target and leave the
//! variable free. It points at the rest.

use super::Flow;
use super::builder::Builder;
use super::mentions::{Mention, Mentions, Use};
use super::place::{Spot, depth_of};
use crate::source::Fact;
use crate::tree::{Binding, Closure, Pattern};
use crate::*;

/// Each capture is a record with one field of one of these names: the value, or a pointer to it.
const COPY: &str = "copy";
const PLACE: &str = "place";

impl Builder<'_, '_> {
    /// A closure is a record with a capture for each variable that it names.
    pub fn closure_value(&mut self, index: usize) -> Flow<Operand> {
        let definition = self.definition.clone();
        let closure = &definition.tree.closures[index];
        let receiver = |fact: &Fact| {
            let Fact::Callee(callee) = fact else { return None };
            let method = self.shared.definition(*callee).ok()?;
            method.depth(method.tree.function.params.first()?.1)
        };
        let mut mentions = Mentions { definition: &definition, receiver, found: Vec::new() };
        mentions.visit(&closure.callable.body, Use::Value);
        let found = mentions.found;
        let mut captures = Vec::new();
        for variable in &closure.captures {
            let own = found.iter().filter(|mention| mention.variable == *variable).cloned().collect();
            captures.push(self.capture(self.variables[variable].clone(), own, closure.by_move)?);
        }
        let types = captures.iter().map(|&capture| self.type_of(capture)).collect();
        let record = Record::positional(Identity::Closure(definition.id, index), "closure", types);
        Ok(self.compute(record.into(), Value::Record(0, captures)))
    }

    fn capture(&mut self, spot: Spot, mentions: Vec<Mention>, by_move: bool) -> Flow<Operand> {
        let (name, value) = if mentions.is_empty() {
            (COPY, self.unit())
        } else if let Some(Type::Record(record)) = self.held(&spot)
            && let Some(parts) = by_field(&record, &mentions)
        {
            (COPY, self.capture_fields(&spot, &record, parts, by_move)?)
        } else if by_move
            || mentions.iter().any(moves)
            || !mentions.iter().any(|it| self.needs_place(&spot, it))
        {
            (COPY, self.read(spot)?)
        } else {
            (PLACE, self.borrow(spot))
        };
        let record = Record::plain(Identity::Tuple, "capture", vec![Field { name, ty: self.type_of(value) }]);
        Ok(self.compute(record.into(), Value::Record(0, vec![value])))
    }

    /// A record with the same names as this one, and a capture in each field.
    fn capture_fields(
        &mut self,
        spot: &Spot,
        record: &Record,
        parts: Vec<Vec<Mention>>,
        by_move: bool,
    ) -> Flow<Operand> {
        let mut captures = Vec::new();
        let mut fields = Vec::new();
        for (index, mentions) in parts.into_iter().enumerate() {
            let part = self.field(spot, 0, index)?;
            let capture = self.capture(part, mentions, by_move)?;
            fields.push(Field { name: record.variants[0].fields[index].name, ty: self.type_of(capture) });
            captures.push(capture);
        }
        let record = Record::plain(Identity::Captures, record.name, fields);
        Ok(self.compute(record.into(), Value::Record(0, captures)))
    }

    /// Whether a use needs the address of what is in this place, or of a part of it.
    fn needs_place(&self, spot: &Spot, mention: &Mention) -> bool {
        let references = self.held(spot).as_ref().and_then(depth_of).map_or(0, |depth| depth.references);
        match mention.used {
            _ if references > 0 && !mention.fields.is_empty() => false,
            Use::Value => false,
            Use::Address => true,
            Use::Target => references == 0,
            Use::Receiver(wanted) => references < wanted.references,
            Use::Matched(Pattern::Bind { binding, .. }) if references > 0 => *binding != Binding::Value,
            Use::Matched(pattern) => {
                references == 0 && (pattern.binds(Binding::Ref) || pattern.binds(Binding::RefMut))
            }
        }
    }

    /// The place that a capture stands for.
    pub fn captured(&mut self, capture: Spot) -> Flow<Spot> {
        let is_copy = self.record("a capture", &capture)?.variants[0].fields[0].name == COPY;
        let held = self.field(&capture, 0, 0)?;
        if is_copy { Ok(held) } else { self.deref(held) }
    }

    /// At the start of a closure's body, finds its variables behind the pointer to the closure.
    pub fn unpack_captures(&mut self, closure: &Closure, pointer: Operand) -> Flow<()> {
        let captures = self.target(pointer)?;
        for (index, variable) in closure.captures.iter().enumerate() {
            let spot = self.field(&captures, 0, index).and_then(|capture| self.captured(capture))?;
            self.variables.insert(*variable, spot);
        }
        Ok(())
    }

    /// Whether this is one of the function's closures and points at its variables.
    pub fn borrows_locals(&self, ty: &Type) -> bool {
        fn points(capture: &Type) -> bool {
            let Type::Record(capture) = capture else { return false };
            match &capture.variants[0].fields[0] {
                Field { ty: Type::Record(parts), .. } if parts.identity == Identity::Captures => {
                    parts.field_types().any(points)
                }
                field => field.name == PLACE,
            }
        }
        let Type::Record(record) = ty else { return false };
        matches!(record.identity, Identity::Closure(id, _) if id == self.definition.id)
            && record.field_types().any(points)
    }
}

/// Whether a use takes a value away from its variable.
fn moves(mention: &Mention) -> bool {
    let takes = match mention.used {
        Use::Value | Use::Matched(Pattern::Bind { binding: Binding::Value, .. }) => true,
        Use::Receiver(wanted) => wanted.references == 0,
        _ => false,
    };
    takes && mention.moves
}

/// The uses of each field of a struct or tuple, unless one needs the whole.
fn by_field<'t>(record: &Record, mentions: &[Mention<'t>]) -> Option<Vec<Vec<Mention<'t>>>> {
    let variant = record.variants.first().filter(|_| record.tag.is_none())?;
    let mut parts = vec![Vec::new(); variant.fields.len()];
    for mention in mentions {
        let mut inner = mention.clone();
        if let Some(name) = inner.fields.pop() {
            parts[variant.field(&name)?].push(inner);
            continue;
        }
        let patterns: Vec<(usize, &Pattern)> = match mention.used {
            Use::Matched(Pattern::Named { fields, .. }) => fields
                .iter()
                .map(|(name, pattern)| Some((variant.field(name)?, pattern)))
                .collect::<Option<_>>()?,
            Use::Matched(Pattern::Positional { fields, .. }) => {
                let back = variant.fields.len() - fields.back.len();
                fields.front.iter().enumerate().chain((back..).zip(&fields.back)).collect()
            }
            _ => return None,
        };
        for (field, pattern) in patterns.into_iter().filter(|(_, pattern)| !matches!(pattern, Pattern::Wild))
        {
            parts[field].push(Mention { used: Use::Matched(pattern), moves: false, ..inner.clone() });
        }
    }
    Some(parts)
}
