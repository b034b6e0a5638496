//! Or-patterns under a guard. Rust tries the guard with each alternative that matches, not only the first.

use crate::Constant;
use crate::source::Fact;
use crate::tree::{Bound, Pattern};

/// The ways in which `pattern` can match, in the order that Rust tries them. No value matches one twice.
pub(super) fn ways(pattern: &Pattern, facts: &[Fact]) -> Vec<Pattern> {
    if let Pattern::Or(alternatives) = pattern
        && !are_disjoint(alternatives, facts)
    {
        return alternatives.iter().flat_map(|alternative| ways(alternative, facts)).collect();
    }
    let mut found = vec![pattern.clone()];
    for (index, part) in parts(&mut pattern.clone()).into_iter().enumerate() {
        let choices = ways(part, facts);
        let with = |whole: &Pattern, choice: &Pattern| {
            let mut whole = whole.clone();
            parts(&mut whole)[index].clone_from(choice);
            whole
        };
        found = found.iter().flat_map(|whole| choices.iter().map(|choice| with(whole, choice))).collect();
    }
    found
}

/// Whether they are plainly different integers or variants, which is usual and needs no copies of the guard.
fn are_disjoint(alternatives: &[Pattern], facts: &[Fact]) -> bool {
    let name = |pattern: &Pattern| match pattern {
        Pattern::Equal(Bound::Literal(text)) => text.parse::<i128>().ok().map(|number| number.to_string()),
        Pattern::Equal(Bound::Constant(slot)) => match &facts[*slot] {
            Fact::Constant(_, Constant::Record(variant, fields)) if fields.is_empty() => {
                Some(variant.to_string())
            }
            _ => None,
        },
        _ => None,
    };
    let names: std::collections::HashSet<_> = alternatives.iter().filter_map(name).collect();
    names.len() == alternatives.len()
}

fn parts(pattern: &mut Pattern) -> Vec<&mut Pattern> {
    match pattern {
        Pattern::Bind { inner: Some(inner), .. } | Pattern::Deref(inner) => vec![inner],
        Pattern::Positional { fields: items, .. } | Pattern::Slice(items) => {
            items.front.iter_mut().chain(&mut items.back).collect()
        }
        Pattern::Named { fields, .. } => fields.iter_mut().map(|(_, field)| field).collect(),
        _ => Vec::new(),
    }
}
