//! One block, with each thread as a coroutine.
//!
//! This is the model of AMD's hardware that the HIP dialect relies on:
//!
//! - A wave is a run of linear thread numbers, and its operations involve the lanes that have not returned.
//! - The halves of a wave of 64 may take different branches, and come together again before a barrier.
//! - `s_endpgm` ends every lane of the wave.
//! - `s_barrier` waits for the waves that have not ended, and does not tell which those are.

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

/// `ik_host_kernel::run`.
pub type Run = unsafe extern "C" fn(*const HostThread, *const u8);

/// `ik_request`.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
#[allow(dead_code, reason = "the C++ makes these")]
enum Request {
    EndWave,
    Barrier,
    WaveBarrier,
    Ballot,
    Permute,
    WaveBallot,
}

#[derive(Clone, Copy)]
struct Waiting {
    request: Request,
    value: u32,
    lane: u32,
}

/// `ik_host_thread`, and then what only `suspend` reads.
#[repr(C)]
pub struct HostThread {
    block: Block,
    position: [u32; 3],
    suspend: extern "C" fn(&HostThread, Request, u32, u32) -> u64,
    yielder: *const Yielder<u64, Waiting>,
}

/// What the threads of a block have in common.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Block {
    pub extent: [u32; 3],
    pub position: [u32; 3],
    pub grid: [u32; 3],
    pub wave_size: u32,
}

extern "C" fn suspend(thread: &HostThread, request: Request, value: u32, lane: u32) -> u64 {
    // SAFETY: the yielder belongs to the running coroutine, which made `thread`.
    unsafe { &*thread.yielder }.suspend(Waiting { request, value, lane })
}

type Lane<'a> = Coroutine<u64, Waiting, (), &'a mut DefaultStack>;

/// Runs a wave to its next barrier or its end, and says whether it is at a barrier.
fn advance(wave: &mut [Lane], wave_size: u32) -> Result<bool, &'static str> {
    let mut answers = [0; 64];
    let mut waiting: [Option<Waiting>; 64] = [None; 64];
    loop {
        // Last lane first, where the CPU backend goes the other way, so that a missing barrier shows.
        for (lane, thread) in wave.iter_mut().enumerate().rev() {
            if thread.done() || waiting[lane].is_some() {
                continue;
            }
            let CoroutineResult::Yield(now) = thread.resume(answers[lane]) else { continue };
            if now.request == Request::EndWave {
                return Ok(false);
            }
            waiting[lane] = Some(now);
        }
        let request = match next_request(&waiting)? {
            None => return Ok(false),
            Some(Request::Barrier) => return Ok(true),
            Some(request) => request,
        };
        let served = waiting.each_mut().map(|lane| lane.take_if(|it| it.request == request));
        let values = served.map(|lane| lane.map_or(0, |it| u64::from(it.value)));
        answers = match request {
            Request::Permute => {
                served.map(|lane| lane.map_or(0, |it| values[(it.lane % wave_size) as usize]))
            }
            _ => [values.iter().rev().fold(0, |bits, value| bits << 1 | value); 64],
        };
    }
}

/// What to do next for a wave whose halves may be at different collectives.
fn next_request(waiting: &[Option<Waiting>]) -> Result<Option<Request>, &'static str> {
    let mut of_halves = Vec::new();
    for half in waiting.chunks(32) {
        let mut requests = half.iter().flatten().map(|it| it.request);
        let Some(first) = requests.next() else { continue };
        if requests.any(|request| request != first) {
            return Err("the lanes of a wave are at different collectives");
        }
        of_halves.push(first);
    }
    let waits_for_wave = |request: &Request| matches!(request, Request::Barrier | Request::WaveBallot);
    Ok(of_halves.into_iter().min_by_key(waits_for_wave))
}

/// Runs a block to its end.
///
/// # Safety
///
/// The parameters fit the kernel, and there is a stack for each thread.
pub unsafe fn run(
    kernel: Run,
    parameters: *const u8,
    block: Block,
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
    let mut threads: Vec<Lane> = (0..).zip(stacks).map(start).collect();
    let mut waves: Vec<_> = threads.chunks_mut(block.wave_size as usize).rev().collect();
    let mut outcome = Ok(());
    // A wave runs on to its next barrier before another has moved from the last, which is the worst case.
    while outcome.is_ok() && !waves.is_empty() {
        waves.retain_mut(|wave| {
            advance(wave, block.wave_size).map_err(|fault| outcome = Err(fault)) == Ok(true)
        });
    }
    // SAFETY: the suspended frames own nothing that needs a drop.
    threads.iter_mut().filter(|thread| thread.started()).for_each(|thread| unsafe { thread.force_reset() });
    outcome
}
