//! How a failed thread tells the host.
//!
//! Each queue has a flag on the device, which kernels read as they start, and a report in pinned memory,
//! which only a failing thread touches. So a wait that finds no failure costs no copy.

use std::sync::atomic::{AtomicU32, Ordering};

use isokern_core::backend::{Endpoint, Memory};
use isokern_core::{Error, KernelFailure, Result};
use isokern_ir::MAX_FAILURE_VALUES;

use super::Driver;
use super::modules::Modules;

/// A launch is named by its number on the queue, with the number of its module in the bits above these.
const SEQUENCE_BITS: u32 = 44;

/// A launch in a graph has a new number at each replay. So it is named by this bit and its offset in its series,
/// and the status holds the low half of the number of the running series' first launch.
pub const IN_GRAPH: u64 = 1 << (SEQUENCE_BITS - 1);

/// `ik_report`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Report {
    ready: u32,
    site: u32,
    launch: u64,
    series: u64,
    block: u64,
    thread: u64,
    values: [u64; MAX_FAILURE_VALUES],
}

/// `ik_context`, the first parameter of every kernel.
#[repr(C)]
pub struct KernelContext {
    status: usize,
    launch: u64,
}

pub struct Status {
    /// An `ik_status`: the flag, the running series, and the addresses of the report and of the prints.
    on_device: Box<dyn Memory>,
    report: Box<dyn Memory>,
}

impl Status {
    pub fn new<D: Driver>(driver: &D, stream: &D::Stream) -> Result<Self> {
        let on_device = driver.allocate(size_of::<[usize; 3]>(), false)?;
        let status = Self { on_device, report: driver.pin(size_of::<Report>(), true)? };
        status.clear(driver, stream).map(|()| status)
    }

    /// Forgets any failure. No kernel that uses this status is running.
    pub fn clear<D: Driver>(&self, driver: &D, stream: &D::Stream) -> Result<()> {
        self.ready().store(0, Ordering::Release);
        self.store(driver, stream, 0, &[0, self.report.address()])
    }

    /// Makes the stream's later kernels print to this buffer.
    pub fn print_to<D: Driver>(&self, driver: &D, stream: &D::Stream, buffer: &dyn Memory) -> Result<()> {
        self.store(driver, stream, 2, &[buffer.address()])
    }

    /// Changes words of the status from the numbered one on, and waits for the stream.
    fn store<D: Driver>(&self, driver: &D, stream: &D::Stream, first: usize, words: &[usize]) -> Result<()> {
        let from = Endpoint { address: words.as_ptr().expose_provenance(), on_host: true };
        let to = Endpoint { address: self.on_device.address() + first * size_of::<usize>(), on_host: false };
        // SAFETY: both sides have this size, and the copy has run before `words` is dropped.
        unsafe { driver.copy(stream, from, to, size_of_val(words)) }?;
        driver.finish(stream)
    }

    /// Queues the note that the next graph's first launch has this number.
    pub fn begin_series<D: Driver>(&self, driver: &D, stream: &D::Stream, first: u64) -> Result<()> {
        // SAFETY: this is the second word of the status, which outlives the queue's work.
        unsafe { driver.set_word(stream, self.on_device.address() + size_of::<u32>(), first as u32) }
    }

    fn ready(&self) -> &AtomicU32 {
        // SAFETY: the report starts with this word, and lives as long as `self`.
        unsafe { AtomicU32::from_ptr(std::ptr::with_exposed_provenance_mut(self.report.address())) }
    }

    pub fn has_failed(&self) -> bool {
        self.ready().load(Ordering::Acquire) != 0
    }

    pub fn context(&self, module: usize, sequence: u64) -> KernelContext {
        KernelContext {
            status: self.on_device.address(),
            launch: (module as u64) << SEQUENCE_BITS | sequence,
        }
    }

    /// The failure, with the number of its launch. No series has begun after `latest_series`.
    pub fn failure<D: Driver>(&self, modules: &Modules<D>, latest_series: u64) -> Option<(u64, Error)> {
        // SAFETY: the device has finished with the report once it is ready, and any bits are valid.
        let read =
            || unsafe { std::ptr::with_exposed_provenance::<Report>(self.report.address()).read_volatile() };
        let report = self.has_failed().then(read)?;
        let described = modules.numbered((report.launch >> SEQUENCE_BITS) as usize).and_then(|module| {
            let (site, mut failure) = (module.sites.get(report.site as usize)?, KernelFailure::default());
            (failure.kernel, failure.message) = (module.program.name.clone(), site.message(&report.values));
            (failure.file, failure.line) = (site.location.file.into(), site.location.position.line);
            (failure.block, failure.thread) = (report.block as usize, report.thread as usize);
            Some(failure.into())
        });
        let error =
            described.unwrap_or_else(|| Error::Device("a kernel failed, and its report is damaged".into()));
        let series =
            latest_series.saturating_sub((latest_series as u32).wrapping_sub(report.series as u32).into());
        Some((report.launch % IN_GRAPH + if report.launch & IN_GRAPH == 0 { 0 } else { series }, error))
    }
}
