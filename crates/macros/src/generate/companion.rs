//! What a type or `impl` needs so that its items can have any names. See [`crate::parse::path`].

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Data, DeriveInput, Fields, Ident, Visibility, parse_quote};

use super::function::{Function, companion_attributes};
use crate::hidden;
use crate::parse::options::Options;
use crate::parse::path::{is_capital, twin_name};
use crate::parse::{Context, Itself, name_of};

/// For a constant: without a capital it reads as a function, and this twin says that it is none.
pub fn constant(options: &Options, attrs: &[Attribute], vis: &Visibility, name: &Ident) -> TokenStream {
    if is_capital(&name_of(name)) {
        return quote!();
    }
    no_function(options, attrs, vis, &twin_name(name))
}

fn no_function(options: &Options, attrs: &[Attribute], vis: &Visibility, twin: &Ident) -> TokenStream {
    let private = options.private();
    let attrs = companion_attributes(attrs);
    quote!(#attrs #[allow(non_upper_case_globals)] #vis const #twin: #private::NoFunction = #private::NoFunction;)
}

/// The twins of a type's constructors.
pub fn constructors(options: &Options, input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut twins = Vec::new();
    match &input.data {
        Data::Struct(data) if !is_capital(&name_of(&input.ident)) => {
            twins.push(lower_case(options, input, &quote!(Self), &format_ident!("__device"), &data.fields)?);
        }
        Data::Enum(data) => {
            for syn::Variant { ident, fields, .. } in &data.variants {
                twins.push(match fields {
                    _ if !is_capital(&name_of(ident)) => {
                        lower_case(options, input, &quote!(Self::#ident), &twin_name(ident), fields)?
                    }
                    Fields::Unnamed(_) => variant(options, &input.vis, ident, fields),
                    _ => quote!(),
                });
            }
        }
        _ => {}
    }
    let name = &input.ident;
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #[doc(hidden)]
        #[allow(dead_code, private_interfaces)]
        impl #generics #name #arguments #bounds {
            pub const __DEVICE_TYPE: bool = true;
            #(#twins)*
        }
    })
}

/// The twin of a tuple variant, which only says that it is one.
fn variant(options: &Options, vis: &Visibility, name: &Ident, fields: &Fields) -> TokenStream {
    let private = options.private();
    let twin = twin_name(name);
    let attrs = companion_attributes(&[]);
    let types = fields.iter().map(|field| &field.ty);
    quote!(#attrs #vis fn #twin(#(_: #types),*) -> #private::Twin<Self, #private::Constructor<Self>> { #private::never() })
}

/// Without a capital, a constructor reads as a function. So it becomes one.
fn lower_case(
    options: &Options,
    input: &DeriveInput,
    path: &TokenStream,
    twin: &Ident,
    fields: &Fields,
) -> syn::Result<TokenStream> {
    match fields {
        Fields::Named(_) => Ok(quote!()),
        Fields::Unit => Ok(no_function(options, &[], &input.vis, twin)),
        Fields::Unnamed(_) => {
            let names: Vec<_> = (0..fields.len()).map(|index| hidden("field", index)).collect();
            let types = fields.iter().map(|field| &field.ty);
            let members = fields.members();
            let name = format_ident!("__new_{twin}");
            let made: syn::ItemFn = parse_quote! {
                #[allow(non_snake_case, clippy::all)]
                fn #name(#(#names: #types),*) -> Self { #path { #(#members: #names),* } }
            };
            let context = Context::new(Itself::Unknown).with(&input.generics);
            let function = Function::new(options, (&made.attrs, &made.sig, &made.block), context)?;
            // The twin is no more visible than the constructor, which is as visible as its least visible field.
            let is_open = |field: &&syn::Field| matches!(field.vis, Visibility::Public(_));
            let vis = match (&input.data, fields.iter().find(|field| !is_open(field))) {
                (Data::Struct(_), Some(field)) => &field.vis,
                _ => &input.vis,
            };
            let cpu = function.for_cpu(&Visibility::Inherited, &quote!());
            let twin = function.twin(vis, twin.clone(), &quote!(Self::));
            Ok(quote!(#cpu #twin))
        }
    }
}
