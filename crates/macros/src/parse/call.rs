//! Calls and closures. Every call is redirected to its callee's twin, which also describes the callee.

use isokern_ir::Scalar;
use isokern_ir::tree::{self, Callable, ExprKind};
use quote::{format_ident, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident, parse_quote_spanned};

use super::marks::{Mark, Probe};
use super::{Case, Frame, Itself, Parser, case_of, last_name, name_of, unsupported};

const RECURSION: &str = "kernels cannot recurse, as a GPU thread has no room for it; use a loop";

/// The first segment of a path into isokern's stand-ins for free functions of the standard library.
pub const STAND_INS: &str = "__isokern_std";

/// The twin of a method or associated function. Where it is missing, its name is all that rustc shows.
pub fn twin_name(name: &Ident) -> Ident {
    format_ident!("{}__marked_with_device", name_of(name), span = name.span())
}

/// How many arguments the function that is passed to a standard method takes.
fn arity(method: &str) -> Option<usize> {
    match method {
        "fold" | "reduce" | "min_by" | "max_by" | "block_reduce" | "block_scan" | "warp_reduce"
        | "warp_scan" => Some(2),
        "map" | "filter" | "filter_map" | "and_then" | "for_each" | "any" | "all" | "find" | "find_map" => {
            Some(1)
        }
        "position" | "take_while" | "skip_while" | "min_by_key" | "max_by_key" | "is_some_and"
        | "is_none_or" => Some(1),
        _ => None,
    }
}

