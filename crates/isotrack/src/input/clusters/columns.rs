//! Which columns of a table hold what, and the cluster that a row of them gives.

use anyhow::{Result, ensure};
use isokern_tpc::{Cluster, Geometry};

use super::alice::Alice;
use super::events::EventColumns;
use super::layout::{Layout, ROLES, Unit};
use crate::input::table::{Block, Column, Row, Table};
use crate::log::say;

const ADVICE: &str = "must have x, y, and z or time: name others with --column, as in --column x=pos_x";
/// Headings that probably stand for `hit_id`. uproot gives a data frame's index the last, whatever its name was.
const IDS: [&str; 4] = ["id", "hit", "cluster_id", "index"];
/// Those that probably stand for `charge`, as [`plain_name`] gives them.
const CHARGES: [&str; 13] = [
    "q",
    "qtot",
    "qtotal",
    "totq",
    "qsum",
    "qmax",
    "amp",
    "amplitude",
    "signal",
    "edep",
    "de",
    "energy",
    "eloss",
];

pub struct Columns {
    hit_id: Option<Column>,
    sector: Option<Column>,
    row: Option<Column>,
    /// x, y, and z or time, each with how many of its unit make a centimetre or a microsecond.
    position: [(Column, f64); 3],
    charge: Option<Column>,
    pub bz_kg: Option<Column>,
    pub events: EventColumns,
    alice: Option<Alice>,
    pub is_timed: bool,
    is_global: bool,
}

/// The headings by which a text's header line is known.
pub fn wanted(layout: &Layout) -> Vec<&str> {
    let headings = ROLES[..6].iter().map(|role| layout.mapped(role).unwrap_or(role));
    headings.filter(|heading| !heading.is_empty()).collect()
}

/// The column that the flags give a role, or else any with the `usual` heading.
pub fn find_named(table: &Table, layout: &Layout, role: &'static str, usual: &str) -> Result<Option<Column>> {
    match layout.mapped(role) {
        Some("") => Ok(None),
        Some(heading) => (table.column(role, heading)?.map(Some))
            .ok_or_else(|| table.lacks(heading, &format!("--column asks for that one as {role}"))),
        None => table.column(role, usual),
    }
}

/// A heading's letters and digits in lower case, without its unit, or the object that it is a member of.
pub fn plain_name(heading: &str) -> String {
    let name = heading.split(['[', '(']).next().unwrap_or_default().trim_end_matches(['.', ' ']);
    let member = name.rsplit('.').next().unwrap_or_default();
    member.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "")
}

fn warn_of_unused_charge(table: &Table, layout: &Layout) {
    let is_likely = |name: &str| {
        let is_listed =
            [Some(name), name.strip_prefix(['f', 'm'])].iter().flatten().any(|it| CHARGES.contains(it));
        is_listed || name.contains("charge") || name.contains("adc")
    };
    let mut free = table.headings().iter().map(|it| &it.text).filter(|heading| !layout.is_taken(heading));
    if let Some(heading) = free.find(|heading| is_likely(&plain_name(heading))) {
        let name = table.name();
        say!(
            "warning: {name} has no charge, so there is no dE/dx: if {heading} is that, give --column charge={heading}"
        );
    }
}

impl Columns {
    pub fn find(table: &Table, layout: &Layout) -> Result<Self> {
        let alice = Alice::find(table)?;
        let optional =
            |role| find_named(table, layout, role, if alice.is_some() { Alice::heading(role) } else { role });
        let length = |role| -> Result<_> {
            let column = optional(role)?.ok_or_else(|| table.lacks(role, ADVICE))?;
            Ok((column, scale(table, column, layout.length_unit)?))
        };
        let (x, y, sector, time) = (length("x")?, length("y")?, optional("sector")?, optional("time")?);
        let refuse = |cause| Err(table.error_in_header(cause));
        let depth = match time {
            None => length("z")?,
            Some(_) if optional("z")?.is_some() => {
                return refuse(
                    "there is both z, for a triggered event, and time, for continuous readout: \
                     keep one, as --column time= does",
                );
            }
            Some(_) if sector.is_none() => {
                return refuse("time needs a sector column, to tell the two sides apart");
            }
            Some(time) => (time, scale(table, time, layout.time_unit)?),
        };
        let hit_id = optional("hit_id")?;
        let unused_id = IDS.iter().find(|id| matches!(table.column("hit_id", id), Ok(Some(_))));
        if let Some(id) = unused_id.filter(|_| hit_id.is_none() && layout.mapped("hit_id").is_none()) {
            let name = table.name();
            say!("warning: {name} has no hit_id, so clusters are numbered from 0: try --column hit_id={id}");
        }
        let charge = optional("charge")?;
        if charge.is_none() && layout.mapped("charge").is_none() {
            warn_of_unused_charge(table, layout);
        }
        Ok(Self {
            hit_id,
            sector,
            row: optional("row")?,
            position: [x, y, depth],
            charge,
            bz_kg: optional("bz_kg")?,
            events: EventColumns::find(table, layout, table.entry_column("event", x.0), time.is_some())?,
            alice,
            is_timed: time.is_some(),
            is_global: layout.global || sector.is_none(),
        })
    }

