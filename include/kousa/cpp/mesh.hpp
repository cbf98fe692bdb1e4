// Part of kousa.hpp: meshes. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_MESH_HPP
#define KOUSA_CPP_MESH_HPP

#include <array>
#include <variant>

#include "build.hpp"
#include "ray_input.hpp"

namespace kousa {

using Closest = KousaClosest;
using Points3 = Coordinates<double, 3, true>;

struct Bounds {
  std::array<double, 3> low, high;
};

namespace detail {

template <bool Doubles> struct MeshCallsIn {
  using Ray = KousaRay;
  using Hit = KousaHit;
  static constexpr auto make = kousa_mesh_new_with;
  static constexpr auto refit = kousa_mesh_refit;
  static constexpr auto nearest = kousa_mesh_intersect;
  static constexpr auto any = kousa_mesh_occluded;
  static constexpr auto all = kousa_mesh_intersect_all;
  static constexpr auto nearest_if = kousa_mesh_intersect_if;
  static constexpr auto any_if = kousa_mesh_occluded_if;
  static constexpr auto nearest_many = kousa_mesh_intersect_many;
  static constexpr auto any_many = kousa_mesh_occluded_many;
};
template <> struct MeshCallsIn<true> {
  using Ray = KousaRayD;
  using Hit = KousaHitD;
  static constexpr auto make = kousa_mesh_new_d;
  static constexpr auto refit = kousa_mesh_refit_d;
  static constexpr auto nearest = kousa_mesh_intersect_d;
  static constexpr auto any = kousa_mesh_occluded_d;
  static constexpr auto all = kousa_mesh_intersect_all_d;
  static constexpr auto nearest_if = kousa_mesh_intersect_if_d;
  static constexpr auto any_if = kousa_mesh_occluded_if_d;
  static constexpr auto nearest_many = kousa_mesh_intersect_many_d;
  static constexpr auto any_many = kousa_mesh_occluded_many_d;
};
template <class R> using MeshCalls = MeshCallsIn<!std::is_convertible_v<const R &, KousaRay>>;
template <class R> using HitOf = typename MeshCalls<R>::Hit;

template <class B> using IfBuild = std::enable_if_t<std::is_base_of_v<KousaBuild, B>, int>;

template <class V> constexpr bool holds_doubles() {
  if constexpr (std::is_arithmetic_v<V>) {
    return std::is_same_v<V, double>;
  } else {
    return std::is_same_v<std::decay_t<decltype(detail::get(lvalue<const V>(), 0))>, double>;
  }
}

// Vertices in the precision that they came in. A braced list is of floats.
class AnyVertices {
 public:
  AnyVertices() = default;
  AnyVertices(std::initializer_list<float> numbers) : vertices_(Triangles::Vertices(numbers)) {}
  template <class S> AnyVertices(Coordinates<S, 3, false> vertices) : vertices_(std::move(vertices)) {}
  template <class Range, std::enable_if_t<has<Entry, Range>, int> = 0>
  AnyVertices(const Range &matrix) : vertices_(For<Entry<Range>>(matrix)) {}
  template <class Range, std::enable_if_t<!has<Entry, Range>, int> = 0, class V = Element<const Range>>
  AnyVertices(const Range &range) : vertices_(For<V>(range)) {}
  template <class Range, class Vertex, class V>
  AnyVertices(const Range &range, V Vertex::*position) : vertices_(For<V>(range, position)) {}

  // Calls `use` with the triangles that these vertices and the other arguments make.
  template <class Use, class... Rest> void as_triangles(Use use, Rest &...rest) {
    if (auto *floats = std::get_if<0>(&vertices_)) use(Triangles(std::move(*floats), std::move(rest)...));
    if (auto *doubles = std::get_if<1>(&vertices_)) use(TrianglesD(std::move(*doubles), std::move(rest)...));
  }

 private:
  template <class V> using For = Coordinates<std::conditional_t<holds_doubles<V>(), double, float>, 3, false>;

