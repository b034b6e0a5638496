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

impl Hit {
    fn len(&self) -> f32 {
        0.0
    }

    fn abs(self) -> f32 {
        0.0
    }
}

#[device]
fn with_a_standard_name(hit: Hit) -> f32 {
    hit.len()
}

#[device]
fn with_a_numbers_name(hit: Hit) -> f32 {
    hit.abs()
}
