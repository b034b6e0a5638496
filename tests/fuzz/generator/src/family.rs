//! The compound types that neighbouring seeds share, and the functions that record their values.

use fastrand::Rng;

use crate::features::{Feature, Features};
use crate::text::DEVICE;
use crate::types::{BOOL, NUMBERS, Type, Variant, names};
use crate::{names as odd, overload};

const DERIVES: &str = "#[derive(Clone, Copy, PartialEq, PartialOrd)]";

pub struct Family {
    /// Those that its types have.
    pub features: Features,
    /// A few numbers that the compound types are made of.
    pub numbers: Vec<Type>,
    /// Each is made of scalars and of earlier ones.
    pub compounds: Vec<Type>,
    /// The one of them that has operators.
    pub overloaded: Option<Type>,
    /// The source of the types.
    definitions: String,
    rng: Rng,
}

impl Family {
    pub fn new(seed: u64, allowed: Features) -> Self {
        let mut rng = Rng::with_seed(!seed);
        let features = allowed.some(&mut rng, 60);
        let numbers = (0..4).map(|_| Type::Scalar(NUMBERS[rng.usize(..NUMBERS.len())])).collect();
        let mut family = Self {
            features,
            numbers,
            compounds: Vec::new(),
            overloaded: None,
            definitions: String::new(),
            rng,
        };
        family.compounds.push(Type::Array(family.numbers[0].clone().into(), family.rng.usize(3..6)));
        if features.has(Feature::Operators) {
            family.add_overloaded();
        }
        let mut enum_names = odd::ENUMS;
        family.rng.shuffle(&mut enum_names);
        let mut kinds = [0, 1, 2, 3, 4, 5];
        family.rng.shuffle(&mut kinds);
        for kind in kinds {
            let ty = match kind {
                0 => Type::Array(family.part().into(), family.rng.usize(1..4)),
                1 => Type::Tuple(family.variant("", 2).fields),
                2 => family.part().optional(),
                3 => family.define_struct(),
                4 => family.define_enum(family.name(enum_names[0], "Shape"), true),
                _ => family.define_enum(family.name(enum_names[1], "Tag"), false),
            };
            if !family.compounds.contains(&ty) {
                family.compounds.push(ty);
            }
        }
        family
    }