  std::variant<Triangles::Vertices, TrianglesD::Vertices> vertices_;
};

template <class Handle>
std::optional<Bounds> bounds_of(bool (*call)(const Handle *, double *, double *), const Handle *handle) {
  Bounds box;
  return call(handle, box.low.data(), box.high.data()) ? std::optional(box) : std::nullopt;
}

}  // namespace detail

// Owns a mesh and its BVH, in the precision of its vertices. Move-only. One that is default-made, or was
// moved from, acts as an empty one. Each ray query takes a Ray or a RayD, and gives a Hit or a HitD.
class Mesh {
 public:
  Mesh() = default;
  explicit Mesh(const Triangles &triangles) { make(triangles, {}); }
  template <class S> explicit Mesh(const BasicTriangles<S> &triangles, const KousaBuild &build = {}) {
    make(triangles, build);
  }
  template <class Range, detail::IfRowsOfNine<Range> = 0>
  explicit Mesh(const Range &range) : Mesh(Triangles(range)) {}
  explicit Mesh(detail::AnyVertices vertices) {
    vertices.as_triangles([&](const auto &triangles) { make(triangles, {}); });
  }
  Mesh(detail::AnyVertices vertices, Faces indices, Indices ids = {}, const KousaBuild &build = {}) {
    vertices.as_triangles([&](const auto &triangles) { make(triangles, build); }, indices, ids);
  }
  template <class B, detail::IfBuild<B> = 0>
  Mesh(detail::AnyVertices vertices, Faces indices, const B &build)
      : Mesh(std::move(vertices), std::move(indices), {}, build) {}

  // Moves the triangles, which must be as many as before, and in the same precision.
  template <class S> void refit(const BasicTriangles<S> &triangles, const KousaBuild &build = {}) {
    const auto input = triangles.get();
    if (!mesh_ && triangles.size() == 0) return;
    check(detail::MeshCalls<detail::CRay<S>>::refit(mesh_.get(), &input, &build));
  }
  // The ids are read anew too: without any, they become 0, 1, 2, ...
  void refit(detail::AnyVertices vertices, Faces indices, Indices ids = {}, const KousaBuild &build = {}) {
    vertices.as_triangles([&](const auto &triangles) { refit(triangles, build); }, indices, ids);
  }
  template <class B, detail::IfBuild<B> = 0>
  void refit(detail::AnyVertices vertices, Faces indices, const B &build) {
    refit(std::move(vertices), std::move(indices), {}, build);
  }

  template <class R = KousaRay> std::optional<detail::HitOf<R>> intersect(const R &ray) const noexcept {
    detail::HitOf<R> hit;
    return detail::MeshCalls<R>::nearest(get(), address<R>(ray), &hit) ? std::optional(hit) : std::nullopt;
  }

  template <class R = KousaRay> bool occluded(const R &ray) const noexcept {
    return detail::MeshCalls<R>::any(get(), address<R>(ray));
  }

  // Every hit, nearest first.
  template <class R = KousaRay> std::vector<detail::HitOf<R>> intersect_all(const R &ray) const {
    return detail::all_hits<detail::HitOf<R>>([&](auto *hits, size_t capacity) {
      return intersect_all(ray, {hits, capacity});
    });
  }

  // Returns how many hits there are, and writes the nearest that fit. It does not allocate.
  template <class R = KousaRay>
  size_t intersect_all(const R &ray, Span<detail::HitOf<R>> hits) const noexcept {
    return detail::MeshCalls<R>::all(get(), address<R>(ray), hits.data(), hits.size());
  }

  template <class R = KousaRay> size_t count_hits(const R &ray) const noexcept {
    return detail::MeshCalls<R>::all(get(), address<R>(ray), nullptr, 0);
  }

  // The nearest hit for which `accept(hit)` is true. It sees candidates in any order. If it throws, it is
  // not called again, and the exception comes out here.
  template <class Accept, class R = KousaRay>
  std::optional<detail::HitOf<R>> intersect_if(const R &ray, Accept &&accept) const {
    detail::Callback callback(accept);
    detail::HitOf<R> hit;
    const bool found =
        detail::MeshCalls<R>::nearest_if(get(), address<R>(ray), relay<decltype(callback)>, &callback, &hit);
    callback.rethrow();
    return found ? std::optional(hit) : std::nullopt;
  }

  template <class Accept, class R = KousaRay> bool occluded_if(const R &ray, Accept &&accept) const {
    detail::Callback callback(accept);
    const bool found =
        detail::MeshCalls<R>::any_if(get(), address<R>(ray), relay<decltype(callback)>, &callback);
    callback.rethrow();
    return found;
  }

  // For a contiguous range of rays, writes one entry a ray, with id KOUSA_NO_ID for a miss. Returns the
  // number of hits.
  template <class Rays, class Calls = detail::MeshCalls<detail::Element<const Rays>>>
  size_t intersect_many(const Rays &rays, Span<typename Calls::Hit> hits) const {
    const auto batch = detail::batch<typename Calls::Ray>(rays, hits.size());
    if (mesh_) return Calls::nearest_many(get(), batch.data(), batch.size(), hits.data());
    std::fill_n(hits.begin(), batch.size(), detail::missed<typename Calls::Hit>());
    return 0;
  }

