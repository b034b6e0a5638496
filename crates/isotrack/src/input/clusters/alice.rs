//! The cluster trees of ALICE's open data, which hold the global positions of all its detectors' clusters.

use std::path::Path;

use anyhow::Result;

use crate::format::Format;
use crate::input::contents::binary_format;
use crate::input::table::{Column, Row, Table};

const TPC: u16 = 1;
const INNER_ROWS: u32 = 63;
const OUTER_ROWS: u32 = 96;
/// The rows of all inner chambers are numbered before those of the outer ones.
const ALL_INNER_ROWS: u32 = 36 * INNER_ROWS;
const ALL_ROWS: u32 = 36 * (INNER_ROWS + OUTER_ROWS);

#[derive(Clone, Copy)]
pub struct Alice {
    pub detector: Column,
    pub module: Column,
}

/// Whether a file is such a tree, and so has the geometry of Runs 1 and 2.
pub fn is_alice_tree(path: &Path, tree: Option<&str>) -> bool {
    binary_format(path) == Some(Format::Root)
        && Table::open(path, &[], tree).is_ok_and(|table| matches!(Alice::find(&table), Ok(Some(_))))
}

impl Alice {
    pub fn find(table: &Table) -> Result<Option<Self>> {
        let columns = table.column("fDetId", "fDetId")?.zip(table.column("fSubdetId", "fSubdetId")?);
        Ok(columns.filter(|_| !table.is_text()).map(|(detector, module)| Self { detector, module }))
    }

    pub fn heading(role: &str) -> &str {
        match role {
            "x" => "fV.fX",
            "y" => "fV.fY",
            "z" => "fV.fZ",
            _ => role,
        }
    }

    /// The sector and pad row, or `None` for a cluster of another detector.
    pub fn address(&self, row: Row) -> Result<Option<(u32, u32)>> {
        if row.whole::<u16>(self.detector)? != TPC {
            return Ok(None);
        }
        let module = row.whole::<u32>(self.module)? % ALL_ROWS;
        Ok(Some(match module.checked_sub(ALL_INNER_ROWS) {
            None => (module / INNER_ROWS, module % INNER_ROWS),
            Some(outer) => (outer / OUTER_ROWS, INNER_ROWS + outer % OUTER_ROWS),
        }))
    }
}
