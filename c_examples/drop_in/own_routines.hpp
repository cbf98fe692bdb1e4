// The host's own routines, by Arenberg's method. This is the file that it deletes.
#pragma once

#include "types.hpp"

const real EPS = 1e-10;

inline void precompute(vertices vtx) {
  const vector3 e1 = vtx[1] - vtx[0], e2 = vtx[2] - vtx[0], n = cross(e1, e2);
  vtx[1] = n;
  vtx[2] = cross(e2, n) * (1 / dot(e1, cross(e2, n)));
  vtx[3] = cross(e1, n) * (1 / dot(e2, cross(e1, n)));
}

inline bool intersect_ex(intersection is, const vertices vtx, const ray r, real dist) {
  const real nv = -dot(r[1], vtx[1]);
  if (nv < EPS) return false;
  const vector3 o = r[0] - vtx[0];
  const real t = dot(o, vtx[1]) / nv;
  if (t < 0 || t > dist) return false;
  const vector3 p = o + r[1] * t;
  const real u = dot(p, vtx[2]), v = dot(p, vtx[3]);
  if (u < EPS || v < EPS || u + v > 1 - EPS) return false;
  is[0] = vtx[1];
  is[1] = {t, u, v};
  return true;
}
