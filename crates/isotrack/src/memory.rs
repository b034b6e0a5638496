//! Tells whether there is memory for more, before the lack of it ends the process.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::LazyLock;

/// Less is not worth asking about.
const MIN_CHECKED_BYTES: usize = 1 << 20;
/// A reader looks ahead by this much.
const STEP_BYTES: usize = 16 << 20;

/// The most that Linux lets this process hold: the machine's memory, or a job's or container's share.
static CEILING_BYTES: LazyLock<Option<usize>> = LazyLock::new(|| {
    let machine = figure("/proc/meminfo", "MemTotal:")? + figure("/proc/meminfo", "SwapTotal:")?;
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let groups = groups.lines().filter_map(|line| line.splitn(3, ':').last()?.strip_prefix('/'));
    let files = groups.flat_map(|group| Path::new(group).ancestors()).flat_map(|group| {
        [
            Path::new("/sys/fs/cgroup").join(group).join("memory.max"),
            Path::new("/sys/fs/cgroup/memory").join(group).join("memory.limit_in_bytes"),
        ]
    });
    files.filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok()).chain([machine]).min()
});

/// In bytes, from a line such as `VmRSS: 12 kB`.
fn figure(file: &str, label: &str) -> Option<usize> {
    let text = fs::read_to_string(file).ok()?;
    let kib = text.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next())?;
    kib.parse::<usize>().ok()?.checked_mul(1024)
}

/// Whether this many more bytes may be used. Linux grants more than that, and kills the process that touches them.
pub fn is_within_ceiling(bytes: usize) -> bool {
    let held = || figure("/proc/self/status", "VmRSS:").unwrap_or(0);
    bytes < MIN_CHECKED_BYTES || CEILING_BYTES.is_none_or(|ceiling| held().saturating_add(bytes) <= ceiling)
}

/// A reader whose bytes are all kept. It fails before they pass the ceiling.
pub struct Kept<R> {
    source: R,
    /// What may still be read before the next look.
    granted: usize,
}

impl<R> Kept<R> {
    pub fn new(source: R) -> Self {
        Self { source, granted: STEP_BYTES }
    }
}

impl<R: Read> Read for Kept<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.granted == 0 {
            self.granted =
                is_within_ceiling(2 * STEP_BYTES).then_some(STEP_BYTES).ok_or(ErrorKind::OutOfMemory)?;
        }
        let most = buffer.len().min(self.granted);
        self.source.read(&mut buffer[..most]).inspect(|read| self.granted -= read)
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn what_is_held_already_counts_against_the_ceiling() {
        let ceiling = CEILING_BYTES.unwrap();
        assert!(is_within_ceiling(STEP_BYTES) && !is_within_ceiling(ceiling));
    }
}
