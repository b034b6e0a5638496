//! The methods of a marked trait, for each of its `impl`s to check against the type's own.
//!
//! An `impl` does not show the provided methods. So a trait comes with a macro of the same name, which `use` imports
//! along with it. That adds the methods to the `impl`'s head, and passes both to [`check`].

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Ident, ItemImpl, ItemTrait, Token, TraitItem, Visibility};

use super::{function, hidden};
use crate::parse::options::Options;
use crate::parse::seen;

/// Whether a path to the method needs no arguments or bounds, and always exists.
fn is_simple(method: &syn::TraitItemFn) -> bool {
    let generics = &method.sig.generics;
    generics.params.len() == generics.lifetimes().count()
        && generics.where_clause.is_none()
        && !function::parameter_types(&method.sig).any(super::has_impl_trait)
        && super::conditions(&method.attrs).next().is_none()
}

/// The macro that goes with a trait.
pub fn declare(definition: &ItemTrait) -> TokenStream {
    // Exported macros share one namespace in a crate.
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let name = &definition.ident;
    let mut hasher = DefaultHasher::new();
    (definition.to_token_stream().to_string(), COUNT.fetch_add(1, Ordering::Relaxed)).hash(&mut hasher);
    let unique = format_ident!("__methods_{:x}", hasher.finish());
    let methods = || {
        definition.items.iter().filter_map(|item| if let TraitItem::Fn(it) = item { Some(it) } else { None })
    };
    let all = methods().map(|method| &method.sig.ident);
    let simple = methods().filter(|method| is_simple(method)).map(|method| &method.sig.ident);
    let vis = &definition.vis;
    let export = matches!(vis, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    let conditions: Vec<_> = super::conditions(&definition.attrs).collect();
    quote! {
        #(#conditions)* #[doc(hidden)] #[allow(non_local_definitions, unused_macros)] #export
        macro_rules! #unique {
            ([$($check:tt)*] $($head:tt)*) => { $($check)*! { [#(#all),*] [#(#simple),*] $($head)* } };
        }
        #(#conditions)* #[doc(hidden)] #[allow(unused_imports, clippy::all)] #vis use #unique as #name;
    }
}

/// A call of the macro of the trait that is implemented. `written` are the methods that the `impl` has.
pub fn call(options: &Options, block: &ItemImpl, written: &[Ident]) -> TokenStream {
    let Some((_, path, _)) = &block.trait_ else { return quote!() };
    let mut bare = path.clone();
    let Some(last) = bare.segments.last_mut() else { return quote!() };
    last.arguments = syn::PathArguments::None;
    let is_marked = seen::is_marked(&last.ident);
    let private = options.private();
    let head = ItemImpl { attrs: Vec::new(), items: Vec::new(), ..block.clone() };
    let arguments = quote!([#private::check_methods] [#(#written),*] (#private) #head);
    if is_marked {
        return quote!(#bare! { #arguments });
    }
    let found = Ident::new("__methods", Span::call_site());
    quote! {
        #[allow(unused_imports)]
        const _: () = {
            use #private::no_methods as #found;
            {
                use #bare as #found;
                #found! { #arguments }
            }
        };
    }
}

/// What a trait's macro passes on.
pub struct Roster {
    all: Vec<Ident>,
    simple: Vec<Ident>,
    private: TokenStream,
    head: ItemImpl,
}

impl Parse for Roster {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let names = || -> syn::Result<Vec<Ident>> {
            let list;
            syn::bracketed!(list in input);
            Ok(Punctuated::<Ident, Token![,]>::parse_terminated(&list)?.into_iter().collect())
        };
        let all = names()?;
        let simple = names()?;
        let written = names()?;
        let private;
        syn::parenthesized!(private in input);
        let private = private.parse()?;
        let head: ItemImpl = input.parse()?;
        // An error points at the method, or at the `for` where the trait provides it.
        let located = |names: Vec<Ident>| -> Vec<Ident> {
            let fallback = head.trait_.as_ref().map_or(Span::call_site(), |(.., word)| word.span);
            let locate = |mut name: Ident| {
                name.set_span(written.iter().find(|own| **own == name).map_or(fallback, Ident::span));
                name
            };
            names.into_iter().map(locate).collect()
        };
        Ok(Self { all: located(all), simple: located(simple), private, head })
    }
}

/// Refuses the `impl` if the type hides one of the trait's methods.
pub fn check(Roster { all, simple, private, head }: &Roster) -> TokenStream {
    // The methods of a type come before those of a reference to it.
    let mut ty = &*head.self_ty;
    while let syn::Type::Reference(reference) = ty {
        ty = &reference.elem;
    }
    let survey = hidden::survey(ty, &head.generics, all);
    let checks = all.iter().filter(|_| survey.is_some()).map(|method| {
        let message = format!(
            "the type has its own method `{}`, which hides the trait's; put `#[device]` on that method's `impl` too",
            crate::parse::name_of(method)
        );
        quote_spanned!(method.span()=> if __inherent::#method { ::core::panic!(#message) })
    });
    let is_surveyed = if survey.is_some() { quote!(__inherent::__HAS_INSTANCE) } else { quote!(false) };
    let others = hidden::refuse_in_generic(private, head, simple, &is_surveyed);
    quote!(const _: () = { #survey #others #(#checks)* };)
}
