//! `place op= value` on the CPU, where the order of the two sides matters.
//!
//! Rust works out the value first if both sides are primitives, and otherwise the place. To leave that choice to
//! rustc, the sides become those of another update, whose operands are primitives only if the real ones are.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprBinary, Ident};

use crate::hidden;
use crate::parse::operands::{Ordered, outer_place};

/// Replaces an expression by a variable, which is to get its value.
fn hoist(expr: &mut Expr, hoisted: &mut Vec<(Ident, Expr)>) {
    let name = hidden("operand", hoisted.len());
    let value = std::mem::replace(expr, Expr::Verbatim(quote!(#name)));
    hoisted.push((name, value));
}

/// Takes out all that a place is worked out from, in Rust's order.
fn hoist_operands(place: &mut Expr, hoisted: &mut Vec<(Ident, Expr)>) {
    if let Some((outer, index)) = outer_place(place) {
        hoist_operands(outer, hoisted);
        index.into_iter().for_each(|index| hoist(index, hoisted));
    } else if !matches!(place, Expr::Path(_)) {
        hoist(place, hoisted);
    }
}

/// The update in Rust's order. `apply` rewrites one whose sides have been worked out, or leaves it as it is.
pub fn in_order(
    private: &TokenStream,
    mut update: ExprBinary,
    ordered: Ordered,
    apply: impl FnOnce(&Expr) -> Option<TokenStream>,
) -> Option<TokenStream> {
    let span = update.span();
    let mut hoisted = Vec::new();
    match ordered {
        Ordered::Operands => hoist_operands(&mut update.left, &mut hoisted),
        Ordered::Place => {
            let name = hidden("operand", 0);
            let place = std::mem::replace(&mut *update.left, Expr::Verbatim(quote!((*#name))));
            hoisted.push((name, Expr::Verbatim(quote_spanned!(span=> &mut #place))));
        }
    }
    let (names, operands): (Vec<_>, Vec<_>) = hoisted.into_iter().unzip();
    let given = hidden("given", 0);
    let sides = hidden("sides", 0);
    let bits = hidden("bits", 0);
    let value = std::mem::replace(&mut *update.right, Expr::Verbatim(quote!(#given)));
    let place = &update.left;
    let applied = apply(&Expr::Binary(update.clone()))?;
    Some(quote_spanned! {span=> ({
        use #private::probes::*;
        #(#[allow(unused_mut)] let mut #names;)*
        let #given;
        let mut #bits = 0_u8;
        match *((#(#names = #operands,)*), &mut #bits).1 |= (#given = #value, {
            let #sides = #private::Slot::new();
            if false {
                #private::never();
                #update;
                let _ = (#sides.left(&#place), #sides.right(&#given));
            }
            (&#sides).__order()
        }).1 {
            () => #applied
        }
    })})
}
