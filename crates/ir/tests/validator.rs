//! The validator refuses each kind of malformed module, and the printer shows a sound one.

use isokern_ir::Statement::{Block, Break, Count, Fail, If, Loop, Set, Write};
use isokern_ir::*;

// The parameters of the function under test, which are followed by one local without a value.
const NUMBER: LocalId = 0;
const FLOAT: LocalId = 1;
const FLAG: LocalId = 2;
const INDEX: LocalId = 3;
const POINTER: LocalId = 4;
const SLICE: LocalId = 5;
const ARRAY: LocalId = 6;
const PAIR: LocalId = 7;
const OPTION: LocalId = 8;
const UNIT: LocalId = 9;
const FRESH: LocalId = 10;

fn option(tags: [i128; 2]) -> Type {
    let none = Variant { name: "None", tag: tags[0], fields: Vec::new() };
    let some =
        Variant { name: "Some", tag: tags[1], fields: vec![Field { name: "", ty: Scalar::U32.into() }] };
    let plain = Record::plain(Identity::Named(std::any::TypeId::of::<Option<()>>()), "Option", Vec::new());
    Record { tag: Some(Scalar::U32), variants: vec![none, some], ..plain }.into()
}

fn function(name: &str, params: usize, types: Vec<DeviceType>, result: LocalId, body: Body) -> Function {
    let locals = types.into_iter().map(|ty| Local { name: None, ty }).collect();
    Function {
        name: name.into(),
        params,
        locals,
        result,
        body,
        maths: None,
        role: None,
        never_inline: false,
        unrolled: Vec::new(),
    }
}

/// The statements, on lines 1, 2 and so on.
fn body(statements: impl IntoIterator<Item = Statement>) -> Body {
    let at = |line| Location { file: "made.rs", position: Position { line, column: 1 } };
    statements
        .into_iter()
        .zip(1..)
        .map(|(statement, line)| Located { statement, location: at(line) })
        .collect()
}

/// A sound module, if the statements of its second function are.
fn module(statements: impl IntoIterator<Item = Statement>) -> Module {
    let number = Type::from(Scalar::U32);
    let source = [
        number.clone(),
        Scalar::F32.into(),
        Type::BOOL,
        Type::INDEX,
        number.clone().pointer(),
        number.clone().slice(),
        Type::Array(number.clone().into(), 2),
        Type::tuple(vec![number.clone(), Scalar::F32.into()]),
        option([0, 1]),
        Type::unit(),
        number,
    ];
    let mut layouts = Layouts::default();
    let types: Vec<_> = source.iter().map(|ty| layouts.of(ty).unwrap()).collect();
    let pieces = vec!["it is ".into(), "".into()];
    let arguments = vec![Shown::Scalar(Literal::new(Scalar::F32, 0))];
    Module {
        name: "Made".into(),
        block_form: false,
        parameters: vec![Parameter { passing: Passing::Writable, ty: types[NUMBER].clone() }],
        shared: types[UNIT].clone(),
        records: layouts.into_records(),
        statics: vec![(types[NUMBER].clone(), Constant::Scalar(Literal::new(Scalar::U32, 7)))],
        sites: vec![Site { location: Location::default(), pieces, values: vec![Scalar::U32] }],
        prints: vec![Print { format: |_| String::new(), to_stderr: false, arguments, values: 1 }],
        functions: vec![
            function("same", 1, vec![types[FLOAT].clone()], 0, Vec::new()),
            function("tested", FRESH, types.clone(), NUMBER, body(statements)),
            function("entry", 1, vec![types[SLICE].clone(), types[UNIT].clone()], 1, Vec::new()),
        ],
    }
}

fn v(local: LocalId) -> Operand {
    Operand::Local(local)
}

fn number(value: u64) -> Operand {
    Literal::new(Scalar::U32, value).into()
}

fn place(local: LocalId, path: &[Step]) -> Place {
    Place { root: Root::Local(local), path: path.to_vec() }
}

fn intrinsic(result: LocalId, op: Intrinsic, args: &[Operand]) -> Statement {
    Set(result, Value::Intrinsic(op, args.to_vec()))
}

fn count(item: LocalId, end: Operand, inner: impl IntoIterator<Item = Statement>) -> Statement {
    Count(1, Counter { item, start: number(0), end, step: number(1) }, body(inner))
}

#[track_caller]
fn refused(module: Module, why: &str) {
    let error = Program::new(module).expect_err(why);
    assert!(error.message.contains(why), "wanted: {why}\n found: {}", error.message);
}

