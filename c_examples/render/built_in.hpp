// The built-in scene: a knot, a Menger sponge and some balls.
#pragma once

#include "scene.hpp"

struct SurfacePoint {
  vector3 position, normal;
};

// A smooth surface `at(s, t)`, for s and t from 0 to 1, whose front is along d/ds x d/dt.
template <class Surface> void add_surface(Scene &scene, uint32_t rows, uint32_t columns, Surface at) {
  for (uint32_t i = 0; i <= rows; ++i) {
    for (uint32_t j = 0; j <= columns; ++j) {
      const SurfacePoint p = at(real(i) / rows, real(j) / columns);
      const uint32_t last = scene.add_vertex(p.position, p.normal), above = last - (columns + 1);
      if (i == 0 || j == 0) continue;
      scene.triangles.push_back({above - 1, last - 1, last});
      scene.triangles.push_back({above - 1, last, above});
    }
  }
}

inline void add_ball(Scene &scene, real x, real z, real radius, Material material) {
  scene.materials.push_back(material);
  add_surface(scene, 64, 32, [=](real s, real t) {
    const real ring = std::sin(TURN * t / 2);
    const vector3 normal = {ring * std::cos(TURN * s), std::cos(TURN * t / 2), ring * std::sin(TURN * s)};
    return SurfacePoint{vector3{x, radius, z} + normal * radius, normal};
  });
}

// A tube around the (2, 5) torus knot, standing upright.
inline void add_knot(Scene &scene, vector3 centre, Material material) {
  scene.materials.push_back(material);
  const auto curve = [](real s) {
    const real radius = 1.55 + 0.62 * std::cos(5 * TURN * s);
    return vector3{radius * std::sin(2 * TURN * s), radius * std::cos(2 * TURN * s),
                   0.62 * std::sin(5 * TURN * s)};
  };
  add_surface(scene, 720, 32, [=](real s, real t) {
    const vector3 along = unit(curve(s + 1e-4) - curve(s - 1e-4)), side = unit(cross(along, {0, 0, 1}));
    const vector3 normal = side * std::cos(TURN * t) + cross(side, along) * std::sin(TURN * t);
    return SurfacePoint{centre + curve(s) + normal * 0.36, normal};
  });
}

using Cell = std::array<int, 3>;
inline constexpr int SPONGE_CELLS = 27;

inline bool in_sponge(Cell cell) {
  for (int i : cell)
    if (i < 0 || i >= SPONGE_CELLS) return false;
  for (int step = 1; step < SPONGE_CELLS; step *= 3)
    if (std::count_if(cell.begin(), cell.end(), [=](int i) { return i / step % 3 == 1; }) > 1) return false;
  return true;
}

inline void add_sponge(Scene &scene, vector3 corner, real size, real angle, Material material) {
  scene.materials.push_back(material);
  const vector3 x = {std::cos(angle), 0, -std::sin(angle)}, y = {0, 1, 0}, z = cross(x, y);
  const auto add_corner = [&](Cell at) {
    return scene.add_vertex(corner + (x * at[0] + y * at[1] + z * at[2]) * (size / SPONGE_CELLS));
  };
  const auto next = [](Cell cell, int axis) { return ++cell[axis % 3], cell; };
  // Each wall between a full cell and an empty one is a face.
  const int span = SPONGE_CELLS + 1;
  for (int n = 0; n < 3 * span * span * span; ++n) {
    const int axis = n % 3;
    const Cell before = {n / 3 % span - 1, n / 3 / span % span - 1, n / 3 / span / span - 1};
    const Cell after = next(before, axis);
    if (in_sponge(before) == in_sponge(after)) continue;
    const int first = in_sponge(before) ? axis + 1 : axis + 2, second = 2 * axis + 3 - first;
    const uint32_t a = add_corner(after), b = add_corner(next(after, first));
    const uint32_t c = add_corner(next(next(after, first), second)), d = add_corner(next(after, second));
    scene.triangles.push_back({a, b, c});
    scene.triangles.push_back({a, c, d});
  }
}

inline Scene built_in_scene() {
  const vector3 gloss = {0.05, 0.05, 0.05};
  Scene scene;
  add_knot(scene, {1.7, 2.14, -0.4}, {{0.16, 0.08, 0.01}, {0.85, 0.55, 0.17}});
  add_sponge(scene, {-5.2, 0, -0.9}, 3.1, 0.62, {{0.82, 0.80, 0.76}, {0, 0, 0}});
  add_ball(scene, -0.9, 2.5, 0.8, {{0.02, 0.02, 0.02}, {0.8, 0.82, 0.85}});
  add_ball(scene, 4.1, 2.0, 0.62, {{0.62, 0.04, 0.05}, gloss});
  add_ball(scene, 1.0, 3.4, 0.36, {{0.03, 0.33, 0.38}, gloss});
  add_ball(scene, -3.3, 3.0, 0.42, {{0.05, 0.14, 0.5}, gloss});
  scene.camera = Camera({1.2, 5.2, 13.2}, {-0.2, 1.55, 0});
  return scene;
}
