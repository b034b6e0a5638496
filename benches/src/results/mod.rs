//! What was measured, and whether it meets its target.

mod chart;
mod table;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use isokern::{Device, DeviceInfo};
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;

/// Two sides that are both held up by the same hardware differ by about this much from run to run.
const NOISE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    None,
    /// At least this share of the peer's speed.
    Share(f64),
    /// At most this many times the peer's time.
    Times(f64),
    /// At most this much longer than the peer.
    ExtraSeconds(f64),
    /// At most this long.
    Seconds(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Met,
    /// The target is to be no slower, and the difference is within the noise.
    Level,
    Missed,
    /// There is no target.
    Reported,
    /// A side could not be run.
    Skipped,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub work: String,
    pub device: String,
    pub seconds: Option<f64>,
    /// isokern's speed, and its unit.
    pub rate: Option<(f64, String)>,
    pub peer: Option<String>,
    pub peer_seconds: Option<f64>,
    pub target: Target,
}

impl Row {
    pub fn new(work: &str, device: &str, seconds: Option<f64>, target: Target) -> Self {
        Self {
            work: work.into(),
            device: device.into(),
            seconds,
            rate: None,
            peer: None,
            peer_seconds: None,
            target,
        }
    }

    pub fn beside(self, peer: &str, peer_seconds: Option<f64>) -> Self {
        Self { peer: Some(peer.into()), peer_seconds, ..self }
    }

    /// isokern's speed as a share of the peer's.
    fn share(&self) -> Option<f64> {
        Some(self.peer_seconds? / self.seconds?)
    }

    /// The longest time that meets the target.
    fn allowed_seconds(&self) -> Option<f64> {
        match self.target {
            Target::None => None,
            Target::Share(share) => Some(self.peer_seconds? / share),
            Target::Times(times) => Some(self.peer_seconds? * times),
            Target::ExtraSeconds(extra) => Some(self.peer_seconds? + extra),
            Target::Seconds(seconds) => Some(seconds),
        }
    }

    fn verdict(&self) -> Verdict {
        match (self.seconds, self.allowed_seconds()) {
            (Some(_), _) if self.target == Target::None => Verdict::Reported,
            (None, _) | (_, None) => Verdict::Skipped,
            (Some(seconds), Some(allowed)) if seconds <= allowed => Verdict::Met,
            _ if self.target == Target::Share(1.0) && self.share() >= Some(1.0 - NOISE) => Verdict::Level,
            _ => Verdict::Missed,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Results {
    format_version: u32,
    devices: Vec<String>,
    pub rows: Vec<Row>,
    /// Why groups have no rows.
    pub failures: Vec<String>,
}

impl Results {
    pub fn new(devices: &[Device]) -> Self {
        let describe = |device: &Device| format!("{}: {}", short_name(device.info()), device.info().name);
        let devices = devices.iter().map(describe).collect();
        Self { format_version: FORMAT_VERSION, devices, rows: Vec::new(), failures: Vec::new() }
    }

    /// The results in all of these files.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut all = Self::new(&[]);
        for path in paths {
            let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(path)?)?);
            let Self { format_version, mut devices, rows, failures } =
                read().with_context(|| format!("cannot read results from {}", path.display()))?;
            ensure!(format_version == FORMAT_VERSION, "{} has format {format_version}", path.display());
            devices.retain(|device| !all.devices.contains(device));
            all.devices.extend(devices);
            all.rows.extend(rows);
            all.failures.extend(failures);
        }
        Ok(all)
    }
}

/// What a row calls a device.
pub fn short_name(device: &DeviceInfo) -> String {
    match device.processors {
        _ if device.is_gpu => format!("GPU {}", device.index),
        1 => "1 thread".into(),
        threads => format!("{threads} threads"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_target_is_judged() {
        for (target, seconds, peer, verdict) in [
            (Target::Share(0.9), 1.1, Some(1.0), Verdict::Met),
            (Target::Share(0.9), 1.115, Some(1.0), Verdict::Missed),
            (Target::Share(1.0), 1.005, Some(1.0), Verdict::Level),
            (Target::Share(1.0), 1.02, Some(1.0), Verdict::Missed),
            (Target::Share(1.0), 1.0, None, Verdict::Skipped),
            (Target::Times(1.15), 2.2, Some(2.0), Verdict::Met),
            (Target::Times(1.15), 2.4, Some(2.0), Verdict::Missed),
            (Target::ExtraSeconds(0.15), 2.2, Some(2.0), Verdict::Missed),
            (Target::Seconds(20.0), 19.0, None, Verdict::Met),
            (Target::None, 3.0, Some(1.0), Verdict::Reported),
        ] {
            let row = Row::new("work", "device", Some(seconds), target).beside("peer", peer);
            assert_eq!(row.verdict(), verdict, "{row:?}");
        }
    }

    #[test]
    fn results_are_stored_and_shown() {
        let (mut results, file) = (Results::new(&[]), tempfile::NamedTempFile::new().unwrap());
        results
            .rows
            .push(Row::new("a <b>", "GPU 0", Some(0.002), Target::Share(0.9)).beside("c & d", Some(0.001)));
        std::fs::write(&file, serde_json::to_string(&results).unwrap()).unwrap();
        let results = Results::read(&[file.path().into()]).unwrap();
        let cells = results.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            cells.contains("| a <b> | GPU 0 | 2.00 ms | | c & d | 1.00 ms | 50.0% | 90% | MISSED |"),
            "{cells}"
        );
        let chart = results.chart();
        assert!(
            chart.contains("a &lt;b>") && chart.contains("c &amp; d") && chart.contains(">50.0%<"),
            "{chart}"
        );
    }
}
