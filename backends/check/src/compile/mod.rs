//! From a program to [`Code`]: inlines each call, and resolves what is known without running.

mod frame;
mod intrinsic;
mod life;
mod place;
mod value;

use std::collections::HashMap;
use std::sync::Arc;

use isokern_core::backend::is_library_file;
use isokern_ir::*;

use crate::Settings;
use crate::code::{self, Code, Counter, Op, Slot};
use crate::shape::{Shape, Shapes};
use frame::{Frame, Plan};
use life::Pointee;
use place::Purpose;

/// Where a value is.
#[derive(Clone, Copy)]
enum Binding {
    Slot(Slot),
    /// A scalar or pointer that is known.
    Known(u64),
    /// A pointer to this slot, in the numbered one of [`Compiler::pointees`].
    Local {
        pointee: usize,
        slot: Slot,
    },
}

struct Compiler<'a> {
    program: &'a Program,
    settings: &'a Settings,
    shapes: Shapes,
    plans: &'a [Plan],
    code: Code,
    constants: HashMap<u64, Slot>,
    table_offsets: Vec<usize>,
    /// The types that have a cell for each warp, in the order of their regions.
    scratch: Vec<DeviceType>,
    pointees: Vec<Pointee>,
    /// The first free slot.
    top: Slot,
    location: Location,
}

pub fn compile(program: &Arc<Program>, settings: &Settings) -> Code {
    let mut shapes = Shapes::default();
    let mut top = code::place::END;
    let mut parameters = Vec::new();
    for parameter in &program.parameters {
        let shape = shapes.of(&parameter.ty);
        parameters.push((top, shape.clone()));
        top += frame::room(shape.size.max(2 * WORD));
    }

    let (mut tables, mut table_offsets) = (Vec::new(), Vec::new());
    for (ty, constant) in &program.statics {
        let start = tables.len();
        tables.resize(start + ty.size(), 0);
        constant.scalars(ty, start, &mut |offset, value| {
            let size = value.ty.size();
            tables[offset..offset + size].copy_from_slice(&value.bits.to_le_bytes()[..size]);
        });
        table_offsets.push(start);
    }
    let plans = frame::plan(program);
    let entry = program.functions.len() - 1;
    let code = Code {
        program: program.clone(),
        ops: Vec::new(),
        locations: Vec::new(),
        shapes: Vec::new(),
        failures: Vec::new(),
        prints: Vec::new(),
        shared: vec![(shapes.of(&program.shared), 1)],
        tables,
        lives: Vec::new(),
        constants_at: (top + plans[entry].depth) as usize,
        constants: Vec::new(),
        acquires: false,
        parameters,
    };
    let bind = |(parameter, (slot, _)): (&Parameter, &(Slot, _))| match parameter.passing {
        Passing::Constant => (Binding::Known(code::pointer(code::PRIVATE, *slot as usize)), true),
        _ => (Binding::Slot(*slot), true),
    };
    let arguments: Vec<_> = program.parameters.iter().zip(&code.parameters).map(bind).collect();
    let mut compiler = Compiler {
        program,
        settings,
        shapes,
        plans: &plans,
        code,
        constants: HashMap::new(),
        table_offsets,
        scratch: Vec::new(),
        pointees: Vec::new(),
        top,
        location: Location::default(),
    };
    compiler.inline(entry, &arguments);
    compiler.emit(Op::End);
    compiler.code
}

