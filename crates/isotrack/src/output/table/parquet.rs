//! Writes a table as Parquet. Whole numbers have 64 bits and a sign, as when pandas reads them from CSV.

use std::fs::File;
use std::sync::Arc;

use anyhow::{Context, Result};
use parquet::basic::Compression;
use parquet::data_type::{ByteArrayType, DataType, DoubleType, FloatType, Int64Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;

use super::{Data, FORMAT_VERSION, Table};

/// So many values are converted at a time.
const BATCH_ROWS: usize = 1 << 14;

pub fn write(table: &Table, file: &mut File) -> Result<()> {
    let fields = String::from_iter(table.columns.iter().map(|(name, data)| match data {
        Data::Unsigned(_) | Data::Signed(_) => format!("required int64 {name};"),
        Data::Single(_) => format!("optional float {name};"),
        Data::Double(_) => format!("optional double {name};"),
        Data::Text(_) => format!("required binary {name} (STRING);"),
    }));
    let schema = parse_message_type(&format!("message {} {{{fields}}}", table.name))?;
    let version = KeyValue::new("isotrack.format_version".into(), FORMAT_VERSION.to_string());
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false)
        .set_key_value_metadata(Some(vec![version]));
    let mut writer = SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties.build()))?;
    let mut group = writer.next_row_group()?;
    for (_, data) in &table.columns {
        let column = group.next_column()?.context("the schema lacks a column")?;
        match data {
            Data::Unsigned(values) => put::<Int64Type, _>(column, values, |it| Some(it.into())),
            Data::Signed(values) => put::<Int64Type, _>(column, values, |it| Some(it.into())),
            Data::Single(values) => put::<FloatType, _>(column, values, |it| it),
            Data::Double(values) => put::<DoubleType, _>(column, values, |it| it),
            Data::Text(values) => put::<ByteArrayType, _>(column, values, |it| Some(it.into())),
        }?;
    }
    group.close()?;
    writer.close()?;
    Ok(())
}

fn put<T: DataType, V: Copy>(
    mut column: SerializedColumnWriter,
    values: &[V],
    convert: impl Fn(V) -> Option<T::T>,
) -> Result<()> {
    let (mut levels, mut present) = (Vec::new(), Vec::new());
    for batch in values.chunks(BATCH_ROWS) {
        levels.clear();
        levels.extend(batch.iter().map(|&value| i16::from(convert(value).is_some())));
        present.clear();
        present.extend(batch.iter().filter_map(|&value| convert(value)));
        column.typed::<T>().write_batch(&present, Some(&levels), None)?;
    }
    Ok(column.close()?)
}
