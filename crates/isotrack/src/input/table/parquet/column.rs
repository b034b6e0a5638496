//! Reads one column of a Parquet file, some records at a time.

use anyhow::{Context, Result, bail, ensure};
use parquet::basic::{Compression, ConvertedType, SortOrder, Type};
use parquet::column::reader::{ColumnReaderImpl, get_typed_column_reader};
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type,
    Int64Type,
};
use parquet::file::reader::FileReader;
use parquet::schema::types::ColumnDescPtr;

use super::super::Column;
use super::super::memory::{check_room, collect, with_capacity};
use super::super::values::{Data, Stored, Values, check_rows};
use super::schema::Leaf;
use super::{Cursor, DAMAGED, Reader};
use crate::guard::guarded;

/// More than a string takes beside its letters.
const STRING_BYTES: usize = 32;

pub fn open(reader: Reader, Column { index, name }: Column, leaf: &Leaf) -> Result<Cursor<'_>> {
    let column = reader.metadata().file_metadata().schema_descr().column(index);
    ensure!(column.max_rep_level() <= 1, "{name} holds lists of lists: write one list for each event");
    let (mut slots, mut largest_chunk_bytes) = (0usize, 0);
    for group in reader.metadata().row_groups() {
        let chunk = group.columns().get(index).context(DAMAGED)?;
        ensure!(chunk.compression() != Compression::LZO, "{name} is compressed with LZO: write it with zstd");
        slots = slots.saturating_add(chunk.num_values() as usize);
        largest_chunk_bytes = largest_chunk_bytes.max(chunk.uncompressed_size() as usize);
    }
    check_rows(slots as u64)?;
    // The library holds a page packed and unpacked, and a page may be a whole chunk.
    check_room(largest_chunk_bytes.saturating_mul(2))?;

    let source = Source { reader, index, column: column.clone(), leaf, slots, next_group: 0 };
    let is_unsigned = column.sort_order() == SortOrder::UNSIGNED;
    let is_decimal = column.converted_type() == ConvertedType::DECIMAL;
    let divisor = 10_f64.powi(column.type_scale());
    Ok(match column.physical_type() {
        Type::BOOLEAN => source.numbers::<BoolType, _>(Data::Signed, i64::from),
        Type::INT32 if is_decimal => {
            source.numbers::<Int32Type, _>(Data::Real, move |it| f64::from(it) / divisor)
        }
        Type::INT32 if is_unsigned => source.numbers::<Int32Type, _>(Data::Signed, |it| (it as u32).into()),
        Type::INT32 => source.numbers::<Int32Type, _>(Data::Signed, i64::from),
        Type::INT64 if is_decimal => {
            source.numbers::<Int64Type, _>(Data::Real, move |it| it as f64 / divisor)
        }
        Type::INT64 if is_unsigned => source.numbers::<Int64Type, _>(Data::Unsigned, |it| it as u64),
        Type::INT64 => source.cursor::<Int64Type>(|values| Ok(Data::Signed(values))),
        Type::FLOAT => source.numbers::<FloatType, _>(Data::Real, f64::from),
        Type::DOUBLE => source.cursor::<DoubleType>(|values| Ok(Data::Real(values))),
        Type::FIXED_LEN_BYTE_ARRAY if is_decimal && column.type_length() <= size_of::<i128>() as i32 => {
            source.numbers::<FixedLenByteArrayType, _>(Data::Real, move |it| {
                big_endian(it.data()) as f64 / divisor
            })
        }
        Type::BYTE_ARRAY if !is_decimal => source.cursor::<ByteArrayType>(texts),
        other => bail!("{name} has the type {other}: write it as integers, or as floats of 32 or 64 bits"),
    })
}

/// A whole number in two's complement.
fn big_endian(bytes: &[u8]) -> i128 {
    let sign = bytes.first().map_or(0, |&first| i128::from(first.cast_signed() >> 7));
    bytes.iter().fold(sign, |sum, &byte| sum << 8 | i128::from(byte))
}

fn texts(values: Vec<ByteArray>) -> Result<Data> {
    // A dictionary lets many rows share one long string, which each now gets a copy of.
    check_room(values.iter().map(|text| text.len() + STRING_BYTES + size_of::<String>()).sum())?;
    Ok(Data::Text(values.iter().map(|text| String::from_utf8_lossy(text.data()).into()).collect()))
}

