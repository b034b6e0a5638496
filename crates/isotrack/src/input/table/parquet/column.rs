//! Reads one column of a Parquet file.

use anyhow::{Context, Result, bail, ensure};
use parquet::basic::{Compression, ConvertedType, SortOrder, Type};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type, Int64Type,
};
use parquet::file::reader::FileReader;
use parquet::schema::types::ColumnDescPtr;

use super::super::Column;
use super::super::memory::{check_room, collect, with_capacity};
use super::super::values::{Data, Stored, Values, check_rows};
use super::schema::Leaf;
use super::{DAMAGED, Reader};
use crate::guard::guarded;

/// More than a string takes beside its letters.
const STRING_BYTES: usize = 32;

pub fn load(reader: &Reader, Column { index, name }: Column, leaf: &Leaf) -> Result<Stored> {
    let column = reader.metadata().file_metadata().schema_descr().column(index);
    ensure!(column.max_rep_level() <= 1, "{name} holds lists of lists: write one list for each event");
    let mut source = Source { reader, index, column: column.clone(), leaf, slots: 0, largest_chunk_bytes: 0 };
    for group in reader.metadata().row_groups() {
        let chunk = group.columns().get(index).context(DAMAGED)?;
        ensure!(chunk.compression() != Compression::LZO, "{name} is compressed with LZO: write it with zstd");
        source.slots = source.slots.saturating_add(chunk.num_values() as usize);
        source.largest_chunk_bytes = source.largest_chunk_bytes.max(chunk.uncompressed_size() as usize);
    }
    check_rows(source.slots as u64)?;

    let is_unsigned = column.sort_order() == SortOrder::UNSIGNED;
    let is_decimal = column.converted_type() == ConvertedType::DECIMAL;
    let divisor = 10_f64.powi(column.type_scale());
    let decimal = |bytes: &[u8]| big_endian(bytes) as f64 / divisor;
    match column.physical_type() {
        Type::BOOLEAN => source.read::<BoolType, _>(Data::Signed, i64::from),
        Type::INT32 if is_decimal => source.read::<Int32Type, _>(Data::Real, |it| f64::from(it) / divisor),
        Type::INT32 if is_unsigned => source.read::<Int32Type, _>(Data::Signed, |it| (it as u32).into()),
        Type::INT32 => source.read::<Int32Type, _>(Data::Signed, i64::from),
        Type::INT64 if is_decimal => source.read::<Int64Type, _>(Data::Real, |it| it as f64 / divisor),
        Type::INT64 if is_unsigned => source.read::<Int64Type, _>(Data::Unsigned, |it| it as u64),
        Type::INT64 => source.read::<Int64Type, _>(Data::Signed, |it| it),
        Type::FLOAT => source.read::<FloatType, _>(Data::Real, f64::from),
        Type::DOUBLE => source.read::<DoubleType, _>(Data::Real, |it| it),
        Type::FIXED_LEN_BYTE_ARRAY if is_decimal && column.type_length() <= size_of::<i128>() as i32 => {
            source.read::<FixedLenByteArrayType, _>(Data::Real, |it| decimal(it.data()))
        }
        Type::BYTE_ARRAY if !is_decimal => source.read_text(),
        other => bail!("{name} has the type {other}: write it as integers, or as floats of 32 or 64 bits"),
    }
}

/// A whole number in two's complement.
fn big_endian(bytes: &[u8]) -> i128 {
    let sign = bytes.first().map_or(0, |&first| i128::from(first.cast_signed() >> 7));
    bytes.iter().fold(sign, |sum, &byte| sum << 8 | i128::from(byte))
}

struct Source<'a> {
    reader: &'a Reader,
    index: usize,
    column: ColumnDescPtr,
    leaf: &'a Leaf,
    /// Its values, nulls and empty lists.
    slots: usize,
    largest_chunk_bytes: usize,
}

/// Only values that are not null are stored. The levels of each slot tell where they belong.
struct Raw<T> {
    values: Vec<T>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

impl Source<'_> {
    fn read<T: DataType, V>(&self, wrap: fn(Vec<V>) -> Data, convert: impl Fn(T::T) -> V) -> Result<Stored> {
        self.arrange(self.read_raw::<T>()?, wrap, convert)
    }

    fn read_text(&self) -> Result<Stored> {
        let raw = self.read_raw::<ByteArrayType>()?;
        // A dictionary lets many rows share one long string, which each now gets a copy of.
        check_room(raw.values.iter().map(|text| text.len() + STRING_BYTES + size_of::<String>()).sum())?;
        self.arrange(raw, Data::Text, |text| String::from_utf8_lossy(text.data()).into())
    }

    fn read_raw<T: DataType>(&self) -> Result<Raw<T::T>> {
        let levels = |max_level| with_capacity(if max_level > 0 { self.slots } else { 0 });
        let mut raw = Raw {
            values: with_capacity(self.slots)?,
            definitions: levels(self.column.max_def_level())?,
            repetitions: levels(self.column.max_rep_level())?,
        };
        // The library holds a page packed and unpacked, and a page may be a whole chunk.
        check_room(self.largest_chunk_bytes.saturating_mul(2))?;
        let mut read_group = |group: usize| -> Result<()> {
            let group = self.reader.get_row_group(group)?;
            let rows = group.metadata().num_rows() as usize;
            let mut column = get_typed_column_reader::<T>(group.get_column_reader(self.index)?);
            let Raw { values, definitions, repetitions } = &mut raw;
            let (found, ..) = column.read_records(rows, Some(definitions), Some(repetitions), values)?;
            ensure!(found == rows, "a column has {found} of its {rows} values");
            Ok(())
        };
        guarded(|| (0..self.reader.num_row_groups()).try_for_each(&mut read_group)).context(DAMAGED)?;
        Ok(raw)
    }

    fn arrange<T, V>(
        &self,
        raw: Raw<T>,
        wrap: fn(Vec<V>) -> Data,
        convert: impl Fn(T) -> V,
    ) -> Result<Stored> {
        let Raw { values, definitions, repetitions } = raw;
        let is_item = |level: &i16| *level >= self.leaf.item_level.unwrap_or(0);
        let mut lengths = with_capacity(repetitions.iter().filter(|&&level| level == 0).count())?;
        for (&repetition, definition) in repetitions.iter().zip(&definitions) {
            if repetition == 0 {
                lengths.push(0);
            }
            *lengths.last_mut().context(DAMAGED)? += usize::from(is_item(definition));
        }

        let items = definitions.iter().copied().filter(is_item);
        let item_count = items.clone().count();
        let mut stored = 0..;
        let index_of = |level| if level == self.column.max_def_level() { stored.next() } else { None };
        let indices = items.map(index_of).map(|index| index.unwrap_or(u32::MAX));
        let indices = (item_count > values.len()).then(|| collect(item_count, indices)).transpose()?;
        let data = wrap(collect(values.len(), values.into_iter().map(convert))?);
        Ok(Stored { values: Values { data, indices }, lengths: self.leaf.item_level.map(|_| lengths) })
    }
}
