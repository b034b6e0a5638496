//! Which kernels can tell the shape of their launch, and so leave no choice to the backend.

use isokern::prelude::*;

use super::{stream, zeros};

/// What a kernel that declares nothing gets from `Grid::auto()`.
#[derive(Debug, PartialEq)]
enum Verdict {
    AnyShape,
    FixedBlock,
    FixedGrid,
    Refused,
}

/// Defines a kernel and a test of its verdict for each body.
macro_rules! verdicts {
    (|$t:ident, $x:ident, $y:ident, $z:ident, $s:ident, $a:ident| $($verdict:ident { $($name:ident $body:block)* })*) => {$($(
        #[test]
        #[allow(unused_variables, clippy::while_let_on_iterator, clippy::needless_range_loop)]
        fn $name() {
            struct Sample;

            #[kernel]
            impl Kernel for Sample {
                type Shared = [Cell<f32>; 256];

                fn thread(
                    $t: Thread<Self::Shared>,
                    $x: &[f32],
                    $y: Out<f32>,
                    $z: Out<f32>,
                    $s: &[Scatter<f32>],
                    $a: &[Atomic<u32>],
                ) $body
            }

            let leeway = entry!(Sample).leeway().unwrap();
            let is_refused = || {
                let [x, mut y, mut z, mut s] = [(); 4].map(|()| zeros::<f32>(0));
                let launched = launch!(stream(), Sample, Grid::auto(), (&x, &mut y, &mut z, &mut s, &zeros(1)));
                launched.is_err_and(|error| error.to_string().contains("Grid::items"))
            };
            let verdict = match (leeway.block_size, leeway.block_count) {
                _ if is_refused() => Verdict::Refused,
                (true, true) => Verdict::AnyShape,
                (false, true) => Verdict::FixedBlock,
                (false, false) => Verdict::FixedGrid,
                (true, false) => panic!("the size of a block is part of that of the grid"),
            };
            assert_eq!(verdict, Verdict::$verdict);
        }
    )*)*};
}

const FLAGS: [bool; 2] = [false, true];

#[device]
fn add_to(sum: &mut f32, value: f32) {
    *sum += value;
}

#[device]
fn copy_items(items: isokern::Stride, from: &[f32], to: &[Scatter<f32>]) {
    for i in items {
        to[i].set(from[i]);
    }
}

