//! Has rustc confirm that no unmarked method comes before the one whose twin a call has found.
//!
//! `support/lookup.rs` of `isokern-core` works out the earlier receivers.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, Ident};

use crate::hidden;
use crate::parse::marks::Method;

fn module(arity: usize) -> Ident {
    format_ident!("methods_with_{arity}_arguments")
}

/// Traits that give every type these methods, each in a module so that it is in scope only where it is wanted.
pub fn rivals(methods: &[&Method]) -> TokenStream {
    let mut by_arity = BTreeMap::<usize, BTreeSet<&Ident>>::new();
    for method in methods {
        by_arity.entry(method.arity).or_default().insert(&method.name);
    }
    let modules = by_arity.into_iter().map(|(arity, names)| {
        let module = module(arity);
        let parameters: TokenStream = (0..arity).map(|_| quote!(_: (),)).collect();
        let methods: Vec<_> =
            names.iter().map(|name| quote!(fn #name(self, #parameters) -> [[(); 0]; 0] { [] })).collect();
        quote! {
            #[allow(warnings, clippy::all, clippy::pedantic)]
            mod #module {
                pub trait PutDeviceOnTheOtherTrait: ::core::marker::Sized { #(#methods)* }
                impl<Any> PutDeviceOnTheOtherTrait for Any {}
                pub struct Nothing;
                impl Nothing { #(pub #methods)* }
            }
        }
    });
    modules.collect()
}

/// The call, followed by one of `method` on each earlier receiver.
pub fn confirmed(private: &TokenStream, call: &ExprMethodCall, method: &Method) -> TokenStream {
    let Method { name, arity } = method;
    let lookup = hidden("lookup", 0);
    let found = hidden("found", 0);
    let receiver = &call.receiver;
    // An error shows the receiver in its place.
    let earlier = format_ident!("__earlier", span = receiver.span());
    let mut call = call.clone();
    *call.receiver = Expr::Verbatim(quote_spanned!(receiver.span()=> (*#lookup.on(&(#receiver)))));

    let module = module(*arity);
    let arguments = vec![quote_spanned!(name.span()=> #private::any()); *arity];
    let calls = (0..6).map(syn::Index::from).map(|index| {
        let taken = quote_spanned!(receiver.span()=> (#earlier.#index));
        quote_spanned!(name.span()=> #taken.#name(#(#arguments),*))
    });
    quote_spanned! {name.span()=> ({
        let #lookup = #private::Lookup::new(#module::Nothing);
        let #found = #call;
        #lookup.found(&#found);
        let #earlier = (&&&&&&&&&#lookup).__earlier();
        let #earlier =
            ((&&#earlier.0).__receiver(), #earlier.1, #earlier.2, (&&#earlier.3).__receiver(), #earlier.4, #earlier.5);
        {
            use #module::PutDeviceOnTheOtherTrait as _;
            #private::unclaimed((#(#calls),*));
        }
        #found
    })}
}
