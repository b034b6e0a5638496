//! The way of a batch's results to the host, and into the tracks of each event.

use isokern::prelude::Stream;
use isokern_chain::{Array, Lane, Result};

use super::data::Counts;
use super::fit::{Legs, Packed};
use super::room::Room;
use super::{Batch, Found, rank};
use crate::detector::Shape;
use crate::fit::attach::{FITTED, IN_TUBE, ON_ARC, unpack_claim};
use crate::fit::output::Fitted;
use crate::fit::residuals::{Sides, settle};
use crate::frame::Rank;
use crate::looper::Leg;
use crate::{Label, Role, Track, Tracks};

/// An event's tracks and, for a piece of a frame, what is needed to join them to the other pieces'.
#[derive(Default)]
pub struct Output {
    pub tracks: Tracks,
    /// The times of each track's first and last cluster.
    pub spans_us: Vec<[f32; 2]>,
    pub ranks: Vec<Rank>,
}

pub async fn download(
    lane: &Lane<'_>,
    batch: &Batch<'_>,
    found: &Found<'_>,
    counts: Counts,
    room: Room,
    (packed, legs, claims): (&Packed<'_>, &Legs<'_>, &Option<Array<'_, u64>>),
) -> Result<Vec<Output>> {
    let fitted = packed.tracks.slice(..counts.tracks)?;
    let legs = legs.legs.slice(..counts.tracks)?;
    let hit_ids = packed.hit_ids.slice(..counts.track_hits)?;
    let residuals = packed.residuals.as_ref().map(|all| all.slice(..counts.track_hits)).transpose()?;
    let hits = batch.clusters(&(0..batch.sectors()));
    let claims = claims.as_ref().map(|claims| claims.slice(hits.clone())).transpose()?;
    let ids = found.hits.ids.slice(hits)?;

    if let Some(piece) = batch.cut_piece() {
        // The lane would keep what it stages until the whole frame is done.
        let stream: &Stream = lane;
        let fitted = stream.download(fitted)?;
        let ids = stream.download(ids)?;
        let mut outputs =
            share_out(batch, room, &fitted, &stream.download(legs)?, &stream.download(hit_ids)?);
        if let Some(residuals) = residuals {
            add_residuals(&mut outputs, &stream.download(residuals)?);
        }
        if let Some(claims) = claims {
            add_labels(batch, &mut outputs, &stream.download(claims)?, &ids);
        }
        outputs[0].spans_us = fitted.iter().map(|track| span_us(track, &batch.conditions.shape)).collect();
        outputs[0].ranks = rank::of_tracks(stream, piece, found, &fitted, &ids)?;
        return Ok(outputs);
    }

    let mut fitted = lane.download(fitted)?;
    let mut legs = lane.download(legs)?;
    let mut hit_ids = lane.download(hit_ids)?;
    let mut outputs =
        share_out(batch, room, &fitted.read().await?, &legs.read().await?, &hit_ids.read().await?);
    if let Some(residuals) = residuals {
        add_residuals(&mut outputs, &lane.download(residuals)?.read().await?);
    }
    if let Some(claims) = claims {
        let mut claims = lane.download(claims)?;
        let mut ids = lane.download(ids)?;
        add_labels(batch, &mut outputs, &claims.read().await?, &ids.read().await?);
    }
    Ok(outputs)
}

fn add_residuals(outputs: &mut [Output], residuals: &[[Sides; 2]]) {
    let mut all = residuals.iter().copied().map(settle);
    for Output { tracks, .. } in outputs {
        tracks.residuals = all.by_ref().take(tracks.hit_ids.len()).collect();
    }
}

fn add_labels(batch: &Batch, outputs: &mut [Output], claims: &[u64], ids: &[u32]) {
    let mut first_track = 0;
    for (event, Output { tracks, .. }) in outputs.iter_mut().enumerate() {
        let own = batch.event(event);
        tracks.labels.extend(own.filter_map(|hit| label(ids[hit], claims[hit], first_track)));
        tracks.settle_labels();
        first_track += tracks.len();
    }
}

fn label(hit_id: u32, claim: u64, first_track: usize) -> Option<Label> {
    let (role, track) = unpack_claim(claim);
    let (_, role) = [(FITTED, Role::Fitted), (IN_TUBE, Role::Attached), (ON_ARC, Role::Arc)]
        .into_iter()
        .find(|it| it.0 == role)?;
    Some(Label { hit_id, track: (track - first_track) as u32, role })
}

/// The batch's tracks are ordered by event.
fn share_out(
    batch: &Batch,
    mut room: Room,
    fitted: &[Fitted],
    legs: &[Leg],
    mut hit_ids: &[u32],
) -> Vec<Output> {
    let start_of = |event| fitted.partition_point(|it| it.position.sector.event() < event);
    let of_event = |event| {
        let own = start_of(event)..start_of(event + 1);
        let track = |index: usize| {
            let (leg, first) = (
                Leg { first: legs[index].first - own.start as u32, ..legs[index] },
                &fitted[legs[index].first as usize],
            );
            Track::new(&fitted[index], leg, first, batch.geometry, &batch.conditions, batch.usual_us)
        };
        let is_last = own.end == fitted.len();
        let hits = if is_last {
            hit_ids.len()
        } else {
            fitted[own.clone()].iter().map(|it| it.clusters as usize).sum()
        };
        let own_ids = hit_ids.split_off(..hits).expect("the tracks have these clusters");
        let (tracks, hit_ids) = room.fill(own.clone(), track, own_ids);
        Output {
            tracks: Tracks { tracks, hit_ids, is_frame: batch.conditions.is_continuous, ..Tracks::default() },
            ..Output::default()
        }
    };
    (0..batch.events() as u32).map(of_event).collect()
}

fn span_us(fitted: &Fitted, shape: &Shape) -> [f32; 2] {
    let [inner, outer] =
        [fitted.position, fitted.outer].map(|end| shape.arrival(end.sector, end.apparent_z()));
    let at_electrode = (shape.drift_cm + fitted.position.delay) * shape.us_per_cm;
    let crosses = fitted.position.sector.side() != fitted.outer.sector.side();
    [inner.min(outer), if crosses { at_electrode } else { inner.max(outer) }]
}
