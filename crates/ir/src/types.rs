//! Types as the source describes them and lowering infers them. A program has [`DeviceType`](crate::DeviceType)s.

use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::Scalar;
use crate::source::Operators;

/// The type of a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A primitive.
    Scalar(Scalar),
    /// A fixed number of elements.
    Array(Arc<Type>, usize),
    /// The address of one value.
    Pointer(Arc<Type>),
    /// The address and number of a run of elements.
    Slice(Arc<Type>),
    /// A tuple, struct, enum or closure.
    Record(Arc<Record>),
    /// A part that generic code could not describe.
    Unknown,
    /// A part that lowering is still inferring.
    Hole(usize),
}

/// A tuple, struct, enum or closure.
#[derive(Clone, Debug)]
pub struct Record {
    /// What tells it from other records with the same fields.
    pub identity: Identity,
    /// Its name, for people.
    pub name: &'static str,
    /// The type of an enum's tag.
    pub tag: Option<Scalar>,
    /// An enum's variants; anything else has one.
    pub variants: Vec<Variant>,
    /// The host's layout, where the type can cross from the host.
    pub layout: Option<Layout>,
    /// The operators that it implements.
    pub operators: Operators,
}

/// What tells records with the same fields apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Identity {
    /// Any tuple.
    Tuple,
    /// A struct or enum.
    Named(TypeId),
    /// The numbered closure of a function; the fields are what it captures.
    Closure(TypeId, usize),
    /// The fields of a struct or tuple, of which a closure has captured each in its own way.
    Captures,
    /// What stands for a type inside itself. Lowering refuses it.
    Endless,
    /// A function used as a value.
    Function(TypeId),
}

/// One form of a record.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Its name; empty outside enums.
    pub name: &'static str,
    /// The value of the tag.
    pub tag: i128,
    /// Its fields in the order of declaration.
    pub fields: Vec<Field>,
}

/// One field of a record.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its name; empty for a field that goes by its position.
    pub name: &'static str,
    /// Its type.
    pub ty: Type,
}

/// Where rustc put the fields of a struct, tuple or enum. An enum's tag is then its first byte.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The size in bytes.
    pub size: usize,
    /// The alignment in bytes.
    pub align: usize,
    /// The offset of each field, of each variant in turn.
    pub offsets: Vec<usize>,
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity && self.variants == other.variants
    }
}

impl Eq for Record {}

impl Hash for Record {
    /// The fields of most records follow from their identity, and can be a large tree.
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
        if matches!(self.identity, Identity::Tuple | Identity::Captures) {
            self.variants.hash(state);
        }
    }
}

impl Record {
    /// A record with one variant, no layout and no operators.
    pub fn plain(identity: Identity, name: &'static str, fields: Vec<Field>) -> Self {
        let variants = vec![Variant { name: "", tag: 0, fields }];
        Self { identity, name, tag: None, variants, layout: None, operators: |_| Vec::new() }
    }

    /// A record whose fields go by position.
    pub fn positional(identity: Identity, name: &'static str, types: Vec<Type>) -> Self {
        Self::plain(identity, name, types.into_iter().map(|ty| Field { name: "", ty }).collect())
    }

    /// The types of the fields of all variants.
    pub fn field_types(&self) -> impl Iterator<Item = &Type> {
        self.variants.iter().flat_map(|variant| &variant.fields).map(|field| &field.ty)
    }

    /// The variant called `name`, or the only one of a struct.
    pub fn variant(&self, name: &str) -> Option<usize> {
        match self.tag {
            Some(_) => self.variants.iter().position(|variant| variant.name == name),
            None => Some(0),
        }
    }
}

impl Variant {
    /// The field with this name or number.
    pub fn field(&self, name: &str) -> Option<usize> {
        let by_position = name.parse().ok().filter(|&index| index < self.fields.len());
        by_position.or_else(|| self.fields.iter().position(|field| field.name == name))
    }
}

impl From<Record> for Type {
    fn from(record: Record) -> Self {
        Self::Record(Arc::new(record))
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl Type {
    /// `bool`.
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    /// `usize`.
    pub const INDEX: Self = Self::Scalar(Scalar::U64);

    /// The tuple of these types.
    pub fn tuple(types: Vec<Type>) -> Self {
        Record::positional(Identity::Tuple, "tuple", types).into()
    }

    /// `()`.
    pub fn unit() -> Self {
        Self::tuple(Vec::new())
    }

    /// The type of a pointer to this.
    pub fn pointer(self) -> Self {
        Self::Pointer(Arc::new(self))
    }

    /// The type of a slice of these.
    pub fn slice(self) -> Self {
        Self::Slice(Arc::new(self))
    }

    /// The primitive that this is.
    pub fn scalar(&self) -> Option<Scalar> {
        if let Self::Scalar(scalar) = self { Some(*scalar) } else { None }
    }

    /// Whether values of this type hold no bits.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Array(element, len) => *len == 0 || element.is_empty(),
            Self::Record(record) => record.tag.is_none() && record.field_types().all(Self::is_empty),
            _ => false,
        }
    }

    /// Whether every pattern of bits is a value of this type.
    pub fn takes_any_bits(&self) -> bool {
        !self.contains(&|ty| *ty == Self::BOOL || matches!(ty, Self::Record(record) if record.tag.is_some()))
    }

    /// Whether `test` holds for this type or any that it is made of.
    pub(crate) fn contains(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Self::Array(inner, _) | Self::Pointer(inner) | Self::Slice(inner) => inner.contains(test),
                Self::Record(record) => record.field_types().any(|ty| ty.contains(test)),
                _ => false,
            }
    }

    /// This type with `change` applied to the types that it is directly made of.
    pub(crate) fn map(&self, mut change: impl FnMut(&Type) -> Type) -> Self {
        match self {
            Self::Array(inner, len) => Self::Array(Arc::new(change(inner)), *len),
            Self::Pointer(inner) => change(inner).pointer(),
            Self::Slice(inner) => change(inner).slice(),
            Self::Record(record) => {
                let mut record = Record::clone(record);
                for field in record.variants.iter_mut().flat_map(|variant| &mut variant.fields) {
                    field.ty = change(&field.ty);
                }
                record.into()
            }
            _ => self.clone(),
        }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Pointer(target) => write!(f, "&{target}"),
            Self::Slice(element) => write!(f, "&[{element}]"),
            Self::Record(record) => f.write_str(record.name),
            Self::Unknown | Self::Hole(_) => f.write_str("_"),
        }
    }
}
