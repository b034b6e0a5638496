use isokern::prelude::*;

#[derive(Clone, Copy, Data)]
enum Switch {
    Unknown,
    Set(bool),
}

#[derive(Clone, Copy, Data)]
enum Either<T> {
    Left(T),
    Right(u32),
}

fn main() {
    let _ = Device::from_env().unwrap().upload(&[Some(true)]);
}
