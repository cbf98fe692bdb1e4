//! The plots to draw.

use std::path::Path;

use kousa_kit::figures::{self, Drawing, Facets};

use crate::colour::{BLUES, GREENS, ORANGES, Palette, TERRAIN};

pub struct Plot {
    pub name: String,
    pub drawing: Drawing,
    /// The items are shared evenly among these, in order.
    pub palettes: &'static [Palette],
    /// Whether the edges of shaded faces are stroked.
    pub outlined: bool,
}

impl Plot {
    pub fn load(path: &Path, z_up: bool) -> Result<Self, String> {
        let drawing = Drawing::load(path)?;
        Ok(Self {
            name: path.file_stem().unwrap_or_default().display().to_string(),
            // Past this, the edges would hide the faces.
            outlined: drawing.sizes.len() < 5000,
            drawing: drawing.moved(|[x, y, z]| if z_up { [x, y, z] } else { [x, -z, y] }),
            palettes: &[BLUES],
        })
    }
}

pub fn built_in() -> Vec<Plot> {
    let plot = |name: &str, drawing, palettes, outlined| Plot {
        name: name.into(),
        drawing,
        palettes,
        outlined,
    };
    vec![
        plot(
            "surface",
            figures::surface_with_grid(60, 2),
            &[TERRAIN],
            false,
        ),
        plot(
            "crossing",
            figures::crossing_surfaces(24, Facets::Quads),
            &[ORANGES, BLUES],
            true,
        ),
        plot("helix", figures::helix(), &[ORANGES], false),
        plot("bars", figures::bars(8, 0.75), &[TERRAIN], true),
        plot("planes", figures::planes(), &[ORANGES, BLUES, GREENS], true),
        plot("stairs", figures::stairs(5), &[BLUES], true),
        plot("beams", figures::beams(), &[ORANGES, BLUES, GREENS], true),
    ]
}
