//! Running a compiler: on a stack of its own, and at a time that a watchdog does not blame on the device.

use std::sync::Mutex;
use std::time::Instant;

use super::lock;
use crate::{Error, Result};

/// Compilers recurse as deep as a kernel nests, and the caller may have little stack. Only pages in use are backed.
const STACK_BYTES: usize = 64 << 20;

/// How many compilations are running, and when the last one ended.
static COMPILATIONS: Mutex<(usize, Option<Instant>)> = Mutex::new((0, None));

/// Runs a compiler, which makes no call to a device.
pub fn compiling<R: Send>(compile: impl FnOnce() -> R + Send) -> Result<R> {
    lock(&COMPILATIONS).0 += 1;
    let outcome = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("isokern-compiler".into()).stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, compile).map(|compiler| compiler.join())
    });
    let mut compilations = lock(&COMPILATIONS);
    *compilations = (compilations.0 - 1, Some(Instant::now()));
    drop(compilations);
    let joined = outcome
        .map_err(|error| Error::Device(format!("no thread could start to compile a kernel: {error}")))?;
    Ok(joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

/// Up to `most`, how many compilers can run at once in the address space that `ulimit -v` leaves. It is at least one.
pub(crate) fn compilers_that_fit(most: usize) -> usize {
    // The allocator reserves as much again for a compiler's thread, and for the one that waits for it.
    let fits = |count: &usize| {
        let mut room = Vec::<u8>::new();
        let is_granted = room.try_reserve_exact(count.saturating_mul(3 * STACK_BYTES)).is_ok();
        std::hint::black_box(room);
        is_granted
    };
    let halves = std::iter::successors(Some(most), |count| Some(count / 2));
    halves.take_while(|&count| count > 1).find(fits).unwrap_or(1)
}

/// The latest moment at which this process was [`compiling`], which may be now.
pub fn last_compile() -> Option<Instant> {
    let (running, ended) = *lock(&COMPILATIONS);
    if running > 0 { Some(Instant::now()) } else { ended }
}

#[test]
fn no_more_compilers_run_than_have_room_for_their_stacks() {
    assert_eq!([0, 1, 2].map(compilers_that_fit), [1, 1, 2]);
    assert!((2..1 << 32).contains(&compilers_that_fit(1 << 40)));
}
