//! The types of a [`Program`](crate::Program): each is known in full, and has its layout.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{Identity, Literal, Scalar};

/// The size and alignment of a pointer, and of each half of a slice.
pub const WORD: usize = 8;

/// The type of a value as a device holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DeviceType {
    /// A primitive, aligned to its size.
    Scalar(Scalar),
    /// A fixed number of elements, with no gaps between them.
    Array(Arc<DeviceType>, usize),
    /// The address of one value.
    Pointer(Arc<DeviceType>),
    /// The address of a run of elements, and then their number.
    Slice(Arc<DeviceType>),
    /// A tuple, struct, enum or closure.
    Record(Arc<DeviceRecord>),
}

/// A tuple, struct, enum or closure. Only [`Layouts`](crate::Layouts) makes one.
#[derive(Debug, PartialEq, Eq)]
pub struct DeviceRecord {
    /// What tells it from the program's other records.
    pub number: usize,
    pub(crate) identity: Identity,
    /// Its name, for people.
    pub name: &'static str,
    /// The type of an enum's tag, which is at offset 0.
    pub tag: Option<Scalar>,
    /// An enum's variants; anything else has one.
    pub variants: Vec<DeviceVariant>,
    /// Whether it is an enum with fields from the host. Its variants then overlap, it has no padding, and a new value has
    /// zeros where it has no field. Its tag is a `u8`, which is read as a `u32`.
    pub is_union: bool,
    /// The size in bytes, which is a multiple of the alignment.
    pub size: usize,
    /// The alignment in bytes.
    pub align: usize,
}

/// One form of a record.
#[derive(Debug, PartialEq, Eq)]
pub struct DeviceVariant {
    /// Its name; empty outside enums.
    pub name: &'static str,
    /// The value of the tag, in an enum.
    pub tag: Option<Literal>,
    /// Its fields in the order of declaration.
    pub fields: Vec<DeviceField>,
}

/// One field of a record.
#[derive(Debug, PartialEq, Eq)]
pub struct DeviceField {
    /// Its name; empty for a field that goes by its position.
    pub name: &'static str,
    /// Its type.
    pub ty: DeviceType,
    /// Where it starts in the record, in bytes.
    pub offset: usize,
}

impl Hash for DeviceRecord {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

impl DeviceRecord {
    /// The numbers of the variant and the field of each member that holds bits, by ascending offset.
    pub fn members(&self) -> Vec<(usize, usize)> {
        let mut members = Vec::new();
        for (index, variant) in self.variants.iter().enumerate() {
            let filled = (0..variant.fields.len()).filter(|&field| !variant.fields[field].ty.is_empty());
            members.extend(filled.map(|field| (index, field)));
        }
        members.sort_by_key(|&(variant, field)| self.variants[variant].fields[field].offset);
        members
    }
}

impl From<Scalar> for DeviceType {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl DeviceType {
    /// `bool`.
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    /// `usize`.
    pub const INDEX: Self = Self::Scalar(Scalar::U64);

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

    /// The size in bytes.
    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(element, len) => element.size() * len,
            Self::Pointer(_) => WORD,
            Self::Slice(_) => 2 * WORD,
            Self::Record(record) => record.size,
        }
    }

    /// The alignment in bytes; 1 for a type without bits.
    pub fn align(&self) -> usize {
        match self {
            _ if self.is_empty() => 1,
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(element, _) => element.align(),
            Self::Pointer(_) | Self::Slice(_) => WORD,
            Self::Record(record) => record.align,
        }
    }

    /// Whether values of this type hold no bits.
    pub fn is_empty(&self) -> bool {
        self.size() == 0
    }

    /// Whether this is `()`.
    pub(crate) fn is_unit(&self) -> bool {
        matches!(self, Self::Record(record) if record.identity == Identity::Tuple && record.variants[0].fields.is_empty())
    }

    /// Whether this is a pointer or a slice, or holds one.
    pub fn has_pointers(&self) -> bool {
        match self {
            Self::Scalar(_) => false,
            Self::Array(element, _) => element.has_pointers(),
            Self::Pointer(_) | Self::Slice(_) => true,
            Self::Record(record) => {
                let mut fields = record.variants.iter().flat_map(|variant| &variant.fields);
                fields.any(|field| field.ty.has_pointers())
            }
        }
    }
}

impl fmt::Display for DeviceType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Pointer(target) => write!(f, "&{target}"),
            Self::Slice(element) => write!(f, "&[{element}]"),
            _ if self.is_unit() => f.write_str("()"),
            Self::Record(record) => write!(f, "{}#{}", record.name, record.number),
        }
    }
}
