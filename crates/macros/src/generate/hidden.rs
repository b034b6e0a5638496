//! Finding inherent methods without `#[device]` that hide a trait's method.
//!
//! Rust would call such a method, but the only twin of its name is the trait's. A module that has no other trait in
//! scope can tell whether a type has one. It can name only a type without parameters, so for a generic
//! one it looks at the instances for a float and for an integer.

use proc_macro2::{Spacing, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Generics, Ident, ItemImpl, Type, parse_quote};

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
        "Into" => &[("self,", 0, "into try_into"), ("", 1, "from try_from")],
        "Default" => &[("", 0, "default")],
        "Iterator" => &[
            ("&mut self,", 0, "next by_ref"),
            ("&mut self,", 1, "nth nth_back find find_map position any all"),
            ("self,", 0, "into_iter copied cloned rev enumerate flatten count last sum product"),
            ("self,", 1, "map filter filter_map map_while take_while skip_while zip chain take skip step_by"),
            ("self,", 1, "flat_map reduce for_each min_by max_by min_by_key max_by_key"),
            ("&mut self,", 1, "rfind rposition try_for_each"),
            ("&mut self,", 2, "try_fold try_rfold"),
            ("self,", 0, "peekable fuse is_sorted"),
            ("self,", 1, "inspect is_sorted_by is_sorted_by_key eq ne lt le gt ge"),
            ("self,", 2, "fold rfold scan"),
        ],
        "DoubleEndedIterator" => &[("&mut self,", 0, "next_back")],
        "ExactSizeIterator" => &[("&self,", 0, "len")],
        _ => &[],
    }
}

/// Makes each lifetime `'static`.
struct Forever;

