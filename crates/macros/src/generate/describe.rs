//! The description of a function: its serialised tree, and the facts that rustc infers for its slots.
//!
//! A copy of the body ties each slot to a type. The copy follows a call that never returns, so rustc
//! checks its types but not its borrows or moves, and emits no code for it. The facts are read after it.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Type};

use super::hidden;
use crate::parse::Parsed;
use crate::parse::marks::{self, Mark, Probe};
use crate::parse::options::Options;

/// A closure that returns the function's `Source`. The slots of the parameters must be in scope.
///
/// `result` is the declared type, unless the body is free to have another. In `generic` code an operator
/// may be left for lowering to find.
pub fn closure(
    options: &Options,
    parsed: &Parsed,
    result: Option<&Type>,
    generic: bool,
) -> syn::Result<TokenStream> {
    let private = options.private();
    let params = parsed.patterns.len();
    let own =
        parsed.probes.iter().enumerate().skip(params).filter(|(_, (probe, _))| probe.borrowed().is_none());
    let slots = own.map(|(index, _)| slot(index));
    let copy = copy(options, parsed, result)?;
    let facts = (0..parsed.probes.len()).map(|index| fact(options, parsed, index, generic));
    let tree = Literal::byte_string(&parsed.tree.to_bytes());
    let import = super::import_methods(options);
    Ok(quote! {{
        #[allow(warnings, unreachable_code, unused, clippy::all, clippy::pedantic, clippy::restriction)]
        let describe = move || {
            #import
            use #private::probes::*;
            #(let #slots = #private::Slot::new();)*
            if false {
                #private::never();
                #copy
            }
            #private::Source { file: ::core::file!(), tree: #tree, facts: ::std::vec![#(#facts),*] }
        };
        describe
    }})
}

pub fn slot(index: usize) -> syn::Ident {
    hidden("slot", index)
}

