//! Prints a C file that compiles only if each constant and layout in `abi.rs` is that of Embree's headers.

#[allow(dead_code)]
#[path = "../src/abi.rs"]
mod abi;

use abi::row;

fn assert_in_c(expression: &str, value: usize) {
    println!("_Static_assert((size_t)({expression}) == {value}u, \"{expression}\");");
}

/// A struct whose fields are rows of `width` words.
fn assert_rows(name: &str, width: usize, rows: &[(&str, usize)]) {
    for (field, row) in rows {
        assert_in_c(
            &format!("offsetof(struct {name}, {field})"),
            4 * width * row,
        );
    }
}

fn main() {
    println!("#include <embree4/rtcore.h>");
    for &(name, value) in abi::CONSTANTS {
        assert_in_c(&format!("(unsigned)RTC_{name}"), value as usize);
    }
    for layout in abi::STRUCTS {
        for (twin, name) in layout.names.iter().enumerate() {
            assert_in_c(&format!("sizeof(struct {name})"), layout.size);
            assert_in_c(&format!("_Alignof(struct {name})"), layout.align);
            for &(field, offset, size) in layout.fields {
                let field = field.split('|').nth(twin).unwrap_or(field);
                assert_in_c(&format!("offsetof(struct {name}, {field})"), offset);
                assert_in_c(&format!("sizeof(((struct {name} *)0)->{field})"), size);
            }
        }
    }
    let ray = [
        ("ray.org_x", row::ORIGIN),
        ("ray.org_z", row::ORIGIN + 2),
        ("ray.tnear", row::TNEAR),
        ("ray.dir_x", row::DIRECTION),
        ("ray.dir_z", row::DIRECTION + 2),
        ("ray.tfar", row::TFAR),
        ("ray.mask", row::MASK),
        ("hit", row::HIT),
    ];
    let numbered = |fields: &'static str| -> Vec<_> { fields.split(' ').zip(0..).collect() };
    let hit = numbered("Ng_x Ng_y Ng_z u v primID geomID instID instPrimID");
    let point = numbered("x y z time radius");
    assert_eq!((hit.len(), point.len()), (row::IN_A_HIT, row::IN_A_POINT));
    for (suffix, width) in [("", 1), ("4", 4), ("8", 8), ("16", 16)] {
        assert_rows(&format!("RTCRayHit{suffix}"), width, &ray);
        assert_rows(&format!("RTCHit{suffix}"), width, &hit);
        assert_rows(&format!("RTCPointQuery{suffix}"), width, &point);
    }
    assert_rows("RTCPointQuery", 1, &[("radius", row::RADIUS)]);
    let decomposition = numbered(
        "scale_x scale_y scale_z skew_xy skew_xz skew_yz shift_x shift_y shift_z \
         quaternion_r quaternion_i quaternion_j quaternion_k translation_x translation_y translation_z",
    );
    assert_rows("RTCQuaternionDecomposition", 1, &decomposition);
    assert_in_c(
        "offsetof(struct RTCBuildArguments, bvh) / sizeof(void *)",
        abi::BVH_IN_BUILD_ARGUMENTS,
    );
}