  template <class Rays, class Calls = detail::MeshCalls<detail::Element<const Rays>>>
  size_t occluded_many(const Rays &rays, detail::Verdicts occluded) const {
    const auto batch = detail::batch<typename Calls::Ray>(rays, occluded.size());
    if (mesh_) return Calls::any_many(get(), batch.data(), batch.size(), occluded.data());
    std::fill_n(occluded.begin(), batch.size(), false);
    return 0;
  }

  // How many edges an odd number of triangles have. A mesh with none is closed.
  size_t open_edges() const {
    size_t count = 0;
    if (mesh_) check(kousa_mesh_open_edges(get(), &count));
    return count;
  }

  // The first call may survey the mesh. Without memory for that it goes by parity, where `locate_many` fails.
  Location locate(detail::Triple<double> point) const noexcept {
    return static_cast<Location>(kousa_mesh_locate(get(), point.at));
  }

  std::vector<Location> locate_many(const Points3 &points) const {
    std::vector<Location> locations(points.size(), Location::outside);
    auto *output = reinterpret_cast<KousaLocation *>(locations.data());
    if (mesh_) check(kousa_mesh_locate_many(get(), points.data(), points.size(), output));
    return locations;
  }

  std::optional<Closest> closest(detail::Triple<double> point, double radius = any_distance) const noexcept {
    Closest found;
    return kousa_mesh_closest(get(), point.at, radius, &found) ? std::optional(found) : std::nullopt;
  }

  // One entry a point, with id KOUSA_NO_ID where nothing is within the radius.
  std::vector<Closest> closest_many(const Points3 &points, double radius = any_distance) const {
    std::vector<Closest> found(points.size(), Closest{{0, 0, 0}, any_distance, 0, 0, KOUSA_NO_ID});
    kousa_mesh_closest_many(get(), points.data(), points.size(), radius, found.data());
    return found;
  }

  // None if there is no triangle to hit.
  std::optional<Bounds> bounds() const noexcept { return detail::bounds_of(kousa_mesh_bounds, get()); }
  size_t bytes() const noexcept { return kousa_mesh_bytes(get()); }
  const KousaMesh *get() const noexcept { return mesh_.get(); }

 private:
  static constexpr double any_distance = std::numeric_limits<double>::infinity();

  template <class S> void make(const BasicTriangles<S> &triangles, const KousaBuild &build) {
    const auto input = triangles.get();
    KousaMesh *mesh = nullptr;
    check(detail::MeshCalls<detail::CRay<S>>::make(&input, &build, &mesh));
    mesh_.reset(mesh);
  }

  template <class R> static const auto *address(const typename detail::MeshCalls<R>::Ray &ray) {
    return &ray;
  }

  // After a throw, accepting everything ends the search soonest.
  template <class Callback, class H> static bool relay(const H *candidate, void *user) noexcept {
    return static_cast<Callback *>(user)->call(true, *candidate);
  }

  detail::Owner<KousaMesh, kousa_mesh_free> mesh_;
};

// The nearest points of two surfaces, if they are within the radius: on `a`, and on `b` as moved by `b_to_a`.
inline std::optional<std::array<Closest, 2>> clearance(
    const Mesh &a, const Mesh &b, const Matrix4<double> &b_to_a = {},
    double radius = std::numeric_limits<double>::infinity()) {
  if (!a.get() || !b.get()) return std::nullopt;
  std::array<Closest, 2> found;
  check(kousa_meshes_closest(a.get(), b.get(), b_to_a.data(), radius, found.data()));
  return found[0].id != KOUSA_NO_ID ? std::optional(found) : std::nullopt;
}

// Calls `visit(uint32_t in_a, uint32_t in_b)` once for each pair of triangles that share a point, with `b`
// moved by `b_to_a`. It may return false to stop. If it throws, the exception comes out here.
template <class Visit>
void for_each_pair(const Mesh &a, const Mesh &b, const Matrix4<double> &b_to_a, Visit &&visit) {
  if (!a.get() || !b.get()) return;
  detail::visit_pairs<uint32_t>(visit, [&](auto relay, void *user) {
    return kousa_meshes_pairs(a.get(), b.get(), b_to_a.data(), relay, user);
  });
}

template <class Visit> void for_each_pair(const Mesh &a, const Mesh &b, Visit &&visit) {
  for_each_pair(a, b, {}, visit);
}

// The same, for the pairs of one mesh that share more than a common corner or a common edge.
template <class Visit> void for_each_self_pair(const Mesh &mesh, Visit &&visit) {
  if (!mesh.get()) return;
  detail::visit_pairs<uint32_t>(
      visit, [&](auto relay, void *user) { return kousa_mesh_self_pairs(mesh.get(), relay, user); });
}

}  // namespace kousa

#endif
