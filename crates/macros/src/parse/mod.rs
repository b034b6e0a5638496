//! From Rust syntax to the untyped tree.

pub mod call;
pub mod control;
mod desugar;
mod expr;
pub mod marks;
pub mod options;
mod pattern;
pub mod print;

use isokern_ir::Position;
use isokern_ir::tree::{self, Builtin, Callable, ExprKind, Slot, Target, Tree, VariableId};
use proc_macro2::Span;
use syn::spanned::Spanned;

use marks::{Mark, Probe};

/// A function to describe.
pub struct Function {
    pub name: syn::Ident,
    /// One for each parameter; a receiver is the identifier `self`.
    pub patterns: Vec<syn::Pat>,
    pub body: Body,
    pub track_caller: bool,
    pub never_inline: bool,
    /// How a call to the function itself would be written.
    pub itself: Itself,
}

pub enum Body {
    Code(Box<syn::Expr>),
    Builtin(Builtin),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Itself {
    /// `name(..)`.
    Free,
    /// `self.name(..)` or `Self::name(..)`.
    Inherent,
    /// Only rustc could tell.
    Unknown,
}

/// A function's tree, and its syntax with marks for the generators.
pub struct Parsed {
    pub tree: Tree,
    pub patterns: Vec<syn::Pat>,
    pub body: Option<syn::Expr>,
    pub marks: Vec<Mark>,
    /// How to get each slot's fact. The first slots are the parameters', and then the result's.
    pub probes: Vec<(Probe, Span)>,
}

/// A function or closure that is being parsed.
struct Frame {
    /// Variables below this one belong to enclosing frames.
    first_variable: VariableId,
    captures: Vec<VariableId>,
    /// Enclosing loops (`true`) and labelled blocks.
    targets: Vec<(Option<String>, Target, bool)>,
    /// The slot that is tied to the result's type.
    result: Option<Slot>,
}

struct Parser {
    name: syn::Ident,
    itself: Itself,
    variables: Vec<tree::Variable>,
    /// The variables in scope, innermost last.
    scope: Vec<VariableId>,
    frames: Vec<Frame>,
    closures: Vec<tree::Closure>,
    targets: Target,
    marks: Vec<Mark>,
    probes: Vec<(Probe, Span)>,
    /// Constants of patterns, until an expression near them takes them.
    pattern_constants: Vec<(Slot, syn::Expr)>,
}

pub fn function(function: Function) -> syn::Result<Parsed> {
    let Function { name, mut patterns, body, track_caller, never_inline, itself } = function;
    let span = name.span();
    let mut parser = Parser {
        name,
        itself,
        variables: Vec::new(),
        scope: Vec::new(),
        frames: Vec::new(),
        closures: Vec::new(),
        targets: 0,
        marks: Vec::new(),
        probes: Vec::new(),
        pattern_constants: Vec::new(),
    };
    let mut params = Vec::new();
    for pattern in &mut patterns {
        params.push((parser.irrefutable(pattern)?, Some(parser.slot(Probe::Depth, span))));
    }
    let result = parser.slot(Probe::Depth, span);
    parser.frames.push(Frame { first_variable: 0, captures: vec![], targets: vec![], result: Some(result) });
    let (body, syntax) = match body {
        Body::Code(mut code) => (parser.expr(&mut code)?, Some(*code)),
        Body::Builtin(builtin) => {
            let kind = ExprKind::Builtin(builtin, parser.slot(Probe::KnownType(result), span));
            (tree::Expr { kind, at: position(span) }, None)
        }
    };
    let tree = Tree {
        name: syn::ext::IdentExt::unraw(&parser.name).to_string(),
        function: Callable { params, result: Some(result), body },
        closures: parser.closures,
        variables: parser.variables,
        track_caller,
        never_inline,
    };
    Ok(Parsed { tree, patterns, body: syntax, marks: parser.marks, probes: parser.probes })
}

fn position(span: Span) -> Position {
    let start = span.start();
    Position { line: start.line as u32, column: start.column as u32 + 1 }
}

fn unsupported<T>(construct: &impl quote::ToTokens, advice: &str) -> syn::Result<T> {
    Err(syn::Error::new_spanned(construct, advice))
}

impl Parser {
    fn slot(&mut self, probe: Probe, span: Span) -> Slot {
        self.probes.push((probe, span));
        self.probes.len() - 1
    }

    fn mark(&mut self, expr: &mut syn::Expr, mark: Mark) {
        marks::attach(expr, self.marks.len());
        self.marks.push(mark);
    }

    /// Opens a slot and marks `expr` with it.
    fn probe(&mut self, expr: &mut syn::Expr, probe: Probe, mark: fn(Slot) -> Mark) -> Slot {
        let slot = self.slot(probe, expr.span());
        self.mark(expr, mark(slot));
        slot
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("expressions are parsed inside a function")
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.len();
        let parsed = parse(self);
        self.scope.truncate(depth);
        parsed
    }

    /// The variable that `expr` names, which the enclosing closures then capture.
    fn variable(&mut self, expr: &syn::Expr) -> Option<VariableId> {
        let syn::Expr::Path(syn::ExprPath { qself: None, path, .. }) = expr else { return None };
        let name = name_of(path.get_ident()?);
        let variable = *self.scope.iter().rev().find(|&&variable| self.variables[variable].name == name)?;
        for frame in &mut self.frames {
            if variable < frame.first_variable && !frame.captures.contains(&variable) {
                frame.captures.push(variable);
            }
        }
        Some(variable)
    }
}

fn name_of(ident: &syn::Ident) -> String {
    syn::ext::IdentExt::unraw(ident).to_string()
}

fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| name_of(&segment.ident)).unwrap_or_default()
}

/// A macro cannot resolve names, so it goes by Rust's conventions of letter case.
#[derive(Clone, Copy, PartialEq)]
enum Case {
    /// A variable, function or module.
    Lower,
    /// A type or variant.
    Camel,
    /// A constant, or a very short type or variant.
    Upper,
}

fn case_of(name: &str) -> Case {
    match name.trim_start_matches('_').chars().next() {
        Some(first) if first.is_uppercase() && name.chars().any(char::is_lowercase) => Case::Camel,
        Some(first) if first.is_uppercase() => Case::Upper,
        _ => Case::Lower,
    }
}

fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name_of(name),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}
