//! The operations that a backend supplies.

use isokern_core::MAX_BLOCK_SIZE;
use isokern_ir::*;

use super::frame::Frame;
use super::place::Address;
use super::{Binding, Compiler};
use crate::code::{FIRST_SHARED, Meeting, Op, Slot, place, pointer};

impl Compiler<'_> {
    pub(super) fn intrinsic(&mut self, frame: &mut Frame, local: LocalId, op: Intrinsic, args: &[Operand]) {
        use Intrinsic::*;
        let first = args.first().map(|&first| self.operand(frame, first));
        if op == PhaseBegin && !self.program.prints.is_empty() {
            self.emit(Op::Phase);
        }
        match (op, first) {
            (Bitcast | Regroup, Some(bits)) => self.assign(frame, local, bits, frame.is_stable(args[0])),
            (WarpSize, _) => self.assign(frame, local, Binding::Known(self.settings.warp_size as u64), true),
            (ThreadPosition | BlockPosition | BlockExtent | GridExtent, Some(Binding::Known(axis))) => {
                self.assign(
                    frame,
                    local,
                    Binding::Slot(hardware_slot(op) + (WORD * axis as usize) as Slot),
                    true,
                );
            }
            (Load, Some(base)) => {
                self.load(frame, local, Address { base: self.followed(base), offset: 0 }, false)
            }
            (Store, Some(base)) => {
                let from = self.operand_slot(frame, args[1]);
                self.store(
                    Address { base: self.followed(base), offset: 0 },
                    &frame.typed.type_of(args[1]),
                    from,
                );
            }
            (WarpScratch, _) => self.warp_scratch(frame, local),
            (PhaseBegin, _) if !self.program.effects.reads_between_phases => {}
            (Barrier | PhaseBegin | PhaseEnd | WarpSync, _) if self.is_left_out() => {}
            _ => {
                let op = self.operation(frame, local, op, args);
                self.emit(op);
            }
        }
    }

    fn is_left_out(&self) -> bool {
        let Location { file, position } = self.location;
        self.settings
            .without_barrier
            .as_ref()
            .is_some_and(|(end, line)| file.ends_with(end) && position.line == *line)
    }

    /// An intrinsic that is one operation.
    fn operation(&mut self, frame: &mut Frame, local: LocalId, op: Intrinsic, args: &[Operand]) -> Op {
        use Intrinsic::*;
        let [a, b, c] = [0, 1, 2].map(|at| args.get(at).map_or(0, |&arg| self.operand_slot(frame, arg)));
        let to = self.operand_slot(frame, Operand::Local(local));
        self.code.acquires |= matches!(op, Fence | AtomicLoadAcquire);
        match (op, args.first().map(|&first| frame.typed.type_of(first))) {
            (Barrier | PhaseBegin | PhaseEnd, _) => Op::Meet(Meeting::Barrier),
            (BarrierCount, _) => Op::Meet(Meeting::Count { to, condition: a }),
            (WarpSync, _) => Op::Meet(Meeting::WarpSync),
            (WarpBallot, _) => Op::Meet(Meeting::Ballot { to, condition: a }),
            (WarpShuffle, Some(ty)) => {
                Op::Meet(Meeting::Shuffle { to, from: a, lane: b, size: ty.size() as u32 })
            }
            (Fence, _) => Op::Fence,
            (_, Some(DeviceType::Pointer(target))) if let Some(ty) = target.scalar() => {
                Op::Atomic { op, ty, to, pointer: a, args: [b, c] }
            }
            _ => Op::Function { op, ty: frame.typed.scalar_of(args[0]), to, args: [a, b, c] },
        }
    }

    fn warp_scratch(&mut self, frame: &mut Frame, local: LocalId) {
        let element = frame.typed.element_of(local);
        let warps = MAX_BLOCK_SIZE / self.settings.warp_size;
        let index = self.scratch.iter().position(|known| known == element).unwrap_or_else(|| {
            self.scratch.push(element.clone());
            self.code.shared.push((self.shapes.of(element), warps));
            self.scratch.len() - 1
        });
        let to = self.operand_slot(frame, Operand::Local(local));
        for (half, bits) in [(0, pointer(FIRST_SHARED + 1 + index, 0)), (WORD, warps as u64)] {
            let from = self.slot(Binding::Known(bits));
            self.copy(to + half as Slot, from, WORD);
        }
    }
}

fn hardware_slot(op: Intrinsic) -> Slot {
    match op {
        Intrinsic::ThreadPosition => place::THREAD_POSITION,
        Intrinsic::BlockPosition => place::BLOCK_POSITION,
        Intrinsic::BlockExtent => place::BLOCK_EXTENT,
        _ => place::GRID_EXTENT,
    }
}
