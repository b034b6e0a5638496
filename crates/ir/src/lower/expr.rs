//! The values of expressions.

use super::Flow;
use super::builder::Builder;
use super::place::depth_of;
use crate::source::{Depth, Fact};
use crate::tree::{Expr, ExprKind, Slot};
use crate::*;

impl Builder<'_, '_> {
    /// The value of `expr`, in a temporary that later code does not change.
    pub fn value(&mut self, expr: &Expr) -> Flow<Operand> {
        self.value_as(expr, None)
    }

    /// The same, where the context declares a type of this depth.
    pub fn value_as(&mut self, expr: &Expr, wanted: Option<Depth>) -> Flow<Operand> {
        let outer = std::mem::replace(&mut self.at, expr.at);
        let value = self.evaluate(expr, wanted).and_then(|value| self.coerce(value, wanted));
        self.at = outer;
        value
    }

    pub fn values(&mut self, exprs: &[Expr]) -> Flow<Vec<Operand>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn evaluate(&mut self, expr: &Expr, wanted: Option<Depth>) -> Flow<Operand> {
        use ExprKind as E;
        match &expr.kind {
            E::Literal(text, ty) => {
                self.number_type(*ty).and_then(|ty| self.literal(text, ty)).map(Into::into)
            }
            E::Named(slot) if let Fact::Callee(_) = self.fact(*slot) => self.function_value(*slot),
            E::Constant(slot) | E::Named(slot) => {
                self.constant_fact(*slot).and_then(|(ty, value)| self.constant(&ty, &value))
            }
            E::Variable(_) | E::Captured(..) | E::Field(..) | E::Index(..) | E::Deref(_) => {
                self.place(expr, false).and_then(|spot| self.read(spot))
            }
            E::Borrow { place, mutable: false } => self.lasting_place(place).map(|spot| self.borrow(spot)),
            E::Borrow { place, mutable: true } => self.place(place, true).map(|spot| self.borrow(spot)),
            E::Closure(index) => self.closure_value(*index),
            E::Tuple(items) => self.values(items).map(|items| self.tuple(items)),
            E::Array(items) => self.array(items),
            E::Repeat(item, len) => self.repeated(item, *len),
            E::Construct { ty, variant, fields, base } => {
                let fields = fields.iter().map(|(name, value)| (name.clone(), value));
                self.construct(*ty, variant, fields, base.as_deref())
            }

            E::Unary(op, operand, slot) => self.unary(*op, operand, *slot),
            E::Binary(op, left, right, slot) if op.is_comparison() => {
                self.comparison(*op, left, right, *slot)
            }
            E::Binary(op, left, right, slot) => self.arithmetic(*op, left, right, *slot),
            E::And(left, right) => self.short_circuit(left, right, true),
            E::Or(left, right) => self.short_circuit(left, right, false),
            E::Cast(operand, ty) => {
                let (value, ty) = (self.value(operand)?, self.number_type(*ty)?);
                self.cast(value, ty)
            }
            E::Assign(target, value) => {
                let value = self.value(value)?;
                self.assign(target, value).map(|()| self.unit())
            }
            E::Update { op, target, value, operator, primitives } => {
                self.update(*op, (target, value), *operator, *primitives).map(|()| self.unit())
            }

            E::Apply { callee, made, args } if let Fact::Variant(name) = self.fact(*callee) => {
                let fields = args.iter().enumerate().map(|(index, value)| (index.to_string(), value));
                self.construct(*made, name, fields, None)
            }
            E::Call(slot, args) | E::Apply { callee: slot, args, .. } => self.call_expr(*slot, args, false),
            E::Method(slot, args) => self.call_expr(*slot, args, true),
            E::CallValue(callee, args) => {
                let (callee, args) = (self.place(callee, false)?, self.values(args)?);
                self.invoke(callee, args)
            }
            E::Builtin(..) | E::Matches(..) => self.error("this is not a value"),

            E::Block { target, statements, tail } => {
                self.block_expr(*target, statements, tail.as_deref(), wanted)
            }
            E::If(condition, then, otherwise) => self.if_expr(condition, then, otherwise.as_deref(), wanted),
            E::Match(scrutinee, arms) => self.match_expr(scrutinee, arms, wanted),
            E::Loop(target, body) => self.loop_expr(*target, None, body, wanted, |_, _| Ok(())),
            E::While(target, condition, body) => self.while_expr(*target, condition, body),
            E::For(target, pattern, items, body, unroll) => {
                self.for_expr(*target, pattern, items, body, *unroll)
            }
            E::Break(target, value) => self.break_expr(Some(*target), value.as_deref()),
            E::Return(value) => self.break_expr(None, value.as_deref()),
            E::Continue(target) => self.leave(self.continues[target]),
            E::Try { operand, returned, conversion } => self.try_expr(operand, *returned, *conversion),
            E::Print { format, to_stderr, arguments } => self.print(*format, *to_stderr, arguments),
            E::Fail(pieces, values) => {
                let values = values.iter().map(|value| self.shown(value)).collect::<Flow<Vec<_>>>()?;
                self.fail(pieces, &values)
            }
        }
    }

