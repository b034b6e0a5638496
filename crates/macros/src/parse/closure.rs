//! Closures. Lowering decides how each captures, as that depends on types.

use isokern_ir::tree::{self, Callable, ExprKind};
use syn::Expr;
use syn::spanned::Spanned;

use super::marks::{Mark, Probe};
use super::{Frame, Parser, unsupported};

impl Parser {
    pub(super) fn closure(&mut self, expr: &mut Expr) -> syn::Result<ExprKind> {
        let Expr::Closure(closure) = expr else { unreachable!("the caller has matched a closure") };
        if closure.asyncness.is_some() {
            return unsupported(closure, "kernels cannot be `async`");
        }
        let span = closure.or1_token.span();
        let declared =
            matches!(closure.output, syn::ReturnType::Type(..)).then(|| self.slot(Probe::Depth, span));
        self.frames.push(Frame {
            first_variable: self.variables.len(),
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
