//! Atomics, fences, and the forward-progress rule.

use isokern::Result;
use isokern::prelude::*;

use super::{stream, upload, zeros};

macro_rules! test_width {
    ($($int:ident)*) => {$(
        mod $int {
            use super::*;

            type Int = std::primitive::$int;

            struct Operations;
            const IN_TURN: u32 = 0;
            const CONTENDED: u32 = 1;
            const COLLECT: u32 = 2;

            #[device]
            fn in_turn(cell: &Atomic<Int>, a: Int, b: Int) -> [Int; 13] {
                cell.set(a);
                let old = [cell.add(b), cell.sub(a), cell.min(a), cell.xor(b), cell.max(a), cell.and(b), cell.or(a), cell.swap(b)];
                let refused = cell.compare_exchange(b ^ 1, a).err().unwrap();
                let exchanged = cell.compare_exchange(b, a).ok().unwrap();
                let after = cell.get();
                cell.store_release(b);
                let [o0, o1, o2, o3, o4, o5, o6, o7] = old;
                [o0, o1, o2, o3, o4, o5, o6, o7, refused, exchanged, after, cell.load_acquire(), cell.get()]
            }

            #[kernel]
            impl Kernel<IN_TURN> for Operations {
                type Shared = Atomic<Int>;

                fn thread(t: Thread<Self::Shared>, inputs: &[(Int, Int)], cells: &[Atomic<Int>], out: Out<[[Int; 13]; 2]>) {
                    for (i, results) in t.own(out) {
                        let (a, b) = inputs[i];
                        *results = [in_turn(&cells[i], a, b), in_turn(t.shared(), a, b)];
                    }
                }
            }

            #[kernel]
            impl Kernel<CONTENDED> for Operations {
                fn thread(t: Thread, inputs: &[Int], cells: &[Atomic<Int>]) {
                    for i in t.stride(inputs.len()) {
                        let x = inputs[i];
                        cells[0].add(x);
                        cells[1].sub(x);
                        cells[2].min(x);
                        cells[3].max(x);
                        cells[4].xor(x);
                        cells[6].add(cells[5].swap(x));
                        let mut seen = cells[7].get();
                        while let Err(now) = cells[7].compare_exchange(seen, seen * (x | 1)) {
                            seen = now;
                        }
                    }
                }
            }

            #[kernel]
            impl Kernel<COLLECT> for Operations {
                fn thread(_: Thread, cells: &[Atomic<Int>]) {
                    cells[6].add(cells[5].swap(0));
                }
            }

            #[test]
            fn each_operation_returns_the_old_value() -> Result<()> {
                let edges = [0, 5, Int::MIN, Int::MAX, Int::MAX / 3, !2];
                let inputs: Vec<(Int, Int)> = edges.iter().flat_map(|&a| edges.map(|b| (a, b))).collect();
                let (stream, on_device, cells, mut out) = (stream(), upload(inputs.clone()), zeros(36), zeros(36));
                launch!(stream, Operations[IN_TURN], Grid::blocks(4).with_block(1), (&on_device, &cells, &mut out))?;
                for ((a, b), results) in inputs.into_iter().zip(stream.download(&out)?) {
                    let mixed = b.min(a) ^ b;
                    let masked = mixed.max(a) & b;
                    let expected = [a, a.wrapping_add(b), b, b.min(a), mixed, mixed.max(a), masked, masked | a, b, b, a, b, b];
                    assert_eq!(results, [expected; 2], "{a}, {b}");
                }
                Ok(())
            }

            #[test]
            fn no_update_is_lost_under_contention() -> Result<()> {
                let inputs = || (1..5000_u64).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15) as Int);
                let (stream, on_device, cells) = (stream(), upload(inputs()), upload([0, 0, Int::MAX, Int::MIN, 0, 0, 0, 1]));
                launch!(stream, Operations[CONTENDED], Grid::blocks(8).with_block(40), (&on_device, &cells))?;
                // Which value was swapped in last depends on the order of threads, but not its sum with the others.
                launch!(stream, Operations[COLLECT], Grid::blocks(1).with_block(1), (&cells))?;
                let cells = stream.download(&cells)?;
                let sum = inputs().fold(0, Int::wrapping_add);
                let (min, max, xor) = (inputs().min().unwrap(), inputs().max().unwrap(), inputs().fold(0, |a, b| a ^ b));
                assert_eq!(cells[..5], [sum, sum.wrapping_neg(), min, max, xor]);
                assert_eq!(cells[6], sum);
                assert_eq!(cells[7], inputs().map(|x| x | 1).fold(1, Int::wrapping_mul));
                Ok(())
            }
        }
    )*};
}

test_width!(u32 i32 u64 i64);

#[test]
fn a_block_may_wait_for_the_holder_of_an_earlier_ticket() -> Result<()> {
    struct Chain;
    #[kernel]
    impl Kernel for Chain {
        fn thread(t: Thread, tickets: &[Atomic<u32>], ready: &[Atomic<u32>], sums: &[Scatter<u64>]) {
            let ticket =
                t.block_broadcast(if t.thread_index() == 0 { tickets[0].add(1) } else { 0 }, 0) as usize;
            if t.thread_index() == t.block_size() - 1 {
                let mut before = 0;
                if ticket > 0 {
                    while ready[ticket - 1].load_acquire() == 0 {}
                    before = sums[ticket - 1].get();
                }
                sums[ticket].set(before + ticket as u64);
                ready[ticket].store_release(1);
            }
            t.sync();
            assert_eq!(sums[ticket].get(), (ticket * (ticket + 1) / 2) as u64);
        }
    }

    // More blocks than any device holds at once.
    for (blocks, size) in [(6000, 1), (200, 33)] {
        let (stream, tickets, ready, mut sums) = (stream(), zeros(1), zeros(blocks), zeros(blocks));
        launch!(stream, Chain, Grid::blocks(blocks).with_block(size), (&tickets, &ready, &mut sums))?;
        assert!(stream.download(&sums)?.into_iter().eq((0..blocks as u64).map(|n| n * (n + 1) / 2)));
    }
    Ok(())
}

#[test]
fn fences_let_the_last_thread_read_what_all_others_wrote() -> Result<()> {
    struct LastSums;
    #[kernel]
    impl Kernel for LastSums {
        fn thread(t: Thread, parts: &[Scatter<u32>], state: &[Atomic<u32>]) {
            parts[t.global_index()].set(t.global_index() as u32);
            fence();
            if state[0].add(1) as usize == parts.len() - 1 {
                fence();
                state[1].set(parts.iter().map(|part| part.get()).sum());
            }
        }
    }

    let (stream, mut parts, state) = (stream(), zeros(3000), zeros(2));
    launch!(stream, LastSums, Grid::blocks(100).with_block(30), (&mut parts, &state))?;
    assert_eq!(stream.download(&state)?, [3000, (0..3000).sum()]);
    Ok(())
}
