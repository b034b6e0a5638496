//! The copy of a body that never runs. It ties each slot to a type, and has rustc confirm what the parser assumed.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat};

use super::describe::slot;
use crate::hidden;
use crate::parse::marks::{self, Mark, Question, Standard};
use crate::parse::options::Options;

/// Ties marked expressions to their slots.
pub struct Tier<'a> {
    pub options: &'a Options,
    pub marks: &'a [Mark],
}

impl VisitMut for Tier<'_> {
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        if path.is_ident("self") {
            *path = hidden("self", 0).into();
        }
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        if binding.ident == "self" {
            binding.ident = hidden("self", 0);
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let Some(mark) = marks::detach(expr) else { return visit_mut::visit_expr_mut(self, expr) };
        let span = expr.span();
        self.visit_expr_mut(expr);
        let p = self.options.private_at(span);
        *expr = Expr::Verbatim(match &self.marks[mark] {
            Mark::Typed(index) => {
                let slot = slot(*index);
                quote_spanned!(span=> #p::tie(#slot, #expr))
            }
            Mark::Declared(index, ty) => {
                let slot = slot(*index);
                quote_spanned!(span=> #p::tie::<#ty>(#slot, #expr))
            }
            Mark::Constant(index) => constant(&p, *index, expr),
            Mark::Named { slot: index, twin, standard, origin } => {
                let value = hidden("value", 0);
                let origin = origin.map(slot).map(|origin| quote!(#p::tie(#origin, #value());));
                let slot = slot(*index);
                let confirmed = standard.as_ref().map(|standard| confirmation(standard, &quote!(#value())));
                quote_spanned!(span=> ({ let #value = || #expr; #confirmed #origin (#twin).__device_value(#slot, #value) }))
            }
            Mark::Standard(standard, arity) => standard_twin(&p, expr, standard, *arity),
            Mark::Free(index, path, arity) => free_twin(&p, expr, &slot(*index), path, *arity),
            Mark::Apply { slot: index, twin } => applied(&p, expr, &slot(*index), twin),
            Mark::Call(index) => {
                let slot = slot(*index);
                quote_spanned!(span=> #expr.tied(#slot))
            }
            Mark::Lookup(method) => {
                let Expr::MethodCall(call) = expr else { unreachable!("only method calls get this mark") };
                super::lookup::confirmed(&p, call, method)
            }
            Mark::Operator(index) | Mark::Update(index, _) => operator(expr, &slot(*index)),
            Mark::Promoted | Mark::InRuns => return,
            Mark::Captured(index) => {
                let slot = slot(*index);
                quote_spanned!(span=> (*#slot.only(&#expr)))
            }
            // Two macros of one name would be ambiguous.
            Mark::Macro(name) => {
                let name = syn::Ident::new(&name.to_string(), Span::mixed_site().located_at(name.span()));
                quote_spanned!(span=> ({ { use #p::macros::*; use #name as _; } #expr }))
            }
            Mark::Closure(params, result) => closure_copy(&p, expr, params, *result),
            Mark::Matched(questions) => matched(&p, expr, questions),
            Mark::Print(index, message) => super::print::statement(&p, message, expr, Some(slot(*index))),
            Mark::Fail(_) => quote_spanned!(span=> ({ let _ = &#expr; #p::never() })),
        });
    }
}

fn constant(private: &TokenStream, index: usize, value: &Expr) -> TokenStream {
    let slot = slot(index);
    quote_spanned!(value.span()=> #private::evaluate(#slot, || #value))
}

/// Statements that make values of any type, and the names of those values.
fn arguments(private: &TokenStream, arity: usize) -> (TokenStream, Vec<syn::Ident>) {
    let names: Vec<_> = (0..arity).map(|index| hidden("argument", index)).collect();
    (quote!(#(let #names = #private::any();)*), names)
}

/// A statement that compiles only if `written` is the standard function, or has a twin of its own.
fn confirmation(standard: &Standard, written: &TokenStream) -> TokenStream {
    let Standard { judge, function, instance, .. } = standard;
    let span = standard.written.span();
    quote_spanned!(span=> #judge.confirm(#function, #instance, (#written));)
}

/// `twin`, confirmed to belong to the function that was written.
fn standard_twin(private: &TokenStream, twin: &Expr, standard: &Standard, arity: usize) -> TokenStream {
    let path = &standard.written;
    let found = hidden("twin", 0);
    let written = hidden("written", 0);
    let confirmed = confirmation(standard, &quote!(#written));
    let (declared, names) = arguments(private, arity);
    quote_spanned! {path.span()=> ({
        let #found = #twin;
        let #written = #path;
        #declared
        #private::same(&#written(#(#names),*), &#found(#(#names),*).value());
        #confirmed
        #found
    })}
}

/// `twin`, with its type and that of the function which was written tied to the slot.
fn free_twin(
    private: &TokenStream,
    twin: &Expr,
    slot: &syn::Ident,
    path: &syn::ExprPath,
    arity: usize,
) -> TokenStream {
    let found = hidden("twin", 0);
    let written = hidden("written", 0);
    let (declared, names) = arguments(private, arity);
    quote_spanned! {path.span()=> ({
        let #found = #twin;
        let #written = #path;
        #declared
        #slot.compare(#written, #written(#(#names),*), #found(#(#names),*)).__unify();
        #found
    })}
}

/// A call that stays as it is written, so that rustc infers what it would have. Its twin gets the same types.
fn applied(private: &TokenStream, call: &Expr, slot: &syn::Ident, twin: &TokenStream) -> TokenStream {
    let Expr::Call(syn::ExprCall { func, args, .. }) = call else { unreachable!("only calls get this mark") };
    let written = hidden("written", 0);
    let (declared, names) = arguments(private, args.len());
    quote_spanned! {call.span()=> ({
        let #written = #func;
        {
            #declared
            #slot.applied(#written, #written(#(#names),*), #twin);
        }
        #written(#args)
    })}
}

/// A matched value, with each path of the patterns tied to the part that it is matched against.
fn matched(private: &TokenStream, value: &Expr, questions: &[Question]) -> TokenStream {
    let whole = hidden("matched", 0);
    let found = hidden("found", 0);
    let value_name = hidden("answer", 0);
    let answers = questions.iter().map(|Question { slot: index, value, is_constructor, finder }| {
        let answer = if *is_constructor {
            let slot = slot(*index);
            quote!(#private::made_by(#slot, #value))
        } else {
            constant(private, *index, value)
        };
        match finder {
            Some(finder) => quote! {
                let #value_name = #answer;
                if let #finder = *#whole { #private::same(&#value_name, &#found); }
            },
            None => quote!(#answer;),
        }
    });
    quote_spanned!(value.span()=> (*{ let #whole = #private::after((), &(#value)); #(#answers)* #whole }))
}

fn operator(expr: &Expr, slot: &syn::Ident) -> TokenStream {
    let span = expr.span();
    match expr {
        Expr::Unary(syn::ExprUnary { op, expr, .. }) => quote_spanned!(span=> (#op *#slot.only(&(#expr)))),
        Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
            quote_spanned!(span=> (*#slot.left(&(#left)) #op *#slot.right(&(#right))))
        }
        Expr::Index(syn::ExprIndex { expr, index, .. }) => {
            quote_spanned!(span=> (*(#expr).__device_index(#slot, #index)))
        }
        _ => unreachable!("only operators get this mark"),
    }
}

/// Each closure starts with a call that never returns too, as rustc checks it on its own.
fn closure_copy(private: &TokenStream, expr: &Expr, params: &[usize], result: Option<usize>) -> TokenStream {
    let Expr::Closure(syn::ExprClosure { capture, or1_token, inputs, or2_token, output, body, .. }) = expr
    else {
        unreachable!("only closures get this mark")
    };
    let (mut inputs_copy, mut bindings) = (Vec::new(), Vec::new());
    for (input, &index) in inputs.iter().zip(params) {
        let (name, slot) = (hidden("input", index), slot(index));
        let (pattern, ty) = match input {
            Pat::Type(typed) => (&*typed.pat, Some(&typed.ty)),
            pattern => (pattern, None),
        };
        let ty = ty.into_iter();
        inputs_copy.push(quote!(#name #(: #ty)*));
        bindings.push(quote!(let (#pattern) = #private::tie(#slot, #name);));
    }
    let body = match result.map(slot) {
        Some(slot) => quote!(#private::tie(#slot, #body)),
        None => quote!(#body),
    };
    quote_spanned!(expr.span()=> (#capture #or1_token #(#inputs_copy),* #or2_token #output { #private::never(); #(#bindings)* #body }))
}
