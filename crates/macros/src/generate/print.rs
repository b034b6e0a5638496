//! A print applies one format string twice: to its own values on the CPU, and to recorded ones for other devices.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident};

use crate::hidden;
use crate::parse::print::{Message, Role};

/// The arguments of `format!`, given an expression for each numbered value and for it as a `&usize`.
fn format_arguments(
    private: &TokenStream,
    Message { template, arguments, .. }: &Message,
    value: impl Fn(usize) -> [TokenStream; 2],
) -> TokenStream {
    let mut values = (0..).map(value);
    let arguments = arguments.iter().map(|(name, role)| {
        let (name, mut next) = (name.iter(), || values.next().unwrap_or_default());
        let value = match role {
            Role::Text(text) => quote!(#text),
            Role::Value => next()[0].clone(),
            Role::Count => {
                let count = &next()[1];
                quote!(#private::count(#count))
            }
        };
        quote!(#(#name =)* #value)
    });
    quote!(#template #(, #arguments)*)
}

/// The code that prints a tuple's values. With a slot, it also ties that to their types.
pub fn statement(
    private: &TokenStream,
    message: &Message,
    values: &Expr,
    slot: Option<Ident>,
) -> TokenStream {
    let Expr::Tuple(tuple) = values else { unreachable!("only tuples get this mark") };
    let (span, items, to_stderr) = (values.span(), tuple.elems.iter(), message.to_stderr);
    let name = |index: usize| {
        let name = hidden("printed", index);
        Ident::new(&name.to_string(), name.span().located_at(tuple.elems[index].span()))
    };
    let mut borrowed = quote_spanned!(span=> (#(&(#items),)*));
    if let Some(slot) = slot {
        borrowed = quote_spanned!(span=> #private::tie(#slot, #borrowed));
    }
    let names = (0..tuple.elems.len()).map(name);
    let arguments =
        format_arguments(private, message, |index| [name(index), name(index)].map(|it| quote!(#it)));
    quote_spanned! {span=>
        (match #borrowed { (#(#names,)*) => #private::print(#to_stderr, ::core::format_args!(#arguments)) })
    }
}

/// A closure that makes the text from recorded values.
pub fn format(private: &TokenStream, message: &Message) -> TokenStream {
    let shown = hidden("shown", 0);
    let arguments =
        format_arguments(private, message, |at| [quote!(#shown[#at]), quote!(&#shown[#at].as_count())]);
    quote!(|#shown| ::std::format!(#arguments))
}
