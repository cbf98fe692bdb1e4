// Replaces a host's own intersect() and intersect_ex() without a change to any call site:
//
//   #include <kousa/drop_in.hpp>
//   using kousa::intersect;
//   using kousa::intersect_ex;
//
// The host's `vertices` (4 vectors), `ray` (2) and `intersection` (2) may be arrays, pointers or
// classes with [i]. See vector_traits.hpp for the vectors themselves.
//
// C++11. It throws nothing and includes no standard C++ header, since old hosts pair
// `using namespace std` with names of their own such as `real` and `vector`.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_DROP_IN_HPP
#define KOUSA_DROP_IN_HPP

#include "kousa.h"
#include "vector_traits.hpp"

// With GCC and Clang, <stdlib.h> would bring in <cstdlib>.
#ifndef __GNUC__
#include <stdlib.h>
#endif

namespace kousa {
namespace detail {

#ifdef __GNUC__
inline void *allocate(size_t bytes) { return __builtin_malloc(bytes); }
inline void release(void *block) { __builtin_free(block); }
#else
inline void *allocate(size_t bytes) { return ::malloc(bytes); }
inline void release(void *block) { ::free(block); }
#endif

// Takes a function out of overload resolution unless A is an array of vectors, so that it never
// hides the host's intersect() for spheres or boxes.
template <class A> using IfVectors = decltype(void(detail::get(lvalue<const A>()[0], 0)));

template <class A> void load(double *to, const A &from, int count) {
  for (int slot = 0; slot < count; ++slot)
    for (int axis = 0; axis < 3; ++axis)
      to[3 * slot + axis] = static_cast<double>(detail::get(from[Index(slot)], axis));
}

template <class V> void store_one(V &to, const double *from) {
  vector_traits<V>::set(to, from[0], from[1], from[2]);
}

template <class A> void store(A &to, const double *from, int count) {
  for (int slot = 0; slot < count; ++slot) detail::store_one(to[Index(slot)], from + 3 * slot);
}

// N vectors as doubles in a row: the host's own if they lie so, which the compiler can tell, or a copy.
template <int N> class Doubles {
 public:
  template <class A> const double *of(const A &from) {
    const double *first = Stored<double>::at(detail::get(from[0], 0));
    if (first && in_a_row(from, reinterpret_cast<uintptr_t>(first), Rank<3 * N - 1>())) return first;
    detail::load(copy_, from, N);
    return copy_;
  }

 private:
  template <class A> static bool in_a_row(const A &, uintptr_t, Rank<0>) { return true; }
  template <class A, int I> static bool in_a_row(const A &from, uintptr_t first, Rank<I>) {
    const double *place = Stored<double>::at(detail::get(from[Index(I / 3)], I % 3));
    return reinterpret_cast<uintptr_t>(place) - first == size_t(I) * sizeof(double) &&
           in_a_row(from, first, Rank<I - 1>());
  }
  double copy_[size_t(3 * N)];
};

template <int N, class Test, class I, class V, class R>
bool trace(Test test, I &is, const V &vtx, const R &r, double dist) {
  Doubles<N> triangle;
  Doubles<2> line;
  double result[6];
  if (!test(result, triangle.of(vtx), line.of(r), dist)) return false;
  detail::store(is, result, 2);
  return true;
}

template <class Method, class V> bool make_record(Method method, V &vtx) {
  double record[12];
  detail::load(record, vtx, 3);
  if (method(record, record) == KOUSA_OK) {
    detail::store(vtx, record, 4);
    // A host's floats can overflow where the doubles did not.
    detail::load(record, vtx, 4);
    bool finite = true;
    for (double value : record) finite = finite && value > -1e308 && value < 1e308;
    if (finite) return true;
  }
  const double never_hit[12] = {};
  detail::store(vtx, never_hit, 4);
  return false;
}

}  // namespace detail

// Tests the corners vtx[0..2], front face only. On a hit with t in [0, dist], is[0] gets the normal,
// not normalised, and is[1] gets (t, u, v). A miss leaves `is` untouched.
template <class I, class V, class R, class = detail::IfVectors<V>, class = detail::IfVectors<R>>
inline bool intersect(I &&is, const V &vtx, const R &r, double dist) {
  return detail::trace<3>(kousa_classic_intersect, is, vtx, r, dist);
}

// The same, on the record that precompute() left in vtx[0..3].
template <class I, class V, class R, class = detail::IfVectors<V>, class = detail::IfVectors<R>>
inline bool intersect_ex(I &&is, const V &vtx, const R &r, double dist) {
  return detail::trace<4>(kousa_classic_intersect_ex, is, vtx, r, dist);
}

// Turns the corners vtx[0..2] into v0, the normal and the two binormals. Zero area succeeds.
// Both that and a failure leave a record that is never hit.
template <class V> inline bool precompute(V &&vtx) {
  return detail::make_record(kousa_classic_precompute, vtx);
}

// The second precomputation. It also fails if the triangle's plane passes through or near the world's origin.
template <class V> inline bool precompute_from_origin(V &&vtx) {
  return detail::make_record(kousa_classic_precompute_from_origin, vtx);
}

// Replaces the host's loop over its triangles with packets of doubles. Results have the classic form,
// but the verdict is exact: there is no epsilon. Any number of threads may query one batch at once.
class Batch {
 public:
  Batch() {}

