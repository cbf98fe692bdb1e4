// The built-in scene: a knot, a Menger sponge, some balls, and thousands of instances of one pebble.
#pragma once

#include "scene.hpp"

struct SurfacePoint {
  vector3 position, normal;
};

// A smooth surface `at(s, t)`, for s and t from 0 to 1, whose front is along d/ds x d/dt.
template <class Surface> Model surface(uint32_t rows, uint32_t columns, Surface at) {
  Model model;
  for (uint32_t i = 0; i <= rows; ++i) {
    for (uint32_t j = 0; j <= columns; ++j) {
      const SurfacePoint p = at(real(i) / rows, real(j) / columns);
      const uint32_t last = model.add_vertex(p.position, p.normal), above = last - (columns + 1);
      if (i == 0 || j == 0) continue;
      model.triangles.push_back({above - 1, last - 1, last});
      model.triangles.push_back({above - 1, last, above});
    }
  }
  return model;
}

inline Model ball(uint32_t around, uint32_t down, bool smooth) {
  return surface(around, down, [=](real s, real t) {
    const real ring = std::sin(TURN * t / 2);
    const vector3 normal = {ring * std::cos(TURN * s), std::cos(TURN * t / 2), ring * std::sin(TURN * s)};
    return SurfacePoint{normal, smooth ? normal : vector3{}};
  });
}

// A tube around the (2, 5) torus knot, standing upright.
inline Model knot() {
  const auto curve = [](real s) {
    const real radius = 1.55 + 0.62 * std::cos(5 * TURN * s);
    return vector3{radius * std::sin(2 * TURN * s), radius * std::cos(2 * TURN * s),
                   0.62 * std::sin(5 * TURN * s)};
  };
  return surface(720, 32, [=](real s, real t) {
    const vector3 along = unit(curve(s + 1e-4) - curve(s - 1e-4)), side = unit(cross(along, {0, 0, 1}));
    const vector3 normal = side * std::cos(TURN * t) + cross(side, along) * std::sin(TURN * t);
    return SurfacePoint{curve(s) + normal * 0.36, normal};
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

// Each cell is one unit wide.
inline Model sponge() {
  Model model;
  const auto add_corner = [&](Cell at) { return model.add_vertex({real(at[0]), real(at[1]), real(at[2])}); };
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
    model.triangles.push_back({a, b, c});
    model.triangles.push_back({a, c, d});
  }
  return model;
}

// Scaled along each axis, turned about the vertical, and moved.
inline Transform placed(vector3 origin, vector3 scale, real angle = 0) {
  const vector3 x = {std::cos(angle), 0, -std::sin(angle)}, y = {0, 1, 0};
  return {x * scale.x, y * scale.y, cross(x, y) * scale.z, origin};
}

// A sunflower's spiral around a clearing. Every other pebble is mirrored.
inline void add_pebbles(Scene &scene, size_t model) {
  const auto share = [](int i, real step) { return i * step - std::floor(i * step); };
  for (int i = 0; i < 4096; ++i) {
    const real angle = TURN * share(i, 0.381966011), radius = std::sqrt(34 + 0.06 * i);
    const real size = 0.08 + 0.14 * std::pow(share(i, 0.754877666), 3), height = 0.7 * size;
    const vector3 place = {radius * std::cos(angle) - 0.3, 0.6 * height, 0.8 * radius * std::sin(angle)};
    const vector3 colour = mix({0.10, 0.22, 0.30}, {0.62, 0.68, 0.70}, share(i, 0.569840291));
    const Transform transform = placed(place, {(i % 2 ? 1.4 : -1.4) * size, height, size}, i);
    scene.objects.push_back({model, transform, {colour, {0, 0, 0}}});
  }
}

inline Scene built_in_scene() {
  enum : size_t { KNOT, SPONGE, BALL, PEBBLE };
  const vector3 gloss = {0.05, 0.05, 0.05}, one = {1, 1, 1};
  const auto ball_at = [&](real x, real z, real radius) { return placed({x, radius, z}, one * radius); };
  Scene scene;
  scene.models = {knot(), sponge(), ball(64, 32, true), ball(6, 4, false)};
  scene.objects = {
      {KNOT, placed({1.7, 2.14, -0.4}, one), {{0.16, 0.08, 0.01}, {0.85, 0.55, 0.17}}},
      {SPONGE, placed({-5.2, 0, -0.9}, one * (3.1 / SPONGE_CELLS), 0.62), {{0.82, 0.80, 0.76}, {0, 0, 0}}},
      {BALL, ball_at(-0.9, 2.5, 0.8), {{0.02, 0.02, 0.02}, {0.8, 0.82, 0.85}}},
      {BALL, ball_at(4.1, 2.0, 0.62), {{0.62, 0.04, 0.05}, gloss}},
      {BALL, ball_at(1.0, 3.4, 0.36), {{0.03, 0.33, 0.38}, gloss}},
      {BALL, ball_at(-3.3, 3.0, 0.42), {{0.05, 0.14, 0.5}, gloss}}};
  add_pebbles(scene, PEBBLE);
  scene.camera = Camera({1.2, 5.2, 13.2}, {-0.2, 1.55, 0});
  return scene;
}
