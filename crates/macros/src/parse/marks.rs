//! Notes that the parser leaves in the syntax for the generators.

use isokern_ir::tree::Slot;
use syn::spanned::Spanned;
use syn::{Expr, ExprParen, parse_quote};

use super::print::Message;

/// What an expression is, where its syntax does not say.
#[derive(Clone)]
pub enum Mark {
    /// Its type goes into the slot.
    Typed(Slot),
    /// The same, for a value with this declared type.
    Declared(Slot, Box<syn::Type>),
    /// The host works it out.
    Constant(Slot),
    /// A path that now names a function's twin.
    Function(Slot),
    /// A call that now goes to a twin.
    Call(Slot),
    /// A unary, binary, updating or indexing operator.
    Operator(Slot),
    /// A closure, with the slots of its parameters and result.
    Closure(Vec<Slot>, Option<Slot>),
    /// A value that is matched against patterns with these constants.
    Matched(Vec<(Slot, Expr)>),
    /// A tuple of the values of a failure, with the text around them.
    Fail(Vec<String>),
    /// A tuple of the values of a print. References to them go into the slot.
    Print(Slot, Message),
}

/// How a slot's fact is found.
#[derive(Clone, Copy)]
pub enum Probe {
    Depth,
    Number,
    Constant,
    Callee,
    ArrayLen,
    /// The type of a record, which must be marked.
    Record,
    /// The same, from another slot.
    RecordIn(Slot),
    /// The type in another slot, if generic code can name it.
    KnownType(Slot),
    /// The implementation of the operator with this name.
    Operator(&'static str),
    /// The implementation of `IndexMut` for the operands in another slot.
    IndexMut(Slot),
    /// The format of the print with the numbered mark.
    Format(usize),
}

impl Probe {
    /// The slot whose type it reads, if that is not its own.
    pub fn borrowed(self) -> Option<Slot> {
        if let Self::RecordIn(slot) | Self::KnownType(slot) | Self::IndexMut(slot) = self {
            Some(slot)
        } else {
            None
        }
    }
}

pub(super) fn attach(expr: &mut Expr, mark: usize) {
    let span = expr.span();
    let inner = Box::new(std::mem::replace(expr, Expr::PLACEHOLDER));
    // An inner attribute is not printed, so it is lost if these tokens are parsed again. But around an outer
    // one syn would add parentheses, and give enclosing expressions the macro's position.
    let style = syn::AttrStyle::Inner(Default::default());
    let attribute = syn::Attribute { style, ..parse_quote!(#[isokern_mark(#mark)]) };
    *expr =
        Expr::Paren(ExprParen { attrs: vec![attribute], paren_token: syn::token::Paren(span), expr: inner });
}

/// Removes the outermost mark of `expr` and gives its number.
pub fn detach(expr: &mut Expr) -> Option<usize> {
    let Expr::Paren(paren) = expr else { return None };
    let attribute = paren.attrs.first().filter(|attribute| attribute.path().is_ident("isokern_mark"))?;
    let mark = attribute.parse_args::<syn::LitInt>().ok()?.base10_parse().ok()?;
    *expr = std::mem::replace(&mut paren.expr, Expr::PLACEHOLDER);
    Some(mark)
}
