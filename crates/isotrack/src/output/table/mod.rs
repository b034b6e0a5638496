//! A table of typed columns, which can be written in any format.

mod csv;
mod parquet;
mod root;

use std::fs::File;
use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;

use crate::format::Format;

/// Goes up when a column or key is removed or changes its meaning, but not when one is added.
pub const FORMAT_VERSION: u32 = 1;

/// Named columns of one length.
#[derive(Clone)]
pub struct Table {
    /// Of its file, and of its tree in ROOT.
    pub name: &'static str,
    /// In order.
    pub columns: Vec<(&'static str, Data)>,
}

/// `None` is an empty field in CSV, null in Parquet and NaN in ROOT.
#[allow(missing_docs)]
#[derive(Clone)]
pub enum Data {
    Unsigned(Vec<u32>),
    Signed(Vec<i32>),
    Single(Vec<Option<f32>>),
    Double(Vec<Option<f64>>),
    Text(Vec<&'static str>),
}

macro_rules! collect_into_data {
    ($($value:ty => $variant:ident),*) => {$(
        impl FromIterator<$value> for Data {
            fn from_iter<I: IntoIterator<Item = $value>>(values: I) -> Self {
                Self::$variant(values.into_iter().map(Into::into).collect())
            }
        }
    )*};
}

collect_into_data!(
    u32 => Unsigned, i32 => Signed, f32 => Single, Option<f32> => Single, f64 => Double, Option<f64> => Double,
    &'static str => Text
);

/// A list of runs with these lengths, each of which `fill` gets with its number. All threads take part, as touching
/// fresh memory is most of the work.
pub(super) fn in_runs<T: Copy + Default + Send>(
    lengths: &[usize],
    fill: impl Fn(usize, &mut [T]) + Sync,
) -> Vec<T> {
    let mut all = vec![T::default(); lengths.iter().sum()];
    let mut rest = &mut all[..];
    let runs =
        Vec::from_iter(lengths.iter().map(|&len| rest.split_off_mut(..len).expect("it has their sum")));
    runs.into_par_iter().enumerate().for_each(|(number, run)| fill(number, run));
    all
}

fn joined<'a, T: Copy + Default + Send + Sync + 'a>(runs: impl Iterator<Item = &'a [T]>) -> Vec<T> {
    let runs = Vec::from_iter(runs);
    in_runs(&Vec::from_iter(runs.iter().map(|run| run.len())), |number, run| {
        run.copy_from_slice(runs[number])
    })
}

impl Data {
    /// Some rows of each of several columns of its type, one after another.
    fn joined_like<'a>(&self, runs: impl Iterator<Item = (&'a Self, Range<usize>)>) -> Self {
        macro_rules! join {
            ($variant:ident) => {
                Self::$variant(joined(runs.map(|(other, rows)| match other {
                    Self::$variant(values) => &values[rows],
                    _ => unreachable!("the tables have the same columns"),
                })))
            };
        }
        match self {
            Self::Unsigned(_) => join!(Unsigned),
            Self::Signed(_) => join!(Signed),
            Self::Single(_) => join!(Single),
            Self::Double(_) => join!(Double),
            Self::Text(_) => join!(Text),
        }
    }
}

impl Table {
    /// The columns must have one length.
    pub(crate) fn new(name: &'static str, columns: impl IntoIterator<Item = (&'static str, Data)>) -> Self {
        Self { name, columns: columns.into_iter().collect() }
    }

    /// Takes some rows of each of many tables with the same columns in place of its own, on all threads.
    pub(crate) fn join(&mut self, others: &[(&Self, Range<usize>)]) {
        self.columns.par_iter_mut().enumerate().for_each(|(column, (_, own))| {
            *own =
                own.joined_like(others.iter().map(|(other, rows)| (&other.columns[column].1, rows.clone())));
        });
    }

    pub(crate) fn rows(&self) -> usize {
        self.columns.first().map_or(0, |(_, data)| match data {
            Data::Unsigned(values) => values.len(),
            Data::Signed(values) => values.len(),
            Data::Single(values) => values.len(),
            Data::Double(values) => values.len(),
            Data::Text(values) => values.len(),
        })
    }

    /// The same table gives the same bytes.
    pub(crate) fn write(self, format: Format, mut file: &File) -> Result<()> {
        match format {
            Format::Csv => csv::write(&self, &mut file),
            Format::Parquet => parquet::write(&self, file),
            Format::Root => root::write(self, &mut file),
        }
    }
}
