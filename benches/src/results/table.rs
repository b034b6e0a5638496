//! The results as a table in Markdown.

use std::fmt;

use super::{Results, Row, Target, Verdict};

const HEADINGS: [&str; 9] =
    ["Work", "On", "isokern", "Rate", "Peer", "Its time", "Ratio", "Target", "Verdict"];

/// A number to three digits, or all those before its point.
fn digits(number: f64) -> String {
    format!("{number:.0$}", [100.0, 10.0].iter().filter(|&&limit| number < limit).count())
}

fn duration(seconds: f64) -> String {
    let (scale, unit) =
        [(1.0, "s"), (1e3, "ms")].into_iter().find(|it| seconds * it.0 >= 1.0).unwrap_or((1e6, "µs"));
    format!("{} {unit}", digits(seconds * scale))
}

impl Row {
    /// The two times, compared as the target compares them.
    pub(super) fn ratio(&self) -> Option<String> {
        let share = self.share()?;
        Some(match self.target {
            Target::Share(_) => format!("{:.1}%", 100.0 * share),
            Target::Times(_) | Target::None => format!("{:.2} × the time", 1.0 / share),
            Target::ExtraSeconds(_) => format!("{:+.2} s", self.seconds? - self.peer_seconds?),
            Target::Seconds(_) => format!("{share:.1} × the speed"),
        })
    }

    fn cells(&self) -> [String; HEADINGS.len()] {
        let target = match self.target {
            Target::None => String::new(),
            Target::Share(share) => format!("{:.0}%", 100.0 * share),
            Target::Times(times) => format!("{times} ×"),
            Target::ExtraSeconds(extra) => format!("+{extra} s"),
            Target::Seconds(seconds) => duration(seconds),
        };
        let verdict = match self.verdict() {
            Verdict::Met => "met",
            Verdict::Level => "level",
            Verdict::Missed => "MISSED",
            Verdict::Reported => "",
            Verdict::Skipped => "skipped",
        };
        [
            Some(self.work.clone()),
            Some(self.device.clone()),
            self.seconds.map(duration),
            self.rate.as_ref().map(|(rate, unit)| format!("{} {unit}", digits(*rate))),
            self.peer.clone(),
            self.peer_seconds.map(duration),
            self.ratio(),
            Some(target),
            Some(verdict.into()),
        ]
        .map(Option::unwrap_or_default)
    }
}

/// Its cells on one line, to show progress.
impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.cells().into_iter().filter(|cell| !cell.is_empty())).join("; "))
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.devices.iter().try_for_each(|device| writeln!(f, "- {device}"))?;
        let mut lines: Vec<_> =
            [HEADINGS.map(String::from)].into_iter().chain(self.rows.iter().map(Row::cells)).collect();
        let widths: [usize; HEADINGS.len()] = std::array::from_fn(|column| {
            lines.iter().map(|line| line[column].chars().count()).fold(0, usize::max)
        });
        lines.insert(1, widths.map(|width| "-".repeat(width)));
        writeln!(f)?;
        for line in lines {
            line.iter().zip(widths).try_for_each(|(cell, width)| write!(f, "| {cell:width$} "))?;
            writeln!(f, "|")?;
        }
        self.failures.iter().try_for_each(|failure| writeln!(f, "\nFAILED: {failure}"))
    }
}
