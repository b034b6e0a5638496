use isokern::prelude::*;

#[derive(Clone, Copy, Data)]
struct Hit {
    charge: f32,
}

impl Hit {
    fn is_large(&self) -> bool {
        self.charge > 9.0
    }
}

#[device]
fn keep(hit: &Hit) -> bool {
    hit.is_large()
}

fn main() {}