#[track_caller]
fn bad(statement: Statement, why: &str) {
    refused(module([statement]), why);
}

#[track_caller]
fn spoiled(change: impl FnOnce(&mut Module), why: &str) {
    let mut module = module([]);
    change(&mut module);
    refused(module, why);
}

#[test]
fn a_sound_module_passes_and_is_printed() {
    let leave = If(v(FLAG), body([Break(1)]), body([Write(Root::Deref(POINTER).into(), v(FRESH))]));
    let mut module = module([
        Set(OPTION, Value::Record(1, vec![number(3)])),
        Set(NUMBER, Value::Read(place(OPTION, &[Step::Field(1, 0)]))),
        Set(FLOAT, Value::Call(0, vec![Literal::new(Scalar::F32, 0x7fc0_0001).into()])),
        count(FRESH, v(NUMBER), [leave]),
        intrinsic(NUMBER, Intrinsic::AtomicAdd, &[v(POINTER), number(1)]),
        Statement::Print(0, vec![v(FLOAT)]),
        Fail(0, vec![v(NUMBER)]),
    ]);
    module.functions[0].maths = Some(Maths::Exp);
    module.functions[1].unrolled.push((1, Some(2)));
    let program = Program::new(module).unwrap();
    let expected = r#"kernel Made(Writable u32)
type tuple#0: size 8, align 4 { 0: u32 @0, 1: f32 @4 }
type Option#1: size 8, align 4, tag u32
    None = 0
    Some = 1 { 0: u32 @4 }
static s0: u32 = 7_u32

#[maths(Exp)]
fn same#0(v0: f32) -> f32 {
    return v0
}

fn tested#1(v0: u32, v1: f32, v2: bool, v3: u64, v4: &u32, v5: &[u32], v6: [u32; 2], v7: tuple#0, v8: Option#1, v9: ()) -> u32 {
    v8 = Some(3_u32)
    v0 = v8.Some.0
    v1 = same#0(f32::from_bits(0x7fc00001))
    #[unroll(2)]
    '1: count v10: u32 in 0_u32..v0 by 1_u32 {
        if v2 {
            break '1
        } else {
            *v4 = v10
        }
    }
    v0 = AtomicAdd(v4, 1_u32)
    print#0(v1)
    fail("it is {}", v0)
    return v0
}

fn entry#2(v0: &[u32]) -> () {
    return v1
}
"#;
    assert_eq!(program.to_string(), expected);
    assert!(format!("{program:#}").contains("    // made.rs:2\n    v0 = v8.Some.0\n"));
}

#[test]
fn an_error_names_the_function_and_the_line() {
    let error = Program::new(module([Set(NUMBER, Value::Cast(v(FLOAT))), Break(1)])).unwrap_err();
    assert!(error.message.contains("in `tested`") && error.message.contains("please report it"));
    assert_eq!(error.location.to_string(), "made.rs:2");
}

#[test]
fn locals_exist_and_have_values() {
    bad(Set(99, Value::Cast(v(FLOAT))), "there is no local v99");
    bad(Set(NUMBER, Value::Cast(v(99))), "there is no local v99");
    bad(Set(FRESH, Value::Unary(UnaryOp::Not, v(FRESH))), "v10 is used before it has a value");
    bad(Set(POINTER, Value::Address(place(FRESH, &[]))), "v10 is used before it has a value");
    bad(If(Literal { ty: Scalar::Bool, bits: 2 }.into(), Vec::new(), Vec::new()), "more bits than a `bool`");
    spoiled(|module| module.functions[0].result = 5, "there is no local v5");
    spoiled(|module| module.functions[0].params = 2, "more parameters than locals");
}

#[test]
fn operands_suit_their_operations() {
    let binary = |result, op, left, right| Set(result, Value::Binary(op, v(left), v(right)));
    bad(binary(NUMBER, BinaryOp::Add, NUMBER, INDEX), "Add does not apply to `u32` and `u64`");
    bad(binary(FLAG, BinaryOp::Mul, FLAG, FLAG), "Mul does not apply");
    bad(binary(FLOAT, BinaryOp::BitOr, FLOAT, FLOAT), "BitOr does not apply");
    bad(binary(NUMBER, BinaryOp::Shl, NUMBER, FLOAT), "Shl does not apply");
    bad(binary(FLAG, BinaryOp::Lt, NUMBER, FLOAT), "Lt does not apply");
    bad(binary(NUMBER, BinaryOp::Lt, NUMBER, NUMBER), "`bool` is used where `u32` is needed");
    bad(binary(FLAG, BinaryOp::Eq, PAIR, PAIR), "`tuple#0` is not a scalar");
    bad(Set(FLOAT, Value::Unary(UnaryOp::Not, v(FLOAT))), "Not does not apply");
    bad(Set(FLAG, Value::Unary(UnaryOp::Neg, v(FLAG))), "Neg does not apply");
    bad(Set(FLAG, Value::Cast(v(NUMBER))), "is cast to `bool`");
    bad(Set(POINTER, Value::Cast(v(INDEX))), "`&u32` is not a scalar");
    bad(If(v(NUMBER), Vec::new(), Vec::new()), "`u32` is used where `bool` is needed");
}

