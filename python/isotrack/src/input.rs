//! Python's columns as the tracker's reader sees them. Numbers are read where they lie.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use isotrack::{Cell, Cells, LentColumn, LentTable, Numbers};
use pyo3::buffer::{Element, PyBuffer};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

/// A `Columns` of the Python part.
pub struct Columns {
    object: Py<PyAny>,
    headings: Vec<String>,
    records: usize,
}

impl Columns {
    pub fn new(object: &Bound<PyAny>) -> PyResult<Self> {
        let headings = object.getattr("headings")?.extract()?;
        Ok(Self { object: object.clone().unbind(), headings, records: object.getattr("records")?.extract()? })
    }
}

impl LentTable for Columns {
    fn headings(&self) -> &[String] {
        &self.headings
    }

    fn records(&self) -> usize {
        self.records
    }

    fn column(&self, index: usize) -> Result<LentColumn> {
        let load = |py: Python| -> Result<_> {
            let (values, lengths) = self.object.bind(py).call_method1("load", (index,))?.extract()?;
            Ok(LentColumn { cells: cells(&values)?, lengths })
        };
        Python::attach(load)
            .with_context(|| format!("the column \"{}\" cannot be read", self.headings[index]))
    }
}

fn cells(values: &Bound<PyAny>) -> Result<Box<dyn Cells>> {
    if values.is_instance_of::<PyList>() {
        return Ok(Box::new(Texts(values.extract()?)));
    }
    if let Ok(chunks) = values.cast::<PyTuple>() {
        return Ok(Box::new(Chunks::new(chunks.iter().map(|chunk| cells(&chunk)).collect::<Result<_>>()?)));
    }
    macro_rules! try_each {
        ($($number:ty)*) => {$(
            if let Some(numbers) = PyBuffer::<$number>::get(values).ok().filter(|it| it.is_c_contiguous()) {
                return Ok(Box::new(Memory { start: numbers.buf_ptr().expose_provenance(), count: numbers.item_count(), _held: numbers }));
            }
        )*};
    }
    try_each!(f32 f64 i64 i32 i16 i8 u64 u32 u16 u8);
    bail!("it holds neither numbers nor text")
}

/// A column in several runs of memory.
struct Chunks {
    /// Each with its first index and the one after its last.
    all: Vec<(Range<usize>, Box<dyn Cells>)>,
    /// The chunk of every [`STRIDE`]th value.
    marks: Vec<usize>,
}

const STRIDE: usize = 256;

impl Chunks {
    fn new(chunks: Vec<Box<dyn Cells>>) -> Self {
        let (mut all, mut marks, mut end) = (Vec::new(), Vec::new(), 0);
        for chunk in chunks {
            let own = end..end + chunk.count();
            end = own.end;
            marks.resize(end.div_ceil(STRIDE), all.len());
            all.push((own, chunk));
        }
        Self { all, marks }
    }
}

impl Cells for Chunks {
    fn count(&self) -> usize {
        self.all.last().map_or(0, |(own, _)| own.end)
    }

    fn cell(&self, index: usize) -> Option<Cell<'_>> {
        let (own, chunk) =
            self.all[*self.marks.get(index / STRIDE)?..].iter().find(|(own, _)| index < own.end)?;
        chunk.cell(index - own.start)
    }

    fn numbers(&self, range: Range<usize>) -> Option<Numbers> {
        let chunks = self.all[*self.marks.get(range.start / STRIDE)?..]
            .iter()
            .take_while(|(own, _)| own.start < range.end);
        let mut runs = chunks.map(|(own, chunk)| {
            let [start, end] =
                [range.start, range.end].map(|index| index.clamp(own.start, own.end) - own.start);
            chunk.numbers(start..end)
        });
        let mut all = runs.next()??;
        for run in runs {
            match (&mut all, run?) {
                (Numbers::Whole(all), Numbers::Whole(run)) => all.extend(run),
                (Numbers::Real(all), Numbers::Real(run)) => all.extend(run),
                _ => return None,
            }
        }
        Some(all)
    }
}

struct Texts(Vec<Option<String>>);

impl Cells for Texts {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn cell(&self, index: usize) -> Option<Cell<'_>> {
        self.0.get(index)?.as_ref().map(|text| Cell::Text(text.trim()))
    }
}

struct Memory<T> {
    start: usize,
    count: usize,
    _held: PyBuffer<T>,
}

trait Number: Element + Send + Sync {
    fn cell(self) -> Cell<'static>;

    fn widen(values: impl Iterator<Item = Self>) -> Option<Numbers>;
}

macro_rules! numbers {
    ($variant:ident: $($number:ty)*) => {$(
        impl Number for $number {
            fn cell(self) -> Cell<'static> {
                Cell::$variant(self.into())
            }

            fn widen(values: impl Iterator<Item = Self>) -> Option<Numbers> {
                let mut fit = true;
                let wide = values.map(|it| it.try_into().inspect_err(|_| fit = false).unwrap_or_default()).collect();
                fit.then_some(Numbers::$variant(wide))
            }
        }
    )*};
}
numbers!(Real: f32 f64);
numbers!(Whole: i64 i32 i16 i8 u64 u32 u16 u8);

impl<T: Number> Memory<T> {
    /// Those of a range that it has.
    fn read(&self, range: Range<usize>) -> impl Iterator<Item = T> {
        let start = std::ptr::with_exposed_provenance::<T>(self.start);
        // SAFETY: the buffer is held, aligned and contiguous, and has this element. Any bits are a number, and this reads
        // them once, even if another thread is changing them.
        (range.start..range.end.min(self.count)).map(move |index| unsafe { start.add(index).read_volatile() })
    }
}

impl<T: Number> Cells for Memory<T> {
    fn count(&self) -> usize {
        self.count
    }

    fn cell(&self, index: usize) -> Option<Cell<'_>> {
        self.read(index..self.count).next().map(T::cell)
    }

    fn numbers(&self, range: Range<usize>) -> Option<Numbers> {
        T::widen(self.read(range))
    }
}
