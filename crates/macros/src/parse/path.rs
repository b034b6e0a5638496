//! Paths, which only rustc can resolve.
//!
//! Letter case says which reading of a path to try. The code that is emitted for a reading either gives rustc's
//! own answer or does not compile, and items with unconventional names get companions that make it compile.

use isokern_ir::Scalar;
use isokern_ir::tree::ExprKind;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprPath, Ident, PathArguments};

use super::marks::{Called, Mark, Probe, Standard};
use super::numbers::Kinds;
use super::scope::Name;
use super::{Parser, last_name, name_of};

/// Whether a name starts with a capital, as those of types, variants and constants do by convention.
pub fn is_capital(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}

/// The twin of a method or associated function. A longer ending would make all twins look alike to rustc, which
/// then takes seconds to suggest one for a name that is missing.
pub fn twin_name(name: &Ident) -> Ident {
    format_ident!("{}__", name_of(name), span = name.span())
}

/// The segment before the last.
pub(super) fn owner(path: &syn::Path) -> Option<&syn::PathSegment> {
    path.segments.iter().nth_back(1)
}

/// Whether a path looks like an item of a type or trait, and not of a module.
pub(super) fn is_associated(qself: &Option<syn::QSelf>, path: &syn::Path) -> bool {
    let is_half = |name: &str| ["f16", "bf16"].contains(&name);
    let is_type = |name: String| is_capital(&name) || Scalar::named(&name).is_some() || is_half(&name);
    qself.is_some() || owner(path).is_some_and(|owner| is_type(name_of(&owner.ident)))
}

