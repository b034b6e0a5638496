//! Results that change with the schedule, and kernels that never end.

use isokern::prelude::*;

const SOURCE: &str = include_str!("progress.rs");
const ONE_BLOCK: Grid = Grid::blocks(1).with_block(64);

faulty! {
    list_in_order_of_arrival: ONE_BLOCK, (), "changes with the schedule";
    |t, data, flags, _| {
        let place = if FIXED { t.block_scan(1, |a, b| a + b) - 1 } else { flags[0].add(1) };
        data[place as usize].set(t.thread_index() as u32); // here
    }
}

faulty! {
    first_block_wins: Grid::blocks(2).with_block(1), (), "changes with the schedule";
    |t, data, flags, _| {
        if flags[0].swap(1) == 0 {
            data[0].set(if FIXED { 1 } else { t.block_index() as u32 }); // here
        }
    }
}

faulty! {
    counter_read_too_early: ONE_BLOCK, (), "changes with the schedule";
    |t, data, flags, _| {
        let mut count = flags[0].add(1);
        if FIXED {
            t.sync();
            count = flags[0].get();
        }
        data[t.thread_index()].set(count); // here
    }
}

faulty! {
    counter_steps_over_its_end: ONE_BLOCK, (), "does not end";
    |t, data, _, _| {
        let mut i = data[t.thread_index()].get();
        while i != 101 { // here
            for _ in 0..5 { data[t.thread_index()].set(i) }
            i += if FIXED { 1 } else { 2 };
        }
    }
}

faulty! {
    flag_that_nobody_sets: ONE_BLOCK, (), "does not end";
    |t, _, flags, _| {
        if t.thread_index() == 0 { flags[usize::from(!FIXED)].store_release(1) }
        while flags[0].load_acquire() == 0 {} // here
    }
}

faulty! {
    wait_for_blocks_that_have_not_started: Grid::blocks(64).with_block(1), (), "does not end";
    |t, _, flags, _| {
        let ticket = flags[0].add(1);
        let turn = if FIXED { ticket } else { t.block_index() as u32 };
        while flags[1].load_acquire() != turn {} // here
        flags[1].store_release(turn + 1);
    }
}
