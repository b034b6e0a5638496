use isokern::prelude::*;
use isokern_primitives::Flag;
use proptest::prelude::*;

use super::{Bench, assert_refused, assert_same, cases, config};

#[derive(Clone, Copy, Debug, PartialEq, Data)]
struct Hit {
    charge: f32,
    pad: u16,
}

#[device]
impl Flag for Hit {
    fn is_set(self) -> bool {
        self.charge > 100.0
    }
}

/// What a buffer that held `blank` should hold once it has received `kept`.
fn padded<T: Copy>(kept: &[T], room: usize, blank: T) -> Vec<T> {
    kept.iter().copied().chain(std::iter::repeat(blank)).take(room).collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn flagged_items_keep_their_order_and_overflow_is_counted(
        case in cases(),
        tenths_kept in 0..=10u64,
        room in 0.0..2.0f64,
    ) {
        let mut bench = Bench::new(case);
        let room = (room * case.len as f64) as usize;
        let (items, flags) = (case.items(|random| random), case.items(|random| random % 10 < tenths_kept));
        let places: Vec<u32> = (0..case.used() as u32).filter(|&i| flags[i as usize]).collect();
        let kept: Vec<u64> = places.iter().map(|&i| items[i as usize]).collect();

        let (input, bools) = (bench.upload(&items), bench.upload(&flags));
        let (mut output, mut count) = (bench.upload(&vec![7u64; room]), bench.upload(&[u32::MAX]));
        bench.call().compact(&input, &bools, &mut output, &mut count).unwrap();
        assert_same(&bench.download(&output), &padded(&kept, room, 7));
        assert_same(&bench.download(&count), &[kept.len() as u32]);

        let integers = bench.upload(&flags.iter().map(|&flag| u32::from(flag) << 20).collect::<Vec<_>>());
        let (mut output, mut count) = (bench.upload(&vec![7u32; room]), bench.upload(&[u32::MAX]));
        bench.call().compact_indices(&integers, &mut output, &mut count).unwrap();
        assert_same(&bench.download(&output), &padded(&places, room, 7));
        assert_same(&bench.download(&count), &[kept.len() as u32]);
    }

    #[test]
    fn items_can_be_their_own_flags(case in cases()) {
        let mut bench = Bench::new(case);
        let hits = case.items(|random| Hit { charge: (random % 300) as f32, pad: (random >> 32) as u16 });
        let kept: Vec<Hit> = hits[..case.used()].iter().copied().filter(|hit| hit.charge > 100.0).collect();
        let (input, mut output, mut count) = (bench.upload(&hits), bench.upload(&hits), bench.upload(&[0u32]));
        bench.call().compact(&input, &input, &mut output, &mut count).unwrap();
        assert_same(&bench.download(&output)[..bench.download(&count)[0] as usize], &kept);
    }
}

#[test]
fn flags_must_match_the_items() {
    let mut bench = Bench::plain();
    let (input, flags) = (bench.upload(&[1u64; 3]), bench.upload(&[true; 2]));
    let (mut output, mut count) = (bench.upload(&[0u64; 3]), bench.upload(&[0u32]));
    assert_refused(bench.call().compact(&input, &flags, &mut output, &mut count), "flags has length 2");
}
