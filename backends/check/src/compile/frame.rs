//! The locals of one inlined call.
//!
//! A local is *stable* if one statement gives it its whole value and nothing points at it. Such a local
//! needs no slot of its own when it is a constant or a copy of another stable one.

use std::collections::{BTreeMap, HashMap};

use isokern_ir::*;

use super::{Binding, Compiler};
use crate::code::{Op, Slot};

/// What holds for every call of a function.
pub struct Plan {
    stable: Vec<bool>,
    sizes: Vec<usize>,
    /// The most memory that its locals and those of its callees take.
    pub depth: Slot,
}

pub struct Frame<'a> {
    pub id: FunctionId,
    pub typed: Typed<'a>,
    plan: &'a Plan,
    bindings: Vec<Option<Binding>>,
    /// The jumps that wait for the end of each block.
    pub breaks: HashMap<Label, Vec<usize>>,
    /// The numbers of the locals whose address has been taken.
    pub pointees: BTreeMap<LocalId, usize>,
    pub called_at: Location,
}

/// The memory that a local of this size takes.
pub fn room(size: usize) -> Slot {
    size.next_multiple_of(WORD) as Slot
}

pub fn plan(program: &Program) -> Vec<Plan> {
    let mut plans: Vec<Plan> = Vec::new();
    for function in &program.functions {
        let mut writes: Vec<usize> =
            (0..function.locals.len()).map(|id| (id < function.params).into()).collect();
        let mut deepest_callee = 0;
        walk(&function.body, &mut |located| match &located.statement {
            Statement::Set(local, value) => {
                writes[*local] += 1;
                match value {
                    Value::Address(Place { root: Root::Local(target), .. }) => writes[*target] += 2,
                    Value::Call(callee, _) => deepest_callee = plans[*callee].depth.max(deepest_callee),
                    _ => {}
                }
            }
            Statement::Count(_, counter, _) => writes[counter.item] += 2,
            Statement::Write(Place { root: Root::Local(local), path }, _) => {
                writes[*local] += if path.is_empty() { 1 } else { 2 };
            }
            _ => {}
        });
        let sizes: Vec<_> = function.locals.iter().map(|local| local.ty.size()).collect();
        let depth = deepest_callee + sizes.iter().map(|&size| room(size)).sum::<Slot>();
        plans.push(Plan { stable: writes.into_iter().map(|writes| writes <= 1).collect(), sizes, depth });
    }
    plans
}

impl Frame<'_> {
    pub fn is_stable(&self, operand: Operand) -> bool {
        !matches!(operand, Operand::Local(local) if !self.plan.stable[local])
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn enter(&mut self, id: FunctionId) -> Frame<'a> {
        let plan = &self.plans[id];
        let typed = self.program.typed(id);
        let bindings = vec![None; plan.sizes.len()];
        let mut frame = Frame {
            id,
            typed,
            plan,
            bindings,
            pointees: BTreeMap::new(),
            breaks: HashMap::new(),
            called_at: self.location,
        };
        // These may be alive during a call that comes before their first use, so they go below all calls.
        for local in (0..plan.stable.len()).filter(|&local| !plan.stable[local]) {
            self.local(&mut frame, local);
        }
        frame
    }

    /// Where a local is. One that is nowhere yet gets a slot.
    pub(super) fn local(&mut self, frame: &mut Frame, local: LocalId) -> Binding {
        *frame.bindings[local].get_or_insert_with(|| {
            let slot = self.top;
            self.top += room(frame.plan.sizes[local]);
            Binding::Slot(slot)
        })
    }

    pub(super) fn operand(&mut self, frame: &mut Frame, operand: Operand) -> Binding {
        match operand {
            Operand::Local(local) => self.local(frame, local),
            Operand::Literal(literal) => Binding::Known(literal.bits),
        }
    }

    pub(super) fn operand_slot(&mut self, frame: &mut Frame, operand: Operand) -> Slot {
        let binding = self.operand(frame, operand);
        self.slot(binding)
    }

    /// Gives a local a whole value.
    pub(super) fn assign(&mut self, frame: &mut Frame, local: LocalId, from: Binding, is_stable: bool) {
        if frame.plan.stable[local] && (is_stable || !matches!(from, Binding::Slot(_))) {
            frame.bindings[local] = Some(from);
            return;
        }
        let (to, from) = (self.operand_slot(frame, Operand::Local(local)), self.slot(from));
        match frame.plan.sizes[local] {
            1..=WORD if to != from => drop(self.emit(Op::Move { to, from })),
            size => self.copy(to, from, size),
        }
    }

    pub(super) fn copy(&mut self, to: Slot, from: Slot, size: usize) {
        match size {
            _ if size == 0 || to == from => {}
            WORD => drop(self.emit(Op::Move { to, from })),
            _ => drop(self.emit(Op::Copy { to, from, size: size as u32 })),
        }
    }
}
