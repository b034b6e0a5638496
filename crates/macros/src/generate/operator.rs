//! `#[device]` on implementations of the standard library's traits, which cannot gain twins.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{ImplItem, ItemImpl, PathArguments, parse_quote};

use super::function::Function;
use crate::parse::Itself;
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
        "IndexMut" => calls("index_mut", false),
        "PartialEq" => calls("eq", true),
        "PartialOrd" => calls("partial_cmp", true),
        "Ord" => calls("cmp", false),
        "Iterator" => calls("next", false),
        "DoubleEndedIterator" => calls("next_back", false),
        "ExactSizeIterator" => calls("len", false),
        "Default" | "Clone" | "Copy" | "Eq" => Some(Role::HostOnly),
        "Deref" | "DerefMut" | "Drop" | "IntoIterator" | "Sum" | "Product" | "Into" | "TryFrom" => {
            Some(Role::Refused)
        }
        _ => None,
    }
}

fn last_segment(block: &ItemImpl) -> Option<&syn::PathSegment> {
    block.trait_.as_ref()?.1.segments.last()
}

pub fn is_standard(block: &ItemImpl) -> bool {
    last_segment(block).is_some_and(|segment| role(&segment.ident.to_string()).is_some())
}

pub fn expand(options: &Options, mut block: ItemImpl) -> syn::Result<TokenStream> {
    let (private, original) = (options.private(), block.clone());
    let segment = last_segment(&original).expect("only a trait's implementation is standard");
    let (method_name, binary) = match role(&segment.ident.to_string()) {
        Some(Role::Calls(method, binary)) => (method, binary),
        Some(Role::HostOnly) => return Ok(quote!(#block)),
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
    let mut callee = None;
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        if method.sig.ident != method_name {
            if segment.ident.to_string().starts_with("Partial") {
                return Err(syn::Error::new_spanned(
                    &method.sig,
                    format!("kernels derive this from `{method_name}`"),
                ));
            }
            continue;
        }
        Qualifier { segment, block: &original }.visit_impl_item_fn_mut(method);
        let generic = super::has_type_parameters(&original.generics);
        let function =
            Function::new(options, (&method.attrs, &method.sig, &method.block), Itself::Unknown, generic)?;
        callee = Some(function.callee()?);
        *item = ImplItem::Verbatim(function.for_cpu(&method.vis));
    }
    let Some(callee) = callee else { return Ok(quote!(#block)) };
    let ((generics, _, bounds), ty, name) = (block.generics.split_for_impl(), &block.self_ty, &segment.ident);
    let comparable = (name.to_string().starts_with("Partial") && segment.arguments.is_none())
        .then(|| quote!(impl #generics #private::Operand<#private::op::#name> for #ty #bounds {}));
    Ok(quote! {
        #block
        #comparable
        impl #generics #private::Operator<#private::op::#name, #right> for #ty #bounds {
            fn implementation() -> #private::Fact {
                #private::Fact::Callee(#callee)
            }
        }
    })
}

/// Spells out `Self::Output` and `Self::Item`, as the description sits in an `impl` of another trait.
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
            _ => {}
        }
    }
}
