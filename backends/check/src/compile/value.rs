//! The values that a local can be set to.

use isokern_ir::*;

use super::Binding::{self, Known};
use super::Compiler;
use super::frame::Frame;
use super::place::Purpose;
use crate::arithmetic;
use crate::code::{Op, Slot};

fn is_union(ty: &DeviceType) -> bool {
    matches!(ty, DeviceType::Record(record) if record.is_union)
}

impl Compiler<'_> {
    pub(super) fn set(&mut self, frame: &mut Frame, local: LocalId, value: &Value) {
        let ty = frame.typed.type_of(Operand::Local(local));
        match value {
            Value::Read(Place { root: Root::Local(from), path }) if path.is_empty() => {
                let binding = self.local(frame, *from);
                self.assign(frame, local, binding, frame.is_stable(Operand::Local(*from)));
            }
            Value::Tag(place) if is_union(frame.typed.route(place).ty()) => {
                let (address, _) = self.resolve(frame, place, Purpose::Access);
                let to = self.operand_slot(frame, Operand::Local(local));
                self.load_into(to, address, &Scalar::U8.into());
                self.emit(Op::Cast { from: Scalar::U8, ty: Scalar::U32, to, a: to });
            }
            Value::Read(place) | Value::Tag(place) => {
                let is_stable =
                    matches!(place.root, Root::Local(root) if frame.is_stable(Operand::Local(root)));
                let (address, _) = self.resolve(frame, place, Purpose::Access);
                self.load(frame, local, address, is_stable);
            }
            Value::Address(place) => {
                let (address, _) = self.resolve(frame, place, Purpose::Pointer);
                self.point(frame, local, address);
            }
            &Value::Unary(op, a) => {
                let ty = frame.typed.scalar_of(a);
                let fold = |[a]: [u64; 1]| arithmetic::unary(op, ty, a);
                self.compute(frame, local, [a], fold, |to, [a]| Op::Unary { op, ty, to, a });
            }
            &Value::Binary(op, a, b) => {
                let ty = frame.typed.scalar_of(a);
                let fold = |[a, b]: [u64; 2]| arithmetic::binary(op, ty, a, b);
                self.compute(frame, local, [a, b], fold, |to, [a, b]| Op::Binary { op, ty, to, a, b });
            }
            &Value::Cast(a) => {
                let (from, ty) = (frame.typed.scalar_of(a), frame.typed.scalar_of(Operand::Local(local)));
                let fold = |[a]: [u64; 1]| arithmetic::cast(from, ty, a);
                self.compute(frame, local, [a], fold, |to, [a]| Op::Cast { from, ty, to, a });
            }
            Value::Record(variant, fields) => {
                if is_union(&ty) {
                    let from = self.slot(Known(0));
                    let to = self.operand_slot(frame, Operand::Local(local));
                    self.emit(Op::Repeat { to, from, size: 1, count: ty.size() as u32 });
                }
                let variant = frame.typed.variant_of(local, *variant);
                let tag = variant.tag.map(Operand::from);
                let fields = variant.fields.iter().map(|field| field.offset).zip(fields.iter().copied());
                self.assemble(frame, local, tag.map(|tag| (0, tag)).into_iter().chain(fields));
            }
            Value::Array(items) => {
                let stride = ty.size() / items.len().max(1);
                self.assemble(frame, local, items.iter().enumerate().map(|(at, &item)| (at * stride, item)));
            }
            &Value::Slice(start, len) => self.assemble(frame, local, [(0, start), (WORD, len)].into_iter()),
            &Value::Repeat(item) => {
                let size = frame.typed.type_of(item).size() as u32;
                if let Some(count) = (ty.size() as u32).checked_div(size) {
                    let (from, to) =
                        (self.operand_slot(frame, item), self.operand_slot(frame, Operand::Local(local)));
                    self.emit(Op::Repeat { to, from, size, count });
                }
            }
            &Value::Len(slice) => {
                let len = Binding::Slot(self.operand_slot(frame, slice) + WORD as Slot);
                self.assign(frame, local, len, frame.is_stable(slice));
            }
            &Value::Element(slice, index) => {
                let stride = frame.typed.target_of(local).size() as u32;
                let [base, index, to] =
                    [slice, index, Operand::Local(local)].map(|it| self.operand_slot(frame, it));
                self.emit(Op::Offset { to, base, index, stride });
            }
            Value::Call(callee, args) => {
                let args: Vec<_> =
                    args.iter().map(|&arg| (self.operand(frame, arg), frame.is_stable(arg))).collect();
                let result = self.inline(*callee, &args);
                // The callee keeps a slot below its own only as the name of a stable argument.
                self.assign(frame, local, result, matches!(result, Binding::Slot(slot) if slot < self.top));
            }
            Value::Intrinsic(op, args) => self.intrinsic(frame, local, *op, args),
        }
    }

    /// An operation on scalars, which is done now if they are known.
    fn compute<const N: usize>(
        &mut self,
        frame: &mut Frame,
        local: LocalId,
        operands: [Operand; N],
        fold: impl FnOnce([u64; N]) -> u64,
        op: impl FnOnce(Slot, [Slot; N]) -> Op,
    ) {
        let operands = operands.map(|operand| self.operand(frame, operand));
        let known = operands.map(|operand| if let Known(bits) = operand { Some(bits) } else { None });
        if known.iter().all(Option::is_some) {
            let bits = fold(known.map(Option::unwrap_or_default));
            let bits = arithmetic::unsigned(frame.typed.scalar_of(Operand::Local(local)), bits);
            return self.assign(frame, local, Known(bits), true);
        }
        let (slots, to) = (operands.map(|it| self.slot(it)), self.operand_slot(frame, Operand::Local(local)));
        self.emit(op(to, slots));
    }

    /// Copies each part to its offset in a local.
    fn assemble(&mut self, frame: &mut Frame, local: LocalId, parts: impl Iterator<Item = (usize, Operand)>) {
        let to = self.operand_slot(frame, Operand::Local(local));
        for (offset, part) in parts {
            let (from, size) = (self.operand_slot(frame, part), frame.typed.type_of(part).size());
            self.copy(to + offset as Slot, from, size);
        }
    }
}
