//! `#[kernel]`: gathers an entry point's parameters into the trait's `Args`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::visit::Visit;
use syn::{FnArg, ImplItem, ItemImpl, Visibility, parse_quote};

use super::advice;
use super::function::Function;
use crate::parse::Context;
use crate::parse::options::Options;

const FORMS: &str = "a kernel has one function: `fn thread(t: Thread<Self::Shared>, ..)` or `fn block(b: Block<Self::Shared>, ..)`";

/// The longest tuple that is a parameter.
const MAX_PARAMETERS: usize = 16;

pub fn expand(options: &Options, block: ItemImpl) -> syn::Result<TokenStream> {
    if block.trait_.is_none() {
        return Err(syn::Error::new_spanned(&block.self_ty, "`#[kernel]` goes on `impl Kernel for ..`"));
    }
    Ok(entry_point(options, block.clone()).unwrap_or_else(|error| broken(options, block, &error)))
}

/// An entry point whose parameters are the error, so that rustc reports nothing about its launches.
fn broken(options: &Options, mut block: ItemImpl, error: &syn::Error) -> TokenStream {
    let private = options.private();
    let error = error.to_compile_error();
    block.items = vec![ImplItem::Verbatim(quote! {
        type Shared = ();
        type Args<'launch> = #error;
        const __BLOCK_FORM: bool = false;
        fn __body() -> #private::Callee { #private::never() }
    })];
    quote!(#block)
}

/// Finds what rustc would refuse in a kernel's parameters or shared memory, but without saying why.
struct Mistake(syn::Result<()>);

impl Visit<'_> for Mistake {
    fn visit_lifetime(&mut self, lifetime: &syn::Lifetime) {
        if lifetime.ident != "_" {
            let advice = "a kernel's parameter lasts only as long as its launch; leave this lifetime out";
            self.0 = Err(syn::Error::new_spanned(lifetime, advice));
        }
    }

    fn visit_path_segment(&mut self, segment: &syn::PathSegment) {
        if [parse_quote!(Atomic<f32>), parse_quote!(Atomic<f64>)].contains(segment) {
            let advice = "atomics hold integers, as a float sum would depend on the order of the threads; \
                `Tallies<f32>` and `Tallies<f64>` add exactly, in any order, and `FastAtomic` needs fast maths";
            self.0 = Err(syn::Error::new_spanned(segment, advice));
        }
        syn::visit::visit_path_segment(self, segment);
    }
}

fn name(parameter: &syn::Pat, index: usize) -> String {
    match parameter {
        syn::Pat::Ident(named) => syn::ext::IdentExt::unraw(&named.ident).to_string(),
        _ => format!("argument_{index}"),
    }
}

fn doc_lines<'a>(attributes: impl Iterator<Item = &'a syn::Attribute>) -> Vec<syn::Expr> {
    let docs = attributes.filter(|attribute| attribute.path().is_ident("doc"));
    docs.filter_map(|doc| Some(doc.meta.require_name_value().ok()?.value.clone())).collect()
}

fn entry_point(options: &Options, mut block: ItemImpl) -> syn::Result<TokenStream> {
    let private = options.private();
    let (functions, mut items): (Vec<_>, Vec<_>) =
        block.items.drain(..).partition(|item| matches!(item, ImplItem::Fn(_)));
    let mut entry = match functions.as_slice() {
        [ImplItem::Fn(entry)] if entry.sig.ident == "thread" || entry.sig.ident == "block" => entry.clone(),
        [.., ImplItem::Fn(other)] => return Err(syn::Error::new_spanned(&other.sig.ident, FORMS)),
        _ => return Err(syn::Error::new_spanned(&block.self_ty, FORMS)),
    };
    let mut inputs = Vec::new();
    for input in &entry.sig.inputs {
        let FnArg::Typed(typed) = input else {
            return Err(syn::Error::new_spanned(input, "a kernel has no `self`"));
        };
        inputs.push(typed.clone());
    }
    let Some((context, params)) = inputs.split_first() else {
        return Err(syn::Error::new_spanned(&entry.sig, FORMS));
    };
    if let Some(extra) = params.get(MAX_PARAMETERS) {
        return Err(syn::Error::new_spanned(extra, "too many parameters; group some with `#[derive(Args)]`"));
    }
    if !entry.sig.generics.params.is_empty() {
        return Err(syn::Error::new_spanned(
            &entry.sig.generics,
            "put a kernel's generic parameters on its type",
        ));
    }
    crate::parse::refuse_cfg(|search| search.visit_signature(&entry.sig))?;
    let mut mistake = Mistake(Ok(()));
    mistake.visit_signature(&entry.sig);
    for item in &items {
        if let ImplItem::Type(shared) = item {
            mistake.visit_type(&shared.ty);
        }
    }
    mistake.0?;
    let names = params.iter().enumerate().map(|(index, param)| name(&param.pat, index));
    let doc = doc_lines(block.attrs.iter().chain(&entry.attrs));
    let (patterns, types) = (params.iter().map(|param| &param.pat), params.iter().map(|param| &param.ty));
    entry.sig.inputs = parse_quote!(#context, (#(#patterns,)*): Self::Args<'_>);

    let function =
        Function::new(options, (&entry.attrs, &entry.sig, &entry.block), Context::of_impl(&block))?;
    let cpu = function.for_cpu(&Visibility::Inherited, &quote!());
    let callee = function.callee();
    let span = entry.sig.paren_token.span.join();
    let block_form = entry.sig.ident == "block";
    if !items.iter().any(|item| matches!(item, ImplItem::Type(ty) if ty.ident == "Shared")) {
        items.push(parse_quote!(
            type Shared = ();
        ));
    }
    // As the result of a function with one lifetime, every elided lifetime becomes that one.
    let returns = options.private_at(span);
    let args = quote_spanned!(span=> <fn(&'launch ()) -> (#(#types,)*) as #returns::Returns>::Type);
    items.push(ImplItem::Verbatim(quote! {
        #[allow(clippy::type_complexity, mismatched_lifetime_syntaxes)]
        type Args<'launch> = #args;
        const __BLOCK_FORM: bool = #block_form;
        const __NAMES: &[&::core::primitive::str] = &[#(#names),*];
        const __DOC: &::core::primitive::str = ::core::concat!(#(#doc, "\n"),*);
        #cpu
        fn __body() -> #private::Callee { #callee }
    }));
    block.items = items;
    let advice = advice::callable(function.called());
    Ok(quote!(const _: () = { #advice #block };))
}
