//! `step_by`.

use crate::device;
use crate::library::intrinsics::Any;
use crate::library::walk::{self, Reach};

iterator! {
    pub struct StepBy {
        pub inner: Any,
        pub step: usize,
        pub has_started: bool,
    }
    Next => next,
    NextBack => next_back,
    Nth => nth,
    NthBack => nth_back,
    Remaining => len,
    Reach => reach,
}

#[device(crate = crate)]
fn next(steps: &mut StepBy) -> Option<Any> {
    let dropped = gap(steps);
    steps.has_started = true;
    walk::nth(&mut steps.inner, dropped)
}

#[device(crate = crate)]
fn next_back(steps: &mut StepBy) -> Option<Any> {
    nth_back(steps, 0)
}

#[device(crate = crate)]
fn nth(steps: &mut StepBy, mut n: usize) -> Option<Any> {
    if !steps.has_started {
        steps.has_started = true;
        let first = walk::next(&mut steps.inner);
        if n == 0 {
            return first;
        }
        n -= 1;
    }
    let position = n.saturating_mul(steps.step).saturating_add(steps.step - 1);
    walk::nth(&mut steps.inner, position)
}

#[device(crate = crate)]
fn nth_back(steps: &mut StepBy, n: usize) -> Option<Any> {
    let odd = walk::len(&steps.inner) % steps.step;
    let after_the_last = if steps.has_started { odd } else { odd.checked_sub(1).unwrap_or(steps.step - 1) };
    let position = n.saturating_mul(steps.step).saturating_add(after_the_last);
    walk::nth_back(&mut steps.inner, position)
}

/// How many items are dropped before the next one.
#[device(crate = crate)]
fn gap(steps: &StepBy) -> usize {
    if steps.has_started { steps.step - 1 } else { 0 }
}

/// How many items are given out of `inner_len`.
#[device(crate = crate)]
fn share(steps: &StepBy, inner_len: usize) -> usize {
    inner_len.saturating_sub(gap(steps)).div_ceil(steps.step)
}

#[device(crate = crate)]
fn len(steps: &StepBy) -> usize {
    share(steps, walk::len(&steps.inner))
}

#[device(crate = crate)]
fn reach(steps: &StepBy) -> Reach {
    let inner = walk::reach(&steps.inner);
    Reach::in_order(share(steps, inner.len), inner.is_pure)
}
