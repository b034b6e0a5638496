//! What a kernel does besides computing, and the rules of the block form.

use std::collections::HashSet;

use crate::{
    DeviceType, Function, FunctionId, Intrinsic, Located, Location, LowerError, Scalar, Statement, Value,
    walk,
};

/// What a kernel does besides computing.
#[derive(Debug, Default)]
pub struct Effects {
    /// Whether the threads of a block wait for each other outside the block form.
    pub has_barriers: bool,
    /// Whether the threads of a warp wait for each other.
    pub has_warp_collectives: bool,
    /// Whether the kernel is in the block form.
    pub has_phases: bool,
    /// Whether a kernel in the block form reads writable memory between its phases.
    pub reads_between_phases: bool,
    /// Whether it adds floats atomically, so that their rounding depends on the order of the threads.
    pub adds_floats_atomically: bool,
    /// The types of which the collectives keep one value for each warp.
    pub warp_cells: HashSet<DeviceType>,
    /// For each function, whether it or one that it calls observes other running threads.
    observers: Vec<bool>,
}

impl Effects {
    pub(crate) fn of(functions: &[Function], block_form: bool) -> Result<Self, LowerError> {
        let mut effects = Self { has_phases: block_form, ..Self::default() };
        for function in functions {
            let observes = effects.observes_others(&function.body);
            effects.observers.push(observes);
            walk(&function.body, &mut |located| {
                if let Statement::Set(old, Value::Intrinsic(Intrinsic::AtomicAdd, _)) = located.statement {
                    effects.adds_floats_atomically |=
                        function.locals[old].ty.scalar().is_some_and(Scalar::is_float);
                }
                if let Statement::Set(cells, Value::Intrinsic(Intrinsic::WarpScratch, _)) = located.statement
                    && let DeviceType::Slice(cell) = &function.locals[cells].ty
                {
                    effects.warp_cells.insert((**cell).clone());
                }
                effects.has_barriers |=
                    matches!(intrinsic(located), Some(Intrinsic::Barrier | Intrinsic::BarrierCount));
                effects.has_warp_collectives |= matches!(
                    intrinsic(located),
                    Some(Intrinsic::WarpSync | Intrinsic::WarpBallot | Intrinsic::WarpShuffle)
                );
            });
        }
        if block_form {
            let mut phases = Phases { functions, seen: HashSet::new(), reads_between: false };
            phases.check(functions.len() - 1, false, None)?;
            effects.reads_between_phases = phases.reads_between;
        }
        Ok(effects)
    }

    /// Whether `body` reads an atomic or talks to its warp, so that a loop over it could wait for ever
    /// on a thread that has failed.
    pub fn observes_others(&self, body: &[Located]) -> bool {
        use Intrinsic::*;
        let mut found = false;
        walk(body, &mut |located| {
            found |= match &located.statement {
                Statement::Set(_, Value::Call(callee, _)) => self.observers[*callee],
                _ => intrinsic(located).is_some_and(|op| {
                    is_atomic_update(op)
                        || matches!(op, AtomicLoad | AtomicLoadAcquire | WarpBallot | WarpShuffle)
                }),
            };
        });
        found
    }
}

fn intrinsic(located: &Located) -> Option<Intrinsic> {
    if let Statement::Set(_, Value::Intrinsic(op, _)) = located.statement { Some(op) } else { None }
}

fn is_atomic_update(op: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(op, AtomicSwap | AtomicAdd | AtomicSub | AtomicMin | AtomicMax)
        || matches!(op, AtomicAnd | AtomicOr | AtomicXor | AtomicCompareExchange)
}

/// Code between phases runs once on the CPU but in every thread on a GPU, so it must not write.
struct Phases<'a> {
    functions: &'a [Function],
    seen: HashSet<(FunctionId, bool)>,
    reads_between: bool,
}

impl Phases<'_> {
    /// `blame` is the call that led here from the file of the kernel itself.
    fn check(
        &mut self,
        id: FunctionId,
        mut in_phase: bool,
        blame: Option<Location>,
    ) -> Result<(), LowerError> {
        use Intrinsic::*;
        if !self.seen.insert((id, in_phase)) {
            return Ok(());
        }
        let mut statements = Vec::new();
        walk(&self.functions[id].body, &mut |located| statements.push(located));
        for located in statements {
            let location =
                blame.filter(|outer| outer.file != located.location.file).unwrap_or(located.location);
            let refuse = |message: &str| Err(LowerError { message: message.into(), location });
            if let Statement::Set(_, Value::Call(callee, _)) = located.statement {
                self.check(callee, in_phase, Some(location))?;
            }
            match intrinsic(located) {
                Some(Barrier | BarrierCount | PhaseBegin | WarpSync | WarpBallot | WarpShuffle)
                    if in_phase =>
                {
                    return refuse("a phase cannot hold a barrier or collective; end it and start another");
                }
                Some(op @ (PhaseBegin | PhaseEnd)) => in_phase = op == PhaseBegin,
                Some(_) if in_phase => {}
                None if !in_phase && matches!(located.statement, Statement::Print(..)) => {
                    return refuse("code between phases cannot print; move this into `each_thread`");
                }
                Some(Load | AtomicLoad | AtomicLoadAcquire) => self.reads_between = true,
                Some(op)
                    if is_atomic_update(op) || matches!(op, Store | AtomicStore | AtomicStoreRelease) =>
                {
                    return refuse("code between phases cannot write memory; move this into `each_thread`");
                }
                _ => {}
            }
        }
        Ok(())
    }
}
