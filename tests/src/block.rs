//! One block, with each thread as a coroutine and with real warps.

use std::ffi::c_void;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

/// `ik_run`.
pub type Run = unsafe extern "C" fn(*const HostThread, *mut *mut c_void);

/// `ik_request`.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
#[allow(dead_code, reason = "the C++ makes these")]
enum Request {
    Exit,
    Barrier,
    Ballot,
    Shuffle,
}

#[derive(Clone, Copy)]
struct Waiting {
    request: Request,
    lanes: u64,
    value: u32,
    lane: u32,
}

/// `ik_host_thread`, and then what only `suspend` reads.
#[repr(C)]
pub struct HostThread {
    block: Block,
    position: [u32; 3],
    suspend: extern "C" fn(&HostThread, Request, u64, u32, u32) -> u64,
    yielder: *const Yielder<u64, Waiting>,
}

/// What the threads of a block have in common.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Block {
    pub sized_at_launch: *mut u8,
    pub extent: [u32; 3],
    pub position: [u32; 3],
    pub grid: [u32; 3],
}

extern "C" fn suspend(thread: &HostThread, request: Request, lanes: u64, value: u32, lane: u32) -> u64 {
    // SAFETY: the yielder belongs to the running coroutine, which made `thread`.
    unsafe { &*thread.yielder }.suspend(Waiting { request, lanes, value, lane })
}

enum State {
    /// It goes on with this answer.
    Ready(u64),
    Waiting(Waiting),
    Ended,
}

impl State {
    fn waiting(&self) -> Option<Waiting> {
        if let Self::Waiting(waiting) = self { Some(*waiting) } else { None }
    }
}

/// Answers a warp whose living threads all wait for the same operation. Says whether it did.
fn answer_warp(warp: &mut [State]) -> Result<bool, &'static str> {
    let waiting: Vec<_> = warp.iter().map(State::waiting).collect();
    let Some(first) = waiting.iter().flatten().find(|waiting| waiting.request != Request::Barrier) else {
        return Ok(false);
    };
    if waiting.iter().flatten().any(|other| other.request != first.request) {
        return Err("the threads of a warp are at different collectives");
    } else if waiting.iter().flatten().any(|other| other.lanes != u64::MAX >> (64 - warp.len())) {
        return Err("a warp operation names the wrong lanes");
    }
    let value = |lane: usize| waiting[lane].map_or(0, |waiting| u64::from(waiting.value));
    let ballot = (0..warp.len()).fold(0, |bits, lane| bits | (value(lane) & 1) << lane);
    for (state, own) in warp.iter_mut().zip(&waiting).filter_map(|(state, own)| Some((state, (*own)?))) {
        *state = State::Ready(if own.request == Request::Ballot { ballot } else { value(own.lane as usize) });
    }
    Ok(true)
}

/// Runs a block to its end.
///
/// # Safety
///
/// The parameters fit the kernel, and there is a stack for each thread.
pub unsafe fn run(
    kernel: Run,
    parameters: *mut *mut c_void,
    block: Block,
    warp_size: usize,
    stacks: &mut [DefaultStack],
) -> Result<(), &'static str> {
    let [width, height, _] = block.extent;
    let start = |(index, stack): (u32, _)| {
        let body = move |yielder: &Yielder<u64, Waiting>, _| {
            let position = [index % width, index / width % height, index / width / height];
            // SAFETY: the caller's promise.
            unsafe { kernel(&HostThread { position, block, suspend, yielder }, parameters) }
        };
        // SAFETY: the coroutines are dropped before this function returns.
        unsafe { Coroutine::with_stack_unchecked(stack, body) }
    };
    let mut threads: Vec<Coroutine<u64, Waiting, (), &mut DefaultStack>> =
        (0..).zip(stacks).map(start).collect();
    let mut states: Vec<_> = threads.iter().map(|_| State::Ready(0)).collect();
    let mut outcome = Ok(());
    while outcome.is_ok() && states.iter().any(|state| !matches!(state, State::Ended)) {
        // Last thread first, where the CPU backend goes the other way, so that a missing barrier shows.
        for (state, thread) in states.iter_mut().zip(&mut threads).rev() {
            if let State::Ready(answer) = *state {
                *state = match thread.resume(answer) {
                    CoroutineResult::Yield(waiting) if waiting.request != Request::Exit => {
                        State::Waiting(waiting)
                    }
                    _ => State::Ended,
                };
            }
        }
        match states.chunks_mut(warp_size).try_fold(false, |any, warp| Ok(any | answer_warp(warp)?)) {
            Ok(true) => {}
            Ok(false) => {
                let count =
                    states.iter().filter_map(State::waiting).map(|waiting| u64::from(waiting.value)).sum();
                states
                    .iter_mut()
                    .filter(|state| state.waiting().is_some())
                    .for_each(|state| *state = State::Ready(count));
            }
            Err(fault) => outcome = Err(fault),
        }
    }
    // SAFETY: the suspended frames own nothing that needs a drop.
    threads.iter_mut().filter(|thread| thread.started()).for_each(|thread| unsafe { thread.force_reset() });
    outcome
}
