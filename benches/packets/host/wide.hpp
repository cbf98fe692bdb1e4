// Inexact tests of eight float triangles at once, in AVX2 with FMA.
#ifndef KOUSA_BENCH_WIDE_HPP
#define KOUSA_BENCH_WIDE_HPP

#include <immintrin.h>

#include "scalar.hpp"

struct Vec8 {
  __m256 x, y, z;
  void set(size_t lane, Vec v) { x[lane] = float(v.x), y[lane] = float(v.y), z[lane] = float(v.z); }
  Vec get(int lane) const { return {x[lane], y[lane], z[lane]}; }
};

inline Vec8 splat(const float *p) { return {_mm256_set1_ps(p[0]), _mm256_set1_ps(p[1]), _mm256_set1_ps(p[2])}; }
inline Vec8 operator-(const Vec8 &a, const Vec8 &b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline __m256 dot(const Vec8 &a, const Vec8 &b) {
  return _mm256_fmadd_ps(a.z, b.z, _mm256_fmadd_ps(a.y, b.y, a.x * b.x));
}
inline Vec8 cross(const Vec8 &a, const Vec8 &b) {
  return {_mm256_fmsub_ps(a.y, b.z, a.z * b.y), _mm256_fmsub_ps(a.z, b.x, a.x * b.z),
          _mm256_fmsub_ps(a.x, b.y, a.y * b.x)};
}

// u and v times det, which is positive on the front. t times det is dot(t_left, t_right).
struct Weights {
  __m256 det, u, v;
  Vec8 t_left, t_right;
};

// Möller-Trumbore on stored edges: nine rows.
struct Edges {
  Vec8 v0, e1, e2;
  void set(size_t lane, Vec a, Vec b, Vec c) { v0.set(lane, a), e1.set(lane, b - a), e2.set(lane, c - a); }
  Vec normal(int lane) const { return cross(e1.get(lane), e2.get(lane)); }
  Weights weigh(const Vec8 &o, const Vec8 &d) const {
    const Vec8 p = cross(d, e2), s = o - v0, q = cross(s, e1);
    return {dot(e1, p), dot(s, p), dot(d, q), e2, q};
  }
};

// With the normal stored too: three rows more, and one cross product fewer.
struct EdgesAndNormal {
  Vec8 v0, back1, e2, back_n;
  void set(size_t lane, Vec a, Vec b, Vec c) {
    v0.set(lane, a), back1.set(lane, a - b), e2.set(lane, c - a), back_n.set(lane, cross(c - a, b - a));
  }
  Vec normal(int lane) const { return back_n.get(lane) * -1; }
  Weights weigh(const Vec8 &o, const Vec8 &d) const {
    const Vec8 s = v0 - o, m = cross(d, s);
    return {dot(d, back_n), dot(e2, m), dot(back1, m), s, back_n};
  }
};

// The classic record, which is the other layout that a packet could have. No bound, no division.
struct Binormals {
  Vec8 v0, back_n, back_u, back_v;
  void set(size_t lane, Vec a, Vec b, Vec c) {
    const ClassicEx record(a, b, c);
    v0.set(lane, a), back_n.set(lane, record.n * -1);
    back_u.set(lane, record.bu * -1), back_v.set(lane, record.bv * -1);
  }
  Vec normal(int lane) const { return back_n.get(lane) * -1; }
  Weights weigh(const Vec8 &o, const Vec8 &d) const {
    const Vec8 s = v0 - o;
    const __m256 det = dot(d, back_n), t = dot(s, back_n);
    const Vec8 p = {_mm256_fmsub_ps(s.x, det, d.x * t), _mm256_fmsub_ps(s.y, det, d.y * t),
                    _mm256_fmsub_ps(s.z, det, d.z * t)};
    return {det, dot(p, back_u), dot(p, back_v), s, back_n};
  }
};

template <class Rows> struct Leaves {
  explicit Leaves(const Scene &scene) : rows(scene.count / 8) {
    for (size_t i = 0; i < scene.count; ++i)
      rows[i / 8].set(i % 8, vec(scene.corners[i][0]), vec(scene.corners[i][1]), vec(scene.corners[i][2]));
  }
  std::vector<Rows> rows;
};

// Fills all of `hit` but the normal if a lane is hit in [t_min, t_max], and returns that lane, or -1.
template <bool FrontOnly, class Rows>
__attribute__((always_inline)) inline int test8(const Rows &rows, const Vec8 &o, const Vec8 &d, float t_min,
                                                float t_max, KousaHit &hit) {
  const Weights w = rows.weigh(o, d);
  const __m256 sign = FrontOnly ? __m256{} : _mm256_and_ps(w.det, _mm256_set1_ps(-0.0f));
  const auto turned = [&](__m256 x) { return FrontOnly ? x : _mm256_xor_ps(x, sign); };
  const __m256 u = turned(w.u), v = turned(w.v), det = turned(w.det);
  // Strict, so that zero areas fail here.
  const __m256 inside = _mm256_cmp_ps(_mm256_min_ps(_mm256_min_ps(u, v), det - u - v), __m256{}, _CMP_GT_OQ);
  if (__builtin_expect(_mm256_movemask_ps(inside) == 0, 1)) return -1;

  const __m256 t = dot(w.t_left, w.t_right) / w.det;
  const __m256 in_range = _mm256_and_ps(_mm256_cmp_ps(t, _mm256_set1_ps(t_min), _CMP_GE_OQ),
                                        _mm256_cmp_ps(t, _mm256_set1_ps(t_max), _CMP_LE_OQ));
  unsigned lanes = unsigned(_mm256_movemask_ps(_mm256_and_ps(inside, in_range)));
  if (lanes == 0) return -1;
  int best = __builtin_ctz(lanes);
  while ((lanes &= lanes - 1) != 0)
    if (t[__builtin_ctz(lanes)] < t[best]) best = __builtin_ctz(lanes);
  const float inverse = 1 / det[best];
  hit.t = t[best], hit.u = u[best] * inverse, hit.v = v[best] * inverse;
  hit.flags = w.det[best] > 0;
  return best;
}

template <class Rows, bool FrontOnly> struct Wide : Leaves<Rows> {
  using Leaves<Rows>::Leaves;
  bool nearest(const Job &job) const {
    const Vec8 o = splat(job.origin), d = splat(job.direction);
    KousaHit hit = {};
    hit.t = INFINITY;
    const Rows *all = this->rows.data(), *end = all + (job.first + job.count) / 8;
    for (const Rows *rows = all + job.first / 8; rows != end; ++rows) {
      const int lane = test8<FrontOnly>(*rows, o, d, 0, hit.t, hit);
      if (lane >= 0) hit.id = uint32_t(8 * (rows - all) + lane);
    }
    keep(hit);
    return hit.t < INFINITY;
  }
};

// intersect_packet's inexact twin: the same arguments, and the same record with its unit normal.
template <class Rows, bool FrontOnly>
__attribute__((noinline)) bool intersect_leaf(const Rows *rows, const KousaRay *ray, KousaHit *hit) {
  const int lane = test8<FrontOnly>(*rows, splat(ray->origin), splat(ray->direction), ray->t_min, ray->t_max, *hit);
  if (lane < 0) return false;
  const Vec n = rows->normal(lane);
  const float x = float(n.x), y = float(n.y), z = float(n.z), scale = 1 / std::sqrt(x * x + y * y + z * z);
  hit->id = uint32_t(lane);
  hit->normal[0] = x * scale, hit->normal[1] = y * scale, hit->normal[2] = z * scale;
  return true;
}

template <class Rows, bool FrontOnly> struct WideCalled : Leaves<Rows> {
  using Leaves<Rows>::Leaves;
  bool nearest(const Job &job) const {
    KousaRay ray = ray_of<KousaRay>(job, 0);
    KousaHit hit;
    const Rows *first = &this->rows[job.first / 8];
    for (const Rows *rows = first; rows != first + job.count / 8; ++rows)
      if (call(rows, &ray, &hit)) ray.t_max = hit.t;
    return ray.t_max < INFINITY;
  }
  // Through a pointer, as a call into a shared library goes.
  bool (*call)(const Rows *, const KousaRay *, KousaHit *) = intersect_leaf<Rows, FrontOnly>;
};

#endif
