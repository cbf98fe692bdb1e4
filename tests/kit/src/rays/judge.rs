//! Puts every query to a packet, mesh or scene, and checks every promise about the answers.

use std::fmt::Debug;
use std::ops::AddAssign;
use std::{panic, thread};

use super::oracle::{Exam, TrueHit};
use super::{Key, Point, Precision, RaySpec};
use crate::flush;
use crate::meshes::shuffled;

/// A hit as the library reported it.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    /// Its instance and id.
    pub key: Key,
    /// Its `t`, `u` and `v`.
    pub t_u_v: [f64; 3],
    /// Its normal.
    pub normal: Point,
    /// Whether it is from the front.
    pub front: bool,
}

/// A query, with its rays and the place for its answers.
pub enum Call<'a, R, H> {
    /// `intersect`.
    Nearest(&'a R, &'a mut Option<H>),
    /// `occluded`.
    Any(&'a R),
    /// `intersect_all`.
    All(&'a R, &'a mut [H]),
    /// `intersect_many`.
    NearestMany(&'a [R], &'a mut [Option<H>]),
    /// `occluded_many`.
    AnyMany(&'a [R], &'a mut [bool]),
}

/// Is given a candidate, and its ray's place in the call.
pub type Filter<'a, H> = Option<&'a mut dyn FnMut(&H, usize) -> bool>;

/// What is under test, with rays of one type.
pub trait Subject<R> {
    /// The library's record of a hit.
    type Hit: Copy + Default + Debug;
    /// That of the rays and the hits.
    const PRECISION: Precision;

    /// The library's form of a ray.
    fn ray(spec: &RaySpec) -> R;
    /// Reads a hit.
    fn report(hit: &Self::Hit) -> Report;
    /// The count that the query returns, or `None` if the library has no such query.
    fn answer(&self, call: Call<'_, R, Self::Hit>, filter: Filter<'_, Self::Hit>) -> Option<usize>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Query {
    Nearest,
    Any,
    All,
    /// `intersect_all` with room for only some.
    Some,
    NearestMany,
    AnyMany,
}

const SINGLE: [Query; 4] = [Query::Nearest, Query::Any, Query::All, Query::Some];
const BATCHES: [Query; 2] = [Query::NearestMany, Query::AnyMany];

type Case = (RaySpec, Vec<TrueHit>);

/// One ray's answer.
#[derive(Clone, Debug, Default)]
struct Reply<H> {
    count: usize,
    hits: Vec<H>,
    /// What the filter was shown.
    seen: Vec<H>,
}

/// Counts that show whether some exams reached the cases that they are for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// All rays.
    pub rays: usize,
    /// Those that hit.
    pub hits: usize,
    /// Those whose two nearest hits have the same true `t`.
    pub ties: usize,
    /// Those whose two nearest differ, but by less than a few roundings.
    pub near_ties: usize,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.rays += other.rays;
        self.hits += other.hits;
        self.ties += other.ties;
        self.near_ties += other.near_ties;
    }
}

impl Exam {
    /// Panics unless every query is right, with a filter and without, and with flush-to-zero off
    /// and on. Batches get the rays in their order, and shuffled.
    pub fn judge<R, S: Subject<R> + ?Sized>(&self, subject: &S) -> Tally {
        let in_order = Vec::from_iter(&self.cases);
        let singly = SINGLE.map(|query| (query, false));
        for (query, shuffle) in singly
            .into_iter()
            .chain(BATCHES.into_iter().flat_map(|q| [(q, false), (q, true)]))
        {
            let cases = if shuffle {
                shuffled(in_order.clone())
            } else {
                in_order.clone()
            };
            let rays = Vec::from_iter(cases.iter().map(|case| S::ray(&case.0)));
            for (filtered, flushed) in [(false, false), (false, true), (true, false), (true, true)]
            {
                let run = || ask(subject, query, &rays, &cases, filtered);
                let Some(replies) = (if flushed { flush::to_zero(run) } else { run() }) else {
                    continue;
                };
                for (place, (case, reply)) in cases.iter().zip(&replies).enumerate() {
                    if let Err(fault) = check::<R, S>(query, filtered.then_some(place), case, reply)
                    {
                        let truth = Vec::from_iter(
                            case.1.iter().take(4).map(|hit| (hit.t_u_v, hit.triangle)),
                        );
                        panic!(
                            "{fault}\n{query:?}, filtered: {filtered}, flushed: {flushed}, ray {place} of {}\n\
                             {:?}\n{reply:?}\nthe first of {} true hits: {truth:?}",
                            cases.len(),
                            case.0,
                            case.1.len()
                        );
                    }
                }
            }
        }
        self.tally(S::PRECISION)
    }

