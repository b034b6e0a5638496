//! The seeded choices of a launch.

use fastrand::Rng;

/// Schedules come in pairs. The second of a pair takes each order backwards, so that between them any two
/// blocks, and any two threads of a block, go first.
pub struct Schedule {
    orders: Rng,
    turns: Rng,
    is_backwards: bool,
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Schedule {
    /// Schedule `number` of the launch that is `sequence` on its stream.
    pub fn new(seed: u64, number: usize, sequence: u64) -> Self {
        let mix = |seed, more: u64| Rng::with_seed(seed).u64(..) ^ more;
        let mut orders = Rng::with_seed(mix(mix(seed, number as u64 / 2), sequence));
        Self { turns: orders.fork(), orders, is_backwards: number % 2 == 1 }
    }

    pub fn resident_blocks(&mut self) -> usize {
        self.orders.usize(1..=4)
    }

    /// Each of `0..len` once.
    pub fn order(&mut self, len: usize) -> impl Iterator<Item = usize> + use<> {
        let (first, mut step) = (self.orders.usize(..len), self.orders.usize(1..=len));
        while gcd(step, len) != 1 {
            step += 1;
        }
        let (first, step) =
            if self.is_backwards { (first + len - step % len, len - step % len) } else { (first, step) };
        std::iter::successors(Some(first % len), move |index| Some((index + step) % len)).take(len)
    }

    /// How many passes of loops a thread may make in its turn.
    pub fn passes(&mut self) -> u32 {
        self.turns.u32(64..1024)
    }

    /// Whether a thread's turn goes on past atomics. If each one ended it, threads would stay in step, and a
    /// missing barrier between two phases of atomics would never show.
    pub fn sprints(&mut self) -> bool {
        self.turns.u8(..8) == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_takes_the_same_permutation_both_ways() {
        for (seed, len) in (0..20).zip([1, 2, 3, 32, 90].into_iter().cycle()) {
            let [forwards, mut backwards] =
                [0, 1].map(|number| Schedule::new(seed, number, 1).order(len).collect::<Vec<_>>());
            backwards.reverse();
            assert_eq!(forwards, backwards);
            backwards.sort();
            assert_eq!(backwards, (0..len).collect::<Vec<_>>());
        }
    }

    #[test]
    fn the_seed_decides_the_order() {
        let order = |seed| Schedule::new(seed, 0, 1).order(1000).collect::<Vec<_>>();
        assert_eq!(order(7), order(7));
        assert_ne!(order(7), order(8));
    }
}
