//! The launch of a kernel that prints. `prelude/print.hpp` of `isokern-codegen` has the device's side.

use isokern_codegen::print_words;
use isokern_core::backend::{Endpoint, MAX_PRINTS, Transcript};
use isokern_core::{Error, Result};
use isokern_ir::Program;

use super::Driver;
use super::failure::Status;

const WORD: usize = size_of::<u64>();

/// Gives a kernel a buffer, waits for what `launch` queues, and turns the records into text.
#[cold]
pub fn run<D: Driver>(
    (driver, stream, status): (&D, &D::Stream, &Status),
    program: &Program,
    transcript: &Transcript,
    launch: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let width = print_words(program);
    let buffer = driver.allocate((1 + MAX_PRINTS * width) * WORD, true)?;
    let read = |first: usize, count: usize| {
        let mut words = vec![0u64; count];
        let from = Endpoint { address: buffer.address() + first * WORD, on_host: false };
        let to = Endpoint { address: words.as_mut_ptr().expose_provenance(), on_host: true };
        // SAFETY: both sides have this size, and outlive the wait.
        let copied = unsafe { driver.copy(stream, from, to, count * WORD) };
        copied.and(driver.finish(stream)).map(|()| words)
    };
    status.print_to(driver, stream, &*buffer)?;
    launch()?;
    let count = read(0, 1)?[0];
    let kept = count.min(MAX_PRINTS as u64);
    transcript.lose(count - kept);
    if kept == 0 {
        return Ok(());
    }
    for record in read(1, kept as usize * width)?.chunks(width) {
        let damaged = || Error::Device(format!("what kernel {} printed is damaged", program.name));
        let print = program.prints.get(record[0] as usize).ok_or_else(damaged)?;
        transcript.add([record[1], record[2], record[3]], print.to_stderr, || print.text(&record[4..]));
    }
    Ok(())
}
