//! `closure!`: a closure of the host's, as a function of the values that it captures and of its arguments.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, ExprClosure, Ident, Pat, ReturnType, Token, parse_quote};

use super::{advice, cpu, describe};
use crate::hidden;
use crate::parse::options::Options;
use crate::parse::{self, Body, Context, Itself, Parsed};

fn read(input: ParseStream) -> syn::Result<(Options, ExprClosure)> {
    let root = input.parse::<proc_macro2::TokenTree>()?;
    input.parse::<Token![,]>()?;
    let mut expr = input.parse()?;
    while let Expr::Group(group) = expr {
        expr = *group.expr;
    }
    match expr {
        Expr::Closure(closure) if closure.asyncness.is_none() => {
            Ok((Options::with_root(root.into())?, closure))
        }
        other => Err(syn::Error::new_spanned(other, "write a closure here, such as `|x: f32| 2.0 * x`")),
    }
}

fn parse(options: &Options, captured: &[Ident], patterns: &[&Pat], body: &Expr) -> syn::Result<Parsed> {
    let function = parse::Function {
        name: Ident::new("closure", proc_macro2::Span::call_site()),
        patterns: vec![parse_quote!((#(#captured,)*)), parse_quote!((#(#patterns,)*))],
        body: Body::Code(Box::new(body.clone())),
        track_caller: false,
        never_inline: false,
        // The function around it may be.
        context: Context { generic: true, ..Context::new(Itself::Unknown) },
    };
    parse::function(options, function)
}

pub fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let (options, ExprClosure { inputs, output, body, .. }) = read.parse2(input)?;
    let mut patterns = Vec::new();
    let mut types = Vec::new();
    for input in &inputs {
        let Pat::Type(typed) = input else {
            return Err(syn::Error::new_spanned(
                input,
                "give this parameter its type, such as `f32` or `&mut f32`",
            ));
        };
        patterns.push(&*typed.pat);
        types.push(&typed.ty);
    }
    let captured = parse(&options, &[], &patterns, &body)?.free_names;
    if let Some(this) = captured.iter().find(|name| *name == "self") {
        return Err(syn::Error::new_spanned(
            this,
            "copy what the closure needs of `self` into a variable first",
        ));
    }
    let parsed = parse(&options, &captured, &patterns, &body)?;

    let private = options.private();
    let advice = advice::callable(if options.library { &[] } else { &parsed.called });
    let result = if let ReturnType::Type(_, result) = &output { Some(&**result) } else { None };
    let description = describe::closure(&options, &parsed, result, true);
    let (rewritten, allowances) = (cpu::body(&options, &parsed), cpu::allowances());
    let [values, given] = ["values", "given"].map(|name| hidden(name, 0));
    let [captured_slot, arguments_slot] = [0, 1].map(describe::slot);
    Ok(quote! {{
        #advice
        let #values = (#(#captured,)*);
        let #captured_slot = #private::Slot::of(&#values);
        let #arguments_slot = #private::Slot::<(#(#types,)*)>::new();
        #allowances
        #[allow(clippy::all, clippy::pedantic)]
        let body = {
            #[inline(always)]
            move |#given, (#(#patterns,)*): (#(#types,)*)| #output {
                let (#(#captured,)*) = #private::tie(#captured_slot, #given);
                #rewritten
            }
        };
        #private::closure_of(#values, body, #description)
    }})
}
