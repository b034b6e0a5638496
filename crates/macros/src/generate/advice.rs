//! The error for a call of a method that has no twin.
//!
//! Next to a body goes a trait with each twin that it calls. No type implements it, so it changes nothing. But
//! where a twin is missing, rustc shows that trait's message in place of its own, which would name the twin.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use crate::parse::marks::Called;

/// The items for the bodies that make these calls.
pub fn callable(called: &[Called]) -> TokenStream {
    let mut distinct = Vec::new();
    let mut methods = Vec::new();
    for call in called {
        match call {
            Called::Twin(twin) => distinct.push(twin),
            Called::Method(method) => methods.push(method),
        }
    }
    let rivals = super::lookup::rivals(&methods);
    distinct.sort();
    distinct.dedup();
    if distinct.is_empty() {
        return quote!();
    }
    // With any other receiver, rustc passes over the message for a type that has a lifetime. With the short form of
    // this one, it suggests to implement the trait.
    let methods = distinct.iter().map(|twin| quote_spanned!(twin.span()=> fn #twin(self: &mut Self) {}));
    quote! {
        #[diagnostic::on_unimplemented(
            message = "kernels cannot call this method",
            label = "not available in kernels",
            note = "for your own method, put `#[device]` on the `impl` that defines it, and on its trait if it has one",
            note = "for a method of another crate, write a marked function that does the same"
        )]
        #[allow(dead_code, non_snake_case, clippy::all, clippy::pedantic)]
        trait CallableInKernels<const __MARKED: bool = true> { #(#methods)* }
        impl<__Type: CallableInKernels + ?Sized> CallableInKernels<false> for __Type {}
        #rivals
    }
}
