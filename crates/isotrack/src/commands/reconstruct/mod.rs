//! `isotrack reconstruct`: from files of clusters to folders of tracks.

mod arguments;
mod names;
mod report;
mod restart;

use std::borrow::Borrow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, ensure};
use isokern::Device;
use isokern_chain::{Config, Finished, MemoryUse, Profile, Runner};
use isokern_tpc::{Clusters, Settings, Tracker, Tracks};

pub use self::arguments::Arguments;
use self::report::Event;
use self::restart::Progress;
use crate::input::{ClusterFile, standard_input};
use crate::options::TrackerOptions;
use crate::output::Folder;
use crate::timing::Timing;

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let (settings, config, inherited) =
        (arguments.tracker.settings()?, arguments.config()?, Progress::inherited()?);
    // An injected fault has had its effect, and would otherwise strike every fresh process.
    let config = if inherited.is_some() { config.inject(None) } else { config };
    let (names, devices) = (names::folders(&arguments.hits)?, arguments.device.open()?);
    let mut job = Job {
        arguments,
        settings,
        names,
        may_fall_back: arguments.faults.cpu_fallback.unwrap_or(devices.iter().all(Device::is_automatic)),
        progress: inherited.unwrap_or_default(),
        profile: Profile::default(),
        memory: Vec::new(),
        out,
    };
    // An event that may have spoiled the GPU is run alone, so that no other can be blamed for it.
    let suspect = job.progress.next..job.progress.next + 1;
    match job.progress.recoveries.len() {
        0 => {}
        1 => job.reconstruct(suspect, &devices, &config)?,
        _ => job.reconstruct(suspect, &[arguments.device.open_cpu()?], &config.clone().gpu_steps([""; 0]))?,
    }
    job.reconstruct(job.progress.next..arguments.hits.len(), &devices, &config)?;

    report::write_profile(arguments, &job.profile, &job.memory, job.out)?;
    ensure!(
        job.progress.failures == 0,
        "{} of {} events failed",
        job.progress.failures,
        arguments.hits.len()
    );
    Ok(())
}

struct Job<'a, W> {
    arguments: &'a Arguments,
    settings: Settings,
    names: Vec<PathBuf>,
    may_fall_back: bool,
    progress: Progress,
    profile: Profile,
    memory: Vec<MemoryUse>,
    out: &'a mut W,
}

/// The clusters of the numbered input.
struct Numbered(usize, Clusters);

impl Borrow<Clusters> for Numbered {
    fn borrow(&self) -> &Clusters {
        &self.1
    }
}

fn is_spoiled(error: &Error) -> bool {
    matches!(error.downcast_ref(), Some(isokern_chain::Error::Device(isokern::Error::Spoiled(_))))
}

impl<W: Write> Job<'_, W> {
    /// Gives each of some events its verdict, in order.
    fn reconstruct(&mut self, events: Range<usize>, devices: &[Device], config: &Config) -> Result<()> {
        let Arguments { hits, out, tracker: TrackerOptions { detector, .. }, repeat, .. } = self.arguments;
        if events.is_empty() {
            return Ok(());
        }
        let tracker = Tracker::new(&detector.geometry, detector.bz, &self.settings)?;
        let mut runner = Runner::on_devices(tracker, devices, config)?;
        let read = |index: usize| -> Result<Clusters> {
            let clusters = ClusterFile::read(&hits[index], &detector.geometry)?.into_clusters(devices)?;
            Folder::create(out).map(|_| clusters)
        };

        if let Some(times) = *repeat {
            let result = read(events.start).and_then(|clusters| {
                let mut finished = runner.run(&clusters)?;
                let timing = Timing::repeat(&mut runner, &clusters, &mut finished, times)?;
                Ok((clusters.len(), timing, finished))
            });
            self.conclude(result)?;
        } else {
            // The runner reads ahead, so a bad file's verdict waits for those of the events before it.
            let unread = RefCell::new(BTreeMap::new());
            let take_next = |progress: &Progress| unread.borrow_mut().remove(&progress.next);
            let inputs = events.filter_map(|index| match read(index) {
                Ok(clusters) => Some(Numbered(index, clusters)),
                Err(error) => unread.borrow_mut().insert(index, error).and(None),
            });
            for landed in runner.run_all(inputs).map(Some).chain([None]) {
                while let Some(error) = take_next(&self.progress) {
                    self.conclude(Err(error))?;
                }
                if let Some((Numbered(index, clusters), result)) = landed {
                    debug_assert_eq!(index, self.progress.next);
                    let result = result.map(|finished| (clusters.len(), Timing::of(&finished), finished));
                    self.conclude(
                        result.map_err(|error| Error::from(error).context(hits[index].display().to_string())),
                    )?;
                }
            }
        }
        self.memory = runner.memory();
        Ok(())
    }

    /// Writes the next event, or reports its failure. That ends the run only if it is the only event.
    fn conclude(&mut self, result: Result<(usize, Timing, Finished<Tracks>)>) -> Result<()> {
        let (index, events) = (self.progress.next, self.arguments.hits.len());
        let spoiled = result
            .as_ref()
            .err()
            .filter(|error| is_spoiled(error))
            .map(|error| error.root_cause().to_string());
        if let Some(cause) = &spoiled {
            match self.progress.recoveries.len() {
                0 => self.restart(Some(format!("{cause}; running the event again in a fresh process")))?,
                1 if self.may_fall_back => {
                    self.restart(Some(format!("{cause}; finishing the event on the CPU")))?
                }
                _ => {}
            }
        }
        let earlier = std::mem::take(&mut self.progress.recoveries);
        self.progress.next += 1;
        let written = result.and_then(|(clusters, timing, mut finished)| {
            finished.recoveries.splice(..0, earlier);
            let event = Event { input: &self.arguments.hits[index], name: &self.names[index], clusters };
            let line = report::write_event(self.arguments, &self.settings, &event, &finished, &timing)?;
            self.profile.merge(finished.profile);
            Ok(line)
        });
        match written {
            // A reader that has gone is no reason to leave the other events undone.
            Ok(line) => _ = writeln!(self.out, "{line}"),
            Err(error) if events == 1 => return Err(error),
            Err(error) => {
                eprintln!("error: {error:#}");
                self.progress.failures += 1;
            }
        }
        if spoiled.is_some() && self.progress.next < events { self.restart(None) } else { Ok(()) }
    }

    /// Returns only if no fresh process can be started.
    fn restart(&mut self, recovery: Option<String>) -> Result<()> {
        recovery.iter().for_each(|recovery| tracing::warn!("{recovery}"));
        self.progress.recoveries.extend(recovery);
        let _ = self.out.flush();
        let reads_input = self.arguments.hits[self.progress.next..].iter().any(|path| path == Path::new("-"));
        match self.progress.restart(reads_input.then(standard_input).transpose()?)? {}
    }
}
