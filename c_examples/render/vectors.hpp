// Vectors, boxes and transforms.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "../drop_in/types.hpp"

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
  vector3 middle() const { return mix(low, high, 0.5); }
};

// The images of the three axes and of the origin.
struct Transform {
  vector3 x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1}, origin{0, 0, 0};

  static Transform from_columns(const double *m) {
    return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
  }
  std::array<float, 16> columns() const {
    const auto f = [](real value) { return static_cast<float>(value); };
    return {f(x.x), f(x.y), f(x.z), 0, f(y.x),      f(y.y),      f(y.z),      0,
            f(z.x), f(z.y), f(z.z), 0, f(origin.x), f(origin.y), f(origin.z), 1};
  }

  vector3 point(vector3 p) const { return x * p.x + y * p.y + z * p.z + origin; }
  // Not of unit length, and turned inside out by a mirror.
  vector3 normal(vector3 n) const { return cross(y, z) * n.x + cross(z, x) * n.y + cross(x, y) * n.z; }
  bool mirrors() const { return dot(cross(x, y), z) < 0; }
};
