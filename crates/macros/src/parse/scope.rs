//! Variables and labels, and which of them a name means.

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
            UseTree::Glob(_) => self.globs.push(self.variables.len()),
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

    /// Whether a `use path::*` in an inner block could hide this variable.
    pub(super) fn may_be_hidden(&self, variable: VariableId) -> bool {
        self.globs.iter().any(|&first_inside| variable < first_inside)
    }
}