impl Compiler<'_> {
    fn emit(&mut self, op: Op) -> usize {
        self.code.ops.push(op);
        self.code.locations.push(self.location);
        self.code.ops.len() - 1
    }

    fn here(&self) -> Counter {
        self.code.ops.len() as Counter
    }

    /// Makes an earlier jump lead here.
    fn land(&mut self, jump: usize) {
        let here = self.here();
        if let Op::Jump(target) | Op::JumpIf { target, .. } = &mut self.code.ops[jump] {
            *target = here;
        }
    }

    fn shape(&mut self, shape: Arc<Shape>) -> u32 {
        self.code.shapes.push(shape);
        self.code.shapes.len() as u32 - 1
    }

    fn slot(&mut self, binding: Binding) -> Slot {
        match binding {
            Binding::Slot(slot) => slot,
            Binding::Known(bits) if let Some(&slot) = self.constants.get(&bits) => slot,
            Binding::Known(bits) => {
                let slot = self.word(bits);
                self.constants.insert(bits, slot);
                slot
            }
            Binding::Local { pointee, slot } => self.stamped(pointee, slot),
        }
    }

    /// A new slot outside all calls, which starts with these bits.
    fn word(&mut self, bits: u64) -> Slot {
        self.code.constants.push(bits);
        (self.code.constants_at + WORD * (self.code.constants.len() - 1)) as Slot
    }

    /// Emits a function's body, for arguments that each say whether they stay as they are meanwhile. Its
    /// result may be in slots that are free again.
    fn inline(&mut self, id: FunctionId, arguments: &[(Binding, bool)]) -> Binding {
        let (function, top) = (&self.program.functions[id], self.top);
        let mut frame = self.enter(id);
        for (local, &(argument, is_stable)) in arguments.iter().enumerate() {
            self.assign(&mut frame, local, argument, is_stable);
        }
        self.body(&mut frame, &function.body);
        let result = self.local(&mut frame, function.result);
        self.leave(&frame);
        (self.top, self.location) = (top, frame.called_at);
        result
    }

    /// Says whether control can reach the body's end.
    fn body(&mut self, frame: &mut Frame, body: &[Located]) -> bool {
        body.iter().all(|located| self.statement(frame, located))
    }

    fn statement(&mut self, frame: &mut Frame, Located { statement, location }: &Located) -> bool {
        let is_hidden = is_library_file(location.file) && frame.called_at != Location::default();
        self.location = if is_hidden { frame.called_at } else { *location };
        match statement {
            Statement::Set(local, value) => self.set(frame, *local, value),
            Statement::Write(Place { root: Root::Local(local), path }, value) if path.is_empty() => {
                let from = self.operand(frame, *value);
                self.assign(frame, *local, from, frame.is_stable(*value));
            }
            Statement::Write(place, value) => {
                let (from, (target, ty)) =
                    (self.operand_slot(frame, *value), self.resolve(frame, place, Purpose::Access));
                self.store(target, &ty, from);
            }
            Statement::If(condition, then, otherwise) => {
                return self.branch(frame, *condition, then, otherwise);
            }
            Statement::Block(label, body) | Statement::Loop(label, body) => {
                let (start, location) = (self.here(), self.location);
                let mut goes_on = self.body(frame, body);
                if matches!(statement, Statement::Loop(..)) {
                    (self.location, goes_on) = (location, false);
                    self.emit(Op::Again(start));
                }
                return self.close(frame.breaks.remove(label).unwrap_or_default(), start) || goes_on;
            }
            Statement::Count(label, counter, body) => self.count(frame, *label, counter, body),
            Statement::Break(label) => {
                let jump = self.emit(Op::Jump(0));
                frame.breaks.entry(*label).or_default().push(jump);
                return false;
            }
            Statement::Print(print, values) => {
                let slots = values.iter().map(|&value| self.operand_slot(frame, value)).collect();
                self.code.prints.push((*print, slots));
                self.emit(Op::Print(self.code.prints.len() as u32 - 1));
            }
            Statement::Fail(site, values) => {
                let slots = values.iter().map(|&value| self.operand_slot(frame, value)).collect();
                self.code.failures.push((*site, slots));
                // A failure keeps the place that the other backends give it.
                self.location = self.program.sites[*site].location;
                self.emit(Op::Fail(self.code.failures.len() as u32 - 1));
                return false;
            }
        }
        true
    }

    fn count(&mut self, frame: &mut Frame, label: Label, counter: &isokern_ir::Counter, body: &Body) {
        let location = self.location;
        let ty = frame.typed.scalar_of(counter.start);
        let first = self.operand(frame, counter.start);
        self.assign(frame, counter.item, first, false);
        let item = self.operand_slot(frame, Operand::Local(counter.item));
        let end = self.operand_slot(frame, counter.end);
        let step = self.operand_slot(frame, counter.step);

        let start = self.here();
        let more = code::place::ADDRESS;
        self.emit(Op::Binary { op: BinaryOp::Lt, ty, to: more, a: item, b: end });
        let leave = self.emit(Op::JumpIf { condition: more, is: false, target: 0 });
        self.body(frame, body);
        self.location = location;
        self.emit(Op::Binary { op: BinaryOp::Add, ty, to: item, a: item, b: step });
        self.emit(Op::Again(start));
        self.land(leave);
        self.close(frame.breaks.remove(&label).unwrap_or_default(), start);
    }

    /// Lands the jumps out of a block that began at `start`. Says whether there were any.
    fn close(&mut self, mut jumps: Vec<usize>, start: Counter) -> bool {
        let any = !jumps.is_empty();
        // Most functions end with a jump to the next operation. It can go if nothing leads past it.
        let end = self.here();
        let leads_past =
            |op: &Op| matches!(*op, Op::Jump(target) | Op::JumpIf { target, .. } if target == end);
        if jumps.last() == Some(&(end as usize).wrapping_sub(1))
            && !self.code.ops[start as usize..].iter().any(leads_past)
        {
            jumps.pop();
            self.code.ops.pop();
            self.code.locations.pop();
        }
        jumps.into_iter().for_each(|jump| self.land(jump));
        any
    }

    fn branch(&mut self, frame: &mut Frame, condition: Operand, then: &Body, otherwise: &Body) -> bool {
        let condition = match self.operand(frame, condition) {
            Binding::Known(bits) => return self.body(frame, if bits & 1 == 1 { then } else { otherwise }),
            other => self.slot(other),
        };
        let (first, second, is) =
            if then.is_empty() { (otherwise, then, true) } else { (then, otherwise, false) };
        let skip = self.emit(Op::JumpIf { condition, is, target: 0 });
        let first_goes_on = self.body(frame, first);
        let over = (first_goes_on && !second.is_empty()).then(|| self.emit(Op::Jump(0)));
        self.land(skip);
        let second_goes_on = self.body(frame, second);
        over.into_iter().for_each(|over| self.land(over));
        first_goes_on || second_goes_on
    }
}
