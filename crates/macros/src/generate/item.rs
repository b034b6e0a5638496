//! `#[device]` on each kind of item.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{ImplItem, Item, ItemFn, ItemImpl, ItemTrait, TraitItem, Visibility};

use super::function::{self, Function, companion_attributes, twin_signature};
use super::{has_type_parameters, operator, value};
use crate::parse::Itself;
use crate::parse::call::twin_name;
use crate::parse::options::Options;

pub fn expand(options: &Options, item: Item) -> syn::Result<TokenStream> {
    match item {
        Item::Fn(function) => free_function(options, &function),
        Item::Impl(block) if operator::is_standard(&block) && !options.extension => {
            operator::expand(options, block)
        }
        Item::Impl(block) => implementation(options, block),
        Item::Trait(definition) => definition_of_trait(options, definition),
        Item::Struct(_) | Item::Enum(_) => {
            value::marked_type(options, &syn::parse2(item.into_token_stream())?)
        }
        _ => Err(syn::Error::new_spanned(
            item,
            "`#[device]` goes on a function, `impl`, trait, struct or enum",
        )),
    }
}

/// Without this constant an `impl` of a marked trait does not compile, so none can override a method
/// for the CPU alone.
fn proof_of_marking() -> syn::Ident {
    format_ident!("__PUT_DEVICE_ATTRIBUTE_ON_THIS_IMPL")
}

fn free_function(options: &Options, ItemFn { attrs, vis, sig, block }: &ItemFn) -> syn::Result<TokenStream> {
    let function = Function::new(options, (attrs, sig, block), Itself::Free, false)?;
    let (name, cpu) = (&sig.ident, function.for_cpu(vis));
    let twin = function.twin(vis, format_ident!("__device"), &quote!())?;
    let conditions: Vec<_> = attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
    Ok(quote! {
        #cpu
        #(#conditions)* #[doc(hidden)] #[allow(non_camel_case_types, dead_code)] #vis enum #name {}
        #(#conditions)* impl #name { #twin }
    })
}

fn implementation(options: &Options, mut block: ItemImpl) -> syn::Result<TokenStream> {
    let generic = has_type_parameters(&block.generics);
    let (itself, owner) = match &block.trait_ {
        Some((_, path, _)) => (Itself::Unknown, quote!(<Self as #path>::)),
        None => (Itself::Inherent, quote!(Self::)),
    };
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item {
            let function =
                Function::new(options, (&method.attrs, &method.sig, &method.block), itself, generic)?;
            let (cpu, twin) = (
                function.for_cpu(&method.vis),
                function.twin(&method.vis, twin_name(&method.sig.ident), &owner)?,
            );
            *item = ImplItem::Verbatim(quote!(#cpu #twin));
        }
    }
    if options.extension {
        let declaration = extension_trait(&block)?;
        return Ok(quote!(#declaration #block));
    }
    if block.trait_.is_some() {
        let proof = proof_of_marking();
        block.items.push(syn::parse_quote!(const #proof: () = ();));
    }
    Ok(block.into_token_stream())
}

/// Declares the trait that an extension `impl` implements.
fn extension_trait(block: &ItemImpl) -> syn::Result<TokenStream> {
    let expanded: ItemImpl = syn::parse2(block.to_token_stream())?;
    let methods = expanded.items.iter().filter_map(|item| {
        let ImplItem::Fn(method) = item else { return None };
        let (attrs, (sig, _)) = (companion_attributes(&method.attrs), function::plain_signature(&method.sig));
        Some(quote!(#attrs #sig;))
    });
    let name =
        block.trait_.as_ref().and_then(|(_, path, _)| path.segments.last()).map(|segment| &segment.ident);
    let (generics, bounds) = (&block.generics, &block.generics.where_clause);
    let sized = (!matches!(*block.self_ty, syn::Type::Slice(_))).then(|| quote!(: Sized));
    Ok(quote!(#[doc(hidden)] pub trait #name #generics #sized #bounds { #(#methods)* }))
}

fn definition_of_trait(options: &Options, mut definition: ItemTrait) -> syn::Result<TokenStream> {
    let (name, (_, arguments, _)) = (&definition.ident, definition.generics.split_for_impl());
    let owner = quote!(<Self as #name #arguments>::);
    for item in &mut definition.items {
        let TraitItem::Fn(method) = item else { continue };
        let twin = twin_name(&method.sig.ident);
        *item = TraitItem::Verbatim(match &method.default {
            Some(body) => {
                let function =
                    Function::new(options, (&method.attrs, &method.sig, body), Itself::Unknown, true)?;
                let vis = Visibility::Inherited;
                [function.for_cpu(&vis), function.twin(&vis, twin, &owner)?].into_iter().collect()
            }
            None => {
                let (attrs, (twin, _)) =
                    (companion_attributes(&method.attrs), twin_signature(options, &method.sig, twin));
                quote!(#method #attrs #twin;)
            }
        });
    }
    if !options.extension {
        let proof = proof_of_marking();
        definition.items.push(syn::parse_quote!(#[doc(hidden)] const #proof: ();));
    }
    Ok(definition.into_token_stream())
}
