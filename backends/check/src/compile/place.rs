//! Places, and reading and writing them.

use isokern_ir::*;

use super::frame::Frame;
use super::{Binding, Compiler};
use crate::code::place::ADDRESS;
use crate::code::{FIRST_SHARED, Op, PRIVATE, Slot, TABLES, pointer, region_and_offset};

/// A pointer plus a fixed offset.
#[derive(Clone, Copy)]
pub struct Address {
    pub base: Binding,
    pub offset: usize,
}

impl Address {
    /// The slot that it points at, if that is known.
    fn slot(self) -> Option<Slot> {
        let Binding::Known(base) = self.base else { return None };
        let (region, start) = region_and_offset(base);
        (region == PRIVATE).then_some((start + self.offset) as Slot)
    }
}

impl Compiler<'_> {
    /// The address and type of a place. The address holds until the next call.
    pub(super) fn resolve(&mut self, frame: &mut Frame, place: &Place) -> (Address, DeviceType) {
        let known = |region, offset| Binding::Known(pointer(region, offset));
        let (base, mut ty) = match place.root {
            Root::Local(local) => {
                let slot = self.operand_slot(frame, Operand::Local(local));
                (known(PRIVATE, slot as usize), frame.type_of(Operand::Local(local)))
            }
            Root::Deref(local) => match frame.type_of(Operand::Local(local)) {
                DeviceType::Pointer(target) => (self.local(frame, local), (*target).clone()),
                _ => unreachable!("lowering dereferences only pointers"),
            },
            Root::Static(index) => {
                (known(TABLES, self.table_offsets[index]), self.program.statics[index].0.clone())
            }
            Root::Shared => (known(FIRST_SHARED, 0), self.program.shared.clone()),
        };
        let mut address = Address { base, offset: 0 };
        for step in &place.path {
            ty = match (*step, &ty) {
                (Step::Field(variant, field), DeviceType::Record(record)) => {
                    address.offset += record.variants[variant].fields[field].offset;
                    record.variants[variant].fields[field].ty.clone()
                }
                (Step::Index(index), DeviceType::Array(element, len)) => {
                    let stride = element.size();
                    match self.operand(frame, index) {
                        Binding::Known(index) if index < *len as u64 => {
                            address.offset += index as usize * stride
                        }
                        index => {
                            let (base, index) = (self.slot(address.base), self.slot(index));
                            self.emit(Op::Offset { to: ADDRESS, base, index, stride: stride as u32 });
                            address.base = Binding::Slot(ADDRESS);
                        }
                    }
                    (**element).clone()
                }
                _ => unreachable!("a step fits the type that it starts from"),
            };
        }
        (address, ty)
    }

    /// Gives a local the value at an address, which may be part of a stable local.
    pub(super) fn load(&mut self, frame: &mut Frame, local: LocalId, from: Address, is_stable: bool) {
        if let Some(slot) = from.slot() {
            return self.assign(frame, local, Binding::Slot(slot), is_stable);
        }
        let shape = self.shapes.of(&frame.type_of(Operand::Local(local)));
        if shape.size > 0 {
            let (to, pointer) = (self.operand_slot(frame, Operand::Local(local)), self.slot(from.base));
            let shape = self.shape(shape);
            self.emit(Op::Load { to, pointer, offset: from.offset as u32, shape });
        }
    }

    pub(super) fn store(&mut self, to: Address, ty: &DeviceType, from: Slot) {
        let shape = self.shapes.of(ty);
        if let Some(to) = to.slot() {
            self.copy(to, from, shape.size);
        } else if shape.size > 0 {
            let (pointer, shape) = (self.slot(to.base), self.shape(shape));
            self.emit(Op::Store { from, pointer, offset: to.offset as u32, shape });
        }
    }

    /// Gives a local an address as its value.
    pub(super) fn point(&mut self, frame: &mut Frame, local: LocalId, Address { base, offset }: Address) {
        match base {
            Binding::Known(base) => self.assign(frame, local, Binding::Known(base + offset as u64), true),
            Binding::Slot(a) => {
                let (to, b) = (
                    self.operand_slot(frame, Operand::Local(local)),
                    self.slot(Binding::Known(offset as u64)),
                );
                self.emit(Op::Binary { op: BinaryOp::Add, ty: Scalar::U64, to, a, b });
            }
        }
    }
}
