//! The `isotrack` command.

mod allocator;

#[global_allocator]
static ALLOCATOR: allocator::HugePages = allocator::HugePages;

/// NVIDIA's driver takes over 10 ms to open and close each of its queues, and by default has 8.
const CUDA_QUEUES: (&str, &str) = ("CUDA_DEVICE_MAX_CONNECTIONS", "4");

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    allocator::fit_arenas_to_address_space();
    let (variable, queues) = CUDA_QUEUES;
    if std::env::var_os(variable).is_none() {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var(variable, queues) };
    }
    isotrack::run(std::env::args_os())
}
