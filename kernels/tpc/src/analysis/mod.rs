//! From tracks to physics: momenta at the beam line, cosmic rays, primary vertices and V0s.
//!
//! This is work for the host, in doubles and with the portable functions, so it has the same bits on every machine.

mod beam;
mod chamber;
mod cosmics;
mod flight;
mod v0s;
mod vertices;

use rayon::prelude::*;

pub use self::beam::AtBeamLine;
use self::chamber::Chamber;
use self::flight::Flight;
pub use self::v0s::V0;
pub use self::vertices::Vertex;
use crate::{Geometry, Result, Settings, Track, Tracks, settings};

/// Fewer tracks than this are not worth another thread.
const PIECE: usize = 128;
/// Collisions are found within this many times their spread, and this much besides, in cm.
const MAX_SPREADS: f32 = 5.0;
const MARGIN_CM: f32 = 5.0;

/// An event's tracks, carried through the inner material.
///
/// ```
/// # use isokern_tpc::{Geometry, Settings, Tracks};
/// use isokern_tpc::analysis::Analysis;
///
/// # let (geometry, tracks) = (Geometry::run3(), Tracks::default());
/// let analysis = Analysis::new(&geometry, 5.0, &Settings::new(&geometry), &tracks)?;
/// for v0 in analysis.v0s() {
///     println!("{:?} GeV", v0.k_short_gev);
/// }
/// # Ok::<(), isokern_tpc::Error>(())
/// ```
pub struct Analysis {
    chamber: Chamber,
    tracks: Vec<Track>,
    /// Each one where it is nearest to the beam line.
    nearest: Vec<Option<Flight>>,
    is_frame: bool,
}

impl Analysis {
    /// For tracks that were found with this geometry, field and settings.
    pub fn new(geometry: &Geometry, bz_kg: f32, settings: &Settings, tracks: &Tracks) -> Result<Self> {
        settings::check_field(bz_kg)?;
        settings::check_settings(settings, geometry)?;
        let is_frame = tracks.is_frame;
        let (chamber, tracks) = (Chamber::new(geometry, bz_kg, settings), tracks.tracks.clone());
        let nearest =
            tracks.par_iter().with_min_len(PIECE).map(|track| chamber.to_beam_line(track)).collect();
        let mut analysis = Self { chamber, tracks, nearest, is_frame };
        analysis.link_cosmics();
        Ok(analysis)
    }

    /// The tracks in their order, with the legs of cosmic rays linked.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// A track's time in cm of drift, after the first track's. In a triggered event all count as simultaneous.
    fn delay(&self, track: usize) -> f64 {
        let since = if self.is_frame { self.tracks[track].time - self.tracks[0].time } else { 0.0 };
        since * f64::from(self.chamber.geometry.drift_velocity_cm_per_us())
    }

    /// The reverse of [`delay`](Self::delay).
    fn time(&self, delay: f64) -> f64 {
        let since = delay / f64::from(self.chamber.geometry.drift_velocity_cm_per_us());
        if self.is_frame {
            self.tracks[0].time + since
        } else {
            self.chamber.settings.collision_time_us.into()
        }
    }

    /// How a track's z changes with its delay.
    fn side(&self, track: usize) -> f64 {
        if self.is_frame { self.chamber.geometry.side(self.tracks[track].sector).into() } else { 0.0 }
    }

    fn is_on_beam_spot(&self, z: f64) -> bool {
        z.abs() < f64::from(MAX_SPREADS * self.chamber.geometry.collision_spread_cm() + MARGIN_CM)
    }

    /// The tracks that may have been born in a collision or a decay, where they are nearest to the beam line.
    fn newborn(&self) -> impl Iterator<Item = (usize, &Flight)> {
        let least = self.chamber.settings.analysis.min_clusters;
        let all = self.tracks.iter().zip(&self.nearest).enumerate();
        all.filter(move |(_, (track, _))| track.clusters >= least && track.leg == 0 && !track.is_inward)
            .filter_map(|(index, (_, flight))| Some((index, flight.as_ref()?)))
    }
}
