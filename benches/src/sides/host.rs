//! Plain Rust.

use anyhow::Result;
use bytemuck::{Pod, cast_slice};
use rayon::prelude::*;

use crate::contest::{Contender, Peer, Summary};
use crate::results::Target;

pub struct Host<T, F> {
    output: Vec<T>,
    work: F,
}

impl<T: Pod + Send, F: FnMut(&mut [T])> Host<T, F> {
    /// `work` gets an output of `len` elements that start as zeros.
    pub fn new(len: usize, work: F) -> Self {
        Self { output: (0..len).into_par_iter().map(|_| T::zeroed()).collect(), work }
    }
}

impl<T: Pod, F: FnMut(&mut [T])> Contender for Host<T, F> {
    fn run(&mut self, times: usize) -> Result<()> {
        (0..times).for_each(|_| (self.work)(std::hint::black_box(&mut self.output)));
        Ok(())
    }

    fn result(&mut self, summary: Summary) -> Result<u64> {
        Ok(summary(cast_slice(&self.output)))
    }
}

/// A peer with a form for each set of vector instructions that the processor has.
pub fn on_rayon<'a, T: Pod + Send>(
    share: f64,
    len: usize,
    work: impl Fn(Instructions, &mut [T]) + Copy + 'a,
) -> Peer<'a> {
    let form = |set| Box::new(Host::new(len, move |output| work(set, output))) as Box<dyn Contender>;
    let forms = Instructions::available().into_iter().map(form).collect();
    Peer { name: "rayon", target: Target::Share(share), forms }
}

/// A set of instructions that this processor has.
#[derive(Clone, Copy)]
pub struct Instructions(Set);

#[derive(Clone, Copy)]
enum Set {
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Instructions {
    fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            let has_wider = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vl");
            return [Self(Set::Avx2)].into_iter().chain(has_wider.then_some(Self(Set::Avx512))).collect();
        }
        vec![Self(Set::Baseline)]
    }

    /// Runs a closure as code for these instructions. It must be `#[inline(always)]`.
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,fma,avx512f,avx512vl")]
        fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        match self.0 {
            Set::Baseline => work(),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `available` found these features.
            Set::Avx2 => unsafe { with_avx2(work) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Set::Avx512 => unsafe { with_avx512(work) },
        }
    }
}
