//! A picture of how busy the lanes of each warp are.

use std::fmt::Write;

use super::{Dump, Table};
use crate::chain::belongs_to;

const COLOURS: [&str; 4] = ["#1b6ca8", "#e08a1e", "#3a9a5c", "#a8479b"];
/// Of each table, this many evenly spaced warps are drawn.
const WARPS_DRAWN: usize = 6;
const LANE_HEIGHT: usize = 2;
const PASS_WIDTH: usize = 2;
const MARGIN: usize = 12;
const LINE_HEIGHT: usize = 20;
/// The heading needs this much.
const MIN_WIDTH: usize = 640;

/// The passes of each thread through each loop.
type Threads = [Vec<usize>];

/// The passes that a warp makes through each loop: those of its slowest thread.
fn lockstep(warp: &Threads) -> Vec<usize> {
    (0..warp[0].len()).map(|stage| warp.iter().map(|thread| thread[stage]).max().unwrap_or(0)).collect()
}

fn counts(table: &Table) -> Option<Vec<Vec<usize>>> {
    let thread = |row: &str| {
        let passes: Vec<_> =
            row.split(',').map(|cell| cell.parse::<u16>().ok().map(usize::from)).collect::<Option<_>>()?;
        (passes.len() == table.columns().count()).then_some(passes)
    };
    table.rows().map(thread).collect()
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

impl Dump {
    /// Draws, as SVG, how the threads of a kernel keep their warps busy.
    ///
    /// The kernel counts each thread's passes through each of its consecutive loops, in the fields of a struct, and
    /// the chain dumps those under `name`. A warp stays in a loop until its last thread leaves, and the others
    /// idle. `None` if there is no such table, or if it holds anything but counts below 65,536.
    pub fn occupancy_svg(&self, name: &str, warp_size: usize) -> Option<String> {
        let is_chosen = |table: &&Table| belongs_to(table.name.split('@').next().unwrap_or_default(), name);
        let tables: Vec<_> = self.tables().iter().filter(is_chosen).collect();
        let (warp_size, mut body, mut width, mut y) =
            (warp_size.max(1), String::new(), MIN_WIDTH, LINE_HEIGHT);
        let mut legend = format!("Passes through each loop, for warps of {warp_size}:");
        for (column, colour) in tables.first()?.columns().zip(COLOURS.iter().cycle()) {
            _ = write!(legend, r#" <tspan fill="{colour}">■ {}</tspan>"#, escape(column));
        }
        _ = writeln!(
            body,
            r##"<text x="{MARGIN}" y="{y}">{legend} <tspan fill="#999">■ idle</tspan></text>"##
        );

        for table in tables {
            let threads = counts(table)?;
            let warps: Vec<_> = threads.chunks(warp_size).collect();
            let busy: usize = threads.iter().flatten().sum();
            let all: usize = warps.iter().map(|warp| warp_size * lockstep(warp).iter().sum::<usize>()).sum();
            let (name, share) = (escape(&table.name), 100 * busy / all.max(1));
            y += LINE_HEIGHT + MARGIN / 2;
            _ = writeln!(
                body,
                r#"<text x="{MARGIN}" y="{y}">{name}: {} threads, {share}% busy</text>"#,
                threads.len()
            );
            y += MARGIN / 2;
            for warp in warps.iter().step_by(warps.len().div_ceil(WARPS_DRAWN).max(1)) {
                width = width.max(draw_warp(warp, warp_size, y, &mut body) + MARGIN);
                y += (warp_size + 2) * LANE_HEIGHT;
            }
        }
        let size = format!(r#"width="{width}" height="{}""#, y + MARGIN);
        Some(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} font-family=\"sans-serif\" font-size=\"13\">\n\
             <rect {size} fill=\"white\"/>\n{body}</svg>\n"
        ))
    }
}

/// Draws time from left to right and a line for each lane, and gives the right edge.
fn draw_warp(warp: &Threads, warp_size: usize, top: usize, svg: &mut String) -> usize {
    let mut x = MARGIN;
    for ((stage, passes), colour) in lockstep(warp).into_iter().enumerate().zip(COLOURS.iter().cycle()) {
        let (width, height) = (passes * PASS_WIDTH, warp_size * LANE_HEIGHT);
        _ = write!(
            svg,
            r##"<rect x="{x}" y="{top}" width="{width}" height="{height}" fill="#e4e4e4"/><path fill="{colour}" d=""##
        );
        for (lane, thread) in warp.iter().enumerate() {
            _ = write!(
                svg,
                "M{x} {}h{}v{LANE_HEIGHT}H{x}z",
                top + lane * LANE_HEIGHT,
                thread[stage] * PASS_WIDTH
            );
        }
        svg.push_str("\"/>\n");
        x += width;
    }
    x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warp_is_as_slow_as_its_slowest_thread_in_each_loop() {
        let mut dump = Dump::default();
        dump.push(Table::new("step", "passes.0@0..3", &[(10u32, 0u32), (5, 10), (20, 0)]));
        dump.push(Table::new("step", "charges", &[0.5f32]));
        // 45 passes, where two warps of two lanes take 20 each.
        assert!(dump.occupancy_svg("passes", 2).unwrap().contains("3 threads, 56% busy"));
        assert_eq!([dump.occupancy_svg("charges", 2), dump.occupancy_svg("pass", 2)], [None, None]);
    }
}
