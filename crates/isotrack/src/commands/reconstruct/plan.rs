//! What is the same for every event of a run.

use std::cell::RefCell;
use std::path::Path;

use anyhow::Result;
use isokern_tpc::Geometry;

use super::Arguments;
use super::names::Input;
use crate::input::Origin;
use crate::options::Choices;
use crate::output::{Lock, Sources, is_complete};

pub struct Plan<'a> {
    pub arguments: &'a Arguments,
    pub inputs: Vec<Input>,
    pub geometry: Geometry,
    pub choices: Choices,
    pub sources: Sources,
    /// On `--out` and `--dump`. Of several ranks, the first holds them for all.
    pub locks: RefCell<Vec<Lock>>,
}

impl<'a> Plan<'a> {
    pub fn new(arguments: &'a Arguments, inputs: Vec<Input>) -> Result<Self> {
        let paths = inputs.iter().map(|input| input.path.as_path());
        Ok(Self {
            arguments,
            sources: Sources::new(paths.chain(arguments.other_inputs())),
            inputs,
            geometry: arguments.tracker.detector.geometry(),
            choices: arguments.tracker.choices()?,
            locks: RefCell::default(),
        })
    }

    /// A file as it is now.
    pub fn origin(&self, input: &Input) -> Origin {
        Origin::of(&input.path, &self.geometry, &self.arguments.layout)
    }

    /// Whether `--resume` passes over the event whose folder, within `--out`, this is.
    pub fn may_skip(&self, folder: &Path, origin: &Origin) -> bool {
        let Self { arguments, choices, .. } = self;
        let request = arguments.request(origin, choices.bz.map(|bz| bz.kg), choices);
        arguments.resume && is_complete(&arguments.out.join(folder), &request)
    }
}
