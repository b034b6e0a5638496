//! Notes that the parser leaves in the syntax for the generators.

use isokern_ir::tree::Slot;
use proc_macro2::TokenStream;
use syn::spanned::Spanned;
use syn::{Expr, ExprParen, parse_quote};

use super::operands::Ordered;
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
    /// A path that may be a constant or a function, with what would be that function's twin.
    Named { slot: Slot, twin: TokenStream, standard: Option<Standard>, origin: Option<Slot> },
    /// A twin that may be a standard function's, and takes this many arguments.
    Standard(Standard, usize),
    /// The twin of a free function with this path and number of arguments. The types of both go into the slot.
    Free(Slot, syn::ExprPath, usize),
    /// A call of a constructor or function, with a call of its twin.
    Apply { slot: Slot, twin: TokenStream },
    /// A call that now goes to a twin.
    Call(Slot),
    /// The call that stands for Rust's search for this method.
    Lookup(Method),
    /// A unary, binary, updating or indexing operator.
    Operator(Slot),
    /// An updating operator whose sides must keep their order.
    Update(Slot, Ordered),
    /// A borrowed value that rustc may promote to a constant.
    Promoted,
    /// A place outside the closure that uses it. Its type goes into the slot.
    Captured(Slot),
    /// A `for` over what may be a thread's own elements.
    InRuns,
    /// What a macro of the standard library with this name became.
    Macro(syn::Ident),
    /// A closure, with the slots of its parameters and result.
    Closure(Vec<Slot>, Option<Slot>),
    /// A value that is matched against patterns with these paths.
    Matched(Vec<Question>),
    /// A tuple of the values of a failure, with the text around them.
    Fail(Vec<String>),
    /// A tuple of the values of a print. References to them go into the slot.
    Print(Slot, Message),
}

/// A method as it is called.
#[derive(Clone)]
pub struct Method {
    pub name: syn::Ident,
    pub arity: usize,
}

/// What a body looks up by name.
#[derive(Clone)]
pub enum Called {
    Twin(syn::Ident),
    Method(Method),
}

/// A path that reads like a function of the standard library. rustc must agree, unless it is a marked function.
#[derive(Clone)]
pub struct Standard {
    pub written: syn::ExprPath,
    /// A `Standard` or a `Marked`, by which twin was found.
    pub judge: TokenStream,
    /// The standard function.
    pub function: TokenStream,
    /// The same with generic arguments, for where nothing else would infer them.
    pub instance: TokenStream,
}

/// A path in a pattern, whose meaning goes into the slot.
#[derive(Clone)]
pub struct Question {
    pub slot: Slot,
    pub value: Expr,
    pub is_constructor: bool,
    /// A pattern for the whole value that binds the part which the path is matched against.
    pub finder: Option<syn::Pat>,
}

/// How a slot's fact is found.
#[derive(Clone, Copy)]
pub enum Probe {
    Depth,
    Number,
    Constant,
    Callee,
    /// A callee or a constructor, which an unmarked function may shadow or not.
    Applied {
        may_be_shadowed: bool,
    },
    /// The type that the constructor in another slot makes.
    MadeBy(Slot),
    /// Whether the function in the slot is the one whose twin was found.
    Origin,
    /// The same for a path that is not called, whose twin is in another slot.
    OriginOf(Slot),
    /// The variant that a constructor makes.
    Constructor,
    /// Whether using a value moves it.
    Moves,
    /// Whether both operands in another slot are primitives.
    Primitives(Slot),
    /// How `?` converts its operand's error to that of the result in another slot.
    Conversion(Slot),
    /// The `next` of a user's type that a `for` goes over, which must be marked.
    Iterable,
    /// The same for the struct that is built in another slot, if it has one.
    Next(Slot),
    /// The same for what the constructor in another slot makes.
    NextOfMade(Slot),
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
        match self {
            Self::RecordIn(slot) | Self::KnownType(slot) | Self::IndexMut(slot) => Some(slot),
            Self::MadeBy(slot) | Self::Primitives(slot) | Self::Next(slot) | Self::NextOfMade(slot) => {
                Some(slot)
            }
            _ => None,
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
