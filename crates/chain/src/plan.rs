//! Checks a configuration against a chain, and decides where each step runs.

use isokern::Device;

use crate::chain::belongs_to;
use crate::error::require;
use crate::{Chain, Config, Error, Result, Step};

const ALL_DUMPS: &str = "all";
const MAX_STREAMS: usize = 256;
const MAX_PIPELINE: usize = 64;
pub const MAX_BATCH: usize = 1 << 16;

/// Where a step runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Device,
    /// On the CPU, beside a device that is something else.
    Host,
}

pub struct Plan {
    pub config: Config,
    /// Each step that runs.
    steps: Vec<(Step, Place)>,
}

impl Plan {
    pub fn new<C: Chain>(config: &Config, devices: &[Device]) -> Result<Self> {
        require(!devices.is_empty(), || "a runner needs a device".into())?;
        check_numbers(config)?;
        let names: Vec<_> = C::STEPS.iter().map(|step| step.name).collect();
        for name in config.steps.iter().chain(&config.gpu_steps).flatten() {
            require(names.contains(&name.as_str()), || {
                format!("there is no step {name:?}, only {}", names.join(", "))
            })?;
        }
        for name in config.dumps.iter().filter(|name| *name != ALL_DUMPS) {
            require(C::DUMPS.contains(&name.as_str()), || {
                format!("there is no dump {name:?}, only {}", [C::DUMPS, &[ALL_DUMPS]].concat().join(", "))
            })?;
        }
        require(config.dumps.is_empty() || config.batch == 1, || {
            "dumps are of single events, so they need a batch of 1".into()
        })?;
        let names_the_cpu = devices.iter().any(|device| is_host(device) && !device.is_automatic());
        require(!names_the_cpu || config.gpu_steps.as_ref().is_none_or(Vec::is_empty), || {
            "steps cannot be placed on the GPU when the backend is cpu".into()
        })?;

        let mut plan = Self { config: config.clone(), steps: Vec::new() };
        C::STEPS.iter().try_for_each(|step| plan.add(step, C::STEPS))?;
        require(!plan.steps.is_empty(), || "no step is chosen".into())?;
        Ok(plan)
    }

    fn add(&mut self, step: &Step, all: &[Step]) -> Result<()> {
        let name = step.name;
        let is_listed =
            |list: &Option<Vec<String>>| list.as_ref().map(|list| list.iter().any(|it| it == name));
        let on_gpu = is_listed(&self.config.gpu_steps);
        if is_listed(&self.config.steps) == Some(false) {
            return require(on_gpu != Some(true), || {
                format!("step {name} is placed on the GPU, but is not among the steps to run")
            });
        }
        require(on_gpu != Some(true) || !step.cpu_only, || format!("step {name} runs only on the CPU"))?;
        for data in step.reads {
            if !self.steps.iter().any(|(earlier, _)| earlier.writes.contains(data)) {
                let writer = all
                    .iter()
                    .take_while(|other| other.name != name)
                    .find(|other| other.writes.contains(data));
                let advice = writer.map_or("no earlier step writes".into(), |it| {
                    format!("comes from step {}; run that too", it.name)
                });
                return Err(Error::Config(format!("step {name} reads {data:?}, which {advice}")));
            }
        }
        self.steps.push((*step, if on_gpu.unwrap_or(!step.cpu_only) { Place::Device } else { Place::Host }));
        Ok(())
    }

    pub fn step(&self, name: &str) -> Option<(Step, Place)> {
        self.steps.iter().copied().find(|(step, _)| step.name == name)
    }

    pub fn uses(&self, place: Place) -> bool {
        self.steps.iter().any(|(_, own)| *own == place)
    }

    pub fn dumps(&self, name: &str) -> bool {
        self.config.dumps.iter().any(|chosen| chosen == ALL_DUMPS || belongs_to(name, chosen))
    }
}

pub fn is_host(device: &Device) -> bool {
    device.info().abilities.is_host
}

fn check_numbers(config: &Config) -> Result<()> {
    let counts = [
        ("the number of streams", config.streams, MAX_STREAMS),
        ("the depth of the pipeline", config.pipeline, MAX_PIPELINE),
        ("the number of events in a batch", config.batch, MAX_BATCH),
        ("the number of items in a lane", config.lane_items.unwrap_or(1), u32::MAX as usize),
    ];
    for (what, count, most) in counts {
        require((1..=most).contains(&count), || {
            format!("{what} is {count}, but it must be from 1 to {most}")
        })?;
    }
    let scale = config.capacity_scale;
    require((0.0..=1e3).contains(&scale), || {
        format!("the capacity scale is {scale}, but it must be from 0 to 1000")
    })
}
