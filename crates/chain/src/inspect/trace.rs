//! A profile as a timeline, in the JSON trace format that Perfetto and Chrome open.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::json;

use super::profile::{Profile, Span, Work};

impl Profile {
    /// Writes a timeline for Perfetto, with a process for each device and a thread for each stream.
    pub fn write_trace(&self, mut out: impl Write) -> io::Result<()> {
        let devices = Vec::from_iter(self.spans.iter().map(|span| span.device).collect::<BTreeSet<_>>());
        let stream_of = |span: &Span| (span.device, span.slot, span.stream);
        let streams = Vec::from_iter(self.spans.iter().map(stream_of).collect::<BTreeSet<_>>());
        let process = |device| 1 + devices.partition_point(|other| *other < device);
        // Perfetto takes a thread that has its process's number for the main one.
        let thread = |stream| 1 + devices.len() + streams.partition_point(|other| *other < stream);

        let processes = devices.iter().map(|&device| {
            let name = format!("{}:{}", device.0, device.1);
            json!({"ph": "M", "name": "process_name", "pid": process(device), "args": {"name": name}})
        });
        let threads = streams.iter().map(|&key @ (device, slot, stream)| {
            let name = format!("slot {slot} stream {stream}");
            json!({"ph": "M", "name": "thread_name", "pid": process(device), "tid": thread(key), "args": {"name": name}})
        });
        // A GPU's clock is coarse after a long run, and a viewer refuses spans of one thread that overlap.
        let mut free_at = vec![0; 1 + devices.len() + streams.len()];
        let spans = self.spans.iter().map(|span| {
            let (tid, kind) =
                (thread(stream_of(span)), if let Work::Kernel(_) = span.work { "kernel" } else { "copy" });
            let start = span.start.as_nanos().max(free_at[tid]);
            free_at[tid] = start + span.duration.as_nanos() + 1;
            json!({
                "ph": "X", "cat": kind, "name": span.work.name(), "pid": process(span.device), "tid": tid,
                "ts": start as f64 / 1e3, "dur": span.duration.as_nanos() as f64 / 1e3,
                "args": {"step": span.step, "bytes": span.work.bytes()},
            })
        });
        write!(out, "{{\"traceEvents\":[")?;
        for (index, event) in processes.chain(threads).chain(spans).enumerate() {
            write!(out, "{}\n{event}", if index == 0 { "" } else { "," })?;
        }
        writeln!(out, "\n]}}")?;
        out.flush()
    }
}