    fn tally(&self, precision: Precision) -> Tally {
        let pairs = || self.cases.iter().filter_map(|case| case.1.first_chunk());
        let close = |[a, b]: &&[TrueHit; 2]| {
            !b.tied && b.t_u_v[0] - a.t_u_v[0] <= 4.0 * precision.epsilon * a.t_u_v[0].abs()
        };
        Tally {
            rays: self.cases.len(),
            hits: self.cases.iter().filter(|case| !case.1.is_empty()).count(),
            ties: pairs().filter(|[_, second]| second.tied).count(),
            near_ties: pairs().filter(close).count(),
        }
    }
}

/// The filter takes a third of the triangles for some rays, and two thirds for the others.
fn accepts((instance, id): Key, ray: usize) -> bool {
    (instance as usize + id as usize + ray / 2).is_multiple_of(3) == ray.is_multiple_of(2)
}

fn room(query: Query, place: usize, case: &Case) -> usize {
    match query {
        Query::All => case.1.len() + 1,
        Query::Some => place % (case.1.len() + 1),
        Query::Nearest | Query::NearestMany => 1,
        Query::Any | Query::AnyMany => 0,
    }
}

fn ask<R, S: Subject<R> + ?Sized>(
    subject: &S,
    query: Query,
    rays: &[R],
    cases: &[&Case],
    filtered: bool,
) -> Option<Vec<Reply<S::Hit>>> {
    let mut replies = vec![Reply::default(); rays.len()];
    let batch = if BATCHES.contains(&query) {
        rays.len().max(1)
    } else {
        1
    };
    for (first, rays) in (0..).step_by(batch).zip(rays.chunks(batch)) {
        let replies = &mut replies[first..][..rays.len()];
        let mut accept = |hit: &S::Hit, ray: usize| {
            replies[ray].seen.push(*hit);
            accepts(S::report(hit).key, first + ray)
        };
        let filter: Filter<'_, S::Hit> = if filtered { Some(&mut accept) } else { None };
        // Each place starts out as a hit, so that one which is never written shows.
        let unwritten = S::Hit::default();
        let count = match query {
            Query::Nearest | Query::NearestMany => {
                let mut hits = vec![Some(unwritten); rays.len()];
                let call = match query {
                    Query::Nearest => Call::Nearest(&rays[0], &mut hits[0]),
                    _ => Call::NearestMany(rays, &mut hits),
                };
                let count = subject.answer(call, filter)?;
                for (reply, hit) in replies.iter_mut().zip(hits) {
                    (reply.count, reply.hits) = (hit.iter().count(), Vec::from_iter(hit));
                }
                count
            }
            Query::AnyMany => {
                let mut verdicts =
                    Vec::from_iter((0..rays.len()).map(|ray| cases[ray].1.is_empty()));
                let count = subject.answer(Call::AnyMany(rays, &mut verdicts), filter)?;
                for (reply, verdict) in replies.iter_mut().zip(verdicts) {
                    reply.count = verdict.into();
                }
                count
            }
            Query::Any | Query::All | Query::Some => {
                let mut hits = vec![unwritten; room(query, first, cases[first])];
                let call = match query {
                    Query::Any => Call::Any(&rays[0]),
                    _ => Call::All(&rays[0], &mut hits),
                };
                let count = subject.answer(call, filter)?;
                hits.truncate(count);
                (replies[0].count, replies[0].hits) = (count, hits);
                count
            }
        };
        assert_eq!(
            count,
            replies.iter().map(|reply| reply.count).sum::<usize>(),
            "the count of {query:?}"
        );
    }
    Some(replies)
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

/// `filtered` holds the ray's place, if there was a filter.
fn check<R, S: Subject<R> + ?Sized>(
    query: Query,
    filtered: Option<usize>,
    (ray, all): &Case,
    reply: &Reply<S::Hit>,
) -> Result<(), String> {
    let taken = |hit: &&TrueHit| filtered.is_none_or(|place| accepts(hit.triangle.key, place));
    let listing = matches!(query, Query::All | Query::Some);
    let count = all
        .iter()
        .filter(taken)
        .take(if listing { usize::MAX } else { 1 })
        .count();
    require(reply.count == count, || {
        format!("the count should be {count}")
    })?;

    let mut last_t = f64::NEG_INFINITY;
    for (hit, truth) in reply
        .hits
        .iter()
        .map(S::report)
        .zip(all.iter().filter(taken))
    {
        require(hit.key == truth.triangle.key, || {
            format!("{:?} is in the place of {:?}", hit.key, truth.triangle)
        })?;
        check_numbers(S::PRECISION, ray, &hit, truth)?;
        require(hit.t_u_v[0] >= last_t, || "t falls along the list".into())?;
        last_t = hit.t_u_v[0];
    }

    let mut seen = vec![false; if reply.seen.is_empty() { 0 } else { all.len() }];
    for hit in reply.seen.iter().map(S::report) {
        let place = all.iter().position(|truth| truth.triangle.key == hit.key);
        let place =
            place.ok_or_else(|| format!("the filter saw {:?}, which is no hit", hit.key))?;
        require(!seen[place], || {
            format!("the filter saw {:?} twice", hit.key)
        })?;
        check_numbers(S::PRECISION, ray, &hit, &all[place])?;
        seen[place] = true;
    }
    Ok(())
}

fn check_numbers(
    precision: Precision,
    ray: &RaySpec,
    hit: &Report,
    truth: &TrueHit,
) -> Result<(), String> {
    let ([t, u, v], [true_t, true_u, true_v]) = (hit.t_u_v, truth.t_u_v);
    let require = |holds: bool, what: &str| {
        require(holds, || {
            format!(
                "{what}: {hit:?}, but truly {:?} and {:?} on {:?}",
                truth.t_u_v, truth.normal, truth.triangle
            )
        })
    };
    let epsilon = precision.epsilon * truth.condition;
    require(hit.front == truth.front, "the side is wrong")?;
    require(ray.range[0] <= t && t <= ray.range[1], "t is out of range")?;
    require(
        u >= 0.0 && v >= 0.0 && u.min(v) <= 1.0 - u.max(v),
        "u and v are outside",
    )?;

    let allowed = 64.0 * epsilon * truth.t_unit + precision.least_normal;
    let overflows = precision.narrowed(true_t.abs() + allowed).is_infinite() && t.is_infinite();
    require(
        (t - true_t).abs() <= allowed || overflows || precision.narrowed(true_t).is_infinite(),
        "t is off",
    )?;

    let allowed = (64.0 * epsilon * truth.condition * truth.uv_unit).min(0.5);
    require(
        (u - true_u).abs() <= allowed && (v - true_v).abs() <= allowed,
        "u or v is off",
    )?;

    let close = |(ours, theirs): (&f64, f64)| (ours - theirs).abs() <= 16.0 * epsilon;
    require(
        hit.normal.iter().zip(truth.normal).all(close),
        "the normal is off",
    )?;
    let length = crate::vector::length(hit.normal);
    require(
        (length - 1.0).abs() <= 16.0 * precision.epsilon,
        "the normal is not of unit length",
    )
}

/// Runs a job on the 64 KB of stack that a fiber has. An overflow ends the process.
pub fn on_a_small_stack<R: Send>(job: impl FnOnce() -> R + Send) -> R {
    let name = thread::current().name().unwrap_or_default().to_owned();
    let builder = thread::Builder::new().name(name).stack_size(64 << 10);
    let result = thread::scope(|scope| builder.spawn_scoped(scope, job).unwrap().join());
    result.unwrap_or_else(|payload| panic::resume_unwind(payload))
}
