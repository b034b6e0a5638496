//! The tracker's tables as Python gets them.

use isotrack::{Data, EventTables};
use pyo3::prelude::*;
use rayon::prelude::*;

/// Fewer values than this are not worth another thread.
const PIECE: usize = 1 << 15;

/// Its name if there are several, and the named columns of each named table.
pub type Event = (Option<String>, Vec<(&'static str, Vec<(&'static str, Column)>)>);

#[derive(IntoPyObject)]
pub enum Column {
    #[pyo3(transparent)]
    Numbers(Numbers),
    #[pyo3(transparent)]
    Texts(Vec<&'static str>),
}

/// Memory that Arrow borrows for as long as it keeps this. NaN stands for null.
#[pyclass(frozen)]
pub struct Numbers {
    /// The name of their type in NumPy.
    #[pyo3(get)]
    dtype: &'static str,
    #[pyo3(get)]
    address: usize,
    #[pyo3(get)]
    bytes: usize,
    #[pyo3(get)]
    has_nulls: bool,
    _values: Box<dyn Send + Sync>,
}

pub fn event(EventTables { name, tables }: EventTables) -> Event {
    let columns =
        |columns: Vec<(_, Data)>| columns.into_iter().map(|(name, data)| (name, column(data))).collect();
    (name, tables.into_iter().map(|table| (table.name, columns(table.columns))).collect())
}

fn column(data: Data) -> Column {
    fn numbers<T: Send, U: Send + Sync + 'static>(
        dtype: &'static str,
        has_nulls: bool,
        values: Vec<T>,
        convert: impl Fn(T) -> U + Send + Sync,
    ) -> Column {
        let values: Vec<_> = values.into_par_iter().with_min_len(PIECE).map(convert).collect();
        let (address, bytes) = (values.as_ptr().expose_provenance(), size_of_val(&values[..]));
        Column::Numbers(Numbers { dtype, address, bytes, has_nulls, _values: Box::new(values) })
    }
    match data {
        Data::Unsigned(values) => numbers("int64", false, values, i64::from),
        Data::Signed(values) => numbers("int64", false, values, i64::from),
        Data::Single(values) => {
            numbers("float32", values.contains(&None), values, |value| value.unwrap_or(f32::NAN))
        }
        Data::Double(values) => {
            numbers("float64", values.contains(&None), values, |value| value.unwrap_or(f64::NAN))
        }
        Data::Text(values) => Column::Texts(values),
    }
}
