//! Patterns, and the variables that they bring into scope.

use isokern_ir::tree::{Binding, Bound, Pattern, Sequence, VariantName};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprPath, Pat, RangeLimits, Token, parse_quote};

use super::expr::literal;
use super::marks::{Probe, Question};
use super::path::{is_associated, is_capital};
use super::scope::Entry;
use super::{Parser, last_name, member_name, name_of, unsupported};

/// What holds for all parts of one pattern.
#[derive(Clone, Copy)]
struct Whole {
    /// Whether it may fail to match, so that a name with a capital is a constant or variant.
    refutable: bool,
    /// Whether the matched value is at hand, so that rustc can be asked what the pattern's paths mean.
    asks: bool,
    /// The scope before it. Its alternatives share the variables after that.
    outer_scope: usize,
}

fn is_rest(item: &Pat) -> bool {
    match item {
        Pat::Ident(syn::PatIdent { subpat: Some((_, inner)), .. }) => matches!(**inner, Pat::Rest(_)),
        item => matches!(item, Pat::Rest(_)),
    }
}

/// A list of patterns that tests only the one at `index`, with `inner`.
fn only(items: &Punctuated<Pat, Token![,]>, index: usize, inner: Pat) -> Vec<Pat> {
    let mut kept: Vec<Pat> =
        items.iter().map(|item| if is_rest(item) { parse_quote!(..) } else { parse_quote!(_) }).collect();
    kept[index] = inner;
    kept
}

impl Parser {
    /// A pattern whose questions the matched value must then take, through [`Self::ask_about`].
    pub(super) fn refutable(&mut self, pattern: &mut Pat) -> syn::Result<Pattern> {
        self.pattern(pattern, Whole { refutable: true, asks: true, outer_scope: self.scope.len() })
    }

    pub(super) fn irrefutable(&mut self, pattern: &mut Pat) -> syn::Result<Pattern> {
        self.pattern(pattern, Whole { refutable: false, asks: false, outer_scope: self.scope.len() })
    }

