//! `#[device]` on implementations of the standard library's traits, which cannot gain twins.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{ImplItem, ItemImpl, PathArguments, parse_quote};

use super::function::Function;
use super::{advice, hidden};
use crate::parse::Context;
use crate::parse::options::Options;

const BINARY: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

/// What kernels make of a standard trait.
enum Role {
    /// They call this method, whose right side is `Self` by default if the flag is set.
    Calls(String, bool),
    /// They need no description: it has no code, or the host evaluates it.
    HostOnly,
    Refused,
}

fn role(name: &str) -> Option<Role> {
    let calls = |method: &str, binary| Some(Role::Calls(method.into(), binary));
    match name {
        _ if BINARY.contains(&name) => calls(&name.to_lowercase(), true),
        _ if let Some(stem) = name.strip_suffix("Assign").filter(|stem| BINARY.contains(stem)) => {
            calls(&format!("{}_assign", stem.to_lowercase()), true)
        }
        "Neg" | "Not" | "Index" | "From" => calls(&name.to_lowercase(), false),
        "TryFrom" => calls("try_from", false),
        "IndexMut" => calls("index_mut", false),
        "PartialEq" => calls("eq", true),
        "PartialOrd" => calls("partial_cmp", true),
        "Ord" => calls("cmp", false),
        "Iterator" => calls("next", false),
        "DoubleEndedIterator" => calls("next_back", false),
        "ExactSizeIterator" => calls("len", false),
        "Default" | "Clone" | "Copy" | "Eq" => Some(Role::HostOnly),
        "Deref" | "DerefMut" | "Drop" | "IntoIterator" | "Into" => Some(Role::Refused),
        _ => None,
    }
}

pub fn last_segment(block: &ItemImpl) -> Option<&syn::PathSegment> {
    block.trait_.as_ref()?.1.segments.last()
}

pub fn is_standard_name(name: &syn::Ident) -> bool {
    role(&name.to_string()).is_some()
}

pub fn is_standard(block: &ItemImpl) -> bool {
    let is_iter_trait = |block: &ItemImpl| {
        let path = block.trait_.iter().flat_map(|(_, path, _)| &path.segments);
        path.rev().nth(1).is_some_and(|module| module.ident == "iter")
    };
    last_segment(block).is_some_and(|segment| is_standard_name(&segment.ident)) || is_iter_trait(block)
}

/// The standard trait with this name.
fn standard_path(name: &syn::Ident) -> TokenStream {
    let module = match name.to_string().as_str() {
        "PartialEq" | "PartialOrd" | "Ord" => quote!(cmp),
        "From" | "TryFrom" => quote!(convert),
        name if name.ends_with("Iterator") => quote!(iter),
        _ => quote!(ops),
    };
    quote!(::core::#module::#name)
}

pub fn expand(options: &Options, mut block: ItemImpl) -> syn::Result<TokenStream> {
    let (private, original) = (options.private(), block.clone());
    let segment = last_segment(&original).expect("only a trait's implementation is standard");
    let hidden =
        hidden::refuse_calls(options, &block.self_ty, &block.generics, &[&segment.ident.to_string()]);
    let (method_name, binary) = match role(&segment.ident.to_string()) {
        Some(Role::Calls(method, binary)) => (method, binary),
        Some(Role::HostOnly) => return Ok(quote!(#block #hidden)),
        _ => {
            return Err(syn::Error::new_spanned(
                segment,
                "kernels cannot use this trait; write a method instead",
            ));
        }
    };
    let right = match &segment.arguments {
        PathArguments::AngleBracketed(arguments) => quote::ToTokens::to_token_stream(&arguments.args),
        _ if binary => quote!(Self),
        _ => quote!(()),
    };
    let mut found = None;
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        if method.sig.ident == "size_hint" {
            continue;
        }
        if method.sig.ident != method_name {
            let advice =
                format!("kernels work this out from `{method_name}`, and would not run it; remove it");
            return Ok(refused(options, &original, &right, &syn::Error::new_spanned(&method.sig, advice)));
        }
        Qualifier { segment, block: &original }.visit_impl_item_fn_mut(method);
        let function =
            Function::new(options, (&method.attrs, &method.sig, &method.block), Context::of_impl(&original))?;
        found = Some((function.callee(), advice::callable(function.called())));
        *item = ImplItem::Verbatim(function.for_cpu(&method.vis, &quote!()));
    }
    let Some((callee, advice)) = found else {
        let error =
            syn::Error::new_spanned(segment, format!("kernels need this `impl` to define `{method_name}`"));
        return Ok(refused(options, &original, &right, &error));
    };
    let written = original.trait_.as_ref().map(|(_, path, _)| path);
    let standard = standard_path(&segment.ident);
    let arguments = &segment.arguments;
    let method = format_ident!("{method_name}", span = segment.ident.span());
    let fact = quote::quote_spanned! {segment.ident.span()=>
        #[allow(unused_parens)]
        #private::Standard.confirm(<Self as #standard #arguments>::#method, (), (<Self as #written>::#method));
        #private::Fact::Callee(#callee)
    };
    let description = description(options, &original, &right, &fact);
    Ok(quote!(const _: () = { #advice #block #description }; #hidden))
}

/// What lets kernels find the operator.
fn description(options: &Options, block: &ItemImpl, right: &TokenStream, fact: &TokenStream) -> TokenStream {
    let private = options.private();
    let segment = last_segment(block).expect("only a trait's implementation is standard");
    let (generics, _, bounds) = block.generics.split_for_impl();
    let ty = &block.self_ty;
    let name = &segment.ident;
    let comparable = (name.to_string().starts_with("Partial") && segment.arguments.is_none())
        .then(|| quote!(impl #generics #private::Operand<#private::op::#name> for #ty #bounds {}));
    quote! {
        #comparable
        impl #generics #private::Operator<#private::op::#name, #right> for #ty #bounds {
            fn implementation() -> #private::Fact { #fact }
        }
    }
}

/// The `impl` as it is written with an error, and with what its users need so that they have none.
fn refused(options: &Options, block: &ItemImpl, right: &TokenStream, error: &syn::Error) -> TokenStream {
    let plain = super::inert(quote!(#block));
    let description = description(options, block, right, &error.to_compile_error());
    quote!(#plain #description)
}

/// Spells out `Self::Output`, `Self::Item` and `Self::Error`, as the description sits in an `impl` of another trait.
struct Qualifier<'a> {
    segment: &'a syn::PathSegment,
    block: &'a ItemImpl,
}

impl VisitMut for Qualifier<'_> {
    fn visit_type_path_mut(&mut self, ty: &mut syn::TypePath) {
        visit_mut::visit_type_path_mut(self, ty);
        let names: Vec<_> = ty.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let (arguments, own) = (&self.segment.arguments, self.block.trait_.as_ref().map(|(_, path, _)| path));
        match (&ty.qself, names.join("::").as_str()) {
            (None, "Self::Item") => *ty = parse_quote!(<Self as ::core::iter::Iterator>::Item),
            (None, "Self::Output") if self.segment.ident == format_ident!("IndexMut") => {
                *ty = parse_quote!(<Self as ::core::ops::Index #arguments>::Output);
            }
            (None, "Self::Output") => *ty = parse_quote!(<Self as #own>::Output),
            (None, "Self::Error") => *ty = parse_quote!(<Self as #own>::Error),
            _ => {}
        }
    }
}
