//! From Rust syntax to the untyped tree.

mod call;
mod closure;
pub mod control;
mod desugar;
mod expr;
pub mod marks;
pub mod numbers;
pub mod operands;
pub mod options;
pub mod path;
mod pattern;
pub mod print;
mod scope;
pub mod seen;

use isokern_ir::Position;
use isokern_ir::tree::{self, Builtin, Callable, ExprKind, Slot, Target, Tree, VariableId};
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::Visit;

use marks::{Mark, Probe, Question};
use options::Options;

/// A function to describe.
pub struct Function {
    pub name: syn::Ident,
    /// One for each parameter; a receiver is the identifier `self`.
    pub patterns: Vec<syn::Pat>,
    pub body: Body,
    pub track_caller: bool,
    pub never_inline: bool,
    pub context: Context,
}

/// What the item around a function means for the names in it.
#[derive(Clone)]
pub struct Context {
    /// How a call to the function itself would be written.
    pub itself: Itself,
    /// Whether there are type parameters.
    pub generic: bool,
    /// The const parameters.
    pub constants: Vec<syn::Ident>,
    /// `Self`, if that is a number.
    pub primitive: Option<syn::Ident>,
}

impl Context {
    pub fn new(itself: Itself) -> Self {
        Self { itself, generic: false, constants: Vec::new(), primitive: None }
    }

    /// The context inside an `impl` block.
    pub fn of_impl(block: &syn::ItemImpl) -> Self {
        let itself = if block.trait_.is_some() { Itself::Unknown } else { Itself::Inherent };
        Self { primitive: numbers::primitive(&block.self_ty), ..Self::new(itself) }.with(&block.generics)
    }

    pub fn with(mut self, generics: &syn::Generics) -> Self {
        self.generic |= generics.type_params().next().is_some();
        self.constants.extend(generics.const_params().map(|param| param.ident.clone()));
        self
    }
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
    /// The twins of methods and associated functions that it calls.
    pub called: Vec<marks::Called>,
    /// The names without a capital that it uses as values, but does not declare.
    pub free_names: Vec<syn::Ident>,
}

/// A function or closure that is being parsed.
struct Frame {
    /// Variables below this one belong to enclosing frames.
    first_variable: VariableId,
    captures: Vec<VariableId>,
    /// Enclosing loops (`true`) and labelled blocks.
    targets: Vec<(Option<scope::Name>, Target, bool)>,
    /// The slot that is tied to the result's type.
    result: Option<Slot>,
}

struct Parser {
    options: Options,
    name: syn::Ident,
    context: Context,
    variables: Vec<tree::Variable>,
    /// What is in scope, innermost last.
    scope: Vec<scope::Entry>,
    /// Each use of a variable so far.
    uses: Vec<(VariableId, syn::Ident)>,
    frames: Vec<Frame>,
    closures: Vec<tree::Closure>,
    targets: Target,
    marks: Vec<Mark>,
    probes: Vec<(Probe, Span)>,
    /// The paths of patterns, until the matched value takes them.
    questions: Vec<Question>,
    called: Vec<marks::Called>,
    free_names: Vec<syn::Ident>,
}

pub fn function(options: &Options, function: Function) -> syn::Result<Parsed> {
    let Function { name, mut patterns, body, track_caller, never_inline, context } = function;
    if let Body::Code(code) = &body {
        refuse_cfg(|search| search.visit_expr(code))?;
    }
    let span = name.span();
    let mut parser = Parser {
        options: options.clone(),
        name,
        context,
        uses: Vec::new(),
        called: Vec::new(),
        free_names: Vec::new(),
        variables: Vec::new(),
        scope: Vec::new(),
        frames: Vec::new(),
        closures: Vec::new(),
        targets: 0,
        marks: Vec::new(),
        probes: Vec::new(),
        questions: Vec::new(),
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
    Ok(Parsed {
        tree,
        patterns,
        body: syntax,
        marks: parser.marks,
        probes: parser.probes,
        called: parser.called,
        free_names: parser.free_names,
    })
}

/// Finds a `#[cfg]` outside nested items.
pub struct CfgSearch(Option<syn::Attribute>);

impl Visit<'_> for CfgSearch {
    fn visit_item(&mut self, _: &syn::Item) {}

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        let names_cfg =
            |list: &syn::MetaList| list.tokens.clone().into_iter().any(|it| it.to_string() == "cfg");
        let path = attribute.path();
        if path.is_ident("cfg")
            || (path.is_ident("cfg_attr") && attribute.meta.require_list().is_ok_and(names_cfg))
        {
            self.0.get_or_insert_with(|| attribute.clone());
        }
    }
}

/// An attribute macro sees code before rustc has taken out what `#[cfg]` excludes.
pub fn refuse_cfg(visit: impl FnOnce(&mut CfgSearch)) -> syn::Result<()> {
    let mut search = CfgSearch(None);
    visit(&mut search);
    search.0.map_or(Ok(()), |found| unsupported(&found, "kernels cannot hold `#[cfg]`; use `if cfg!(..)`"))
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
}

pub fn name_of(ident: &syn::Ident) -> String {
    syn::ext::IdentExt::unraw(ident).to_string()
}

fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| name_of(&segment.ident)).unwrap_or_default()
}

fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name_of(name),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}
