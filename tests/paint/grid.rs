//! The depth test's index.

use kousa_kit::figures::{Drawing, Point};

pub type Spot = [f64; 2];

/// Which outlines' boxes reach each square of the screen, in order.
pub struct Grid {
    pub bounds: [Spot; 2],
    side: usize,
    squares: Vec<Vec<usize>>,
}

impl Grid {
    pub fn new(outlines: &[Vec<Point>]) -> Self {
        let bounds_of = |positions: Vec<Point>| {
            let bounds = Drawing {
                positions,
                ..Drawing::default()
            }
            .bounds();
            bounds.map(|[x, y, _]| [x, y])
        };
        let side = outlines.len().isqrt().clamp(1, 64);
        let mut grid = Self {
            bounds: bounds_of(outlines.concat()),
            side,
            squares: vec![Vec::new(); side * side],
        };
        for (number, outline) in outlines
            .iter()
            .enumerate()
            .filter(|(_, outline)| !outline.is_empty())
        {
            let [low, high] = bounds_of(outline.clone());
            let ([left, bottom], [right, top]) = (grid.square(low, -0.01), grid.square(high, 0.01));
            for row in bottom..=top {
                (left..=right).for_each(|column| grid.squares[row * side + column].push(number));
            }
        }
        grid
    }

    fn square(&self, spot: Spot, margin: f64) -> [usize; 2] {
        let [low, high] = self.bounds;
        let share = |k: usize| (spot[k] - low[k]) / (high[k] - low[k]);
        [0, 1].map(|k| ((share(k) * self.side as f64 + margin) as usize).min(self.side - 1))
    }

    pub fn near(&self, spot: Spot) -> &[usize] {
        let [column, row] = self.square(spot, 0.0);
        &self.squares[row * self.side + column]
    }
}
