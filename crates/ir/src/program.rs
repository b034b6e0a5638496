//! A lowered kernel. The crate's documentation gives its meaning.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::awareness::Awareness;
use crate::{
    Constant, DeviceRecord, DeviceType, Effects, Footprint, Function, Literal, LowerError, Print, Scalar,
    Type,
};

/// The most values that one failure records.
pub const MAX_FAILURE_VALUES: usize = 8;

/// A [`Module`] that has passed the validator, and can no longer be changed. It prints as text.
#[derive(Debug)]
pub struct Program {
    module: Module,
    /// What the kernel does besides computing.
    pub effects: Effects,
    /// What a thread needs for its own large values.
    pub footprint: Footprint,
    pub(crate) awareness: Awareness,
}

impl Program {
    /// Validates a module, and works out its effects.
    pub fn new(module: Module) -> Result<Self, LowerError> {
        crate::validate::validate(&module)?;
        let effects = Effects::of(&module.functions, module.block_form)?;
        let awareness = Awareness::of(&module);
        let footprint = Footprint::of(&module)?;
        Ok(Self { module, effects, footprint, awareness })
    }
}

impl std::ops::Deref for Program {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}

/// One entry point with everything that it calls.
#[derive(Debug)]
pub struct Module {
    /// The kernel's name.
    pub name: String,
    /// Whether it is written in the block form.
    pub block_form: bool,
    /// What the host passes; also the parameters of the last function.
    pub parameters: Vec<Parameter>,
    /// The type of the block's shared memory.
    pub shared: DeviceType,
    /// The records of all types, by number.
    pub records: Vec<Arc<DeviceRecord>>,
    /// Each comes after those that it calls, so the last is the entry.
    pub functions: Vec<Function>,
    /// Read-only tables, which hold no pointers.
    pub statics: Vec<(DeviceType, Constant)>,
    /// The places where a thread can fail.
    pub sites: Vec<Site>,
    /// The places where a thread prints.
    pub prints: Vec<Print>,
}

/// One value or view that the host passes.
#[derive(Clone, Debug)]
pub struct Parameter<T = DeviceType> {
    /// How it is passed.
    pub passing: Passing,
    /// The type of the value, or of the view's elements.
    pub ty: T,
}

/// How a parameter is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As a copy.
    Value,
    /// As a pointer to a copy in constant memory.
    Constant,
    /// As a slice that nothing writes while the kernel runs.
    ReadOnly,
    /// As a slice that threads may write.
    Writable,
    /// The same, but always in the block's shared memory.
    Shared,
}

impl Passing {
    /// Whether threads may write through it.
    pub fn is_writable(self) -> bool {
        matches!(self, Self::Writable | Self::Shared)
    }
}

impl Parameter {
    /// The type that the entry function receives.
    pub fn received(&self) -> DeviceType {
        match self.passing {
            Passing::Value => self.ty.clone(),
            Passing::Constant => self.ty.clone().pointer(),
            Passing::ReadOnly | Passing::Writable | Passing::Shared => self.ty.clone().slice(),
        }
    }
}

impl Parameter<Type> {
    /// The type that the entry function receives.
    pub fn received(&self) -> Type {
        match self.passing {
            Passing::Value => self.ty.clone(),
            Passing::Constant => self.ty.clone().pointer(),
            Passing::ReadOnly | Passing::Writable | Passing::Shared => self.ty.clone().slice(),
        }
    }
}

/// A line and a column of a Rust file, both from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A position in a named Rust file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Location {
    pub file: &'static str,
    pub position: Position,
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.position.line)
    }
}

/// A place where a thread can fail.
#[derive(Clone, Debug)]
pub struct Site {
    /// Where it is.
    pub location: Location,
    /// The message's text, with a value between each two pieces.
    pub pieces: Vec<String>,
    /// The types of those values.
    pub values: Vec<Scalar>,
}

impl Site {
    /// The message for the recorded bits of the values.
    pub fn message(&self, bits: &[u64]) -> String {
        let mut values = self.values.iter().zip(bits).map(|(&ty, &bits)| Literal::new(ty, bits).to_string());
        self.pieces.iter().flat_map(|piece| [piece.clone(), values.next().unwrap_or_default()]).collect()
    }
}
