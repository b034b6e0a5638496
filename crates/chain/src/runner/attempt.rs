//! One try at an event or a batch, from its first launch to its outputs.

use std::borrow::Borrow;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use super::{Common, DeviceState};
use crate::error::require;
use crate::event::{Slot, pause};
use crate::{Chain, Dump, Profile, Result, Run};

pub type Outcome<O> = Result<(Vec<O>, Profile, Dump)>;

type Work<'a, O> = dyn Future<Output = (Option<Slot>, Outcome<O>)> + 'a;

/// Dropping it waits for what it has queued, and frees its slot.
pub struct Attempt<'a, O>(Pin<Box<Work<'a, O>>>);

impl<'a, O> Attempt<'a, O> {
    /// Queues the chain's work, up to its first wait.
    pub fn start<C: Chain<Output = O>, I: Borrow<C::Input> + 'a>(
        chain: &'a C,
        state: &mut DeviceState,
        common: &Arc<Common>,
        inputs: Vec<Rc<I>>,
    ) -> Self {
        let run = state.take_slot(chain, &common.plan.config).map(|slot| Run::new(slot, common.clone()));
        let mut attempt = Self(Box::pin(async move {
            let inputs: Vec<&C::Input> = inputs.iter().map(|input| I::borrow(input)).collect();
            let outputs = match &run {
                Ok(run) => run_chain(chain, run, &inputs).await,
                Err(error) => Err(error.clone()),
            };
            pause().await;
            run.map_or_else(|error| (None, Err(error)), |run| run.end(outputs))
        }));
        assert!(attempt.poll().is_pending(), "every attempt pauses before it ends");
        attempt
    }

    fn poll(&mut self) -> Poll<(Option<Slot>, Outcome<O>)> {
        self.0.as_mut().poll(&mut Context::from_waker(Waker::noop()))
    }

    /// Runs it to its end. Its waits block, so it needs no waking.
    pub fn finish(mut self, state: &mut DeviceState) -> Outcome<O> {
        loop {
            if let Poll::Ready((slot, outcome)) = self.poll() {
                slot.into_iter().for_each(|slot| state.put_back(slot));
                return outcome;
            }
        }
    }
}

async fn run_chain<C: Chain>(chain: &C, run: &Run, inputs: &[&C::Input]) -> Result<Vec<C::Output>> {
    let outputs = match inputs {
        [input] => vec![chain.run(run, input).await?],
        _ => chain.run_batch(run, inputs).await?,
    };
    require(outputs.len() == inputs.len(), || {
        format!("the chain gave {} outputs for {} events", outputs.len(), inputs.len())
    })?;
    Ok(outputs)
}
