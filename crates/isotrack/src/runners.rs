//! A runner for events that may each have another field.

use anyhow::Result;
use isokern::Device;
use isokern_chain::{Config, Runner};
use isokern_tpc::{Geometry, Tracker};

use crate::options::Choices;

/// Keeps that of the latest event, with its field.
#[derive(Default)]
pub struct LatestRunner(Option<(f32, Runner<Tracker>)>);

impl LatestRunner {
    /// All but the field must be the same in each call.
    pub fn in_field(
        &mut self,
        bz_kg: f32,
        geometry: &Geometry,
        choices: &Choices,
        devices: &[Device],
    ) -> Result<&mut Runner<Tracker>> {
        let kept = match self.0.take().filter(|(own, _)| *own == bz_kg) {
            Some(kept) => kept,
            None => (bz_kg, Runner::on_devices(choices.tracker(geometry, bz_kg)?, devices, &Config::new())?),
        };
        Ok(&mut self.0.insert(kept).1)
    }
}
