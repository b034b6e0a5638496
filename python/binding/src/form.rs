//! One way to run a Python function, for one set of types.

use isokern::{Grid, Kernel, Launch, Result};

use crate::kind::Kind;
use crate::parameter::{Given, Parameters};
use crate::target::Workspace;

/// Its arguments must be as [`Parameters::hold`] needs them.
type Run = Box<dyn Fn(&[Given], Grid, &mut Workspace) -> Result<()> + Send + Sync>;

/// What a function does for arrays of certain types.
pub struct Form {
    pub(crate) names: &'static [&'static str],
    pub(crate) doc: &'static str,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) has_grid: bool,
    run: Run,
}

impl Form {
    /// A launch of entry point `I` of `K`.
    pub fn kernel<K: Kernel<I>, const I: u32>() -> Self
    where
        K::Args<'static>: Parameters,
    {
        let launch = Self::of::<K::Args<'static>>(K::__NAMES, |held, grid, workspace| {
            let launch = Launch::new::<K, I>(grid, <K::Args<'static>>::arguments(held));
            workspace.stream().submit(&launch).map(drop)
        });
        Self { doc: K::__DOC, has_grid: true, ..launch }
    }

    /// Host code that queues any work. `P` is a tuple of parameters as a kernel would declare them. `work` gets each
    /// value as it is, and a [`ForeignBuffer`](isokern::backend::ForeignBuffer) for each slice or `Out`.
    pub fn host<P: Parameters + 'static>(
        names: &'static [&'static str],
        work: fn(&mut Workspace, &mut P::Held) -> Result<()>,
    ) -> Self {
        Self::of::<P>(names, move |held, _, workspace| work(workspace, held))
    }

    fn of<P: Parameters>(
        names: &'static [&'static str],
        work: impl Fn(&mut P::Held, Grid, &mut Workspace) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let run = move |given: &[Given], grid, workspace: &mut Workspace| {
            // SAFETY: the promise that `run` is given.
            let mut held = unsafe { P::hold(given, workspace) }?;
            work(&mut held, grid, workspace)?;
            P::finish(held, workspace)
        };
        Self { names, doc: "", kinds: P::kinds(), has_grid: false, run: Box::new(run) }
    }

    /// # Safety
    ///
    /// As for [`Parameters::hold`], with this form's kinds.
    pub(crate) unsafe fn run(&self, given: &[Given], grid: Grid, workspace: &mut Workspace) -> Result<()> {
        (self.run)(given, grid, workspace)
    }
}