struct Source<'a> {
    reader: Reader,
    index: usize,
    column: ColumnDescPtr,
    leaf: &'a Leaf,
    /// Its values, nulls and empty lists that are still to be read.
    slots: usize,
    next_group: usize,
}

/// The reader of a row group, and the records that it has left.
type Group<T> = (ColumnReaderImpl<T>, usize);

/// Only values that are not null are stored. The levels of each slot tell where they belong.
struct Raw<T> {
    values: Vec<T>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

impl<'a> Source<'a> {
    fn numbers<T: DataType, V: 'a>(
        self,
        wrap: fn(Vec<V>) -> Data,
        convert: impl Fn(T::T) -> V + Send + 'a,
    ) -> Cursor<'a> {
        self.cursor::<T>(move |values| Ok(wrap(collect(values.len(), values.into_iter().map(&convert))?)))
    }

    fn cursor<T: DataType>(mut self, convert: impl Fn(Vec<T::T>) -> Result<Data> + Send + 'a) -> Cursor<'a> {
        let mut group = None;
        Box::new(move |records| {
            let Raw { values, definitions, repetitions } = self.read::<T>(&mut group, records.len())?;
            let (indices, lengths) =
                (self.indices(&definitions, values.len())?, self.lengths(&definitions, &repetitions)?);
            Ok(Stored { values: Values { data: convert(values)?, indices }, lengths })
        })
    }

    fn read<T: DataType>(&mut self, group: &mut Option<Group<T>>, mut records: usize) -> Result<Raw<T::T>> {
        let slots = if self.column.max_rep_level() > 0 { self.slots } else { records };
        let levels = |max_level| with_capacity(if max_level > 0 { slots } else { 0 });
        let mut raw = Raw {
            values: with_capacity(slots)?,
            definitions: levels(self.column.max_def_level())?,
            repetitions: levels(self.column.max_rep_level())?,
        };
        let read = || {
            while records > 0 {
                let Some((column, left)) = group.as_mut().filter(|(_, left)| *left > 0) else {
                    let next = self.reader.get_row_group(self.next_group)?;
                    let column = get_typed_column_reader::<T>(next.get_column_reader(self.index)?);
                    *group = Some((column, next.metadata().num_rows() as usize));
                    self.next_group += 1;
                    continue;
                };
                let (wanted, Raw { values, definitions, repetitions }) = (records.min(*left), &mut raw);
                let (found, _, slots) =
                    column.read_records(wanted, Some(definitions), Some(repetitions), values)?;
                ensure!(found == wanted, "a column lacks {} of its values", *left - found);
                self.slots = self.slots.saturating_sub(slots);
                *left -= wanted;
                records -= wanted;
            }
            Ok(())
        };
        guarded(read).context(DAMAGED)?;
        Ok(raw)
    }

    fn is_item(&self, level: i16) -> bool {
        level >= self.leaf.item_level.unwrap_or(0)
    }

    /// Of each record's list, if they have lists.
    fn lengths(&self, definitions: &[i16], repetitions: &[i16]) -> Result<Option<Vec<usize>>> {
        let mut lengths = with_capacity(repetitions.iter().filter(|&&level| level == 0).count())?;
        for (&repetition, &definition) in repetitions.iter().zip(definitions) {
            if repetition == 0 {
                lengths.push(0);
            }
            *lengths.last_mut().context(DAMAGED)? += usize::from(self.is_item(definition));
        }
        Ok(self.leaf.item_level.map(|_| lengths))
    }

    /// As [`Values::indices`], for so many stored values.
    fn indices(&self, definitions: &[i16], values: usize) -> Result<Option<Vec<u32>>> {
        if definitions.len() <= values {
            return Ok(None);
        }
        let items = definitions.iter().copied().filter(|&level| self.is_item(level));
        let (count, mut stored) = (items.clone().count(), 0..);
        let index_of = |level| if level == self.column.max_def_level() { stored.next() } else { None };
        let indices = items.map(index_of).map(|index| index.unwrap_or(u32::MAX));
        Ok((count > values).then(|| collect(count, indices)).transpose()?)
    }
}
