//! Times kernels beside hand-written CUDA or rayon, on the device that `ISOKERN_BACKEND` selects.
//!
//! Both sides run the same algorithm under the same arithmetic, take turns in one process, and must give
//! the same bits.

mod cuda;
mod matmul;
mod triad;

use std::time::Instant;

use anyhow::{Result, ensure};
use isokern::Device;

const ROUNDS: usize = 15;

/// Enough launches in one timing that the wait at its end does not count.
const GPU_LAUNCHES: usize = 20;

/// One side of a comparison.
trait Contender {
    /// Does the work this many times, and waits for it.
    fn run(&mut self, times: usize) -> Result<()>;

    /// The bits of the result.
    fn output(&mut self) -> Result<Vec<u64>>;
}

/// A benchmark: what one run amounts to, in units of a thousand million, and its two sides.
struct Contest {
    name: String,
    work: (f64, &'static str),
    sides: [Box<dyn Contender>; 2],
}

fn main() -> Result<()> {
    let device = Device::from_env()?;
    let is_gpu = device.info().is_gpu;
    println!("{}\npeer: hand-written {}", device.choice(), if is_gpu { "CUDA" } else { "rayon" });
    for contest in [triad::contest, matmul::contest] {
        let Contest { name, work: (work, unit), mut sides } = contest(&device)?;
        let [ours, peer] = median_seconds(&mut sides, if is_gpu { GPU_LAUNCHES } else { 1 })?;
        ensure!(sides[0].output()? == sides[1].output()?, "{name}: the two results differ");
        let (share, ours, peer) = (100.0 * peer / ours, work / ours, work / peer);
        println!("{name:32} isokern {ours:8.1} {unit:8} peer {peer:8.1} {unit:8} {share:5.1}%");
    }
    Ok(())
}

fn median_seconds(sides: &mut [Box<dyn Contender>; 2], times: usize) -> Result<[f64; 2]> {
    let mut samples = [Vec::new(), Vec::new()];
    sides.iter_mut().try_for_each(|side| side.run(2))?;
    for _ in 0..ROUNDS {
        for (side, samples) in sides.iter_mut().zip(&mut samples) {
            let start = Instant::now();
            side.run(times)?;
            samples.push(start.elapsed().as_secs_f64() / times as f64);
        }
    }
    Ok(samples.map(|mut samples| *samples.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1))
}

/// Values from 1 to 2 with all their bits in use.
fn inputs(len: usize, seed: u64) -> impl Iterator<Item = f64> {
    (1..=len as u64).map(move |index| {
        f64::from_bits(1f64.to_bits() | (index + seed).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 12)
    })
}

fn bits<T: Into<f64> + Copy>(values: &[T]) -> Vec<u64> {
    values.iter().map(|&value| value.into().to_bits()).collect()
}

/// The isokern side of any contest.
struct Ours<T> {
    stream: isokern::Stream,
    launch: isokern::Launch,
    output: isokern::Buffer<T>,
}

impl<T: isokern::Data + Into<f64>> Contender for Ours<T> {
    fn run(&mut self, times: usize) -> Result<()> {
        (0..times).try_for_each(|_| self.stream.submit(&self.launch).map(drop))?;
        Ok(self.stream.wait()?)
    }

    fn output(&mut self) -> Result<Vec<u64>> {
        Ok(bits(&self.stream.download(&self.output)?))
    }
}

/// The rayon side of any contest: a function of two inputs.
struct Rayon<T> {
    inputs: [Vec<T>; 2],
    output: Vec<T>,
    work: fn(&[T], &[T], &mut [T]),
}

impl<T: Into<f64> + Copy> Contender for Rayon<T> {
    fn run(&mut self, times: usize) -> Result<()> {
        (0..times).for_each(|_| (self.work)(&self.inputs[0], &self.inputs[1], &mut self.output));
        Ok(())
    }

    fn output(&mut self) -> Result<Vec<u64>> {
        Ok(bits(&self.output))
    }
}

/// Defines a function that runs as AVX2 code where isokern's kernels do.
macro_rules! with_best_instructions {
    (fn $name:ident($($param:ident: $ty:ty),*) $body:block) => {
        fn $name($($param: $ty),*) {
            #[cfg(target_arch = "x86_64")]
            if isokern::backend::native::has_avx2() {
                #[target_feature(enable = "avx2,fma")]
                fn wide($($param: $ty),*) $body
                // SAFETY: the processor has these features.
                return unsafe { wide($($param),*) };
            }
            $body
        }
    };
}
use with_best_instructions;

#[test]
fn every_kernel_compiles() -> isokern::Result<()> {
    Device::from_env()?.compile(&[isokern::entry!(triad::Triad), isokern::entry!(matmul::Product)])
}
