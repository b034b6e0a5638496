//! `println!` and its kin. Only the arguments are looked for here: rustc checks and applies the format string.

use syn::{Expr, Ident, LitStr, Macro};

use super::desugar::{arguments, template_of};

/// A print without the expressions of its arguments.
#[derive(Clone)]
pub struct Message {
    pub template: LitStr,
    pub to_stderr: bool,
    /// Those that are given, and then those that the template captures. Each may have a name.
    pub arguments: Vec<(Option<Ident>, Role)>,
}

#[derive(Clone)]
pub enum Role {
    /// A string literal, which stays on the host.
    Text(LitStr),
    Value,
    /// A value that is used as a width or precision.
    Count,
}

/// A print, and the expressions of its arguments that are not text.
pub fn parse(call: &Macro, name: &str) -> syn::Result<(Message, Vec<Expr>)> {
    let mut given = arguments(call)?.into_iter();
    let (text, span) = match given.next() {
        Some(first) => template_of(&first).map(|template| (template.value(), template.span()))?,
        None => (String::new(), call.delimiter.span().join()),
    };
    let mut all: Vec<_> = given.map(split_name).map(|(name, value)| (name, value, Role::Value)).collect();
    for (wanted, is_count) in uses(&text) {
        let known = wanted.parse().ok().or_else(|| {
            all.iter().position(|(name, ..)| name.as_ref().is_some_and(|name| super::name_of(name) == wanted))
        });
        if known.is_none() {
            // A keyword can only be the name of a variable that was declared raw.
            let captured =
                [wanted.clone(), format!("r#{wanted}")].map(|it| LitStr::new(&it, span).parse::<Ident>());
            let name = captured.into_iter().find_map(Result::ok).ok_or_else(|| {
                syn::Error::new(span, format!("`{wanted}` is not a variable; pass the value as an argument"))
            })?;
            all.push((Some(name.clone()), syn::parse_quote!(#name), Role::Value));
        }
        let index = known.unwrap_or_else(|| all.len() - 1);
        if is_count && let Some((.., role)) = all.get_mut(index) {
            *role = Role::Count;
        }
    }
    let (mut arguments, mut values) = (Vec::new(), Vec::new());
    for (name, value, role) in all {
        match template_of(&value) {
            Ok(text) => arguments.push((name, Role::Text(text.clone()))),
            Err(_) => {
                arguments.push((name, role));
                values.push(value);
            }
        }
    }
    let template = LitStr::new(&(text + if name.ends_with("ln") { "\n" } else { "" }), span);
    Ok((Message { template, to_stderr: name.starts_with('e'), arguments }, values))
}

fn split_name(argument: Expr) -> (Option<Ident>, Expr) {
    match &argument {
        Expr::Assign(assign) if let Expr::Path(name) = &*assign.left => {
            (name.path.get_ident().cloned(), (*assign.right).clone())
        }
        _ => (None, argument),
    }
}

/// The name or position of each argument that a format string uses, and whether that is as a width or precision.
fn uses(template: &str) -> Vec<(String, bool)> {
    let (mut found, mut positions, mut rest) = (Vec::new(), 0usize.., template);
    let mut next = || positions.next().unwrap_or_default().to_string();
    while let Some((_, inside)) = rest.split_once('{') {
        if let Some(after) = inside.strip_prefix('{') {
            rest = after;
            continue;
        }
        let (name, mut options) = inside.split_at(inside.find([':', '}']).unwrap_or(0));
        // Any character can be the fill, even a brace.
        if let Some(after) = options.strip_prefix(':')
            && let Some((at, '<' | '^' | '>')) = after.char_indices().nth(1)
        {
            options = &after[at..];
        }
        (options, rest) = options.split_once('}').unwrap_or_default();
        for before in options.split_inclusive('$').filter_map(|part| part.strip_suffix('$')) {
            let word = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
            // A zero in front of it is the flag for padding.
            found.push((word.strip_prefix('0').filter(|name| !name.is_empty()).unwrap_or(word).into(), true));
        }
        found.extend(options.contains(".*").then(|| (next(), true)));
        found.push((if name.trim().is_empty() { next() } else { name.trim().into() }, false));
    }
    found
}
