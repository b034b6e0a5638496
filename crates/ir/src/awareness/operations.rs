//! What each operation of the IR means to the analysis.

use super::paths::Constants;
use super::values::{Facts, Memory, Target};
use super::walk::{Frame, Walker};
use crate::*;

impl Walker<'_> {
    pub fn operand(&self, frame: &Frame, operand: Operand) -> Facts {
        match operand {
            Operand::Local(local) => self.values.whole(frame.first + local).clone(),
            Operand::Literal(literal) => Facts { is_opaque: literal.bits != 0, ..Facts::default() },
        }
    }

    pub fn is_positional(&self, frame: &Frame, operands: &[Operand]) -> bool {
        operands.iter().any(|operand| match operand {
            Operand::Local(local) => self.values.whole(frame.first + local).has_positional_part(),
            Operand::Literal(_) => false,
        })
    }

    /// Gives a whole local a value.
    pub fn assign(
        &mut self,
        frame: &Frame,
        local: LocalId,
        facts: &Facts,
        constant: impl Fn(&Constants) -> Option<u64>,
    ) {
        if frame.function.locals[local].ty.is_empty() || self.paths.is_empty() {
            return;
        }
        let variable = frame.first + local;
        self.values.write(variable, &[], facts);
        self.dealing.assign(variable, self.paths.holds_item());
        self.paths.set(variable, constant);
    }

    pub fn set(&mut self, frame: &Frame, local: LocalId, value: &Value) {
        let facts = self.evaluate(frame, value);
        self.assign(frame, local, &facts, |constants| fold(frame, local, value, constants));
    }

    pub fn write(&mut self, frame: &Frame, place: &Place, value: Operand) {
        match whole_local(place) {
            Some(local) => {
                let facts = self.operand(frame, value);
                self.assign(frame, local, &facts, |constants| frame.constant(value, constants));
            }
            None => {
                let pointer = self.address(frame, place);
                self.store(frame, &pointer, value);
            }
        }
    }

    fn evaluate(&mut self, frame: &Frame, value: &Value) -> Facts {
        match value {
            Value::Address(place) => self.address(frame, place),
            Value::Read(place) => self.load(&self.address(frame, place)),
            Value::Tag(place) => Facts::computed(self.load(&self.address(frame, place)).is_positional),
            // Singling out one thread, as in `global_index() == 0`, works in a grid of any size.
            Value::Binary(BinaryOp::Eq | BinaryOp::Ne, ..) => Facts::opaque(),
            Value::Binary(_, a, b) => Facts::computed(self.is_positional(frame, &[*a, *b])),
            Value::Unary(_, a) | Value::Cast(a) | Value::Len(a) => {
                Facts::computed(self.is_positional(frame, &[*a]))
            }
            Value::Record(variant, fields) => {
                let numbered = fields.iter().enumerate();
                let fields = numbered.map(|(field, &value)| ((*variant, field), self.operand(frame, value)));
                Facts { fields: fields.collect(), ..Facts::default() }
            }
            Value::Array(elements) => {
                let mut any = Facts::default();
                for &element in elements {
                    any.absorb(&self.operand(frame, element));
                }
                any
            }
            Value::Repeat(element) => self.operand(frame, *element),
            Value::Slice(start, number) | Value::Element(start, number) => {
                let mut pointer = self.operand(frame, *start);
                pointer.is_positional |= self.is_positional(frame, &[*number]);
                pointer
            }
            Value::Intrinsic(op, args) => self.intrinsic(frame, *op, args),
            Value::Call(..) => unreachable!("the walk follows calls itself"),
        }
    }

    fn intrinsic(&mut self, frame: &Frame, op: Intrinsic, args: &[Operand]) -> Facts {
        use Intrinsic::*;
        match op {
            Sqrt | MulAdd | Abs | Floor | Ceil | Trunc | Round | RoundTiesEven | Bitcast | CountOnes
            | LeadingZeros | ReverseBits | MulHigh | Fence => {}
            ThreadPosition | BlockExtent | WarpSize | WarpScratch | Barrier | BarrierCount | PhaseBegin
            | PhaseEnd | WarpSync | WarpBallot | WarpShuffle => self.seen.block = true,
            Regroup => return self.operand(frame, args[0]),
            GridExtent => self.seen.extent = true,
            BlockPosition => {
                self.seen.position = true;
                return Facts::computed(true);
            }
            Load | AtomicLoad | AtomicLoadAcquire => return self.load(&self.operand(frame, args[0])),
            Store
            | AtomicStore
            | AtomicStoreRelease
            | AtomicSwap
            | AtomicAdd
            | AtomicSub
            | AtomicMin
            | AtomicMax
            | AtomicAnd
            | AtomicOr
            | AtomicXor
            | AtomicCompareExchange => {
                self.store(frame, &self.operand(frame, args[0]), args[args.len() - 1]);
            }
        }
        Facts::computed(self.is_positional(frame, args))
    }

    fn address(&self, frame: &Frame, place: &Place) -> Facts {
        let mut pointer = match place.root {
            Root::Local(local) => Facts::pointing_at(Target::Part(frame.first + local, Vec::new())),
            Root::Deref(local) => self.operand(frame, Operand::Local(local)),
            Root::Static(_) => Facts::opaque(),
            Root::Shared => Facts::in_memory(Memory::Shared),
        };
        let mut fields = Vec::new();
        for step in &place.path {
            match *step {
                Step::Field(variant, field) => fields.push((variant, field)),
                Step::Index(index) => pointer.is_positional |= self.is_positional(frame, &[index]),
            }
        }
        let narrow = |target| match target {
            Target::Part(variable, path) => Target::Part(variable, [path, fields.clone()].concat()),
            memory => memory,
        };
        Facts { targets: pointer.targets.into_iter().map(narrow).collect(), ..pointer }
    }

    fn load(&mut self, pointer: &Facts) -> Facts {
        for target in &pointer.targets {
            if let Target::Memory(memory) = *target {
                self.access(memory, false, pointer.is_positional);
            }
        }
        self.values.read(pointer)
    }

    fn store(&mut self, frame: &Frame, pointer: &Facts, value: Operand) {
        if matches!(value, Operand::Local(local) if frame.function.locals[local].ty.is_empty()) {
            return;
        }
        let mut facts = self.operand(frame, value);
        facts.is_positional |= pointer.is_positional;
        for target in &pointer.targets {
            match *target {
                Target::Memory(memory) => self.access(memory, true, facts.has_positional_part()),
                Target::Part(variable, ref path) if self.values.is_field_of_share(variable, path) => {}
                Target::Part(variable, ref path) => {
                    self.values.write(variable, path, &facts);
                    self.dealing.assign(variable, self.paths.holds_item());
                    self.paths.set(variable, |_| None);
                }
            }
        }
    }

    fn access(&mut self, memory: Memory, writes: bool, is_positional: bool) {
        self.seen.block |= memory == Memory::Shared;
        self.seen.use_of_position |= is_positional;
        self.paths.hands().for_each(|hand| self.dealing.access(memory, writes, is_positional, hand));
    }
}

fn whole_local(place: &Place) -> Option<LocalId> {
    if let (Root::Local(local), []) = (place.root, place.path.as_slice()) { Some(local) } else { None }
}

/// The constant that a local is set to, for the few operations by which an `Option` is made and taken apart.
fn fold(frame: &Frame, local: LocalId, value: &Value, constants: &Constants) -> Option<u64> {
    let constant = |operand: Operand| frame.constant(operand, constants);
    let ty = &frame.function.locals[local].ty;
    match (value, ty) {
        (Value::Read(place) | Value::Tag(place), _) => constant(Operand::Local(whole_local(place)?)),
        (Value::Record(variant, _), DeviceType::Record(record)) => Some(record.variants[*variant].tag?.bits),
        (Value::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), a, Operand::Literal(b)), _)
            if !b.ty.is_float() =>
        {
            Some(u64::from((constant(*a)? == b.bits) == (*op == BinaryOp::Eq)))
        }
        (Value::Unary(UnaryOp::Not, a), _) if *ty == DeviceType::BOOL => Some(constant(*a)? ^ 1),
        _ => None,
    }
}