  // Copies `count` triangles that hold corners, not records. `stride` is the bytes from one to the
  // next, for `vertices` inside a larger struct; 0 means a plain array.
  template <class V, class = detail::IfVectors<V>>
  Batch(const V *triangles, size_t count, size_t stride = 0) {
    if (stride == 0) stride = sizeof(V);
    status_ = pack(triangles, count, stride, sizeof(V),
                   [](const V *vtx, double *to) { detail::load(to, *vtx, 3); });
  }

  // The same, from the first triangle's first corner: Batch(objects[0].vtx, count, sizeof(Object)).
  template <class V, class = detail::IfVectors<const V *>, class = void>
  Batch(const V *corners, size_t count, size_t stride) {
    if (stride == 0) stride = 4 * sizeof(V);
    status_ = pack(corners, count, stride, 3 * sizeof(V),
                   [](const V *vtx, double *to) { detail::load(to, vtx, 3); });
  }

  Batch(Batch &&other) noexcept { take(other); }
  Batch &operator=(Batch &&other) noexcept {
    if (this != &other) {
      detail::release(normals_);
      take(other);
    }
    return *this;
  }
  ~Batch() { detail::release(normals_); }

  // KOUSA_OK, or why the batch is empty. After KOUSA_BAD_COORDINATE, kousa_last_error() names the triangle.
  KousaStatus status() const { return status_; }

  size_t size() const { return count_; }

  // The nearest front face with t in [0, dist]. A miss leaves `is` and `*index` untouched.
  template <class I, class R> bool intersect(I &&is, const R &r, double dist, size_t *index = nullptr) const {
    KousaHitD hit;
    const KousaRayD query = to_query(r, dist);
    if (!kousa_intersect4d(packets_, packet_count(count_), &query, &hit)) return false;
    const double *normal = normals_ + 3 * static_cast<size_t>(hit.id);
    const double result[6] = {normal[0], normal[1], normal[2], hit.t, hit.u, hit.v};
    detail::store(is, result, 2);
    if (index) *index = hit.id;
    return true;
  }

  // Whether intersect() would hit. It stops at the first triangle that it finds: for shadows.
  template <class R> bool occluded(const R &r, double dist) const {
    const KousaRayD query = to_query(r, dist);
    return kousa_occluded4d(packets_, packet_count(count_), &query);
  }

 private:
  enum { CACHE_LINE = 64 };

  static size_t packet_count(size_t triangles) { return (triangles + 3) / 4; }

  template <class R> static KousaRayD to_query(const R &r, double dist) {
    double v[6];
    detail::load(v, r, 2);
    return KousaRayD{{v[0], v[1], v[2]}, 0.0, {v[3], v[4], v[5]}, dist, KOUSA_CULL_BACK, 0, {0, 0}};
  }

  // Packets work anywhere, but are read faster where no row straddles two cache lines.
  static KousaPacket4D *next_cache_line(double *place) {
    while (reinterpret_cast<uintptr_t>(place) % CACHE_LINE != 0) ++place;
    return reinterpret_cast<KousaPacket4D *>(place);
  }

  template <class V, class Load>
  KousaStatus pack(const V *first, size_t count, size_t stride, size_t least, Load load) {
    if (count == 0) return KOUSA_OK;
    if (!first) return KOUSA_NULL_POINTER;
    if (stride < least || stride % alignof(V) != 0) return KOUSA_INVALID_ARGUMENT;
    const size_t most_bytes = ~size_t(0) / 2;
    if (count >= KOUSA_NO_ID || count > most_bytes / stride || count > most_bytes / sizeof(KousaPacket4D))
      return KOUSA_TOO_LARGE;

    double *corners = static_cast<double *>(detail::allocate(9 * count * sizeof(double)));
    const size_t bytes =
        3 * count * sizeof(double) + CACHE_LINE + packet_count(count) * sizeof(KousaPacket4D);
    normals_ = static_cast<double *>(detail::allocate(bytes));
    KousaStatus outcome = KOUSA_OUT_OF_MEMORY;
    if (corners && normals_) {
      packets_ = next_cache_line(normals_ + 3 * count);
      for (size_t i = 0; i < count; ++i) {
        const void *triangle = reinterpret_cast<const char *>(first) + i * stride;
        load(static_cast<const V *>(triangle), corners + 9 * i);
      }
      const KousaTrianglesD input = {corners, 3 * count, 0, nullptr, count, nullptr};
      outcome = kousa_pack4d(&input, packets_, packet_count(count));
    }
    if (outcome == KOUSA_OK) {
      count_ = count;
      for (size_t i = 0; i < count; ++i) write_normal(normals_ + 3 * i, corners + 9 * i);
    }
    detail::release(corners);
    return outcome;
  }

  static void write_normal(double *normal, const double *v) {
    for (int axis = 0; axis < 3; ++axis) {
      const int j = (axis + 1) % 3, k = (axis + 2) % 3;
      normal[axis] = (v[3 + j] - v[j]) * (v[6 + k] - v[k]) - (v[3 + k] - v[k]) * (v[6 + j] - v[j]);
    }
  }

  void take(Batch &other) {
    normals_ = other.normals_;
    packets_ = other.packets_;
    count_ = other.count_;
    status_ = other.status_;
    other.normals_ = nullptr;
    other.count_ = 0;
  }

  double *normals_ = nullptr;  // starts the one block, which holds the packets too
  KousaPacket4D *packets_ = nullptr;
  size_t count_ = 0;
  KousaStatus status_ = KOUSA_OK;
};

}  // namespace kousa

#endif
