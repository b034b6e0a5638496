//! Peers that are built apart, as shared libraries. They use the same CUDA context as isokern.

#[path = "../../peers/interface.rs"]
mod interface;

use std::ffi::{CString, c_void};

use anyhow::{Context, Result, ensure};
use interface::RawProblem;
use isokern::Device;

use super::Problem;
use crate::contest::{Contender, Peer, Summary};
use crate::results::Target;

pub struct Library {
    name: &'static str,
    file: &'static str,
}

impl Library {
    pub const CUB: Self = Self { name: "CUB", file: "libcub_peer.so" };
    pub const CUBECL: Self = Self { name: "CubeCL", file: "libcubecl_peer.so" };

    /// The peer has no form if the library was not built.
    pub fn peer(&self, device: &Device, problem: &Problem, target: Target) -> Result<Peer<'static>> {
        let path = crate::beside_program(self.file)?;
        if !path.exists() {
            return Ok(Peer { name: self.name, target, forms: Vec::new() });
        }
        let &Problem { name, inputs, output_bytes, size, blocks, threads } = problem;
        let name = CString::new(name)?;
        let raw = RawProblem {
            name: name.as_ptr(),
            inputs: inputs.map(<[u8]>::as_ptr),
            input_bytes: inputs.map(<[u8]>::len),
            output_bytes,
            size,
            blocks,
            threads,
            device: device.info().index,
        };
        // SAFETY: the library is built from `benches/peers`, where its functions have these types. It is never
        // unloaded, and `peer_open` copies what the problem points at.
        let opened = unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(&path).context("cannot load a peer")?));
            let open = library.get::<unsafe extern "C" fn(&RawProblem) -> State>("peer_open")?;
            let (run, read, close) =
                (*library.get("peer_run")?, *library.get("peer_read")?, *library.get("peer_close")?);
            let state = open(&raw);
            ensure!(!state.is_null(), "{} cannot set up {}", self.name, problem.name);
            Opened { state, output_bytes, run, read, close }
        };
        Ok(Peer::new(self.name, target, opened))
    }
}

type State = *mut c_void;

struct Opened {
    state: State,
    output_bytes: usize,
    run: unsafe extern "C" fn(State, usize) -> bool,
    read: unsafe extern "C" fn(State, *mut u8) -> bool,
    close: unsafe extern "C" fn(State),
}

impl Contender for Opened {
    fn run(&mut self, times: usize) -> Result<()> {
        // SAFETY: the state is open.
        ensure!(unsafe { (self.run)(self.state, times) }, "the peer failed");
        Ok(())
    }

    fn result(&mut self, summary: Summary) -> Result<u64> {
        let mut bytes = vec![0; self.output_bytes];
        // SAFETY: the state is open, and there is room for its output.
        ensure!(unsafe { (self.read)(self.state, bytes.as_mut_ptr()) }, "the peer gave no result");
        Ok(summary(&bytes))
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        // SAFETY: the state is open, and is not used again.
        unsafe { (self.close)(self.state) }
    }
}
