//! Where a point lies, in the plane or in space.

/// Where a point lies in a shape, or in a [`Mesh`](crate::Mesh).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Location {
    /// It is no point of the shape.
    #[default]
    Outside = 0,
    /// On an area's outline or a mesh's surface, or where an odd number of lines end.
    OnBoundary = 1,
    /// In the interior, which takes in the rest of a line, and each of a set of points.
    Inside = 2,
}

impl Location {
    /// For a point that is off the boundary.
    pub(crate) fn inside_if(is_inside: bool) -> Self {
        [Self::Outside, Self::Inside][usize::from(is_inside)]
    }
}
