//! `isotrack devices`: what `--backend` can name on this machine.

use std::io::Write;

use anyhow::Result;
use isokern::{Device, DeviceInfo};

pub fn run(out: &mut impl Write) -> Result<()> {
    for listing in Device::list() {
        let status = match &listing.status {
            Ok(info) => describe(info),
            Err(reason) => format!("unusable: {reason}"),
        };
        writeln!(out, "{:8} {status}", listing.selector)?;
    }
    Ok(())
}

fn describe(info: &DeviceInfo) -> String {
    let DeviceInfo { name, processors, .. } = info;
    if info.is_gpu {
        format!(
            "{name}, {processors} multiprocessors, {:.0} GiB",
            info.memory_bytes as f64 / f64::from(1 << 30)
        )
    } else {
        format!("{name}, {processors} threads")
    }
}
