//! Data races: in shared memory, in buffers within a block, and between blocks.

use isokern::prelude::*;

const SOURCE: &str = include_str!("races.rs");
const ONE_BLOCK: Grid = Grid::blocks(1).with_block(128);
const TWO_BLOCKS: Grid = Grid::blocks(2).with_block(128);

type Tile = [Cell<u32>; 128];

faulty! {
    read_after_write: ONE_BLOCK, Tile, "data race", racecheck;
    |t, data, _, _| {
        let i = t.thread_index();
        t.shared()[i].set(0);
        t.sync();
        t.shared()[i].set(i as u32); // here
        if FIXED { t.sync() }
        data[i].set(t.shared()[127 - i].get()); // here
    }
}

faulty! {
    tile_reused_too_early: ONE_BLOCK, Tile, "data race", racecheck;
    |t, data, _, _| {
        let i = t.thread_index();
        for step in 0..3 {
            t.shared()[i].set(step); // here
            t.sync();
            data[i].set(data[i].get() + t.shared()[(i + 64) % 128].get()); // here
            if FIXED { t.sync() }
        }
    }
}

faulty! {
    every_thread_writes_one_cell: ONE_BLOCK, Cell<u32>, "data race", racecheck;
    |t, data, _, _| {
        if !FIXED || t.thread_index() == 0 {
            t.shared().set(t.thread_index() as u32); // here
        }
        t.sync();
        data[t.thread_index()].set(t.shared().get());
    }
}

faulty! {
    warp_taken_to_run_in_lockstep: ONE_BLOCK, Tile, "data race", racecheck;
    |t, data, _, _| {
        let i = t.thread_index();
        t.shared()[i].set(0);
        t.sync();
        t.shared()[i].set(i as u32); // here
        if FIXED { t.warp_sync() }
        data[i].set(t.shared()[i ^ 1].get()); // here
    }
}

faulty! {
    warp_barrier_for_a_block: ONE_BLOCK, Tile, "data race", racecheck;
    |t, data, _, _| {
        let i = t.thread_index();
        t.shared()[i].set(0);
        t.sync();
        t.shared()[i].set(i as u32); // here
        if FIXED { t.sync() } else { t.warp_sync() }
        data[i].set(t.shared()[i ^ 64].get()); // here
    }
}

faulty! {
    scan_in_place: ONE_BLOCK, Tile, "data race", racecheck;
    |t, data, _, _| {
        let i = t.thread_index();
        t.shared()[i].set(1);
        for power in 0..7 {
            t.sync();
            let before = if i >= 1 << power { t.shared()[i - (1 << power)].get() } else { 0 }; // here
            if FIXED { t.sync() }
            t.shared()[i].set(t.shared()[i].get() + before); // here
        }
        data[i].set(t.shared()[i].get());
    }
}

faulty! {
    read_inside_an_iterator: ONE_BLOCK, Tile, "data race", racecheck;
    |t, data, _, _| {
        t.shared()[t.thread_index()].set(0);
        t.sync();
        t.shared()[t.thread_index()].set(1); // here
        if FIXED { t.sync() }
        data[t.thread_index()].set(t.shared().iter().map(|cell| cell.get()).sum::<u32>()); // here
    }
}

faulty! {
    histogram_without_atomics: ONE_BLOCK, (), "of its buffer 1";
    |t, data, flags, _| {
        let bin = t.thread_index() % 4;
        if FIXED { flags[bin].add(1); } else { data[bin].set(data[bin].get() + 1) } // here
    }
}

faulty! {
    shift_within_a_buffer: ONE_BLOCK, (), "data race";
    |t, data, _, _| {
        let next = data[t.thread_index() + 1].get(); // here
        if FIXED { t.sync() }
        data[t.thread_index()].set(next); // here
    }
}

faulty! {
    thread_index_for_global_index: TWO_BLOCKS, (), "data race";
    |t, data, _, _| {
        data[if FIXED { t.global_index() } else { t.thread_index() }].set(1); // here
    }
}

faulty! {
    barrier_taken_to_span_the_grid: TWO_BLOCKS, (), "data race";
    |t, data, _, fresh| {
        data[t.global_index()].set(1); // here
        t.sync();
        fresh[t.global_index()].set(data[t.global_index() ^ if FIXED { 64 } else { 128 }].get()); // here
    }
}

faulty! {
    flag_without_release: Grid::blocks(2).with_block(1), (), "data race";
    |t, data, flags, _| {
        if flags[0].add(1) == 0 {
            data[0].set(7); // here
            if FIXED { flags[1].store_release(1) } else { flags[1].set(1) }
        } else {
            while flags[1].load_acquire() == 0 {}
            data[1].set(data[0].get() + t.thread_index() as u32); // here
        }
    }
}

faulty! {
    last_block_without_a_fence: Grid::blocks(4).with_block(32), (), "data race";
    |t, data, flags, _| {
        data[t.global_index()].set(1); // here
        t.sync();
        if t.thread_index() == 0 {
            fence();
            if flags[0].add(1) == 3 {
                if FIXED { fence() }
                data[255].set((0..128).map(|i| data[i].get()).sum::<u32>()); // here
            }
        }
    }
}

faulty! {
    one_reader_not_waited_for: Grid::blocks(1).with_block(9), (), "data race";
    |t, data, flags, _| {
        if t.thread_index() < 8 {
            data[1 + t.thread_index()].set(data[0].get()); // here
            if FIXED || t.thread_index() != 5 { fence() }
            flags[0].add(1);
        } else {
            while flags[0].load_acquire() < 8 {}
            data[0].set(1); // here
        }
    }
}
