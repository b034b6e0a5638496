//! Objects, once they are read.

use crate::column::Scalar;
use crate::cursor::to_string;
use crate::error::{Error, Result, damaged, unsupported};

pub enum Value<'a> {
    Scalar(Scalar<'a>),
    List(Vec<Value<'a>>),
    Object(Object<'a>),
    /// The tag of an object in the same record, or `None` for null.
    Pointer(Option<usize>),
    /// A basket within its branch, which is parsed when it is needed.
    Basket(&'a [u8]),
    /// It was passed over, which matters only if it is asked for.
    Unreadable(Box<Error>),
}

pub struct Object<'a> {
    pub class: &'a str,
    /// With those of its base classes.
    pub members: Vec<(&'a str, Value<'a>)>,
    /// Why a base class was passed over, if one was.
    pub gap: Option<Box<Error>>,
}

impl<'a> Value<'a> {
    pub fn object(&self) -> Result<&Object<'a>> {
        match self {
            Self::Object(object) => Ok(object),
            other => Err(other.mismatch("an object")),
        }
    }

    pub fn count(&self) -> Result<u64> {
        match self {
            Self::Scalar(scalar) => scalar.count(),
            other => Err(other.mismatch("a count")),
        }
    }

    pub fn mismatch(&self, expected: &str) -> Error {
        match self {
            Self::Unreadable(cause) => (**cause).clone(),
            _ => damaged!("something else stands in place of {expected}"),
        }
    }
}

impl<'a> Object<'a> {
    pub fn new(class: &'a str) -> Self {
        Self { class, members: Vec::new(), gap: None }
    }

    /// A class's own member hides one of its base.
    pub fn get(&self, name: &str) -> Result<&Value<'a>> {
        let found = self.members.iter().rfind(|(own, _)| *own == name);
        found.map(|(_, value)| value).ok_or_else(|| match &self.gap {
            Some(cause) => (**cause).clone(),
            None => unsupported!("a {} that has no {name}", self.class),
        })
    }

    pub fn count(&self, name: &str) -> Result<u64> {
        self.get(name)?.count()
    }

    pub fn signed(&self, name: &str) -> Result<i64> {
        match self.get(name)? {
            Value::Scalar(Scalar::Signed(value)) => Ok(*value),
            other => Err(other.mismatch(name)),
        }
    }

    pub fn text(&self, name: &str) -> Result<String> {
        match self.get(name)? {
            Value::Scalar(Scalar::Text(text)) => to_string(text),
            other => Err(other.mismatch(name)),
        }
    }

    pub fn list(&self, name: &str) -> Result<&[Value<'a>]> {
        match self.get(name)? {
            Value::List(items) => Ok(items),
            other => Err(other.mismatch(name)),
        }
    }
}
