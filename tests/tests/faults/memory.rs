//! Reads of memory that nothing has written, and indices out of range.

use isokern::prelude::*;

const SOURCE: &str = include_str!("memory.rs");
const ONE_BLOCK: Grid = Grid::blocks(1).with_block(128);

faulty! {
    shared_counter_not_cleared: ONE_BLOCK, Atomic<u32>, "nothing has written byte 0 of shared memory";
    |t, data, _, _| {
        if FIXED && t.thread_index() == 0 { t.shared().set(0) }
        t.sync();
        t.shared().add(1); // here
        t.sync();
        data[t.thread_index()].set(t.shared().get());
    }
}

faulty! {
    tile_filled_only_in_part: ONE_BLOCK, [Cell<u32>; 128], "nothing has written byte 508 of shared memory";
    |t, data, _, _| {
        if FIXED || t.thread_index() < 127 { t.shared()[t.thread_index()].set(1) }
        t.sync();
        data[t.thread_index()].set(t.shared()[127 - t.thread_index()].get()); // here
    }
}

faulty! {
    shared_memory_of_an_earlier_block: Grid::blocks(8).with_block(1), Cell<u32>, "uninitialised";
    |t, data, flags, _| {
        if FIXED || flags[0].add(1) < 7 { t.shared().set(1) }
        data[t.block_index()].set(t.shared().get()); // here
    }
}

faulty! {
    sum_into_an_unwritten_buffer: ONE_BLOCK, (), "uninitialised", initcheck;
    |t, data, _, fresh| {
        let sum = &fresh[t.thread_index()];
        if FIXED { sum.set(0) }
        sum.set(sum.get() + data[t.thread_index()].get()); // here
    }
}

faulty! {
    halo_never_written: ONE_BLOCK, (), "nothing has written element 128 of its buffer 3", initcheck;
    |t, data, _, fresh| {
        for i in t.block_stride(if FIXED { 129 } else { 128 }) { fresh[i].set(1) }
        t.sync();
        data[t.thread_index()].set(fresh[t.thread_index() + 1].get()); // here
    }
}

faulty! {
    grid_larger_than_the_buffer: Grid::blocks(3).with_block(100), (), "the len is 256";
    |t, data, _, _| {
        if !FIXED || t.global_index() < data.len() {
            data[t.global_index()].set(1); // here
        }
    }
}

faulty! {
    block_larger_than_the_tile: ONE_BLOCK, [Cell<u32>; 127], "the len is 127 but the index is 127";
    |t, _, _, _| {
        for i in t.block_stride(if FIXED { 127 } else { t.block_size() }) {
            t.shared()[i].set(1); // here
        }
    }
}

faulty! {
    neighbour_before_the_first: ONE_BLOCK, (), "the index is 18446744073709551615";
    |t, data, _, fresh| {
        let i = t.thread_index();
        fresh[i].set(data[if FIXED { i.saturating_sub(1) } else { i - 1 }].get()); // here
    }
}
