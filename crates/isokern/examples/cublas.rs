//! One layer of a neural network: a kernel fills a matrix, cuBLAS multiplies it, and a kernel finishes the result.
//! All three run on one stream and the same memory, with no copy or wait between them.
//!
//! `cargo run -p isokern --features cublas --example cublas` needs an NVIDIA GPU and cuBLAS.

use isokern::cuda::SharedStream;
use isokern::cuda::cudarc::cublas::sys::{cublasOperation_t::CUBLAS_OP_N, is_culib_present};
use isokern::cuda::cudarc::cublas::{CudaBlas, Gemm, GemmConfig};
use isokern::prelude::*;

const SIDE: usize = 256;

/// Small whole numbers, whose sums are exact in any order.
#[device]
fn pattern(index: usize, period: usize) -> f32 {
    (index % period) as f32 - 3.0
}

struct Fill;

#[kernel]
impl Kernel for Fill {
    fn thread(t: Thread, values: Out<f32>) {
        for (i, value) in t.own(values) {
            *value = pattern(i, 7);
        }
    }
}

struct Rectify;

#[kernel]
impl Kernel for Rectify {
    fn thread(t: Thread, product: &[f32], output: Out<f32>) {
        for (i, value) in t.own(output) {
            *value = product[i].max(0.0);
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::open("cuda")?;
    // SAFETY: this only opens NVIDIA's library. cudarc would panic in any other call if it were missing.
    if !unsafe { is_culib_present() } {
        return Err("libcublas.so was not found; install it, and put its folder in LD_LIBRARY_PATH".into());
    }
    let stream = SharedStream::new(&device)?;
    let blas = CudaBlas::new(stream.cudarc().clone())?;

    // cudarc owns two matrices, and isokern the other two.
    let weights = stream.cudarc().clone_htod(&Vec::from_iter((0..SIDE * SIDE).map(|i| pattern(i, 5))))?;
    let mut output = stream.cudarc().alloc_zeros::<f32>(SIDE * SIDE)?;
    let (mut input, mut product) = (device.alloc(SIDE * SIDE)?, device.alloc(SIDE * SIDE)?);

    launch!(stream, Fill, Grid::auto(), (&mut input))?;
    {
        let (input, mut product) = (stream.lend(&input)?, stream.lend_mut(&mut product)?);
        let (n, transa, transb) = (SIDE as i32, CUBLAS_OP_N, CUBLAS_OP_N);
        let config =
            GemmConfig { transa, transb, m: n, n, k: n, alpha: 1.0, lda: n, ldb: n, beta: 0.0, ldc: n };
        // SAFETY: each matrix has the size that the configuration gives it.
        unsafe { blas.gemm(config, &weights, &input.view(), &mut product.view_mut()) }?;
    }
    stream.borrow_mut(output.as_view_mut(), |output| {
        launch!(stream, Rectify, Grid::auto(), (&product, output))
    })?;

    // A kernel's failure arrives at isokern's waits, not at cudarc's.
    stream.wait()?;
    for (i, value) in stream.cudarc().clone_dtoh(&output)?.into_iter().enumerate() {
        // cuBLAS keeps a matrix column by column.
        let terms = (0..SIDE).map(|k| pattern(k * SIDE + i % SIDE, 5) * pattern(i / SIDE * SIDE + k, 7));
        assert_eq!(value, terms.sum::<f32>().max(0.0), "element {i}");
    }
    println!("{}: all {} elements equal the host's", device.choice(), SIDE * SIDE);
    Ok(())
}
