//! Points on a stream.

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use super::timeline::{Clock, State, Timeline, inherited_failure};
use crate::backend::Marker;
use crate::{Error, Result};

/// A point on a stream. The default event has already happened.
#[derive(Clone, Default)]
pub struct Event(pub(super) Option<Point>);

#[derive(Clone)]
pub(super) struct Point {
    pub timeline: Arc<Timeline>,
    pub number: u64,
    pub after: Clock,
    /// The backend's event: at this point if it was recorded, and otherwise made on first use.
    marker: OnceLock<Arc<dyn Marker>>,
    recorded: bool,
}

impl Point {
    /// Whether the host knows that all work before it has run. That includes what its stream has waited for since
    /// its last operation.
    pub fn is_known_passed(&self) -> bool {
        let has_finished = |(stream, number): &(Weak<Timeline>, u64)| {
            stream.upgrade().is_none_or(|it| it.has_finished(*number))
        };
        self.timeline.has_finished(self.number) && self.after.iter().all(has_finished)
    }

    pub fn marker(&self) -> Result<&dyn Marker> {
        if let Some(marker) = self.marker.get() {
            return Ok(&**marker);
        }
        let marker = self.timeline.lock().queue.record()?;
        Ok(&**self.marker.get_or_init(|| marker))
    }
}

impl Event {
    /// The point after a stream's last operation.
    #[inline]
    pub(super) fn at(timeline: &Arc<Timeline>, state: &State, marker: Option<Arc<dyn Marker>>) -> Self {
        let (recorded, marker) = (marker.is_some(), marker.map_or_else(OnceLock::new, OnceLock::from));
        Self(Some(Point {
            timeline: timeline.clone(),
            number: state.queued,
            after: state.after.clone(),
            marker,
            recorded,
        }))
    }

    /// Blocks until the work before it has run, and reports any failure of that work.
    pub fn wait(&self) -> Result<()> {
        let Some(point) = &self.0 else { return Ok(()) };
        if point.recorded || !point.timeline.has_finished(point.number) {
            point.marker()?.wait()?;
        }
        point.timeline.passed(point.number, &point.after);
        point.timeline.report(point.number)?;
        inherited_failure(&point.after)
            .or_else(|| point.timeline.failure_at(point.number))
            .map_or(Ok(()), Err)
    }

    /// The device's time from an earlier event. Both come from [`Stream::record`](crate::Stream::record).
    /// This waits for them.
    pub fn elapsed_since(&self, earlier: &Event) -> Result<Duration> {
        match (&self.0, &earlier.0) {
            (Some(end), Some(start)) if end.recorded && start.recorded => {
                if end.timeline.context != start.timeline.context {
                    return Err(Error::Invalid("the two events belong to different devices".into()));
                }
                earlier.wait().and_then(|()| self.wait())?;
                end.marker()?.since(start.marker()?)
            }
            _ => Err(Error::Invalid("only events from `Stream::record` carry a time".into())),
        }
    }
}

impl std::fmt::Debug for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Event").finish_non_exhaustive()
    }
}
