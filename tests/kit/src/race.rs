//! Interleaved timing in one process, so that a noisy machine slows all entrants alike.

use std::hint::black_box;
use std::time::Instant;

/// One entrant's times, and the count of hits that it returned.
pub struct Timing {
    rounds: Vec<f64>,
    /// What the entrant's last run returned.
    pub hits: usize,
}

impl Timing {
    /// The median time of a run.
    pub fn seconds(&self) -> f64 {
        median(self.rounds.clone())
    }

    /// The median, over the rounds, of the baseline's time divided by this one's.
    pub fn speed_up(&self, baseline: &Timing) -> f64 {
        let rounds = self.rounds.iter().zip(&baseline.rounds);
        median(rounds.map(|(ours, theirs)| theirs / ours).collect())
    }
}

/// Runs the entrants in turn, `rounds` times after one round to warm up, each round starting
/// with the next entrant. Each returns its count of hits.
pub fn race(rounds: usize, entrants: &mut [&mut dyn FnMut() -> usize]) -> Vec<Timing> {
    let mut timings: Vec<Timing> = entrants
        .iter_mut()
        .map(|entrant| Timing {
            rounds: Vec::new(),
            hits: entrant(),
        })
        .collect();
    for round in 0..rounds {
        for turn in 0..entrants.len() {
            let index = (round + turn) % entrants.len();
            let start = Instant::now();
            timings[index].hits = black_box(entrants[index]());
            timings[index].rounds.push(start.elapsed().as_secs_f64());
        }
    }
    timings
}

/// The geometric mean, which is the fair mean of ratios.
pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
