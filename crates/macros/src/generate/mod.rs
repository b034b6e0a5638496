//! The code that the macros emit.

mod cpu;
pub mod derive;
mod describe;
mod function;
pub mod item;
pub mod kernel;
mod operator;
mod print;
mod value;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;

use crate::parse::call::STAND_INS;
use crate::parse::options::Options;

/// An item that had an error, in a form that causes no further ones.
pub fn inert(item: TokenStream) -> TokenStream {
    match syn::parse2(item.clone()) {
        // Without the macro, it would not match its trait.
        Ok(syn::Item::Impl(block)) if block.trait_.is_some() => TokenStream::new(),
        Ok(mut parsed) => {
            function::Plain.visit_item_mut(&mut parsed);
            parsed.into_token_stream()
        }
        Err(_) => item,
    }
}

/// A name that user code cannot see.
fn hidden(name: &str, number: usize) -> syn::Ident {
    syn::Ident::new(&format!("__{name}{number}"), Span::mixed_site())
}

/// Completes a path to one of isokern's stand-ins for the standard library.
fn complete_stand_in(options: &Options, path: &mut syn::Path) {
    if path.segments.first().is_some_and(|first| first.ident == STAND_INS) {
        let (private, rest) =
            (options.private_at(path.segments[0].ident.span()), path.segments.iter().skip(1));
        *path = syn::parse_quote!(#private::functions #(::#rest)*);
    }
}

/// Brings the twins of the standard library's methods into scope.
fn import_methods(options: &Options) -> TokenStream {
    let private = options.private();
    quote!(#[allow(unused_imports)] use #private::methods::*;)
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
