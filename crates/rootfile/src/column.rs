//! Columns, and what reading one gives.

use crate::cursor::to_string;
use crate::error::{Error, Result, check_limit, damaged, sound};
use crate::{MAX_COLUMNS, MAX_NAME_BYTES};

/// The name and shape of a column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// That of its branch or field. A member's follows its object's after a dot, as in `hits.x`.
    pub name: String,
    /// Whether an entry has any number of items, rather than one.
    pub is_list: bool,
    /// How many values make an item: 3 for `float position[3]`, and otherwise 1.
    pub width: usize,
}

/// All that a column holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// Entry after entry, and item after item.
    pub values: Values,
    /// For a list, the number of items in each entry.
    pub lengths: Option<Vec<usize>>,
}

/// Values in the widest type of their kind. Booleans are unsigned. A column with no values may be of any kind.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Values {
    Signed(Vec<i64>),
    Unsigned(Vec<u64>),
    Real(Vec<f64>),
    Text(Vec<String>),
}

impl Values {
    /// The number of values.
    pub fn len(&self) -> usize {
        match self {
            Self::Signed(values) => values.len(),
            Self::Unsigned(values) => values.len(),
            Self::Real(values) => values.len(),
            Self::Text(values) => values.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Scalar<'a> {
    Signed(i64),
    Unsigned(u64),
    Real(f64),
    Text(&'a [u8]),
}

impl Scalar<'_> {
    pub fn count(self) -> Result<u64> {
        match self {
            Self::Signed(value) if value >= 0 => Ok(value.unsigned_abs()),
            Self::Unsigned(value) => Ok(value),
            _ => Err(damaged!("a count is negative or not whole")),
        }
    }
}

/// Gathers a column, within a limit and without aborting for lack of memory.
pub(crate) struct Builder {
    values: Values,
    lengths: Option<Vec<usize>>,
    max_values: usize,
}

impl Builder {
    pub fn new(is_list: bool, max_values: usize) -> Self {
        Self { values: Values::Real(Vec::new()), lengths: is_list.then(Vec::new), max_values }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn check_room(&self, more: usize) -> Result<()> {
        check_limit(self.len().saturating_add(more), self.max_values, "values in a column")
    }

    pub fn push(&mut self, value: Scalar) -> Result<()> {
        self.check_room(1)?;
        if self.values.is_empty() {
            self.values = match value {
                Scalar::Signed(_) => Values::Signed(Vec::new()),
                Scalar::Unsigned(_) => Values::Unsigned(Vec::new()),
                Scalar::Real(_) => Values::Real(Vec::new()),
                Scalar::Text(_) => Values::Text(Vec::new()),
            };
        }
        match (&mut self.values, value) {
            (Values::Signed(values), Scalar::Signed(value)) => push(values, value),
            (Values::Unsigned(values), Scalar::Unsigned(value)) => push(values, value),
            (Values::Real(values), Scalar::Real(value)) => push(values, value),
            (Values::Text(values), Scalar::Text(value)) => push(values, to_string(value)?),
            _ => Err(damaged!("a column changes its type")),
        }
    }

    /// Notes the number of items in the next entry.
    pub fn push_length(&mut self, length: usize) -> Result<()> {
        self.lengths.as_mut().map_or(Ok(()), |lengths| push(lengths, length))
    }

    pub fn finish(self) -> Array {
        Array { values: self.values, lengths: self.lengths }
    }
}

impl Array {
    /// Makes sure that it has the shape which was promised, so that callers may index it.
    pub(crate) fn checked(self, column: &Column, entries: u64) -> Result<Self> {
        let items = match &self.lengths {
            Some(lengths) => {
                sound!(
                    lengths.len() as u64 == entries,
                    "a column has {} of {entries} entries",
                    lengths.len()
                );
                lengths.iter().fold(0, |sum, &length| u64::saturating_add(sum, length as u64))
            }
            None => entries,
        };
        let expected = items.saturating_mul(column.width as u64);
        let found = self.values.len() as u64;
        sound!(found == expected, "a column has {found} of its {expected} values");
        Ok(self)
    }
}

/// The columns that have been found, each with the way to read it or the reason why there is none.
pub(crate) struct Listing<Plan> {
    pub columns: Vec<Column>,
    pub plans: Vec<Result<Plan>>,
}

impl<Plan> Listing<Plan> {
    pub fn new() -> Self {
        Self { columns: Vec::new(), plans: Vec::new() }
    }

    pub fn add(&mut self, column: Column, plan: Result<Plan>) -> Result<()> {
        check_limit(self.columns.len() + 1, MAX_COLUMNS, "columns")?;
        check_limit(column.name.len(), MAX_NAME_BYTES, "bytes in a name")?;
        self.columns.push(column);
        self.plans.push(plan);
        Ok(())
    }

    pub fn refuse(&mut self, name: &str, cause: Error) -> Result<()> {
        self.add(Column { name: name.into(), is_list: false, width: 1 }, Err(cause))
    }
}

pub(crate) fn push<T>(list: &mut Vec<T>, item: T) -> Result<()> {
    list.try_reserve(1)?;
    list.push(item);
    Ok(())
}

pub(crate) fn check_count(count: u64, max_values: usize) -> Result<usize> {
    let count = count.try_into().unwrap_or(usize::MAX);
    check_limit(count, max_values, "values in a column")?;
    Ok(count)
}
