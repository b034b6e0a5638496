//! Which of the combined events in `--out` a run keeps.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::combine::{checksums, stored};
use super::names::Input;
use super::plan::Plan;
use crate::input::Origin;
use crate::output::{Entry, Set, read_entries};

/// Tells what this run makes of the events of earlier ones.
pub struct Judge<'a> {
    plan: &'a Plan<'a>,
    inputs: HashMap<PathBuf, (&'a Input, Origin)>,
}

impl<'a> Judge<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let origins = plan.inputs.iter().map(|input| (input, plan.origin(input)));
        Self { plan, inputs: origins.filter_map(|it| Some((it.1.input_path.clone()?, it))).collect() }
    }

    /// Whether the run would make it as it is. `None` if its file is not among the run's.
    pub fn is_current(&self, entry: &Entry) -> Option<bool> {
        let (input, origin) = self.inputs.get(entry.input_path.as_ref()?)?;
        let origin = Origin { event: entry.input_event.clone(), ..origin.clone() };
        Some(
            entry.event == input.name_of(origin.event.as_deref())
                && entry.request == checksums(self.plan, &origin)[0],
        )
    }
}

/// The events that `--resume` keeps.
#[derive(Default)]
pub struct Kept {
    by_name: HashMap<String, Entry>,
    /// What the events of the run's files are called, if each has only one.
    file_names: HashSet<String>,
}

impl Kept {
    /// Fails if the run would lose other files' results, or mix them with its own of other settings.
    pub fn find(plan: &Plan) -> Result<Self> {
        let (arguments, mut by_name) = (plan.arguments, HashMap::new());
        let (out, record) = (arguments.out.display(), plan.folder(&arguments.out, Set::Tracks).record());
        let is_combined = record.as_ref().is_some_and(|it| it.events.is_some());
        let of_files = plan.inputs.iter().filter(|input| input.folder != Path::new(""));
        let file_names = of_files.map(|input| input.name_of(None)).collect();
        if !arguments.resume {
            if let Some(missing) = plan.inputs.iter().find(|input| input.is_missing()).filter(|_| is_combined)
            {
                bail!(
                    "{} is missing, and {out} may hold its results: leave it out, or keep them with --combine --resume",
                    missing.path.display()
                );
            }
            return Ok(Self { by_name, file_names });
        }
        ensure!(
            arguments.combine || !is_combined,
            "{out} holds combined results: give --combine, or write elsewhere"
        );
        if !arguments.combine {
            return Ok(Self::default());
        }
        ensure!(
            is_combined || record.is_none(),
            "{out} holds the results of one event, which --combine would replace: write elsewhere, or leave out --resume"
        );
        let (judge, [_, settings]) = (Judge::new(plan), checksums(plan, &plan.origin(&plan.inputs[0])));
        for path in stored(plan, None) {
            let folder = plan.folder(&path, Set::Tracks);
            folder.check(&[])?;
            if let Some(lost) = folder.record().and_then(|record| record.lost_in(&path).cloned()) {
                bail!("{} has lost {lost}, so its events cannot be kept: leave out --resume", path.display());
            }
            for entry in
                read_entries(&path)?.into_iter().filter(|entry| judge.is_current(entry) != Some(false))
            {
                ensure!(
                    entry.settings == settings,
                    "{out} holds event {} of another file, which was made with other settings: name that file too, or write elsewhere",
                    entry.event
                );
                by_name.insert(entry.event.clone(), entry);
            }
        }
        Ok(Self { by_name, file_names })
    }

    /// Whether it has this event. It fails if another file's has the name.
    pub fn has(&self, name: &str, origin: &Origin) -> Result<bool> {
        ensure!(
            origin.event.is_none() || !self.file_names.contains(name),
            "a file and an event of another file would both be called {name}: rename one of the files"
        );
        let Some(entry) = self.by_name.get(name) else { return Ok(false) };
        if entry.input_path == origin.input_path {
            return Ok(origin.input_path.is_some() && entry.input_event == origin.event);
        }
        bail!(
            "the results already hold an event {name}, of {}: name both files, or write elsewhere",
            entry.input_path.as_deref().unwrap_or("standard input".as_ref()).display()
        )
    }
}
