//! What the syntax of an operand shows: whether it is constant, and whether its order can matter.

use syn::visit::{self, Visit};
use syn::{Expr, UnOp};

use super::path::is_capital;
use super::{Parser, last_name};

/// What `place op= value` works out before or after its value. Rust takes the value first only for two primitives.
#[derive(Clone, Copy, PartialEq)]
pub enum Ordered {
    /// The indices and calls that the place is made of.
    Operands,
    /// The whole place, as the value changes the reference that it starts from.
    Place,
}

/// The place that this one is part of or points to, and the index that picks it.
pub fn outer_place(place: &mut Expr) -> Option<(&mut Expr, Option<&mut Expr>)> {
    match place {
        Expr::Index(indexing) => Some((&mut indexing.expr, Some(&mut indexing.index))),
        Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Paren(syn::ExprParen { expr: inner, .. })
        | Expr::Group(syn::ExprGroup { expr: inner, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: inner, .. }) => Some((inner, None)),
        _ => None,
    }
}

/// The expression that a place starts from, and the indices on the way.
fn parts(mut place: Expr, indices: &mut Vec<Expr>) -> Expr {
    let Some((outer, index)) = outer_place(&mut place) else { return place };
    indices.extend(index.cloned());
    parts(outer.clone(), indices)
}

/// Whether `test` holds for an expression or any inside it.
fn any_inside(expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    struct Search<F>(F, bool);
    impl<F: Fn(&Expr) -> bool> Visit<'_> for Search<F> {
        fn visit_expr(&mut self, expr: &Expr) {
            self.1 |= self.0(expr);
            visit::visit_expr(self, expr);
        }
    }
    let mut search = Search(test, false);
    search.visit_expr(expr);
    search.1
}

/// Whether a node only combines the values inside it.
fn only_computes(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(binary) => !super::expr::is_update(binary.op),
        Expr::Reference(borrow) => borrow.mutability.is_none(),
        Expr::Lit(_) | Expr::Path(_) | Expr::Paren(_) | Expr::Group(_) | Expr::Cast(_) | Expr::Unary(_) => {
            true
        }
        Expr::Array(_) | Expr::Repeat(_) | Expr::Tuple(_) | Expr::Struct(_) | Expr::Range(_) => true,
        Expr::Field(_) | Expr::Index(_) => true,
        _ => false,
    }
}

impl Parser {
    /// What must keep its order in `place op= value`, if the order can matter at all.
    pub(super) fn ordered(&self, place: &Expr, value: &Expr) -> Option<Ordered> {
        let mut operands = Vec::new();
        let root = parts(place.clone(), &mut operands);
        if !matches!(root, Expr::Path(_)) {
            operands.push(root);
        } else if *place != root && any_inside(value, |it| matches!(it, Expr::Assign(it) if *it.left == root))
        {
            return Some(Ordered::Place);
        }
        let acts = |expr: &Expr| any_inside(expr, |part| !only_computes(part));
        let can_change = |expr: &Expr| {
            any_inside(expr, |part| match part {
                Expr::Field(_) | Expr::Index(_) | Expr::Unary(_) => true,
                _ => self.variable(part).is_some_and(|variable| self.variables[variable].mutable),
            })
        };
        let matters = operands.iter().any(acts) || (acts(value) && operands.iter().any(can_change));
        matters.then_some(Ordered::Operands)
    }

    /// Whether rustc may give a borrow of this value a static lifetime. Its operators then stay as they are.
    pub(super) fn may_be_promoted(&self, value: &Expr) -> bool {
        !any_inside(value, |part| match part {
            Expr::Call(call) => !matches!(&*call.func, Expr::Path(it) if is_capital(&last_name(&it.path))),
            Expr::Const(_) | Expr::Block(_) => false,
            _ => !only_computes(part) || self.variable(part).is_some(),
        })
    }
}

/// The value that a place is part of. What a reference points to is no part of it.
pub(super) fn root_of(place: &mut Expr) -> &mut Expr {
    if matches!(place, Expr::Unary(_)) || outer_place(place).is_none() {
        return place;
    }
    root_of(outer_place(place).expect("it has just been found").0)
}
