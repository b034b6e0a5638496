//! Finding inherent methods without `#[device]` that hide a trait's method.
//!
//! Rust would call such a method, but the only twin of its name is the trait's. A module that has no other trait in
//! scope can tell whether a type has one. It can do so only for a type that has no parameters.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Generics, Ident, Type};

use crate::parse::name_of;
use crate::parse::options::Options;
use crate::parse::path::twin_name;

/// The constant that says that an inherent method is marked.
pub fn flag_name(method: &Ident) -> Ident {
    format_ident!("__MARKED_{}", name_of(method))
}

/// The methods that kernels can call through a trait of the standard library: how each takes `self`, how many other
/// arguments it has, and their names.
fn standard_methods(name: &str) -> &'static [(&'static str, usize, &'static str)] {
    match name {
        "Ord" => &[("self,", 1, "min max"), ("self,", 2, "clamp"), ("&self,", 1, "cmp")],
        "PartialOrd" => &[("&self,", 1, "partial_cmp")],
        "Clone" => &[("&self,", 0, "clone")],
        "Default" => &[("", 0, "default")],
        "Iterator" => &[
            ("&mut self,", 0, "next by_ref"),
            ("&mut self,", 1, "nth nth_back find find_map position any all"),
            ("self,", 0, "into_iter copied cloned rev enumerate flatten count last sum product"),
            ("self,", 1, "map filter filter_map map_while take_while skip_while zip chain take skip step_by"),
            ("self,", 1, "flat_map reduce for_each min_by max_by min_by_key max_by_key"),
            ("self,", 2, "fold"),
        ],
        "DoubleEndedIterator" => &[("&mut self,", 0, "next_back")],
        "ExactSizeIterator" => &[("&self,", 0, "len")],
        _ => &[],
    }
}

/// The type as a module can name it, if it has no parameters but lifetimes.
fn plain(ty: &Type, generics: &Generics) -> Option<Type> {
    struct Forever;
    impl VisitMut for Forever {
        fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
            *lifetime = syn::parse_quote!('static);
        }
    }
    let mut ty = match ty {
        Type::Group(group) => return plain(&group.elem, generics),
        Type::Path(_) if generics.params.len() == generics.lifetimes().count() => ty.clone(),
        _ => return None,
    };
    Forever.visit_type_mut(&mut ty);
    Some(ty)
}

/// A module `__inherent` with a constant for each method, which is true if the type hides it.
fn survey(ty: &Type, methods: &[Ident]) -> TokenStream {
    let flags: Vec<_> = methods.iter().map(flag_name).collect();
    quote! {
        #[no_implicit_prelude]
        #[allow(warnings, clippy::all, clippy::pedantic)]
        mod __inherent {
            pub(super) struct Key<const EXEMPT: bool>;
            pub(super) trait Names { type Type: ?::core::marker::Sized; }
            impl Names for Key<true> { type Type = (); }
            type Own = <Key<false> as Names>::Type;
            trait Fallback {
                const __DEVICE_TYPE: bool = false;
                #(const #methods: u8 = 0; const #flags: bool = false;)*
            }
            impl<T: ?::core::marker::Sized> Fallback for T {}
            // Unlike the fallback, a function has no size.
            #(pub(super) const #methods: bool =
                ::core::mem::size_of_val(&<<Key<{ Own::#flags || !Own::__DEVICE_TYPE }> as Names>::Type>::#methods) == 0;)*
        }
        impl __inherent::Names for __inherent::Key<false> { type Type = #ty; }
    }
}

/// Refuses an `impl` of a marked trait if the type hides one of these methods.
pub fn refuse(ty: &Type, generics: &Generics, methods: &[Ident]) -> TokenStream {
    let Some(ty) = plain(ty, generics).filter(|_| !methods.is_empty()) else { return quote!() };
    let survey = survey(&ty, methods);
    let checks = methods.iter().map(|method| {
        let message = format!(
            "the type has its own method `{}`, which hides this one; put `#[device]` on that method's `impl` too",
            name_of(method)
        );
        quote_spanned!(method.span()=> if __inherent::#method { ::core::panic!(#message) })
    });
    quote!(const _: () = { #survey #(#checks)* };)
}

/// Refuses calls of the methods of these standard traits that the type hides. Only then does the type get an
/// inherent twin, which cannot be called.
pub fn refuse_calls(options: &Options, ty: &Type, generics: &Generics, traits: &[&str]) -> TokenStream {
    let private = options.private();
    let Some(ty) = plain(ty, generics).filter(|_| !options.library) else { return quote!() };
    let mut methods = Vec::new();
    let mut twins = Vec::new();
    for &(receiver, arity, names) in traits.iter().flat_map(|name| standard_methods(name)) {
        let receiver: TokenStream = receiver.parse().expect("the table holds Rust");
        for method in names.split(' ').map(|name| format_ident!("{name}")) {
            let twin = twin_name(&method);
            let arguments = (0..arity).map(|_| quote!(_: impl Sized));
            twins.push(quote! {
                #[doc(hidden)]
                #[allow(warnings, private_bounds, clippy::all, clippy::pedantic)]
                impl #ty where for<'a> __When<{ __inherent::#method }>: __Holds {
                    pub fn #twin<R>(#receiver #(#arguments),*) -> #private::Twin<R, fn() -> #private::Source>
                    where
                        R: #private::OwnMethodIsMarked,
                    {
                        #private::never()
                    }
                }
            });
            methods.push(method);
        }
    }
    if methods.is_empty() {
        return quote!();
    }
    let survey = survey(&ty, &methods);
    quote! {
        const _: () = {
            #survey
            struct __When<const HIDDEN: bool>;
            trait __Holds {}
            impl __Holds for __When<true> {}
            #(#twins)*
        };
    }
}
