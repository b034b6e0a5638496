//! What `libamdhip64` exports. Handles and the addresses of allocations are passed as integers.

use std::ffi::{CStr, c_char};
use std::ptr::with_exposed_provenance_mut as pointer;
use std::sync::Arc;

use crate::Failure::*;
use crate::kernel::{Grid, Kernel};
use crate::machine::{CURRENT_DEVICE, Module, Point, Work, call};
use crate::memory::{DEVICE_BYTES, Side};
use crate::{DEVICES, folder, require};

/// Exports functions that return a `hipError_t`, whose bodies get the machine and end in its error, if any.
macro_rules! export {
    ($(fn $name:ident($machine:pat_param $(, $param:ident: $ty:ty)*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($param: $ty),*) -> u32 {
            call(stringify!($name), |$machine| {
                $body
                Ok(())
            })
        }
    )*};
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorString(_: u32) -> *const c_char {
    c"refused by the stand-in".as_ptr()
}

export! {
    // These two are the stand-in's own.
    fn stand_in_replays(machine, replays: &mut usize) {
        *replays = machine.replays;
    }

    fn stand_in_census(machine, live_handles: &mut usize, failures: &mut usize) {
        (*live_handles, *failures) = (machine.live_handles(), machine.failures);
    }

    fn hipInit(_, flags: u32) {
        require(flags == 0, InvalidValue)?;
        folder().ok_or(NoDevice)?;
    }

    fn hipRuntimeGetVersion(_, version: &mut i32) {
        // No release has this one, so a compile cache cannot take the stand-in's code for ROCm's.
        *version = 69_999_999;
    }

    fn hipGetDeviceCount(_, count: &mut i32) {
        *count = DEVICES.len() as i32;
    }

    fn hipSetDevice(_, device: i32) {
        DEVICES.get(device as usize).ok_or(InvalidDevice)?;
        CURRENT_DEVICE.set(device as usize);
    }

    fn hipGetDevicePropertiesR0600(_, properties: &mut [u8; 1472], device: i32) {
        let (architecture, wave_size) = DEVICES.get(device as usize).ok_or(InvalidDevice)?;
        properties.fill(0);
        let mut put = |offset: usize, bytes: &[u8]| properties[offset..][..bytes.len()].copy_from_slice(bytes);
        put(0, format!("stand-in for {architecture}, not a GPU").as_bytes());
        put(288, &DEVICE_BYTES.to_ne_bytes());
        put(308, &wave_size.to_ne_bytes());
        put(388, &3_i32.to_ne_bytes());
        put(1160, format!("{architecture}{}", if *wave_size == 64 { ":sramecc+:xnack-" } else { "" }).as_bytes());
    }

    fn hipMalloc(machine, address: &mut usize, bytes: usize) {
        *address = machine.memory.allocate(bytes, Side::Device)?;
    }

    fn hipHostMalloc(machine, address: &mut usize, bytes: usize, flags: u32) {
        // Portable, mapped, and either coherent or not.
        require([0x4000_0003, 0x8000_0003].contains(&flags), InvalidValue)?;
        *address = machine.memory.allocate(bytes, Side::Host)?;
    }

    fn hipFree(machine, address: usize) {
        machine.finish_device()?;
        machine.memory.free(address, Side::Device)?;
    }

    fn hipHostFree(machine, address: usize) {
        machine.finish_device()?;
        machine.memory.free(address, Side::Host)?;
    }

    fn hipMemsetAsync(machine, to: usize, value: i32, bytes: usize, stream: usize) {
        machine.memory.check_range(to, bytes, Side::Device)?;
        machine.queue(stream)?.push_back(Work::Do(Arc::new(move || {
            // SAFETY: the range is in an allocation, which is not freed while its device has work.
            unsafe { pointer::<u8>(to).write_bytes(value as u8, bytes) };
            Ok(())
        })));
    }

    fn hipMemsetD32Async(machine, to: usize, value: i32, words: usize, stream: usize) {
        require(words == 1 && to.is_multiple_of(4), InvalidValue)?;
        machine.memory.check_range(to, 4, Side::Device)?;
        machine.queue(stream)?.push_back(Work::Do(Arc::new(move || {
            // SAFETY: the word is aligned and in an allocation, which is not freed while its device has work.
            unsafe { pointer::<i32>(to).write(value) };
            Ok(())
        })));
    }

    fn hipMemcpyAsync(machine, to: usize, from: usize, bytes: usize, kind: u32, stream: usize) {
        require(kind < 4, InvalidValue)?;
        let side = |bit| if kind & bit == 0 { Side::Host } else { Side::Device };
        machine.memory.check_range(to, bytes, side(1))?;
        machine.memory.check_range(from, bytes, side(2))?;
        machine.queue(stream)?.push_back(Work::Do(Arc::new(move || {
            // SAFETY: each range is in an allocation, or is host memory that the caller keeps valid.
            unsafe { std::ptr::copy(pointer::<u8>(from), pointer(to), bytes) };
            Ok(())
        })));
    }

    fn hipStreamCreateWithFlags(machine, stream: &mut usize, flags: u32) {
        // Only non-blocking streams are modelled.
        require(flags == 1, InvalidValue)?;
        *stream = machine.streams.insert(Default::default());
    }

    fn hipStreamDestroy(machine, stream: usize) {
        machine.finish(stream)?;
        machine.streams.remove(stream)?;
    }

    fn hipStreamSynchronize(machine, stream: usize) {
        machine.queue(stream)?;
        machine.finish(stream)?;
    }

    fn hipStreamWaitEvent(machine, stream: usize, event: usize, flags: u32) {
        require(flags == 0, InvalidValue)?;
        let point = machine.point(event)?;
        machine.queue(stream)?.push_back(Work::Await(point));
    }

    fn hipEventCreateWithFlags(machine, event: &mut usize, flags: u32) {
        // Only timed events that release to the system are modelled.
        require(flags == 0x8000_0000, InvalidValue)?;
        *event = machine.events.insert(None);
    }

    fn hipEventDestroy(machine, event: usize) {
        machine.events.remove(event)?;
    }

    fn hipEventRecord(machine, event: usize, stream: usize) {
        let point = Arc::new(Point { stream, reached: Default::default() });
        machine.queue(stream)?.push_back(Work::Reach(point.clone()));
        *machine.events.get(event)? = Some(point);
    }

    fn hipEventSynchronize(machine, event: usize) {
        let point = machine.point(event)?;
        machine.reach(&point)?;
    }

    fn hipEventElapsedTime(machine, milliseconds: &mut f32, start: usize, end: usize) {
        let mut time = |event| machine.point(event)?.reached.get().copied().ok_or(NotReady);
        *milliseconds = time(end)?.saturating_duration_since(time(start)?).as_secs_f32() * 1e3;
    }

    fn hipModuleLoadData(machine, module: &mut usize, code: *const c_char) {
        // SAFETY: a code object holds a zero: the stand-in's at its end, and an ELF file in its header.
        let kernel = Arc::new(Kernel::load(unsafe { CStr::from_ptr(code) })?);
        let function = machine.functions.insert(kernel.clone());
        *module = machine.modules.insert(Module { kernel, function });
    }

    fn hipModuleUnload(machine, module: usize) {
        let function = machine.modules.get(module)?.function;
        machine.functions.remove(function)?;
        machine.modules.remove(module)?;
    }

    fn hipModuleGetFunction(machine, function: &mut usize, module: usize, name: *const c_char) {
        let module = machine.modules.get(module)?;
        // SAFETY: the name is a C string.
        require(module.kernel.name() == unsafe { CStr::from_ptr(name) }, NotFound)?;
        *function = module.function;
    }

    fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
        machine, blocks: &mut i32, function: usize, threads: i32, shared_bytes: usize
    ) {
        *blocks = machine.functions.get(function)?.fits(threads as u32, shared_bytes).into();
    }

    fn hipModuleLaunchKernel(
        machine, function: usize, x: u32, y: u32, z: u32, tx: u32, ty: u32, tz: u32, shared_bytes: u32,
        stream: usize, parameters: *const *const u8, extra: usize
    ) {
        require(extra == 0 && !parameters.is_null(), InvalidValue)?;
        let kernel = machine.functions.get(function)?.clone();
        let grid = Grid { blocks: [x, y, z], threads: [tx, ty, tz], shared_bytes: shared_bytes as usize };
        // SAFETY: there is a pointer to each of the kernel's parameters.
        let launch = unsafe { kernel.prepare(grid, parameters, &machine.memory) }?;
        match machine.captures.get_mut(&stream) {
            Some(captured) => captured.push(Arc::new(launch)),
            None => machine.queue(stream)?.push_back(Work::Do(Arc::new(launch))),
        }
    }

    fn hipStreamBeginCapture(machine, stream: usize, mode: u32) {
        // Only the relaxed mode is modelled, and only launches can be captured.
        require(mode == 2 && stream != 0, InvalidValue)?;
        machine.queue(stream)?;
        machine.captures.insert(stream, Vec::new());
    }

    fn hipStreamEndCapture(machine, stream: usize, graph: &mut usize) {
        machine.streams.get(stream)?;
        *graph = machine.graphs.insert(machine.captures.remove(&stream).ok_or(InvalidValue)?);
    }

    fn hipGraphDestroy(machine, graph: usize) {
        machine.graphs.remove(graph)?;
    }

    fn hipGraphInstantiateWithFlags(machine, ready: &mut usize, graph: usize, flags: u64) {
        require(flags == 0, InvalidValue)?;
        *ready = machine.ready_graphs.insert(machine.graphs.get(graph)?.clone());
    }

    fn hipGraphExecDestroy(machine, ready: usize) {
        let is_queued = machine.ready_graphs.get(ready)?.iter().any(|launch| Arc::strong_count(launch) > 1);
        require(!is_queued, NotReady)?;
        machine.ready_graphs.remove(ready)?;
    }

    fn hipGraphLaunch(machine, ready: usize, stream: usize) {
        let launches = machine.ready_graphs.get(ready)?.clone();
        machine.queue(stream)?.extend(launches.into_iter().map(Work::Do));
        machine.replays += 1;
    }
}
