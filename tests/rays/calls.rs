//! What each call does with ordinary, empty and bad input.

use kousa::{ErrorKind, Intersect, Mesh, NO_ID, Packet4D, Packet8, Ray, Side, Triangles};
use kousa_kit::rays::{Exam, RaySpec, World};

use crate::kinds::{Kind, Packets, Scalar, for_each_kind, for_each_pairing, judge, mesh_of};
use crate::number::narrow;
use crate::reported::cube;

for_each_kind!(unsound_rays_miss);
for_each_pairing!(unsound_rays_miss_among_good_ones);

const SQUARE: [[f32; 3]; 4] = [
    [0.0, 0.0, 0.0],
    [2.0, 0.0, 0.0],
    [2.0, 2.0, 0.0],
    [0.0, 2.0, 0.0],
];
const HALVES: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

fn down() -> Ray {
    Ray::new([1.5, 0.5, 4.0], [0.0, 0.0, -2.0])
}

#[test]
fn a_hit_has_every_field() {
    let square = Triangles::indexed(&SQUARE, &HALVES).with_ids(&[70, 80]);
    let packet = Packet8::pack(square).unwrap()[0];
    let hit = packet.intersect(&down()).unwrap();
    assert_eq!((hit.t, hit.u, hit.v, hit.id), (2.0, 0.5, 0.25, 70));
    assert_eq!((hit.normal, hit.side()), ([0.0, 0.0, 1.0], Side::Front));
    assert_eq!(Mesh::new(square).unwrap().intersect(&down()), Some(hit));

    assert_eq!(packet.intersect(&down().culling(Side::Back)), Some(hit));
    assert_eq!(packet.intersect(&down().skipping([80])), Some(hit));
    assert_eq!(packet.intersect(&down().within(2.0..=2.0)), Some(hit));
    assert!(!packet.occluded(&down().culling(Side::Front)));
    assert!(!packet.occluded(&down().skipping([80, 70])));
    assert!(!packet.occluded(&down().also_skipping(70).also_skipping(80)));
    assert!(packet.occluded(&down().skipping([70]).skipping([80])));
    assert!(!packet.occluded(&down().within(0.0..=2.0).with_open_ends()));
    assert!(!packet.occluded(&down().within(0.0..=2.0_f32.next_down())));
    assert!(!Packet8::default().occluded(&down()));
}

/// Each spoiled ray, after `good` copies of a sound one from inside the unit cube.
fn unsound(world: &World, good: usize) -> Exam {
    let plain = RaySpec::new([0.3_f32, 0.4, 0.6], [0.2, 0.1, 1.0]);
    let line = RaySpec {
        range: [f64::NEG_INFINITY, f64::INFINITY],
        ..plain
    };
    let spoiled = [
        plain,
        line,
        RaySpec {
            to_point: true,
            ..line
        },
    ]
    .map(RaySpec::spoiled)
    .concat();
    world.exam(
        spoiled
            .into_iter()
            .flat_map(|bad| std::iter::repeat_n(plain, good).chain([bad])),
    )
}

fn unsound_rays_miss<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let cubes = cube(1.0).repeat(8);
    let (packets, exam) = (
        P::packets(&narrow(&cubes)),
        unsound(&World::numbered(&cubes), 0),
    );
    assert_eq!(exam.judge(&Packets(&packets[..])).hits, 0);
    exam.judge(&Packets(&packets[0]));
}

fn unsound_rays_miss_among_good_ones<M: Scalar, R: Scalar>() {
    let world = World::numbered(&cube(1.0));
    for good in [0, 1, 12] {
        let tally = judge::<R>(&unsound(&world, good), &mesh_of::<M>(&world));
        assert_eq!(tally.hits, tally.rays / (good + 1) * good);
    }
}

#[test]
fn bad_triangles_are_refused_with_their_place() {
    let refused = |triangles: Triangles<'_, [f32; 3]>, kind, start: &str| {
        let mut packets = Packet8::pack(Triangles::indexed(&SQUARE, &HALVES)).unwrap();
        let error = Packet8::pack_into(triangles, &mut packets).unwrap_err();
        assert!(
            error.kind() == kind && error.to_string().starts_with(start),
            "{error}"
        );
        assert!(packets.occluded(&down()));
        assert_eq!(Mesh::new(triangles).unwrap_err(), error);
    };
    let text = "triangle 1: index 4, but there are 4 vertices";
    refused(
        Triangles::indexed(&SQUARE, &[[0, 2, 3], [0, 4, 1]]),
        ErrorKind::BadIndex,
        text,
    );
    for bad in [f32::NAN, f32::NEG_INFINITY, 1e18_f32.next_up()] {
        let mut vertices = SQUARE;
        vertices[3][1] = bad;
        let text = "triangle 1: vertex 3 has y = ";
        refused(
            Triangles::indexed(&vertices, &HALVES),
            ErrorKind::BadCoordinate,
            text,
        );
        assert!(Packet8::pack(Triangles::indexed(&vertices, &HALVES[..1])).is_ok());
    }
    let square = Triangles::indexed(&SQUARE, &HALVES);
    refused(
        square.with_ids(&[1, NO_ID]),
        ErrorKind::InvalidArgument,
        "triangle 1: the id",
    );
    refused(
        square.with_ids(&[1]),
        ErrorKind::InvalidArgument,
        "1 ids for 2 triangles",
    );

    let error = Packet8::pack_into(square, &mut []).unwrap_err();
    assert_eq!(
        error.to_string(),
        "2 triangles need 1 packets, but the capacity is 0"
    );
    assert!(Packet4D::pack(Triangles::new(&cube(1e70))).is_ok());
    let error = Packet4D::pack(Triangles::new(&cube(1e70_f64.next_up()))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadCoordinate);
}

/// Outside the range where doubles' verdicts are promised, a finite ray still gets an answer.
#[test]
fn extreme_doubles_are_answered() {
    for side in [5e-324 * 4.0, 1e-200, 1.0, 1e70] {
        let packets = Packet4D::pack(Triangles::new(&cube(side).repeat(2))).unwrap();
        for (height, speed) in [(2e70, 5e-324), (f64::MAX, f64::MAX), (1e300, 1.0)] {
            let ray = Ray::new([side / 4.0, side / 2.0, height], [0.0, 0.0, -speed]);
            assert_eq!(packets.intersect_all(&ray, &mut []), 4, "{side} {ray:?}");
            assert!(packets.intersect(&ray).unwrap().t >= 0.0);
        }
    }
}

#[test]
fn a_t_in_the_top_binade_is_not_clamped() {
    let z = 1.125 * 2_f64.powi(24);
    let corners = [[[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]]];
    let packets = Packet4D::pack(Triangles::new(&corners)).unwrap();
    let ray = Ray::new([0.25, 0.25, 0.0], [0.0, 0.0, 1.5 * 2_f64.powi(-1000)]);
    assert_eq!(packets.intersect(&ray).unwrap().t, 1.5 * 2_f64.powi(1023));
}
