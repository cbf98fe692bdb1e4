// The host's own BVH: the scene's triangles in world space, halved along the longest axis.
#pragma once

#include <utility>

#include "scene.hpp"

struct WorldTriangle {
  float corners[3][3];
  uint32_t object, triangle;
  bool reversed;

  vector3 corner(int k) const { return {corners[k][0], corners[k][1], corners[k][2]}; }
};

class Groups {
 public:
  static constexpr uint32_t SMALLEST = 4;

  // With `both_sides`, each triangle also gets a reversed copy.
  Groups(const Scene &scene, bool both_sides) {
    for (uint32_t object = 0; object < scene.objects.size(); ++object) {
      const Object &placed = scene.objects[object];
      for (uint32_t triangle = 0; triangle < scene.models[placed.model].triangles.size(); ++triangle) {
        add(scene.corners(placed, triangle), object, triangle, placed.transform.mirrors());
        if (both_sides) add(scene.corners(placed, triangle), object, triangle, !placed.transform.mirrors());
      }
    }
    split(0, triangles_.size());
  }

  // Neighbours in space are neighbours here. A group of eight or more starts at a multiple of eight.
  const std::vector<WorldTriangle> &triangles() const { return triangles_; }

  Found found(uint32_t place, real u, real v) const {
    const WorldTriangle &hit = triangles_[place];
    if (hit.reversed) std::swap(u, v);
    return {hit.object, hit.triangle, u, v, {0, place}};
  }

  // Calls `test(begin, end)` on each group of at most `most` triangles that the line meets, roughly nearest
  // first, until it returns true. `test` may shorten the line.
  template <class Test> bool visit(const Line &line, size_t most, Test test) const {
    const vector3 inverse = {1 / line.direction.x, 1 / line.direction.y, 1 / line.direction.z};
    uint32_t stack[64] = {0};
    for (size_t depth = 1; depth > 0;) {
      const uint32_t index = stack[--depth];
      const Node &node = nodes_[index];
      if (!meets(node.box, line, inverse)) continue;
      if (node.end - node.begin <= most) {
        if (test(node.begin, node.end)) return true;
        continue;
      }
      const bool forward = line.direction.*node.axis > 0;
      stack[depth++] = forward ? node.second : index + 1;
      stack[depth++] = forward ? index + 1 : node.second;
    }
    return false;
  }

 private:
  // Its first child follows it.
  struct Node {
    Box box;
    uint32_t begin, end;
    real vector3::*axis;
    uint32_t second;
  };

  static bool meets(const Box &box, const Line &line, vector3 inverse) {
    const vector3 a = (box.low - line.origin) * inverse, b = (box.high - line.origin) * inverse;
    const real enter = std::max({0.0, std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)});
    return enter <= std::min({line.reach, std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)});
  }

  void add(std::array<vector3, 3> p, uint32_t object, uint32_t triangle, bool reversed) {
    if (reversed) std::swap(p[1], p[2]);
    WorldTriangle &added = triangles_.emplace_back(WorldTriangle{{}, object, triangle, reversed});
    for (int k = 0; k < 3; ++k)
      added.corners[k][0] = float(p[k].x), added.corners[k][1] = float(p[k].y),
      added.corners[k][2] = float(p[k].z);
  }

  void split(size_t begin, size_t end) {
    Box box;
    for (size_t i = begin; i < end; ++i)
      for (int k = 0; k < 3; ++k) box.add(triangles_[i].corner(k));
    const vector3 size = box.high - box.low, margin = {1e-5, 1e-5, 1e-5};
    const auto axis = size.x >= std::max(size.y, size.z) ? &vector3::x
                      : size.y >= size.z                 ? &vector3::y
                                                         : &vector3::z;
    const size_t index = nodes_.size(), count = end - begin;
    nodes_.push_back({{box.low - margin, box.high + margin}, uint32_t(begin), uint32_t(end), axis, 0});
    if (count <= SMALLEST) return;

    const auto place = [=](const WorldTriangle &t) {
      return (t.corner(0) + t.corner(1) + t.corner(2)).*axis;
    };
    const size_t middle = begin + (count > 8 ? (count + 15) / 16 * 8 : count / 2);
    std::nth_element(triangles_.data() + begin, triangles_.data() + middle, triangles_.data() + end,
                     [&](const WorldTriangle &a, const WorldTriangle &b) { return place(a) < place(b); });
    split(begin, middle);
    nodes_[index].second = static_cast<uint32_t>(nodes_.size());
    split(middle, end);
  }

  std::vector<WorldTriangle> triangles_;
  std::vector<Node> nodes_;
};
