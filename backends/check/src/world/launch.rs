//! A launch under every schedule.

use std::sync::Arc;

use isokern_core::backend::{Conflict, Job};
use isokern_core::{Error, KernelFailure, Result};
use isokern_ir::Passing;

use super::{Areas, World};
use crate::compile::compile;
use crate::run::{self, Argument, Launched, Schedule, Task, View};
use crate::{AUTO_BLOCKS, Settings};

fn views(arguments: &[Argument]) -> impl Iterator<Item = View> {
    arguments
        .iter()
        .filter_map(|argument| if let Argument::View(view) = argument { Some(*view) } else { None })
}

impl World {
    /// Runs a job, and gives its first fault.
    pub fn launch(&mut self, queue: usize, job: Job) -> Result<Option<KernelFailure>> {
        let arguments = self.prepare(queue, job)?;
        let (seed, mut schedules) = (self.settings.seed, std::mem::take(&mut self.schedules));
        let task = self.task(&job, &arguments, None);
        let outcome = std::thread::scope(|scope| {
            let mut runs = schedules.iter_mut().enumerate().map(|(number, areas)| {
                let transcript = job.arguments.transcript().filter(|_| number == 0).map(|it| &**it);
                let task = Task { transcript, ..task };
                move || run::run(task, areas, Schedule::new(seed, number, job.sequence))
            });
            let (first, others) = (runs.next(), runs.map(|run| scope.spawn(run)).collect::<Vec<_>>());
            let first = first.map(|mut run| run());
            let others =
                others.into_iter().map(|run| run.join().unwrap_or_else(|p| std::panic::resume_unwind(p)));
            first.into_iter().chain(others).find_map(Result::transpose).transpose()
        });
        self.schedules = schedules;

        let mut failure = outcome?;
        for view in views(&arguments).filter(|view| view.is_writable) {
            for area in self.areas(view.area) {
                area.released.clear();
                area.shadow.end_launch();
            }
            if failure.is_none() && self.pinned.contains(&view.area) {
                failure = self.difference(view.area, view.start..view.end);
            }
        }
        if failure.is_some() {
            // Each schedule stopped somewhere else, which is no finding of its own.
            views(&arguments)
                .filter(|view| view.is_writable)
                .for_each(|it| self.agree(it.area, it.start..it.end));
        }
        Ok(failure)
    }

    /// Tries a job on a copy of its memory, to find an access that clashes with another stream's.
    pub fn try_launch(
        &mut self,
        queue: usize,
        job: Job,
        conflict: &Conflict,
    ) -> Result<Option<KernelFailure>> {
        let arguments = self.prepare(queue, job)?;
        let copy = |view: View| Ok((view.area, self.schedules[0][&view.area].duplicate()?));
        let mut areas = views(&arguments).map(copy).collect::<Result<Areas>>()?;
        let schedule = Schedule::new(self.settings.seed, 0, job.sequence);
        let failure = run::run(self.task(&job, &arguments, Some(conflict)), &mut areas, schedule)?;
        Ok(failure.filter(|failure| failure.other.is_some()))
    }

    fn task<'a>(&'a self, job: &Job, arguments: &'a [Argument], conflict: Option<&'a Conflict>) -> Task<'a> {
        let (warp_size, step_limit) = (job.shape.warp_size, self.settings.steps);
        Task { history: &self.history, arguments, warp_size, step_limit, conflict, transcript: None }
    }

    /// Adds a job to the history, and readies the memory that its arguments name.
    fn prepare(
        &mut self,
        queue: usize,
        Job { kernel, shape, arguments, sequence, .. }: Job,
    ) -> Result<Vec<Argument>> {
        let (program, grid) = (kernel.program()?, shape.blocks.unwrap_or([AUTO_BLOCKS, 1, 1]));
        let threads =
            grid.iter().chain(&shape.block).try_fold(1u32, |all, &n| all.checked_mul(n.try_into().ok()?));
        if threads.is_none() {
            return Err(Error::Invalid(format!(
                "has more than the {} threads that the check backend can run",
                u32::MAX
            )));
        }
        // A kernel's warps have the same width in all its launches.
        let settings = || Settings { warp_size: shape.warp_size, ..self.settings.clone() };
        let code =
            self.compiled.entry(kernel.id()).or_insert_with(|| Arc::new(compile(&program, &settings())));
        let (code, mut prepared) = (code.clone(), Vec::new());
        for (leaf, (parameter, (_, element))) in program.parameters.iter().zip(&code.parameters).enumerate() {
            if matches!(parameter.passing, Passing::Value | Passing::Constant) {
                let mut bytes = vec![0; element.size];
                for run in &element.runs {
                    // SAFETY: the leaf is a value of this shape, whose runs leave out its padding.
                    let part = unsafe {
                        std::slice::from_raw_parts(arguments.address(leaf).add(run.start), run.len())
                    };
                    bytes[run.clone()].copy_from_slice(part);
                }
                prepared.push(Argument::Value(bytes));
                continue;
            }
            // SAFETY: the leaf is a view, which is two aligned words.
            let [address, len] = unsafe { arguments.address(leaf).cast::<[usize; 2]>().read() };
            if arguments.is_shared(leaf) {
                prepared.push(Argument::Shared(len));
                continue;
            }
            let (area, start) = self.find(address).expect("the host has checked the view's device");
            let (end, is_writable) = (start + len * element.size, parameter.passing.is_writable());
            self.areas(area).for_each(|area| area.holds(element));
            if self.pinned.contains(&area) {
                self.agree(area, start..end);
            }
            let number = views(&prepared).count() + 1;
            prepared.push(Argument::View(View { area, start, end, len, is_writable, number }));
        }
        self.history.push(Launched { code, grid, block: shape.block, queue, sequence });
        Ok(prepared)
    }
}
