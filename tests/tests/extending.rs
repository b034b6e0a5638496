//! A backend that is added from outside isokern's crates, and a chain that runs on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use isokern::backend::{
    Backend, Endpoint, HostMemory, Job, Listed, Marker, Memory, Placement, Queue, register,
};
use isokern::prelude::*;
use isokern::{Context, DeviceInfo, Entry, Error, Options, Result};
use isokern_chain::{Chain, Config, Fault, Run, Runner, Step};

/// The threads of a block in the last launch on the new backend.
static LAST_BLOCK: AtomicUsize = AtomicUsize::new(0);

/// A device with little memory, whose kernels the CPU runs.
struct Small {
    info: DeviceInfo,
    most_bytes: usize,
    cpu: Arc<dyn Backend>,
}

fn describe() -> DeviceInfo {
    let mut info = DeviceInfo::default();
    info.backend = "small";
    info.name = "a small device".into();
    info.architecture = "tiny1".into();
    info.warp_size = 1;
    info.processors = 1;
    info
}

fn open(_: usize, options: &Options) -> Result<Context> {
    let mut most_bytes = 4096;
    for (key, value) in options.settings() {
        most_bytes = value.parse().map_err(|_| Error::Invalid(format!("{key} must be a number")))?;
    }
    Ok(Context::new(Small { info: describe(), most_bytes, cpu: Device::open("cpu")?.backend().clone() }))
}

impl Backend for Small {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, bytes: usize, _: Placement) -> Result<Box<dyn Memory>> {
        if bytes > self.most_bytes {
            return Err(Error::out_of_memory(bytes));
        }
        Ok(Box::new(HostMemory::zeroed(bytes)?))
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(SmallQueue(self.cpu.queue()?)))
    }

    fn compile(&self, kernel: &Entry, block: [usize; 3]) -> Result<()> {
        self.cpu.compile(kernel, block)
    }
}

struct SmallQueue(Box<dyn Queue>);

impl Queue for SmallQueue {
    unsafe fn launch(&mut self, job: Job<'_>) -> Result<()> {
        LAST_BLOCK.store(job.shape.block[0], Ordering::Relaxed);
        // SAFETY: the caller's promise, and this device's memory is the host's.
        unsafe { self.0.launch(job) }
    }

    unsafe fn copy(&mut self, from: Endpoint, to: Endpoint, bytes: usize) -> Result<()> {
        // SAFETY: as above.
        unsafe { self.0.copy(from, to, bytes) }
    }

    fn record(&mut self) -> Result<Arc<dyn Marker>> {
        self.0.record()
    }

    fn wait_for(&mut self, marker: &dyn Marker) -> Result<()> {
        self.0.wait_for(marker)
    }

    fn finish(&mut self) -> Result<()> {
        self.0.finish()
    }

    fn failure(&self) -> Option<(u64, Error)> {
        self.0.failure()
    }

    fn clear_failure(&mut self) -> Result<()> {
        self.0.clear_failure()
    }
}

struct Square;

#[kernel]
impl Kernel for Square {
    fn thread(t: Thread, values: Out<u32>) {
        for (_, value) in t.own(values) {
            *value *= *value;
        }
    }
}

struct FourthPowers;

impl Chain for FourthPowers {
    type Input = [u32];
    type Output = Vec<u32>;
    const STEPS: &[Step] =
        &[Step::new("first").writes(&["values"]), Step::new("second").reads(&["values"]).writes(&["values"])];

    fn kernels(&self) -> Vec<Entry> {
        vec![entry!(Square)]
    }

    async fn run(&self, run: &Run, numbers: &[u32]) -> isokern_chain::Result<Vec<u32>> {
        let first = run.step("first")?;
        let mut values = first.upload("values", numbers)?;
        launch!(first, Square, Grid::auto(), (&mut values))?;
        let second = run.step("second")?;
        launch!(second, Square, Grid::auto(), (&mut values))?;
        Ok(second.download(&values)?.read().await?.to_vec())
    }
}

#[test]
fn a_new_backend_needs_only_an_entry_in_the_list() -> isokern_chain::Result<()> {
    let mut small = Listed::new("small", || Ok(vec![Ok(describe())]), open);
    small.architectures = &["tiny"];
    small.settings = &["bytes"];
    register(small)?;
    assert!(register(small).unwrap_err().to_string().contains("already"));
    assert!(Device::list().iter().any(|listing| listing.selector == "small"));
    assert!(Device::open("small:bytes=x").unwrap_err().to_string().contains("bytes must be a number"));

    let device = Device::open("small:bytes=2048")?;
    assert!(matches!(device.zeros::<u8>(3000), Err(Error::OutOfMemory { .. })));
    let sized = Config::new().launch_sizes("[tiny1]\nSquare = { block = 7 }".parse()?);
    for config in [sized.clone().streams(2), sized.clone().gpu_steps(["first"]), sized.inject(Fault::At(5))] {
        LAST_BLOCK.store(0, Ordering::Relaxed);
        let finished = Runner::new(FourthPowers, &device, &config)?.run(&[1, 2, 3])?;
        assert_eq!(finished.output, [1, 16, 81]);
        assert_eq!(finished.device.backend, "small");
        assert_eq!(LAST_BLOCK.load(Ordering::Relaxed), 7);
    }
    Ok(())
}