#[test]
fn values_are_built_from_their_parts() {
    bad(Set(NUMBER, Value::Record(0, Vec::new())), "`u32` is not a record");
    bad(Set(OPTION, Value::Record(2, Vec::new())), "has no variant 2");
    bad(Set(PAIR, Value::Record(0, vec![v(NUMBER)])), "1 operands are given for 2");
    bad(Set(PAIR, Value::Record(0, vec![v(FLOAT), v(NUMBER)])), "`f32` is used where `u32` is needed");
    bad(Set(ARRAY, Value::Array(vec![v(NUMBER); 3])), "3 operands are given for 2");
    bad(Set(ARRAY, Value::Repeat(v(FLOAT))), "`f32` is used where `u32` is needed");
    bad(Set(PAIR, Value::Repeat(v(NUMBER))), "is not an array");
    bad(Set(SLICE, Value::Slice(v(INDEX), v(INDEX))), "`u64` is used where `&u32` is needed");
    bad(Set(SLICE, Value::Slice(v(POINTER), v(NUMBER))), "`u32` is used where `u64` is needed");
    bad(Set(INDEX, Value::Len(v(ARRAY))), "is not a slice");
    bad(Set(POINTER, Value::Element(v(ARRAY), v(INDEX))), "is used where `&[u32]` is needed");
}

#[test]
fn places_follow_their_types() {
    let read = |place| Set(NUMBER, Value::Read(place));
    bad(read(Root::Deref(SLICE).into()), "is not a pointer");
    bad(read(Root::Static(1).into()), "there is no static 1");
    bad(read(place(ARRAY, &[Step::Field(0, 0)])), "is not a record");
    bad(read(place(PAIR, &[Step::Field(0, 2)])), "has no field 2");
    bad(read(place(PAIR, &[Step::Field(0, 1)])), "`f32` is used where `u32` is needed");
    bad(read(place(PAIR, &[Step::Index(v(INDEX))])), "is not an array");
    bad(read(place(ARRAY, &[Step::Index(v(NUMBER))])), "`u32` is used where `u64` is needed");
    bad(Set(NUMBER, Value::Tag(place(PAIR, &[]))), "has no tag");
    bad(Set(INDEX, Value::Tag(place(OPTION, &[]))), "`u32` is used where `u64` is needed");
    bad(Set(POINTER, Value::Address(place(FLOAT, &[]))), "`f32` is used where `u32` is needed");
    bad(Write(place(NUMBER, &[]), v(FLOAT)), "`f32` is used where `u32` is needed");
    bad(Write(Root::Static(0).into(), v(NUMBER)), "static 0 is written");
}

#[test]
fn calls_match_an_earlier_function() {
    bad(Set(NUMBER, Value::Call(1, Vec::new())), "does not come earlier");
    bad(Set(FLOAT, Value::Call(0, Vec::new())), "0 operands are given for 1");
    bad(Set(FLOAT, Value::Call(0, vec![v(NUMBER)])), "`u32` is used where `f32` is needed");
    bad(Set(NUMBER, Value::Call(0, vec![v(FLOAT)])), "`f32` is used where `u32` is needed");
    spoiled(|module| module.functions[0].maths = Some(Maths::Atan2), "not that of Atan2");
    spoiled(|module| module.functions[2].maths = Some(Maths::Exp), "not that of Exp");
}

#[test]
fn labels_enclose_their_breaks() {
    bad(Loop(1, body([Break(2)])), "label 2 is not around its break");
    refused(module([Block(1, Vec::new()), Break(1)]), "label 1 is not around its break");
    refused(module([Block(1, Vec::new()), Loop(1, Vec::new())]), "label 1 is given twice");
    spoiled(|module| module.functions[1].unrolled.push((1, None)), "is no loop");
}

