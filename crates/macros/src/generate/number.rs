//! What lets a number's own method win over a trait's. [`crate::parse::numbers`] describes the steps.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Ident, Signature, Visibility};

use super::function::companion_attributes;
use crate::parse::name_of;
use crate::parse::numbers::{Kinds, float_methods, receiver_name};
use crate::parse::options::Options;

/// The first step for a method that has a number's name. `of_number` says that it is that number's own.
pub fn receiver(
    options: &Options,
    (attrs, vis, sig): (&[Attribute], &Visibility, &Signature),
    of_number: bool,
) -> TokenStream {
    let kinds = Kinds::of(&name_of(&sig.ident));
    let Some(given) = sig.receiver().filter(|_| kinds.any()) else { return quote!() };
    let private = options.private();
    let name = receiver_name(&sig.ident);
    let this = given.self_token;
    let (receiver, ty, value, bound) = match &*given.ty {
        // A user's trait takes a number by value, which rustc tries first. So the two are never ambiguous.
        _ if of_number => (quote!(&#this), quote!(Self), quote!(*#this), quote!()),
        syn::Type::Reference(syn::TypeReference { mutability, .. }) => {
            (quote!(&#mutability #this), quote!(&#mutability Self), quote!(#this), quote!())
        }
        _ => (quote!(#this), quote!(Self), quote!(#this), quote!(where Self: Sized)),
    };
    let attrs = companion_attributes(attrs);
    quote! {
        #attrs #[inline(always)]
        #vis fn #name(#receiver) -> #private::Receiver<#ty, #kinds> #bound { #private::Receiver(#value) }
    }
}

/// The second step for a float: an opaque type, which has no traits of the user's. The library writes the integers' out.
pub fn inherent(options: &Options, number: &Ident) -> Option<TokenStream> {
    let private = options.private();
    let methods = float_methods(number)?;
    Some(quote! {
        impl<const A: bool, const B: bool> #private::Receiver<#number, true, A, B> {
            #[inline(always)]
            pub fn __inherent(self) -> impl #methods { self.0 }
        }
    })
}
