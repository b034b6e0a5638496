//! Running one event with one choice of sizes after another.

use std::collections::BTreeMap;
use std::time::Duration;

use isokern::Device;

use super::Tuner;
use crate::launch_sizes::Row;
use crate::{Chain, Config, Error, LaunchSizes, Result, Runner};

/// The kernels that have new sizes, by name.
pub type Choice = BTreeMap<String, Row>;
/// Each kernel's time for one event.
pub type Times = BTreeMap<String, Duration>;

type IsSame<'a, O> = &'a dyn Fn(&O, &O) -> bool;

pub struct Trials<'a, C: Chain> {
    runner: Runner<C>,
    config: Config,
    repeats: usize,
    device: &'a Device,
    input: &'a C::Input,
    expected: C::Output,
    is_same: IsSame<'a, C::Output>,
    pub rejections: Vec<String>,
}

impl<'a, C: Chain> Trials<'a, C> {
    /// Also gives the times with the sizes as they are.
    pub fn start(
        tuner: &Tuner,
        chain: C,
        device: &'a Device,
        input: &'a C::Input,
        is_same: IsSame<'a, C::Output>,
    ) -> Result<(Self, Times)> {
        let config = tuner.config.clone().profile(true).cpu_fallback(false);
        let mut runner = Runner::new(chain, device, &config)?;
        let (expected, repeats, rejections) = (runner.run(input)?.output, tuner.repeats, Vec::new());
        let mut trials = Self { runner, config, repeats, device, input, expected, is_same, rejections };
        let times = trials.time_the_sound(&mut Choice::new())?;
        Ok((trials, times))
    }

    pub fn sizes(&self, choice: &Choice) -> LaunchSizes {
        let mut sizes = self.config.launch_sizes.clone();
        choice.iter().for_each(|(kernel, &row)| sizes.set(self.device.info(), kernel, row));
        sizes
    }

    /// Takes the sizes that spoil the output out of `choice`, and gives the times with the rest.
    pub fn time_the_sound(&mut self, choice: &mut Choice) -> Result<Times> {
        if let Ok(times) = self.time(choice)? {
            return Ok(times);
        }
        let all = std::mem::take(choice);
        let unsteady =
            |why| Error::Config(format!("the chain cannot be tuned: even with no new size, {why}"));
        let mut times = self.time(choice)?.map_err(unsteady)?;
        for (kernel, row) in all {
            choice.insert(kernel.clone(), row);
            match self.time(choice)? {
                Ok(sound) => times = sound,
                Err(why) => {
                    choice.remove(&kernel);
                    self.rejections.push(format!("{kernel} with {row}: {why}"));
                }
            }
        }
        Ok(times)
    }

    /// The median times, or why the choice is unsound. The outer error ends the tuning.
    fn time(&mut self, choice: &Choice) -> Result<Result<Times, String>> {
        match self.try_to_time(choice) {
            Ok(times) => Ok(times.ok_or("the output changes".into())),
            Err(error) if error.is_final() => Err(error),
            Err(error) => Ok(Err(error.to_string())),
        }
    }

    /// `None` if an output differs.
    fn try_to_time(&mut self, choice: &Choice) -> Result<Option<Times>> {
        self.runner.reconfigure(self.device, &self.config.clone().launch_sizes(self.sizes(choice)))?;
        let mut samples = BTreeMap::<String, Vec<Duration>>::new();
        for run in 0..=self.repeats {
            let finished = self.runner.run(self.input)?;
            if !(self.is_same)(&self.expected, &finished.output) {
                return Ok(None);
            }
            for (kernel, time) in finished.profile.kernels(self.device.info().backend).filter(|_| run > 0) {
                samples.entry(kernel).or_default().push(time);
            }
        }
        let median = |(kernel, mut times): (String, Vec<Duration>)| {
            times.sort();
            (kernel, times[times.len() / 2])
        };
        Ok(Some(samples.into_iter().map(median).collect()))
    }
}
