//! What the CUDA backend makes of a driver's faults and of the libraries that it finds.
//!
//! A process loads each library once, so each case runs in a child.

#![cfg(target_os = "linux")]

use std::path::PathBuf;
use std::process::Command;

use isokern::prelude::*;
use isokern::{Error, Result};
use tempfile::TempDir;

const CASE: &str = "STAND_IN_CASE";

struct Lookup;

#[kernel]
impl Kernel for Lookup {
    fn thread(t: Thread, input: &[u32], output: Out<u32>) {
        let mut table = [0; 4096];
        for (i, value) in t.own(output) {
            table[input[i] as usize] += 1;
            *value = table[i];
        }
    }
}

/// The stand-in runs no kernel, so this only shows which calls succeed.
fn work(selector: &str) -> Result<String> {
    let device = Device::open(selector)?;
    let input = device.upload(&[1u32; 4])?;
    let mut output = device.zeros(4)?;
    let mut events = Vec::new();
    for _ in 0..20 {
        events.push(launch!(device.stream()?, Lookup, Grid::blocks(1), (&input, &mut output))?);
    }
    let mut streams = 0isize;
    // SAFETY: this is the stand-in, and that is the function's signature.
    unsafe {
        let library = libloading::Library::new("libcuda.so.1").unwrap();
        library.get::<unsafe extern "C" fn(&mut isize) -> u32>("stand_in_streams").unwrap()(&mut streams);
    }
    device.stream()?.download(&output)?;
    Ok(format!("{}; {streams} streams", device.choice()))
}

/// The pages by which the process grows over many launches, with an event now and then, as from Python.
fn growth(selector: &str) -> Result<usize> {
    let device = Device::open(selector)?;
    let (stream, input, mut output) = (device.stream()?, device.upload(&[1u32; 4])?, device.zeros(4)?);
    let mut pages_after = |thousands| -> Result<usize> {
        for _ in 0..thousands {
            for _ in 0..1000 {
                launch!(stream, Lookup, Grid::auto(), (&input, &mut output))?;
            }
            stream.record()?.wait()?;
        }
        let sizes = std::fs::read_to_string("/proc/self/statm").unwrap();
        Ok(sizes.split(' ').nth(1).unwrap().parse().unwrap())
    };
    let before = pages_after(10)?;
    Ok(pages_after(200)?.saturating_sub(before))
}

/// Folders with copies of the stand-in, all on the library path.
struct Machine {
    root: TempDir,
    path: Vec<PathBuf>,
    variables: Vec<(&'static str, String)>,
}

impl Machine {
    /// With a driver and NVRTC 13.
    fn new() -> Self {
        let machine = Self { root: TempDir::new().unwrap(), path: Vec::new(), variables: Vec::new() };
        machine.with("system13", "libnvrtc.so.13").with("driver", "libcuda.so.1")
    }

    /// Puts a folder with this file at the front of the path.
    fn with(mut self, folder: &str, file: &str) -> Self {
        let folder = self.install(folder, file);
        self.path.insert(0, folder);
        self
    }

    fn install(&self, folder: &str, file: &str) -> PathBuf {
        let folder = self.root.path().join(folder);
        let built = std::env::current_exe().unwrap().with_file_name("libisokern_cuda_stand_in.so");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::copy(built, folder.join(file)).unwrap();
        folder
    }

    fn set(mut self, variable: &'static str, value: impl ToString) -> Self {
        self.variables.push((variable, value.to_string()));
        self
    }

    /// Asserts that [`work`] gives a result whose text has all these parts.
    #[track_caller]
    fn gives(&self, selector: &str, parts: &[&str]) {
        self.runs("a_dropped_stream_is_destroyed_while_its_buffers_and_events_live", selector, parts);
    }

    /// Asserts that a test passes in a child, and prints all these parts.
    #[track_caller]
    fn runs(&self, test: &str, selector: &str, parts: &[&str]) {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", test, "--nocapture"]);
        child.env_clear().env(CASE, selector).env("ISOKERN_CACHE_DIR", "").envs(self.variables.clone());
        let output =
            child.env("LD_LIBRARY_PATH", std::env::join_paths(&self.path).unwrap()).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && parts.iter().all(|part| text.contains(part)), "{parts:?}: {text}");
    }
}

fn failing(call: &str, status: u32) -> Machine {
    Machine::new().set("STAND_IN_FAILS", format!("{call}={status}"))
}