impl VisitMut for Forever {
    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        *lifetime = parse_quote!('static);
    }

    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime = Some(parse_quote!('static));
        self.visit_type_mut(&mut reference.elem);
    }
}

/// Whether tokens stay valid when the type parameters become aliases of a number.
fn suits_aliases(tokens: TokenStream, generics: &Generics) -> bool {
    let tokens: Vec<_> = tokens.into_iter().collect();
    tokens.iter().enumerate().all(|(at, token)| match token {
        TokenTree::Group(group) => suits_aliases(group.stream(), generics),
        TokenTree::Punct(punct) => punct.as_char() != '?',
        TokenTree::Ident(name) if generics.type_params().any(|param| param.ident == *name) => {
            !matches!(tokens.get(at + 1), Some(TokenTree::Punct(next)) if next.as_char() == ':' && next.spacing() == Spacing::Joint)
        }
        TokenTree::Ident(name) => name != "Self" && name != "for",
        TokenTree::Literal(_) => true,
    })
}

/// Items that make `Key<number>` name an instance of the type, if that meets the bounds.
fn instance(ty: &Type, generics: &Generics, number: &TokenStream) -> TokenStream {
    let mut ty = ty.clone();
    let mut generics = generics.clone();
    Forever.visit_type_mut(&mut ty);
    Forever.visit_generics_mut(&mut generics);
    let types = generics.type_params().map(|param| &param.ident);
    let constants =
        generics.const_params().map(|syn::ConstParam { ident, ty, .. }| quote!(const #ident: #ty = 1;));
    // With a binder, a bound that does not hold is no error.
    let own =
        generics.type_params().map(|syn::TypeParam { ident, bounds, .. }| quote!(for<'__a> #ident: #bounds));
    let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let clauses =
        clauses.filter(|it| matches!(it, syn::WherePredicate::Type(_))).map(|it| quote!(for<'__a> #it));
    let bounds: Vec<_> = own.chain(clauses).collect();
    quote! {
        #[allow(warnings, private_bounds, clippy::all, clippy::pedantic)]
        const _: () = {
            #(type #types = #number;)*
            #(#constants)*
            impl __inherent::Names for __inherent::Key<#number, true> where #(#bounds),* { type Type = #ty; }
            impl __inherent::Key<#number, true> where #(#bounds),* { const EXISTS: bool = true; }
        };
    }
}

/// A module `__inherent` with a constant for each method, which is true if the type hides it.
pub fn survey(ty: &Type, generics: &Generics, methods: &[Ident]) -> Option<TokenStream> {
    let clause = &generics.where_clause;
    let has_lengths = generics.const_params().all(|param| param.ty == parse_quote!(usize));
    if methods.is_empty() || !has_lengths || !suits_aliases(quote!(#ty #generics #clause), generics) {
        return None;
    }
    let numbers =
        if super::has_type_parameters(generics) { vec![quote!(f32), quote!(i32)] } else { vec![quote!(i32)] };
    let instances = numbers.iter().map(|number| instance(ty, generics, number));
    let flags: Vec<_> = methods.iter().map(flag_name).collect();
    let hidden = methods.iter().zip(&flags).map(|(method, flag)| {
        let tests = numbers.iter().map(|number| {
            let own = quote!(<Named<#number, { Key::<#number, true>::EXISTS }>>);
            // Unlike the fallback, a function has no size.
            quote!(::core::mem::size_of_val(&<Named<#number, { #own::__DEVICE_TYPE && !#own::#flag }>>::#method) == 0)
        });
        quote!(pub(super) const #method: bool = #(#tests)||*;)
    });
    Some(quote! {
        #[no_implicit_prelude]
        #[allow(warnings, clippy::all, clippy::pedantic)]
        mod __inherent {
            pub(super) struct Key<Number, const WANTED: bool>(Number);
            pub(super) trait Names { type Type: ?::core::marker::Sized; }
            impl<Number> Names for Key<Number, false> { type Type = (); }
            type Named<Number, const WANTED: bool> = <Key<Number, WANTED> as Names>::Type;
            trait Fallback {
                const EXISTS: bool = false;
                const __DEVICE_TYPE: bool = false;
                #(const #methods: u8 = 0; const #flags: bool = false;)*
            }
            impl<T: ?::core::marker::Sized> Fallback for T {}
            pub(super) const __HAS_INSTANCE: bool = #(Key::<#numbers, true>::EXISTS)||*;
            #(#hidden)*
        }
        #(#instances)*
    })
}

/// Items that refuse an `impl` for a generic type that hides one of these methods, unless `is_surveyed` holds.
///
/// The type's path must then find the trait's own function. Unlike the survey, that fails beside another trait with the
/// same method.
pub fn refuse_in_generic(
    private: &TokenStream,
    head: &ItemImpl,
    methods: &[Ident],
    is_surveyed: &TokenStream,
) -> Option<TokenStream> {
    let (_, implemented, _) = head.trait_.as_ref()?;
    let Type::Path(ty) = &*head.self_ty else { return None };
    let generics = &head.generics;
    let is_parameter = generics.type_params().any(|param| ty.path.is_ident(&param.ident));
    if is_parameter || generics.params.len() == generics.lifetimes().count() {
        return None;
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let flags: Vec<_> = methods.iter().map(flag_name).collect();
    let own = quote!(<<__Unless<{ #is_surveyed }> as __Choice<#ty>>::Type>);
    let checks = methods.iter().zip(&flags).map(|(method, flag)| {
        quote_spanned! {method.span()=>
            #private::not_hidden(#own::#method, <#ty as #implemented>::#method, (#own::__DEVICE_TYPE, #own::#flag));
        }
    });
    // Within an `impl` for the type, `Self` keeps its meaning in the bounds.
    let declared = generics.params.iter().map(|param| match param {
        syn::GenericParam::Type(syn::TypeParam { ident, .. }) => quote!(#ident: ?Sized),
        syn::GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => quote!(#lifetime),
        syn::GenericParam::Const(param) => quote!(#param),
    });
    Some(quote! {
        #[allow(warnings, clippy::all, clippy::pedantic)]
        const _: () = {
            struct __Unless<const SURVEYED: bool>;
            impl __Unless<true> { #(const #methods: () = ();)* }
            trait __Choice<T: ?Sized> { type Type: ?Sized; }
            impl<T: ?Sized> __Choice<T> for __Unless<true> { type Type = Self; }
            impl<T: ?Sized> __Choice<T> for __Unless<false> { type Type = T; }
            trait __Fallback {
                const __DEVICE_TYPE: #private::NoFlag = #private::NoFlag;
                #(const #flags: #private::NoFlag = #private::NoFlag;)*
            }
            impl<T: ?Sized> __Fallback for T {}
            trait __Check<#(#declared),*> { fn check(); }
            impl #parameters __Check #arguments for #ty #bounds { fn check() { #(#checks)* } }
        };
    })
}

/// Refuses calls of the methods of these standard traits that the type hides. Only then does the type get an
/// inherent twin, which cannot be called.
pub fn refuse_calls(options: &Options, ty: &Type, generics: &Generics, traits: &[&str]) -> TokenStream {
    let private = options.private();
    let bounds: Vec<_> = generics.where_clause.iter().flat_map(|clause| &clause.predicates).collect();
    let (parameters, ..) = generics.split_for_impl();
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
                impl #parameters #ty where #(#bounds,)* for<'__a> __When<{ __inherent::#method }>: __Holds {
                    pub fn #twin<__R>(#receiver #(#arguments),*) -> #private::Twin<__R, fn() -> #private::Source>
                    where
                        for<'__b> &'__b (): #private::OwnMethodIsMarked,
                    {
                        #private::never()
                    }
                }
            });
            methods.push(method);
        }
    }
    let Some(survey) = survey(ty, generics, &methods).filter(|_| !options.library) else { return quote!() };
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
