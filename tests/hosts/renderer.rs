//! The example renderer, on small pictures.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use kousa_kit::hosts::{compile, run, run_everywhere, run_on_each_path, scratch};

pub static RENDERER: LazyLock<PathBuf> = LazyLock::new(|| {
    let flags = ["-pthread", "-lkousa_support"];
    compile("render", "c++17", &["c_examples/render/main.cpp"], &flags)
});

const SQUARE: &str = "mtllib gone.mtl\r\nv 0 0 0\r\nv 1 0 0\r\nv 1 1 0\r\nv 0 1 0\r\n";

/// A new, empty folder.
fn folder(name: &str) -> String {
    let folder = scratch(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).unwrap();
    folder.into_os_string().into_string().unwrap()
}

fn differing_pixels(printed: &str) -> usize {
    let (_, rest) = printed.split_once("differing pixels").unwrap();
    rest.split_whitespace().next().unwrap().parse().unwrap()
}

/// The share of a picture's pixels that are strongly red or gold, as only the objects are.
fn warm_share(folder: &str, name: &str) -> f64 {
    let bytes = fs::read(Path::new(folder).join(name)).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes))
        .read_info()
        .unwrap();
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut rgb).unwrap();
    let warm = rgb.chunks(3).filter(|p| p[0].saturating_sub(p[2]) > 40);
    warm.count() as f64 / (rgb.len() / 3) as f64
}

#[test]
fn packets_draw_the_built_in_scene_as_the_classic_routine_does() {
    let out = folder("built_in");
    let printed = run_on_each_path(&RENDERER, &["--width=160", "--samples=2", "--out", &out]);
    assert!(printed[0].contains("in 4102 instances of 4 meshes"));
    assert!(!printed.last().unwrap().contains("avx"));
    for printed in printed {
        assert!(printed.contains("speed-up") && !printed.contains("back faces"));
        assert!(differing_pixels(&printed) < 160 * 90 / 200, "{printed}");
    }
    for name in ["packets.png", "render.png"] {
        assert!((0.04..0.3).contains(&warm_share(&out, name)));
    }
}

#[test]
fn a_users_quad_is_drawn_whichever_way_it_faces() {
    for (face, reversed) in [("f 1 2 3 4\r\n", false), ("f 4 3 2 1\r\n", true)] {
        let out = folder("quad");
        let mesh = format!("{out}/my quad.obj");
        fs::write(&mesh, format!("{SQUARE}{face}")).unwrap();
        for printed in run_everywhere(&RENDERER, &["--width=32", "--out", &out, &mesh]) {
            assert_eq!(printed.contains("back faces"), reversed);
        }
        for name in ["packets.png", "render.png"] {
            assert!((0.1..0.6).contains(&warm_share(&out, name)));
        }
    }
}

#[test]
fn a_mesh_far_from_the_origin_is_drawn_as_one_near_it() {
    let pictures = [0.0, 5e8].map(|far| {
        let out = folder("far");
        let mesh = format!("{out}/mesh.obj");
        let corners = [(0.0, 0.0), (1.5, 0.0), (0.25, 1.0)];
        let lines = corners.map(|(x, y)| format!("v {} {} {far}\n", x + far, y + far));
        fs::write(&mesh, lines.concat() + "f 1 2 3\n").unwrap();
        run(Command::new(&*RENDERER).args(["--mode=mesh", "--width=48", "--out", &out, &mesh]));
        assert!(warm_share(&out, "render.png") > 0.05);
        fs::read(format!("{out}/render.png")).unwrap()
    });
    assert!(pictures[0] == pictures[1]);
}

#[test]
fn the_picture_does_not_depend_on_the_number_of_threads() {
    let pictures = ["--threads=1", "--threads=7"].map(|threads| {
        let out = folder("pictures_by_threads");
        run(Command::new(&*RENDERER).args(["--mode=mesh", "--width=48", threads, "--out", &out]));
        fs::read(format!("{out}/render.png")).unwrap()
    });
    assert!(pictures[0] == pictures[1]);
}

#[test]
fn real_meshes_are_drawn_alike_by_both_tracers() {
    for name in ["meshes/fandisk.obj", "meshes/engine.obj"] {
        let Some(mesh) = kousa_kit::data(name) else {
            continue;
        };
        let (out, mut command) = (folder("real"), Command::new(&*RENDERER));
        command.args(["--mode=packets", "--width=160", "--out", &out]);
        let printed = run(command.arg(mesh));
        assert!(differing_pixels(&printed) < 160 * 90 / 200, "{printed}");
        assert!(warm_share(&out, "packets.png") > 0.05);
    }
}

/// A file of Debian's `assimp-testmodels`.
fn test_model(name: &str) -> Option<PathBuf> {
    let folder = Path::new("/usr/share/assimp/models");
    if !folder.exists() {
        kousa_kit::left_out(name, "assimp-testmodels is not installed");
    }
    folder.exists().then(|| folder.join(name))
}

