//! The results as a chart: a bar for isokern's speed over each peer's, and a tick at the target.

use super::{Results, Row, Target, Verdict};

const WIDTH: f64 = 860.0;
const LINE: f64 = 18.0;
const TOP: f64 = 46.0;
/// Where the labels end and the bars start.
const LEFT: f64 = 340.0;
/// The axis is logarithmic, and cuts off what lies beyond these ratios.
const RATIOS: [f64; 6] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
const PIXELS_PER_DOUBLING: f64 = 82.0;

fn position(ratio: f64) -> f64 {
    LEFT + PIXELS_PER_DOUBLING * (ratio.clamp(RATIOS[0], RATIOS[RATIOS.len() - 1]) / RATIOS[0]).log2()
}

fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x='{x:.1}' y='{y:.1}'{attributes}>{words}</text>\n")
}

fn bar(row: &Row, y: f64) -> Option<String> {
    let (end, target) = (position(row.share()?), position(row.peer_seconds? / row.allowed_seconds()?));
    let colour = if row.verdict() == Verdict::Missed { "#d55e00" } else { "#0072b2" };
    let work = row.work.split(" (").next()?;
    Some(
        text(LEFT - 8.0, y + 12.0, " text-anchor='end'", work)
            + &format!(
                "<rect x='{LEFT}' y='{}' width='{:.1}' height='12' fill='{colour}'/>\n",
                y + 2.0,
                end - LEFT + 1.0
            )
            + &format!("<path d='M{target:.1} {y}v16' stroke='black' stroke-width='2'/>\n")
            + &text(end.max(target) + 6.0, y + 12.0, "", &row.ratio()?),
    )
}

impl Results {
    /// The rows that have a target and a peer, under a heading for each peer and device.
    pub fn chart(&self) -> String {
        let mut sections: Vec<(String, Vec<&Row>)> = Vec::new();
        for row in self.rows.iter().filter(|row| row.target != Target::None && row.share().is_some()) {
            let heading = format!("{}, beside {}", row.device, row.peer.as_deref().unwrap_or_default());
            match sections.iter_mut().find(|section| section.0 == heading) {
                Some((_, rows)) => rows.push(row),
                None => sections.push((heading, vec![row])),
            }
        }
        let (mut body, mut y) = (String::new(), TOP);
        for (heading, rows) in sections {
            body += &text(10.0, y + 14.0, " font-weight='bold'", &heading);
            y += LINE;
            for row in rows {
                body += &bar(row, y).unwrap_or_default();
                y += LINE;
            }
        }
        let title = "isokern's speed over its peer's. A tick marks the target, and an orange bar misses it.";
        let mut frame = text(10.0, 18.0, "", title);
        for ratio in RATIOS {
            frame += &format!("<path d='M{} {TOP}V{y}' stroke='#ccc'/>\n", position(ratio));
            frame += &text(position(ratio), TOP - 5.0, " text-anchor='middle'", &format!("{ratio}×"));
        }
        for device in &self.devices {
            y += LINE;
            body += &text(10.0, y, " fill='#555'", device);
        }
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{}' font-family='sans-serif' font-size='12'>\n\
             <rect width='100%' height='100%' fill='white'/>\n{frame}{body}</svg>\n",
            y + 10.0
        )
    }
}
