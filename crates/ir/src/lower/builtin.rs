//! The operations that the standard library of kernels is built from.

use super::Flow;
use super::builder::Builder;
use super::compare::Question;
use super::place::Spot;
use crate::source::{Fact, Operator};
use crate::tree::Builtin;
use crate::*;

impl Builder<'_, '_> {
    /// `result` is the declared result type, where generic code could name it.
    pub fn builtin(&mut self, builtin: Builtin, args: &[Operand], result: &Fact) -> Flow<Operand> {
        let declared = if let Fact::Type(ty) = result { Some(ty) } else { None };
        match builtin {
            Builtin::Same => Ok(args[0]),
            Builtin::Convert => match declared.and_then(Type::scalar) {
                Some(ty) => self.cast(args[0], ty),
                None => self.error("this conversion has no primitive result"),
            },
            Builtin::Len => self.referent(args[0]).and_then(|run| self.len(&run)),
            Builtin::InBounds => self.in_bounds(args[0], args[1]),
            Builtin::Advance => self.step(args[0], args[1]),
            Builtin::Distance => {
                let (low, high) = (self.cast(args[0], Scalar::U64)?, self.cast(args[1], Scalar::U64)?);
                Ok(self.binary(BinaryOp::Sub, high, low))
            }
            Builtin::PartialCompare | Builtin::Compare => {
                let question =
                    if let Builtin::Compare = builtin { Question::Order } else { Question::PartialOrder };
                let (left, right) = (self.spill(args[0]), self.spill(args[1]));
                self.compare(question, left, right, Fact::Absent)
            }
            Builtin::IntoIter => self.iterator(args[0]),
            Builtin::Next => self.referent(args[0]).and_then(|it| self.advance(Operator::Next, it)),
            Builtin::NextBack => self.referent(args[0]).and_then(|it| self.advance(Operator::NextBack, it)),
            Builtin::Remaining => self.referent(args[0]).and_then(|it| self.advance(Operator::Remaining, it)),
            Builtin::Nth => self.method_or(Operator::Nth, args),
            Builtin::NthBack => self.method_or(Operator::NthBack, args),
            Builtin::Reach => self.method_or(Operator::Reach, args),
            Builtin::ItemAt => self.method_or(Operator::ItemAt, args),
            Builtin::Invoke => {
                self.referent(args[0]).and_then(|callee| self.invoke(callee, args[1..].to_vec()))
            }
            Builtin::ArrayFromFn => self.array_from_fn(args[0], args[1]),
            Builtin::Element => {
                let items = self.referent(args[0])?;
                self.element(&items, args[1]).map(|element| self.borrow(element))
            }
            Builtin::AsArrays => {
                let Operand::Literal(size) = args[1] else { return self.error("this length is no constant") };
                self.regroup(args[0], args[2], |element| {
                    Some(Type::Array(element.into(), size.bits as usize))
                })
            }
            Builtin::AsElements => self.regroup(args[0], args[1], |array| match array {
                Type::Array(element, _) => Some((*element).clone()),
                _ => None,
            }),
            Builtin::Intrinsic(op) => self.intrinsic(op, args, declared),
        }
    }

    /// An integer plus another of any type.
    pub fn step(&mut self, value: Operand, by: Operand) -> Flow<Operand> {
        let by = self.scalar_of("a range", value).and_then(|ty| self.cast(by, ty))?;
        Ok(self.binary(BinaryOp::Add, value, by))
    }

    /// `IntoIterator::into_iter`.
    pub fn iterator(&mut self, items: Operand) -> Flow<Operand> {
        let kernel = self.shared.kernel;
        match self.type_of(items) {
            Type::Array(..) => self.call(kernel.iterate_array, vec![items]),
            Type::Slice(_) => self.call(kernel.iterate_slice, vec![items]),
            Type::Pointer(target) if matches!(*target, Type::Array(..)) => {
                self.call(kernel.iterate_slice, vec![items])
            }
            Type::Pointer(target) => self.own_iterator(items, &target),
            ty => self.own_iterator(items, &ty),
        }
    }

    /// The iterator that a type makes of itself. An iterator stays as it is.
    fn own_iterator(&mut self, items: Operand, ty: &Type) -> Flow<Operand> {
        match self.implementation(Operator::IntoIter, ty, None) {
            Fact::Callee(callee) => self.call(callee, vec![items]),
            _ => Ok(items),
        }
    }

