//! The body that the CPU runs: the user's code, with the operations whose meaning isokern fixes rewritten.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, UnOp};

use crate::parse::Parsed;
use crate::parse::marks::{self, Mark};
use crate::parse::options::Options;

/// Tokens, as syn could not parse all of it again: it takes `break 'a ::path` for a labelled block.
pub fn body(options: &Options, parsed: &Parsed) -> TokenStream {
    let mut body = parsed.body.clone();
    body.iter_mut()
        .for_each(|body| Rewriter { options, marks: &parsed.marks, promoted: false }.visit_expr_mut(body));
    let import = super::import_methods(options);
    quote!({ #import #body })
}

/// Lints that only the rewriting would set off.
pub fn allowances() -> syn::Attribute {
    syn::parse_quote!(#[allow(unused_parens, unused_braces, unreachable_code, irrefutable_let_patterns)])
}

struct Rewriter<'a> {
    options: &'a Options,
    marks: &'a [Mark],
    /// Whether this is inside a constant that rustc may promote, which it would not do after any rewriting.
    promoted: bool,
}

impl VisitMut for Rewriter<'_> {
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_expr_call_mut(&mut self, call: &mut syn::ExprCall) {
        visit_mut::visit_expr_call_mut(self, call);
        call.args.iter_mut().for_each(|argument| _ = inline_closure(argument));
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        visit_mut::visit_expr_method_call_mut(self, call);
        call.args.iter_mut().for_each(|argument| _ = inline_closure(argument));
    }

    fn visit_local_init_mut(&mut self, init: &mut syn::LocalInit) {
        visit_mut::visit_local_init_mut(self, init);
        // Stable Rust takes the attribute on an argument and at the end of a block, but not after `=`.
        if inline_closure(&mut init.expr) {
            let closure = &init.expr;
            *init.expr = Expr::Verbatim(quote_spanned!(closure.span()=> { #closure }));
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let Some(mark) = marks::detach(expr) else { return visit_mut::visit_expr_mut(self, expr) };
        let span = expr.span();
        let outer = self.promoted;
        self.promoted |= matches!(self.marks[mark], Mark::Promoted);
        self.visit_expr_mut(expr);
        self.promoted = outer;
        let private = self.options.private_at(span);
        let rewritten = match (&self.marks[mark], &*expr) {
            (Mark::Call(_), _) => quote_spanned!(span=> #expr.value()),
            (Mark::Named { twin, .. }, _) => {
                quote_spanned!(span=> (#twin).__device_value(#private::Slot::new(), || #expr))
            }
            (Mark::Fail(pieces), Expr::Tuple(values)) => {
                let values = values.elems.iter();
                quote_spanned!(span=> #private::fail(&[#(#pieces),*], &[#(#private::show(&(#values))),*]))
            }
            (Mark::InRuns, Expr::ForLoop(repeat)) => in_runs(&private, repeat),
            (Mark::Print(_, message), _) => super::print::statement(&private, message, expr, None),
            (Mark::Operator(_), _)
                if !self.promoted
                    && let Some(wrapped) = wrapping(&private, expr) =>
            {
                wrapped
            }
            (Mark::Update(_, ordered), Expr::Binary(update))
                if let Some(ordered) =
                    super::update::in_order(&private, update.clone(), *ordered, |last| {
                        wrapping(&private, last)
                    }) =>
            {
                ordered
            }
            _ => return,
        };
        *expr = Expr::Verbatim(rewritten);
    }
}

/// A `for` as a loop over runs, and one over the items of each. The user's `break` and `continue` mean the inner one.
fn in_runs(private: &TokenStream, repeat: &syn::ExprForLoop) -> TokenStream {
    let syn::ExprForLoop { attrs, label, pat, expr, body, .. } = repeat;
    let [runs, run, make, item, is_whole] =
        ["runs", "run", "make", "item", "is_whole"].map(|name| crate::hidden(name, 0));
    let some = quote!(::core::option::Option::Some);
    quote_spanned! {repeat.for_token.span=> (
        match #private::InRuns(#some(#expr)) {
            mut #runs => while let #some((mut #run, #make)) = #runs.__next_run() {
                let mut #is_whole = false;
                #(#attrs)* #label loop {
                    let #some(#item) = ::core::iter::Iterator::next(&mut #run) else { #is_whole = true; break };
                    let (#pat) = #make(#item);
                    let () = #body;
                }
                if !#is_whole { break }
            },
        }
    )}
}

/// Only code that is inlined into the kernel gets AVX and FMA. Says whether this is a closure.
fn inline_closure(expr: &mut Expr) -> bool {
    let Expr::Closure(closure) = expr else { return false };
    if !closure.attrs.iter().any(|attribute| attribute.path().is_ident("inline")) {
        closure.attrs.push(syn::parse_quote!(#[inline(always)]));
    }
    true
}

fn is_float(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => matches!(literal.lit, syn::Lit::Float(_)),
        Expr::Cast(cast) => {
            matches!(&*cast.ty, syn::Type::Path(ty) if ty.path.is_ident("f32") || ty.path.is_ident("f64"))
        }
        Expr::Paren(paren) => is_float(&paren.expr),
        Expr::Unary(unary) => is_float(&unary.expr),
        Expr::Binary(binary) => is_float(&binary.left) || is_float(&binary.right),
        _ => false,
    }
}

/// An operator that wraps if its operands are integers. The native operator stays in the code for all
/// other types, and so that rustc infers what it would have without the rewriting.
fn wrapping(private: &TokenStream, expr: &Expr) -> Option<TokenStream> {
    let span = expr.span();
    let (left, right, value) =
        (format_ident!("__l", span = span), format_ident!("__r", span = span), crate::hidden("v", 0));
    let (ok, err) = (quote!(::core::result::Result::Ok), quote!(::core::result::Result::Err));
    match expr {
        _ if is_float(expr) => None,
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr: operand, .. }) => Some(quote_spanned! {span=>
            (match #private::wrapping::neg(#operand) { #ok(#value) => #value, #err(#left) => -#left })
        }),
        Expr::Binary(syn::ExprBinary { left: a, op, right: b, .. }) => {
            let (name, updates) = match op {
                BinOp::Add(_) | BinOp::AddAssign(_) => ("Add", matches!(op, BinOp::AddAssign(_))),
                BinOp::Sub(_) | BinOp::SubAssign(_) => ("Sub", matches!(op, BinOp::SubAssign(_))),
                BinOp::Mul(_) | BinOp::MulAssign(_) => ("Mul", matches!(op, BinOp::MulAssign(_))),
                BinOp::Div(_) | BinOp::DivAssign(_) => ("Div", matches!(op, BinOp::DivAssign(_))),
                BinOp::Rem(_) | BinOp::RemAssign(_) => ("Rem", matches!(op, BinOp::RemAssign(_))),
                BinOp::Shl(_) | BinOp::ShlAssign(_) => ("Shl", matches!(op, BinOp::ShlAssign(_))),
                BinOp::Shr(_) | BinOp::ShrAssign(_) => ("Shr", matches!(op, BinOp::ShrAssign(_))),
                _ => return None,
            };
            let name = format_ident!("{name}", span = span);
            Some(if updates {
                quote_spanned!(span=> (match (#b, &mut #a) {
                    (#right, #left) => if let #err(#right) = #private::wrapping::update(#private::op::#name, #left, #right) {
                        *#left #op #right
                    }
                }))
            } else {
                quote_spanned!(span=> (match #private::wrapping::binary(#private::op::#name, #a, #b) {
                    #ok(#value) => #value,
                    #err((#left, #right)) => #left #op #right,
                }))
            })
        }
        _ => None,
    }
}