verdicts! {
    |t, x, y, z, s, a|

    AnyShape {
        nothing {}
        owned_items { let k = x.len() as f32; for (i, y) in t.own(y) { *y += k * x[i].sin(); } }
        zipped_views { for ((_, y), (_, z)) in t.own(y).zip(t.own(z)) { *y = *z; } }
        own_zipped_with_stride { for ((_, y), i) in t.own(y).zip(t.stride(x.len())) { *y = x[i]; } }
        one_loop_after_another { for (_, y) in t.own(y) { *y = 1.0; } for i in t.stride(s.len()) { s[i].set(2.0); } }
        closure_for_each_item { t.own(y).for_each(|(i, y)| *y = x[i]); }
        filtered_items { for i in t.stride(x.len()).filter(|&i| x[i] > 0.0) { s[i].set(1.0); } }
        three_zipped_shares { t.own(y).zip(t.own(z)).zip(t.stride(9)).for_each(|(((_, y), (_, z)), i)| *y = *z + x[i]); }
        items_drawn_by_hand { let mut items = t.stride(x.len()); while let Some(i) = items.next() { s[i].set(1.0); } }
        share_passed_to_a_helper { copy_items(t.stride(x.len()), x, s); }
        thin_share { for i in t.thin_stride(x.len()) { s[i].set(x[i]); } }
        skipped_items { for i in t.stride(x.len()) { if x[i] < 0.0 { continue; } a[0].add(1); } }
        sum_within_an_item {
            for (i, y) in t.own(y) {
                let mut sum = 0.0;
                for k in 0..i { add_to(&mut sum, x[k]); }
                let near: [f32; 3] = core::array::from_fn(|k| x[k]);
                *y = sum + near.iter().sum::<f32>();
            }
        }
        table_made_before_the_loop {
            let mut table = [0.0; 4];
            for k in 0..4 { table[k] = k as f32; }
            for (i, y) in t.own(y) { *y = table[i % 4]; }
        }
        share_in_a_common_loop { for _ in 0..3 { for i in t.stride(s.len()) { s[i].set(s[i].get() + 1.0); } } }
    }

    FixedBlock {
        place_in_the_block { for (_, y) in t.own(y) { *y = t.thread_index() as f32; } }
        lane { for (_, y) in t.own(y) { *y = t.lane() as f32; } }
        every_thread_of_a_block { for _ in t.block_items(x.len()) { a[0].add(1); } }
        sum_over_a_block {
            for row in t.block_items(s.len()) {
                let sum = t.block_reduce(t.block_stride(9).map(|k| x[row + k]).sum::<f32>(), |a: f32, b: f32| a + b);
                if t.thread_index() == 0 { s[row].set(sum); }
            }
        }
        tile_in_shared_memory {
            for tile in t.block_items(s.len()) {
                t.shared()[t.thread_index()].set(x[tile]);
                t.sync();
                if t.thread_index() == 0 { s[tile].set(t.shared()[9].get()); }
                t.sync();
            }
        }
    }

    FixedGrid {
        running_sum { let mut sum = 0.0; for (_, y) in t.own(y) { sum += *y; *y = sum; } }
        sum_through_a_reference { let mut sum = 0.0; for (_, y) in t.own(y) { add_to(&mut sum, *y); *y = sum; } }
        sum_in_an_array { let mut sums = [0.0; 2]; for (i, y) in t.own(y) { sums[i % 2] += *y; *y = sums[0]; } }
        sum_in_a_closure {
            let mut sum = 0.0;
            for value in t.stride(x.len()).map(move |i| { sum += x[i]; sum }) { a[0].add(value as u32); }
        }
        sum_of_a_share { let sum = t.stride(x.len()).map(|i| x[i]).sum::<f32>(); for (_, y) in t.own(y) { *y = sum; } }
        flag_for_the_first_item { let mut first = true; for (_, y) in t.own(y) { if first { *y = 1.0; } first = false; } }
        flag_that_an_item_sets { let mut seen = false; for (_, y) in t.own(y) { if seen { *y = 1.0; } seen = *y > 0.0; } }
        count_behind_a_flag { let flags = [false, x.is_empty()]; if flags[s.len() % 2] { a[0].add(1); } }
        count_behind_a_table { if FLAGS[s.len() % 2] { a[0].add(1); } }
        numbered_items { for (k, (_, y)) in t.own(y).enumerate() { *y = k as f32; } }
        share_zipped_with_a_slice { for ((_, y), x) in t.own(y).zip(x) { *y = *x; } }
        zip_out_of_step { for (i, (_, y)) in t.stride(x.len()).filter(|&i| x[i] > 0.0).zip(t.own(y)) { *y = x[i]; } }
        first_items_only { for (_, y) in t.own(y).take(2) { *y = 1.0; } }
        all_but_the_first_item { for (_, y) in t.own(y).skip(1) { *y = 1.0; } }
        every_other_item { for (_, y) in t.own(y).step_by(2) { *y = 1.0; } }
        one_item { if let Some((_, y)) = t.own(y).next() { *y = 1.0; } }
        loop_that_breaks { for (i, y) in t.own(y) { if x[i] < 0.0 { break; } *y = 1.0; } }
        loop_that_returns { for (i, y) in t.own(y) { if x[i] < 0.0 { return; } *y = 1.0; } }
        share_within_a_share { for (_, y) in t.own(y) { for i in t.stride(x.len()) { *y += x[i]; } } }
        one_share_or_another { for _ in if x.is_empty() { t.stride(9) } else { t.block_stride(9) } { a[0].add(1); } }
        count_of_threads { a[0].add(1); }
        printed_items { for i in t.stride(x.len()) { println!("{i}"); } }
        sum_in_shared_memory {
            let own = &t.shared()[t.thread_index()];
            own.set(0.0);
            for (_, y) in t.own(y) { own.set(own.get() + *y); *y = own.get(); }
        }
        place_in_the_grid { for (_, y) in t.own(y) { *y = t.global_index() as f32; } }
        first_thread_only { if t.global_index() == 0 { a[0].set(1); } }
        first_thread_beside_a_share { if t.global_index() == 0 { a[0].set(1); } for (_, y) in t.own(y) { *y = 1.0; } }
        grid_stride_by_hand { for i in (t.global_index()..s.len()).step_by(t.global_size()) { s[i].set(1.0); } }
        block_stride_by_hand { let mut i = t.block_index(); while i < s.len() { a[0].add(1); i += t.block_count(); } }
        sum_for_each_thread {
            let sum = t.stride(x.len()).map(|i| x[i]).sum::<f32>();
            if t.global_index() < s.len() { s[t.global_index()].set(sum); }
        }
    }

    Refused {
        guarded_index { let i = t.global_index(); if i < s.len() { s[i].set(1.0); } }
        early_return { let i = t.global_index(); if i >= x.len() { return; } a[0].add(x[i] as u32); }
        checked_index { if let Some(slot) = s.get(t.global_index()) { slot.set(1.0); } }
        index_by_hand { s[t.block_index() * t.block_size() + t.thread_index()].set(1.0); }
        index_in_two_dimensions { let [column, row, _] = t.global_xyz(); s[9 * row + column].set(1.0); }
        block_for_each_row { for k in t.block_stride(9) { s[9 * t.block_index() + k].set(1.0); } }
        index_beside_a_share {
            for (_, y) in t.own(y) { *y = 1.0; }
            if t.global_index() < s.len() { s[t.global_index()].set(1.0); }
        }
    }
}
