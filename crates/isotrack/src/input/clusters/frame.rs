//! From the global frame to a sector's, and back.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use isokern_tpc::Geometry;

const SECTORS_PER_SIDE: usize = Geometry::SECTORS / 2;

/// The sine and cosine of each sector's angle.
static TURNS: LazyLock<[(f64, f64); SECTORS_PER_SIDE]> =
    LazyLock::new(|| std::array::from_fn(|sector| f64::from(Geometry::sector_angle(sector)).sin_cos()));

/// The sector that reads out a global position.
pub fn sector_at([x, y, z]: [f64; 3]) -> u32 {
    let turns = y.atan2(x).rem_euclid(TAU) / TAU;
    let sector = (turns * SECTORS_PER_SIDE as f64) as usize % SECTORS_PER_SIDE;
    (if z < 0.0 { sector + SECTORS_PER_SIDE } else { sector }) as u32
}

pub fn to_sector(sector: u32, [x, y]: [f64; 2]) -> [f64; 2] {
    let (sin, cos) = TURNS[sector as usize % SECTORS_PER_SIDE];
    [x * cos + y * sin, y * cos - x * sin]
}

pub fn to_global(sector: u32, [x, y]: [f64; 2]) -> [f64; 2] {
    let (sin, cos) = TURNS[sector as usize % SECTORS_PER_SIDE];
    [x * cos - y * sin, y * cos + x * sin]
}
