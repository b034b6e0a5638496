//! `#[kernel]`: gathers an entry point's parameters into the trait's `Args`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{FnArg, ImplItem, ItemImpl, Visibility, parse_quote};

use super::function::Function;
use crate::parse::Itself;
use crate::parse::options::Options;

const FORMS: &str = "a kernel has one function: `fn thread(t: Thread<Self::Shared>, ..)` or `fn block(b: Block<Self::Shared>, ..)`";

/// The longest tuple that is a parameter.
const MAX_PARAMETERS: usize = 16;

pub fn expand(options: &Options, mut block: ItemImpl) -> syn::Result<TokenStream> {
    let private = options.private();
    if block.trait_.is_none() {
        return Err(syn::Error::new_spanned(&block.self_ty, "`#[kernel]` goes on `impl Kernel for ..`"));
    }
    let (functions, mut items): (Vec<_>, Vec<_>) =
        block.items.drain(..).partition(|item| matches!(item, ImplItem::Fn(_)));
    let mut entry = match functions.as_slice() {
        [ImplItem::Fn(entry)] if entry.sig.ident == "thread" || entry.sig.ident == "block" => entry.clone(),
        [.., ImplItem::Fn(other)] => return Err(syn::Error::new_spanned(&other.sig.ident, FORMS)),
        _ => return Err(syn::Error::new_spanned(&block.self_ty, FORMS)),
    };
    let mut inputs = Vec::new();
    for input in &entry.sig.inputs {
        let FnArg::Typed(typed) = input else {
            return Err(syn::Error::new_spanned(input, "a kernel has no `self`"));
        };
        inputs.push(typed.clone());
    }
    let Some((context, params)) = inputs.split_first() else {
        return Err(syn::Error::new_spanned(&entry.sig, FORMS));
    };
    if let Some(extra) = params.get(MAX_PARAMETERS) {
        return Err(syn::Error::new_spanned(extra, "too many parameters; group some with `#[derive(Args)]`"));
    }
    if !entry.sig.generics.params.is_empty() {
        return Err(syn::Error::new_spanned(
            &entry.sig.generics,
            "put a kernel's generic parameters on its type",
        ));
    }
    let (patterns, types) = (params.iter().map(|param| &param.pat), params.iter().map(|param| &param.ty));
    entry.sig.inputs = parse_quote!(#context, (#(#patterns,)*): Self::Args<'_>);

    let generic = super::has_type_parameters(&block.generics);
    let function =
        Function::new(options, (&entry.attrs, &entry.sig, &entry.block), Itself::Unknown, generic)?;
    let (cpu, callee) = (function.for_cpu(&Visibility::Inherited), function.callee()?);
    let block_form = entry.sig.ident == "block";
    if !items.iter().any(|item| matches!(item, ImplItem::Type(ty) if ty.ident == "Shared")) {
        items.push(parse_quote!(
            type Shared = ();
        ));
    }
    // As the result of a function with one lifetime, every elided lifetime becomes that one.
    items.push(ImplItem::Verbatim(quote! {
        #[allow(clippy::type_complexity, mismatched_lifetime_syntaxes)]
        type Args<'__a> = <fn(&'__a ()) -> (#(#types,)*) as #private::Returns>::Type;
        const __BLOCK_FORM: bool = #block_form;
        #cpu
        fn __body() -> #private::Callee { #callee }
    }));
    block.items = items;
    Ok(quote!(#block))
}
