//! The three packet types, and the two precisions of meshes and of rays, behind one face each.

use kousa::{Build, Hit, Intersect, Mesh, Packet4, Packet4D, Packet8, Quality, Ray, Triangles};
use kousa_kit::rays::{
    Call, Exam, Filter, Precision, RaySpec, Report, Subject, Tally, Triangle, World,
};

use crate::number::{self, Number, keep};

pub trait Kind: Copy + Default + Send + Intersect<Self::Real> {
    type Real: Scalar;
    const LANES: usize;

    fn with_ids(corners: &[[[Self::Real; 3]; 3]], ids: &[u32]) -> Vec<Self>;

    fn packets(corners: &[[[Self::Real; 3]; 3]]) -> Vec<Self> {
        Self::with_ids(corners, &Vec::from_iter(0..corners.len() as u32))
    }
}

macro_rules! kind {
    ($($packet:ty: $lanes:literal of $real:ty),*) => {$(
        impl Kind for $packet {
            type Real = $real;
            const LANES: usize = $lanes;

            fn with_ids(corners: &[[[$real; 3]; 3]], ids: &[u32]) -> Vec<Self> {
                Self::pack(Triangles::new(corners).with_ids(ids)).unwrap()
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

/// Makes each generic function a test for every precision of a mesh, and of its rays.
macro_rules! for_each_pairing {
    ($($(#[$ignore:meta])? $test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            $(#[$ignore])?
            fn floats() {
                super::$test::<f32, f32>();
            }

            #[test]
            $(#[$ignore])?
            fn doubles() {
                super::$test::<f64, f64>();
            }

            #[test]
            $(#[$ignore])?
            fn double_rays_at_floats() {
                super::$test::<f32, f64>();
            }

            #[test]
            $(#[$ignore])?
            fn float_rays_at_doubles() {
                super::$test::<f64, f32>();
            }
        }
    )*};
}
pub(crate) use for_each_pairing;

/// Triangles as the library takes them. They are narrowed here, before any flush-to-zero.
pub struct Input<T> {
    corners: Vec<[[T; 3]; 3]>,
    ids: Vec<u32>,
}

impl<T: Number> Input<T> {
    pub fn new(triangles: &[Triangle]) -> Self {
        let corners = Vec::from_iter(triangles.iter().map(|triangle| triangle.corners));
        Self {
            corners: number::narrow(&corners),
            ids: triangles.iter().map(|triangle| triangle.key.1).collect(),
        }
    }

    pub fn packets<P: Kind<Real = T>>(&self) -> Vec<P> {
        P::with_ids(&self.corners, &self.ids)
    }
}

impl<T: Scalar> Input<T> {
    /// Each number picks a quality.
    pub fn mesh(&self, turn: usize) -> Mesh {
        let quality = [Quality::Balanced, Quality::Quick, Quality::Thorough][turn % 3];
        T::build(&self.corners, &self.ids, &Build::new().quality(quality))
    }
}

pub fn mesh_of<T: Scalar>(world: &World) -> Mesh {
    Input::<T>::new(&world.triangles).mesh(0)
}

/// A packet, or a slice of them.
pub struct Packets<'a, I: ?Sized>(pub &'a I);

impl<T: Number, I: Intersect<T> + ?Sized> Subject<Ray<T>> for Packets<'_, I> {
    type Hit = Hit<T>;
    const PRECISION: Precision = T::PRECISION;

    fn ray(spec: &RaySpec) -> Ray<T> {
        number::ray(spec)
    }

    fn report(hit: &Hit<T>) -> Report {
        number::report(hit, 0)
    }

    fn answer(&self, call: Call<'_, Ray<T>, Hit<T>>, filter: Filter<'_, Hit<T>>) -> Option<usize> {
        match (call, filter) {
            (Call::Nearest(ray, hit), None) => Some(keep(self.0.intersect(ray), hit)),
            (Call::Any(ray), None) => Some(self.0.occluded(ray).into()),
            (Call::All(ray, hits), None) => Some(self.0.intersect_all(ray, hits)),
            _ => None,
        }
    }
}

/// A precision that meshes are built in, and queried in.
pub trait Scalar: Number {
    fn build(corners: &[[[Self; 3]; 3]], ids: &[u32], build: &Build) -> Mesh;
    fn answer(
        mesh: &Mesh,
        call: Call<'_, Ray<Self>, Hit<Self>>,
        filter: Filter<'_, Hit<Self>>,
    ) -> Option<usize>;
}

macro_rules! scalar {
    ($real:ty: $nearest:ident $any:ident $all:ident $nearest_if:ident $any_if:ident $nearest_many:ident $any_many:ident) => {
        impl Scalar for $real {
            fn build(corners: &[[[Self; 3]; 3]], ids: &[u32], build: &Build) -> Mesh {
                Mesh::new_with(Triangles::new(corners).with_ids(ids), build).unwrap()
            }

            fn answer(
                mesh: &Mesh,
                call: Call<'_, Ray<Self>, Hit<Self>>,
                filter: Filter<'_, Hit<Self>>,
            ) -> Option<usize> {
                Some(match (call, filter) {
                    (Call::Nearest(ray, hit), None) => keep(mesh.$nearest(ray), hit),
                    (Call::Nearest(ray, hit), Some(accept)) => {
                        keep(mesh.$nearest_if(ray, |hit| accept(hit, 0)), hit)
                    }
                    (Call::Any(ray), None) => mesh.$any(ray).into(),
                    (Call::Any(ray), Some(accept)) => {
                        mesh.$any_if(ray, |hit| accept(hit, 0)).into()
                    }
                    (Call::All(ray, hits), None) => mesh.$all(ray, hits),
                    (Call::NearestMany(rays, hits), None) => mesh.$nearest_many(rays, hits),
                    (Call::AnyMany(rays, verdicts), None) => mesh.$any_many(rays, verdicts),
                    (_, Some(_)) => return None,
                })
            }
        }
    };
}

scalar!(f32: intersect occluded intersect_all intersect_if occluded_if intersect_many occluded_many);
scalar!(f64: intersect_d occluded_d intersect_all_d intersect_if_d occluded_if_d intersect_many_d occluded_many_d);

/// A mesh, to be queried in either precision.
struct Whole<'a>(pub &'a Mesh);

impl<T: Scalar> Subject<Ray<T>> for Whole<'_> {
    type Hit = Hit<T>;
    const PRECISION: Precision = T::PRECISION;

    fn ray(spec: &RaySpec) -> Ray<T> {
        number::ray(spec)
    }

    fn report(hit: &Hit<T>) -> Report {
        number::report(hit, 0)
    }

    fn answer(&self, call: Call<'_, Ray<T>, Hit<T>>, filter: Filter<'_, Hit<T>>) -> Option<usize> {
        T::answer(self.0, call, filter)
    }
}

/// Judges a mesh with rays of the precision `T`.
pub fn judge<T: Scalar>(exam: &Exam, mesh: &Mesh) -> Tally {
    exam.judge::<Ray<T>, _>(&Whole(mesh))
}

/// Judges the triangles as packets of this kind, and as a mesh of the same precision.
pub fn judge_both<P: Kind>(exam: &Exam, world: &World) -> Tally
where
    [P]: Intersect<P::Real>,
{
    let input = Input::new(&world.triangles);
    exam.judge(&Packets(&input.packets::<P>()[..]));
    judge::<P::Real>(exam, &input.mesh(0))
}
