//! Streams that share a buffer without an event, and results that reach the host in other ways.

use isokern::prelude::*;
use isokern::{Error, Result};

struct Produce;
const WRITE_LINE: u32 = line!() + 6;

#[kernel]
impl Kernel for Produce {
    fn thread(t: Thread, output: Out<u32>) {
        for (i, x) in t.own(output) {
            *x = i as u32;
        }
    }
}

struct Consume;
const READ_LINE: u32 = line!() + 6;

#[kernel]
impl Kernel for Consume {
    fn thread(t: Thread, input: &[u32], total: &[Atomic<u32>]) {
        if t.global_index() == 40 {
            total[0].add(input[40..].iter().sum::<u32>());
        }
    }
}

const GRID: Grid = Grid::blocks(2).with_block(32);

/// Runs `first` and `second` on two streams: with an event between them, and then without. Gives the refusal.
fn refusal(
    first: fn(&Stream, &mut Buffer<u32>) -> Result<Event>,
    second: fn(&Stream, &mut Buffer<u32>) -> Result<Event>,
) -> String {
    let device = Device::open("check").unwrap();
    let run = |ordered| {
        let (a, b, mut buffer) = (device.stream()?, device.stream()?, device.zeros(64)?);
        let event = first(&a, &mut buffer)?;
        if ordered {
            b.wait_for(&event)?;
        }
        second(&b, &mut buffer)?.wait()
    };
    run(true).unwrap();
    let Err(Error::Conflict(message)) = run(false) else { panic!("the conflict was missed") };
    message
}

fn produce(stream: &Stream, buffer: &mut Buffer<u32>) -> Result<Event> {
    launch!(stream, Produce, GRID, (buffer))
}

fn consume(stream: &Stream, buffer: &mut Buffer<u32>) -> Result<Event> {
    launch!(stream, Consume, GRID, (&*buffer, &stream.device().zeros(1)?))
}

fn download(stream: &Stream, buffer: &mut Buffer<u32>) -> Result<Event> {
    stream.download(&*buffer).map(|_| Event::default())
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(message.contains(part), "{part:?} is not in: {message}"));
}

fn at(line: u32, block: usize, thread: usize) -> String {
    format!("\n  at {}:{line}, block {block}, thread {thread}", file!())
}

#[test]
fn a_read_after_a_write() {
    assert_says(
        &refusal(produce, consume),
        &[
            &format!("kernel Consume (launched at {}:", file!()),
            &format!("this thread reads element 40 of its buffer 1{}", at(READ_LINE, 1, 8)),
            &format!("kernel Produce wrote it on another stream{}", at(WRITE_LINE, 1, 8)),
        ],
    );
}

#[test]
fn a_write_after_a_read() {
    let read = format!("kernel Consume read it on another stream{}", at(READ_LINE, 1, 8));
    assert_says(&refusal(consume, produce), &[&read, &format!(":{WRITE_LINE}, block 1")]);
}

#[test]
fn two_writes() {
    let message = refusal(produce, produce);
    assert_eq!(message.matches(&format!(":{WRITE_LINE}, block")).count(), 2, "{message}");
}

#[test]
fn a_download_after_a_write() {
    let write = format!("kernel Produce wrote element 0{}", at(WRITE_LINE, 0, 0));
    assert_says(&refusal(produce, download), &[&format!("the copy at {}:", file!()), &write]);
}

#[test]
fn an_unwritten_element_is_followed_through_copies_to_the_host() -> Result<()> {
    let device = Device::open("check")?;
    let (stream, mut partial, mut copy) = (device.stream()?, device.alloc(64)?, device.zeros(64)?);
    launch!(stream, Produce, GRID, (partial.slice_mut(..63)?))?;
    stream.copy(&partial, &mut copy)?;
    assert_eq!(stream.download(copy.slice(61..63)?)?, [61, 62]);
    assert_says(&stream.download(&copy).unwrap_err().to_string(), &["nothing has written element 63"]);
    Ok(())
}

struct Race;

#[kernel]
impl Kernel for Race {
    fn thread(t: Thread, tickets: &[Atomic<u32>], order: &[Scatter<u32>]) {
        order[tickets[0].add(1) as usize].set(t.global_index() as u32);
    }
}

#[test]
fn scratch_memory_may_depend_on_the_schedule_but_results_may_not() -> Result<()> {
    let device = Device::open("check")?;
    let (stream, mut order, mut pinned) = (device.stream()?, device.zeros(64)?, device.pinned(64)?);
    launch!(stream, Race, GRID, (&device.zeros(1)?, &mut order))?;
    stream.wait()?;
    assert_says(&stream.copy(&order, &mut pinned).unwrap_err().to_string(), &["changes with the schedule"]);
    launch!(stream, Race, GRID, (&device.zeros(1)?, &mut pinned))?;
    assert_says(&stream.wait().unwrap_err().to_string(), &["changes with the schedule"]);
    Ok(())
}

#[test]
fn a_seed_replays_its_schedule() {
    let order = |seed: u32| -> Result<Vec<u32>> {
        let device = Device::open(&format!("check:schedules=1,seed={seed}"))?;
        let (stream, mut order) = (device.stream()?, device.zeros(64)?);
        launch!(stream, Race, GRID, (&device.zeros(1)?, &mut order))?;
        stream.download(&order)
    };
    assert_eq!(order(1).unwrap(), order(1).unwrap());
    assert_ne!(order(1).unwrap(), order(2).unwrap());
}
