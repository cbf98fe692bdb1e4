//! The two precisions and the three packet types, behind one face each.

use kousa::{Intersect, Packet4, Packet4D, Packet8, Triangles};

pub trait Number: kousa::Real + Into<f64> {
    const EPSILON: f64;
    /// Of a vertex's coordinate.
    const LIMIT: f64;
    /// The magnitudes between which verdicts are promised to be exact.
    const LEAST: f64;
    const MOST: f64;
    const LEAST_NORMAL: f64;

    fn of(value: f64) -> Self;
    fn stepped(self, steps: i32) -> Self;

    /// The nearest number for which verdicts are promised.
    fn rounded(value: f64) -> f64 {
        match value.abs() < Self::LEAST {
            true => 0.0_f64.copysign(value),
            false => Self::of(value.clamp(-Self::MOST, Self::MOST)).into(),
        }
    }
}

macro_rules! number {
    ($real:ident, $limit:expr, $least:expr, $most:expr) => {
        impl Number for $real {
            const EPSILON: f64 = $real::EPSILON as f64;
            const LIMIT: f64 = $limit as f64;
            const LEAST: f64 = $least as f64;
            const MOST: f64 = $most as f64;
            const LEAST_NORMAL: f64 = $real::MIN_POSITIVE as f64;

            fn of(value: f64) -> Self {
                value as $real
            }

            fn stepped(self, steps: i32) -> Self {
                let step = if steps < 0 {
                    $real::next_down
                } else {
                    $real::next_up
                };
                (0..steps.abs()).fold(self, |x, _| step(x))
            }
        }
    };
}

number!(f32, 1e18_f32, f32::from_bits(1), f32::MAX);
number!(f64, 1e70, 1e-70, 1e70);

pub trait Kind: Copy + Default + Intersect<Self::Real> {
    type Real: Number;
    const LANES: usize;

    fn packets(corners: &[[[Self::Real; 3]; 3]]) -> Vec<Self>;
}

macro_rules! kind {
    ($($packet:ty: $lanes:literal of $real:ty),*) => {$(
        impl Kind for $packet {
            type Real = $real;
            const LANES: usize = $lanes;

            fn packets(corners: &[[[$real; 3]; 3]]) -> Vec<Self> {
                Self::pack(Triangles::new(corners)).unwrap()
            }
        }
    )*};
}

kind!(Packet8: 8 of f32, Packet4: 4 of f32, Packet4D: 4 of f64);

/// Makes each generic function a test for every packet type.
macro_rules! for_each_kind {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn eight_floats() {
                super::$test::<kousa::Packet8>();
            }

            #[test]
            fn four_floats() {
                super::$test::<kousa::Packet4>();
            }

            #[test]
            fn four_doubles() {
                super::$test::<kousa::Packet4D>();
            }
        }
    )*};
}
pub(crate) use for_each_kind;

pub fn narrow<T: Number>(corners: &[[[f64; 3]; 3]]) -> Vec<[[T; 3]; 3]> {
    let narrow = |triangle: &[[f64; 3]; 3]| triangle.map(|corner| corner.map(T::of));
    corners.iter().map(narrow).collect()
}
