//! The description of a function: its serialised tree, and the facts that rustc infers for its slots.
//!
//! A copy of the body ties each slot to a type. The copy follows a call that never returns, so rustc
//! checks its types but not its borrows or moves, and emits no code for it. The facts are read after it.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Type;
use syn::visit_mut::VisitMut;

use super::copy::Tier;
use crate::hidden;
use crate::parse::Parsed;
use crate::parse::marks::{Mark, Probe};
use crate::parse::options::Options;

/// A closure that returns the function's `Source`. The slots of the parameters must be in scope.
///
/// `result` is the declared type, unless the body is free to have another. In `generic` code an operator
/// may be left for lowering to find.
pub fn closure(options: &Options, parsed: &Parsed, result: Option<&Type>, generic: bool) -> TokenStream {
    let private = options.private();
    let params = parsed.patterns.len();
    let own =
        parsed.probes.iter().enumerate().skip(params).filter(|(_, (probe, _))| probe.borrowed().is_none());
    let slots = own.map(|(index, _)| slot(index));
    let copy = copy(options, parsed, result);
    let facts = (0..parsed.probes.len()).map(|index| fact(options, parsed, index, generic));
    let source = hidden("source", 0);
    let tree = Literal::byte_string(&parsed.tree.to_bytes());
    let import = super::import_methods(options);
    quote! {{
        #[allow(warnings, unreachable_code, unused, clippy::all, clippy::pedantic, clippy::restriction)]
        let describe = move || {
            #import
            use #private::probes::*;
            #(let #slots = #private::Slot::new();)*
            if false {
                #private::never();
                #copy
            }
            let mut #source = #private::Source::new(::core::file!(), #tree);
            #(#source.add(#facts);)*
            #source
        };
        describe
    }}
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
        Probe::Constant => quote_spanned!(span=> (&&#slot).__constant_fact()),
        Probe::Callee => quote_spanned!(span=> #private::Slot::callee((#slot))),
        Probe::Applied { may_be_shadowed } => quote!(#slot.target(#may_be_shadowed)),
        Probe::MadeBy(_) => quote_spanned!(span=> (&&#slot.made()).__required_type()),
        Probe::Origin => quote!(#slot.origin()),
        Probe::OriginOf(twin) => {
            let twin = self::slot(twin);
            quote!(#twin.origin_of(#slot))
        }
        Probe::Constructor => quote!(#slot.constructor()),
        Probe::Iterable => quote_spanned!(span=> (&&#slot).__iterable()),
        Probe::Next(_) => quote!((&&#slot).__next()),
        Probe::NextOfMade(_) => quote!((&&#slot.made()).__next()),
        Probe::Moves => quote!((&#slot).__moves()),
        Probe::Primitives(_) => quote!((&#slot).__primitives()),
        Probe::Conversion(result) => {
            let result = self::slot(result);
            quote_spanned!(span=> (&#slot.returned_as(#result)).__conversion())
        }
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

fn copy(options: &Options, parsed: &Parsed, result: Option<&Type>) -> TokenStream {
    let private = options.private();
    let result_slot = slot(parsed.patterns.len());
    let Some(mut body) = parsed.body.clone() else {
        return quote!(let _: #private::Slot<#result> = #result_slot;);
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
        ty => (ty.map(|ty| quote!(-> #ty)), Vec::new()),
    };
    // The bounds of an `impl Trait` can decide the types of literals.
    quote! {
        #(#bindings)*
        let __result = #private::tie(#result_slot, (|| #declared { #private::never(); #body })());
        #(let _: &dyn #bounds = &__result;)*
    }
}

fn has_arguments(bound: &syn::TypeParamBound) -> bool {
    matches!(bound, syn::TypeParamBound::Trait(bound) if bound.path.segments.iter().any(|s| !s.arguments.is_none()))
}
