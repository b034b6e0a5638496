use isokern::prelude::*;

#[device]
struct Guard<'a>(&'a Cell<u32>);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.0.set(0);
    }
}

#[device]
enum Either<T> {
    One(T),
}

impl<T> Drop for Either<T> {
    fn drop(&mut self) {}
}

fn main() {}
