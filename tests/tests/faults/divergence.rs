//! Barriers and warp collectives that only some threads reach.

use isokern::prelude::*;

const SOURCE: &str = include_str!("divergence.rs");
const ONE_BLOCK: Grid = Grid::blocks(1).with_block(128);

faulty! {
    a_barrier_in_each_branch: ONE_BLOCK, (), "only some threads of the block";
    |t, data, _, _| {
        if FIXED || t.thread_index() % 2 == 0 {
            t.sync(); // here
            data[t.thread_index()].set(1);
        } else {
            data[t.thread_index()].set(t.block_count_if(true) as u32); // here
        }
    }
}

faulty! {
    return_before_a_barrier: ONE_BLOCK, (), "only some threads of the block";
    |t, data, _, _| {
        if !FIXED && t.thread_index() >= 100 { return }
        t.sync(); // here
        data[t.thread_index()].set(1);
    }
}

faulty! {
    barrier_in_an_uneven_loop: ONE_BLOCK, (), "only some threads of the block";
    |t, data, _, _| {
        for i in t.block_stride(if FIXED { 256 } else { 200 }) {
            data[i].set(1);
            t.sync(); // here
        }
    }
}

faulty! {
    block_reduction_in_a_branch: ONE_BLOCK, (), "only some threads of the block";
    |t, data, _, _| {
        if FIXED || t.thread_index() < 64 {
            data[t.thread_index()].set(t.block_reduce(1, |a, b| a + b)); // here
        }
    }
}

faulty! {
    ballot_in_a_branch: ONE_BLOCK, (), "only some threads of the warp";
    |t, data, _, _| {
        if FIXED || t.lane() < 16 {
            data[t.thread_index()].set(u32::from(t.warp_ballot(true) != 0)); // here
        }
    }
}

faulty! {
    shuffle_meets_a_barrier: ONE_BLOCK, (), "only some threads of the warp";
    |t, data, _, _| {
        if FIXED || t.lane() > 0 {
            data[t.thread_index()].set(t.warp_shuffle(5, 1)); // here
        }
        t.sync(); // here
    }
}
