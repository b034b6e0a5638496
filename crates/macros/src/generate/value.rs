//! The description of a struct or enum.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Fields, Generics, Path, Token, parse_quote};

use super::{companion, hidden};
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
    let ordered = derives("Ord").then(|| {
        quote!(impl #generics #private::Operator<#private::op::Ord, ()> for #name #arguments #bounds {
            fn implementation() -> #private::Fact { #private::Fact::Derived }
        })
    });
    // Every type has conversions, if only to itself.
    let traits: Vec<_> = derived.iter().map(String::as_str).chain(["Into"]).collect();
    let hidden = hidden::refuse_calls(options, &parse_quote!(#name #arguments), &input.generics, &traits);
    Ok(quote! {
        #input
        #value
        #ordered
        #hidden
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
        let (members, names) = (
            fields.members(),
            (0..fields.len()).map(|index| crate::hidden("field", index)).collect::<Vec<_>>(),
        );
        quote!(#path { #(#members: ref #names),* } => {
            #private::Constant::Record(#index, ::std::vec![#(#private::Value::__constant(#names)),*])
        })
    });
    let constructors = companion::constructors(options, input)?;
    let own_bounds = &input.generics.where_clause;
    let undropped = quote::quote_spanned! {name.span()=>
        impl #generics #private::KernelsCannotRunDrop for #name #arguments #own_bounds {}
    };
    let mut tokens = quote! {
        #constructors
        #undropped
        impl #generics #private::Value for #name #arguments #bounds {
            #[inline(never)]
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
        let units = variants(input)?.into_iter().enumerate().filter(|(_, (.., fields))| fields.is_empty());
        let units =
            units.map(|(index, (_, path, _))| quote!(#path {} => ::core::option::Option::Some(#index),));
        tokens.extend(quote! {
            impl #generics #private::Shape for #name #arguments #own_bounds {
                fn shape() -> #private::Type { #partial }
                #[allow(unreachable_patterns)]
                fn empty_variant(&self) -> ::core::option::Option<usize> {
                    match *self { #(#units)* _ => ::core::option::Option::None }
                }
            }
        });
        if let Some(instance) = numeric_instance(input) {
            tokens.extend(
                quote!(#private::numeric_operators!([#generics] #name #arguments [#own_bounds] #instance);),
            );
        }
    }
    Ok(tokens)
}

/// The type's arguments around its only type parameter, if any number may stand for that.
fn numeric_instance(input: &DeriveInput) -> Option<TokenStream> {
    const OF_ALL_NUMBERS: [&str; 8] =
        ["Copy", "Clone", "Data", "Value", "Default", "Debug", "PartialEq", "PartialOrd"];
    let params: Vec<_> = input.generics.params.iter().collect();
    let at = params.iter().position(|param| matches!(param, syn::GenericParam::Type(_)))?;
    let holds = |bound: &syn::TypeParamBound| match bound {
        syn::TypeParamBound::Trait(bound) => OF_ALL_NUMBERS.iter().any(|name| bound.path.is_ident(name)),
        _ => false,
    };
    let is_free = input.generics.type_params().all(|param| param.bounds.iter().all(holds));
    if !is_free || input.generics.type_params().count() > 1 || input.generics.where_clause.is_some() {
        return None;
    }
    let name = |param: &&syn::GenericParam| match param {
        syn::GenericParam::Lifetime(param) => quote::ToTokens::to_token_stream(&param.lifetime),
        syn::GenericParam::Type(syn::TypeParam { ident, .. })
        | syn::GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(#ident),
    };
    let before = params[..at].iter().map(name);
    let after = params[at + 1..].iter().map(name);
    let ident = &input.ident;
    Some(quote!([#ident<#(#before,)*] [#(, #after)*>]))
}

/// The integer type that `#[repr]` gives an enum's discriminants.
fn discriminant_type(input: &DeriveInput) -> syn::Result<syn::Ident> {
    let mut found = format_ident!("isize");
    for hint in representation(input)? {
        match hint.path().get_ident() {
            Some(name) if name == "u128" || name == "i128" => {
                return Err(syn::Error::new_spanned(name, "kernels have integers of up to 64 bits"));
            }
            Some(name) if isokern_ir::Scalar::named(&name.to_string()).is_some() => found = name.clone(),
            _ => {}
        }
    }
    Ok(found)
}

/// The hints in a type's `#[repr]`s.
pub fn representation(input: &DeriveInput) -> syn::Result<Vec<syn::Meta>> {
    let mut hints = Vec::new();
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        hints.extend(attribute.parse_args_with(Punctuated::<syn::Meta, Token![,]>::parse_terminated)?);
    }
    Ok(hints)
}

/// An `i128` for each variant. One without a number of its own follows the one before.
pub fn discriminants(input: &DeriveInput) -> syn::Result<Vec<TokenStream>> {
    let Data::Enum(data) = &input.data else { return Ok(vec![quote!(0)]) };
    let ty = discriminant_type(input)?;
    let mut start = quote!(0);
    let mut after = 0_i128;
    let mut all = Vec::new();
    for variant in &data.variants {
        if let Some((_, number)) = &variant.discriminant {
            start = quote!((const { ::core::convert::identity::<::core::primitive::#ty>(#number) } as i128));
            after = 0;
        }
        all.push(quote!(#start + #after));
        after += 1;
    }
    Ok(all)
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
    let described = all.iter().zip(discriminants(input)?).map(|((name, _, fields), tag)| {
        let names = fields
            .iter()
            .map(|field| field.ident.as_ref().map(|name| name.unraw().to_string()).unwrap_or_default());
        let types = fields.iter().map(|field| type_of(&field.ty));
        quote!(#private::variant(#name, #tag, ::std::vec![#((#names, #types)),*]))
    });
    let kind = match (is_enum, numbered, with_layout) {
        (true, true, _) => quote!(Numbered),
        (true, false, true) if let Data::Enum(data) = &input.data => {
            let offsets = super::variants::offsets(&private, &input.ident, data);
            quote!(LaidEnum(::std::vec![#(#offsets),*]))
        }
        (true, false, _) => quote!(Enum),
        (false, _, true) => {
            let members = all[0].2.members();
            quote!(Laid(::std::vec![#(::core::mem::offset_of!(Self, #members)),*]))
        }
        (false, _, false) => quote!(Struct),
    };
    let name = input.ident.unraw().to_string();
    let numeric = numeric_instance(input).map(|_| quote!(, numeric));
    Ok(quote! {
        #[allow(unused_imports)]
        use #private::probes::*;
        #private::described::<Self>(#name, || {
            #private::record::<Self>(#name, #private::Kind::#kind, ::std::vec![#(#described),*], #private::operators!(Self #numeric))
        })
    })
}
