//! What can be chosen about the interpreter.

/// The settings that follow `check:` in a selector.
#[derive(Clone, Debug)]
pub struct Settings {
    pub(crate) warp_size: usize,
    pub(crate) seed: u64,
    pub(crate) schedules: usize,
    pub(crate) steps: u64,
    /// The end of a file's path, and a line in it whose barrier is left out.
    pub(crate) without_barrier: Option<(String, u32)>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { warp_size: 32, seed: 0, schedules: 2, steps: 50_000_000, without_barrier: None }
    }
}

impl Settings {
    /// The names that [`Self::set`] takes.
    pub const KEYS: &[&str] = &["warp", "seed", "schedules", "steps", "without_barrier"];

    /// Changes one setting, or says what its value must be.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), &'static str> {
        match (key, value.parse::<u64>()) {
            ("warp", Ok(width @ (32 | 64))) => self.warp_size = width as usize,
            ("warp", _) => return Err("32 or 64"),
            ("seed", Ok(seed)) => self.seed = seed,
            ("schedules", Ok(count @ 1..=16)) => self.schedules = count as usize,
            ("schedules", _) => return Err("from 1 to 16"),
            ("steps", Ok(steps @ 1..)) => self.steps = steps,
            ("steps", _) => return Err("a whole number above 0"),
            ("without_barrier", _) => {
                let place = value.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
                let (file, line) = place.ok_or("a file and a line, such as src/sum.rs:12")?;
                self.without_barrier = Some((file.into(), line));
            }
            _ => return Err("a whole number"),
        }
        Ok(())
    }
}
