//! The types of generated code. All are `Copy`, `PartialEq` and `PartialOrd`.

use std::fmt;
use std::rc::Rc;

pub const NUMBERS: [&str; 12] =
    ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32", "f64"];
pub const BOOL: Type = Type::Scalar("bool");
pub const U32: Type = Type::Scalar("u32");
pub const USIZE: Type = Type::Scalar("usize");

#[derive(Clone, PartialEq)]
pub enum Type {
    Scalar(&'static str),
    Array(Rc<Type>, usize),
    Tuple(Vec<Type>),
    Option(Rc<Type>),
    Struct(Variant),
    Enum(String, Vec<Variant>),
}

/// One way to build a value, and to take it apart.
#[derive(Clone, PartialEq)]
pub struct Variant {
    pub path: String,
    pub fields: Vec<Type>,
    pub named: bool,
}

impl Variant {
    pub fn positional(path: &str, fields: Vec<Type>) -> Self {
        Self { path: path.into(), fields, named: false }
    }

    pub fn member(&self, field: usize) -> String {
        if self.named { format!("m{field}") } else { field.to_string() }
    }

    /// A definition, expression or pattern with these parts.
    pub fn spell(&self, parts: &[String]) -> String {
        let path = &self.path;
        if parts.is_empty() {
            path.clone()
        } else if self.named {
            let parts: Vec<_> = parts.iter().enumerate().map(|(at, part)| format!("m{at}: {part}")).collect();
            format!("{path} {{ {} }}", parts.join(", "))
        } else {
            format!("{path}({})", parts.join(", "))
        }
    }
}

impl Type {
    pub fn optional(&self) -> Self {
        Self::Option(self.clone().into())
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::Scalar("f32" | "f64"))
    }

    pub fn is_signed(&self) -> bool {
        matches!(self, Self::Scalar(name) if name.starts_with('i'))
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Scalar(name) if name.starts_with(['i', 'u']))
    }

    pub fn is_number(&self) -> bool {
        self.is_integer() || self.is_float()
    }

    /// Whether it is an enum that `as` turns into an integer.
    pub fn is_numbered(&self) -> bool {
        matches!(self, Self::Enum(_, variants) if variants.iter().all(|variant| variant.fields.is_empty()))
    }

    /// The least and greatest value of an integer.
    pub fn limits(&self) -> (i128, i128) {
        let bits: u32 = self.to_string()[1..].parse().unwrap_or(usize::BITS);
        if self.is_signed() { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
    }

    /// Scalars and arrays have none.
    pub fn variants(&self) -> Vec<Variant> {
        match self {
            Self::Scalar(_) | Self::Array(..) => Vec::new(),
            Self::Tuple(fields) => vec![Variant::positional("", fields.clone())],
            Self::Option(inner) => {
                vec![
                    Variant::positional("None", vec![]),
                    Variant::positional("Some", vec![(**inner).clone()]),
                ]
            }
            Self::Struct(variant) => vec![variant.clone()],
            Self::Enum(_, variants) => variants.clone(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(name) => f.write_str(name),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Tuple(fields) => write!(f, "({})", names(fields).join(", ")),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Struct(Variant { path: name, .. }) | Self::Enum(name, _) => f.write_str(name),
        }
    }
}

pub fn names(types: &[Type]) -> Vec<String> {
    types.iter().map(Type::to_string).collect()
}
