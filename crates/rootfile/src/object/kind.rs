//! The types of members and branches, as far as they decide how bytes are read.

use super::Number;
use crate::MAX_DEPTH;

/// The templates that are stored as a count and then their items.
const SEQUENCES: [&str; 8] =
    ["vector", "list", "deque", "set", "multiset", "unordered_set", "ROOT::VecOps::RVec", "ROOT::RVec"];

/// What ROOT adds to the code of a type for an array of it, and for a pointer to such an array.
const FIXED_ARRAY: i32 = 20;
const COUNTED_ARRAY: i32 = 40;

#[derive(Clone, Debug)]
pub enum Kind {
    Number(Number),
    /// A `TString`.
    Text,
    /// A `char*`.
    Chars,
    /// A `std::string` as a member, which has a frame round it.
    FramedText,
    Fixed(usize, Number),
    /// An array whose length is in the member with this name.
    Counted(String, Number),
    Sequence(Box<Kind>),
    Object(String),
    /// A fixed array of them.
    Objects(usize, String),
    /// An object without a frame, which a branch knows by the checksum of its class.
    Unframed(String, u32),
    /// A base class, whose members count as the object's own.
    Base(String),
    Pointer(String),
    /// Not stored.
    Absent,
    /// A type that is not understood, but has a frame by which it can be passed over.
    Framed(String),
    Unknown(String),
}

/// What a file says about a member of a class.
#[derive(Default)]
pub struct Description {
    pub name: String,
    pub comment: String,
    pub code: i32,
    pub type_name: String,
    /// 0 unless it is an array of fixed size.
    pub length: usize,
    pub counter: String,
    pub is_base: bool,
}

impl Kind {
    pub fn of_member(member: &Description) -> Self {
        let Description { name, comment, code, type_name, length, counter, is_base } = member;
        let number = |offset| Number::of_code(code - offset, comment);
        let class = || type_name.trim_end_matches('*').to_owned();
        let known = match code {
            -1 => Some(Self::Absent),
            0 | 66 | 67 if *is_base => Some(Self::Base(name.clone())),
            7 => Some(Self::Chars),
            1..FIXED_ARRAY => number(0).map(Self::Number),
            FIXED_ARRAY..COUNTED_ARRAY if *length > 0 => {
                number(FIXED_ARRAY).map(|it| Self::Fixed(*length, it))
            }
            81 | 82 => Some(Self::Objects(*length, class())),
            85..=87 | 501 => Some(Self::Framed(type_name.clone())),
            300 | 365 | 500 if *length > 0 => Some(Self::Framed(type_name.clone())),
            _ if *length > 0 => None,
            COUNTED_ARRAY..=60 => number(COUNTED_ARRAY).map(|it| Self::Counted(counter.clone(), it)),
            62 if is_rvec(type_name) => Some(Self::Object(class())),
            // 63 and 68 are pointers that are never null, and are stored as their objects.
            61..=63 | 66..=68 => Some(Self::of_name(&class())),
            64 | 69 => Some(Self::Pointer(type_name.clone())),
            65 => Some(Self::Text),
            300 | 365 | 500 => Some(match Self::of_name(type_name) {
                Self::Text => Self::FramedText,
                Self::Object(_) => Self::Framed(type_name.clone()),
                kind => kind,
            }),
            _ => None,
        };
        known.unwrap_or_else(|| Self::Unknown(type_name.clone()))
    }

    /// By its name in C++.
    pub fn of_name(name: &str) -> Self {
        let name = name.trim().trim_start_matches("std::");
        if name.matches('<').count() > MAX_DEPTH {
            return Self::Unknown(name.into());
        }
        if let Some(item) = item_of_sequence(name) {
            return match Self::of_name(item) {
                kind @ (Self::Number(_) | Self::Text) => Self::Sequence(kind.into()),
                kind @ Self::Object(_) if !item.ends_with('*') => Self::Sequence(kind.into()),
                _ => Self::Framed(name.into()),
            };
        }
        match name {
            "string" | "TString" => Self::Text,
            _ => Number::of_name(name).map_or_else(|| Self::Object(name.into()), Self::Number),
        }
    }
}

/// In ROOT 6.20, an `RVec` is not a sequence but an object whose only member is one.
pub fn is_rvec(class: &str) -> bool {
    class.starts_with("ROOT::VecOps::RVec<")
}

/// The first argument of a template that is a sequence.
fn item_of_sequence(name: &str) -> Option<&str> {
    let (template, arguments) = name.strip_suffix('>')?.split_once('<')?;
    let mut depth = 0;
    let is_outer_comma = |letter| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        letter == ',' && depth == 0
    };
    arguments.split(is_outer_comma).next().map(str::trim).filter(|_| SEQUENCES.contains(&template))
}
