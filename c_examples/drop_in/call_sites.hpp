// The host's calls, which before.cpp and after.cpp share to the letter.
#pragma once

#include "host.hpp"

inline void run() {
  static vertices triangles[TRIANGLE_COUNT];
  make_ring(triangles);
  for (vertices &vtx : triangles) precompute(vtx);

  draw([](intersection is, const ray r) {
    real dist = HUGE_VAL;
    for (const vertices &vtx : triangles) {
      if (intersect_ex(is, vtx, r, dist)) dist = is[1].x;
    }
    return dist < HUGE_VAL;
  });
}
