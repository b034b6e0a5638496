//! The `isotrack` command.

fn main() -> std::process::ExitCode {
    isotrack::run(std::env::args_os())
}
