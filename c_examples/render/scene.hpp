// What the renderer draws: instances of models that stand on the plane y = 0, and a camera.
#pragma once

#include <kousa/kousa.h>

#include <cstdint>
#include <vector>

#include "vectors.hpp"

struct Material {
  vector3 colour;
  vector3 mirror;  // the share of light reflected head-on; zero for a matt surface
};

struct Vertex {
  float position[3];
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

struct Model {
  std::vector<Vertex> vertices;
  std::vector<Triangle> triangles;

  uint32_t add_vertex(vector3 p, vector3 normal = {}) {
    vertices.push_back({{float(p.x), float(p.y), float(p.z)}, normal});
    return static_cast<uint32_t>(vertices.size() - 1);
  }
};

struct Object {
  size_t model;
  Transform transform;
  Material material;
};

// Scenes are about ten units across, which the distances in shade.hpp count on.
struct Scene {
  std::vector<Model> models;
  std::vector<Object> objects;
  Camera camera{{0.55, 0.42, 0.72}, {0, 0, 0}};

  size_t triangle_count() const {
    size_t count = 0;
    for (const Object &object : objects) count += models[object.model].triangles.size();
    return count;
  }

  std::array<vector3, 3> corners(const Object &object, size_t triangle) const {
    const Model &model = models[object.model];
    const auto corner = [&](size_t k) {
      return object.transform.point(model.vertices[model.triangles[triangle][k]].point());
    };
    return {corner(0), corner(1), corner(2)};
  }
};

// A triangle, by whatever numbers the tracer knows it.
struct Mark {
  uint32_t instance = KOUSA_NO_ID, id = KOUSA_NO_ID;
};

struct Line {
  vector3 origin, direction;
  real reach;
  Mark leaving;  // the triangle that it starts on, if any
};

struct Found {
  uint32_t object, triangle;
  real u, v;
  Mark mark;
};
