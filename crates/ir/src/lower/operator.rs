//! Arithmetic, logic and casts, on scalars and through the operator traits.

use super::Flow;
use super::builder::Builder;
use crate::source::{Fact, Operator};
use crate::tree::{Expr, Slot};
use crate::*;

impl Builder<'_, '_> {
    /// A record's own implementation of an operator, for generic code that could not name it.
    pub fn implementation(&self, operator: Operator, ty: &Type, right: Option<&Type>) -> Fact {
        let Type::Record(record) = ty else { return Fact::Absent };
        if let (Operator::Next, Some(next)) = (operator, self.shared.iterators.get(&record.identity)) {
            return Fact::Callee(*next);
        }
        let right =
            right.filter(|right| !matches!(right, Type::Record(other) if other.identity == record.identity));
        let mut found = (record.operators)(operator).into_iter();
        found.find(|(other, _)| other.as_ref() == right).map_or(Fact::Absent, |(_, fact)| fact)
    }

    /// Ends an operation whose implementation was not found.
    pub fn unmarked<T>(&mut self, what: &str, ty: &Type) -> Flow<T> {
        if let Type::Hole(_) = ty {
            return self.unsupported(what, ty);
        }
        self.error(format!(
            "generic code cannot find {what} for `{ty}`. Put `#[device]` on its `impl` or above its `derive`. If \
             that is there, give a generic type the bounds of its `impl`, or call a method"
        ))
    }

    /// What rustc found for an operator, or else what the left operand's type offers.
    fn overload(&self, slot: Slot, operator: Operator, left: &Type, right: Option<Operand>) -> Fact {
        match self.fact(slot) {
            Fact::Absent => {
                self.implementation(operator, left, right.map(|right| self.type_of(right)).as_ref())
            }
            fact => fact,
        }
    }

    /// A primitive operand, which may be behind a reference.
    fn primitive(&mut self, mut value: Operand) -> Flow<(Operand, Scalar)> {
        if let Type::Pointer(_) = self.type_of(value) {
            value = self.referent(value).and_then(|spot| self.read(spot))?;
        }
        match self.type_of(value) {
            Type::Scalar(scalar) => Ok((value, scalar)),
            ty => self.unmarked("this operator", &ty),
        }
    }

    pub fn unary(&mut self, op: UnaryOp, operand: &Expr, slot: Slot) -> Flow<Operand> {
        let value = self.value(operand)?;
        if let Fact::Callee(callee) = self.overload(slot, Operator::Unary(op), &self.type_of(value), None) {
            return self.call(callee, vec![value]);
        }
        let (value, ty) = self.primitive(value)?;
        Ok(self.compute(ty.into(), Value::Unary(op, value)))
    }

    pub fn arithmetic(&mut self, op: BinaryOp, left: &Expr, right: &Expr, slot: Slot) -> Flow<Operand> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        match self.overload(slot, Operator::Binary(op), &self.type_of(left), Some(right)) {
            Fact::Callee(callee) => self.call(callee, vec![left, right]),
            _ => self.checked(op, left, right),
        }
    }

    /// `target op= value`. As in Rust, the value comes first only if both are primitives.
    pub fn update(
        &mut self,
        op: BinaryOp,
        (target, value): (&Expr, &Expr),
        slot: Slot,
        primitives: Option<Slot>,
    ) -> Flow<()> {
        let (target, value) = if primitives.is_some_and(|slot| matches!(self.fact(slot), Fact::Holds(false)))
        {
            (self.place(target, true)?, self.value(value)?)
        } else {
            let value = self.value(value)?;
            (self.place(target, true)?, value)
        };
        let (_, ty) = self.sized(target.clone())?;
        if let Fact::Callee(callee) = self.overload(slot, Operator::Update(op), &ty, Some(value)) {
            let target = self.borrow(target);
            return self.call(callee, vec![target, value]).map(drop);
        }
        let old = self.read(target.clone())?;
        let new = self.checked(op, old, value)?;
        self.write(target, new)
    }

    fn checked(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Flow<Operand> {
        let ((left, ty), (right, _)) = (self.primitive(left)?, self.primitive(right)?);
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && !ty.is_float() {
            let (zero, minus_one) = (Literal::new(ty, 0), Literal::new(ty, u64::MAX));
            let may_be = |value| !matches!(right, Operand::Literal(divisor) if divisor != value);
            if may_be(zero) {
                let by_zero = self.binary(BinaryOp::Eq, right, zero);
                self.fail_if(by_zero, &["attempt to divide ", " by zero"], &[left])?;
            }
            if ty.is_signed() && may_be(minus_one) {
                let lowest = self.binary(BinaryOp::Eq, left, Literal::new(ty, 1 << (ty.bits() - 1)));
                let negates = self.binary(BinaryOp::Eq, right, minus_one);
                let overflows = self.binary(BinaryOp::BitAnd, lowest, negates);
                self.fail_if(overflows, &["attempt to divide ", " by -1, which overflows"], &[left])?;
            }
        }
        Ok(self.binary(op, left, right))
    }

    /// `&&` if the right side is needed when the left is `true`, and otherwise `||`.
    pub fn short_circuit(&mut self, left: &Expr, right: &Expr, needed_when: bool) -> Flow<Operand> {
        let left = self.value(left)?;
        let result = self.variable(left);
        let (rest, _) = self.nested(|this| this.value(right).map(|right| this.set(result, right)))?;
        let (then, otherwise) = if needed_when { (rest, Vec::new()) } else { (Vec::new(), rest) };
        self.emit(Statement::If(left, then, otherwise));
        Ok(Operand::Local(result))
    }

    pub fn cast(&mut self, mut value: Operand, to: Scalar) -> Flow<Operand> {
        if let Type::Record(_) = self.type_of(value) {
            let spot = self.spill(value);
            value = self.tag(&spot)?;
        }
        let from = self.scalar_of("`as`", value)?;
        Ok(if from == to { value } else { self.compute(to.into(), Value::Cast(value)) })
    }
}
