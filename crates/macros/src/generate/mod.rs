//! The code that the macros emit.

mod advice;
pub mod closure;
mod companion;
mod copy;
mod cpu;
pub mod derive;
mod describe;
mod extension;
mod function;
mod hidden;
mod inlining;
pub mod item;
pub mod kernel;
pub mod kernel_function;
mod lookup;
mod module;
mod number;
mod operator;
mod print;
pub mod roster;
mod update;
mod value;
mod variants;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;

use crate::parse::options::Options;

/// An item that had an error, in a form that causes no further ones.
pub fn inert(item: TokenStream) -> TokenStream {
    match syn::parse2(item.clone()) {
        // Without the macro, it would not match its trait.
        Ok(syn::Item::Impl(block)) if block.trait_.is_some() && !operator::is_standard(&block) => {
            TokenStream::new()
        }
        Ok(mut parsed) => {
            function::Plain.visit_item_mut(&mut parsed);
            parsed.into_token_stream()
        }
        Err(_) => item,
    }
}

/// Brings the twins of the standard library's methods into scope.
fn import_methods(options: &Options) -> TokenStream {
    let private = options.private();
    quote!(#[allow(unused_imports)] use #private::methods::*;)
}

/// The attributes that decide whether an item exists.
fn conditions(attrs: &[syn::Attribute]) -> impl Iterator<Item = &syn::Attribute> {
    attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"))
}

fn has_impl_trait(ty: &syn::Type) -> bool {
    struct Search(bool);
    impl VisitMut for Search {
        fn visit_type_impl_trait_mut(&mut self, _: &mut syn::TypeImplTrait) {
            self.0 = true;
        }
    }
    let mut search = Search(false);
    search.visit_type_mut(&mut ty.clone());
    search.0
}

/// The type and constant parameters, as arguments.
fn turbofish(generics: &syn::Generics) -> TokenStream {
    let names = generics.params.iter().filter_map(|param| match param {
        syn::GenericParam::Type(param) => Some(param.ident.to_token_stream()),
        syn::GenericParam::Const(param) => Some(param.ident.to_token_stream()),
        syn::GenericParam::Lifetime(_) => None,
    });
    quote!(::<#(#names),*>)
}

fn has_type_parameters(generics: &syn::Generics) -> bool {
    generics.type_params().next().is_some()
}
