//! What is gathered from one run of a table's rows.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::Result;
use isokern_tpc::{Cluster, Geometry};

use super::columns::Columns;
use super::events::{EventId, Mark, check_legible};
use super::plausibility::are_on_rows;
use super::sides::Sides;
use crate::input::table::{Block, Column, Place, Row};

/// The clusters that an event has in one run of rows.
#[derive(Default)]
pub struct Piece {
    pub clusters: Vec<Cluster>,
    pub places: Vec<Place>,
    /// The first two values that the column of the field has, with their rows.
    pub fields_kg: Vec<(Option<f32>, Place)>,
    /// For each cluster, its cell, as a count or a hash, in each column that may tell events apart.
    pub doubtful: Vec<u64>,
    /// The clusters whose charge was negative, and has been left out.
    pub negative_charges: usize,
    /// Empty for a frame, whose clusters have no z.
    pub sides: Sides,
    /// Whether any cluster is off the row that it names.
    pub has_strays: bool,
}

impl Piece {
    /// Looks at the clusters that have no place yet, while they are still in the cache.
    fn survey_new(&mut self, columns: &Columns, geometry: &Geometry) {
        let new = &self.clusters[self.places.len()..];
        self.has_strays = self.has_strays || !are_on_rows(new, geometry);
        if !columns.is_timed {
            new.iter().for_each(|cluster| self.sides.add(cluster, geometry));
        }
    }

    /// Subtracting a baseline can leave a small signal below zero.
    fn settle_charge(mut cluster: Cluster, negative_charges: &mut usize) -> Cluster {
        *negative_charges += usize::from(cluster.charge.take_if(|charge| *charge < 0.0).is_some());
        cluster
    }

    #[inline]
    fn note_field(&mut self, kg: Option<f64>, place: Place) {
        let kg = kg.map(|kg| kg as f32);
        if self.fields_kg.len() < 2 && self.fields_kg.first().is_none_or(|&(first, _)| first != kg) {
            self.fields_kg.push((kg, place));
        }
    }
}

#[derive(Default)]
pub struct Part {
    /// That of the last row's event, which most rows share with the row before.
    current: Option<(EventId, Piece)>,
    others: BTreeMap<EventId, Piece>,
    /// That of the last row, whose room the next one takes.
    id: EventId,
}

impl Part {
    pub fn events(&self) -> usize {
        self.others.len() + usize::from(self.current.is_some())
    }

    pub fn into_pieces(self) -> impl Iterator<Item = (EventId, Piece)> {
        self.others.into_iter().chain(self.current)
    }

    /// That of the last row's event.
    #[inline]
    fn piece(&mut self) -> &mut Piece {
        if let Some((id, piece)) = self.current.take_if(|(id, _)| *id != self.id) {
            self.others.insert(id, piece);
        }
        let Self { current, others, id } = self;
        &mut current
            .get_or_insert_with(|| others.remove_entry(id).unwrap_or_else(|| (id.clone(), Piece::default())))
            .1
    }

    pub fn add(&mut self, row: Row, columns: &Columns, geometry: &Geometry) -> Result<()> {
        columns.events.read_id(row, &mut self.id)?;
        let Some(cluster) = columns.cluster(row, geometry)? else { return Ok(()) };
        let piece = self.piece();
        piece.clusters.push(Piece::settle_charge(cluster, &mut piece.negative_charges));
        piece.survey_new(columns, geometry);
        piece.places.push(row.place);
        if let Some(column) = columns.bz_kg {
            piece.note_field(row.optional_real(column)?, row.place);
        }
        for &column in &columns.events.doubtful {
            piece.doubtful.push(fingerprint(row, column)?);
        }
        Ok(())
    }

    /// What [`add`](Self::add) would make of a block's rows.
    pub fn of_block(block: &Block, columns: &Columns, geometry: &Geometry) -> Option<Self> {
        let cluster = columns.clusters(block, geometry)?;
        let keys = Vec::from_iter(columns.events.keys.iter().map(|&column| block.counts(column)));
        let (mut part, mut start) = (Self::default(), 0);
        while start < block.places.len() {
            let is_same_event = |&row: &usize| keys.iter().all(|key| key[row] == key[start]);
            let rows = start..start + (start..block.places.len()).take_while(is_same_event).count();
            part.id.clear();
            part.id.extend(keys.iter().map(|key| Mark::Number(key[start], None)));
            start = rows.end;

            let piece = part.piece();
            let settled = |row| Piece::settle_charge(cluster(row), &mut piece.negative_charges);
            piece.clusters.extend(rows.clone().map(settled));
            piece.survey_new(columns, geometry);
            piece.places.extend(&block.places[rows.clone()]);
            if let Some(fields_kg) = columns.bz_kg.map(|column| block.reals(column)) {
                rows.clone().for_each(|row| piece.note_field(Some(fields_kg[row]), block.places[row]));
            }
            for row in rows {
                piece
                    .doubtful
                    .extend(columns.events.doubtful.iter().map(|&column| block.counts(column)[row]));
            }
        }
        Some(part)
    }
}

fn fingerprint(row: Row, column: Column) -> Result<u64> {
    if let Some(count) = row.plain_count(column) {
        return Ok(count);
    }
    let name = row.name(column).ok();
    name.as_deref().map_or(Ok(()), check_legible)?;
    Ok(BuildHasherDefault::<DefaultHasher>::default().hash_one(name))
}
