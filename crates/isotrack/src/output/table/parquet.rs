//! Writes a table as Parquet. Whole numbers have 64 bits and a sign, as when pandas reads them from CSV.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer, get_typed_column_writer};
use parquet::data_type::{ByteArrayType, DataType, DoubleType, FloatType, Int64Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{WriterProperties, WriterPropertiesPtr};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::ColumnDescPtr;
use rayon::prelude::*;

use super::{Data, FORMAT_VERSION, Table};

/// So many values are converted at a time.
const BATCH_ROWS: usize = 1 << 14;
/// Each column of each row group can go to another thread.
const GROUP_ROWS: usize = 1 << 20;
/// So many groups are in memory at a time.
const WAVE_GROUPS: usize = 8;

pub fn write(table: &Table, file: &File) -> Result<()> {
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
    let (columns, properties) = (writer.schema_descr().columns().to_vec(), writer.properties().clone());
    let starts = Vec::from_iter((0..table.rows().max(1)).step_by(GROUP_ROWS));
    let encode_group = |&start: &usize| -> Result<Vec<_>> {
        let rows = start..table.rows().min(start + GROUP_ROWS);
        let each = columns.par_iter().zip(&table.columns);
        each.map(|(column, (_, data))| encode(column, &properties, data, rows.clone())).collect()
    };
    for wave in starts.chunks(WAVE_GROUPS) {
        for chunks in wave.par_iter().map(encode_group).collect::<Result<Vec<_>>>()? {
            let mut group = writer.next_row_group()?;
            chunks.into_iter().try_for_each(|(pages, about)| group.append_column(&pages, about))?;
            group.close()?;
        }
    }
    writer.close()?;
    Ok(())
}

/// The pages of one column of a row group.
fn encode(
    column: &ColumnDescPtr,
    properties: &WriterPropertiesPtr,
    data: &Data,
    rows: Range<usize>,
) -> Result<(Bytes, ColumnCloseResult)> {
    let mut pages = TrackedWrite::new(Vec::new());
    let column = get_column_writer(
        column.clone(),
        properties.clone(),
        Box::new(SerializedPageWriter::new(&mut pages)),
    );
    let about = match data {
        Data::Unsigned(values) => put::<Int64Type, _>(column, &values[rows], |it| Some(it.into())),
        Data::Signed(values) => put::<Int64Type, _>(column, &values[rows], |it| Some(it.into())),
        Data::Single(values) => put::<FloatType, _>(column, &values[rows], |it| it),
        Data::Double(values) => put::<DoubleType, _>(column, &values[rows], |it| it),
        Data::Text(values) => put::<ByteArrayType, _>(column, &values[rows], |it| Some(it.into())),
    }?;
    Ok((pages.into_inner()?.into(), about))
}

fn put<T: DataType, V: Copy>(
    column: ColumnWriter,
    values: &[V],
    convert: impl Fn(V) -> Option<T::T>,
) -> Result<ColumnCloseResult> {
    let mut column = get_typed_column_writer::<T>(column);
    let is_optional = column.get_descriptor().max_def_level() > 0;
    let (mut levels, mut present) = (Vec::new(), Vec::new());
    for batch in values.chunks(BATCH_ROWS) {
        levels.clear();
        present.clear();
        if is_optional {
            levels.extend(batch.iter().map(|&value| i16::from(convert(value).is_some())));
            present.extend(batch.iter().filter_map(|&value| convert(value)));
        } else {
            present.extend(batch.iter().map(|&value| convert(value).unwrap_or_default()));
        }
        column.write_batch(&present, is_optional.then_some(&levels), None)?;
    }
    Ok(column.close()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_of_several_groups_reads_back_whole() {
        let value = |row: usize| (!row.is_multiple_of(7)).then_some(row as f32);
        let table = |rows| Table::new("long", [("value", (0..rows).map(value).collect())]);
        let file = tempfile::NamedTempFile::new().unwrap();
        write(&table(GROUP_ROWS + 3), file.as_file()).unwrap();
        let read = crate::input::read_like(file.path(), &table(0)).unwrap();
        let Data::Single(values) = &read.columns[0].1 else { panic!("the type has changed") };
        assert!(values.iter().copied().eq((0..GROUP_ROWS + 3).map(value)));
    }
}
