//! Variables and labels, and which of them a name means.

use std::collections::BTreeSet;

use isokern_ir::tree::{Variable, VariableId};
use proc_macro2::Span;
use syn::{Expr, Ident, Item, UseTree};

use super::{Parser, name_of};

/// A name as rustc compares it: two from different expansions of a `macro_rules!` differ.
#[derive(Clone, PartialEq)]
pub(super) struct Name {
    pub text: String,
    expansion: String,
}

impl Name {
    pub fn of(ident: &Ident) -> Self {
        // Stable Rust compares spans only through their debug text. At one position, only the hygiene differs.
        let expansion = format!("{:?}", Span::call_site().resolved_at(ident.span()));
        Self { text: name_of(ident), expansion }
    }
}

/// Something in scope.
pub(super) enum Entry {
    Variable(Name, VariableId),
    /// An item of a block, which hides the variables outside that block.
    Item(String),
}

impl Parser {
    pub(super) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.len();
        let parsed = parse(self);
        self.scope.truncate(depth);
        parsed
    }

    pub(super) fn declare(&mut self, ident: &Ident, mutable: bool) -> VariableId {
        let variable = self.variables.len();
        self.variables.push(Variable { name: name_of(ident), mutable });
        self.scope.push(Entry::Variable(Name::of(ident), variable));
        variable
    }

    pub(super) fn declare_item(&mut self, item: &Item) {
        match item {
            Item::Const(syn::ItemConst { ident, .. })
            | Item::Static(syn::ItemStatic { ident, .. })
            | Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. })
            | Item::Struct(syn::ItemStruct {
                ident,
                fields: syn::Fields::Unit | syn::Fields::Unnamed(_),
                ..
            }) => self.scope.push(Entry::Item(name_of(ident))),
            Item::Use(import) => self.declare_import(&import.tree),
            _ => {}
        }
    }

    fn declare_import(&mut self, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.declare_import(&path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|item| self.declare_import(item)),
            UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { rename: ident, .. }) => {
                self.scope.push(Entry::Item(name_of(ident)));
            }
            UseTree::Glob(_) => {}
        }
    }

    /// What a name means among the entries from `first` on.
    pub(super) fn look_up(&self, ident: &Ident, first: usize) -> Option<&Entry> {
        let wanted = Name::of(ident);
        self.scope[first..].iter().rev().find(|entry| match entry {
            Entry::Variable(name, _) => *name == wanted,
            Entry::Item(name) => *name == wanted.text,
        })
    }

    /// The variable that `expr` names.
    pub(super) fn variable(&self, expr: &Expr) -> Option<VariableId> {
        let Expr::Path(syn::ExprPath { qself: None, path, .. }) = expr else { return None };
        match self.look_up(path.get_ident()?, 0)? {
            Entry::Variable(_, variable) => Some(*variable),
            Entry::Item(_) => None,
        }
    }

    /// Notes a use of a variable, which the enclosing closures then capture.
    pub(super) fn capture(&mut self, variable: VariableId) {
        for frame in &mut self.frames {
            if variable < frame.first_variable && !frame.captures.contains(&variable) {
                frame.captures.push(variable);
            }
        }
    }

    /// Whether `expr` is a variable from outside the current closure, or a field of one.
    pub(super) fn is_captured(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::Paren(syn::ExprParen { expr: inner, .. })
            | Expr::Group(syn::ExprGroup { expr: inner, .. }) => self.is_captured(inner),
            _ => self
                .variable(expr)
                .zip(self.frames.last())
                .is_some_and(|(it, frame)| it < frame.first_variable),
        }
    }
}

fn has_glob(tree: &UseTree) -> bool {
    match tree {
        UseTree::Path(path) => has_glob(&path.tree),
        UseTree::Group(group) => group.items.iter().any(has_glob),
        UseTree::Glob(_) => true,
        UseTree::Name(_) | UseTree::Rename(_) => false,
    }
}

/// A block's `use path::*` may hide the outer variables that it names. This adds a second glob with those names, so
/// that rustc then finds them ambiguous.
pub(super) fn guard_from_globs<'a>(block: &mut syn::Block, variables: impl Iterator<Item = &'a Ident>) {
    let globs = Vec::from_iter(block.stmts.iter().filter(
        |statement| matches!(statement, syn::Stmt::Item(Item::Use(import)) if has_glob(&import.tree)),
    ));
    if globs.is_empty() {
        return;
    }
    let names = BTreeSet::from_iter(variables.filter(|name| *name != "self"));
    let names = Vec::from_iter(names);
    let guard = syn::parse_quote! {
        #[allow(unused, non_snake_case, clippy::all, clippy::pedantic)]
        const _: () = {
            mod hidden_variables { #(pub fn #names() {})* }
            use hidden_variables::*;
            #(#globs)*
            #(let _ = #names;)*
        };
    };
    block.stmts.insert(0, guard);
}
