//! The primitives of several geometries, numbered in one sequence.

use super::Attached;
use crate::error::{Error, Result, require};
use crate::geometry::Kind;
use crate::memory::try_push;

/// One geometry's run of numbers.
pub struct Part {
    pub attached: Attached,
    pub first: u32,
    count: u32,
    /// Each primitive has two numbers.
    is_quads: bool,
}

pub struct Parts {
    pub parts: Vec<Part>,
    pub count: usize,
    /// The part that has the first number of each block of `1 << shift`, and one more.
    blocks: Vec<u32>,
    shift: u32,
}

#[derive(Clone, Copy)]
pub struct Primitive<'a> {
    pub attached: &'a Attached,
    /// Its `primID`.
    pub id: u32,
    /// How many numbers its geometry has.
    pub count: u32,
    pub is_quad: bool,
    pub is_second_half: bool,
}

impl Parts {
    /// From geometries, and how many numbers each takes.
    pub fn new<'a>(counts: impl Iterator<Item = (&'a Attached, usize)>) -> Result<Self> {
        let (mut parts, mut count) = (Vec::new(), 0);
        for (attached, own) in counts.filter(|&(_, own)| own > 0) {
            let is_quads = attached.state().kind == Kind::Quads;
            try_push(
                &mut parts,
                Part {
                    attached: attached.clone(),
                    first: count as u32,
                    count: own as u32,
                    is_quads,
                },
            )?;
            count += own;
            require(
                count <= 200_000_000,
                Error::Unsupported("more than 200 million primitives in a scene"),
            )?;
        }
        // With several blocks to a part, most lie within one part.
        let shift = (count / (8 * parts.len() + 1) + 1).ilog2();
        let (mut blocks, mut part) = (Vec::new(), 0);
        for block in 0..(count >> shift) + 2 {
            while parts
                .get(part + 1)
                .is_some_and(|next| next.first as usize <= block << shift)
            {
                part += 1;
            }
            try_push(&mut blocks, part as u32)?;
        }
        Ok(Self {
            parts,
            count,
            blocks,
            shift,
        })
    }

    /// The place of the part that has a number, and the number's place in that part.
    #[inline(always)]
    pub fn locate(&self, number: u32) -> (usize, u32) {
        if self.parts.len() == 1 {
            return (0, number);
        }
        let block = (number >> self.shift) as usize;
        let (mut place, last) = (self.blocks[block] as usize, self.blocks[block + 1] as usize);
        if place != last {
            place += self.parts[place + 1..=last].partition_point(|part| part.first <= number);
        }
        (place, number - self.parts[place].first)
    }

    #[inline(always)]
    pub fn primitive(&self, number: u32) -> Primitive<'_> {
        let (place, within) = self.locate(number);
        let Part {
            attached,
            is_quads,
            count,
            ..
        } = &self.parts[place];
        Primitive {
            attached,
            id: within >> u32::from(*is_quads),
            count: *count,
            is_quad: *is_quads,
            is_second_half: within & u32::from(*is_quads) != 0,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.parts[..]) + size_of_val(&self.blocks[..])
    }
}
