// The classic scalar tests, inlined into a host's loop: in double, and front faces only.
// Each leaves as early as it can, and divides as late as its form allows.
#ifndef KOUSA_BENCH_SCALAR_HPP
#define KOUSA_BENCH_SCALAR_HPP

#include <vector>

#include "entrant.hpp"

struct Vec {
  double x, y, z;
};

inline Vec vec(const float *p) { return {p[0], p[1], p[2]}; }
inline Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec operator*(Vec a, double k) { return {a.x * k, a.y * k, a.z * k}; }
inline double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec cross(Vec a, Vec b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }

constexpr double EPS = 1e-10;

inline bool report(Vec *is, Vec normal, double t, double u, double v) {
  is[0] = normal;
  is[1] = {t, u, v};
  return true;
}

inline Vec binormal(Vec along, Vec across, Vec normal) {
  const Vec side = cross(across, normal);
  const double length = dot(along, side);
  return side * (length == 0 ? 0 : 1 / length);
}

// In each test, `r` is the origin, the direction, and their cross product.

struct Classic {
  Vec vtx[3];
  Classic(Vec a, Vec b, Vec c) : vtx{a, b, c} {}
  bool test(Vec *is, const Vec *r, double dist) const {
    const Vec e1 = vtx[1] - vtx[0], e2 = vtx[2] - vtx[0], n = cross(e1, e2), o = r[0] - vtx[0];
    const double nv = -dot(r[1], n);
    if (nv < EPS) return false;
    const double t = dot(o, n) / nv;
    if (t < 0 || t > dist) return false;
    const Vec p = o + r[1] * t, across_u = cross(e2, n);
    const double u = dot(p, across_u) / dot(e1, across_u);
    if (u < EPS) return false;
    const Vec across_v = cross(e1, n);
    const double v = dot(p, across_v) / dot(e2, across_v);
    return v >= EPS && u + v <= 1 - EPS && report(is, n, t, u, v);
  }
};

struct ClassicEx {
  Vec v0, n, bu, bv;
  ClassicEx(Vec a, Vec b, Vec c)
      : v0(a), n(cross(b - a, c - a)), bu(binormal(b - a, c - a, n)), bv(binormal(c - a, b - a, n)) {}
  bool test(Vec *is, const Vec *r, double dist) const {
    const double nv = -dot(r[1], n);
    if (nv < EPS) return false;
    const Vec o = r[0] - v0;
    const double t = dot(o, n) / nv;
    if (t < 0 || t > dist) return false;
    const Vec p = o + r[1] * t;
    const double u = dot(p, bu), v = dot(p, bv);
    return u >= EPS && v >= EPS && u + v <= 1 - EPS && report(is, n, t, u, v);
  }
};

struct MollerTrumbore {
  Vec v0, e1, e2;
  MollerTrumbore(Vec a, Vec b, Vec c) : v0(a), e1(b - a), e2(c - a) {}
  bool test(Vec *is, const Vec *r, double dist) const {
    const Vec p = cross(r[1], e2);
    const double det = dot(e1, p);
    if (det < EPS) return false;
    const Vec s = r[0] - v0;
    const double u = dot(s, p);
    if (u < 0 || u > det) return false;
    const Vec q = cross(s, e1);
    const double v = dot(r[1], q);
    if (v < 0 || u + v > det) return false;
    const double t = dot(e2, q) / det;
    return t >= 0 && t <= dist && report(is, cross(e1, e2), t, u / det, v / det);
  }
};

// Meets the plane, then asks on which side of each edge that point lies.
struct Textbook {
  Vec n, v0, v1, v2;
  Textbook(Vec a, Vec b, Vec c) : n(cross(b - a, c - a)), v0(a), v1(b), v2(c) {}
  bool test(Vec *is, const Vec *r, double dist) const {
    const double nv = -dot(r[1], n);
    if (nv < EPS) return false;
    const double t = dot(r[0] - v0, n) / nv;
    if (t < 0 || t > dist) return false;
    const Vec p = r[0] + r[1] * t;
    const double v = dot(cross(v1 - v0, p - v0), n);
    if (v < 0 || dot(cross(v2 - v1, p - v1), n) < 0) return false;
    const double u = dot(cross(v0 - v2, p - v2), n);
    return u >= 0 && report(is, n, t, u / dot(n, n), v / dot(n, n));
  }
};

// The edge across from each corner as a direction and a moment.
struct Plucker {
  Vec edge[3][2], v0;
  Plucker(Vec a, Vec b, Vec c) : edge{{b - c, cross(c, b)}, {c - a, cross(a, c)}, {a - b, cross(b, a)}}, v0(a) {}
  bool test(Vec *is, const Vec *r, double dist) const {
    double side[3];
    for (int i = 0; i < 3; ++i)
      if ((side[i] = dot(r[1], edge[i][1]) + dot(r[2], edge[i][0])) < 0) return false;
    const double nv = side[0] + side[1] + side[2];
    if (nv < EPS) return false;
    const Vec n = cross(edge[1][0], edge[2][0]);
    const double t = dot(r[0] - v0, n) / nv;
    return t >= 0 && t <= dist && report(is, n, t, side[1] / nv, side[2] / nv);
  }
};

template <class Triangle> struct Scalar {
  explicit Scalar(const Scene &scene) {
    for (size_t i = 0; i < scene.count; ++i)
      triangles.emplace_back(vec(scene.corners[i][0]), vec(scene.corners[i][1]), vec(scene.corners[i][2]));
  }
  bool nearest(const Job &job) const {
    const Vec r[3] = {vec(job.origin), vec(job.direction), cross(vec(job.origin), vec(job.direction))};
    Vec is[2] = {};
    double dist = INFINITY;
    const Triangle *first = &triangles[job.first];
    for (const Triangle *triangle = first; triangle != first + job.count; ++triangle)
      if (triangle->test(is, r, dist)) dist = is[1].x;
    keep(is);
    return dist < INFINITY;
  }
  std::vector<Triangle> triangles;
};

#endif