    fn name(&self, odd: &'static str, usual: &'static str) -> &'static str {
        if self.features.has(Feature::Names) { odd } else { usual }
    }

    fn part(&mut self) -> Type {
        match self.rng.u8(..10) {
            0 => BOOL,
            1 | 2 => self.compounds[self.rng.usize(..self.compounds.len())].clone(),
            _ => self.numbers[self.rng.usize(..self.numbers.len())].clone(),
        }
    }

    fn variant(&mut self, path: &str, least: usize) -> Variant {
        let fields = (0..self.rng.usize(least..=3)).map(|_| self.part()).collect();
        Variant { path: path.into(), fields, named: self.rng.bool() }
    }

    fn add_overloaded(&mut self) {
        let part = if self.rng.bool() { Type::Scalar("f32") } else { self.numbers[1].clone() };
        let ty = overload::overloaded_type(&part);
        self.definitions += &overload::definition(&part, self.features.has(Feature::Names));
        self.compounds.push(ty.clone());
        self.compounds.push(Type::Array(ty.clone().into(), 2));
        self.overloaded = Some(ty);
    }

    fn define_struct(&mut self) -> Type {
        let odd_name = odd::STRUCTS[self.rng.usize(..odd::STRUCTS.len())];
        let variant = self.variant(self.name(odd_name, "Record"), 1);
        let end = if variant.named { "" } else { ";" };
        self.definitions +=
            &format!("{DEVICE}{DERIVES}\nstruct {}{end}\n", variant.spell(&names(&variant.fields)));
        Type::Struct(variant)
    }

    fn define_enum(&mut self, name: &str, has_fields: bool) -> Type {
        let mut odd_names = odd::VARIANTS;
        self.rng.shuffle(&mut odd_names);
        let (representation, discriminants) = self.discriminants(has_fields);
        let mut variants = Vec::new();
        let mut declarations = Vec::new();
        for (at, usual) in ["Aa", "Bb", "Cc"].into_iter().enumerate() {
            // Kernels take a path without any capital for a function in a module.
            let has_capital = [name, odd_names[at]].iter().any(|part| part.starts_with(char::is_uppercase));
            let own_name = if has_capital { self.name(odd_names[at], usual) } else { usual };
            let mut variant = match has_fields {
                true => self.variant(own_name, usize::from(at == 1)),
                false => Variant::positional(own_name, Vec::new()),
            };
            let discriminant = discriminants[at].map(|value| format!(" = {value}")).unwrap_or_default();
            declarations.push(variant.spell(&names(&variant.fields)) + &discriminant);
            variant.path = format!("{name}::{own_name}");
            variants.push(variant);
        }
        self.definitions +=
            &format!("{DEVICE}{DERIVES}{representation}\nenum {name} {{ {} }}\n", declarations.join(", "));
        Type::Enum(name.into(), variants)
    }

    /// An enum's `repr`, and the discriminants that it spells out. They come in any order.
    fn discriminants(&mut self, has_fields: bool) -> (String, [Option<i128>; 3]) {
        if !self.features.has(Feature::Discriminants) {
            let first = [0, 3, -2, 254, -70_000][self.rng.usize(..5)];
            return (String::new(), [(!has_fields).then_some(first), None, None]);
        }
        let ty = Type::Scalar(NUMBERS[self.rng.usize(..10)]);
        let (least, greatest) = ty.limits();
        // None is next to another, so one that is left out, and counts on, is still unique.
        let mut values = [least + 4, 9, 20, 100, greatest - 1].map(Some);
        self.rng.shuffle(&mut values);
        if self.rng.bool() {
            values[self.rng.usize(..3)] = None;
        }
        (format!(" #[repr({ty})]"), [values[0], values[1], values[2]])
    }

    pub fn is_overloaded(&self, ty: &Type) -> bool {
        self.overloaded.as_ref() == Some(ty)
    }

    pub fn enums(&self) -> Vec<Type> {
        self.compounds.iter().filter(|ty| matches!(ty, Type::Enum(..))).cloned().collect()
    }

    /// The types of which a case with these features needs variables.
    pub fn featured_types(&self, features: Features) -> Vec<Type> {
        let mut types = Vec::new();
        if let Some(overloaded) = self.overloaded.as_ref().filter(|_| features.has(Feature::Operators)) {
            types.push(Type::Array(overloaded.clone().into(), 2));
        }
        if features.has(Feature::Effects) {
            types.push(self.compounds[0].clone());
        }
        if features.has(Feature::Closures) {
            types.extend(self.compounds.iter().find(|ty| matches!(ty, Type::Tuple(_))).cloned());
        }
        types
    }

    /// An expression that records the value of an operand in the trace, and has that value.
    pub fn seen(&self, operand: &str, ty: &Type) -> String {
        match (self.compounds.iter().position(|compound| compound == ty), ty) {
            (Some(index), _) => format!("see{index}({operand}, t)"),
            (None, Type::Option(inner)) => format!("{operand}.map(|s| {})", self.seen("s", inner)),
            (None, _) => format!("{operand}.seen(t)"),
        }
    }

    pub fn source(&self) -> String {
        let mut source = format!(
            "{DEVICE}fn pick<T>(first: bool, a: T, b: T) -> T {{ if first {{ a }} else {{ b }} }}\n\
             {DEVICE}fn twice<T>(value: T, mut f: impl FnMut(T) -> T) -> T {{ let once = f(value); f(once) }}\n{}",
            self.definitions
        );
        for (index, ty) in self.compounds.iter().enumerate() {
            let body = self.recording(ty);
            // Inlining these into every use would take much of an optimised build's time.
            source += &format!(
                "{DEVICE}#[inline(never)] fn see{index}(v: {ty}, t: &mut Trace) -> {ty} {{\n{body}\nv\n}}\n"
            );
        }
        source
    }

    fn recording(&self, ty: &Type) -> String {
        if let Type::Array(element, _) = ty {
            return format!("for e in v {{ {}; }}", self.seen("e", element));
        }
        let arm = |(index, variant): (usize, &Variant)| {
            let parts: Vec<_> = (0..variant.fields.len()).map(|at| format!("p{at}")).collect();
            let records = parts.iter().zip(&variant.fields).map(|(part, ty)| self.seen(part, ty) + "; ");
            format!("{} => {{ {index}u8.seen(t); {}}}\n", variant.spell(&parts), records.collect::<String>())
        };
        format!("match v {{\n{}}}", ty.variants().iter().enumerate().map(arm).collect::<String>())
    }
}