/// A free function of the standard library that kernels have: its stand-in, its path, and generic arguments that fit it.
fn standard_function(path: &syn::Path) -> Option<(TokenStream, TokenStream, TokenStream)> {
    let name = &path.segments.last()?.ident;
    let is_of_iter = owner(path).is_some_and(|owner| owner.ident == "iter");
    let (module, arguments) = match name_of(name).as_str() {
        "once" | "empty" | "repeat" | "repeat_n" => (quote!(iter), quote!(u8)),
        "zip" => (quote!(iter), quote!([u8; 0], [u8; 0])),
        "successors" => (quote!(iter), quote!(u8, fn(&u8) -> ::core::option::Option<u8>)),
        "from_fn" if is_of_iter => (quote!(iter), quote!(u8, fn() -> ::core::option::Option<u8>)),
        "swap" | "replace" | "take" | "size_of" | "align_of" => (quote!(mem), quote!(u8)),
        "min" | "max" => (quote!(cmp), quote!(u8)),
        "black_box" => (quote!(hint), quote!(u8)),
        "from_fn" => (quote!(array), quote!(u8, 0, fn(usize) -> u8)),
        _ => return None,
    };
    let stand_in =
        if module.to_string() == "iter" { quote!(sources::#name) } else { quote!(functions::#name) };
    Some((stand_in, quote!(::core::#module::#name), arguments))
}

/// Those of the trait in `Trait<A>::function`.
fn trait_arguments(path: &syn::Path) -> TokenStream {
    match owner(path).map(|owner| &owner.arguments) {
        Some(PathArguments::AngleBracketed(given)) => given.args.to_token_stream(),
        _ => quote!(_),
    }
}

/// For `Trait::function` of the prelude: that trait, and the one with the function's twin.
fn standard_trait(path: &syn::Path) -> Option<(TokenStream, TokenStream)> {
    let owner = owner(path)?;
    let given = trait_arguments(path);
    Some(match (name_of(&owner.ident).as_str(), last_name(path).as_str()) {
        ("Default", "default") => (quote!(default::Default), quote!(DefaultMethods<_>)),
        ("Clone", "clone") => (quote!(clone::Clone), quote!(CloneMethods<_>)),
        ("Ord", "min" | "max" | "clamp" | "cmp") => (quote!(cmp::Ord), quote!(OrdMethods<_>)),
        ("From", "from") => (quote!(convert::From<#given>), quote!(FromMethods<#given>)),
        ("Into", "into") => (quote!(convert::Into<#given>), quote!(IntoMethods)),
        ("TryFrom", "try_from") => (quote!(convert::TryFrom<#given>), quote!(TryFromMethods<#given>)),
        ("TryInto", "try_into") => (quote!(convert::TryInto<#given>), quote!(TryIntoMethods)),
        _ => return None,
    })
}

/// A path's last segment, with its generic arguments apart.
pub(super) fn split_arguments(path: &ExprPath) -> (ExprPath, PathArguments) {
    let mut bare = path.clone();
    let arguments = bare.path.segments.last_mut().map(|last| std::mem::take(&mut last.arguments));
    (bare, arguments.unwrap_or_default())
}

/// `then`, where `__callee` is the type that `path` names, or else `fallback`.
///
/// A free function's twin lives in a type of the same name, so `use` brings both.
fn with_type_of(path: &ExprPath, fallback: &TokenStream, then: TokenStream) -> TokenStream {
    let (mut bare, _) = split_arguments(path);
    if let Some(name) = bare.path.get_ident().filter(|name| *name != "self") {
        // A `use` would stumble over an outer variable of this name, which this hygiene hides.
        bare.path = Ident::new_raw(&name_of(name), Span::mixed_site().located_at(name.span())).into();
    }
    quote_spanned! {path.span()=> ({
        #[allow(unused_imports)]
        use #fallback as __callee;
        {
            #[allow(unused_imports)]
            use #bare as __callee;
            #then
        }
    })}
}

impl Parser {
    /// The primitive that a path's function belongs to, if its owner is written as one.
    pub(super) fn number_owner(&self, function: &ExprPath) -> Option<Ident> {
        let name = match &function.qself {
            Some(qself) if qself.position == 0 => super::numbers::primitive(&qself.ty)?,
            None if function.path.segments.len() == 2 => owner(&function.path)?.ident.clone(),
            _ => return None,
        };
        let name = if name == "Self" { self.context.primitive.clone()? } else { name };
        Kinds::of(&last_name(&function.path)).includes(&name).then_some(name)
    }

    /// The twin of the function that a path names. `missing` stands in for a free function's type.
    pub(super) fn twin_of(&mut self, function: &ExprPath, missing: &str) -> (TokenStream, Option<Standard>) {
        let span = function.span();
        let private = self.options.private_at(span);
        let (_, arguments) = split_arguments(function);
        let name = &function.path.segments[function.path.segments.len() - 1].ident;
        let twin = twin_name(name);
        if let Some((original, methods)) = standard_trait(&function.path) {
            let ty = function.qself.as_ref().map_or(quote!(_), |qself| qself.ty.to_token_stream());
            let standard = Standard {
                written: function.clone(),
                judge: quote_spanned!(span=> #private::Standard),
                function: quote!(<_ as ::core::#original>::#name),
                instance: quote!(()),
            };
            // The twins of `into` and `try_into` take the trait's argument themselves.
            let target = name_of(name).ends_with("into").then(|| trait_arguments(&function.path));
            let target = target.map(|target| quote!(::<#target>));
            return (
                quote_spanned!(span=> <#ty as #private::library::#methods>::#twin #target),
                Some(standard),
            );
        }
        if let Some(number) = self.number_owner(function) {
            let methods = super::numbers::methods_with(&number, &name_of(name));
            return (quote_spanned!(span=> <#number as #private::library::#methods>::#twin), None);
        }
        if is_associated(&function.qself, &function.path) {
            self.called.push(Called::Twin(twin.clone()));
            let mut renamed = function.clone();
            renamed.path.segments.last_mut().into_iter().for_each(|last| last.ident = twin.clone());
            return (renamed.into_token_stream(), None);
        }
        let device = quote_spanned!(span=> __callee::__device #arguments);
        let Some((stand_in, original, instance)) = standard_function(&function.path) else {
            if missing == "UnmarkedFunction" && super::seen::is_marked(name) {
                let (bare, _) = split_arguments(function);
                return (quote_spanned!(span=> <#bare>::__device #arguments), None);
            }
            let missing = Ident::new(missing, span);
            return (with_type_of(function, &quote_spanned!(span=> #private::#missing), device), None);
        };
        let stand_in = quote_spanned!(span=> #private::#stand_in);
        let standard = Standard {
            written: function.clone(),
            judge: with_type_of(function, &stand_in, quote_spanned!(span=> __callee::__ORIGIN)),
            instance: quote!(#original::<#instance>),
            function: original,
        };
        // The library also calls its stand-ins directly.
        (with_type_of(function, &stand_in, device), (!self.options.library).then_some(standard))
    }

    /// A path that is not called: a constant, a unit struct or variant, or a function.
    pub(super) fn named_value(&mut self, expr: &mut Expr) -> ExprKind {
        let Expr::Path(path) = &*expr else { unreachable!("the caller has matched a path") };
        if self.is_constant_name(path) {
            return self.constant(expr);
        }
        let is_new = |name: &&Ident| self.free_names.iter().all(|known| Name::of(known) != Name::of(name));
        self.free_names
            .extend(path.path.get_ident().filter(|_| path.qself.is_none()).filter(is_new).cloned());
        let (twin, standard) = self.twin_of(path, "NoFunction");
        let slot = self.slot(Probe::Callee, path.span());
        let origin = self.may_be_shadowed(path).then(|| self.slot(Probe::OriginOf(slot), path.span()));
        self.mark(expr, Mark::Named { slot, twin, standard, origin });
        ExprKind::Named(slot)
    }

    /// Whether the path's twin is looked up apart from its function.
    pub(super) fn may_be_shadowed(&self, path: &ExprPath) -> bool {
        !self.options.library && !is_associated(&path.qself, &path.path)
    }

    pub(super) fn is_constant_name(&self, path: &ExprPath) -> bool {
        is_capital(&last_name(&path.path))
            || self.context.constants.iter().any(|name| path.path.is_ident(name))
    }
}
