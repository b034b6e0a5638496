//! What the stand-in refuses, and the parts of the HIP backend that the conformance suite does not reach.
//!
//! `cargo xtask validate` runs these.

use std::ffi::c_void;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, MutexGuard};

use isokern::Result;
use isokern::backend::{DIVERGENT_BARRIER, lock};
use isokern::prelude::*;

const INVALID_VALUE: u32 = 1;
const INVALID_POINTER: u32 = 17;
const INVALID_DEVICE: u32 = 101;
const INVALID_IMAGE: u32 = 200;
const INVALID_HANDLE: u32 = 400;

fn folder(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("`cargo xtask validate` sets {variable}")).into()
}

static LIBRARY: LazyLock<libloading::Library> = LazyLock::new(|| {
    // SAFETY: this is the stand-in.
    unsafe { libloading::Library::new(folder("ISOKERN_ROCM_DIR").join("libamdhip64.so")) }.unwrap()
});

/// Calls the stand-in directly, and gives the status.
macro_rules! call {
    ($name:ident($($argument:expr => $ty:ty),*)) => {{
        // SAFETY: each use gives the function's signature, and pointers that are valid or are to be refused.
        unsafe { LIBRARY.get::<unsafe extern "C" fn($($ty),*) -> u32>(stringify!($name)).unwrap()($($argument),*) }
    }};
}

/// The tests count what the whole process has done, so they take turns.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    lock(&TURN)
}

/// The handles that are live, and the calls that have been refused.
fn census() -> (usize, usize) {
    let (mut live, mut refused) = (0, 0);
    call!(stand_in_census(&mut live => &mut usize, &mut refused => &mut usize));
    (live, refused)
}

fn devices() -> Result<[Device; 2]> {
    Ok([Device::open("hip:0")?, Device::open("hip:1")?])
}

#[test]
#[ignore = "needs the stand-in for ROCm"]
fn the_stand_in_refuses_bad_handles_and_the_wrong_device() {
    let (_turn, mut stream, mut memory, mut module) = (alone(), 0, 0, 0);
    let choose = |device| call!(hipSetDevice(device => i32));
    let finish = |stream| call!(hipStreamSynchronize(stream => usize));
    let clear = |memory, bytes| call!(hipMemsetAsync(memory => usize, 0 => i32, bytes => usize, 0 => usize));
    let free = |memory| call!(hipFree(memory => usize));

    assert_eq!([choose(2), choose(1)], [INVALID_DEVICE, 0]);
    assert_eq!(call!(hipStreamCreateWithFlags(&mut stream => &mut usize, 1 => u32)), 0);
    assert_eq!(call!(hipMalloc(&mut memory => &mut usize, 64 => usize)), 0);
    assert_eq!([finish(stream), clear(memory, 64), clear(memory + 1, 64)], [0, 0, INVALID_VALUE]);
    assert_eq!([finish(stream + 1000), call!(hipEventSynchronize(stream => usize))], [INVALID_HANDLE; 2]);
    assert_eq!([free(memory + 1), call!(hipHostFree(memory => usize))], [INVALID_POINTER, INVALID_VALUE]);
    let code = c"\x7fELF".as_ptr().cast();
    assert_eq!(call!(hipModuleLoadData(&mut module => &mut usize, code => *const c_void)), INVALID_IMAGE);

    choose(0);
    assert_eq!([finish(stream), clear(memory, 64), free(memory)], [INVALID_DEVICE; 3]);

    choose(1);
    assert_eq!([call!(hipStreamDestroy(stream => usize)), free(memory)], [0, 0]);
    assert_eq!(
        [finish(stream), clear(memory, 64), free(memory)],
        [INVALID_HANDLE, INVALID_POINTER, INVALID_POINTER]
    );
}

#[test]
#[ignore = "needs the stand-in for ROCm"]
fn devices_are_listed_numbered_and_taken_by_auto() -> Result<()> {
    let _turn = alone();
    let described = devices()?.map(|device| (device.info().index, device.info().warp_size));
    assert_eq!(described, [(0, 64), (1, 32)]);
    let listed = Device::list().into_iter().filter(|listing| listing.status.is_ok());
    assert!(
        listed.map(|listing| listing.selector).filter(|name| name.starts_with("hip")).eq(["hip:0", "hip:1"])
    );
    assert!(Device::open("hip:2").unwrap_err().to_string().contains("it has 2 devices"));
    assert!(Device::open("auto")?.info().is_gpu);
    Ok(())
}

struct AddWarpSize<const COPY: u32>;

#[kernel]
impl<const COPY: u32> Kernel for AddWarpSize<COPY> {
    const BLOCK: BlockSize = BlockSize::DEFAULT.any_warp_size();

    fn thread(t: Thread, values: Out<usize>) {
        for (_, value) in t.own(values) {
            *value += t.warp_size();
        }
    }
}

