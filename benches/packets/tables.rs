//! Speed-ups from interleaved runs, as Markdown tables.

use kousa_kit::meshes::Obj;
use kousa_kit::race::{Timing, geometric_mean, race};

use crate::host::{Entrant, Faces, Host};
use crate::work::{Case, Rays, Work};

const ROUNDS: usize = 7;

/// Methods that are raced together. The first is the baseline.
struct Field {
    methods: &'static [&'static str],
    faces: Faces,
    cases: &'static [Case],
}

pub const SCALAR: [&str; 12] = [
    "intersect_ex",
    "intersect",
    "Möller-Trumbore",
    "textbook",
    "Plücker",
    "drop-in",
    "Batch",
    "portable",
    "intersect_packet",
    "intersect4d",
    "intersect4",
    "intersect8",
];

/// Packets against the classic routine, in short.
pub fn summary(host: &Host, meshes: &[(&str, Obj)]) {
    let field = Field {
        methods: &["intersect_ex", "intersect8", "intersect4", "intersect4d"],
        faces: Faces::Front,
        cases: &[Case::Leaf, Case::Sweep(256), Case::Sweep(4096)],
    };
    field.print(host, meshes);
}

/// Each routine of the drop-in header against the host's own.
pub fn drop_in(host: &Host, meshes: &[(&str, Obj)]) {
    for methods in [
        &["intersect_ex", "drop-in"],
        &["intersect", "drop-in intersect"],
    ] {
        let field = Field {
            methods,
            faces: Faces::Front,
            cases: &[Case::Leaf, Case::Sweep(256), Case::Sweep(4096)],
        };
        field.print(host, meshes);
    }
}

/// `Batch` against the host's loop.
pub fn batch(host: &Host, meshes: &[(&str, Obj)]) {
    let field = Field {
        methods: &["intersect_ex", "Batch"],
        faces: Faces::Front,
        cases: &[
            Case::Leaf,
            Case::Shuffled(64),
            Case::Shuffled(4096),
            Case::Shuffled(50_000),
        ],
    };
    field.print(host, meshes);
}

/// Against the classic routine, inlined.
pub fn scalar(host: &Host, meshes: &[(&str, Obj)]) {
    let field = Field {
        methods: &SCALAR,
        faces: Faces::Front,
        cases: &Case::ALL,
    };
    field.print(host, meshes);
}

/// Against inexact eight-wide tests, inlined.
pub fn wide(host: &Host, meshes: &[(&str, Obj)]) {
    for faces in [Faces::Both, Faces::Front] {
        let field = Field {
            methods: &["edges", "edges and normal", "binormals", "intersect8"],
            faces,
            cases: &[
                Case::Sweep(32),
                Case::Shuffled(32),
                Case::Sweep(256),
                Case::Shuffled(256),
                Case::Sweep(4096),
                Case::Shuffled(4096),
                Case::Sweep(262_144),
            ],
        };
        field.print(host, meshes);
    }
}

/// Against inexact eight-wide tests behind a call.
pub fn leaf(host: &Host, meshes: &[(&str, Obj)]) {
    let field = Field {
        methods: &[
            "edges, called",
            "edges and normal, called",
            "intersect_packet",
        ],
        faces: Faces::Both,
        cases: &[Case::Leaf],
    };
    field.print(host, meshes);
}

/// Whether slivers and zero areas cost time: `engine` has them, and `elephant` doesn't.
pub fn slivers(host: &Host, meshes: &[(&str, Obj)]) {
    let find = |name| meshes.iter().find(|mesh| mesh.0 == name);
    let (Some(engine), Some(elephant)) = (find("engine"), find("elephant")) else {
        return;
    };
    println!("\nTime a triangle of intersect8, engine over elephant\n");
    println!("| Triangles | Rays | Ratio | Hits |\n|---|---|---|---|");
    let sweeps = [256, 4096, elephant.1.triangles.len()].map(Case::Sweep);
    // Shuffled, the files' orders don't count.
    for case in sweeps.into_iter().chain([Case::Shuffled(4096)]) {
        for rays in Rays::BOTH {
            let works = [engine, elephant].map(|(_, mesh)| Work::new(mesh, case, rays));
            let enter = |work| host.enter("intersect8", work, Faces::Both);
            let timings = time(&Vec::from_iter(works.iter().filter_map(enter)));
            let (case, rays, ratio) = (case.name(), rays.name(), timings[1].speed_up(&timings[0]));
            let (first, second) = (timings[0].hits, timings[1].hits);
            println!("| {case} | {rays} | {ratio:.2} | {first}, {second} |");
        }
    }
}

impl Field {
    /// A row for each case: the geometric mean over the meshes, and the worst mesh in brackets.
    fn print(&self, host: &Host, meshes: &[(&str, Obj)]) {
        let (baseline, others) = (self.methods[0], &self.methods[1..]);
        let faces = match self.faces {
            Faces::Front => "front faces",
            Faces::Both => "both faces",
        };
        println!("\nSpeed-up over `{baseline}`, {faces}: mean (worst mesh)\n");
        let names = others.join(" | ");
        println!("| Triangles | Rays | ns a triangle | {names} | Hits | Of rays |");
        println!("{}|", "|---".repeat(others.len() + 5));
        for &case in self.cases {
            for rays in Rays::BOTH {
                match self.row(host, meshes, case, rays) {
                    Some(row) => println!("| {} | {} | {row} |", case.name(), rays.name()),
                    None => return println!("This CPU has no AVX2."),
                }
            }
        }
    }

    fn row(&self, host: &Host, meshes: &[(&str, Obj)], case: Case, rays: Rays) -> Option<String> {
        let (mut races, mut each, mut jobs) = (Vec::new(), Vec::new(), 0);
        for (_, mesh) in meshes {
            let work = Work::new(mesh, case, rays);
            let enter = |method: &&str| host.enter(method, &work, self.faces);
            let timings = time(&self.methods.iter().map(enter).collect::<Option<Vec<_>>>()?);
            each.push(timings[0].seconds() * 1e9 / work.tests() as f64);
            jobs += work.jobs.len();
            races.push(timings);
        }
        let mut row = format!("{:.2}", geometric_mean(&each));
        for method in 1..self.methods.len() {
            let ratios = Vec::from_iter(races.iter().map(|race| race[method].speed_up(&race[0])));
            let worst = ratios.iter().copied().fold(f64::MAX, f64::min);
            row += &format!(" | {:.2} ({worst:.2})", geometric_mean(&ratios));
        }
        let hits = |method: usize| races.iter().map(|race| race[method].hits).sum::<usize>();
        let all = (0..self.methods.len()).map(hits);
        let (fewest, most) = (all.clone().min()?, all.max()?);
        Some(match fewest == most {
            true => format!("{row} | {most} | {jobs}"),
            false => format!("{row} | {fewest} to {most} | {jobs}"),
        })
    }
}

fn time(entrants: &[Entrant]) -> Vec<Timing> {
    let mut runs = Vec::from_iter(entrants.iter().map(|entrant| || entrant.run()));
    let runs = runs.iter_mut().map(|run| run as &mut dyn FnMut() -> usize);
    race(ROUNDS, &mut Vec::from_iter(runs))
}
