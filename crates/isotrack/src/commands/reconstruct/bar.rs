//! Shows on a terminal how far a run of many events has got.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::feed::Turn;
use crate::team::Tally;

/// Each file gets this length of the bar, which its events share.
const FILE_LENGTH: usize = 1 << 16;

/// It draws nothing unless standard error is a terminal, and is gone when it is dropped.
pub struct Bar {
    bar: ProgressBar,
    files: usize,
}

impl Bar {
    /// A rank does not know how far the others have got, and shows none.
    pub fn new(files: usize, is_alone: bool) -> Self {
        let bar =
            if is_alone { ProgressBar::new((files * FILE_LENGTH) as u64) } else { ProgressBar::hidden() };
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}%, {eta} left: {wide_msg}");
        Self {
            bar: bar.with_style(style.expect("the template is valid")).with_finish(ProgressFinish::AndClear),
            files,
        }
    }

    /// Shows that a turn is over.
    pub fn advance(&self, &Turn { ticket, events, .. }: &Turn, tally: &Tally) {
        if self.files > 1 || events > 1 {
            let (file, files, done, failures) = (ticket.file + 1, self.files, tally.events(), tally.failures);
            self.bar.set_message(format!("file {file} of {files}, {done} events, {failures} failed"));
            self.bar
                .set_position((ticket.file * FILE_LENGTH + (ticket.event + 1) * FILE_LENGTH / events) as u64);
        }
    }

    /// Takes the bar away while something is printed.
    pub fn aside(&self, print: impl FnOnce()) {
        if self.bar.position() == 0 { print() } else { self.bar.suspend(print) }
    }
}
