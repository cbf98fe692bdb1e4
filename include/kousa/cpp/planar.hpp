// Part of kousa.hpp: shapes in the plane. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_PLANAR_HPP
#define KOUSA_CPP_PLANAR_HPP

#include <algorithm>

#include "common.hpp"

namespace kousa {

enum class Overlap : KousaOverlap {
  disjoint = KOUSA_DISJOINT,
  touching = KOUSA_TOUCHING,
  overlapping = KOUSA_OVERLAPPING
};
enum class FillRule : KousaFillRule { even_odd = KOUSA_EVEN_ODD, non_zero = KOUSA_NON_ZERO };
enum class ShapeKind : KousaShapeKind { area = KOUSA_AREA, lines = KOUSA_LINES, points = KOUSA_POINTS };
enum class Relation : KousaRelation {
  meets = KOUSA_MEETS,
  interiors_meet = KOUSA_INTERIORS_MEET,
  covers = KOUSA_COVERS,
  covered_by = KOUSA_COVERED_BY
};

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
  // Whether every point of `other` is a point of this shape. False if `other` is empty.
  bool covers(const Shape &other) const noexcept { return kousa_shape_covers(get(), other.get()); }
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

namespace detail {

// The handles of some shapes, with one of no points for each that has none, so that all keep their places.
class Handles {
 public:
  explicit Handles(Span<const Shape> shapes) {
    handles_.reserve(shapes.size());
    for (const Shape &shape : shapes) {
      if (!shape.get() && !nothing_.get()) nothing_ = Shape(ShapeKind::points, Points());
      handles_.push_back(shape.get() ? shape.get() : nothing_.get());
    }
  }

  const KousaShape *const *data() const noexcept { return handles_.data(); }

 private:
  Shape nothing_;
  std::vector<const KousaShape *> handles_;
};

}  // namespace detail

// Calls `visit(size_t a, size_t b)` once for each pair a < b that is `at_least` touching, or overlapping.
// It may return false to stop. If it throws, the search stops, and the exception comes out here.
template <class Visit> void for_each_pair(Span<const Shape> shapes, Overlap at_least, Visit &&visit) {
  const detail::Handles handles(shapes);
  detail::visit_pairs<size_t>(visit, [&](auto relay, void *user) {
    return kousa_shapes_pairs(handles.data(), shapes.size(), static_cast<KousaOverlap>(at_least), relay,
                              user);
  });
}

// An index over shapes, which it shares: they may be destroyed before it. Move-only. One that is empty, or
// was moved from, holds nothing.
class Layer {
 public:
  Layer() = default;
  explicit Layer(Span<const Shape> shapes) {
    KousaLayer *layer = nullptr;
    check(kousa_layer_new(detail::Handles(shapes).data(), shapes.size(), &layer));
    layer_.reset(layer);
  }

  // Calls `visit(size_t in_layer, size_t in_shapes)` once for each pair where "the layer's shape `relation`
  // the given one" holds. It may return false or throw, as in for_each_pair.
  template <class Visit> void query(Relation relation, Span<const Shape> shapes, Visit &&visit) const {
    if (!layer_) return;
    const detail::Handles handles(shapes);
    detail::visit_pairs<size_t>(visit, [&](auto relay, void *user) {
      return kousa_layer_query(get(), static_cast<KousaRelation>(relation), handles.data(), shapes.size(),
                               relay, user);
    });
  }

  // The places of the layer's shapes that `relation` one shape, in rising order.
  std::vector<size_t> query(Relation relation, const Shape &shape) const {
    std::vector<size_t> places;
    query(relation, Span<const Shape>(&shape, 1), [&](size_t place, size_t) { places.push_back(place); });
    std::sort(places.begin(), places.end());
    return places;
  }

  // For each point, the lowest place of a shape that it isn't outside of, or KOUSA_NO_ID.
  std::vector<uint32_t> locate_many(const Points &points) const {
    std::vector<uint32_t> first(points.size(), KOUSA_NO_ID);
    if (layer_) check(kousa_layer_locate_many(get(), points.data(), points.size(), first.data()));
    return first;
  }

  uint32_t locate(double x, double y) const {
    const double point[] = {x, y};
    uint32_t first = KOUSA_NO_ID;
    if (layer_) check(kousa_layer_locate_many(get(), point, 1, &first));
    return first;
  }

  const KousaLayer *get() const noexcept { return layer_.get(); }

 private:
  detail::Owner<KousaLayer, kousa_layer_free> layer_;
};

}  // namespace kousa

#endif
