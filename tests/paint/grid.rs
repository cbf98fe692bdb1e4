//! The depth test's index.

use kousa_kit::figures::Point;

pub type Spot = [f64; 2];

/// Which outlines' boxes reach each square of the screen, in order.
pub struct Grid {
    /// Of the points that are finite.
    pub bounds: [Spot; 2],
    side: usize,
    squares: Vec<Vec<usize>>,
    /// Each outline's box, grown by a hundredth of a square.
    boxes: Vec<[Spot; 2]>,
}

fn bounds_of(points: &mut dyn Iterator<Item = &Point>) -> [Spot; 2] {
    let empty = [[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]];
    points.fold(empty, |[low, high], &[x, y, _]| {
        [
            [low[0].min(x), low[1].min(y)],
            [high[0].max(x), high[1].max(y)],
        ]
    })
}

impl Grid {
    pub fn new(outlines: &[Vec<Point>]) -> Self {
        let side = outlines.len().isqrt().clamp(1, 64);
        let finite = &mut outlines
            .iter()
            .flatten()
            .filter(|point| point[0].is_finite());
        let bounds @ [low, high] = bounds_of(finite);
        let margin = 0.01 * (high[0] - low[0]).max(high[1] - low[1]).max(0.0) / side as f64;
        let mut grid = Self {
            bounds,
            side,
            squares: vec![Vec::new(); side * side],
            boxes: Vec::new(),
        };
        for (number, outline) in outlines.iter().enumerate() {
            let [low, high] = bounds_of(&mut outline.iter());
            let (low, high) = (low.map(|x| x - margin), high.map(|x| x + margin));
            grid.boxes.push([low, high]);
            let ([left, bottom], [right, top]) = (grid.square(low), grid.square(high));
            for row in (bottom..=top).filter(|_| !outline.is_empty()) {
                (left..=right).for_each(|column| grid.squares[row * side + column].push(number));
            }
        }
        grid
    }

    fn square(&self, spot: Spot) -> [usize; 2] {
        let [low, high] = self.bounds;
        let share = |k: usize| (spot[k] - low[k]) / (high[k] - low[k]);
        let step = |k: usize| ((share(k) * self.side as f64) as usize).min(self.side - 1);
        [step(0), step(1)]
    }

    /// The outlines whose boxes reach the square that holds a spot.
    pub fn in_square(&self, spot: Spot) -> &[usize] {
        let [column, row] = self.square(spot);
        &self.squares[row * self.side + column]
    }

    /// Those whose boxes hold the spot itself.
    pub fn near(&self, spot @ [x, y]: Spot) -> impl DoubleEndedIterator<Item = usize> {
        self.in_square(spot).iter().copied().filter(move |&number| {
            let [low, high] = self.boxes[number];
            (low[0] <= x) & (x <= high[0]) & (low[1] <= y) & (y <= high[1])
        })
    }
}
