//! `Data` for an enum with fields, whose layout the compiler tells and confirms.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DataEnum, DeriveInput, Fields, Variant};

pub fn has_fields(data: &DataEnum) -> bool {
    data.variants.iter().any(|variant| !matches!(variant.fields, Fields::Unit))
}

/// A pattern that binds the variant's fields by reference, and their names.
fn pattern(name: &syn::Ident, variant: &Variant) -> (TokenStream, Vec<syn::Ident>) {
    let (ident, members) = (&variant.ident, variant.fields.members());
    let names: Vec<_> = (0..variant.fields.len()).map(|index| crate::hidden("field", index)).collect();
    (quote!(#name::#ident { #(#members: ref #names),* }), names)
}

/// The variant with zeros in its fields, for use in an `unsafe` constant.
fn sample(name: &syn::Ident, variant: &Variant) -> TokenStream {
    let (ident, members) = (&variant.ident, variant.fields.members());
    quote!(#name::#ident { #(#members: ::core::mem::zeroed()),* })
}

/// A constant for the offset of each field, of each variant in turn.
pub fn offsets(private: &TokenStream, name: &syn::Ident, data: &DataEnum) -> Vec<TokenStream> {
    let value = crate::hidden("value", 0);
    let mut offsets = Vec::new();
    for variant in &data.variants {
        let (sample, (pattern, names)) = (sample(name, variant), pattern(name, variant));
        offsets.extend(names.iter().map(|field| {
            quote!(const {
                #[allow(unused_variables, unreachable_patterns, clippy::undocumented_unsafe_blocks)]
                unsafe {
                    let #value = #sample;
                    match #value {
                        #pattern => #private::offset_in(&#value, #field),
                        _ => 0,
                    }
                }
            })
        }));
    }
    offsets
}

/// The bodies of `Data::__load` and `Data::__store`, and what confirms that they are right.
pub fn access(private: &TokenStream, input: &DeriveInput, data: &DataEnum) -> syn::Result<[TokenStream; 3]> {
    let name = &input.ident;
    if !input.generics.params.is_empty() {
        let advice = "a generic enum cannot be `Data`; declare one for each type, or use an `Option`";
        return Err(syn::Error::new_spanned(&input.generics, advice));
    }
    let arms = data.variants.iter().map(|variant| {
        let (pattern, names) = pattern(name, variant);
        let store = variant.fields.iter().zip(&names).map(|(field, own)| {
            let (ty, offset) = (&field.ty, quote_spanned!(field.ty.span()=> #private::offset_in));
            quote!(<#ty as #private::Data>::__store(to.byte_add(#offset(&value, #own)).cast(), *#own);)
        });
        quote!(#pattern => { #(#store)* })
    });
    let store = quote!(#private::store_variant(to, &value, || match value { #(#arms)* }));

    let tags = super::value::discriminants(input)?;
    let samples = data.variants.iter().map(|variant| sample(name, variant));
    let offsets = offsets(private, name, data);
    let check = quote_spanned! {name.span()=>
        #[allow(unused_unsafe, clippy::undocumented_unsafe_blocks)]
        const _: () = {
            ::core::assert!(false #(|| #tags == 0)*, "new buffers hold zeros, so a `Data` enum needs a variant numbered 0");
            ::core::assert!(
                ::core::mem::size_of::<#name>() > 0 #(&& #offsets > 0)*
                    #(&& unsafe { #private::first_byte(&#samples) } as i128 == #tags)*,
                "a `Data` enum with fields needs variants numbered up to 255, and a second one or `#[repr(u8)]`",
            );
        };
    };
    Ok([quote!(#private::load_variant(from)), store, check])
}
