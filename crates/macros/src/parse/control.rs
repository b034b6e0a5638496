//! Blocks, statements, branches and loops.

use isokern_ir::tree::{self, ExprKind, Stmt, Target, Unroll};
use syn::spanned::Spanned;
use syn::{Expr, Pat};

use super::marks::{Mark, Probe};
use super::scope::Name;
use super::{Parser, position, unsupported};

/// Removes a loop's `#[unroll]`, which rustc does not know.
pub fn take_unroll(attributes: &mut Vec<syn::Attribute>) -> syn::Result<Option<Unroll>> {
    let Some(unroll) = attributes.extract_if(.., |it| it.path().is_ident("unroll")).last() else {
        return Ok(None);
    };
    if let syn::Meta::Path(_) = unroll.meta {
        return Ok(Some(Unroll(None)));
    }
    match unroll.parse_args::<syn::LitInt>().and_then(|passes| passes.base10_parse()) {
        Ok(passes @ 1..=1024) => Ok(Some(Unroll(Some(passes)))),
        _ => unsupported(&unroll, "write `#[unroll]`, or a number from 1 to 1024 as in `#[unroll(4)]`"),
    }
}

impl Parser {
    pub(super) fn control(&mut self, expr: &mut Expr) -> syn::Result<ExprKind> {
        Ok(match expr {
            Expr::Block(syn::ExprBlock { label: None, block, .. }) => self.block(block)?.kind,
            Expr::Block(syn::ExprBlock { label, block, .. }) => {
                let (target, inner) = self.breakable(label, false, block)?;
                ExprKind::Block { target: Some(target), statements: Vec::new(), tail: Some(inner) }
            }
            Expr::If(branch) => {
                let (condition, then) = self.scoped(|this| {
                    syn::Result::Ok((this.boxed(&mut branch.cond)?, this.block(&mut branch.then_branch)?))
                })?;
                let otherwise = branch.else_branch.as_mut().map(|(_, otherwise)| self.boxed(otherwise));
                ExprKind::If(condition, Box::new(then), otherwise.transpose()?)
            }
            Expr::Let(test) => {
                let value = self.boxed(&mut test.expr)?;
                let pattern = self.refutable(&mut test.pat)?;
                self.ask_about(&mut test.expr);
                ExprKind::Matches(pattern, value)
            }
            Expr::Match(choice) => self.choice(choice)?,
            Expr::Loop(repeat) => {
                let (target, body) = self.breakable(&repeat.label, true, &mut repeat.body)?;
                ExprKind::Loop(target, body)
            }
            Expr::While(repeat) => self.scoped(|this| {
                let condition = this.boxed(&mut repeat.cond)?;
                let (target, body) = this.breakable(&repeat.label, true, &mut repeat.body)?;
                syn::Result::Ok(ExprKind::While(target, condition, body))
            })?,
            Expr::ForLoop(repeat) => {
                let is_owned = matches!(&*repeat.expr, Expr::MethodCall(call) if call.method == "own");
                let parsed = self.scoped(|this| this.for_loop(repeat))?;
                if is_owned {
                    self.mark(expr, Mark::InRuns);
                }
                parsed
            }
            Expr::Break(leave) => {
                let target = self.target(&leave.label, &leave.break_token)?;
                ExprKind::Break(target, leave.expr.as_mut().map(|value| self.boxed(value)).transpose()?)
            }
            Expr::Continue(next) => ExprKind::Continue(self.target(&next.label, &next.continue_token)?),
            Expr::Return(leave) => {
                ExprKind::Return(leave.expr.as_mut().map(|value| self.boxed(value)).transpose()?)
            }
            Expr::Try(attempt) => {
                let span = attempt.question_token.span();
                let result = self.frame().result.unwrap_or_else(|| self.slot(Probe::Depth, span));
                self.frame().result = Some(result);
                let operand = self.boxed(&mut attempt.expr)?;
                let conversion = self.slot(Probe::Conversion(result), span);
                self.mark(&mut attempt.expr, Mark::Typed(conversion));
                ExprKind::Try { operand, returned: self.slot(Probe::RecordIn(result), span), conversion }
            }
            Expr::Unsafe(block) => {
                return unsupported(&block.unsafe_token, "kernels cannot hold `unsafe` code");
            }
            Expr::RawAddr(_) => return unsupported(expr, "kernels have no raw pointers; use a reference"),
            Expr::Async(_) | Expr::Await(_) => return unsupported(expr, "kernels cannot be `async`"),
            _ => return unsupported(expr, "kernels cannot hold this kind of expression"),
        })
    }

    fn for_loop(&mut self, repeat: &mut syn::ExprForLoop) -> syn::Result<ExprKind> {
        let may_be_own = !matches!(*repeat.expr, Expr::Range(_)) && !self.options.library;
        let items = self.boxed(&mut repeat.expr)?;
        if may_be_own {
            self.probe(&mut repeat.expr, Probe::Iterable, Mark::Typed);
        }
        let pattern = self.irrefutable(&mut repeat.pat)?;
        let (target, body) = self.breakable(&repeat.label, true, &mut repeat.body)?;
        Ok(ExprKind::For(target, pattern, items, body, take_unroll(&mut repeat.attrs)?))
    }

    /// Gives a matched value the paths of the pattern that was just parsed.
    pub(super) fn ask_about(&mut self, matched: &mut Expr) {
        let questions = std::mem::take(&mut self.questions);
        if !questions.is_empty() {
            self.mark(matched, Mark::Matched(questions));
        }
    }