#[test]
fn a_counted_loop_keeps_its_counter() {
    bad(count(FLOAT, number(4), []), "a loop counts in `f32`");
    bad(count(FRESH, v(INDEX), []), "`u64` is used where `u32` is needed");
    bad(count(NUMBER, v(NUMBER), []), "v0 may change");
    bad(count(FRESH, v(NUMBER), [Write(place(FRESH, &[]), number(0))]), "v10 may change");
    bad(count(FRESH, v(NUMBER), [Set(NUMBER, Value::Cast(v(FLOAT)))]), "v0 may change");
    bad(count(FRESH, v(NUMBER), [Set(POINTER, Value::Address(place(FRESH, &[])))]), "v10 may change");
}

#[test]
fn intrinsics_have_their_signatures() {
    use Intrinsic::*;
    bad(intrinsic(NUMBER, Sqrt, &[v(NUMBER)]), "Sqrt is not `(u32) -> u32`");
    bad(intrinsic(FLOAT, MulAdd, &[v(FLOAT), v(FLOAT)]), "MulAdd is not");
    bad(intrinsic(INDEX, Bitcast, &[v(FLOAT)]), "Bitcast is not");
    bad(intrinsic(INDEX, CountOnes, &[v(INDEX)]), "CountOnes is not");
    bad(intrinsic(NUMBER, MulHigh, &[v(NUMBER), v(NUMBER)]), "MulHigh is not");
    bad(intrinsic(NUMBER, ThreadPosition, &[number(3)]), "is not 0, 1 or 2");
    bad(intrinsic(NUMBER, GridExtent, &[v(NUMBER)]), "is not 0, 1 or 2");
    bad(intrinsic(FLOAT, Load, &[v(POINTER)]), "Load is not");
    bad(intrinsic(UNIT, Store, &[v(POINTER), v(FLOAT)]), "Store is not");
    bad(intrinsic(POINTER, WarpScratch, &[]), "WarpScratch is not");
    bad(intrinsic(NUMBER, Barrier, &[]), "Barrier is not");
    bad(intrinsic(NUMBER, WarpBallot, &[v(FLAG)]), "WarpBallot is not");
    bad(intrinsic(SLICE, WarpShuffle, &[v(SLICE), number(0)]), "WarpShuffle is not");
    bad(intrinsic(NUMBER, AtomicAdd, &[v(POINTER), v(INDEX)]), "AtomicAdd is not");
    bad(intrinsic(NUMBER, AtomicCompareExchange, &[v(POINTER), number(0)]), "AtomicCompareExchange is not");
}

#[test]
fn failures_and_prints_match_their_sites() {
    bad(Fail(1, Vec::new()), "there is no site 1");
    bad(Fail(0, vec![v(FLOAT)]), "`f32` is used where `u32` is needed");
    bad(Statement::Print(1, Vec::new()), "there is no print 1");
    bad(Statement::Print(0, Vec::new()), "0 operands are given for 1");
    spoiled(|module| module.sites[0].pieces.clear(), "has no room for 1 values");
    spoiled(|module| module.sites[0].values = vec![Scalar::U8; 9], "records too many values");
    spoiled(|module| module.prints[0].values = 2, "miscounts its values");
}

#[test]
fn the_interface_is_plain_data_that_the_entry_takes() {
    spoiled(|module| module.functions.clear(), "there is no function");
    spoiled(|module| module.parameters.clear(), "the host passes 0");
    spoiled(|module| module.parameters[0].passing = Passing::Value, "`&[u32]` is used where `u32` is needed");
    spoiled(|module| module.shared = DeviceType::INDEX.pointer(), "holds a pointer");
    spoiled(|module| module.statics[0].1 = Constant::Elements(Vec::new()), "static 0 is not a `u32`");
}

#[test]
fn records_are_declared_and_their_layouts_are_sound() {
    spoiled(|module| module.records.truncate(1), "is not declared");
    spoiled(|module| module.records.swap(0, 1), "record 0 has the number 1");
    let declare = |ty: Type| move |module: &mut Module| module.records = Layouts::new([&ty]).into_records();
    let laid = |size, align, offsets: [usize; 2]| {
        let layout = Some(Layout { size, align, offsets: offsets.into() });
        declare(
            Record { layout, ..Record::positional(Identity::Tuple, "tuple", vec![Scalar::U32.into(); 2]) }
                .into(),
        )
    };
    spoiled(declare(option([1, 1])), "share a tag");
    spoiled(laid(8, 4, [0, 0]), "overlap");
    spoiled(laid(12, 4, [0, 6]), "misaligned");
    spoiled(laid(4, 4, [0, 4]), "pass its end");
    spoiled(laid(12, 8, [0, 4]), "no multiple of its alignment");
    spoiled(laid(12, 6, [0, 4]), "no power of two");
}