#[test]
fn a_gltf_files_nodes_are_drawn_as_instances() {
    let Some(engine) = test_model("glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb") else {
        return;
    };
    let (out, mut command) = (folder("gltf"), Command::new(&*RENDERER));
    let printed = run(command
        .args(["--width=96", "--samples=1", "--out", &out])
        .arg(engine));
    assert!(printed.contains("121496 triangles in 115 instances of 34 meshes"));
    assert!(differing_pixels(&printed) < 96 * 54 / 200, "{printed}");
}

#[test]
fn public_files_of_each_format_are_read_whole() {
    for (name, triangles) in [
        // The engine, less its 11,160 triangles of zero area, which Draco drops.
        ("glTF2/draco/2CylinderEngine.gltf", 110_336),
        ("glTF2/simple_skin/simple_skin.gltf", 8),
        ("glTF2/wrongTypes/badObject.gltf", 12),
        ("STL/3DSMaxExport.STL", 2000),
        ("STL/Spider_ascii.stl", 1368),
        ("STL/Spider_binary.stl", 1368),
        ("STL/triangle_with_two_solids.stl", 2),
        ("PLY/Wuson.ply", 3732),
        ("PLY/cube.ply", 12),
        ("PLY/cube_binary.ply", 12),
    ] {
        let Some(path) = test_model(name) else { return };
        let (out, mut command) = (folder("formats"), Command::new(&*RENDERER));
        command.args(["--mode=mesh", "--width=16", "--samples=1", "--out", &out]);
        let printed = run(command.arg(path));
        assert!(
            printed.contains(&format!(", {triangles} triangles")),
            "{printed}"
        );
    }
}

#[test]
fn strips_fans_and_lists_draw_the_same_square() {
    let draw = |number: &str| {
        let name = "glTF2/glTF-Asset-Generator/Mesh_PrimitiveMode/Mesh_PrimitiveMode";
        let (out, mut command) = (folder("gltf_modes"), Command::new(&*RENDERER));
        command.args(["--mode=packets", "--width=48", "--out", &out]);
        let printed = run(command.arg(test_model(&format!("{name}_{number}.gltf"))?));
        assert!(!printed.contains("back faces"), "{number}");
        Some(warm_share(&out, "packets.png"))
    };
    // The first three have no indices.
    let shares = Vec::from_iter(
        ["04", "05", "06", "11", "12", "13", "14", "15"]
            .into_iter()
            .filter_map(draw),
    );
    assert!(
        shares
            .iter()
            .all(|&share| share > 0.1 && share == shares[0]),
        "{shares:?}"
    );
}

#[test]
fn a_gltf_file_that_cannot_be_drawn_gets_its_cause() {
    for (name, cause) in [
        ("../glTF/TwoBoxes/TwoBoxes.gltf", "a glTF 1 file"),
        ("MissingBin/BoxTextured.gltf", "BoxTextured0.bin: No such"),
        ("RecursiveNodes/RecursiveNodes.gltf", "its own ancestor"),
        ("IndexOutOfRange/IndexOutOfRange.gltf", "index 255"),
        (
            "BoxWithInfinites-glTF-Binary/BoxWithInfinites.glb",
            "not a finite float",
        ),
        ("wrongTypes/badArray.gltf", "primitives is not an array"),
    ] {
        let Some(path) = test_model(&format!("glTF2/{name}")) else {
            return;
        };
        let errors = refusal(Command::new(&*RENDERER).arg(path));
        assert!(errors.contains(cause), "{errors}");
    }
}

/// The one line that a failing run prints.
fn refusal(command: &mut Command) -> String {
    let run = command.env_remove("LD_LIBRARY_PATH").output().unwrap();
    let errors = String::from_utf8(run.stderr).unwrap();
    assert_eq!((run.status.code(), errors.lines().count()), (Some(1), 1));
    errors
}

#[test]
fn a_mistake_gets_one_line_that_names_it() {
    let out = folder("mistakes");
    fs::write(format!("{out}/empty.obj"), "").unwrap();
    fs::write(format!("{out}/broken.obj"), "v 0 0 0\nv 1 x 0\n").unwrap();
    for (argument, cause) in [
        ("missing.obj", "missing.obj: No such file"),
        ("empty.obj", "empty.obj: the file is empty"),
        ("broken.obj", "broken.obj: line 2"),
        ("--width=wide", "--width takes a whole number"),
        ("--mode=fast", "--mode takes"),
        ("--out=nowhere", "nowhere/packets.png: No such file"),
    ] {
        let mut command = Command::new(&*RENDERER);
        let errors = refusal(command.current_dir(&out).args(["--width=16", argument]));
        assert!(errors.starts_with(cause), "{errors}");
    }
}
