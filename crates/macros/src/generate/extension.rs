//! The library's stand-ins for the methods of the standard library's types.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Ident, ImplItem, ItemImpl};

use super::function::{self, companion_attributes};
use super::number;
use crate::parse::options::Options;

/// An `impl` whose methods have their twins, with its trait. `number` is its type, if that is a primitive.
pub fn expand(options: &Options, block: &ItemImpl, number: Option<&Ident>) -> syn::Result<TokenStream> {
    let parsed: ItemImpl = syn::parse2(block.to_token_stream())?;
    let declaration = declaration(&parsed);
    let inherent = number.and_then(|number| number::inherent(options, number));
    let decoy = decoy(options, parsed);
    Ok(quote!(#declaration #block #inherent #decoy))
}

/// Declares the trait that the `impl` implements.
fn declaration(block: &ItemImpl) -> TokenStream {
    let methods = block.items.iter().filter_map(|item| {
        let ImplItem::Fn(method) = item else { return None };
        let attrs = companion_attributes(&method.attrs);
        let (sig, _) = function::plain_signature(&method.sig);
        Some(quote!(#attrs #sig;))
    });
    let name =
        block.trait_.as_ref().and_then(|(_, path, _)| path.segments.last()).map(|segment| &segment.ident);
    let generics = &block.generics;
    let bounds = &generics.where_clause;
    let sized = (!matches!(*block.self_ty, syn::Type::Slice(_))).then(|| quote!(: Sized));
    quote!(#[doc(hidden)] pub trait #name #generics #sized #bounds { #(#methods)* })
}

/// For an extension of every type that has some trait: a second `impl` that never applies. With two, rustc does not
/// blame that trait where a method of the same name has no twin, and so shows the advice.
fn decoy(options: &Options, mut decoy: ItemImpl) -> Option<ItemImpl> {
    let private = options.private();
    let ty = decoy.self_ty.to_token_stream();
    let parameter = decoy.generics.type_params().find(|param| param.ident == ty.to_string())?.ident.clone();
    let name = decoy.trait_.as_mut()?.1.segments.last_mut()?;
    name.arguments = syn::PathArguments::AngleBracketed(syn::parse_quote!(<#private::Decoy>));
    decoy.generics.make_where_clause().predicates.push(syn::parse_quote!(#ty: #private::Impossible));
    for item in &mut decoy.items {
        let ImplItem::Fn(method) = item else { continue };
        Argument(&parameter).visit_signature_mut(&mut method.sig);
        let is_twin = super::has_impl_trait(&function::result_type(&method.sig));
        let hint = if is_twin { quote!(#private::Twin<_, fn() -> #private::Source, _>) } else { quote!(_) };
        method.attrs.push(syn::parse_quote!(#[allow(unused)]));
        method.block = syn::parse_quote!({ #private::any::<#hint>() });
    }
    Some(decoy)
}

/// Puts the decoy in the place of the trait's argument, which has this name.
struct Argument<'a>(&'a Ident);

impl VisitMut for Argument<'_> {
    fn visit_type_path_mut(&mut self, ty: &mut syn::TypePath) {
        visit_mut::visit_type_path_mut(self, ty);
        match Vec::from_iter(ty.path.segments.iter().cloned()).as_slice() {
            [only] if only.ident == *self.0 => *ty = syn::parse_quote!(crate::__private::Decoy),
            [first, member] if first.ident == *self.0 => {
                *ty = syn::parse_quote!(<crate::__private::Decoy as super::width::Integer>::#member);
            }
            _ => {}
        }
    }
}
