//! What is the same for every event of a run.

use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use isokern_tpc::Geometry;

use super::Arguments;
use super::kept::Kept;
use super::names::Input;
use crate::input::Origin;
use crate::options::Choices;
use crate::output::{Folder, Lock, Set, Sources, is_complete};

pub struct Plan<'a> {
    pub arguments: &'a Arguments,
    pub inputs: Vec<Input>,
    pub geometry: Geometry,
    pub choices: Choices,
    pub sources: Sources,
    pub kept: Kept,
    locks: Mutex<Vec<Lock>>,
}

impl<'a> Plan<'a> {
    pub fn new(arguments: &'a Arguments, inputs: Vec<Input>) -> Result<Self> {
        let paths = inputs.iter().map(|input| input.path.as_path());
        let plan = Self {
            arguments,
            sources: Sources::new(paths.chain(arguments.other_inputs())),
            inputs,
            geometry: arguments.tracker.detector.geometry(),
            choices: arguments.tracker.choices()?,
            locks: Mutex::default(),
            kept: Kept::default(),
        };
        Ok(Self { kept: Kept::find(&plan)?, ..plan })
    }

    /// On `--out` and `--dump`. Of several ranks, the first holds them for all.
    pub fn locks(&self) -> MutexGuard<'_, Vec<Lock>> {
        isokern::backend::lock(&self.locks)
    }

    /// A file as it is now.
    pub fn origin(&self, input: &Input) -> Origin {
        Origin::of(&input.path, &self.geometry, &self.arguments.layout)
    }

    pub fn folder(&self, path: &Path, set: Set) -> Folder<'_> {
        let analysis = &self.choices.settings.analysis;
        let wishes =
            [("vertices", analysis.vertices), ("v0s", analysis.v0s), ("events", self.arguments.combine)];
        let stems =
            Vec::from_iter(wishes.into_iter().filter_map(|(stem, is_wanted)| is_wanted.then_some(stem)));
        Folder::new(path, set, &self.sources).requesting(&stems)
    }

    /// Whether `--resume` passes over an event.
    pub fn may_skip(&self, input: &Input, origin: &Origin) -> Result<bool> {
        let event = origin.event.as_deref();
        match self.arguments.combine {
            true => self.kept.has(&input.name_of(event), origin),
            false => Ok(self.is_complete(&input.folder_of(event), origin)),
        }
    }

    /// Whether `--resume` leaves a folder within `--out` as it is.
    pub fn is_complete(&self, folder: &Path, origin: &Origin) -> bool {
        let Self { arguments, choices, .. } = self;
        let request = arguments.request(origin, choices.bz.map(|bz| bz.kg), choices);
        arguments.resume && !arguments.combine && is_complete(&arguments.out.join(folder), &request)
    }
}
