//! The values that a local can be set to.

use std::iter::repeat_n;

use super::body::Validator;
use super::{require, same};
use crate::scope::Checked;
use crate::*;

impl Validator<'_> {
    pub(super) fn value(&self, local: LocalId, value: &Value) -> Checked {
        let ty = self.scope.local(local)?;
        match value {
            Value::Read(place) => same(self.place(place)?, ty),
            Value::Address(place) => {
                if let Root::Local(whole) = place.root {
                    self.may_change(whole)?;
                }
                same(self.place(place)?, self.scope.target_of(local)?)
            }
            Value::Tag(place) => match self.place(place)? {
                DeviceType::Record(record) if record.is_union => same(&Scalar::U32.into(), ty),
                DeviceType::Record(record) if let Some(tag) = record.tag => same(&tag.into(), ty),
                other => Err(format!("`{other}` has no tag")),
            },
            Value::Unary(op, operand) => same(&self.unary(*op, *operand)?.into(), ty),
            Value::Binary(op, left, right) => same(&self.binary(*op, *left, *right)?.into(), ty),
            Value::Cast(operand) => {
                let from = self.read_scalar(*operand)?;
                let to = self.scope.scalar_of(Operand::Local(local))?;
                require!(to != Scalar::Bool, "`{from}` is cast to `bool`");
                Ok(())
            }
            Value::Record(variant, fields) => {
                let variant = self.scope.variant_of(local, *variant)?;
                self.expect_all(fields, variant.fields.iter().map(|field| field.ty.clone()))
            }
            Value::Array(items) => {
                let (element, len) = array(ty)?;
                self.expect_all(items, repeat_n(element.clone(), len))
            }
            Value::Repeat(item) => self.expect(*item, array(ty)?.0),
            Value::Slice(start, len) => {
                self.expect(*start, &self.scope.element_of(local)?.clone().pointer())?;
                self.expect(*len, &DeviceType::INDEX)
            }
            Value::Len(slice) => {
                let slice = self.read(*slice)?;
                require!(matches!(slice, DeviceType::Slice(_)), "`{slice}` is not a slice");
                same(&DeviceType::INDEX, ty)
            }
            Value::Element(slice, index) => {
                self.expect(*slice, &self.scope.target_of(local)?.clone().slice())?;
                self.expect(*index, &DeviceType::INDEX)
            }
            Value::Call(callee, args) => {
                require!(*callee < self.id, "function {callee} is called, but does not come earlier");
                let callee = &self.scope.module.functions[*callee];
                self.expect_all(args, callee.locals[..callee.params].iter().map(|local| local.ty.clone()))?;
                same(&callee.locals[callee.result].ty, ty)
            }
            Value::Intrinsic(op, args) => self.intrinsic(*op, args, ty),
        }
    }

    fn unary(&self, op: UnaryOp, operand: Operand) -> Checked<Scalar> {
        let ty = self.read_scalar(operand)?;
        let applies = match op {
            UnaryOp::Neg => ty != Scalar::Bool,
            UnaryOp::Not => !ty.is_float(),
        };
        require!(applies, "{op:?} does not apply to `{ty}`");
        Ok(ty)
    }

    fn binary(&self, op: BinaryOp, left: Operand, right: Operand) -> Checked<Scalar> {
        use BinaryOp::*;
        let left = self.read_scalar(left)?;
        let right = self.read_scalar(right)?;
        let applies = match op {
            Add | Sub | Mul | Div | Rem => left == right && left != Scalar::Bool,
            BitAnd | BitOr | BitXor => left == right && !left.is_float(),
            Shl | Shr => left.is_integer() && right.is_integer(),
            Eq | Ne | Lt | Le | Gt | Ge => left == right,
        };
        require!(applies, "{op:?} does not apply to `{left}` and `{right}`");
        Ok(if op.is_comparison() { Scalar::Bool } else { left })
    }
}

fn array(ty: &DeviceType) -> Checked<(&DeviceType, usize)> {
    match ty {
        DeviceType::Array(element, len) => Ok((element, *len)),
        _ => Err(format!("`{ty}` is not an array")),
    }
}
