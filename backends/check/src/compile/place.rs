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

/// What an address is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// To read or write there at once.
    Access,
    Pointer,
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
    pub(super) fn resolve(
        &mut self,
        frame: &mut Frame,
        place: &Place,
        purpose: Purpose,
    ) -> (Address, DeviceType) {
        let known = |region, offset| Binding::Known(pointer(region, offset));
        let base = match place.root {
            Root::Local(local) => {
                let slot = self.operand_slot(frame, Operand::Local(local));
                self.address_of(frame, local, slot)
            }
            Root::Deref(local) => self.local(frame, local),
            Root::Static(index) => known(TABLES, self.table_offsets[index]),
            Root::Shared => known(FIRST_SHARED, 0),
        };
        let base = if purpose == Purpose::Access { self.followed(base) } else { base };
        let route = frame.typed.route(place);
        let mut address = Address { base, offset: 0 };
        for &part in &route.parts {
            match part {
                Part::Field { field, .. } => address.offset += field.offset,
                Part::Element { index, len, ty } => match self.operand(frame, index) {
                    Binding::Known(index) if index < len as u64 => {
                        address.offset += index as usize * ty.size()
                    }
                    index => {
                        let base = self.slot(address.base);
                        let index = self.slot(index);
                        self.emit(Op::Offset { to: ADDRESS, base, index, stride: ty.size() as u32 });
                        address.base = Binding::Slot(ADDRESS);
                    }
                },
            }
        }
        (address, route.ty().clone())
    }

    /// Gives a local the value at an address, which may be part of a stable local.
    pub(super) fn load(&mut self, frame: &mut Frame, local: LocalId, from: Address, is_stable: bool) {
        if let Some(slot) = from.slot() {
            return self.assign(frame, local, Binding::Slot(slot), is_stable);
        }
        let ty = frame.typed.type_of(Operand::Local(local));
        if !ty.is_empty() {
            let to = self.operand_slot(frame, Operand::Local(local));
            self.load_into(to, from, &ty);
        }
    }

    pub(super) fn load_into(&mut self, to: Slot, from: Address, ty: &DeviceType) {
        if let Some(from) = from.slot() {
            return self.copy(to, from, ty.size());
        }
        let shape = self.shapes.of(ty);
        let (pointer, shape) = (self.slot(from.base), self.shape(shape));
        self.emit(Op::Load { to, pointer, offset: from.offset as u32, shape });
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
            Binding::Local { pointee, slot } => {
                self.assign(frame, local, Binding::Local { pointee, slot: slot + offset as Slot }, true);
            }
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
