//! Heat spreading through a plate whose edges wrap round, as a chain.
//!
//! Each lane takes a band of rows. It needs the edge rows of the two bands beside it, its halo, so each sweep of a
//! band waits for just those two and itself in the sweep before. Bands that are further apart may drift out of step.

use isokern::Entry;
use isokern::prelude::*;
use isokern_chain::{Array, Chain, Done, Lane, Result, Run, Step};

pub struct Heat {
    pub width: usize,
    pub sweeps: usize,
}

impl Chain for Heat {
    /// The temperatures, row by row.
    type Input = [f32];
    /// The hottest temperature in each row, after the last sweep.
    type Output = Vec<f32>;

    const STEPS: &[Step] = &[Step::new("diffuse").writes(&["plate"]), Step::new("measure").reads(&["plate"])];
    const DUMPS: &[&str] = &["plate"];

    async fn run(&self, run: &Run, start: &[f32]) -> Result<Vec<f32>> {
        let plate = self.diffuse(&run.step("diffuse")?, start)?;
        if !run.includes("measure") {
            return Ok(Vec::new());
        }
        let step = run.step("measure")?;
        step.dump("plate", &plate)?;
        let mut peaks = step.scratch(plate.len() / self.width)?;
        launch!(step, RowPeaks, Grid::auto(), (self.width, &plate, &mut peaks))?;
        Ok(step.download(&peaks)?.read().await?.to_vec())
    }

    fn kernels(&self) -> Vec<Entry> {
        vec![entry!(Sweep), entry!(RowPeaks)]
    }
}

impl Heat {
    fn diffuse<'r>(&self, step: &Lane<'r>, start: &[f32]) -> Result<Array<'r, f32>> {
        let (mut old, mut new) = (step.upload("plate", start)?, step.array("plate", start.len())?);
        let (rows, cells) =
            (start.len() / self.width, |first: usize, end: usize| first * self.width..end * self.width);
        let mut before: Option<Done> = None;
        for _ in 0..self.sweeps {
            let done = step.spread(rows, |lane| {
                before.iter().try_for_each(|before| lane.after(before, lane.with_neighbours()))?;
                let (first, end) = (lane.items().start, lane.items().end);
                let [above, below] =
                    [first + rows - 1, end].map(|row| old.slice(cells(row % rows, row % rows + 1)));
                let (band, result) = (old.slice(cells(first, end))?, new.slice_mut(cells(first, end))?);
                launch!(lane, Sweep, Grid::auto(), (above?, band, below?, result))?;
                Ok(())
            })?;
            (old, new, before) = (new, old, Some(done));
        }
        Ok(old)
    }
}

struct Sweep;

#[kernel]
impl Kernel for Sweep {
    fn thread(t: Thread, above: &[f32], band: &[f32], below: &[f32], result: Out<f32>) {
        let width = above.len();
        for (i, cell) in t.own(result) {
            let (x, row) = (i % width, i - i % width);
            let up = if row == 0 { above[x] } else { band[i - width] };
            let down = if row + width == band.len() { below[x] } else { band[i + width] };
            let (left, right) = (band[row + (x + width - 1) % width], band[row + (x + 1) % width]);
            *cell = 0.2 * (band[i] + up + down + left + right);
        }
    }
}

struct RowPeaks;

#[kernel]
impl Kernel for RowPeaks {
    fn thread(t: Thread, width: usize, plate: &[f32], peaks: Out<f32>) {
        for (row, peak) in t.own(peaks) {
            *peak = plate[row * width..(row + 1) * width].iter().fold(f32::MIN, |a, &b| a.max(b));
        }
    }
}
