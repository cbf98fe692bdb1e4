// The rest of the host: a ring, drawn in characters.
#pragma once

#include <cmath>
#include <cstdio>

#include "types.hpp"

const int AROUND = 32, ACROSS = 16, TRIANGLE_COUNT = 2 * AROUND * ACROSS;

inline vector3 on_ring(int i, int j) {
  const real turn = 2 * std::acos(-1.0), a = turn * i / AROUND + 0.1, b = turn * j / ACROSS + 0.1;
  const real radius = 1 + 0.4 * std::cos(b), y = radius * std::sin(a), z = 0.4 * std::sin(b);
  return {radius * std::cos(a), 0.6 * y + 0.8 * z, 0.6 * z - 0.8 * y};
}

inline void make_ring(vertices *triangles) {
  for (int n = 0; n < TRIANGLE_COUNT; ++n) {
    const int i = n / 2 / ACROSS, j = n / 2 % ACROSS;
    triangles[n][0] = on_ring(i, j);
    triangles[n][1] = on_ring(i + 1, j + n % 2);
    triangles[n][2] = on_ring(i + 1 - n % 2, j + 1);
  }
}

// `nearest(is, r)` finds the nearest hit.
template <class Nearest> void draw(Nearest nearest) {
  for (int row = 0; row < 22; ++row) {
    for (int column = 0; column < 64; ++column) {
      const ray r = {{0, 0, 6}, {(column - 31.5) / 20, (10.5 - row) / 9, -6}};
      intersection is;
      if (nearest(is, r)) {
        const real light = dot(is[0], {-0.48, 0.6, 0.64}) / std::sqrt(dot(is[0], is[0]));
        std::putchar(".:-=+*#%@"[static_cast<int>(std::fmax(light, 0) * 8.9)]);
      } else {
        std::putchar(' ');
      }
    }
    std::putchar('\n');
  }
}