    /// Calls one of the iterator methods that take only `self`.
    pub fn advance(&mut self, method: Operator, iterator: Spot) -> Flow<Operand> {
        let iterator = self.deref_all(iterator)?;
        let (_, ty) = self.sized(iterator.clone())?;
        let Fact::Callee(callee) = self.implementation(method, &ty, None) else {
            return self.unmarked("this method of iterators", &ty);
        };
        let iterator = self.borrow(iterator);
        self.call(callee, vec![iterator])
    }

    /// Calls a method of the iterator that the first argument points at, or else the last argument.
    fn method_or(&mut self, method: Operator, args: &[Operand]) -> Flow<Operand> {
        let mut iterator = self.target(args[0])?;
        // As in the standard library, a borrowed iterator skips like its target, but tells nothing of its items.
        if matches!(method, Operator::Nth | Operator::NthBack) {
            iterator = self.deref_all(iterator)?;
        }
        let (_, ty) = self.sized(iterator.clone())?;
        let mut passed = args[..args.len() - 1].to_vec();
        passed[0] = self.borrow(iterator);
        match self.implementation(method, &ty, None) {
            Fact::Callee(callee) => self.call(callee, passed),
            _ => self.referent(args[args.len() - 1]).and_then(|fallback| self.invoke(fallback, passed)),
        }
    }

    fn in_bounds(&mut self, slice: Operand, index: Operand) -> Flow<Operand> {
        let len = self.referent(slice).and_then(|run| self.len(&run))?;
        let index = self.referent(index).and_then(|index| self.read(index))?;
        if self.type_of(index) == Type::INDEX {
            return Ok(self.binary(BinaryOp::Lt, index, len));
        }
        let (start, last, inclusive) = self.bounds(index, len)?;
        let fits = self.binary(if inclusive { BinaryOp::Lt } else { BinaryOp::Le }, last, len);
        let end = self.binary(BinaryOp::Add, last, Literal::index(inclusive.into()));
        let ascends = self.binary(BinaryOp::Le, start, end);
        Ok(self.binary(BinaryOp::BitAnd, fits, ascends))
    }

    fn array_from_fn(&mut self, len: Operand, make: Operand) -> Flow<Operand> {
        let Operand::Literal(Literal { bits, .. }) = len else {
            return self.error("this length is no constant");
        };
        let (make, array) = (self.spill(make), self.local(Type::unit()));
        self.count(len, |this, index| {
            let item = this.invoke(make, vec![index])?;
            this.locals[array].ty = Type::Array(this.type_of(item).into(), bits as usize);
            this.emit(Statement::Write(
                Place { root: Root::Local(array), path: vec![Step::Index(index)] },
                item,
            ));
            Ok(())
        })?;
        Ok(Operand::Local(array))
    }

    /// A slice of `len` elements that starts where another does. `change` gives their type from that of the other's.
    fn regroup(
        &mut self,
        slice: Operand,
        len: Operand,
        change: impl Fn(Type) -> Option<Type>,
    ) -> Flow<Operand> {
        let items = self.referent(slice)?;
        let first = self.element(&items, Literal::index(0).into())?;
        let (_, old) = self.sized(first.clone())?;
        let Some(new) = change(old.clone()) else { return self.unsupported("flattening", &old) };
        let start = self.borrow(first);
        let start = self.compute(new.clone().pointer(), Value::Intrinsic(Intrinsic::Regroup, vec![start]));
        Ok(self.compute(new.slice(), Value::Slice(start, len)))
    }

    fn intrinsic(&mut self, op: Intrinsic, args: &[Operand], declared: Option<&Type>) -> Flow<Operand> {
        let ty = match (declared, args.first().map(|&arg| self.type_of(arg))) {
            (Some(ty), _) => ty.clone(),
            // Generic intrinsics return what their first argument is or points at.
            (None, Some(Type::Pointer(target))) => (*target).clone(),
            (None, Some(ty)) => ty,
            (None, None) => return self.error("the result of this intrinsic has no known type"),
        };
        Ok(self.compute(ty, Value::Intrinsic(op, args.to_vec())))
    }
}
