//! What the threads of one launch print.
//!
//! The host layer gives a kernel that prints a transcript among its arguments. A queue runs such a launch to its
//! end before it returns, and the host layer then puts the text in order.

use std::cell::RefCell;
use std::fmt;
use std::sync::{Arc, Mutex};

use super::lock;
use crate::Entry;

/// The most prints of one launch that are kept, on every backend.
pub const MAX_PRINTS: usize = 1 << 16;

/// The prints of one launch.
#[derive(Default)]
pub struct Transcript {
    prints: Mutex<Prints>,
}

#[derive(Default)]
struct Prints {
    kept: Vec<([u64; 3], Text)>,
    lost: u64,
}

/// The text of one print.
pub(crate) struct Text {
    pub to_stderr: bool,
    pub text: String,
}

impl Text {
    pub fn write(&self) {
        if self.to_stderr { eprint!("{}", self.text) } else { print!("{}", self.text) }
    }
}

impl Transcript {
    /// Sends what kernel code prints on the calling thread here, until the result is dropped. `first` is the first of
    /// the kernel's threads that it runs one after another.
    pub fn receive(self: &Arc<Self>, first: usize) -> Printing {
        CURRENT.set(Some((self.clone(), first)));
        Printing(())
    }

    /// Adds a print. `order` is its block, phase and thread, or anything that sorts alike; each thread adds its
    /// own prints in order.
    pub fn add(&self, order: [u64; 3], to_stderr: bool, text: impl FnOnce() -> String) {
        let mut prints = lock(&self.prints);
        if prints.kept.len() < MAX_PRINTS {
            prints.kept.push((order, Text { to_stderr, text: text() }));
        } else {
            prints.lost += 1;
        }
    }

    /// Notes prints for which the device had no room.
    pub fn lose(&self, count: u64) {
        lock(&self.prints).lost += count;
    }

    /// All prints in order, and then a warning if any were lost.
    pub(crate) fn take(&self, kernel: &Entry) -> impl Iterator<Item = Text> + use<> {
        let Prints { mut kept, lost } = std::mem::take(&mut *lock(&self.prints));
        kept.sort_by_key(|(order, _)| *order);
        let warning = (lost > 0).then(|| {
            let (name, all) = (kernel.name(), lost + MAX_PRINTS as u64);
            let text = format!(
                "warning: kernel {name} printed {all} times in one launch; only {MAX_PRINTS} are shown\n"
            );
            Text { to_stderr: true, text }
        });
        kept.into_iter().map(|(_, text)| text).chain(warning)
    }
}

thread_local! {
    /// Where this worker prints, and the first of the threads that it runs one after another.
    static CURRENT: RefCell<Option<(Arc<Transcript>, usize)>> = const { RefCell::new(None) };
}

/// Adds to the transcript of the launch that this worker runs. Outside one, it prints.
pub(crate) fn print(to_stderr: bool, text: fmt::Arguments<'_>) {
    CURRENT.with_borrow(|current| match current {
        Some((transcript, first)) => transcript.add([*first as u64, 0, 0], to_stderr, || text.to_string()),
        None => Text { to_stderr, text: text.to_string() }.write(),
    });
}

/// What [`Transcript::receive`] gives.
pub struct Printing(());

impl Drop for Printing {
    fn drop(&mut self) {
        CURRENT.set(None);
    }
}
