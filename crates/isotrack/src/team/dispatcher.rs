//! Decides who takes which event.
//!
//! Nobody knows how many events a file holds until it has been read. Whoever gets a file's first event therefore
//! announces their number. Each member then stays with its file, goes on to a new one, or helps with another's.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One event of one file, both counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub file: usize,
    pub event: usize,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Take(Ticket),
    /// A file that is being read may yet give more events.
    Wait,
    Done,
}

pub struct Dispatcher {
    /// The first ticket of the next file that nobody has opened.
    fresh: Ticket,
    files: usize,
    /// The files that are being read, each with the event that its reader has.
    reading: BTreeMap<usize, usize>,
    /// The events that nobody has taken yet, in files that have been read.
    left: BTreeMap<usize, Range<usize>>,
}

impl Dispatcher {
    pub fn new(first: Ticket, files: usize) -> Self {
        Self { fresh: first, files, reading: BTreeMap::new(), left: BTreeMap::new() }
    }

    /// `held` is the file that the asker has in memory.
    pub fn take(&mut self, held: Option<usize>) -> Answer {
        let own = held.filter(|file| self.left.contains_key(file));
        if own.is_none() && self.fresh.file < self.files {
            let ticket = self.fresh;
            self.fresh = Ticket { file: ticket.file + 1, event: 0 };
            self.reading.insert(ticket.file, ticket.event);
            return Answer::Take(ticket);
        }
        let fullest = || self.left.iter().max_by_key(|(_, events)| events.len()).map(|(&file, _)| file);
        match own.or_else(fullest).and_then(|file| self.left.remove_entry(&file)) {
            Some((file, events)) => {
                self.leave(file, events.start + 1..events.end);
                Answer::Take(Ticket { file, event: events.start })
            }
            None if self.reading.is_empty() => Answer::Done,
            None => Answer::Wait,
        }
    }

    /// Only a file's first announcement counts.
    pub fn announce(&mut self, file: usize, events: usize) {
        if let Some(taken) = self.reading.remove(&file) {
            self.leave(file, taken + 1..events);
        }
    }

    /// Whether every event has been taken.
    pub fn is_drained(&self) -> bool {
        self.fresh.file >= self.files && self.left.is_empty()
    }

    fn leave(&mut self, file: usize, events: Range<usize>) {
        self.left.extend((!events.is_empty()).then_some((file, events)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_free_member_helps_with_a_file_once_its_events_are_known() {
        let take = |file, event| Answer::Take(Ticket { file, event });
        let mut dispatcher = Dispatcher::new(Ticket { file: 0, event: 1 }, 2);
        assert_eq!([None; 3].map(|held| dispatcher.take(held)), [take(0, 1), take(1, 0), Answer::Wait]);
        dispatcher.announce(0, 5);
        dispatcher.announce(1, 2);
        assert_eq!(
            [Some(1), Some(1), None].map(|held| dispatcher.take(held)),
            [take(1, 1), take(0, 2), take(0, 3)]
        );
        dispatcher.announce(0, 5);
        assert!(!dispatcher.is_drained());
        assert_eq!([Some(0); 2].map(|held| dispatcher.take(held)), [take(0, 4), Answer::Done]);
        assert!(dispatcher.is_drained());
    }
}
