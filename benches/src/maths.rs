//! The portable functions in a kernel, beside the standard library's in a loop, on one thread.

use anyhow::Result;
use isokern::prelude::*;
use isokern::{Options, for_each};

use crate::contest::{Contest, Peer};
use crate::data::{fraction, random};
use crate::results::{Row, Target};
use crate::sides::{Host, Ours};

const LEN: usize = 1 << 20;

macro_rules! race {
    ($device:expr, $float:ident, |$x:ident| $work:expr) => {{
        let values = random(LEN, 1, |[bits]| $float::from(0.1 + 6.0 * fraction(bits)));
        let input = $device.upload(&values)?;
        let ours = Ours::new($device, LEN, |stream, output| {
            for_each!(stream, |y: &mut $float, $x: $float| *y = $work, (output, &input)).map(drop)
        })?;
        let by_hand = |output: &mut [$float]| output.iter_mut().zip(&values).for_each(|(y, &$x)| *y = $work);
        let peer = Peer::new("the standard library", Target::Share(1.0), Host::new(LEN, by_hand));
        let contest = Contest::new($device, concat!(stringify!($work), " of ", stringify!($float)));
        contest.amount(1e3 * LEN as f64, "M/s").roughly::<$float>(1e-4).run(ours, vec![peer])?
    }};
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    if device.info().is_gpu {
        return Ok(Vec::new());
    }
    let alone = &Device::open_with(&Options::new().backend("cpu").threads(1))?;
    let rows = [
        race!(alone, f32, |x| x.exp()),
        race!(alone, f32, |x| x.ln()),
        race!(alone, f32, |x| x.cos()),
        race!(alone, f32, |x| (-x).exp() * x.cos() + x.ln()),
        race!(alone, f64, |x| x.exp()),
        race!(alone, f64, |x| x.ln()),
        race!(alone, f64, |x| x.cos()),
        race!(alone, f64, |x| (-x).exp() * x.cos() + x.ln()),
    ];
    Ok(rows.concat())
}
