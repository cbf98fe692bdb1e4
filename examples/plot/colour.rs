//! Colours for heights.

/// Red, green and blue at even steps from the lowest height to the highest.
pub struct Palette(&'static [[u8; 3]]);

pub const TERRAIN: Palette = Palette(&[
    [70, 90, 180],
    [60, 170, 190],
    [130, 205, 120],
    [250, 225, 90],
    [240, 130, 70],
]);
pub const ORANGES: Palette = Palette(&[[225, 110, 40], [255, 215, 130]]);
pub const BLUES: Palette = Palette(&[[60, 120, 200], [175, 215, 250]]);
pub const GREENS: Palette = Palette(&[[60, 150, 100], [180, 230, 170]]);

impl Palette {
    /// The colour at a height from 0 to 1, under a light from 0 to 1.
    pub fn colour(&self, height: f64, light: f64) -> String {
        let place = height.clamp(0.0, 1.0) * (self.0.len() - 1) as f64;
        let step = (place as usize).min(self.0.len() - 2);
        let [red, green, blue] = [0, 1, 2].map(|channel| {
            let [from, to] = [step, step + 1].map(|step| f64::from(self.0[step][channel]));
            (light * (from + (place - step as f64) * (to - from))).round() as u8
        });
        format!("#{red:02x}{green:02x}{blue:02x}")
    }

    /// The heights from `low` to `high` between which the colour changes evenly.
    pub fn stops(&self, low: f64, high: f64) -> impl Iterator<Item = f64> {
        let steps = self.0.len() - 1;
        let bends = (1..steps).map(move |step| step as f64 / steps as f64);
        let within = bends.filter(move |&bend| low < bend && bend < high);
        [low].into_iter().chain(within).chain([high])
    }
}
