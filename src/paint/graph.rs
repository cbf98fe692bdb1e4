//! Shortest cycles in a tangle.

use super::tangle::Tie;
use crate::Result;
use crate::memory::{self, TryGrow};

/// How many of a member's ties, each way, a cut is judged by.
pub(super) const SAMPLE: usize = 12;

/// The members that may still lie on a cycle.
pub(super) struct Graph {
    /// For each way, the numbers of the ties that have each member at that end.
    ties: [Vec<u32>; 2],
    starts: [Vec<usize>; 2],
    /// For each way, how many of those have their other end present.
    degrees: [Vec<u32>; 2],
    pub(super) is_present: Vec<bool>,
    /// For each member, the tie that the search reached it by.
    reached_by: Vec<Option<u32>>,
    /// For each member, the tie to it from the start of the search, which would close a cycle.
    closing: Vec<Option<u32>>,
    queue: Vec<u32>,
    /// The ties that searches have read.
    pub(super) steps: usize,
}

impl Graph {
    pub(super) fn new(all: &[Tie], count: usize) -> Result<Self> {
        let mut graph = Self {
            ties: Default::default(),
            starts: Default::default(),
            degrees: Default::default(),
            is_present: memory::filled(true, count)?,
            reached_by: memory::filled(None, count)?,
            closing: memory::filled(None, count)?,
            queue: Vec::new(),
            steps: 0,
        };
        for way in 0..2 {
            let mut degrees = memory::filled(0, count)?;
            for tie in all {
                degrees[tie.members[way] as usize] += 1;
            }
            let mut starts =
                memory::collected(degrees.iter().chain(&[0]).scan(0, |sum, &degree| {
                    *sum += degree as usize;
                    Some(*sum)
                }))?;
            let mut ties = memory::filled(0, all.len())?;
            for (number, tie) in all.iter().enumerate().rev() {
                let start = &mut starts[tie.members[way] as usize];
                *start -= 1;
                ties[*start] = number as u32;
            }
            (graph.ties[way], graph.starts[way], graph.degrees[way]) = (ties, starts, degrees);
        }
        Ok(graph)
    }

    fn numbers(&self, member: u32, way: usize) -> std::ops::Range<usize> {
        self.starts[way][member as usize]..self.starts[way][member as usize + 1]
    }

    /// A few of the ties that have `member` at one end, and a member that is present at the other.
    pub(super) fn sample(&self, all: &[Tie], member: u32, way: usize) -> impl Iterator<Item = Tie> {
        let numbers = self.ties[way][self.numbers(member, way)].iter();
        let ties = numbers.map(|&number| all[number as usize]);
        let present = ties.filter(move |tie| self.is_present[tie.members[1 - way] as usize]);
        present.step_by(
            (self.degrees[way][member as usize] as usize)
                .div_ceil(SAMPLE)
                .max(1),
        )
    }

    /// The ties of a shortest cycle through `start`, in order, or none.
    pub(super) fn shortest_cycle(&mut self, all: &[Tie], start: u32) -> Result<Vec<Tie>> {
        let outward = &self.ties[0][self.numbers(start, 0)];
        let end_of = |number: u32| all[number as usize].members[1] as usize;
        for &number in outward {
            self.closing[end_of(number)] = Some(number);
        }
        self.steps += outward.len();
        self.queue.try_push(start)?;
        let mut read = 0;
        // The search runs against the ties, so that the way back runs with them.
        'search: while let Some(&reached) = self.queue.get(read) {
            read += 1;
            for &number in &self.ties[1][self.numbers(reached, 1)] {
                self.steps += 1;
                let member = all[number as usize].members[0] as usize;
                if self.is_present[member] && self.reached_by[member].is_none() {
                    self.reached_by[member] = Some(number);
                    self.queue.try_push(member as u32)?;
                    if self.closing[member].is_some() {
                        self.reached_by[start as usize] = self.closing[member];
                        break 'search;
                    }
                }
            }
        }
        for &number in outward {
            self.closing[end_of(number)] = None;
        }
        let (mut cycle, mut member) = (Vec::new(), start);
        while let Some(number) = self.reached_by[member as usize].take() {
            cycle.try_push(all[number as usize])?;
            member = all[number as usize].members[1];
        }
        for member in self.queue.drain(..) {
            self.reached_by[member as usize] = None;
        }
        Ok(cycle)
    }

    /// Removes a member, and all those that are then left with no way in or no way out.
    pub(super) fn remove(&mut self, all: &[Tie], member: u32) -> Result<()> {
        self.is_present[member as usize] = false;
        self.queue.try_push(member)?;
        while let Some(member) = self.queue.pop() {
            for way in 0..2 {
                for &number in &self.ties[way][self.numbers(member, way)] {
                    let other = all[number as usize].members[1 - way] as usize;
                    self.degrees[1 - way][other] -= 1;
                    if self.degrees[1 - way][other] == 0 && self.is_present[other] {
                        self.is_present[other] = false;
                        self.queue.try_push(other as u32)?;
                    }
                }
            }
        }
        Ok(())
    }
}