fn fact(options: &Options, parsed: &Parsed, index: usize, generic: bool) -> TokenStream {
    let (probe, span) = parsed.probes[index];
    let private = options.private_at(span);
    let mut slot = slot(probe.borrowed().unwrap_or(index));
    slot.set_span(slot.span().located_at(span));
    match probe {
        Probe::Depth => quote!(#slot.depth()),
        Probe::Number => quote_spanned!(span=> #private::number(#slot)),
        Probe::Constant => quote_spanned!(span=> #private::constant(#slot)),
        Probe::Callee => quote!(#slot.callee()),
        Probe::Format(mark) => {
            let Mark::Print(_, message) = &parsed.marks[mark] else {
                unreachable!("it names a print's mark")
            };
            let format = super::print::format(&private, message);
            quote!(#private::format_of(#slot, #format))
        }
        Probe::ArrayLen => quote!(#slot.array_len()),
        Probe::Record | Probe::RecordIn(_) => quote_spanned!(span=> (&&#slot).__required_type()),
        Probe::KnownType(_) => quote!((&&#slot).__complete_type()),
        Probe::IndexMut(_) => quote!((&#slot.of_operator(#private::op::IndexMut)).__any_operator()),
        Probe::Operator(name) => {
            let method = if generic || name == "Index" { "__any_operator" } else { "__marked_operator" };
            let (name, method) = (format_ident!("{name}"), format_ident!("{method}", span = span));
            quote_spanned!(span=> (&#slot.of_operator(#private::op::#name)).#method())
        }
    }
}

fn copy(options: &Options, parsed: &Parsed, result: Option<&Type>) -> syn::Result<TokenStream> {
    let private = options.private();
    let result_slot = slot(parsed.patterns.len());
    let Some(mut body) = parsed.body.clone() else {
        return Ok(quote!(let _: #private::Slot<#result> = #result_slot;));
    };
    let mut tier = Tier { options, marks: &parsed.marks };
    tier.visit_expr_mut(&mut body);
    let bindings = parsed.patterns.iter().cloned().enumerate().map(|(index, mut pattern)| {
        tier.visit_pat_mut(&mut pattern);
        let slot = slot(index);
        quote!(let (#pattern) = #slot.value();)
    });
    let bindings: Vec<_> = bindings.collect();
    let (declared, bounds) = match result {
        Some(Type::ImplTrait(opaque)) => {
            (None, opaque.bounds.iter().filter(|bound| has_arguments(bound)).collect())
        }
        Some(ty) if super::has_impl_trait(ty) => {
            return Err(syn::Error::new_spanned(ty, "in kernels, `impl Trait` can only be the whole result"));
        }
        ty => (ty.map(|ty| quote!(-> #ty)), Vec::new()),
    };
    // The bounds of an `impl Trait` can decide the types of literals.
    Ok(quote! {
        #(#bindings)*
        let __result = #private::tie(#result_slot, (|| #declared { #private::never(); #body })());
        #(let _: &dyn #bounds = &__result;)*
    })
}

fn has_arguments(bound: &syn::TypeParamBound) -> bool {
    matches!(bound, syn::TypeParamBound::Trait(bound) if bound.path.segments.iter().any(|s| !s.arguments.is_none()))
}

/// Ties marked expressions to their slots.
struct Tier<'a> {
    options: &'a Options,
    marks: &'a [Mark],
}

impl VisitMut for Tier<'_> {
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        super::complete_stand_in(self.options, path);
        if path.is_ident("self") {
            *path = hidden("self", 0).into();
        }
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        if binding.ident == "self" {
            binding.ident = hidden("self", 0);
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let Some(mark) = marks::detach(expr) else { return visit_mut::visit_expr_mut(self, expr) };
        let span = expr.span();
        self.visit_expr_mut(expr);
        let p = self.options.private_at(span);
        let constant = |index: usize, value: &Expr| {
            let slot = slot(index);
            quote_spanned!(span=> #p::evaluate(#slot, || #value))
        };
        *expr = Expr::Verbatim(match &self.marks[mark] {
            Mark::Typed(index) => {
                let slot = slot(*index);
                quote_spanned!(span=> #p::tie(#slot, #expr))
            }
            Mark::Declared(index, ty) => {
                let slot = slot(*index);
                quote_spanned!(span=> #p::tie::<#ty>(#slot, #expr))
            }
            Mark::Constant(index) => constant(*index, expr),
            Mark::Function(index) => {
                let slot = slot(*index);
                quote_spanned!(span=> (#expr).__device_plain(#slot))
            }
            Mark::Call(index) => {
                let slot = slot(*index);
                quote_spanned!(span=> #expr.tied(#slot))
            }
            Mark::Operator(index) => operator(expr, &slot(*index)),
            Mark::Closure(params, result) => closure_copy(&p, expr, params, *result),
            Mark::Matched(constants) => {
                let constants = constants.iter().map(|(index, value)| constant(*index, value));
                quote_spanned!(span=> (*#p::after((#(#constants,)*), &(#expr))))
            }
            Mark::Print(index, message) => super::print::statement(&p, message, expr, Some(slot(*index))),
            Mark::Fail(_) => quote_spanned!(span=> ({ let _ = &#expr; #p::never() })),
        });
    }
}

fn operator(expr: &Expr, slot: &syn::Ident) -> TokenStream {
    let span = expr.span();
    match expr {
        Expr::Unary(syn::ExprUnary { op, expr, .. }) => quote_spanned!(span=> (#op *#slot.only(&(#expr)))),
        Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
            quote_spanned!(span=> (*#slot.left(&(#left)) #op *#slot.right(&(#right))))
        }
        Expr::Index(syn::ExprIndex { expr, index, .. }) => {
            quote_spanned!(span=> (*(#expr).__device_index(#slot, #index)))
        }
        _ => unreachable!("only operators get this mark"),
    }
}

/// Each closure starts with a call that never returns too, as rustc checks it on its own.
fn closure_copy(private: &TokenStream, expr: &Expr, params: &[usize], result: Option<usize>) -> TokenStream {
    let Expr::Closure(syn::ExprClosure { capture, inputs, output, body, .. }) = expr else {
        unreachable!("only closures get this mark")
    };
    let (mut inputs_copy, mut bindings) = (Vec::new(), Vec::new());
    for (input, &index) in inputs.iter().zip(params) {
        let (name, slot) = (hidden("input", index), slot(index));
        let (pattern, ty) = match input {
            Pat::Type(typed) => (&*typed.pat, Some(&typed.ty)),
            pattern => (pattern, None),
        };
        let ty = ty.into_iter();
        inputs_copy.push(quote!(#name #(: #ty)*));
        bindings.push(quote!(let (#pattern) = #private::tie(#slot, #name);));
    }
    let body = match result.map(slot) {
        Some(slot) => quote!(#private::tie(#slot, #body)),
        None => quote!(#body),
    };
    quote_spanned!(expr.span()=> (#capture |#(#inputs_copy),*| #output { #private::never(); #(#bindings)* #body }))
}
