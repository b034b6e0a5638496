//! Expressions other than calls and control flow.

use isokern_ir::tree::{self, ExprKind, NumberType};
use isokern_ir::{BinaryOp, Scalar, UnaryOp};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{BinOp, Expr, Lit, RangeLimits, UnOp, parse_quote_spanned};

use super::desugar::{self, Expansion};
use super::marks::{Mark, Probe};
use super::operands::root_of;
use super::{Parser, last_name, member_name, position, unsupported};

const NUMBERS: &str = "kernels have integers of up to 64 bits, `f32` and `f64`";

pub(super) fn is_comparison(op: BinOp) -> bool {
    operator(op).is_some_and(|(op, ..)| op.is_comparison())
}

pub(super) fn is_update(op: BinOp) -> bool {
    operator(op).is_some_and(|(.., updates)| updates)
}

/// The operation, the name of its trait, and whether it updates its left side.
fn operator(op: BinOp) -> Option<(BinaryOp, &'static str, bool)> {
    macro_rules! table {
        ($($plain:ident $update:ident),*; $($comparison:ident $name:literal),*) => {
            match op {
                $(BinOp::$plain(_) => (BinaryOp::$plain, stringify!($plain), false),
                  BinOp::$update(_) => (BinaryOp::$plain, stringify!($update), true),)*
                $(BinOp::$comparison(_) => (BinaryOp::$comparison, $name, false),)*
                _ => return None,
            }
        };
    }
    Some(table!(
        Add AddAssign, Sub SubAssign, Mul MulAssign, Div DivAssign, Rem RemAssign, BitAnd BitAndAssign,
        BitOr BitOrAssign, BitXor BitXorAssign, Shl ShlAssign, Shr ShrAssign;
        Eq "PartialEq", Ne "PartialEq", Lt "PartialOrd", Le "PartialOrd", Gt "PartialOrd", Ge "PartialOrd"
    ))
}

/// A literal: its decimal text, its stated type, and the type that it has by default.
pub(super) fn literal(expr: &Expr) -> syn::Result<Option<(String, Option<Scalar>, Scalar)>> {
    let number = |digits: &str, suffix: &str, default| match Scalar::named(suffix) {
        None if !suffix.is_empty() => unsupported(expr, NUMBERS),
        stated => Ok(Some((digits.to_string(), stated, default))),
    };
    match expr {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => literal(expr),
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
            let positive = literal(expr)?.filter(|(text, ..)| !text.starts_with('-'));
            Ok(positive.map(|(text, stated, default)| (format!("-{text}"), stated, default)))
        }
        Expr::Lit(syn::ExprLit { lit, .. }) => match lit {
            Lit::Int(int) => number(int.base10_digits(), int.suffix(), Scalar::I32),
            Lit::Float(float) => number(float.base10_digits(), float.suffix(), Scalar::F64),
            Lit::Byte(byte) => number(&byte.value().to_string(), "u8", Scalar::U8),
            Lit::Bool(truth) => number(&truth.value.to_string(), "bool", Scalar::Bool),
            _ => unsupported(expr, "kernels have no text; use numbers, or bytes such as `b'a'`"),
        },
        _ => Ok(None),
    }
}

fn check_assignee(target: &Expr) -> syn::Result<()> {
    match target {
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().try_for_each(check_assignee)
        }
        Expr::Struct(_) | Expr::Call(_) | Expr::Range(_) => {
            unsupported(target, "kernels can assign only to whole tuples and arrays; use a `let` pattern")
        }
        _ => Ok(()),
    }
}

fn tuple_at(span: proc_macro2::Span, items: Vec<Expr>) -> Expr {
    let (paren_token, elems) = (syn::token::Paren(span), items.into_iter().collect());
    Expr::Tuple(syn::ExprTuple { attrs: Vec::new(), paren_token, elems })
}

impl Parser {
    pub(super) fn expr(&mut self, expr: &mut Expr) -> syn::Result<tree::Expr> {
        let is_captured = self.is_captured(expr);
        let parsed = self.uncaptured(expr)?;
        if !is_captured {
            return Ok(parsed);
        }
        let at = parsed.at;
        let slot = self.probe(expr, Probe::Moves, Mark::Captured);
        Ok(tree::Expr { kind: ExprKind::Captured(Box::new(parsed), slot), at })
    }

    /// The same, for a place whose use does not move it out of a closure.
    pub(super) fn uncaptured(&mut self, expr: &mut Expr) -> syn::Result<tree::Expr> {
        let at = match expr {
            Expr::MethodCall(call) => position(call.method.span()),
            _ => position(expr.span()),
        };
        Ok(tree::Expr { kind: self.kind(expr)?, at })
    }

