//! The benchmark's kernels in CubeCL, behind the functions that it loads. Launches are unchecked, which is CubeCL's
//! fastest form.

#[path = "../../interface.rs"]
mod interface;
mod kernels;

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cubecl::cuda::{CudaDevice, CudaRuntime};
use cubecl::prelude::*;
use cubecl::server::Handle;
use interface::RawProblem;

pub struct Peer {
    client: ComputeClient<CudaRuntime>,
    name: String,
    /// The inputs and the output, each with its length in 32-bit words.
    buffers: [(Handle, usize); 3],
    size: usize,
    blocks: [u32; 2],
    threads: u32,
}

impl Peer {
    fn queue(&self) {
        let (client, size) = (&self.client, self.size);
        let (count, dim) =
            (CubeCount::Static(self.blocks[0], self.blocks[1], 1), CubeDim::new_1d(self.threads));
        // SAFETY: the lengths are those of the buffers, and each kernel keeps to those of its problem.
        unsafe {
            let [a, b, output] =
                self.buffers.clone().map(|(handle, len)| ArrayArg::from_raw_parts(handle, len));
            match self.name.as_str() {
                "matmul" => kernels::matmul::launch_unchecked(client, count, dim, a, b, output, size),
                "stencil" => kernels::stencil::launch_unchecked(client, count, dim, a, output, size),
                "nbody" => kernels::nbody::launch_unchecked(client, count, dim, a, output, size),
                "histogram" => kernels::histogram::launch_unchecked(client, count, dim, a, output, size),
                other => panic!("there is no kernel {other}"),
            }
        }
    }
}

/// # Safety
///
/// The problem's pointers are valid for its lengths.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn peer_open(problem: &RawProblem) -> Option<Box<Peer>> {
    // SAFETY: the caller's promise.
    let (name, [a, b]) = unsafe {
        let inputs = [0, 1].map(|k| std::slice::from_raw_parts(problem.inputs[k], problem.input_bytes[k]));
        (CStr::from_ptr(problem.name).to_string_lossy().into_owned(), inputs)
    };
    let open = || {
        let client = CudaRuntime::client(&CudaDevice::new(problem.device));
        let upload = |bytes: &[u8]| {
            (client.create_from_slice(if bytes.is_empty() { &[0; 4] } else { bytes }), bytes.len() / 4)
        };
        let buffers = [a, b, &vec![0; problem.output_bytes]].map(upload);
        let (blocks, threads) = (problem.blocks.map(|blocks| blocks as u32), problem.threads as u32);
        Box::new(Peer { client, name, buffers, size: problem.size, blocks, threads })
    };
    catch_unwind(open).ok()
}

#[unsafe(no_mangle)]
pub extern "C" fn peer_run(peer: &Peer, times: usize) -> bool {
    let run = || {
        (0..times).for_each(|_| peer.queue());
        cubecl::future::block_on(peer.client.sync()).expect("the kernel runs");
    };
    catch_unwind(AssertUnwindSafe(run)).is_ok()
}

/// # Safety
///
/// `to` has room for the output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn peer_read(peer: &Peer, to: *mut u8) -> bool {
    let (handle, words) = peer.buffers[2].clone();
    // SAFETY: the caller's promise.
    let to = unsafe { std::slice::from_raw_parts_mut(to, 4 * words) };
    catch_unwind(AssertUnwindSafe(|| {
        to.copy_from_slice(&peer.client.read_one_unchecked(handle)[..4 * words])
    }))
    .is_ok()
}

#[unsafe(no_mangle)]
pub extern "C" fn peer_close(_peer: Box<Peer>) {}
