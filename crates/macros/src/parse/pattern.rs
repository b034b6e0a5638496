//! Patterns, and the variables that they bring into scope.

use isokern_ir::tree::{Bound, Pattern, Sequence, Variable};
use syn::spanned::Spanned;
use syn::{Expr, Pat, RangeLimits, parse_quote};

use super::expr::literal;
use super::marks::Probe;
use super::{Case, Parser, case_of, last_name, member_name, name_of, unsupported};

/// What holds for all parts of one pattern.
#[derive(Clone, Copy)]
struct Whole {
    /// Whether it may fail to match, so that a capitalised name is a constant or variant.
    refutable: bool,
    /// The scope before it. Its alternatives share the variables after that.
    outer_scope: usize,
}

impl Parser {
    pub(super) fn refutable(&mut self, pattern: &mut Pat) -> syn::Result<Pattern> {
        self.pattern(pattern, Whole { refutable: true, outer_scope: self.scope.len() })
    }

    pub(super) fn irrefutable(&mut self, pattern: &mut Pat) -> syn::Result<Pattern> {
        self.pattern(pattern, Whole { refutable: false, outer_scope: self.scope.len() })
    }

    fn pattern(&mut self, pattern: &mut Pat, whole: Whole) -> syn::Result<Pattern> {
        Ok(match pattern {
            Pat::Wild(_) | Pat::Rest(_) => Pattern::Wild,
            Pat::Type(syn::PatType { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => {
                self.pattern(pat, whole)?
            }
            Pat::Reference(reference) => Pattern::Deref(Box::new(self.pattern(&mut reference.pat, whole)?)),
            Pat::Ident(binding) => self.binding(binding, whole)?,
            Pat::Path(path) => self.named_value(path.clone())?,
            Pat::Lit(lit) => Pattern::Equal(self.bound(&Expr::Lit(lit.clone()))?),
            Pat::Range(range) => Pattern::Range {
                start: range.start.as_deref().map(|start| self.bound(start)).transpose()?,
                end: range.end.as_deref().map(|end| self.bound(end)).transpose()?,
                inclusive: matches!(range.limits, RangeLimits::Closed(_)),
            },
            Pat::Or(or) => {
                Pattern::Or(or.cases.iter_mut().map(|p| self.pattern(p, whole)).collect::<Result<_, _>>()?)
            }
            Pat::Tuple(tuple) => Pattern::Positional {
                variant: String::new(),
                fields: self.sequence(&mut tuple.elems, whole)?,
            },
            Pat::TupleStruct(tuple) => Pattern::Positional {
                variant: last_name(&tuple.path),
                fields: self.sequence(&mut tuple.elems, whole)?,
            },
            Pat::Slice(slice) => Pattern::Slice(self.sequence(&mut slice.elems, whole)?),
            Pat::Struct(record) => {
                let mut fields = Vec::new();
                for field in &mut record.fields {
                    // A shorthand always binds.
                    let whole = Whole { refutable: whole.refutable && field.colon_token.is_some(), ..whole };
                    fields.push((member_name(&field.member), self.pattern(&mut field.pat, whole)?));
                }
                Pattern::Named { variant: last_name(&record.path), fields }
            }
            _ => return unsupported(pattern, "kernels cannot hold this kind of pattern"),
        })
    }

    fn binding(&mut self, binding: &mut syn::PatIdent, whole: Whole) -> syn::Result<Pattern> {
        let (ident, name) = (&binding.ident, name_of(&binding.ident));
        let bare = binding.by_ref.is_none() && binding.mutability.is_none() && binding.subpat.is_none();
        if bare && whole.refutable {
            if case_of(&name) != Case::Lower {
                return self.named_value(parse_quote!(#ident));
            }
            // With this, rustc refuses a constant that looks like a variable.
            binding.subpat = Some((parse_quote!(@), Box::new(parse_quote!(_))));
        }
        let known =
            self.scope[whole.outer_scope..].iter().find(|&&variable| self.variables[variable].name == name);
        let variable = known.copied().unwrap_or_else(|| {
            self.variables
                .push(Variable { name, mutable: binding.mutability.is_some() && binding.by_ref.is_none() });
            self.scope.push(self.variables.len() - 1);
            self.variables.len() - 1
        });
        let inner =
            binding.subpat.as_mut().map(|(_, inner)| self.pattern(inner, whole).map(Box::new)).transpose()?;
        Ok(Pattern::Bind { variable, by_ref: binding.by_ref.is_some(), inner })
    }

    fn named_value(&mut self, path: syn::ExprPath) -> syn::Result<Pattern> {
        match last_name(&path.path) {
            variant if case_of(&variant) == Case::Camel => Ok(Pattern::Named { variant, fields: Vec::new() }),
            _ => self.bound(&Expr::Path(path)).map(Pattern::Equal),
        }
    }

    fn bound(&mut self, value: &Expr) -> syn::Result<Bound> {
        if let Some((text, ..)) = literal(value)? {
            return Ok(Bound::Literal(text));
        }
        let slot = self.slot(Probe::Constant, value.span());
        self.pattern_constants.push((slot, value.clone()));
        Ok(Bound::Constant(slot))
    }

    fn sequence<'p>(
        &mut self,
        items: impl IntoIterator<Item = &'p mut Pat>,
        whole: Whole,
    ) -> syn::Result<Sequence> {
        let mut sequence = Sequence::default();
        for item in items {
            let is_rest = match &*item {
                Pat::Ident(syn::PatIdent { subpat: Some((_, inner)), .. }) => matches!(**inner, Pat::Rest(_)),
                item => matches!(item, Pat::Rest(_)),
            };
            match (self.pattern(item, whole)?, is_rest, &sequence.rest) {
                (pattern, true, _) => sequence.rest = Some(Box::new(pattern)),
                (pattern, false, None) => sequence.front.push(pattern),
                (pattern, false, Some(_)) => sequence.back.push(pattern),
            }
        }
        Ok(sequence)
    }
}
