//! Expressions other than calls and control flow.

use isokern_ir::tree::{self, ExprKind, NumberType};
use isokern_ir::{BinaryOp, Scalar, UnaryOp};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Lit, RangeLimits, UnOp, parse_quote_spanned};

use super::desugar::{self, Expansion};
use super::marks::{Mark, Probe};
use super::{Case, Parser, case_of, last_name, member_name, position, unsupported};

const NUMBERS: &str = "kernels have integers of up to 64 bits, `f32` and `f64`";

pub(super) fn is_comparison(op: BinOp) -> bool {
    operator(op).is_some_and(|(op, ..)| op.is_comparison())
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

/// Whether rustc would give a borrow of this expression a static lifetime.
fn is_promoted(parser: &mut Parser, expr: &Expr) -> bool {
    match expr {
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().all(|item| is_promoted(parser, item))
        }
        Expr::Repeat(repeat) => is_promoted(parser, &repeat.expr),
        Expr::Struct(record) => {
            record.rest.is_none() && record.fields.iter().all(|f| is_promoted(parser, &f.expr))
        }
        Expr::Path(path) => {
            // Generic code may not be able to describe the type of a `None`.
            let name = last_name(&path.path);
            case_of(&name) != Case::Lower && name != "None" && parser.variable(expr).is_none()
        }
        Expr::Call(call) if matches!(&*call.func, Expr::Path(path) if path.path.is_ident("Some")) => {
            call.args.iter().all(|item| is_promoted(parser, item))
        }
        _ => matches!(literal(expr), Ok(Some(_))),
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
        let at = match expr {
            Expr::MethodCall(call) => position(call.method.span()),
            _ => position(expr.span()),
        };
        Ok(tree::Expr { kind: self.kind(expr)?, at })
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
            return Ok(ExprKind::Variable(variable));
        }
        Ok(match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.kind(expr)?
            }
            Expr::Path(path) => match last_name(&path.path) {
                name if name == "None" => self.construct(expr, name, Vec::new()),
                name if case_of(&name) == Case::Lower => self.function_value(expr)?,
                _ => self.constant(expr),
            },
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
                ExprKind::Construct {
                    ty: self.probe(expr, Probe::Record, Mark::Typed),
                    variant,
                    fields,
                    base,
                }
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

            Expr::Field(field) => ExprKind::Field(self.boxed(&mut field.base)?, member_name(&field.member)),
            Expr::Index(indexing) => {
                let (base, index) = (self.boxed(&mut indexing.expr)?, self.boxed(&mut indexing.index)?);
                let slot = self.probe(expr, Probe::Operator("Index"), Mark::Operator);
                ExprKind::Index(base, index, [slot, self.slot(Probe::IndexMut(slot), expr.span())])
            }
            Expr::Reference(borrow) => {
                let (mutable, at) = (borrow.mutability.is_some(), position(borrow.expr.span()));
                let place = match !mutable && is_promoted(self, &borrow.expr) {
                    true => Box::new(tree::Expr { kind: self.constant(&mut borrow.expr), at }),
                    false => self.boxed(&mut borrow.expr)?,
                };
                ExprKind::Borrow { place, mutable }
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
            Expr::Binary(binary) => {
                let (left, right) = (self.boxed(&mut binary.left)?, self.boxed(&mut binary.right)?);
                let Some((op, name, updates)) = operator(binary.op) else {
                    let logic = if let BinOp::And(_) = binary.op { ExprKind::And } else { ExprKind::Or };
                    return Ok(logic(left, right));
                };
                let slot = self.probe(expr, Probe::Operator(name), Mark::Operator);
                (if updates { ExprKind::Update } else { ExprKind::Binary })(op, left, right, slot)
            }
            Expr::Assign(assign) => {
                check_assignee(&assign.left)?;
                ExprKind::Assign(self.boxed(&mut assign.left)?, self.boxed(&mut assign.right)?)
            }
            Expr::Cast(_) => self.cast(expr)?,

            Expr::Call(_) => self.call(expr)?,
            Expr::MethodCall(_) => self.method_call(expr)?,
            Expr::Closure(_) => self.closure(expr)?,
            Expr::Macro(call) => match desugar::expand(&call.mac)? {
                Expansion::Constant => self.constant(expr),
                Expansion::Expr(expanded) => {
                    *expr = parse_quote_spanned!(call.mac.path.span()=> (#expanded));
                    self.kind(expr)?
                }
                Expansion::Fail(pieces, mut values) => {
                    let parsed = self.exprs(&mut values)?;
                    *expr = tuple_at(call.mac.path.span(), values);
                    self.mark(expr, Mark::Fail(pieces.clone()));
                    ExprKind::Fail(pieces, parsed)
                }
                Expansion::Print(message, mut values) => {
                    let (arguments, to_stderr) = (self.exprs(&mut values)?, message.to_stderr);
                    *expr = tuple_at(call.mac.path.span(), values);
                    let format = self.slot(Probe::Format(self.marks.len()), expr.span());
                    self.mark(expr, Mark::Print(format, message));
                    ExprKind::Print { format, to_stderr, arguments }
                }
            },
            _ => self.control(expr)?,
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
