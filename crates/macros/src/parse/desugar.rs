//! The macros of the standard library that kernels may use.

use quote::ToTokens;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Macro, Token, parse_quote_spanned};

use super::print::{self, Message};
use super::{last_name, unsupported};

pub enum Expansion {
    /// Ordinary syntax that means the same.
    Expr(Box<Expr>),
    /// Text with a value between each two pieces.
    Fail(Vec<String>, Vec<Expr>),
    /// Text with these values in it.
    Print(Message, Vec<Expr>),
    /// A value that the host works out.
    Constant,
}

pub fn expand(call: &Macro, library: bool) -> syn::Result<Expansion> {
    let name = last_name(&call.path);
    let span = call.path.span();
    let tokens = &call.tokens;
    let is_standard = match call.path.segments.iter().collect::<Vec<_>>().as_slice() {
        [_] => true,
        [root, _] => root.ident == "std" || root.ident == "core",
        _ => false,
    };
    let expr: Expr = match if is_standard { name.as_str() } else { "" } {
        "cfg" | "line" | "column" => return Ok(Expansion::Constant),
        "on_host" if library => return Ok(Expansion::Constant),
        "panic" => return failure(call, "explicit panic", false),
        "unreachable" => return failure(call, "entered unreachable code", true),
        "todo" | "unimplemented" => return failure(call, "not implemented", true),
        "matches" => call.parse_body_with(|input: ParseStream| {
            let (value, _) = (input.parse::<Expr>()?, input.parse::<Token![,]>()?);
            let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
            let guard =
                input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>()).transpose()?.into_iter();
            input.parse::<Option<Token![,]>>()?;
            Ok(parse_quote_spanned!(span=> match (#value) { #pattern #(if #guard)* => true, _ => false }))
        })?,
        "assert" | "assert_eq" | "assert_ne" => assertion(call, &name)?,
        "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
            let plain = syn::Ident::new(&name["debug_".len()..], span);
            parse_quote_spanned!(span=> if ::core::cfg!(debug_assertions) { ::core::#plain!(#tokens) })
        }
        "vec" | "format" => {
            return unsupported(call, "kernels cannot allocate; use an array, or pass in a buffer");
        }
        "print" | "println" | "eprint" | "eprintln" => {
            return print::parse(call, &name).map(|(message, values)| Expansion::Print(message, values));
        }
        "dbg" => return unsupported(call, "kernels cannot use `dbg!`; use `eprintln!`"),
        _ => return unsupported(call, "kernels cannot use this macro; call a `#[device]` function instead"),
    };
    Ok(Expansion::Expr(Box::new(expr)))
}

pub(super) fn arguments(call: &Macro) -> syn::Result<Vec<Expr>> {
    Ok(call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?.into_iter().collect())
}

/// The text of an expression, as part of a format string.
fn quoted(expr: &Expr) -> String {
    let text = expr.to_token_stream().to_string();
    let tight = [(" . ", "."), (" (", "("), (" [", "["), (" :: ", "::"), (" ,", ",")];
    let text = tight.iter().fold(text, |text, (loose, tight)| text.replace(loose, tight));
    text.replace('{', "{{").replace('}', "}}")
}

/// An assertion whose message shows both sides of a comparison.
fn assertion(call: &Macro, name: &str) -> syn::Result<Expr> {
    let (span, mut args) = (call.path.span(), arguments(call)?);
    let message = args.split_off(args.len().min(if name == "assert" { 1 } else { 2 }));
    let (left, op, right): (&Expr, BinOp, &Expr) = match (name, args.as_slice()) {
        ("assert_eq", [left, right]) => (left, parse_quote_spanned!(span=> ==), right),
        ("assert_ne", [left, right]) => (left, parse_quote_spanned!(span=> !=), right),
        ("assert", [Expr::Binary(test)]) if super::expr::is_comparison(test.op) => {
            (&test.left, test.op, &test.right)
        }
        ("assert", [condition]) if message.is_empty() => {
            let text = format!("assertion failed: {}", quoted(condition));
            return Ok(parse_quote_spanned!(span=> if (#condition) {} else { ::core::panic!(#text) }));
        }
        ("assert", [condition]) => {
            return Ok(
                parse_quote_spanned!(span=> if (#condition) {} else { ::core::panic!(#(#message),*) }),
            );
        }
        _ => return unsupported(call, "this assertion lacks an argument"),
    };
    let (text, values) = match message.split_first() {
        Some((template, values)) => (template_of(template)?.value(), values),
        None => (
            format!("assertion failed: {} {} {}", quoted(left), op.to_token_stream(), quoted(right)),
            &[][..],
        ),
    };
    let template = syn::LitStr::new(&format!("{text} (left: {{__left}}, right: {{__right}})"), span);
    Ok(parse_quote_spanned!(span=> match (&(#left), &(#right)) {
        (__left, __right) => if *__left #op *__right {} else { ::core::panic!(#template #(, #values)*) }
    }))
}

pub(super) fn template_of(expr: &Expr) -> syn::Result<&syn::LitStr> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(template), .. }) => Ok(template),
        Expr::Group(group) => template_of(&group.expr),
        _ => unsupported(expr, "a message in a kernel starts with a string literal"),
    }
}

/// Splits a format string at its placeholders, whose options are ignored.
fn failure(call: &Macro, default: &str, default_leads: bool) -> syn::Result<Expansion> {
    let args = arguments(call)?;
    let Some((template, args)) = args.split_first() else {
        return Ok(Expansion::Fail(vec![default.into()], vec![]));
    };
    let template = template_of(template)?;
    let (mut pieces, mut values, mut positions) = (Vec::new(), Vec::new(), 0..);
    let mut piece = if default_leads { format!("{default}: ") } else { String::new() };
    let text = template.value();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        if !matches!(character, '{' | '}') || characters.next_if_eq(&character).is_some() {
            piece.push(character);
            continue;
        }
        let placeholder: String = characters.by_ref().take_while(|&c| c != '}').collect();
        let name = placeholder.split(':').next().unwrap_or_default().trim();
        let index = if name.is_empty() { positions.next() } else { name.parse().ok() };
        let value = match index {
            Some(index) => args.get(index).map(|arg| named(arg).map_or(arg, |(_, value)| value).clone()),
            None => match args.iter().filter_map(named).find(|(key, _)| key == name) {
                Some((_, value)) => Some(value.clone()),
                None => syn::LitStr::new(name, template.span()).parse().ok(),
            },
        };
        let Some(value) = value else {
            return unsupported(template, "a placeholder of this message has no value");
        };
        if let Ok(text) = template_of(&value) {
            piece += &text.value();
        } else {
            pieces.push(std::mem::take(&mut piece));
            values.push(value);
        }
    }
    pieces.push(piece);
    Ok(Expansion::Fail(pieces, values))
}

fn named(arg: &Expr) -> Option<(String, &Expr)> {
    let Expr::Assign(assign) = arg else { return None };
    Some((assign.left.to_token_stream().to_string(), &assign.right))
}
