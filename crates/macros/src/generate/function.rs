//! A marked function: its body for the CPU, and its twin.
//!
//! Kernels call the twin. It returns the function's result in a type that also names the function's
//! description, so rustc resolves callees and their generic arguments for both backends at once.

use isokern_ir::tree::Builtin;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::{Error, StrDeserializer};
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, FnArg, Pat, ReturnType, Signature, Type, Visibility, parse_quote};

use super::{advice, cpu, describe, inlining};
use crate::hidden;
use crate::parse::marks::Called;
use crate::parse::options::Options;
use crate::parse::{self, Body, Context, Parsed};

/// A function with a body, free or in a trait or `impl`.
pub struct Function<'a> {
    options: &'a Options,
    pub attrs: Vec<Attribute>,
    pub sig: Signature,
    block: Block,
    parsed: Parsed,
    /// Whether the library gave GPUs another body, which leaves this one to the CPU as it is.
    has_gpu_form: bool,
    generic: bool,
    /// What is wrong with the body. GPUs then get an empty one, so that callers have no errors of their own.
    error: Option<syn::Error>,
    /// Items that go into both the CPU's body and the twin.
    advice: TokenStream,
}

/// Makes a body plain Rust, for where it is emitted without being rewritten.
pub struct Plain;

impl VisitMut for Plain {
    fn visit_expr_for_loop_mut(&mut self, repeat: &mut syn::ExprForLoop) {
        // The parser has reported any error.
        let _ = parse::control::take_unroll(&mut repeat.attrs);
        visit_mut::visit_expr_for_loop_mut(self, repeat);
    }
}

fn take_attribute(attrs: &mut Vec<Attribute>, name: &str) -> Option<Attribute> {
    attrs.iter().position(|attribute| attribute.path().is_ident(name)).map(|index| attrs.remove(index))
}

fn builtin(attribute: &Attribute) -> syn::Result<Builtin> {
    let name = attribute.parse_args::<syn::Ident>()?.to_string();
    let reader = || -> StrDeserializer<Error> { name.as_str().into_deserializer() };
    let found = Builtin::deserialize(reader())
        .or_else(|_| Deserialize::deserialize(reader()).map(Builtin::Intrinsic));
    found.map_err(|error| syn::Error::new_spanned(attribute, error))
}

pub fn result_type(sig: &Signature) -> Type {
    match &sig.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) => (**ty).clone(),
    }
}

pub fn parameter_types(sig: &Signature) -> impl Iterator<Item = &Type> {
    sig.inputs.iter().map(|input| match input {
        FnArg::Receiver(receiver) => &*receiver.ty,
        FnArg::Typed(typed) => &*typed.ty,
    })
}

