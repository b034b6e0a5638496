//! Pointers to locals, which must not be followed once the local's call has returned.
//!
//! Most are known while compiling, and cost nothing. One that has to be put in memory carries a stamp: see
//! [`Life`](crate::code::Life).

use isokern_ir::{BinaryOp, FunctionId, LocalId, Scalar};

use super::frame::Frame;
use super::{Binding, Compiler};
use crate::code::{Life, MAX_LIVES, Op, PRIVATE, Slot, first_stamp, pointer};

/// A local of one inlined call, whose address has been taken.
pub struct Pointee {
    function: FunctionId,
    local: LocalId,
    /// The slot of its stamp, once a pointer to it is in memory.
    stamp: Option<Slot>,
    is_gone: bool,
}

impl Compiler<'_> {
    /// A pointer to a local, which is at this slot.
    pub(super) fn address_of(&mut self, frame: &mut Frame, local: LocalId, slot: Slot) -> Binding {
        let function = frame.id;
        let pointee = *frame.pointees.entry(local).or_insert_with(|| {
            self.pointees.push(Pointee { function, local, stamp: None, is_gone: false });
            self.pointees.len() - 1
        });
        Binding::Local { pointee, slot }
    }

    /// A pointer that is followed at once, and so needs no stamp if its local is still there.
    pub(super) fn followed(&self, binding: Binding) -> Binding {
        match binding {
            Binding::Local { pointee, slot } if !self.pointees[pointee].is_gone => {
                Binding::Known(pointer(PRIVATE, slot as usize))
            }
            _ => binding,
        }
    }

    /// Puts a pointer to a local in memory.
    pub(super) fn stamped(&mut self, pointee: usize, slot: Slot) -> Slot {
        let Pointee { function, local, stamp, is_gone } = self.pointees[pointee];
        let number = self.code.lives.len();
        let offset = self.slot(Binding::Known(slot.into()));
        let stamp = match stamp {
            Some(stamp) if !is_gone => stamp,
            _ if number == MAX_LIVES => return self.slot(Binding::Known(pointer(PRIVATE, slot as usize))),
            _ => {
                let stamp = self.word(first_stamp(number));
                // No stamp is zero, so a pointer to a local that is already gone never matches.
                let current = if is_gone { self.slot(Binding::Known(0)) } else { stamp };
                self.code.lives.push(Life { function, local, current });
                self.pointees[pointee].stamp = Some(stamp);
                stamp
            }
        };
        let to = self.word(0);
        self.emit(Op::Binary { op: BinaryOp::Add, ty: Scalar::U64, to, a: stamp, b: offset });
        to
    }

    /// Ends the locals of a call.
    pub(super) fn leave(&mut self, frame: &Frame) {
        for &pointee in frame.pointees.values() {
            self.pointees[pointee].is_gone = true;
            if let Some(stamp) = self.pointees[pointee].stamp {
                self.emit(Op::Expire(stamp));
            }
        }
    }
}
