//! `#[device]` on each kind of item.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{ImplItem, Item, ItemFn, ItemImpl, ItemTrait, TraitItem, Visibility};

use super::function::{self, Function, companion_attributes, twin_signature};
use super::{advice, companion, extension, hidden, number, operator, roster, value};
use crate::parse::options::Options;
use crate::parse::path::{is_capital, twin_name};
use crate::parse::{Context, Itself, name_of, seen};

pub fn expand(options: &Options, item: Item) -> syn::Result<TokenStream> {
    if let Item::Impl(block @ ItemImpl { trait_: Some(_), .. }) = &item {
        refuse_unseen_methods(block)?;
    }
    match item {
        Item::Fn(function) => free_function(options, &function),
        Item::Impl(block) if operator::is_standard(&block) && !options.extension => {
            operator::expand(options, block)
        }
        Item::Impl(block) => implementation(options, block),
        Item::Trait(definition) => definition_of_trait(options, definition),
        Item::Mod(module) => super::module::expand(options, module),
        Item::Struct(_) | Item::Enum(_) => {
            value::marked_type(options, &syn::parse2(item.into_token_stream())?)
        }
        _ => Err(syn::Error::new_spanned(
            item,
            "`#[device]` goes on a function, `impl`, trait, struct, enum or module",
        )),
    }
}

/// A method that a macro adds or a `cfg_attr` removes would change what a trait does on the CPU alone.
fn refuse_unseen_methods(block: &ItemImpl) -> syn::Result<()> {
    for item in &block.items {
        match item {
            ImplItem::Macro(call) => {
                let advice = "`#[device]` cannot see what this macro adds to the `impl`; have the macro write the whole `impl`, with the attribute";
                return Err(syn::Error::new_spanned(call, advice));
            }
            ImplItem::Fn(method) if let Some(attribute) = method.attrs.iter().find(|it| hides_cfg(it)) => {
                return Err(syn::Error::new_spanned(attribute, "write this condition as a plain `#[cfg]`"));
            }
            _ => {}
        }
    }
    Ok(())
}

fn hides_cfg(attribute: &syn::Attribute) -> bool {
    fn has_cfg(tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => has_cfg(group.stream()),
            token => token.to_string() == "cfg",
        })
    }
    attribute.path().is_ident("cfg_attr") && has_cfg(attribute.to_token_stream())
}

/// Without this constant an `impl` of a marked trait does not compile, so none can override a method
/// for the CPU alone.
fn proof_of_marking() -> syn::Ident {
    format_ident!("PUT_DEVICE_ATTRIBUTE_ON_THIS_IMPL")
}

