//! The CPU backend in a process that changes its panic hook, forks, or has many cores.
//!
//! The tests change what all of a process's threads share, so they take turns.

use std::panic;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

use isokern::prelude::*;
use isokern::{Error, Options, Result};

fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    isokern::backend::lock(&TURN)
}

struct Follow;

const FAILING_LINE: u32 = line!() + 6;

#[kernel]
impl Kernel for Follow {
    fn thread(t: Thread, input: &[u32], output: Out<u32>) {
        for (i, value) in t.own(output) {
            *value = input[i] + 1;
        }
    }
}

fn follow(device: &Device, input: &[u32]) -> Result<Vec<u32>> {
    let stream = device.stream()?;
    let mut output = device.zeros(4)?;
    launch!(stream, Follow, Grid::auto(), (&device.upload(input)?, &mut output))?;
    stream.download(&output)
}

fn failing_line(device: &Device) -> Option<u32> {
    let Err(Error::Kernel(failure)) = follow(device, &[1; 3]) else { return None };
    failure.file.ends_with("main.rs").then_some(failure.line)
}

#[test]
fn a_later_panic_hook_loses_no_line_and_gets_only_the_users_panics() -> Result<()> {
    static SEEN: AtomicUsize = AtomicUsize::new(0);
    let _turn = alone();
    let device = Device::open("cpu")?;
    let before = failing_line(&device);
    panic::set_hook(Box::new(|_| _ = SEEN.fetch_add(1, Ordering::Relaxed)));
    let after = failing_line(&device);
    let own = panic::catch_unwind(|| panic!("the user's"));
    drop(panic::take_hook());
    assert_eq!([before, after], [Some(FAILING_LINE); 2]);
    assert!(own.is_err() && SEEN.load(Ordering::Relaxed) == 1);
    Ok(())
}

#[test]
fn a_panic_hook_that_is_put_aside_for_a_while_loses_no_line() -> Result<()> {
    let _turn = alone();
    let device = Device::open("cpu")?;
    follow(&device, &[1; 4])?;
    let aside = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let meanwhile = failing_line(&device);
    panic::set_hook(aside);
    assert_eq!([meanwhile, failing_line(&device)], [Some(FAILING_LINE); 2]);
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_forked_child_gets_an_error_from_the_parents_device_and_can_open_its_own() -> Result<()> {
    let _turn = alone();
    let options = Options::new().backend("cpu");
    let devices = [options.clone(), options.timeout(std::time::Duration::from_secs(600))]
        .map(|it| Device::open_with(&it).unwrap());
    devices.iter().try_for_each(|device| follow(device, &[1; 4]).map(drop))?;
    // SAFETY: no other test is running, and the child ends without returning.
    let child = unsafe { libc::fork() };
    if child == 0 {
        // SAFETY: this only asks for a signal, which ends a child that hangs.
        unsafe { libc::alarm(60) };
        let are_refused = devices
            .iter()
            .all(|device| follow(device, &[1; 4]).is_err_and(|it| it.to_string().contains("forked")));
        let works =
            devices[0].reopen().and_then(|own| follow(&own, &[1; 4])).is_ok_and(|values| values == [2; 4]);
        drop(devices);
        // SAFETY: this ends the process, and runs nothing of the test harness.
        unsafe { libc::_exit(i32::from(!are_refused) + 2 * i32::from(!works)) };
    }
    let mut status = -1;
    // SAFETY: the pointer is valid.
    assert_eq!(unsafe { libc::waitpid(child, &mut status, 0) }, child);
    assert_eq!(status, 0);
    assert_eq!(follow(&devices[0], &[1; 4])?, [2; 4]);
    Ok(())
}

struct Meet;

#[kernel]
impl Kernel for Meet {
    fn thread(t: Thread, counts: Out<usize>) {
        let count = t.block_count_if(true);
        for (_, own) in t.own(counts) {
            *own = count;
        }
    }
}

#[test]
fn the_largest_blocks_meet_on_256_threads_and_from_many_streams() -> Result<()> {
    let _turn = alone();
    let device = Device::open_with(&Options::new().backend("cpu").threads(256))?;
    let meet = |blocks: usize| -> Result<()> {
        let stream = device.stream()?;
        let mut counts = device.zeros(blocks * 1024)?;
        launch!(stream, Meet, Grid::blocks(blocks).with_block(1024), (&mut counts))?;
        assert!(stream.download(&counts)?.iter().all(|&count| count == 1024));
        Ok(())
    };
    meet(256)?;
    std::thread::scope(|scope| {
        let launches: Vec<_> = (0..64).map(|_| scope.spawn(|| meet(2))).collect();
        launches.into_iter().try_for_each(|launch| launch.join().unwrap())
    })
}