impl Parser {
    /// Makes a path to a function name its twin.
    fn redirect(&mut self, callee: &mut Expr) -> syn::Result<()> {
        let Expr::Path(function) = callee else { unreachable!("the caller has matched a path") };
        let span = function.span();
        let names: Vec<_> = function.path.segments.iter().map(|segment| name_of(&segment.ident)).collect();
        let (name, owner) =
            (names[names.len() - 1].as_str(), names.len().checked_sub(2).map(|at| names[at].as_str()));
        let Some(mut last) = function.path.segments.last().cloned() else { return Ok(()) };
        match (owner, self.itself) {
            (None, Itself::Free) | (Some("Self"), Itself::Inherent)
                if self.name == name && function.qself.is_none() =>
            {
                return unsupported(function, RECURSION);
            }
            (Some("Vec" | "Box" | "String" | "Rc" | "Arc" | "HashMap" | "BTreeMap" | "VecDeque"), _) => {
                return unsupported(function, "kernels cannot allocate; use an array, or pass in a buffer");
            }
            (Some(owner), _) if name == "try_from" && Scalar::named(owner).is_some() => {
                return unsupported(
                    function,
                    "kernels have no `try_from`; compare with the limits, and use `as`",
                );
            }
            (Some("mem" | "cmp" | "array"), _)
                if names.len() == 2 || matches!(names[0].as_str(), "std" | "core") =>
            {
                let (root, arguments) = (Ident::new(STAND_INS, span), std::mem::take(&mut last.arguments));
                *function = parse_quote_spanned!(span=> #root::#last::__device #arguments);
            }
            (Some("Default" | "From" | "Into" | "Ord" | "Clone"), _) => {
                last.ident = twin_name(&last.ident);
                let ty = function
                    .qself
                    .as_ref()
                    .map_or_else(|| parse_quote_spanned!(span=> _), |q| (*q.ty).clone());
                *function = parse_quote_spanned!(span=> <#ty>::#last);
            }
            _ => {
                let of_type = |owner: &str| case_of(owner) != Case::Lower || Scalar::named(owner).is_some();
                let segments = &mut function.path.segments;
                let end = segments.len() - 1;
                if function.qself.is_some() || owner.is_some_and(of_type) {
                    segments[end].ident = twin_name(&last.ident);
                } else {
                    // A free function's twin lives in a type of the same name, so `use` brings both. An
                    // unmarked function has no such type, which leaves the `__callee` that says so.
                    let arguments = std::mem::take(&mut segments[end].arguments);
                    *callee = Expr::Verbatim(quote_spanned! {span=>
                        ({ #[allow(unused_imports)] use #function as __callee; __callee::__device #arguments })
                    });
                }
            }
        }
        Ok(())
    }

    pub(super) fn function_value(&mut self, expr: &mut Expr) -> syn::Result<ExprKind> {
        self.redirect(expr)?;
        Ok(ExprKind::Function(self.probe(expr, Probe::Callee, Mark::Function)))
    }

    pub(super) fn call(&mut self, expr: &mut Expr) -> syn::Result<ExprKind> {
        let Expr::Call(call) = expr else { unreachable!("the caller has matched a call") };
        while let Expr::Group(group) = &mut *call.func {
            call.func = group.expr.clone();
        }
        let is_variable = self.variable(&call.func).is_some();
        let (Expr::Path(path), false) = (&mut *call.func, is_variable) else {
            return Ok(ExprKind::CallValue(self.boxed(&mut call.func)?, self.exprs(&mut call.args)?));
        };
        let name = last_name(&path.path);
        if matches!(name.as_str(), "size_of" | "align_of") && call.args.is_empty() {
            return Ok(self.constant(expr));
        }
        if case_of(&name) != Case::Lower {
            let fields = self.exprs(&mut call.args)?.into_iter().enumerate();
            return Ok(self.construct(
                expr,
                name,
                fields.map(|(at, field)| (at.to_string(), field)).collect(),
            ));
        }
        self.redirect(&mut call.func)?;
        let args = self.exprs(&mut call.args)?;
        Ok(ExprKind::Call(self.probe(expr, Probe::Callee, Mark::Call), args))
    }

    pub(super) fn method_call(&mut self, expr: &mut Expr) -> syn::Result<ExprKind> {
        let Expr::MethodCall(call) = expr else { unreachable!("the caller has matched a method call") };
        let (name, span) = (name_of(&call.method), call.method.span());
        let on_self = matches!(&*call.receiver, Expr::Path(path) if path.path.is_ident("self"));
        match (name.as_str(), call.args.first()) {
            _ if on_self && self.itself == Itself::Inherent && self.name == name => {
                return unsupported(&call.method, RECURSION);
            }
            ("collect" | "to_vec" | "to_owned" | "to_string", None) => {
                return unsupported(
                    &call.method,
                    "kernels cannot allocate; fill an array, or use `array::from_fn`",
                );
            }
            ("expect", Some(message @ Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. }))) => {
                let receiver = &call.receiver;
                *expr = parse_quote_spanned!(span=> #receiver.success().unwrap_or_else(|| panic!("{}", #message)));
                return self.kind(expr);
            }
            _ => {}
        }
        if let (Some(arity), Some(last)) = (arity(&name), call.args.last_mut()) {
            self.wrap_in_closure(last, arity, name == "map");
        }
        let args = self.exprs(std::iter::once(&mut *call.receiver).chain(&mut call.args))?;
        call.method = twin_name(&call.method);
        Ok(ExprKind::Method(self.probe(expr, Probe::Callee, Mark::Call), args))
    }

    /// `f` as `|a| f(a)`, which unlike an adapted twin accepts references of any lifetime.
    fn wrap_in_closure(&mut self, function: &mut Expr, arity: usize, may_construct: bool) {
        let Expr::Path(path) = &*function else { return };
        let case = case_of(&last_name(&path.path));
        if (case == Case::Lower || (case == Case::Camel && may_construct))
            && self.variable(function).is_none()
        {
            let span = function.span();
            let args: Vec<_> = (0..arity).map(|at| format_ident!("__argument{at}", span = span)).collect();
            *function = parse_quote_spanned!(span=> |#(#args),*| #function(#(#args),*));
        }
    }

    pub(super) fn closure(&mut self, expr: &mut Expr) -> syn::Result<ExprKind> {
        let Expr::Closure(closure) = expr else { unreachable!("the caller has matched a closure") };
        if closure.asyncness.is_some() {
            return unsupported(closure, "kernels cannot be `async`");
        }
        let span = closure.or1_token.span();
        let declared =
            matches!(closure.output, syn::ReturnType::Type(..)).then(|| self.slot(Probe::Depth, span));
        let first_variable = self.variables.len();
        self.frames.push(Frame {
            first_variable,
            captures: Vec::new(),
            targets: Vec::new(),
            result: declared,
        });
        let (params, body) = self.scoped(|this| {
            let mut params = Vec::new();
            for pattern in &mut closure.inputs {
                params.push((this.irrefutable(pattern)?, Some(this.slot(Probe::Depth, span))));
            }
            syn::Result::Ok((params, this.expr(&mut closure.body)?))
        })?;
        let frame = self.frames.pop().expect("it was pushed above");
        let by_move = closure.capture.is_some();
        self.mark(expr, Mark::Closure(params.iter().filter_map(|(_, slot)| *slot).collect(), frame.result));
        let callable = Callable { params, result: declared, body };
        self.closures.push(tree::Closure { callable, captures: frame.captures, by_move });
        Ok(ExprKind::Closure(self.closures.len() - 1))
    }
}
