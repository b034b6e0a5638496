//! An index of evenly spaced numbers, which pandas does not write as a column but only describes.

use std::ops::Range;

use anyhow::{Result, ensure};
use parquet::file::metadata::FileMetaData;
use serde::Deserialize;
use serde_json::Value;

use super::super::values::Data;

#[derive(Deserialize)]
pub struct RangeIndex {
    pub name: String,
    start: i64,
    stop: i64,
    step: i64,
}

impl RangeIndex {
    /// One without a name only counts the rows.
    pub fn find(metadata: &FileMetaData) -> Option<Self> {
        let entry = metadata.key_value_metadata()?.iter().find(|entry| entry.key == "pandas")?;
        let description: Value = serde_json::from_str(entry.value.as_ref()?).ok()?;
        Self::deserialize(description.get("index_columns")?.get(0)?).ok()
    }

    pub fn check_length(&self, rows: usize) -> Result<()> {
        let [start, stop, step] = [self.start, self.stop, self.step].map(i128::from);
        let length = (stop - start + step - step.signum()).checked_div(step).map(|length| length.max(0));
        ensure!(
            length == Some(rows as i128),
            "pandas stored {} as a range that does not fit the file's {rows} rows: write it as a column, with index=True",
            self.name
        );
        Ok(())
    }

    pub fn values(&self, rows: Range<usize>) -> Data {
        let value = |row| (i128::from(self.start) + row as i128 * i128::from(self.step)) as i64;
        Data::Signed(rows.map(value).collect())
    }
}
