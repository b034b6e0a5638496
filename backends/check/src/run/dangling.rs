//! Pointers to locals that are gone. Rust cannot express them, so the programs are built by hand.

use std::collections::BTreeMap;
use std::sync::Arc;

use isokern_ir::Statement::{Count, Fail, If, Set, Write};
use isokern_ir::*;

use super::{Launched, Schedule, Task, run};
use crate::Settings;
use crate::compile::compile;

// Both functions have these locals. The first is the parameter of `lend`.
const GIVEN: LocalId = 0;
const POINTER: LocalId = 1;
const NUMBER: LocalId = 2;
const PASS: LocalId = 3;
const LATER: LocalId = 4;

const GONE: &str = "a pointer to `number`, a local of `lend`, which has returned";

fn body(statements: impl IntoIterator<Item = Statement>) -> Body {
    let at = |line| Location { file: "made.rs", position: Position { line, column: 1 } };
    statements
        .into_iter()
        .zip(1..)
        .map(|(statement, line)| Located { statement, location: at(line) })
        .collect()
}

fn function(name: &str, params: usize, statements: Vec<Statement>) -> Function {
    let number = DeviceType::from(Scalar::U32);
    let pointer = number.clone().pointer();
    let types = [pointer.clone(), pointer, number.clone(), number, DeviceType::BOOL];
    let local = |(id, ty)| Local { name: (id == NUMBER).then(|| "number".into()), ty };
    Function {
        name: name.into(),
        params,
        locals: types.into_iter().enumerate().map(local).collect(),
        result: POINTER,
        body: body(statements),
        maths: None,
        role: None,
        never_inline: false,
        unrolled: Vec::new(),
    }
}

fn number(value: u64) -> Operand {
    Literal::new(Scalar::U32, value).into()
}

fn own_number(value: u64, pointer: LocalId) -> [Statement; 2] {
    [
        Write(Root::Local(NUMBER).into(), number(value)),
        Set(pointer, Value::Address(Root::Local(NUMBER).into())),
    ]
}

fn read(pointer: LocalId) -> Statement {
    Set(NUMBER, Value::Read(Root::Deref(pointer).into()))
}

fn lend(to: LocalId) -> Statement {
    Set(to, Value::Call(0, vec![Operand::Local(GIVEN)]))
}

/// The message and line that a kernel ends with. Its entry points `GIVEN` at a 1, does `then`, and shows its number.
fn verdict(lend: Vec<Statement>, then: Vec<Statement>) -> (String, u32) {
    let entry = own_number(1, GIVEN).into_iter().chain(then).chain([Fail(0, vec![Operand::Local(NUMBER)])]);
    let pieces = vec!["it is ".into(), String::new()];
    let module = Module {
        name: "Made".into(),
        block_form: false,
        parameters: Vec::new(),
        shared: DeviceType::BOOL,
        records: Vec::new(),
        functions: vec![function("lend", 1, lend), function("entry", 0, entry.collect())],
        statics: Vec::new(),
        sites: vec![Site { location: Location::default(), pieces, values: vec![Scalar::U32] }],
        prints: Vec::new(),
    };
    let code = Arc::new(compile(&Arc::new(Program::new(module).unwrap()), &Settings::default()));
    let history = [Launched { code, grid: [1; 3], block: [1; 3], queue: 0, sequence: 0 }];
    let task = Task {
        history: &history,
        arguments: &[],
        warp_size: 32,
        step_limit: 1 << 20,
        conflict: None,
        transcript: None,
    };
    let failure = run(task, &mut BTreeMap::new(), Schedule::new(0, 0, 0)).unwrap().unwrap();
    (failure.message, failure.line)
}

#[test]
fn a_returned_pointer_to_a_local_cannot_be_read_or_written() {
    let write = Write(Root::Deref(POINTER).into(), number(3));
    for (access, verb) in [(read(POINTER), "reads"), (write, "writes")] {
        let found = verdict(own_number(2, POINTER).into(), vec![lend(POINTER), access]);
        assert_eq!(found, (format!("dangling reference: this thread {verb} through {GONE}"), 4));
    }
}

#[test]
fn a_pointer_that_is_chosen_at_run_time_is_followed_too() {
    let chosen = |keeps_own: bool| {
        let mut lent = Vec::from(own_number(2, POINTER));
        let replace = Write(Root::Local(POINTER).into(), Operand::Local(GIVEN));
        lent.push(Set(PASS, Value::Read(Root::Deref(GIVEN).into())));
        lent.push(Set(LATER, Value::Binary(BinaryOp::Eq, Operand::Local(PASS), number(keeps_own.into()))));
        lent.push(If(Operand::Local(LATER), Vec::new(), body([replace])));
        verdict(lent, vec![lend(POINTER), read(POINTER)]).0
    };
    assert!(chosen(true).ends_with(GONE), "{}", chosen(true));
    assert_eq!(chosen(false), "it is 1");
}

#[test]
fn a_local_of_an_earlier_call_is_not_that_of_this_one() {
    let passes = |count| {
        let mut lent = Vec::from(own_number(2, POINTER));
        lent.push(read(GIVEN));
        let counter = Counter { item: PASS, start: number(0), end: number(count), step: number(1) };
        verdict(lent, vec![Count(1, counter, body([lend(GIVEN)]))]).0
    };
    assert_eq!(passes(1), "it is 1");
    assert!(passes(2).ends_with(GONE), "{}", passes(2));
}

#[test]
fn each_call_may_use_its_own_local_through_memory() {
    let mut lent = Vec::from(own_number(2, POINTER));
    lent.push(Set(POINTER, Value::Address(Root::Deref(POINTER).into())));
    lent.push(read(POINTER));
    lent.push(Write(Root::Deref(GIVEN).into(), Operand::Local(NUMBER)));
    // More calls than a stamp can count.
    let counter = Counter { item: PASS, start: number(0), end: number(70_000), step: number(1) };
    assert_eq!(verdict(lent, vec![Count(1, counter, body([lend(POINTER)]))]).0, "it is 2");
}