#[test]
fn launches_leave_no_memory_behind() {
    match std::env::var(CASE) {
        Ok(selector) => {
            let pages = growth(&selector).unwrap();
            assert!(pages < 100, "it grew by {pages} pages");
        }
        Err(_) => Machine::new().runs("launches_leave_no_memory_behind", "cuda", &["1 passed"]),
    }
}

/// This is also what the children of [`Machine::gives`] run.
#[test]
fn a_dropped_stream_is_destroyed_while_its_buffers_and_events_live() {
    match std::env::var(CASE) {
        Ok(selector) => println!("{:?}", work(&selector).map_err(|error: Error| format!("{error:?}"))),
        Err(_) => Machine::new().gives("cuda", &["Ok(\"cuda:0 (stand-in)", "; 0 streams"]),
    }
}

#[test]
fn a_status_of_a_newer_driver_is_an_error_with_its_number() {
    for status in [47, 227, 917, 918, 919, 100_000] {
        let name = if status > 900 { format!("error {status}") } else { "CUDA_ERROR_OF_THE_STAND_IN".into() };
        failing("cuInit", status).gives("cuda", &["Unavailable", "the driver did not start", &name]);
        failing("cuLaunchKernelEx", status).gives("cuda", &["Device(", "could not launch a kernel", &name]);
    }
    failing("cuInit", 919).gives("auto", &["Ok(\"cpu", "cuda: the driver did not start"]);
    failing("nvrtcCompileProgram", 99).gives("cuda", &["Compile", "error 99"]);
}

#[test]
fn statuses_that_end_the_context_spoil_the_device() {
    for status in [226, 700, 810, 911] {
        failing("cuStreamSynchronize", status).gives("cuda", &["Spoiled("]);
        failing("cuModuleLoadData", status).gives("cuda", &["Spoiled("]);
    }
}

#[test]
fn a_full_device_is_not_blamed_on_the_kernel() {
    for call in ["cuModuleLoadData", "cuModuleGetFunction", "cuMemAlloc_v2"] {
        failing(call, 2).gives("cuda", &["OutOfMemory"]);
    }
    failing("cuModuleLoadData", 200).gives("cuda", &["Compile"]);
}

#[test]
fn a_refused_launch_names_the_size_of_large_variables() {
    failing("cuLaunchKernelEx", 1).gives("cuda", &["kernel Lookup needs 16384 bytes"]);
}

#[test]
fn the_toolkits_stub_does_not_hide_the_driver() {
    Machine::new().with("stubs", "libcuda.so").gives("cuda", &["Ok(\"cuda:0"]);
    Machine::new().with("stubs", "libcuda.so.1").gives("cuda", &["Unavailable", "the toolkit's stub"]);
}

#[test]
fn the_named_folder_beats_the_systems_nvrtc() {
    let volta = Machine::new().with("toolkit13", "libnvrtc.so").set("STAND_IN_MAJOR", 7);
    volta.gives("cuda", &["NVRTC 13.0 cannot compile for sm_70", "nvidia-cuda-nvrtc-cu12"]);
    let folder = volta.install("pip12", "libnvrtc.so.12");
    volta.set("ISOKERN_NVRTC_DIR", folder.display()).gives("cuda", &["Ok(\"cuda:0"]);
    Machine::new().set("ISOKERN_NVRTC_DIR", "/nowhere").gives("cuda", &["was not found in /nowhere"]);
}

#[test]
fn an_older_driver_gets_its_own_nvrtc_or_advice() {
    let older = Machine::new().set("STAND_IN_DRIVER", 12040);
    let named =
        Machine::new().set("STAND_IN_DRIVER", 12040).set("ISOKERN_NVRTC_DIR", older.path[1].display());
    named.gives("cuda", &["a driver for CUDA 12 cannot load", "nvidia-cuda-nvrtc-cu12"]);
    older.with("system12", "libnvrtc.so.12").gives("cuda", &["Ok(\"cuda:0"]);
    Machine::new().set("STAND_IN_DRIVER", 11080).gives("cuda", &["supports only CUDA 11"]);
}

#[test]
fn a_bad_cache_limit_is_an_error_and_no_reason_to_take_the_cpu() {
    Machine::new().set("ISOKERN_CACHE_MIB", "1G").gives("auto", &["Invalid", "ISOKERN_CACHE_MIB"]);
}

#[test]
fn a_series_that_the_driver_refuses_is_reported_after_its_stream_is_gone() {
    failing("cuLaunchKernelEx", 1).gives("cuda:graphs=on", &["Device(", "could not launch a kernel"]);
}