#[test]
#[ignore = "needs the stand-in for ROCm"]
fn one_thread_uses_two_devices_and_another_frees_everything() -> Result<()> {
    let (_turn, before) = (alone(), census());
    let mut held = Vec::new();
    for device in devices()? {
        let stream = device.stream()?;
        held.push((stream.record()?, stream, device.zeros(5)?, device.pinned(5)?));
    }
    for round in 1..3 {
        for (_, stream, values, pinned) in &mut held {
            launch!(stream, AddWarpSize::<0>, Grid::auto(), (&mut *values))?;
            stream.copy(&*values, pinned)?;
        }
        for ((start, stream, _, pinned), width) in held.iter_mut().zip([64, 32]) {
            assert!(!stream.record()?.elapsed_since(start)?.is_zero());
            assert_eq!(pinned.read()?[..], [round * width; 5]);
        }
    }
    assert!(census().0 > before.0);
    std::thread::spawn(move || drop(held)).join().unwrap();
    assert_eq!(census(), before, "a handle was leaked, or a call was refused");
    Ok(())
}

#[test]
#[ignore = "needs the stand-in for ROCm"]
fn a_kernel_is_compiled_once_for_each_architecture() -> Result<()> {
    let _turn = alone();
    let (cache, sources) = (folder("ISOKERN_CACHE_DIR"), folder("ISOKERN_TEST_STAND_IN").join("sources"));
    let entries = || cache.read_dir().map_or(0, Iterator::count);
    for (selector, is_new) in [("hip:0", true), ("hip:0", false), ("hip:1", true), ("hip:1", false)] {
        let (_, before) = (std::fs::remove_dir_all(&sources), entries());
        Device::open(selector)?.compile(&[entry!(AddWarpSize::<1>)])?;
        assert_eq!((sources.exists(), entries() - before), (is_new, is_new.into()), "{selector}");
    }
    Ok(())
}

#[test]
#[ignore = "needs the stand-in for ROCm"]
fn a_launch_with_shared_memory_finds_what_was_compiled_ahead() -> Result<()> {
    #[kernel]
    fn stage(t: Thread, first: u32, cells: &[Cell<u32>]) {
        cells[t.thread_index()].set(first);
    }

    let _turn = alone();
    let (device, sources) = (Device::open("hip:0")?, folder("ISOKERN_TEST_STAND_IN").join("sources"));
    device.compile(&[entry!(stage)])?;
    std::fs::remove_dir_all(&sources).unwrap();
    let stream = device.stream()?;
    launch!(stream, stage, Grid::blocks(1), (7, shared(1024)))?;
    stream.wait()?;
    assert!(!sources.exists());
    Ok(())
}

#[test]
#[ignore = "needs the stand-in for ROCm"]
fn a_barrier_notices_any_missing_lane_or_wave() -> Result<()> {
    struct Leave;
    #[kernel]
    impl Kernel for Leave {
        fn thread(t: Thread, first: usize, end: usize, passed: &[Atomic<u32>]) {
            t.sync();
            if first <= t.thread_index() && t.thread_index() < end {
                return;
            }
            t.sync();
            passed[0].add(1);
        }
    }

    let _turn = alone();
    for device in devices()? {
        for (size, first, end) in [(2, 0, 1), (65, 64, 65), (200, 0, 64), (200, 70, 71), (1024, 1, 1024)] {
            let (stream, passed, grid) =
                (device.stream()?, device.zeros(1)?, Grid::blocks(1).with_block(size));
            launch!(stream, Leave, grid, (first, end, &passed))?;
            assert!(stream.wait().unwrap_err().to_string().contains(DIVERGENT_BARRIER));
            launch!(stream, Leave, grid, (0, 0, &passed))?;
            assert_eq!(stream.download(&passed)?, [size as u32], "without {first}..{end} of {size}");
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs the stand-in for ROCm"]
fn a_repeated_series_of_launches_is_replayed_as_a_graph() -> Result<()> {
    let (_turn, before) = (alone(), census());
    let replays = || {
        let mut count = 0;
        call!(stand_in_replays(&mut count => &mut usize));
        count
    };
    let (start, device) = (replays(), Device::open("hip:0,graphs=on")?);
    let (stream, mut values) = (device.stream()?, device.zeros(100)?);
    // There are more different series than a queue remembers, and each comes three times.
    for len in (1..=100).flat_map(|len| [len; 3]) {
        for _ in 0..4 {
            launch!(stream, AddWarpSize::<0>, Grid::auto(), (values.slice_mut(..len)?))?;
        }
        stream.record()?;
    }
    assert!(stream.download(&values)?.into_iter().eq((1..=100).rev().map(|series| series * 12 * 64)));
    assert_eq!(replays() - start, 200);
    drop((device, stream, values));
    assert_eq!(census(), before, "a handle was leaked, or a call was refused");
    Ok(())
}
