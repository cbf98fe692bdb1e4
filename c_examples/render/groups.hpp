// The host's own boxes: triangles halved along the longest axis until each group is small.
#pragma once

#include <numeric>

#include "scene.hpp"

struct Line {
  vector3 origin, direction;
  real reach;
  uint32_t leaving;  // the triangle that it starts on, or KOUSA_NO_ID
};

class Groups {
 public:
  Groups(const Scene &scene, size_t most) : order_(scene.triangles.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    split(scene, 0, order_.size(), most);
  }

  // The triangles' numbers, group by group. Each group starts at a multiple of eight, as a packet does.
  const std::vector<uint32_t> &order() const { return order_; }

  // Calls `test(begin, end)` on each group that the line meets, roughly nearest first, until it returns
  // true. `test` may shorten the line.
  template <class Test> bool visit(const Line &line, Test test) const {
    const vector3 inverse = {1 / line.direction.x, 1 / line.direction.y, 1 / line.direction.z};
    uint32_t stack[64] = {0};
    for (size_t depth = 1; depth > 0;) {
      const uint32_t index = stack[--depth];
      const Node &node = nodes_[index];
      if (!meets(node.box, line, inverse)) continue;
      if (node.second == 0) {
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
  // Its first child follows it. A group has no `second`.
  struct Node {
    Box box;
    size_t begin, end;
    real vector3::*axis;
    uint32_t second;
  };

  static bool meets(const Box &box, const Line &line, vector3 inverse) {
    const vector3 a = (box.low - line.origin) * inverse, b = (box.high - line.origin) * inverse;
    const real enter = std::max({0.0, std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)});
    return enter <= std::min({line.reach, std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)});
  }

  void split(const Scene &scene, size_t begin, size_t end, size_t most) {
    Box box;
    for (size_t i = begin; i < end; ++i)
      for (vector3 corner : scene.corners(scene.triangles[order_[i]])) box.add(corner);
    const vector3 size = box.high - box.low, margin = {1e-5, 1e-5, 1e-5};
    const auto axis = size.x >= std::max(size.y, size.z) ? &vector3::x
                      : size.y >= size.z                 ? &vector3::y
                                                         : &vector3::z;
    const size_t index = nodes_.size();
    nodes_.push_back({{box.low - margin, box.high + margin}, begin, end, axis, 0});
    if (end - begin <= 8) return;

    const auto place = [&](uint32_t triangle) {
      const auto [a, b, c] = scene.corners(scene.triangles[triangle]);
      return (a + b + c).*axis;
    };
    const size_t middle = begin + (end - begin + 15) / 16 * 8;
    std::nth_element(order_.data() + begin, order_.data() + middle, order_.data() + end,
                     [&](uint32_t a, uint32_t b) { return place(a) < place(b); });
    split(scene, begin, middle, most);
    const uint32_t second = static_cast<uint32_t>(nodes_.size());
    split(scene, middle, end, most);
    // A group keeps no boxes inside it, only the order: packets of neighbours are ruled out sooner.
    if (end - begin <= most) nodes_.resize(index + 1);
    else nodes_[index].second = second;
  }

  std::vector<uint32_t> order_;
  std::vector<Node> nodes_;
};
