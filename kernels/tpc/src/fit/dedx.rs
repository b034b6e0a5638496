//! A track's energy loss, as a truncated mean of its charges per length.

use isokern::prelude::*;

use crate::detector::MAX_ROWS;
use crate::search::Prediction;
use crate::settings::TrackSettings;

#[device]
pub struct Samples {
    values: [f32; MAX_ROWS],
    count: usize,
}

#[device]
impl Samples {
    pub fn new() -> Samples {
        Samples { values: [0.0; MAX_ROWS], count: 0 }
    }

    /// Adds the charge of a track's way over one pad row, unless it is negative, which stands for none.
    pub fn add(&mut self, charge: f32, pad_height: f32, at: &Prediction) {
        if charge >= 0.0 {
            self.values[self.count] =
                charge / (pad_height * (1.0 + at.dy_dx * at.dy_dx + at.dz_dx * at.dz_dx).sqrt());
            self.count += 1;
        }
    }

    /// Negative if there are no samples.
    pub fn truncated_mean(&mut self, cuts: &TrackSettings) -> f32 {
        if self.count == 0 {
            return -1.0;
        }
        let first = (cuts.dedx_skip_low * self.count as f32) as usize;
        let end = self.count - (cuts.dedx_skip_high * self.count as f32) as usize;
        put_lowest_first(&mut self.values[..self.count], end);
        put_lowest_first(&mut self.values[..end], first);
        self.values[first..end].iter().sum::<f32>() / (end - first) as f32
    }
}

/// Moves the `count` lowest values to the front, by quickselect. Its partition has no branch to mispredict.
#[device]
fn put_lowest_first(values: &mut [f32], count: usize) {
    let (mut low, mut high) = (0, values.len());
    while low < count && count < high {
        values.swap(low, (low + high) / 2);
        let (pivot, mut split) = (values[low], low + 1);
        for next in low + 1..high {
            let is_lower = values[next] < pivot;
            values.swap(split, next);
            split += is_lower as usize;
        }
        values.swap(low, split - 1);
        if split <= count { low = split } else { high = split - 1 }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Geometry, Settings};

    #[test]
    fn the_mean_is_that_of_the_sorted_samples_between_the_cuts() {
        proptest!(isokern_testkit::config(), |(charges in prop::collection::vec(0..40u8, 1..=MAX_ROWS))| {
            let (mut samples, mut sorted) = (Samples { count: charges.len(), ..Samples::new() }, charges.clone());
            samples.values.iter_mut().zip(charges).for_each(|(value, charge)| *value = charge.into());
            sorted.sort();
            let kept = &sorted[sorted.len() * 2 / 128..sorted.len() - sorted.len() * 51 / 128];
            let expected = kept.iter().map(|&charge| f32::from(charge)).sum::<f32>() / kept.len() as f32;
            prop_assert_eq!(samples.truncated_mean(&Settings::new(&Geometry::run3()).tracks), expected);
        });
    }
}
