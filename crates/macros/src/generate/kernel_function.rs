//! `#[kernel]` on a function: a type of its name, with one entry point.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{FnArg, GenericArgument, ItemFn, PathArguments, ReturnType, Type};

use crate::parse::options::Options;

const CONTEXT: &str = "a kernel's first parameter is `t: Thread`, `t: Thread<Shared>` or `b: Block<Shared>`";

/// The name of the trait's method, and the type of shared memory.
fn form(function: &ItemFn) -> Option<(&'static str, TokenStream)> {
    let FnArg::Typed(first) = function.sig.inputs.first()? else { return None };
    let Type::Path(ty) = &*first.ty else { return None };
    let last = ty.path.segments.last()?;
    let (_, method) =
        [("Thread", "thread"), ("Block", "block")].into_iter().find(|(name, _)| last.ident == name)?;
    let PathArguments::AngleBracketed(given) = &last.arguments else { return Some((method, quote!(()))) };
    let shared = given.args.iter().find(|argument| matches!(argument, GenericArgument::Type(_)));
    Some((method, shared.map_or(quote!(()), |shared| quote!(#shared))))
}

pub fn expand(options: &Options, function: ItemFn) -> syn::Result<TokenStream> {
    let (method, shared) = form(&function).ok_or_else(|| syn::Error::new_spanned(&function.sig, CONTEXT))?;
    let ItemFn { attrs, vis, mut sig, block } = function;
    if let ReturnType::Type(_, result) = &sig.output {
        return Err(syn::Error::new_spanned(result, "a kernel returns nothing; write to an `Out`"));
    }
    let name =
        std::mem::replace(&mut sig.ident, format_ident!("{method}", span = proc_macro2::Span::call_site()));
    let mut generics = std::mem::take(&mut sig.generics);
    let types: Vec<_> = generics.type_params().map(|param| param.ident.clone()).collect();
    let declared: Vec<_> = generics
        .params
        .iter()
        .map(|param| match param {
            syn::GenericParam::Type(syn::TypeParam { ident, .. }) => quote!(#ident),
            other => quote!(#other),
        })
        .collect();
    generics.make_where_clause().predicates.push(syn::parse_quote!((#(#types,)*): 'static));
    let (parameters, arguments, bounds) = generics.split_for_impl();

    let root = options.root();
    let docs = attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let block_size = options.block.iter();
    let fast_maths = options.fast_maths;
    let entry = super::kernel::expand(
        options,
        syn::parse_quote! {
            impl #parameters #root::Kernel for #name #arguments #bounds {
                type Shared = #shared;
                #(const BLOCK: #root::BlockSize = #block_size;)*
                const FAST_MATHS: bool = #fast_maths;
                #(#attrs)* #sig #block
            }
        },
    )?;
    Ok(quote! {
        #(#docs)*
        #[allow(non_camel_case_types)]
        #vis struct #name<#(#declared),*> { _types: ::core::marker::PhantomData<fn() -> (#(#types,)*)> }
        #entry
    })
}
