// What the renderer draws: triangles that stand on the plane y = 0, and a camera.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "../drop_in/types.hpp"
#include "../support/support.h"

inline constexpr real TURN = 6.283185307179586;

inline real length(vector3 v) { return std::sqrt(dot(v, v)); }
inline vector3 unit(vector3 v) { return v * (1 / length(v)); }
inline vector3 operator*(vector3 a, vector3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
inline vector3 mix(vector3 a, vector3 b, real share) { return a + (b - a) * share; }

struct Box {
  vector3 low{HUGE_VAL, HUGE_VAL, HUGE_VAL}, high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  void add(vector3 p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
  }
};

struct Material {
  vector3 colour;
  vector3 mirror;  // the share of light reflected head-on; zero for a matt surface
};

struct Vertex {
  float position[3];
  uint32_t material;
  vector3 normal;  // zero for a flat face

  vector3 point() const { return {position[0], position[1], position[2]}; }
};

using Triangle = std::array<uint32_t, 3>;

struct Camera {
  static constexpr real HALF_HEIGHT = 0.25;  // of the picture, one unit ahead

  Camera(vector3 from, vector3 at)
      : eye(from), ahead(unit(at - from)), right(unit(cross(ahead, {0, 1, 0}))), up(cross(right, ahead)) {}

  // x and y are in half heights from the picture's centre.
  vector3 through(real x, real y) const { return unit(ahead + (right * x + up * y) * HALF_HEIGHT); }

  vector3 eye, ahead, right, up;
};

// Scenes are about ten units across, which the distances in shade.hpp count on.
struct Scene {
  std::vector<Vertex> vertices;
  std::vector<Triangle> triangles;
  std::vector<Material> materials;
  Camera camera{{0.55, 0.42, 0.72}, {0, 0, 0}};

  // With the last material.
  uint32_t add_vertex(vector3 p, vector3 normal = {}) {
    const auto material = static_cast<uint32_t>(materials.size() - 1);
    vertices.push_back({{float(p.x), float(p.y), float(p.z)}, material, normal});
    return static_cast<uint32_t>(vertices.size() - 1);
  }

  std::array<vector3, 3> corners(const Triangle &triangle) const {
    return {vertices[triangle[0]].point(), vertices[triangle[1]].point(), vertices[triangle[2]].point()};
  }
};

// Backs the camera away from `centre` until every vertex is in a picture `aspect` times as wide as high.
inline void fit_camera(Scene &scene, vector3 centre, real aspect) {
  const Camera &view = scene.camera;
  const real slope = 0.92 * Camera::HALF_HEIGHT;
  real distance = 1;
  for (const Vertex &vertex : scene.vertices) {
    const vector3 p = vertex.point() - centre;
    const real aside = std::max(std::abs(dot(p, view.right)) / aspect, std::abs(dot(p, view.up)));
    distance = std::max(distance, aside / slope - dot(p, view.ahead));
  }
  scene.camera = Camera(centre - view.ahead * distance, centre);
}

// The file's mesh, scaled and stood on the floor. If there is none, the cause has been printed.
inline std::optional<Scene> load_scene(const char *path, real aspect) {
  Scene scene;
  scene.materials = {{{0.72, 0.33, 0.16}, {0, 0, 0}}};
  const auto receive = [](const double *positions, size_t vertex_count, const uint32_t *indices,
                          size_t triangle_count, void *user) noexcept {
    Scene &into = *static_cast<Scene *>(user);
    const auto point = [=](size_t i) {
      return vector3{positions[3 * i], positions[3 * i + 1], positions[3 * i + 2]};
    };
    Box box;
    for (size_t i = 0; i < vertex_count; ++i) box.add(point(i));
    const vector3 middle = mix(box.low, box.high, 0.5), foot = {middle.x, box.low.y, middle.z};
    const real size = length(box.high - box.low), scale = size > 0 ? 10 / size : 1;
    // A little above the floor, so that a flat mesh doesn't merge with it.
    for (size_t i = 0; i < vertex_count; ++i)
      into.add_vertex((point(i) - foot) * scale + vector3{0, 0.01, 0});
    for (size_t i = 0; i < 3 * triangle_count; i += 3)
      into.triangles.push_back({indices[i], indices[i + 1], indices[i + 2]});
  };
  if (!support_load_obj(path, receive, &scene)) return std::nullopt;

  Box box;
  for (const Vertex &vertex : scene.vertices) box.add(vertex.point());
  fit_camera(scene, mix(box.low, box.high, 0.5), aspect);
  return scene;
}
