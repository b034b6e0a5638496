//! Calls. Every call is redirected to its callee's twin, which also describes the callee.

use isokern_ir::tree::ExprKind;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprPath, Ident, parse_quote_spanned};

use super::marks::{Called, Mark, Method, Probe};
use super::numbers::{Kinds, receiver_name};
use super::path::{is_associated, is_capital, owner, split_arguments, twin_name};
use super::{Itself, Parser, last_name, name_of, unsupported};

const RECURSION: &str = "kernels cannot recurse, as a GPU thread has no room for it; use a loop";

/// How many arguments the function that is passed to a standard method takes.
fn arity(method: &str) -> Option<usize> {
    match method {
        "fold" | "rfold" | "try_fold" | "try_rfold" | "reduce" | "min_by" | "max_by" | "block_reduce"
        | "block_scan" | "warp_reduce" | "warp_scan" => Some(2),
        "map" | "filter" | "filter_map" | "and_then" | "for_each" | "any" | "all" | "find" | "find_map" => {
            Some(1)
        }
        "position" | "take_while" | "skip_while" | "min_by_key" | "max_by_key" | "is_some_and"
        | "is_none_or" => Some(1),
        "inspect" | "rfind" | "rposition" | "try_for_each" | "is_ok_and" | "is_err_and" | "next_if" => {
            Some(1)
        }
        _ => None,
    }
}

/// `receiver.method(args)`. Tokens would lose the marks inside.
fn method_on(receiver: Expr, method: Ident, args: impl IntoIterator<Item = Expr>) -> Expr {
    let span = method.span();
    Expr::MethodCall(syn::ExprMethodCall {
        attrs: Vec::new(),
        receiver: Box::new(receiver),
        dot_token: syn::Token![.](span),
        method,
        turbofish: None,
        paren_token: syn::token::Paren(span),
        args: args.into_iter().collect(),
    })
}

impl Parser {
    pub(super) fn call(&mut self, expr: &mut Expr) -> syn::Result<ExprKind> {
        let Expr::Call(call) = expr else { unreachable!("the caller has matched a call") };
        while let Expr::Group(group) = &mut *call.func {
            call.func = group.expr.clone();
        }
        let function = match &*call.func {
            Expr::Path(path) if self.variable(&call.func).is_none() => path.clone(),
            _ => {
                let callee = self.uncaptured(&mut call.func)?;
                return Ok(ExprKind::CallValue(Box::new(callee), self.exprs(&mut call.args)?));
            }
        };
        if self.is_itself(&function) {
            return unsupported(&function, RECURSION);
        }
        let args = self.exprs(&mut call.args)?;
        if function.path.is_ident("Self") {
            let fields = args.into_iter().enumerate().map(|(at, field)| (at.to_string(), field));
            return Ok(self.construct(expr, String::new(), fields.collect()));
        }
        if is_capital(&last_name(&function.path)) {
            let may_be_shadowed = self.may_be_shadowed(&function);
            let callee = self.slot(Probe::Applied { may_be_shadowed }, function.span());
            let made = self.slot(Probe::MadeBy(callee), function.span());
            if !self.options.library && !matches!(last_name(&function.path).as_str(), "Some" | "Ok" | "Err") {
                self.slot(Probe::NextOfMade(callee), function.span());
            }
            let twin = self.twin_or_constructor(&function, args.len());
            self.mark(expr, Mark::Apply { slot: callee, twin });
            return Ok(ExprKind::Apply { callee, made, args });
        }
        match self.number_owner(&function) {
            Some(number) if !args.is_empty() => *expr = self.as_method(&number, &function, call),
            _ => {
                let (twin, standard) = self.twin_of(&function, "UnmarkedFunction");
                *call.func = Expr::Verbatim(twin);
                if let Some(standard) = standard {
                    self.mark(&mut call.func, Mark::Standard(standard, args.len()));
                }
                if self.may_be_shadowed(&function) {
                    let slot = self.slot(Probe::Origin, function.span());
                    self.mark(&mut call.func, Mark::Free(slot, function, args.len()));
                }
            }
        }
        Ok(ExprKind::Call(self.probe(expr, Probe::Callee, Mark::Call), args))
    }

    fn is_itself(&self, function: &ExprPath) -> bool {
        let Some(last) = function.path.segments.last() else { return false };
        let fits = match (owner(&function.path), self.context.itself) {
            (None, Itself::Free) => self.look_up(&last.ident, 0).is_none(),
            (Some(owner), Itself::Inherent) => owner.ident == "Self",
            _ => false,
        };
        fits && function.qself.is_none() && last.ident == self.name
    }

