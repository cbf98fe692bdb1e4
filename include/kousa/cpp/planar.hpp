// Part of kousa.hpp: shapes in the plane. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_PLANAR_HPP
#define KOUSA_CPP_PLANAR_HPP

#include "common.hpp"

namespace kousa {

enum class Overlap : KousaOverlap {
  disjoint = KOUSA_DISJOINT,
  touching = KOUSA_TOUCHING,
  overlapping = KOUSA_OVERLAPPING
};
enum class Location : KousaLocation {
  outside = KOUSA_OUTSIDE,
  on_boundary = KOUSA_ON_BOUNDARY,
  inside = KOUSA_INSIDE
};
enum class FillRule : KousaFillRule { even_odd = KOUSA_EVEN_ODD, non_zero = KOUSA_NON_ZERO };
enum class ShapeKind : KousaShapeKind { area = KOUSA_AREA, lines = KOUSA_LINES, points = KOUSA_POINTS };

using Points = Coordinates<double, 2, true>;

// One ring each, with no index.
inline bool polygons_intersect(const Points &a, const Points &b) {
  bool meet = false;
  check(kousa_polygons_intersect(a.data(), a.size(), b.data(), b.size(), &meet));
  return meet;
}

inline Overlap polygons_overlap(const Points &a, const Points &b) {
  KousaOverlap overlap = KOUSA_DISJOINT;
  check(kousa_polygons_overlap(a.data(), a.size(), b.data(), b.size(), &overlap));
  return static_cast<Overlap>(overlap);
}

inline Location polygon_locate(const Points &ring, double x, double y, FillRule rule = FillRule::even_odd) {
  KousaLocation location = KOUSA_OUTSIDE;
  check(kousa_polygon_locate(ring.data(), ring.size(), x, y, static_cast<KousaFillRule>(rule), &location));
  return static_cast<Location>(location);
}

// Owns an indexed shape. Move-only. One that is empty, or was moved from, meets nothing.
class Shape {
 public:
  Shape() = default;
  // One part: a ring, a polyline or a run of points.
  Shape(ShapeKind kind, const Points &points) : Shape(kind, points, {points.size()}) {}
  Shape(ShapeKind kind, const Points &points, Span<const size_t> part_sizes) {
    KousaShape *shape = nullptr;
    check(kousa_shape_new(static_cast<KousaShapeKind>(kind), points.data(), points.size(), part_sizes.data(),
                          part_sizes.size(), &shape));
    shape_.reset(shape);
  }

  bool intersects(const Shape &other) const noexcept { return kousa_shapes_intersect(get(), other.get()); }
  Overlap overlap(const Shape &other) const noexcept {
    return static_cast<Overlap>(kousa_shapes_overlap(get(), other.get()));
  }
  Location locate(double x, double y) const noexcept {
    return static_cast<Location>(kousa_shape_locate(get(), x, y));
  }

  std::vector<Location> locate_many(const Points &points) const {
    std::vector<Location> locations(points.size(), Location::outside);
    auto *output = reinterpret_cast<KousaLocation *>(locations.data());
    if (shape_) check(kousa_shape_locate_many(get(), points.data(), points.size(), output));
    return locations;
  }

  const KousaShape *get() const noexcept { return shape_.get(); }

 private:
  detail::Owner<KousaShape, kousa_shape_free> shape_;
};

// Calls `visit(size_t a, size_t b)` once for each pair a < b that is `at_least` touching, or overlapping.
// It may return false to stop. If it throws, the search stops, and the exception comes out here.
template <class Visit> void for_each_pair(Span<const Shape> shapes, Overlap at_least, Visit &&visit) {
  std::vector<const KousaShape *> handles;
  std::vector<size_t> places;
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (!shapes[i].get()) continue;
    handles.push_back(shapes[i].get());
    places.push_back(i);
  }
  auto by_place = [&](size_t a, size_t b) { return visit(places[a], places[b]); };
  detail::Callback callback(by_place);
  const auto relay = [](size_t a, size_t b, void *user) noexcept {
    return static_cast<decltype(callback) *>(user)->call(false, a, b);
  };
  const KousaStatus status = kousa_shapes_pairs(handles.data(), handles.size(),
                                                static_cast<KousaOverlap>(at_least), relay, &callback);
  callback.rethrow();
  check(status);
}

}  // namespace kousa

#endif
