//! The survey that makes a solid of any mesh: how to wind each triangle, and a cap for its holes.
//!
//! A *patch* is the triangles that are joined by edges which only two of them have. A *shell* is a
//! patch that is closed, or else the patches that end on each other. The *rim* is the edges whose
//! directed uses don't cancel. docs/proximity.md has the method, and derives its bounds.

mod angle;
mod cap;
mod cluster;
mod edges;
mod nesting;
#[cfg(test)]
mod tests;
mod tree;
mod weld;
mod winding;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::Result;
use crate::memory::{Arc, shared, shared_bytes};
use crate::mesh::MeshData;
use cap::Cap;
use edges::Edges;
pub(super) use tree::Flips;
use winding::Winding;

/// What a mesh keeps to tell inside from outside.
pub(super) struct Survey {
    pub(super) edges: Arc<Edges>,
    pub(super) flips: Flips,
    pub(super) rule: Rule,
}

/// How the signed count of the triangles above a point says whether it is inside.
pub(super) enum Rule {
    Odd,
    NonZero,
    /// The count is only a part of the winding number, and the cap gives the rest.
    Capped(Cap),
}

impl Survey {
    /// `earlier` are the edges from before a refit.
    fn new(mesh: &MeshData, earlier: Option<&Arc<Edges>>) -> Result<Self> {
        let (edges, positions) = if let Some(edges) = earlier
            && let Some(positions) = edges.weld.moved(mesh)?
        {
            (edges.clone(), positions)
        } else {
            let (weld, positions) = weld::Weld::new(mesh)?;
            (shared(Edges::new(weld)?)?, positions)
        };
        let mut winding = Winding::by_area(&edges, &positions)?;
        nesting::wind(mesh, &mut winding)?;
        let flips = match winding.flips_any() {
            true => Flips::new(mesh, |number| winding.is_flipped(number))?,
            false => Flips::NONE,
        };
        winding.choose(|_| true)?;
        let rule = winding.rule;
        Ok(Self { edges, flips, rule })
    }

    fn bytes(&self) -> usize {
        let cap = match &self.rule {
            Rule::Capped(cap) => cap.bytes(),
            Rule::Odd | Rule::NonZero => 0,
        };
        shared_bytes::<Self>() + self.edges.bytes() + self.flips.bytes() + cap
    }
}

/// A mesh's survey, which is made when it is first needed.
#[derive(Default)]
pub(crate) struct LazySurvey {
    made: OnceLock<Arc<Survey>>,
    /// The edges from before a refit, until the survey is made. Its maker holds the lock.
    earlier: Mutex<Option<Arc<Edges>>>,
}

impl LazySurvey {
    /// `mesh` is the one that holds this.
    pub(super) fn get(&self, mesh: &MeshData) -> Result<&Survey> {
        match self.made.get() {
            Some(survey) => Ok(survey),
            None => self.make(mesh),
        }
    }

    #[cold]
    fn make(&self, mesh: &MeshData) -> Result<&Survey> {
        let mut earlier = self.earlier();
        if let Some(survey) = self.made.get() {
            return Ok(survey);
        }
        let survey = shared(Survey::new(mesh, earlier.as_ref())?)?;
        *earlier = None;
        Ok(self.made.get_or_init(|| survey))
    }

    /// What is left of it for a mesh whose triangles have moved.
    pub(crate) fn refitted(&self) -> Self {
        let earlier = self.earlier();
        let edges = self.made.get().map(|survey| &survey.edges);
        Self {
            made: OnceLock::new(),
            earlier: Mutex::new(edges.or(earlier.as_ref()).cloned()),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        let earlier = self.earlier().as_ref().map_or(0, |edges| edges.bytes());
        self.made.get().map_or(earlier, |survey| survey.bytes())
    }

    fn earlier(&self) -> MutexGuard<'_, Option<Arc<Edges>>> {
        self.earlier.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
