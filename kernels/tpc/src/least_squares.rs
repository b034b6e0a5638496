//! Linear least squares, in one order of operations on every machine.

/// A measurement of a sum of unknowns, each with its factor.
pub struct Measured {
    pub terms: Vec<(usize, f64)>,
    pub value: f64,
    pub variance: f64,
}

/// The normal equations of some measurements.
#[derive(Clone)]
pub struct Equations {
    /// Each row has its right-hand side last.
    rows: Vec<Vec<f64>>,
}

impl Equations {
    pub fn new(unknowns: usize) -> Self {
        Self { rows: vec![vec![0.0; unknowns + 1]; unknowns] }
    }

    /// A measurement of a sum of unknowns, each with its factor.
    pub fn add(&mut self, terms: &[(usize, f64)], value: f64, weight: f64) {
        let last = self.rows.len();
        for &(row, factor) in terms {
            for &(column, other) in terms.iter().chain(&[(last, value)]) {
                self.rows[row][column] += weight * factor * other;
            }
        }
    }

    pub fn variance_of(&self, unknown: usize) -> f64 {
        let (mut unit, last) = (self.clone(), self.rows.len());
        unit.rows.iter_mut().enumerate().for_each(|(index, row)| row[last] = f64::from(index == unknown));
        unit.solve().0[unknown]
    }

    /// The unknowns, and the variance of the last. The measurements must fix them all.
    pub fn solve(mut self) -> (Vec<f64>, f64) {
        let count = self.rows.len();
        for pivot in 0..count {
            let own = self.rows[pivot].clone();
            for (_, row) in self.rows.iter_mut().enumerate().filter(|(index, _)| *index != pivot) {
                let factor = row[pivot] / own[pivot];
                row.iter_mut().zip(&own).skip(pivot).for_each(|(value, own)| *value -= factor * own);
            }
        }
        let unknowns = self.rows.iter().enumerate().map(|(index, row)| row[count] / row[index]).collect();
        (unknowns, 1.0 / self.rows[count - 1][count - 1])
    }
}

/// By how much a measurement misses a solution.
pub fn miss(terms: &[(usize, f64)], value: f64, unknowns: &[f64]) -> f64 {
    value - terms.iter().map(|&(index, factor)| factor * unknowns[index]).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_its_known_slope_and_error() {
        let mut equations = Equations::new(2);
        for (x, y) in [(1.0, 2.0), (2.0, 6.0), (3.0, 7.0)] {
            equations.add(&[(0, 1.0), (1, x)], y, 4.0);
        }
        assert!((equations.variance_of(0) - 7.0 / 12.0).abs() < 1e-12);
        assert_eq!(equations.solve(), (vec![0.0, 2.5], 0.125));
    }
}
