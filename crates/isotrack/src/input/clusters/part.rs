//! What is gathered from one run of a table's rows.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use isokern_tpc::{Cluster, Geometry};

use super::columns::Columns;
use super::events::EventId;
use crate::input::table::{Place, Row};

/// The clusters that an event has in one run of rows.
#[derive(Default)]
pub struct Piece {
    pub clusters: Vec<Cluster>,
    pub places: Vec<Place>,
    /// The first two values that the column of the field has, with their rows.
    pub fields_kg: Vec<(Option<f32>, Place)>,
    /// For each cluster, a hash of its cell in each column that may tell events apart.
    pub doubtful: Vec<u64>,
    /// The clusters whose charge was negative, and has been left out.
    pub negative_charges: usize,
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
        let Some(mut cluster) = columns.cluster(row, geometry)? else { return Ok(()) };
        let piece = self.piece();
        // Subtracting a baseline can leave a small signal below zero.
        piece.negative_charges += usize::from(cluster.charge.take_if(|charge| *charge < 0.0).is_some());
        piece.clusters.push(cluster);
        piece.places.push(row.place);
        if let Some(column) = columns.bz_kg {
            let kg = row.optional_real(column)?.map(|kg| kg as f32);
            if piece.fields_kg.len() < 2 && piece.fields_kg.first().is_none_or(|&(first, _)| first != kg) {
                piece.fields_kg.push((kg, row.place));
            }
        }
        for &column in &columns.events.doubtful {
            let mut hasher = DefaultHasher::new();
            row.name(column).ok().hash(&mut hasher);
            piece.doubtful.push(hasher.finish());
        }
        Ok(())
    }
}
