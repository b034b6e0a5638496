//! Reads a table back as `isotrack` wrote it.

use std::path::Path;

use anyhow::{Context, Result};

use super::{Column, Row, Table};
use crate::output::{self, Data, ROLES};

/// The columns that `blank` has, with their types. Its only texts can be roles.
pub fn read_like(path: &Path, blank: &output::Table) -> Result<output::Table> {
    let names = Vec::from_iter(blank.columns.iter().map(|column| column.0));
    let table = Table::open(path, &names, None)?;
    let find = |&name: &&'static str| {
        table.column(name, name)?.ok_or_else(|| table.lacks(name, "must be as it was written"))
    };
    let columns = names.iter().map(find).collect::<Result<Vec<_>>>()?;
    let parts = table.fold(&columns, None, |part: &mut Option<output::Table>, row| {
        let own = &mut part.get_or_insert_with(|| blank.clone()).columns;
        own.iter_mut().zip(&columns).try_for_each(|((_, data), &column)| push(data, row, column))
    })?;
    let mut whole = blank.clone();
    whole.join(&Vec::from_iter(parts.iter().flatten().map(|part| (part, 0..part.rows()))));
    Ok(whole)
}

fn push(data: &mut Data, row: Row, column: Column) -> Result<()> {
    match data {
        Data::Unsigned(values) => values.push(row.whole(column)?),
        Data::Signed(values) => values.push(row.real(column)? as i32),
        Data::Single(values) => values.push(row.optional_real(column)?.map(|it| it as f32)),
        Data::Double(values) => values.push(row.optional_real(column)?),
        Data::Text(values) => {
            let name = row.name(column)?;
            values.push(ROLES.into_iter().find(|role| *role == name).context("the role is not known")?);
        }
    }
    Ok(())
}