    fn pattern(&mut self, pattern: &mut Pat, whole: Whole) -> syn::Result<Pattern> {
        Ok(match pattern {
            Pat::Wild(_) | Pat::Rest(_) => Pattern::Wild,
            Pat::Type(syn::PatType { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => {
                self.pattern(pat, whole)?
            }
            Pat::Reference(syn::PatReference { mutability, pat, .. }) => {
                let around = |inner| parse_quote!(&#mutability (#inner));
                Pattern::Deref(Box::new(self.part(pat, whole, around)?))
            }
            Pat::Ident(binding) => self.binding(binding, whole)?,
            Pat::Path(path) => self.unit(path.clone(), whole),
            Pat::Lit(lit) => Pattern::Equal(self.bound(&Expr::Lit(lit.clone()))?),
            Pat::Range(range) => Pattern::Range {
                start: range.start.as_deref().map(|start| self.bound(start)).transpose()?,
                end: range.end.as_deref().map(|end| self.bound(end)).transpose()?,
                inclusive: matches!(range.limits, RangeLimits::Closed(_)),
            },
            Pat::Or(or) => {
                let whole = Whole { refutable: true, ..whole };
                Pattern::Or(or.cases.iter_mut().map(|p| self.pattern(p, whole)).collect::<Result<_, _>>()?)
            }
            Pat::Tuple(tuple) => Pattern::Positional {
                variant: VariantName::Written(String::new()),
                fields: self.sequence(&mut tuple.elems, whole, |items| parse_quote!((#(#items,)*)))?,
            },
            Pat::TupleStruct(tuple) => {
                let path =
                    ExprPath { attrs: Vec::new(), qself: tuple.qself.clone(), path: tuple.path.clone() };
                let variant = self.tuple_variant(&path, whole);
                let around = |items: Vec<Pat>| parse_quote!(#path(#(#items),*));
                Pattern::Positional { variant, fields: self.sequence(&mut tuple.elems, whole, around)? }
            }
            Pat::Slice(slice) => {
                Pattern::Slice(self.sequence(&mut slice.elems, whole, |items| parse_quote!([#(#items),*]))?)
            }
            Pat::Struct(syn::PatStruct { path, fields: given, .. }) => {
                let mut fields = Vec::new();
                for syn::FieldPat { member, colon_token, pat, .. } in given {
                    // A shorthand always binds.
                    let whole = Whole { refutable: whole.refutable && colon_token.is_some(), ..whole };
                    let around = |inner| parse_quote!(#path { #member: #inner, .. });
                    fields.push((member_name(member), self.part(pat, whole, around)?));
                }
                Pattern::Named { variant: last_name(path), fields }
            }
            _ => return unsupported(pattern, "kernels cannot hold this kind of pattern"),
        })
    }

    /// A pattern inside another. `around` puts a pattern in its place in that other.
    fn part(&mut self, part: &mut Pat, whole: Whole, around: impl Fn(Pat) -> Pat) -> syn::Result<Pattern> {
        let first = self.questions.len();
        let parsed = self.pattern(part, whole)?;
        for finder in self.questions[first..].iter_mut().filter_map(|question| question.finder.as_mut()) {
            *finder = around(finder.clone());
        }
        Ok(parsed)
    }

    fn binding(&mut self, binding: &mut syn::PatIdent, whole: Whole) -> syn::Result<Pattern> {
        let ident = &binding.ident;
        let bare = binding.by_ref.is_none() && binding.mutability.is_none() && binding.subpat.is_none();
        if bare && whole.refutable {
            let is_variable = matches!(self.look_up(ident, 0), Some(Entry::Variable(..)));
            if is_capital(&name_of(ident)) && !is_variable {
                return Ok(self.unit(parse_quote!(#ident), whole));
            }
            // With this, rustc refuses a constant that looks like a variable.
            binding.subpat = Some((parse_quote!(@), Box::new(parse_quote!(_))));
        }
        let variable = match self.look_up(ident, whole.outer_scope) {
            Some(&Entry::Variable(_, shared)) => shared,
            _ => self.declare(ident, binding.mutability.is_some() && binding.by_ref.is_none()),
        };
        let mode = match (binding.by_ref, binding.mutability) {
            (None, _) => Binding::Value,
            (Some(_), None) => Binding::Ref,
            (Some(_), Some(_)) => Binding::RefMut,
        };
        let inner =
            binding.subpat.as_mut().map(|(_, inner)| self.pattern(inner, whole).map(Box::new)).transpose()?;
        Ok(Pattern::Bind { variable, binding: mode, inner })
    }

    /// A constant, or a struct or variant without fields. The host works out which value it is.
    fn unit(&mut self, path: ExprPath, whole: Whole) -> Pattern {
        if !whole.asks {
            return Pattern::Named { variant: last_name(&path.path), fields: Vec::new() };
        }
        let slot = self.slot(Probe::Constant, path.span());
        let found = crate::hidden("found", 0);
        let finder = Some(parse_quote!(#found @ #path));
        self.questions.push(Question { slot, value: Expr::Path(path), is_constructor: false, finder });
        Pattern::Equal(Bound::Constant(slot))
    }

    /// Only a `use` can rename a variant, so one that follows its type needs no question.
    fn tuple_variant(&mut self, path: &ExprPath, whole: Whole) -> VariantName {
        let is_own = is_associated(&path.qself, &path.path) || path.path.is_ident("Self");
        if is_own || !whole.asks {
            return VariantName::Written(last_name(&path.path));
        }
        let slot = self.slot(Probe::Constructor, path.span());
        let found = crate::hidden("found", 0);
        let finder = Some(parse_quote!(#found @ #path(..)));
        self.questions.push(Question { slot, value: Expr::Path(path.clone()), is_constructor: true, finder });
        VariantName::Resolved(slot)
    }

    fn bound(&mut self, value: &Expr) -> syn::Result<Bound> {
        if let Some((text, ..)) = literal(value)? {
            return Ok(Bound::Literal(text));
        }
        let slot = self.slot(Probe::Constant, value.span());
        self.questions.push(Question { slot, value: value.clone(), is_constructor: false, finder: None });
        Ok(Bound::Constant(slot))
    }

    fn sequence(
        &mut self,
        items: &mut Punctuated<Pat, Token![,]>,
        whole: Whole,
        around: impl Fn(Vec<Pat>) -> Pat,
    ) -> syn::Result<Sequence> {
        let written = items.clone();
        let mut sequence = Sequence::default();
        for (index, item) in items.iter_mut().enumerate() {
            let pattern = self.part(item, whole, |inner| around(only(&written, index, inner)))?;
            match (is_rest(item), &sequence.rest) {
                (true, _) => sequence.rest = Some(Box::new(pattern)),
                (false, None) => sequence.front.push(pattern),
                (false, Some(_)) => sequence.back.push(pattern),
            }
        }
        Ok(sequence)
    }
}
