//! A table in Parquet.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail, ensure};
use parquet::basic::{Compression, ConvertedType, SortOrder, Type};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, FloatType, Int32Type, Int64Type};
use parquet::file::reader::{FileReader, SerializedFileReader};
use rayon::prelude::*;

use super::values::{Data, Loaded, Values, check_rows};
use super::{Column, Heading};
use crate::guard::guarded;
use crate::input::contents::OnDisk;

const DAMAGED: &str = "the Parquet data are damaged";

pub struct Parquet(OnDisk);

type Reader = SerializedFileReader<File>;

impl Parquet {
    pub fn open(file: OnDisk) -> Result<(Self, Vec<Heading>)> {
        let (mut source, mut end) = (File::open(&file.path)?, [0; 4]);
        source.seek(SeekFrom::End(-4)).and_then(|_| source.read_exact(&mut end))?;
        ensure!(&end == b"PAR1", "the file is truncated: it lacks Parquet's footer");
        let table = Self(file);
        let reader = table.reader()?;
        let groups = reader.metadata().row_groups().iter();
        check_rows(groups.fold(0, |rows, group| u64::saturating_add(rows, group.num_rows() as u64)))?;
        let columns = reader.metadata().file_metadata().schema_descr().columns().iter();
        Ok((table, columns.map(|column| Heading::new(&heading_of(column))).collect()))
    }

    /// Each thread needs its own, as clones of a file share their position.
    fn reader(&self) -> Result<Reader> {
        let file = File::open(&self.0.path)?;
        guarded(|| Ok(Reader::new(file)?)).context(DAMAGED)
    }

    pub fn load(&self, columns: &[Column]) -> Result<Loaded> {
        let all: Vec<_> = columns.par_iter().map(|&column| load_column(&self.reader()?, column)).collect();
        let mut loaded = Loaded::default();
        columns.iter().zip(all).try_for_each(|(column, values)| loaded.insert(column.index, values?))?;
        Ok(loaded)
    }
}

/// A list goes by its own name, and not by that of its elements.
fn heading_of(column: &parquet::schema::types::ColumnDescPtr) -> String {
    if column.max_rep_level() > 0 { column.path().parts()[0].clone() } else { column.path().string() }
}

fn load_column(reader: &Reader, Column { index, name }: Column) -> Result<Values> {
    let column = reader.metadata().file_metadata().schema_descr().column(index);
    ensure!(
        column.max_rep_level() == 0,
        "{name} holds lists: write a row for each cluster, and an event column"
    );
    ensure!(column.converted_type() != ConvertedType::DECIMAL, "{name} holds decimals: write it as floats");
    for group in reader.metadata().row_groups() {
        let codec = group.columns().get(index).context(DAMAGED)?.compression();
        ensure!(
            matches!(
                codec,
                Compression::UNCOMPRESSED | Compression::SNAPPY | Compression::GZIP(_) | Compression::ZSTD(_)
            ),
            "{name} is compressed with {codec}: write it with snappy, gzip or zstd"
        );
    }
    let is_unsigned = column.sort_order() == SortOrder::UNSIGNED;
    match column.physical_type() {
        Type::BOOLEAN => read::<BoolType, _>(reader, index, Data::Signed, i64::from),
        Type::INT32 if is_unsigned => {
            read::<Int32Type, _>(reader, index, Data::Signed, |it| (it as u32).into())
        }
        Type::INT32 => read::<Int32Type, _>(reader, index, Data::Signed, i64::from),
        Type::INT64 if is_unsigned => read::<Int64Type, _>(reader, index, Data::Unsigned, |it| it as u64),
        Type::INT64 => read::<Int64Type, _>(reader, index, Data::Signed, |it| it),
        Type::FLOAT => read::<FloatType, _>(reader, index, Data::Real, f64::from),
        Type::DOUBLE => read::<DoubleType, _>(reader, index, Data::Real, |it| it),
        Type::BYTE_ARRAY => read::<ByteArrayType, _>(reader, index, Data::Text, |it| {
            String::from_utf8_lossy(it.data()).into()
        }),
        other => bail!("{name} has the type {other}: write it as integers, or as floats of 32 or 64 bits"),
    }
}

fn read<T: DataType, V>(
    reader: &Reader,
    index: usize,
    wrap: fn(Vec<V>) -> Data,
    convert: fn(T::T) -> V,
) -> Result<Values> {
    let (mut values, mut levels) = (Vec::new(), Vec::new());
    let mut read_group = |group: usize| -> Result<()> {
        let group = reader.get_row_group(group)?;
        let rows = group.metadata().num_rows() as usize;
        let mut column = get_typed_column_reader::<T>(group.get_column_reader(index)?);
        let (found, ..) = column.read_records(rows, Some(&mut levels), None, &mut values)?;
        ensure!(found == rows, "a column has {found} of its {rows} values");
        Ok(())
    };
    guarded(|| (0..reader.num_row_groups()).try_for_each(&mut read_group)).context(DAMAGED)?;

    // Only values that are not null are stored, and they have the highest level.
    let present = reader.metadata().file_metadata().schema_descr().column(index).max_def_level();
    let mut stored = 0..;
    let index_of = |&level: &i16| if level == present { stored.next().unwrap_or(u32::MAX) } else { u32::MAX };
    let indices = (levels.len() > values.len()).then(|| levels.iter().map(index_of).collect());
    Ok(Values { data: wrap(values.into_iter().map(convert).collect()), indices })
}
