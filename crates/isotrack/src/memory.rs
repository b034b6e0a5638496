//! Tells whether there is memory for more, before the lack of it ends the process.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, ensure};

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

pub const TOO_LARGE: &str =
    "the clusters are too many for the memory that is left: split the file, or allow more memory";

/// Fails unless this many more bytes can be had.
pub fn check_room(bytes: usize) -> Result<()> {
    let held = figure("/proc/self/status", "VmRSS:").unwrap_or(0);
    let is_allowed = CEILING_BYTES.is_none_or(|ceiling| held.saturating_add(bytes) <= ceiling);
    // Only an attempt shows a limit on addresses, as from `ulimit -v`. It touches no page.
    let mut attempt = Vec::<u8>::new();
    ensure!(is_allowed && attempt.try_reserve_exact(bytes).is_ok(), TOO_LARGE);
    std::hint::black_box(attempt);
    Ok(())
}
