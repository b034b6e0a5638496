//! A first kernel: `cargo run --release -p isokern --example vector_add`.

use isokern::prelude::*;

struct Add;

#[kernel]
impl Kernel for Add {
    fn thread(t: Thread, a: &[f32], b: &[f32], sum: Out<f32>) {
        // `own` gives each element to one thread, whatever the grid.
        for (i, sum) in t.own(sum) {
            *sum = a[i] + b[i];
        }
    }
}

fn run(device: &Device, len: usize) -> isokern::Result<()> {
    let a: Vec<f32> = (0..len).map(|i| i as f32).collect();
    let b: Vec<f32> = (0..len).map(|i| 1.0 / (i + 1) as f32).collect();

    let (stream, mut sum) = (device.stream()?, device.alloc(len)?);
    launch!(stream, Add, Grid::auto(), (&device.upload(&a)?, &device.upload(&b)?, &mut sum))?;
    let sum = stream.download(&sum)?;

    assert!(a.iter().zip(&b).map(|(a, b)| a + b).eq(sum), "the sums differ from the host's");
    println!("{len} sums are those of the host");
    Ok(())
}

fn main() -> isokern::Result<()> {
    let device = Device::from_env()?;
    println!("{}", device.choice());
    run(&device, 1_000_000)
}

#[test]
fn it_adds() -> isokern::Result<()> {
    [Device::from_env()?, Device::open("check")?].iter().try_for_each(|device| run(device, 1000))
}
