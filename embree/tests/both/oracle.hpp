// A scene's triangles, one by one, and a ray against them in rational arithmetic.
#ifndef KOUSA_EMBREE_TESTS_ORACLE_HPP
#define KOUSA_EMBREE_TESTS_ORACLE_HPP

#include <gmpxx.h>

#include <algorithm>
#include <optional>

#include "model.hpp"

// instID, instPrimID, geomID and primID.
using Names = std::array<unsigned, 4>;
// Three by four, by columns.
using Matrix = std::array<float, 12>;
template <class T> using Triple = std::array<T, 3>;

inline Names names_of(const RTCHit &hit) {
  return {hit.instID[0], hit.instPrimID[0], hit.geomID, hit.primID};
}

template <class T> Triple<T> minus(const Triple<T> &a, const Triple<T> &b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
template <class T> T dot(const Triple<T> &a, const Triple<T> &b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
template <class T> Triple<T> cross(const Triple<T> &a, const Triple<T> &b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

struct Triangle {
  Names names;
  const Geometry *geometry;
  unsigned instance_mask;
  Matrix matrix;
  Triple<Vector> corners;

  template <class T> Triple<T> corner(int k) const {
    Triple<T> moved;
    for (int row = 0; row < 3; ++row) {
      moved[row] = T(matrix[9 + row]);
      for (int column = 0; column < 3; ++column)
        moved[row] += T(matrix[3 * column + row]) * T(corners[k][column]);
    }
    return moved;
  }

  // t, and the three weights, each times the divisor that comes last.
  template <class T> std::array<T, 5> crossing(const RTCRay &ray) const {
    const Triple<T> origin = {ray.org_x, ray.org_y, ray.org_z}, direction = {ray.dir_x, ray.dir_y, ray.dir_z};
    const auto a = minus(corner<T>(0), origin), b = minus(corner<T>(1), origin),
               c = minus(corner<T>(2), origin);
    const T u = dot(direction, cross(c, a)), v = dot(direction, cross(a, b)), w = dot(direction, cross(b, c));
    return {dot(a, cross(b, c)), u, v, w, u + v + w};
  }

  // The true t, if the ray's line passes through it.
  std::optional<mpq_class> exact_t(const RTCRay &ray) const {
    const auto rough = crossing<double>(ray);
    if (std::min({rough[1], rough[2], rough[3]}) < -1e-6 && std::max({rough[1], rough[2], rough[3]}) > 1e-6)
      return {};
    const auto [t, u, v, w, divisor] = crossing<mpq_class>(ray);
    if (divisor == 0 || u * divisor < 0 || v * divisor < 0 || w * divisor < 0) return {};
    return t / divisor;
  }
};

// The valid triangles of the enabled geometries. A decomposition counts as the matrix that it rounds to.
inline void list_triangles(const Scene &scene, std::vector<Triangle> &all,
                           Triangle outer = {{~0u, ~0u}, nullptr, ~0u, {1, 0, 0, 0, 1, 0, 0, 0, 1}, {}}) {
  const auto is_valid = [](float x) { return std::abs(x) < 1e18; };
  for (const auto &[id, geometry] : scene.geometries) {
    if (!geometry->is_enabled) continue;
    for (unsigned element = 0; element < geometry->transforms.size(); ++element) {
      Triangle inner = {{id, element}, nullptr, geometry->mask, {}, {}};
      const RTCGeometry *handles = geometry->handles.data();
      const auto matrices = from_both([&] {
        Matrix matrix;
        RTC(GetGeometryTransformEx)(handles[side], element, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &matrix);
        return matrix;
      });
      inner.matrix = matrices[KOUSA];
      if (!std::all_of(inner.matrix.begin(), inner.matrix.end(), is_valid)) continue;
      for (int k = 0; k < 12; ++k) CHECK(is_close(matrices[EMBREE][k], matrices[KOUSA][k], 1e-5));
      list_triangles(*geometry->scenes[geometry->scene_indices[element]], all, inner);
    }
    for (unsigned primitive = 0; primitive < geometry->faces.size(); ++primitive) {
      std::vector<Vector> at;
      for (unsigned k = 0; k < geometry->corners; ++k) {
        const unsigned index = geometry->faces[primitive][k];
        if (index >= geometry->vertices.size()) continue;
        const Vector &vertex = geometry->vertices[index].at;
        if (std::all_of(vertex.begin(), vertex.end(), is_valid)) at.push_back(vertex);
      }
      if (at.size() < geometry->corners) continue;
      outer.names[2] = id, outer.names[3] = primitive, outer.geometry = geometry.get();
      outer.corners = {at[0], at[1], at.back()};
      all.push_back(outer);
      outer.corners = {at[2], at.back(), at[1]};
      if (at.size() == 4) all.push_back(outer);
    }
  }
}

// The triangles that a ray truly hits first.
struct Truth {
  std::vector<Names> nearest;
  double t = INFINITY;

  Truth(const std::vector<Triangle> &triangles, const RTCRay &ray, const RTCIntersectArguments &arguments) {
    mpq_class least;
    for (const Triangle &triangle : triangles) {
      const Geometry &geometry = *triangle.geometry;
      const bool is_asked = arguments.filter && (geometry.takes_argument_filter ||
                                                 arguments.flags & RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER);
      if (!(ray.mask & geometry.mask) || !(ray.mask & triangle.instance_mask) ||
          (geometry.has_filter && !passes_geometry_filter(triangle.names[3])) ||
          (is_asked && !passes_argument_filter(triangle.names[3])))
        continue;
      const auto found = triangle.exact_t(ray);
      if (!found || *found < ray.tnear || *found > std::min(ray.tfar, 1e30f)) continue;
      if (nearest.empty() || *found < least) nearest.clear(), least = *found, t = least.get_d();
      if (*found == least) nearest.push_back(triangle.names);
    }
  }

  bool has(const Names &names) const { return std::count(nearest.begin(), nearest.end(), names); }
};

#endif
