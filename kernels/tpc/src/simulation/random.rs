//! The seeded stream of random numbers, and the distributions drawn from it.

use std::f64::consts::TAU;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_distr::{Exp1, Gamma, Poisson, StandardNormal};
use rand_pcg::Pcg64Mcg;

pub(super) struct Random(Pcg64Mcg);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.random::<f64>()
    }

    pub fn index(&mut self, len: usize) -> usize {
        self.0.random_range(0..len)
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random::<f64>() < probability
    }

    pub fn sign(&mut self) -> i8 {
        if self.0.random() { 1 } else { -1 }
    }

    pub fn azimuth(&mut self) -> f64 {
        self.between(0.0, TAU)
    }

    pub fn direction(&mut self) -> [f64; 3] {
        let (z, phi) = (self.between(-1.0, 1.0), self.azimuth());
        let transverse = (1.0 - z * z).sqrt();
        [transverse * phi.cos(), transverse * phi.sin(), z]
    }

    pub fn normal(&mut self, sigma: f64) -> f64 {
        sigma * self.0.sample::<f64, _>(StandardNormal)
    }

    pub fn exponential(&mut self, mean: f64) -> f64 {
        mean * self.0.sample::<f64, _>(Exp1)
    }

    /// Of unit scale; 0 unless `shape` is positive.
    pub fn gamma(&mut self, shape: f64) -> f64 {
        Gamma::new(shape, 1.0).map_or(0.0, |gamma| self.0.sample(gamma))
    }

    /// 0 unless `mean` is positive.
    pub fn poisson(&mut self, mean: f64) -> usize {
        Poisson::new(mean).map_or(0, |poisson| self.0.sample(poisson) as usize)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }
}