/// The signature of a twin, and the names of its parameters.
pub fn twin_signature(options: &Options, sig: &Signature, name: syn::Ident) -> (Signature, Vec<TokenStream>) {
    let (private, result) = (options.private(), result_type(sig));
    let (mut twin, names) = plain_signature(sig);
    twin.ident = name;
    twin.constness = None;
    let takes = sig.receiver().map(|receiver| &receiver.ty);
    twin.output = parse_quote!(-> #private::Twin<#result, impl #private::Describe, #takes>);
    (twin, names)
}

/// A signature with plain names for its patterns, and those names.
pub fn plain_signature(sig: &Signature) -> (Signature, Vec<TokenStream>) {
    let mut plain = sig.clone();
    let names = plain.inputs.iter_mut().enumerate().map(|(index, input)| match input {
        FnArg::Receiver(receiver) => {
            receiver.mutability = receiver.mutability.filter(|_| receiver.reference.is_some());
            let name = receiver.self_token;
            quote!(#name)
        }
        FnArg::Typed(typed) => {
            let name = hidden("argument", index);
            *typed.pat = parse_quote!(#name);
            quote!(#name)
        }
    });
    let names = names.collect();
    (plain, names)
}

/// The attributes of a twin, or of another hidden companion of a function.
pub fn companion_attributes(attrs: &[Attribute]) -> TokenStream {
    let kept = attrs
        .iter()
        .filter(|attribute| ["cfg", "track_caller"].iter().any(|name| attribute.path().is_ident(name)));
    quote!(#(#kept)* #[doc(hidden)] #[allow(non_snake_case, non_upper_case_globals, deprecated, clippy::all, clippy::pedantic)])
}

/// Takes the attribute with which the library gives GPUs another body.
fn take_gpu_form(options: &Options, attrs: &mut Vec<Attribute>) -> syn::Result<Option<Body>> {
    match (take_attribute(attrs, "builtin"), take_attribute(attrs, "on_gpu")) {
        (Some(attribute), _) | (_, Some(attribute)) if !options.library => Err(syn::Error::new_spanned(
            attribute,
            "a kernel has one body for all backends; this attribute is only for isokern's own library",
        )),
        (Some(attribute), _) => Ok(Some(Body::Builtin(builtin(&attribute)?))),
        (_, Some(attribute)) => Ok(Some(Body::Code(attribute.parse_args()?))),
        _ => Ok(None),
    }
}

/// What the parser needs to know of a function.
fn outline(attrs: &[Attribute], sig: &Signature, context: &Context, body: Body) -> parse::Function {
    let patterns = sig.inputs.iter().map(|input| match input {
        FnArg::Receiver(syn::Receiver { reference, mutability, self_token, .. }) => {
            Pat::Ident(syn::PatIdent {
                attrs: Vec::new(),
                by_ref: None,
                mutability: mutability.filter(|_| reference.is_none()),
                ident: syn::Ident::new("self", self_token.span),
                subpat: None,
            })
        }
        FnArg::Typed(typed) => (*typed.pat).clone(),
    });
    let is_never =
        |attribute: &Attribute| attribute.parse_args::<syn::Ident>().is_ok_and(|how| how == "never");
    parse::Function {
        name: sig.ident.clone(),
        patterns: patterns.collect(),
        body,
        track_caller: attrs.iter().any(|attribute| attribute.path().is_ident("track_caller")),
        never_inline: attrs
            .iter()
            .any(|attribute| attribute.path().is_ident("inline") && is_never(attribute)),
        context: context.clone(),
    }
}

impl<'a> Function<'a> {
    pub fn new(
        options: &'a Options,
        (attrs, sig, block): (&[Attribute], &Signature, &Block),
        context: Context,
    ) -> syn::Result<Self> {
        if sig.asyncness.is_some() || sig.unsafety.is_some() || sig.abi.is_some() {
            return Err(syn::Error::new_spanned(
                sig,
                "kernels cannot call `async`, `unsafe` or `extern` functions",
            ));
        }
        parse::refuse_cfg(|search| search.visit_signature(sig))?;
        let result = result_type(sig);
        if super::has_impl_trait(&result) && !matches!(result, Type::ImplTrait(_)) {
            return Err(syn::Error::new_spanned(
                result,
                "in kernels, `impl Trait` can only be the whole result",
            ));
        }
        let block = &super::module::with_marked_items(options, block);
        let mut attrs = attrs.to_vec();
        let mut context = context.with(&sig.generics);
        context.generic |= parameter_types(sig).any(super::has_impl_trait);
        let parse = |attrs: &[Attribute], body| parse::function(options, outline(attrs, sig, &context, body));
        let gpu_form = take_gpu_form(options, &mut attrs);
        let has_gpu_form = !matches!(gpu_form, Ok(None));
        let own_body =
            || Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: block.clone() });
        let parsed =
            gpu_form.and_then(|body| parse(&attrs, body.unwrap_or_else(|| Body::Code(own_body().into()))));
        let (parsed, error) = match parsed {
            Ok(parsed) => (parsed, None),
            Err(error) => (parse(&attrs, Body::Code(parse_quote!(())))?, Some(error)),
        };
        let mut block = block.clone();
        Plain.visit_block_mut(&mut block);
        Ok(Self {
            options,
            attrs,
            sig: sig.clone(),
            block,
            parsed,
            has_gpu_form: has_gpu_form || error.is_some(),
            generic: context.generic,
            error,
            advice: quote!(),
        })
    }

    /// The methods that it calls, and their twins.
    pub fn called(&self) -> &[Called] {
        if self.options.library { &[] } else { &self.parsed.called }
    }

    /// The same function with advice of its own, where no item around it can hold that.
    pub fn advising(self) -> Self {
        Self { advice: advice::callable(self.called()), ..self }
    }

    /// The name under which the CPU's body is emitted. A `const fn` must stay as it is written, and an
    /// extension must not hide the standard method.
    fn cpu_name(&self) -> syn::Ident {
        let name = &self.sig.ident;
        if self.sig.constness.is_some() || self.options.extension {
            format_ident!("__cpu_{}", name)
        } else {
            name.clone()
        }
    }

    /// The function for the CPU. It starts with the items in `inside`. Clippy gets the user's own text.
    pub fn for_cpu(&self, vis: &Visibility, inside: &TokenStream) -> TokenStream {
        let Self { attrs, sig, block, advice, .. } = self;
        let error = self.error.as_ref().map(syn::Error::to_compile_error);
        let mut plain = block.clone();
        plain.stmts.insert(0, syn::Stmt::Item(syn::Item::Verbatim(quote!(#error #inside))));
        let cpu_sig = Signature { ident: self.cpu_name(), constness: None, ..sig.clone() };
        let inline =
            (!attrs.iter().any(|attribute| attribute.path().is_ident("inline"))).then(inlining::attribute);
        let (kept, head) = match (sig.constness, self.options.extension) {
            (Some(_), _) => (quote!(#(#attrs)* #vis #sig #block), companion_attributes(attrs)),
            (None, true) => (quote!(), quote!(#(#attrs)* #[doc(hidden)])),
            (None, false) => (quote!(), quote!(#(#attrs)*)),
        };
        if self.has_gpu_form {
            return quote!(#kept #head #inline #vis #cpu_sig #plain);
        }
        let (rewritten, allowances) = (cpu::body(self.options, &self.parsed), cpu::allowances());
        let function = quote!(#head #allowances #inline #vis #cpu_sig { #advice #inside #rewritten });
        // An extension of every integer calls methods that only the twins have.
        if self.options.extension {
            return quote!(#kept #[allow(clippy::all)] #function);
        }
        quote!(#kept #[cfg(clippy)] #head #vis #cpu_sig #plain #[cfg(not(clippy))] #function)
    }

    /// The twin, called `name`. `owner` is the path in front of the function's own name.
    pub fn twin(&self, vis: &Visibility, name: syn::Ident, owner: &TokenStream) -> TokenStream {
        let private = self.options.private();
        let (sig, names) = twin_signature(self.options, &self.sig, name);
        let slots = (0..names.len()).map(describe::slot);
        let (function, turbofish) = (self.cpu_name(), super::turbofish(&self.sig.generics));
        let (attrs, describe) = (companion_attributes(&self.attrs), self.describer());
        let advice = &self.advice;
        quote! {
            #attrs #[inline(always)]
            #vis #sig {
                #advice
                #(let #slots = #private::Slot::of(&#names);)*
                #private::Twin::new(#owner #function #turbofish(#(#names),*), #describe)
            }
        }
    }

    /// An expression for the `Callee`, where no arguments are at hand.
    pub fn callee(&self) -> TokenStream {
        let private = self.options.private();
        let (slots, types) = ((0..self.sig.inputs.len()).map(describe::slot), parameter_types(&self.sig));
        let describe = self.describer();
        quote!({
            #(let #slots = #private::Slot::<#types>::new();)*
            #private::Slot::of(&#describe).to_callee()
        })
    }

    fn describer(&self) -> TokenStream {
        let free_result = self.has_gpu_form && self.parsed.body.is_some();
        let result = (!free_result).then(|| result_type(&self.sig));
        describe::closure(self.options, &self.parsed, result.as_ref(), self.generic)
    }
}
