//! The devices that a comparison runs on.

use std::io::Write;
use std::sync::LazyLock;

use isokern::{Device, Listing};

const REQUIRE: &str = "ISOKERN_TEST_REQUIRE";
pub const ONLY: &str = "ISOKERN_TEST_ONLY";

/// The CPU and then each GPU, opened once in a process.
static HARDWARE: LazyLock<Result<Vec<(String, Device)>, String>> = LazyLock::new(open_hardware);

fn backend_of(selector: &str) -> String {
    selector.split(':').next().unwrap_or_default().trim().to_lowercase()
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

fn open_hardware() -> Result<Vec<(String, Device)>, String> {
    let listed = variable(REQUIRE).unwrap_or_default();
    let required =
        listed.split(',').filter(|name| !name.trim().is_empty()).map(|name| (name.into(), REQUIRE));
    let mut opened = vec![("cpu".to_string(), Device::open("cpu").map_err(|error| error.to_string())?)];
    let mut skipped = Vec::new();
    for Listing { selector, status, .. } in Device::list() {
        let is_gpu = status.map(|info| info.is_gpu);
        match is_gpu
            .and_then(|is_gpu| is_gpu.then(|| Device::open(&selector)).transpose().map_err(|e| e.to_string()))
        {
            Ok(device) => opened.extend(device.map(|device| (selector, device))),
            Err(why) => {
                skipped.push(format!("; skipped {selector}: {}", why.split(". ").next().unwrap_or_default()))
            }
        }
    }
    for (name, origin) in required.chain(variable("ISOKERN_BACKEND").map(|name| (name, "ISOKERN_BACKEND"))) {
        if !opened.iter().any(|(selector, _)| *selector == name || backend_of(selector) == name) {
            Device::open(&name).map_err(|error| format!("{origin} asks for {name}, but {error}"))?;
        }
    }
    let names: Vec<_> = opened.iter().map(|(selector, _)| selector.as_str()).collect();
    let report = match variable(ONLY) {
        Some(only) => format!("cpu and {only}, as {ONLY} asks"),
        None => format!("{} and check{}", names.join(", "), skipped.concat()),
    };
    // Written directly, as the test harness hides what a passing test prints.
    let _ = writeln!(std::io::stderr(), "isokern-testkit compares {report}");
    Ok(opened)
}

/// Each device to run on, with the selector that opens it. The plain CPU comes first.
pub fn plan(block_sizes: &[usize], seeds: u64) -> Result<Vec<(String, Device)>, String> {
    let hardware = HARDWARE.as_ref().map_err(String::clone)?;
    let open = |selector: String| {
        Device::open(&selector).map(|device| (selector, device)).map_err(|e| e.to_string())
    };
    if let Some(only) = variable(ONLY) {
        return Ok(vec![hardware[0].clone(), open(only)?]);
    }
    let mut plan = vec![hardware[0].clone()];
    // The interpreter goes before any GPU: it explains a fault, and survives a kernel that never ends.
    let blocks = [None, None].into_iter().chain(block_sizes.iter().map(Some));
    for (seed, block) in (0..).zip((0..seeds).flat_map(|_| blocks.clone())) {
        let block = block.map(|threads| format!(",block={threads}")).unwrap_or_default();
        plan.push(open(format!("check:warp={},seed={seed}{block}", 32 << (seed % 2)))?);
    }
    plan.extend_from_slice(&hardware[1..]);
    for ((selector, device), threads) in
        hardware.iter().flat_map(|it| block_sizes.iter().map(move |n| (it, *n)))
    {
        let separator = if selector.contains(':') { ',' } else { ':' };
        plan.push((format!("{selector}{separator}block={threads}"), device.with_block_size(threads)));
    }
    Ok(plan)
}