fn free_function(options: &Options, ItemFn { attrs, vis, sig, block }: &ItemFn) -> syn::Result<TokenStream> {
    let function = Function::new(options, (attrs, sig, block), Context::new(Itself::Free))?;
    let name = &sig.ident;
    seen::note(name);
    let twin = function.twin(vis, format_ident!("__device"), &quote!());
    let applied = is_capital(&name_of(name)).then(|| applied(options, vis, sig));
    let conditions = super::conditions(attrs);
    // The twin goes inside the function, where the two share the advice. rustc then shows an error only once.
    let advice = advice::callable(function.called());
    let inside = quote!(#advice #[allow(non_local_definitions)] impl #name { #twin #applied });
    let cpu = function.for_cpu(vis, &inside);
    Ok(quote! {
        #cpu
        #(#conditions)* #[doc(hidden)] #[allow(non_camel_case_types, dead_code, clippy::all)] #vis struct #name {}
    })
}

/// With a capital, a function reads as a constructor. This tells the two apart.
fn applied(options: &Options, vis: &Visibility, sig: &syn::Signature) -> TokenStream {
    let (mut applied, names) = twin_signature(options, sig, format_ident!("__applied"));
    let types = function::parameter_types(sig);
    applied.inputs = syn::parse_quote!(self, (#(#names,)*): (#(#types,)*));
    let attrs = companion_attributes(&[]);
    let turbofish = super::turbofish(&sig.generics);
    quote!(#attrs #[allow(dead_code)] #vis #applied { Self::__device #turbofish(#(#names),*) })
}

fn implementation(options: &Options, mut block: ItemImpl) -> syn::Result<TokenStream> {
    let context = Context::of_impl(&block);
    let owner = match &block.trait_ {
        Some((_, path, _)) => quote!(<Self as #path>::),
        None => quote!(Self::),
    };
    let is_inherent = block.trait_.is_none();
    let of_number = options.extension && (options.numbers || context.primitive.is_some());
    let mut called = Vec::new();
    let mut methods = Vec::new();
    for item in &mut block.items {
        match item {
            ImplItem::Fn(method) => {
                let syn::ImplItemFn { attrs, vis, sig, block, .. } = &*method;
                let function = Function::new(options, (attrs, sig, block), context.clone())?;
                let mut tokens = function.for_cpu(vis, &quote!());
                tokens.extend(function.twin(vis, twin_name(&sig.ident), &owner));
                if is_inherent || options.extension {
                    tokens.extend(number::receiver(options, (attrs, vis, sig), of_number));
                }
                if is_inherent && !options.library {
                    let flag = hidden::flag_name(&sig.ident);
                    let conditions = super::conditions(attrs);
                    tokens.extend(quote! {
                        #(#conditions)* #[doc(hidden)] #[allow(dead_code, non_upper_case_globals)]
                        #vis const #flag: bool = true;
                    });
                }
                called.extend_from_slice(function.called());
                if !methods.contains(&sig.ident) {
                    methods.push(sig.ident.clone());
                }
                *item = ImplItem::Verbatim(tokens);
            }
            ImplItem::Const(constant) if is_inherent => {
                let twin = companion::constant(options, &constant.attrs, &constant.vis, &constant.ident);
                *item = ImplItem::Verbatim(quote!(#constant #twin));
            }
            _ => {}
        }
    }
    if options.extension {
        return extension::expand(options, &block, context.primitive.as_ref());
    }
    let mut check = quote!();
    if !is_inherent {
        let proof = proof_of_marking();
        block.items.push(syn::parse_quote!(const #proof: () = ();));
        if context.primitive.is_none() && !options.library {
            check = roster::call(options, &block, &methods);
        }
    }
    let advice = advice::callable(&called);
    Ok(quote!(const _: () = { #advice #block }; #check))
}

fn definition_of_trait(options: &Options, mut definition: ItemTrait) -> syn::Result<TokenStream> {
    let name = &definition.ident;
    if operator::is_standard_name(name) {
        let advice = "kernels take a trait with this name for the standard library's; give it another name";
        return Err(syn::Error::new_spanned(name, advice));
    }
    seen::note(name);
    let roster = (!options.library).then(|| roster::declare(&definition));
    let (_, arguments, _) = definition.generics.split_for_impl();
    let owner = quote!(<Self as #name #arguments>::);
    let context = Context { generic: true, ..Context::new(Itself::Unknown) }.with(&definition.generics);
    let vis = Visibility::Inherited;
    for item in &mut definition.items {
        let tokens = match &*item {
            TraitItem::Fn(syn::TraitItemFn { attrs, sig, default, .. }) => {
                let twin = twin_name(&sig.ident);
                let mut tokens = number::receiver(options, (attrs, &vis, sig), false);
                if let Some(body) = default {
                    let function = Function::new(options, (attrs, sig, body), context.clone())?.advising();
                    tokens.extend([function.for_cpu(&vis, &quote!()), function.twin(&vis, twin, &owner)]);
                } else {
                    let attrs = companion_attributes(attrs);
                    let (twin, _) = twin_signature(options, sig, twin);
                    tokens.extend(quote!(#item #attrs #twin;));
                }
                tokens
            }
            TraitItem::Const(constant) => {
                let twin = companion::constant(options, &constant.attrs, &vis, &constant.ident);
                quote!(#constant #twin)
            }
            _ => continue,
        };
        *item = TraitItem::Verbatim(tokens);
    }
    if !options.extension {
        let proof = proof_of_marking();
        definition.items.push(syn::parse_quote!(#[doc(hidden)] const #proof: ();));
    }
    Ok(quote!(#definition #roster))
}
