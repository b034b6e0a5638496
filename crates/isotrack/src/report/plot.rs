//! Plots and tables as numbers, for the page to draw.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Serialize)]
pub struct Section {
    title: &'static str,
    pub notes: Vec<String>,
    pub cards: Vec<Card>,
}

impl Section {
    pub fn new(title: &'static str) -> Self {
        Self { title, notes: Vec::new(), cards: Vec::new() }
    }
}

#[derive(Serialize)]
pub struct Card {
    title: &'static str,
    caption: String,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Content {
    Histogram {
        x: Axis,
        y: Axis,
        series: Vec<Series>,
    },
    Points {
        x: Axis,
        y: Axis,
        series: Vec<Series>,
    },
    Density {
        x: Axis,
        y: Axis,
        cells: Vec<Cell>,
    },
    Times {
        bars: Vec<(String, f64)>,
    },
    /// Each row has a name, a value and what that means.
    Table {
        rows: Vec<(&'static str, String, &'static str)>,
    },
}

#[derive(Serialize)]
pub struct Series {
    pub name: &'static str,
    pub bins: Vec<Bin>,
}

#[derive(Serialize)]
pub struct Bin {
    pub x: [f32; 2],
    pub value: f64,
    pub interval: Option<[f64; 2]>,
}

#[derive(Serialize)]
pub struct Cell {
    x: [f32; 2],
    y: [f32; 2],
    count: usize,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Axis {
    label: &'static str,
    min: f32,
    max: f32,
    is_log: bool,
    #[serde(skip)]
    bins: usize,
}

impl Axis {
    pub const fn linear(label: &'static str, [min, max]: [f32; 2]) -> Self {
        Self { label, min, max, is_log: false, bins: 1 }
    }

    pub const fn log(label: &'static str, range: [f32; 2]) -> Self {
        Self { is_log: true, ..Self::linear(label, range) }
    }

    /// The same, cut into bins that look equally wide.
    pub const fn cut(self, bins: usize) -> Self {
        Self { bins, ..self }
    }

    fn edges(&self) -> Vec<f32> {
        let (min, max) = (f64::from(self.min), f64::from(self.max));
        let at =
            |share: f64| if self.is_log { min * (max / min).powf(share) } else { min + (max - min) * share };
        (0..=self.bins).map(|edge| at(edge as f64 / self.bins as f64) as f32).collect()
    }
}

/// A bin holds its lower edge, and not its upper one.
fn bin_of(edges: &[f32], value: f32) -> Option<usize> {
    let above = edges.partition_point(|&edge| edge <= value);
    (1..edges.len()).contains(&above).then(|| above - 1)
}

impl Card {
    pub fn new(title: &'static str, caption: impl Into<String>, content: Content) -> Self {
        Self { title, caption: caption.into(), content }
    }

    /// Counts tracks by a value, for each named set of them.
    pub fn histogram(title: &'static str, x: Axis, is_log: bool, sets: &[(&'static str, Vec<f32>)]) -> Self {
        let (edges, mut beyond) = (x.edges(), 0);
        let count = |&(name, ref values): &(_, Vec<f32>)| {
            let mut bins: Vec<_> =
                edges.array_windows().map(|&x| Bin { x, value: 0.0, interval: None }).collect();
            for &value in values {
                match bin_of(&edges, value) {
                    Some(bin) => bins[bin].value += 1.0,
                    None => beyond += 1,
                }
            }
            Series { name, bins }
        };
        let series: Vec<_> = sets.iter().map(count).collect();
        let most =
            series.iter().flat_map(|series| &series.bins).fold(4.0, |most, bin| (bin.value as f32).max(most));
        let y = if is_log {
            Axis::log("tracks", [0.6, 1.6 * most])
        } else {
            Axis::linear("tracks", [0.0, 1.1 * most])
        };
        Self::new(title, off_the_plot(beyond), Content::Histogram { x, y, series })
    }

    /// Counts tracks by two values.
    pub fn density(title: &'static str, caption: &str, x: Axis, y: Axis, points: &[[f32; 2]]) -> Self {
        let ([across, up], mut counts) = ([x.edges(), y.edges()], BTreeMap::new());
        for cell in points.iter().filter_map(|&[x, y]| bin_of(&across, x).zip(bin_of(&up, y))) {
            *counts.entry(cell).or_default() += 1;
        }
        let caption = format!("{caption} {}", off_the_plot(points.len() - counts.values().sum::<usize>()));
        let cell = |((i, j), count): ((usize, usize), _)| Cell {
            x: [across[i], across[i + 1]],
            y: [up[j], up[j + 1]],
            count,
        };
        Self::new(title, caption, Content::Density { x, y, cells: counts.into_iter().map(cell).collect() })
    }
}

fn off_the_plot(tracks: usize) -> String {
    match tracks {
        0 => String::new(),
        1 => "1 track is off the plot.".into(),
        _ => format!("{} tracks are off the plot.", grouped(tracks)),
    }
}

/// With commas between the thousands.
pub fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_histogram_counts_each_value_once_or_says_that_it_is_off_the_plot() {
        let values = vec![1.0, 9.9, 10.0, 999.0, 1000.0, 0.5, f32::NAN];
        let card = Card::histogram("", Axis::log("", [1.0, 1000.0]).cut(3), false, &[("", values)]);
        let Content::Histogram { series, .. } = card.content else { panic!("not a histogram") };
        let bins: Vec<_> = series[0].bins.iter().map(|bin| (bin.x, bin.value)).collect();
        assert_eq!(bins, [([1.0, 10.0], 2.0), ([10.0, 100.0], 1.0), ([100.0, 1000.0], 1.0)]);
        assert_eq!(card.caption, "3 tracks are off the plot.");
    }

    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1_002_030].map(grouped), ["0", "999", "1,002,030"]);
    }
}
