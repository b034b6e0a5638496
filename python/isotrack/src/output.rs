//! The tracker's tables as Python gets them.

use isotrack::{Data, EventTables};
use pyo3::prelude::*;

/// Its name if there are several, and the named columns of each named table.
pub type Event = (Option<String>, Vec<(&'static str, Vec<(&'static str, Column)>)>);

#[derive(IntoPyObject)]
pub enum Column {
    /// With the name of their type in NumPy. NaN stands for null.
    Numbers(&'static str, Vec<u8>),
    #[pyo3(transparent)]
    Texts(Vec<&'static str>),
}

pub fn event(EventTables { name, tables }: EventTables) -> Event {
    let columns =
        |columns: Vec<(_, Data)>| columns.into_iter().map(|(name, data)| (name, column(data))).collect();
    (name, tables.into_iter().map(|table| (table.name, columns(table.columns))).collect())
}

fn column(data: Data) -> Column {
    fn numbers<T, const N: usize>(
        dtype: &'static str,
        values: Vec<T>,
        bytes: impl Fn(T) -> [u8; N],
    ) -> Column {
        Column::Numbers(dtype, values.into_iter().map(bytes).collect::<Vec<_>>().into_flattened())
    }
    match data {
        Data::Unsigned(values) => numbers("uint32", values, u32::to_ne_bytes),
        Data::Signed(values) => numbers("int32", values, i32::to_ne_bytes),
        Data::Single(values) => numbers("float32", values, |value| value.unwrap_or(f32::NAN).to_ne_bytes()),
        Data::Double(values) => numbers("float64", values, |value| value.unwrap_or(f64::NAN).to_ne_bytes()),
        Data::Text(values) => Column::Texts(values),
    }
}