    pub fn all(&self) -> Vec<Column> {
        let optional = [self.hit_id, self.sector, self.row, self.charge, self.bz_kg].into_iter().flatten();
        let events = self.events.keys.iter().chain(&self.events.doubtful).copied();
        let alice = self.alice.into_iter().flat_map(|alice| [alice.detector, alice.module]);
        self.position.iter().map(|&(column, _)| column).chain(optional).chain(events).chain(alice).collect()
    }

    pub fn has_ids(&self) -> bool {
        self.hit_id.is_some() || self.alice.is_some()
    }

    pub fn has_sectors(&self) -> bool {
        self.sector.is_some() || self.alice.is_some()
    }

    pub fn has_rows(&self) -> bool {
        self.row.is_some() || self.alice.is_some()
    }

    /// `None` for a cluster of another detector. An id or a pad row that the table lacks is 0.
    #[inline]
    pub fn cluster(&self, row: Row, geometry: &Geometry) -> Result<Option<Cluster>> {
        let whole = |column: Option<Column>| column.map(|column| row.whole::<u32>(column)).transpose();
        let (hit_id, sector, pad_row) = match self.alice.map(|alice| alice.address(row)).transpose()? {
            Some(None) => return Ok(None),
            Some(Some((sector, pad_row))) => (Some(row.place.index()), Some(sector), Some(pad_row)),
            None => (whole(self.hit_id)?, whole(self.sector)?, whole(self.row)?),
        };
        let [x, y, depth] = self.position.map(|(column, _)| column);
        let position = [row.real(x)?, row.real(y)?, row.real(depth)?];
        let charge = self.charge.map(|column| row.optional_real(column)).transpose()?.flatten();
        Ok(Some(self.assemble([hit_id, sector, pad_row], position, charge, geometry)))
    }

    /// The columns of counts and of reals that [`clusters`](Self::clusters) needs. ALICE's trees go row by row.
    pub fn of_blocks(&self) -> Option<[Vec<Column>; 2]> {
        let counts = [self.hit_id, self.sector, self.row].into_iter().flatten();
        let counts = counts.chain(self.events.keys.iter().chain(&self.events.doubtful).copied());
        let reals = self.position.iter().map(|&(column, _)| column).chain(self.charge).chain(self.bz_kg);
        self.alice.is_none().then(|| [counts.collect(), reals.collect()])
    }

    /// The cluster of each of a block's rows, unless a count is too large.
    pub fn clusters(&self, block: &Block, geometry: &Geometry) -> Option<impl Fn(usize) -> Cluster> {
        let address = [self.hit_id, self.sector, self.row].map(|column| column.map(|it| block.counts(it)));
        let bits = address.iter().flatten().flat_map(|counts| *counts).fold(0, |bits, count| bits | count);
        u32::try_from(bits).ok()?;
        let [x, y, depth] = self.position.map(|(column, _)| block.reals(column));
        let charges = self.charge.map(|column| block.reals(column));
        Some(move |row: usize| {
            let count = |counts: Option<&[u64]>| counts.map(|counts| counts[row] as u32);
            let address = [count(address[0]), count(address[1]), count(address[2])];
            self.assemble(address, [x[row], y[row], depth[row]], charges.map(|it| it[row]), geometry)
        })
    }

    /// From a `hit_id`, a sector and a pad row, and a position in the table's units.
    #[inline(always)]
    fn assemble(
        &self,
        [hit_id, sector, pad_row]: [Option<u32>; 3],
        position: [f64; 3],
        charge: Option<f64>,
        geometry: &Geometry,
    ) -> Cluster {
        let [x, y, depth] = [0, 1, 2].map(|axis| position[axis] / self.position[axis].1);
        let sector = sector.unwrap_or_else(|| geometry.sector_at([x, y, depth]));
        let [x, y] = if self.is_global { geometry.to_sector(sector, [x, y]) } else { [x, y] };
        let (hit_id, pad_row) = (hit_id.unwrap_or(0), pad_row.unwrap_or(0));
        let cluster = match self.is_timed {
            true => Cluster::at_time(hit_id, sector, pad_row, [x as f32, y as f32], depth),
            false => Cluster::new(hit_id, sector, pad_row, [x as f32, y as f32, depth as f32]),
        };
        charge.map_or(cluster, |charge| cluster.with_charge(charge as f32))
    }
}

/// How many of a column's unit make up the tracker's.
fn scale<U: Unit>(table: &Table, column: Column, flag: Option<U>) -> Result<f64> {
    let heading = table.heading(column);
    let own = heading.unit.as_ref().map(|unit| U::from_str(unit, true).ok());
    let (name, text) = (table.name(), &heading.text);
    ensure!(
        own != Some(None) || flag.is_some(),
        "{name}: the unit of \"{text}\" is not known: give {}",
        U::FLAG
    );
    if let (Some(Some(own)), Some(flag)) = (own, flag) {
        ensure!(own == flag, "{name}: \"{text}\" contradicts {} {}", U::FLAG, flag.symbol());
    }
    Ok(flag.or(own.flatten()).map_or(1.0, U::per_standard))
}
