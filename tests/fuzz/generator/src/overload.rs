//! `Num`, a pair of numbers with operators of its own, and generic functions over operators.

use crate::features::Feature;
use crate::number::plain_operation;
use crate::state::Generator;
use crate::text::{DEVICE, either};
use crate::types::{Type, USIZE, Variant};

pub fn overloaded_type(part: &Type) -> Type {
    Type::Struct(Variant { path: "Num".into(), fields: vec![part.clone(); 2], named: true })
}

/// The definition of `Num`, which is generic if it holds floats. None of its operators commutes.
pub fn definition(part: &Type, has_odd_names: bool) -> String {
    let op =
        |left, op, right| either(&format!("{left} {op} {right}"), &plain_operation(part, left, op, right));
    let mut source = format!("use std::ops;\n{DEVICE}#[derive(Clone, Copy, PartialEq)]\n");
    let mut generics = "";
    let mut own = "Num";
    let mut field = part.to_string();
    if part.is_float() {
        source += &format!("struct Pair<T> {{ m0: T, m1: T }}\ntype Num = Pair<{part}>;\n");
        generics =
            "<T: Copy + PartialOrd + ops::Add<Output = T> + ops::Sub<Output = T> + ops::Mul<Output = T>>";
        own = "Pair<T>";
        field = "T".into();
    } else {
        source += &format!("struct Num {{ m0: {part}, m1: {part} }}\n");
    }
    let mut implement = |name: &str, items: &str| {
        source += &format!("{DEVICE}impl{generics} {name} for {own} {{\n{items}\n}}\n");
    };

    for (name, method, sign) in [("Add", "add", "+"), ("Sub", "sub", "-"), ("Mul", "mul", "*")] {
        let value =
            format!("Self {{ m0: {}, m1: {} }}", op("self.m0", sign, "o.m1"), op("self.m1", "-", "o.m0"));
        let function = format!("fn {method}(self, o: Self) -> Self {{ {value} }}");
        implement(&format!("ops::{name}"), &format!("type Output = Self;\n{function}"));
    }
    let scaled = format!("Self {{ m0: {}, m1: o }}", op("self.m0", "*", "o"));
    let function = format!("fn mul(self, o: {field}) -> Self {{ {scaled} }}");
    implement(&format!("ops::Mul<{field}>"), &format!("type Output = Self;\n{function}"));
    implement("ops::Neg", "type Output = Self;\nfn neg(self) -> Self { Self { m0: self.m1, m1: self.m0 } }");
    implement("ops::AddAssign", "fn add_assign(&mut self, o: Self) { *self = o + *self; }");
    implement("ops::SubAssign", "fn sub_assign(&mut self, o: Self) { self.m1 = (*self - o).m0; }");
    let function = format!(
        "fn index(&self, i: usize) -> &{field} {{ if i % 2 == 0 {{ &self.m0 }} else {{ &self.m1 }} }}"
    );
    implement("ops::Index<usize>", &format!("type Output = {field};\n{function}"));
    let body = "if i % 2 == 0 { &mut self.m0 } else { &mut self.m1 }";
    implement(
        "ops::IndexMut<usize>",
        &format!("fn index_mut(&mut self, i: usize) -> &mut {field} {{ {body} }}"),
    );
    let body = "o.m1.partial_cmp(&self.m1)";
    implement(
        "PartialOrd",
        &format!("fn partial_cmp(&self, o: &Self) -> Option<std::cmp::Ordering> {{ {body} }}"),
    );

    if has_odd_names {
        source += &format!(
            "{DEVICE}impl Num {{\nfn clone(&self) -> Num {{ -*self }}\nfn min(self, o: Num) -> Num {{ self - o }}\n\
             fn default() -> Num {{ Num {{ m0: 1 as {part}, m1: 2 as {part} }} }}\n}}\n"
        );
    }
    source
        + &format!(
            "{DEVICE}fn plus<Z: ops::Add<Output = Z>>(a: Z, b: Z) -> Z {{ a + b }}\n\
             {DEVICE}fn times<Z: ops::Mul<Output = Z>>(a: Z, b: Z) -> Z {{ a * b }}\n\
             {DEVICE}fn lesser<Z: PartialOrd>(a: Z, b: Z) -> Z {{ if b <= a {{ b }} else {{ a }} }}\n\
             {DEVICE}fn add_to<Z: Copy + ops::AddAssign>(mut z: [Z; 2], t: &mut Trace) -> Z {{\n\
             let old = z;\nz[tick(t) % 2] += old[tick(t) % 3 / 2];\nz[0]\n}}\n"
        )
}

impl Generator<'_> {
    fn overloaded(&self) -> Option<Type> {
        self.require(Feature::Operators)?;
        self.family.overloaded.clone()
    }

    /// An operator of `Num` whose result has this type.
    pub fn overloaded_operator(&mut self, ty: &Type) -> Option<String> {
        let num = self.overloaded()?;
        let part = num.variants()[0].fields[0].clone();
        if *ty == part {
            let base = self.operand(&num);
            return Some(format!("{base}[{}]", self.frozen(|this| this.expr(&USIZE))));
        } else if *ty != num {
            return None;
        }
        let has_odd_names = self.family.features.has(Feature::Names);
        Some(match self.rng.u8(..9) {
            0 => format!("-{}", self.operand(ty)),
            1 => format!("{} * {}", self.operand(ty), self.operand(&part)),
            2 if has_odd_names => format!("{}.clone()", self.operand(ty)),
            3 if has_odd_names => format!("{}.min({})", self.operand(ty), self.expr(ty)),
            4 if has_odd_names => "Num::default()".into(),
            _ => format!("{} {} {}", self.operand(ty), self.pick(&["+", "-", "*"]), self.operand(ty)),
        })
    }

    /// An operator that a generic function applies, to `Num` or to a primitive.
    pub fn generic_operator(&mut self, ty: &Type) -> Option<String> {
        let num = self.overloaded()?;
        let left = self.expr(ty);
        let right = self.expr(ty);
        let (function, op) = self.pick(&[("plus", "+"), ("times", "*")]);
        let call = format!("{function}({left}, {right})");
        Some(match self.rng.u8(..4) {
            0 | 1 if ty.is_integer() => either(&call, &plain_operation(ty, &left, op, &right)),
            0 | 1 if ty.is_float() || *ty == num => call,
            2 if self.scope.traces && (ty.is_float() || *ty == num) => {
                format!("add_to([{left}, {right}], t)")
            }
            _ => format!("lesser({left}, {right})"),
        })
    }

    /// Unlike that of a primitive, this compound assignment finds its place before its value.
    pub fn overloaded_update(&mut self, _: &Type) -> Option<String> {
        let num = self.overloaded()?;
        let pair = Type::Array(num.clone().into(), 2);
        let wanted = if self.scope.traces && self.chance(30) { &pair } else { &num };
        let place = self.find_place(true, |ty| ty == wanted)?;
        let target = self.spell(&place);
        self.scoped(|this| {
            this.hide(&place.root);
            Some(if place.ty == pair {
                format!("{target}[tick(t) % 2] += {}[tick(t) % 3 / 2];", this.operand(&pair))
            } else if this.chance(75) {
                format!("{target} {}= {};", this.pick(&["+", "-"]), this.expr(&num))
            } else {
                format!("{target}[{}] = {};", this.expr(&USIZE), this.expr(&num.variants()[0].fields[0]))
            })
        })
    }
}
