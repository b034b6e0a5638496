//! Points on a stream, as users hold them.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::point::Point;
use crate::backend::Marker;
use crate::{Error, Result};

/// A point on a stream. The default event has already happened.
#[derive(Clone, Default)]
pub struct Event {
    pub(super) point: Option<Point>,
    /// The backend's event: at this point if it was recorded, and otherwise made on first use.
    marker: OnceLock<Arc<dyn Marker>>,
    is_recorded: bool,
}

impl Event {
    #[inline]
    pub(super) fn at(point: Point) -> Self {
        Self { point: Some(point), marker: OnceLock::new(), is_recorded: false }
    }

    pub(super) fn recorded(point: Point, marker: Arc<dyn Marker>) -> Self {
        Self { point: Some(point), marker: marker.into(), is_recorded: true }
    }

    /// The backend's event to wait for, unless the work before it is known to have run.
    pub(super) fn pending_marker(&self) -> Result<Option<&dyn Marker>> {
        let Some(point) = self.point.as_ref().filter(|point| !point.is_known_passed()) else {
            return Ok(None);
        };
        if self.marker.get().is_none() {
            let Some(queue) = &mut point.timeline.lock()?.queue else { return Ok(None) };
            let _ = self.marker.set(queue.record()?);
        }
        Ok(self.marker.get().map(|marker| &**marker))
    }

    fn recorded_marker(&self) -> Option<&dyn Marker> {
        self.marker.get().filter(|_| self.is_recorded).map(|marker| &**marker)
    }

    /// Blocks until the work before it has run, and reports any failure of that work.
    pub fn wait(&self) -> Result<()> {
        let Some(point) = &self.point else { return Ok(()) };
        let timeline = &point.timeline;
        if let Some(marker) = self.pending_marker()?.or(self.recorded_marker()) {
            marker.wait()?;
        }
        if timeline.finished() < point.number {
            timeline.note_failure(&*timeline.lock()?);
        }
        point.pass()?;
        if timeline.failures.lasting_at(point.number).is_some() {
            timeline.wait(timeline.lock()?)?;
        }
        let mut taints = point.foreign_taints();
        taints.extend(timeline.failures.at(point.number));
        taints.report()
    }

    /// The device's time from an earlier event. Both come from [`Stream::record`](crate::Stream::record).
    /// This waits for them.
    pub fn elapsed_since(&self, earlier: &Event) -> Result<Duration> {
        let Some((end, start)) = self.recorded_marker().zip(earlier.recorded_marker()) else {
            return Err(Error::Invalid("only events from `Stream::record` carry a time".into()));
        };
        let [ours, theirs] = [self, earlier].map(|event| event.point.as_ref().map(|it| &it.timeline.context));
        if ours != theirs {
            return Err(Error::Invalid("the two events belong to different devices".into()));
        }
        earlier.wait()?;
        self.wait()?;
        end.since(start)
    }
}

impl std::fmt::Debug for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Event").finish_non_exhaustive()
    }
}