    /// A value for a message, behind any references.
    fn shown(&mut self, expr: &Expr) -> Flow<Operand> {
        let spot = self.place(expr, false).and_then(|spot| self.deref_all(spot))?;
        if let Some(Type::Scalar(_)) = self.held(&spot) { self.read(spot) } else { Ok(self.unit()) }
    }

    pub fn tuple(&mut self, items: Vec<Operand>) -> Operand {
        let ty = Type::tuple(items.iter().map(|&item| self.type_of(item)).collect());
        self.compute(ty, Value::Record(0, items))
    }

    fn array(&mut self, items: &[Expr]) -> Flow<Operand> {
        let values = self.values(items)?;
        let types: Vec<_> = values.iter().map(|&value| self.type_of(value)).collect();
        let element = types.iter().find(|ty| matches!(ty, Type::Slice(_))).or(types.first());
        let Some(element) = element else { return self.error("write an empty array as `[value; 0]`") };
        let values = values.into_iter().map(|value| self.convert(value, element)).collect::<Flow<_>>()?;
        Ok(self.compute(Type::Array(element.clone().into(), items.len()), Value::Array(values)))
    }

    fn repeated(&mut self, item: &Expr, len: Slot) -> Flow<Operand> {
        let item = self.value(item)?;
        let (_, Constant::Scalar(len)) = self.constant_fact(len)? else {
            return self.error("this is no length");
        };
        Ok(self.compute(Type::Array(self.type_of(item).into(), len.bits as usize), Value::Repeat(item)))
    }

    fn construct<'e>(
        &mut self,
        slot: Slot,
        name: &str,
        given: impl Iterator<Item = (String, &'e Expr)>,
        base: Option<&Expr>,
    ) -> Flow<Operand> {
        let ty = self.type_fact(slot);
        let Type::Record(record) = &ty else { return self.unsupported("a constructor", &ty) };
        let Some(index) = record.variant(name) else {
            return self.error(format!("`{ty}` has no variant `{name}`; kernels need its original name"));
        };
        let variant = &record.variants[index];
        let mut values = vec![None; variant.fields.len()];
        for (name, expr) in given {
            let Some(field) = variant.field(&name) else {
                return self.error(format!("`{ty}` has no `{name}`"));
            };
            let field_type = &variant.fields[field].ty;
            let value = self.value_as(expr, depth_of(field_type))?;
            values[field] = Some(self.convert(value, field_type)?);
        }
        let base = base.map(|base| self.place(base, false)).transpose()?;
        let mut fields = Vec::new();
        for (field, value) in values.into_iter().enumerate() {
            fields.push(match (value, &base) {
                (Some(value), _) => value,
                (None, Some(base)) => {
                    let value = self.field(base, 0, field).and_then(|spot| self.read(spot))?;
                    self.convert(value, &variant.fields[field].ty)?
                }
                (None, None) => return self.error(format!("a field of `{ty}` has no value")),
            });
        }
        Ok(self.compute(ty, Value::Record(index, fields)))
    }

    /// Stores into a place, or into each place of a tuple or array of them. `_` is the empty tuple.
    fn assign(&mut self, target: &Expr, value: Operand) -> Flow<()> {
        let (ExprKind::Tuple(parts) | ExprKind::Array(parts)) = &target.kind else {
            return self.place(target, true).and_then(|spot| self.write(spot, value));
        };
        let whole = self.spill(value);
        for (index, part) in parts.iter().enumerate() {
            let spot = match target.kind {
                ExprKind::Tuple(_) => self.field(&whole, 0, index)?,
                _ => self.element(&whole, Literal::index(index).into())?,
            };
            let value = self.read(spot)?;
            self.assign(part, value)?;
        }
        Ok(())
    }
}