    /// An expression that is borrowed, `explicitly` or perhaps as a receiver.
    pub(super) fn borrowed(&mut self, expr: &mut Expr, explicitly: bool) -> syn::Result<tree::Expr> {
        let root = root_of(expr);
        let may_hold_operators = match root {
            Expr::Array(_) | Expr::Repeat(_) | Expr::Tuple(_) | Expr::Struct(_) | Expr::Call(_) => true,
            Expr::Binary(_) | Expr::Unary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Block(_) => explicitly,
            _ => false,
        };
        if may_hold_operators && self.may_be_promoted(root) {
            self.mark(root, Mark::Promoted);
        }
        self.expr(expr)
    }

    pub(super) fn boxed(&mut self, expr: &mut Expr) -> syn::Result<Box<tree::Expr>> {
        self.expr(expr).map(Box::new)
    }

    pub(super) fn exprs<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e mut Expr>,
    ) -> syn::Result<Vec<tree::Expr>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn constant(&mut self, expr: &mut Expr) -> ExprKind {
        ExprKind::Constant(self.probe(expr, Probe::Constant, Mark::Constant))
    }

    pub(super) fn construct(
        &mut self,
        expr: &mut Expr,
        variant: String,
        fields: Vec<(String, tree::Expr)>,
    ) -> ExprKind {
        ExprKind::Construct { ty: self.probe(expr, Probe::Record, Mark::Typed), variant, fields, base: None }
    }

    pub(super) fn kind(&mut self, expr: &mut Expr) -> syn::Result<ExprKind> {
        if let Some((text, stated, _)) = literal(expr)? {
            let ty = match stated {
                Some(scalar) => NumberType::Known(scalar),
                None => NumberType::Inferred(self.probe(expr, Probe::Number, Mark::Typed)),
            };
            return Ok(ExprKind::Literal(text, ty));
        }
        if let Some(variable) = self.variable(expr) {
            self.capture(variable);
            if let Expr::Path(path) = expr {
                self.uses.extend(path.path.get_ident().map(|name| (variable, name.clone())));
            }
            return Ok(ExprKind::Variable(variable));
        }
        Ok(match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.kind(expr)?
            }
            Expr::Path(_) => self.named_value(expr),
            Expr::Const(_) => self.constant(expr),
            Expr::Infer(_) => ExprKind::Tuple(Vec::new()),
            Expr::Tuple(tuple) => ExprKind::Tuple(self.exprs(&mut tuple.elems)?),
            Expr::Array(array) if array.elems.is_empty() => self.constant(expr),
            Expr::Array(array) => ExprKind::Array(self.exprs(&mut array.elems)?),
            Expr::Repeat(repeat) => {
                let item = self.boxed(&mut repeat.expr)?;
                ExprKind::Repeat(item, self.probe(expr, Probe::ArrayLen, Mark::Typed))
            }
            Expr::Struct(record) => {
                let mut fields = Vec::new();
                for field in &mut record.fields {
                    field.colon_token.get_or_insert_default();
                    fields.push((member_name(&field.member), self.expr(&mut field.expr)?));
                }
                let base = record.rest.as_mut().map(|base| self.boxed(base)).transpose()?;
                let variant = last_name(&record.path);
                let ty = self.probe(expr, Probe::Record, Mark::Typed);
                if !self.options.library {
                    self.slot(Probe::Next(ty), expr.span());
                }
                ExprKind::Construct { ty, variant, fields, base }
            }
            Expr::Range(range) => {
                let mut fields = Vec::new();
                for (name, bound) in [("start", &mut range.start), ("end", &mut range.end)] {
                    fields.extend(
                        bound.as_mut().map(|bound| self.expr(bound)).transpose()?.map(|b| (name.into(), b)),
                    );
                }
                if let (RangeLimits::Closed(_), Some(_)) = (range.limits, &range.start) {
                    fields.push(("exhausted".into(), self.expr(&mut syn::parse_quote!(false))?));
                }
                self.construct(expr, String::new(), fields)
            }

            Expr::Field(field) => {
                ExprKind::Field(Box::new(self.uncaptured(&mut field.base)?), member_name(&field.member))
            }
            Expr::Index(indexing) => {
                let (base, index) = (self.boxed(&mut indexing.expr)?, self.boxed(&mut indexing.index)?);
                let slot = self.probe(expr, Probe::Operator("Index"), Mark::Operator);
                ExprKind::Index(base, index, [slot, self.slot(Probe::IndexMut(slot), expr.span())])
            }
            Expr::Reference(borrow) => {
                let mutable = borrow.mutability.is_some();
                let place = if mutable {
                    self.expr(&mut borrow.expr)?
                } else {
                    self.borrowed(&mut borrow.expr, true)?
                };
                ExprKind::Borrow { place: Box::new(place), mutable }
            }
            Expr::Unary(unary) => {
                let operand = self.boxed(&mut unary.expr)?;
                let (op, name) = match unary.op {
                    UnOp::Neg(_) => (UnaryOp::Neg, "Neg"),
                    UnOp::Not(_) => (UnaryOp::Not, "Not"),
                    _ => return Ok(ExprKind::Deref(operand)),
                };
                ExprKind::Unary(op, operand, self.probe(expr, Probe::Operator(name), Mark::Operator))
            }
            Expr::Binary(_) => self.binary(expr)?,
            Expr::Assign(assign) => {
                check_assignee(&assign.left)?;
                ExprKind::Assign(self.boxed(&mut assign.left)?, self.boxed(&mut assign.right)?)
            }
            Expr::Cast(_) => self.cast(expr)?,

            Expr::Call(_) => self.call(expr)?,
            Expr::MethodCall(_) => self.method_call(expr)?,
            Expr::Closure(_) => self.closure(expr)?,
            Expr::Macro(call) => {
                let call = call.mac.clone();
                let kind = self.standard_macro(&call, expr)?;
                if let Some(name) = call.path.get_ident().filter(|_| !self.options.library) {
                    self.mark(expr, Mark::Macro(name.clone()));
                }
                kind
            }
            _ => self.control(expr)?,
        })
    }

    fn binary(&mut self, expr: &mut Expr) -> syn::Result<ExprKind> {
        let Expr::Binary(binary) = expr else { unreachable!("the caller has matched an operator") };
        let ordered = is_update(binary.op).then(|| self.ordered(&binary.left, &binary.right)).flatten();
        let left = self.boxed(&mut binary.left)?;
        let right = self.boxed(&mut binary.right)?;
        let Some((op, name, updates)) = operator(binary.op) else {
            let logic = if let BinOp::And(_) = binary.op { ExprKind::And } else { ExprKind::Or };
            return Ok(logic(left, right));
        };
        let slot = self.slot(Probe::Operator(name), expr.span());
        self.mark(expr, ordered.map_or(Mark::Operator(slot), |ordered| Mark::Update(slot, ordered)));
        if !updates {
            return Ok(ExprKind::Binary(op, left, right, slot));
        }
        let primitives = ordered.map(|_| self.slot(Probe::Primitives(slot), expr.span()));
        Ok(ExprKind::Update { op, target: left, value: right, operator: slot, primitives })
    }

    fn standard_macro(&mut self, call: &syn::Macro, expr: &mut Expr) -> syn::Result<ExprKind> {
        let span = call.path.span();
        Ok(match desugar::expand(call, self.options.library)? {
            Expansion::Constant => self.constant(expr),
            Expansion::Expr(expanded) => {
                super::refuse_cfg(|search| search.visit_expr(&expanded))?;
                *expr = parse_quote_spanned!(span=> (#expanded));
                self.kind(expr)?
            }
            Expansion::Fail(pieces, mut values) => {
                let parsed = self.exprs(&mut values)?;
                *expr = tuple_at(span, values);
                self.mark(expr, Mark::Fail(pieces.clone()));
                ExprKind::Fail(pieces, parsed)
            }
            Expansion::Print(message, mut values) => {
                let to_stderr = message.to_stderr;
                let arguments = self.exprs(&mut values)?;
                *expr = tuple_at(span, values);
                let format = self.slot(Probe::Format(self.marks.len()), expr.span());
                self.mark(expr, Mark::Print(format, message));
                ExprKind::Print { format, to_stderr, arguments }
            }
        })
    }

    fn cast(&mut self, expr: &mut Expr) -> syn::Result<ExprKind> {
        let Expr::Cast(cast) = expr else { unreachable!("the caller has matched a cast") };
        if let syn::Type::Path(ty) = &*cast.ty
            && matches!(last_name(&ty.path).as_str(), "u128" | "i128" | "char")
        {
            return unsupported(ty, NUMBERS);
        }
        let at = position(cast.expr.span());
        // A literal takes its type from the cast, and would not if it were wrapped in a probe.
        let bare = literal(&cast.expr)?.filter(|(_, stated, _)| stated.is_none());
        let operand = if bare.is_none() { Some(self.boxed(&mut cast.expr)?) } else { None };
        let slot = self.probe(expr, Probe::Number, Mark::Typed);
        let bare =
            bare.map(|(text, _, default)| ExprKind::Literal(text, NumberType::UnderCast(slot, default)));
        let operand = operand.or(bare.map(|kind| Box::new(tree::Expr { kind, at })));
        Ok(ExprKind::Cast(operand.expect("it is a bare literal or it is not"), NumberType::Inferred(slot)))
    }
}
