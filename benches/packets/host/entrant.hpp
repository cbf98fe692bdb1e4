// What the benchmark asks of each method.
#ifndef KOUSA_BENCH_ENTRANT_HPP
#define KOUSA_BENCH_ENTRANT_HPP

#include <kousa/kousa.h>

#include <cmath>
#include <cstddef>
#include <cstdint>

// One ray, and the run of triangles that it meets. `first` and `count` are multiples of eight.
struct Job {
  float origin[3], direction[3];
  uint32_t first, count;
};

struct Scene {
  const float (*corners)[3][3];
  size_t count;
  bool front_only;
  // kousa_intersect8 of a second copy of the library, which keeps to the portable path.
  decltype(&kousa_intersect8) portable;
};

struct Entrant {
  virtual ~Entrant() = default;
  // Finds each job's nearest hit, and counts the jobs that have one.
  virtual size_t trace(const Job *jobs, size_t count) const = 0;
};

// Makes the compiler work out a result that nothing reads.
template <class T> inline void keep(const T &result) { asm volatile("" : : "m"(result)); }

template <class Method> struct Tracing final : Entrant {
  explicit Tracing(const Scene &scene) : method(scene) {}
  size_t trace(const Job *jobs, size_t count) const override {
    size_t hits = 0;
    for (size_t i = 0; i < count; ++i) hits += method.nearest(jobs[i]);
    return hits;
  }
  Method method;
};

template <class Ray> inline Ray ray_of(const Job &job, uint32_t flags) {
  const float *o = job.origin, *d = job.direction;
  return Ray{{o[0], o[1], o[2]}, 0, {d[0], d[1], d[2]}, INFINITY, flags, 0, {0, 0}};
}

#endif