    fn choice(&mut self, choice: &mut syn::ExprMatch) -> syn::Result<ExprKind> {
        let scrutinee = self.boxed(&mut choice.expr)?;
        let mut arms = Vec::new();
        for arm in &mut choice.arms {
            arm.comma.get_or_insert_default();
            arms.push(self.scoped(|this| {
                let pattern = this.refutable(&mut arm.pat)?;
                this.ask_about(&mut choice.expr);
                let guard = arm.guard.as_mut().map(|(_, guard)| this.expr(guard)).transpose()?;
                syn::Result::Ok(tree::Arm { pattern, guard, body: this.expr(&mut arm.body)? })
            })?);
        }
        Ok(ExprKind::Match(scrutinee, arms))
    }

    fn breakable(
        &mut self,
        label: &Option<syn::Label>,
        is_loop: bool,
        body: &mut syn::Block,
    ) -> syn::Result<(Target, Box<tree::Expr>)> {
        self.targets += 1;
        let target = self.targets;
        self.frame().targets.push((label.as_ref().map(|label| Name::of(&label.name.ident)), target, is_loop));
        let body = self.block(body)?;
        self.frame().targets.pop();
        Ok((target, Box::new(body)))
    }

    fn target(
        &mut self,
        label: &Option<syn::Lifetime>,
        keyword: &impl quote::ToTokens,
    ) -> syn::Result<Target> {
        let wanted = label.as_ref().map(|label| Name::of(&label.ident));
        let mut targets = self.frame().targets.iter().rev();
        match targets.find(|(name, _, is_loop)| if wanted.is_some() { *name == wanted } else { *is_loop }) {
            Some(&(_, target, _)) => Ok(target),
            None => {
                unsupported(keyword, "this is not inside the body of a loop or block that it could leave")
            }
        }
    }

    fn block(&mut self, block: &mut syn::Block) -> syn::Result<tree::Expr> {
        let (at, count) = (position(block.brace_token.span.open()), block.stmts.len());
        let (mut statements, mut tail) = (Vec::new(), None);
        let (first_variable, first_use) = (self.variables.len(), self.uses.len());
        self.scoped(|this| {
            for statement in &block.stmts {
                if let syn::Stmt::Item(item) = statement {
                    this.declare_item(item);
                }
            }
            for (index, statement) in block.stmts.iter_mut().enumerate() {
                if let syn::Stmt::Macro(syn::StmtMacro { mac, semi_token, .. }) = statement {
                    let call = Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: mac.clone() });
                    *statement = syn::Stmt::Expr(call, *semi_token);
                }
                match statement {
                    syn::Stmt::Expr(Expr::Verbatim(nothing), _) if nothing.is_empty() => {}
                    syn::Stmt::Local(local) => statements.push(this.local(local)?),
                    syn::Stmt::Expr(expr, semicolon) => {
                        if semicolon.is_none() && index + 1 == count {
                            tail = Some(this.boxed(expr)?);
                        } else {
                            statements.push(this.statement(expr)?);
                            semicolon.get_or_insert_default();
                        }
                    }
                    syn::Stmt::Item(_) | syn::Stmt::Macro(_) => {}
                }
            }
            syn::Result::Ok(())
        })?;
        let outer = self.uses[first_use..].iter().filter(|(variable, _)| *variable < first_variable);
        super::scope::guard_from_globs(block, outer.map(|(_, name)| name));
        Ok(tree::Expr { kind: ExprKind::Block { target: None, statements, tail }, at })
    }

    fn statement(&mut self, expr: &mut Expr) -> syn::Result<Stmt> {
        let is_error = |it: &Expr| matches!(it, Expr::Call(call) if *call.func == syn::parse_quote!(Err));
        let always_leaves = matches!(expr, Expr::Try(attempt) if is_error(&attempt.expr));
        let parsed = self.expr(expr)?;
        if always_leaves {
            // Nothing says what `Err(error)?` would give, and rustc would choose `!`, which has no description.
            let slot = self.slot(Probe::Depth, expr.span());
            self.mark(expr, Mark::Declared(slot, syn::parse_quote!(())));
        }
        Ok(Stmt::Expr(parsed))
    }

    fn local(&mut self, local: &mut syn::Local) -> syn::Result<Stmt> {
        let Some(init) = &mut local.init else {
            let pattern = self.irrefutable(&mut local.pat)?;
            return Ok(Stmt::Let { pattern, depth: None, value: None, otherwise: None });
        };
        let value = Some(self.expr(&mut init.expr)?);
        let otherwise = init.diverge.as_mut().map(|(_, otherwise)| self.expr(otherwise)).transpose()?;
        let mut depth = None;
        if let Pat::Type(typed) = &local.pat
            && let syn::Type::Reference(_) = *typed.ty
        {
            let slot = self.slot(Probe::Depth, typed.ty.span());
            self.mark(&mut init.expr, Mark::Declared(slot, typed.ty.clone()));
            depth = Some(slot);
        }
        let pattern = if otherwise.is_some() {
            self.refutable(&mut local.pat)?
        } else {
            self.irrefutable(&mut local.pat)?
        };
        if let Pat::Type(typed) = &local.pat
            && !self.questions.is_empty()
        {
            // The questions need the value as its declared type.
            let slot = self.slot(Probe::Depth, typed.ty.span());
            self.mark(&mut init.expr, Mark::Declared(slot, typed.ty.clone()));
        }
        self.ask_about(&mut init.expr);
        Ok(Stmt::Let { pattern, depth, value, otherwise })
    }
}
