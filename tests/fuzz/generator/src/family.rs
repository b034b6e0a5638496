//! The compound types that neighbouring seeds share, and the functions that record their values.

use fastrand::Rng;

use crate::text::DEVICE;
use crate::types::{BOOL, NUMBERS, Type, Variant, names};

const DERIVES: &str = "#[derive(Clone, Copy, PartialEq, PartialOrd)]";

pub struct Family {
    /// A few numbers that the compound types are made of.
    pub numbers: Vec<Type>,
    /// Each is made of scalars and of earlier ones.
    pub compounds: Vec<Type>,
    first_discriminant: i32,
}

impl Family {
    pub fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(!seed);
        let numbers = (0..4).map(|_| Type::Scalar(NUMBERS[rng.usize(..NUMBERS.len())])).collect();
        let first_discriminant = [0, 3, -2, 254, -70_000][rng.usize(..5)];
        let mut family = Self { numbers, compounds: Vec::new(), first_discriminant };
        let mut kinds = [0, 1, 2, 3, 4, 5];
        rng.shuffle(&mut kinds);
        family.compounds.push(Type::Array(family.numbers[0].clone().into(), rng.usize(3..6)));
        for kind in kinds {
            let ty = match kind {
                0 => Type::Array(family.part(rng).into(), rng.usize(1..4)),
                1 => Type::Tuple(family.variant(rng, "", 2).fields),
                2 => family.part(rng).optional(),
                3 => Type::Struct(family.variant(rng, "Record", 1)),
                4 => {
                    let variant = |(at, name)| family.variant(rng, name, usize::from(at == 1));
                    let variants =
                        ["Shape::Aa", "Shape::Bb", "Shape::Cc"].into_iter().enumerate().map(variant);
                    Type::Enum("Shape".into(), variants.collect())
                }
                _ => {
                    let variants =
                        ["Tag::Xx", "Tag::Yy", "Tag::Zz"].map(|name| Variant::positional(name, vec![]));
                    Type::Enum("Tag".into(), variants.into())
                }
            };
            if !family.compounds.contains(&ty) {
                family.compounds.push(ty);
            }
        }
        family
    }

    fn part(&self, rng: &mut Rng) -> Type {
        match rng.u8(..10) {
            0 => BOOL,
            1 | 2 => self.compounds[rng.usize(..self.compounds.len())].clone(),
            _ => self.numbers[rng.usize(..self.numbers.len())].clone(),
        }
    }

    fn variant(&self, rng: &mut Rng, path: &str, least: usize) -> Variant {
        let fields = (0..rng.usize(least..=3)).map(|_| self.part(rng)).collect();
        Variant { path: path.into(), fields, named: rng.bool() }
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
             {DEVICE}fn twice<T>(value: T, mut f: impl FnMut(T) -> T) -> T {{ let once = f(value); f(once) }}\n"
        );
        for (index, ty) in self.compounds.iter().enumerate() {
            source += &self.definition(ty);
            let body = self.recording(ty);
            source += &format!("{DEVICE}fn see{index}(v: {ty}, t: &mut Trace) -> {ty} {{\n{body}\nv\n}}\n");
        }
        source
    }

    fn definition(&self, ty: &Type) -> String {
        let declare = |variant: &Variant| variant.spell(&names(&variant.fields));
        match ty {
            Type::Struct(variant) => {
                let end = if variant.named { "" } else { ";" };
                format!("{DEVICE}{DERIVES}\nstruct {}{end}\n", declare(variant))
            }
            Type::Enum(name, variants) => {
                let mut variants: Vec<_> =
                    variants.iter().map(|v| declare(v)[name.len() + 2..].to_string()).collect();
                if ty.is_numbered() {
                    variants[0] += &format!(" = {}", self.first_discriminant);
                }
                format!("{DEVICE}{DERIVES}\nenum {name} {{ {} }}\n", variants.join(", "))
            }
            _ => String::new(),
        }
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
