//! The description of a struct or enum.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Fields, Generics, Path, Token, parse_quote};

use super::hidden;
use crate::parse::options::Options;

/// `#[device]` on a type.
pub fn marked_type(options: &Options, input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut derived = Vec::new();
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("derive")) {
        let paths = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated)?;
        derived
            .extend(paths.iter().filter_map(|path| path.segments.last()).map(|last| last.ident.to_string()));
    }
    let derives = |name: &str| derived.iter().any(|derived| derived == name);
    let value = if ["Data", "Args", "Shared"].into_iter().any(derives) {
        quote!()
    } else {
        expand(options, input, false)?
    };
    let (private, name, (generics, arguments, bounds)) =
        (options.private(), &input.ident, input.generics.split_for_impl());
    let comparisons = ["PartialEq", "PartialOrd"]
        .into_iter()
        .filter(|name| derives(name))
        .map(|name| format_ident!("{name}"));
    Ok(quote! {
        #input
        #value
        #(
            impl #generics #private::Operand<#private::op::#comparisons> for #name #arguments #bounds {}
            impl #generics #private::Operator<#private::op::#comparisons, Self> for #name #arguments #bounds {
                fn implementation() -> #private::Fact { #private::Fact::Derived }
            }
        )*
    })
}

/// Each variant's name, path and fields. A struct has one, without a name.
fn variants(input: &DeriveInput) -> syn::Result<Vec<(String, TokenStream, &Fields)>> {
    match &input.data {
        Data::Struct(data) => Ok(vec![(String::new(), quote!(Self), &data.fields)]),
        Data::Enum(data) => {
            let variants = data.variants.iter().map(|syn::Variant { ident, fields, .. }| {
                (ident.unraw().to_string(), quote!(Self::#ident), fields)
            });
            Ok(variants.collect())
        }
        Data::Union(data) => {
            Err(syn::Error::new_spanned(data.union_token, "kernels have no unions; use an enum"))
        }
    }
}

/// The type's generics, with `bound` required of each field if that depends on a type parameter.
pub fn bounded(input: &DeriveInput, bound: &TokenStream) -> syn::Result<Generics> {
    let mut generics = input.generics.clone();
    if super::has_type_parameters(&generics) {
        for ty in variants(input)?.iter().flat_map(|(.., fields)| fields.iter().map(|field| &field.ty)) {
            generics.make_where_clause().predicates.push(parse_quote!(#ty: #bound));
        }
    }
    Ok(generics)
}

/// `impl Value`, with the host's layout if the type can cross from the host.
pub fn expand(options: &Options, input: &DeriveInput, with_layout: bool) -> syn::Result<TokenStream> {
    let (private, name) = (options.private(), &input.ident);
    let value_generics = bounded(input, &quote!(#private::Value))?;
    let (generics, arguments, bounds) = value_generics.split_for_impl();
    let complete = record(options, input, with_layout, |ty| quote!(<#ty as #private::Value>::__type()))?;
    let arms = variants(input)?.into_iter().enumerate().map(|(index, (_, path, fields))| {
        let (members, names) =
            (fields.members(), (0..fields.len()).map(|index| hidden("field", index)).collect::<Vec<_>>());
        quote!(#path { #(#members: ref #names),* } => {
            #private::Constant::Record(#index, ::std::vec![#(#private::Value::__constant(#names)),*])
        })
    });
    let mut tokens = quote! {
        impl #generics #private::Value for #name #arguments #bounds {
            fn __type() -> #private::Type { #complete }
            fn __constant(&self) -> #private::Constant { match *self { #(#arms)* } }
        }
    };
    if super::has_type_parameters(&input.generics) {
        let partial = record(
            options,
            input,
            with_layout,
            |ty| quote!((&&#private::Slot::<#ty>::new()).__partial_type()),
        )?;
        let bounds = &input.generics.where_clause;
        tokens.extend(quote! {
            impl #generics #private::Shape for #name #arguments #bounds {
                fn shape() -> #private::Type { #partial }
            }
        });
    }
    Ok(tokens)
}

fn record(
    options: &Options,
    input: &DeriveInput,
    with_layout: bool,
    type_of: impl Fn(&syn::Type) -> TokenStream,
) -> syn::Result<TokenStream> {
    let (private, all) = (options.private(), variants(input)?);
    let is_enum = matches!(input.data, Data::Enum(_));
    let numbered = is_enum && all.iter().all(|(.., fields)| matches!(fields, Fields::Unit));
    let described = all.iter().zip(0i64..).map(|((name, path, fields), index)| {
        let tag = if numbered { quote!(#path as i64) } else { quote!(#index) };
        let names = fields
            .iter()
            .map(|field| field.ident.as_ref().map(|name| name.unraw().to_string()).unwrap_or_default());
        let types = fields.iter().map(|field| type_of(&field.ty));
        quote!(#private::variant(#name, #tag, ::std::vec![#((#names, #types)),*]))
    });
    let kind = match (is_enum, numbered, with_layout) {
        (true, true, _) => quote!(Numbered),
        (true, false, _) => quote!(Enum),
        (false, _, true) => {
            let members = all[0].2.members();
            quote!(Laid(::std::vec![#(::core::mem::offset_of!(Self, #members)),*]))
        }
        (false, _, false) => quote!(Struct),
    };
    let name = input.ident.unraw().to_string();
    Ok(quote! {
        #[allow(unused_imports)]
        use #private::probes::*;
        #private::record::<Self>(#name, #private::Kind::#kind, ::std::vec![#(#described),*], #private::operators!(Self))
    })
}