    /// For a path with a capital: a call of its twin with the hidden arguments. A constructor's twin only says so.
    fn twin_or_constructor(&mut self, function: &ExprPath, arity: usize) -> TokenStream {
        let arguments = (0..arity).map(|index| crate::hidden("argument", index));
        if is_associated(&function.qself, &function.path) {
            let mut twin = function.clone();
            let last = twin.path.segments.last_mut().expect("a path has a segment");
            last.ident = twin_name(&last.ident);
            last.arguments = syn::PathArguments::None;
            self.called.push(Called::Twin(last.ident.clone()));
            return quote!(#twin(#(#arguments),*));
        }
        // As a pattern, a variant has its enum's type, and a function has the type that holds its twin.
        let span = function.span();
        let private = self.options.private_at(span);
        let named = crate::hidden("named", 0);
        let (bare, _) = split_arguments(function);
        let typed = quote_spanned!(span=> match #private::any() { #named @ #bare { .. } => #named, _ => #private::never() });
        quote_spanned!(span=> (#typed).__applied((#(#arguments,)*)))
    }

    /// `f32::sqrt(x)` as a call of the twin that belongs to that number.
    fn as_method(&mut self, number: &Ident, function: &ExprPath, call: &mut syn::ExprCall) -> Expr {
        let name = &function.path.segments[function.path.segments.len() - 1].ident;
        let private = self.options.private_at(name.span());
        let kinds = Kinds::of(&name_of(name));
        let mut args = std::mem::take(&mut call.args).into_iter();
        *call.func = Expr::Verbatim(quote_spanned!(name.span()=> #private::Receiver::<#number, #kinds>));
        call.args.extend(args.next());
        let receiver = method_on(Expr::Call(call.clone()), Ident::new("__inherent", name.span()), []);
        self.called.push(Called::Twin(twin_name(name)));
        method_on(receiver, twin_name(name), args)
    }

    pub(super) fn method_call(&mut self, expr: &mut Expr) -> syn::Result<ExprKind> {
        let Expr::MethodCall(call) = expr else { unreachable!("the caller has matched a method call") };
        let name = name_of(&call.method);
        let span = call.method.span();
        let on_self = matches!(&*call.receiver, Expr::Path(path) if path.path.is_ident("self"));
        if on_self && self.context.itself == Itself::Inherent && self.name == name {
            return unsupported(&call.method, RECURSION);
        }
        if let ("expect", Some(message @ Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. }))) =
            (name.as_str(), call.args.first())
        {
            let receiver = &call.receiver;
            *expr = parse_quote_spanned!(span=> #receiver.success().unwrap_or_else(|| ::core::panic!("{}", #message)));
            return self.kind(expr);
        }
        if let (Some(arity), Some(last)) = (arity(&name), call.args.last_mut()) {
            self.wrap_in_closure(last, arity, name == "map");
        }
        let mut args = vec![self.borrowed(&mut call.receiver, false)?];
        args.extend(self.exprs(&mut call.args)?);
        let written = call.method.clone();
        let method = Method { name: written.clone(), arity: call.args.len() };
        self.called.push(Called::Method(method.clone()));
        let lookup = (!self.options.library).then_some(Mark::Lookup(method));
        call.method = twin_name(&written);
        self.called.push(Called::Twin(call.method.clone()));
        if Kinds::of(&name).any() {
            self.called.push(Called::Twin(receiver_name(&written)));
            let receiver = std::mem::replace(&mut *call.receiver, Expr::PLACEHOLDER);
            let mut taken = method_on(receiver, receiver_name(&written), []);
            lookup.into_iter().for_each(|lookup| self.mark(&mut taken, lookup));
            *call.receiver = method_on(taken, Ident::new("__inherent", span), []);
        } else if let Some(lookup) = lookup {
            self.mark(expr, lookup);
        }
        Ok(ExprKind::Method(self.probe(expr, Probe::Callee, Mark::Call), args))
    }

    /// `f` as `|a| f(a)`, which unlike an adapted twin accepts references of any lifetime.
    fn wrap_in_closure(&mut self, function: &mut Expr, arity: usize, may_construct: bool) {
        let Expr::Path(path) = &*function else { return };
        let name = last_name(&path.path);
        let is_constructor = may_construct && name.contains(char::is_lowercase);
        if (is_constructor || !self.is_constant_name(path)) && self.variable(function).is_none() {
            let span = function.span();
            let args: Vec<_> = (0..arity).map(|at| format_ident!("__given{at}", span = span)).collect();
            *function = parse_quote_spanned!(span=> |#(#args),*| #function(#(#args),*));
        }
    }
}
