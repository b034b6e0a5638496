//! What `check` and compute-sanitizer say about a kernel and its twin.

use std::collections::BTreeSet;
use std::process::Command;

use isokern::{Device, Error, Result};

type Run = fn(&Device, bool) -> Result<()>;

/// Tells the process under the sanitizer which twin to run.
const TWIN: &str = "ISOKERN_TEST_TWIN";

/// The lines marked `// here`, from `start` to the end of that item.
pub fn marked_lines(source: &str, start: u32) -> BTreeSet<u32> {
    let item = (1..).zip(source.lines()).skip(start as usize).take_while(|(_, line)| *line != "}");
    item.filter(|(_, line)| line.ends_with("// here")).map(|(number, _)| number).collect()
}

/// The verdict must not depend on the seed or the warp's width.
pub fn of_check(run: Run, words: &str, file: &str, lines: BTreeSet<u32>) {
    for seed in 0..8 {
        let selector = format!("check:seed={seed},warp={},steps=100000", 32 << (seed % 2));
        let device = Device::open(&selector).unwrap();
        let Err(Error::Kernel(failure)) = run(&device, false) else { panic!("{selector} missed the fault") };
        assert!(failure.message.contains(words), "{selector}: {failure}");
        let named: Vec<_> = [&failure].into_iter().chain(&failure.other).collect();
        assert!(named.iter().all(|access| access.file == file), "{selector}: {failure}");
        assert_eq!(
            named.iter().map(|access| access.line).collect::<BTreeSet<_>>(),
            lines,
            "{selector}: {failure}"
        );
        if let Some(other) = failure.other.as_ref().filter(|_| !words.contains("schedule")) {
            assert_ne!((failure.block, failure.thread), (other.block, other.thread), "{selector}: {failure}");
        }
        run(&device, true).unwrap_or_else(|error| panic!("{selector} refused the corrected twin: {error}"));
    }
}

/// Runs the calling test again under the sanitizer, once for each twin.
pub fn of_sanitizer(run: Run, tool: &str) {
    if let Ok(twin) = std::env::var(TWIN) {
        // A GPU may report the fault itself too, which must not pass for the sanitizer's verdict.
        let (outcome, fixed) = (run(&Device::open("cuda").unwrap(), twin == "fixed"), twin == "fixed");
        return assert!(outcome.is_ok() || !fixed, "{outcome:?}");
    }
    let test = std::thread::current().name().expect("the harness names each test's thread").to_string();
    for (twin, status) in [("faulty", 77), ("fixed", 0)] {
        let mut command = Command::new("compute-sanitizer");
        command.args(["--tool", tool, "--error-exitcode", "77"]).arg(std::env::current_exe().unwrap());
        let output = command.args(["--ignored", "--exact", &test]).env(TWIN, twin).output();
        let output = output.expect("compute-sanitizer is installed");
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.code() == Some(status) && text.contains("running 1 test"),
            "the {twin} twin: {text}"
        );
    }
}
