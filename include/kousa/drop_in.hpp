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

// Takes a function out of overload resolution unless it is given an array of vectors, so that it never
// hides the host's intersect() for spheres or boxes.
template <class Array> using IfVectors = decltype(void(detail::get(lvalue<const Array>()[0], 0)));

template <class Array> void load(double *to, const Array &from, int count) {
  for (int slot = 0; slot < count; ++slot)
    for (int axis = 0; axis < 3; ++axis)
      to[3 * slot + axis] = static_cast<double>(detail::get(from[Index(slot)], axis));
}

template <class Vec> void store_one(Vec &to, const double *from) {
  vector_traits<Vec>::set(to, from[0], from[1], from[2]);
}

template <class Array> void store(Array &to, const double *from, int count) {
  for (int slot = 0; slot < count; ++slot) detail::store_one(to[Index(slot)], from + 3 * slot);
}

// The routines of kousa::classic, inline, since a call for each triangle would cost more than the test.
// A NaN anywhere reaches `t <= dist` or `inside`, and fails there.
namespace classic {

constexpr double epsilon = 1e-10;

struct Vector {
  double x, y, z;
};

template <class Array> inline Vector read(const Array &from, Index slot) {
  return {static_cast<double>(detail::get(from[slot], 0)), static_cast<double>(detail::get(from[slot], 1)),
          static_cast<double>(detail::get(from[slot], 2))};
}
inline Vector minus(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline double inner(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vector outer(Vector a, Vector b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Gives `t`, and the point relative to `v0`.
template <class Line>
inline bool meet_plane(Vector v0, Vector normal, const Line &r, double dist, double &t, Vector &point) {
  const Vector direction = classic::read(r, 1);
  const double approach = -inner(direction, normal);
  if (approach < epsilon) return false;
  const Vector origin = minus(classic::read(r, 0), v0);
  t = inner(origin, normal) / approach;
  if (t < 0 || !(t <= dist)) return false;
  point = {origin.x + t * direction.x, origin.y + t * direction.y, origin.z + t * direction.z};
  return true;
}

inline bool inside(double u, double v) { return u >= epsilon && v >= epsilon && u + v <= 1 - epsilon; }

template <class Result> inline bool report(Result &is, Vector normal, double t, double u, double v) {
  const double result[6] = {normal.x, normal.y, normal.z, t, u, v};
  detail::store(is, result, 2);
  return true;
}

// Whether the library would surely accept the corners, and find that they have an area. Rounding gives
// corners on one line a normal of under 1e-15 times the product of the edges. The limit is 1e70.
inline bool is_plain(Vector v0, Vector e1, Vector e2, double normal_squared) {
  const double first = inner(e1, e1), second = inner(e2, e2);
  return normal_squared > 1e-28 * first * second && inner(v0, v0) + first + second < 1e139;
}

template <class Corners, class Line>
#ifdef __GNUC__
__attribute__((cold))
#endif
bool library_agrees(const Corners &vtx, const Line &r, double dist) {
  double corners[9], line[6], result[6];
  detail::load(corners, vtx, 3);
  detail::load(line, r, 2);
  return kousa_classic_intersect(result, corners, line, dist);
}

}  // namespace classic

template <class Method, class Corners> bool make_record(Method method, Corners &vtx) {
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
template <class Result, class Corners, class Line, class = detail::IfVectors<Corners>,
          class = detail::IfVectors<Line>>
inline bool intersect(Result &&is, const Corners &vtx, const Line &r, double dist) {
  namespace c = detail::classic;
  const c::Vector v0 = c::read(vtx, 0), e1 = c::minus(c::read(vtx, 1), v0),
                  e2 = c::minus(c::read(vtx, 2), v0);
  const c::Vector normal = c::outer(e1, e2);
  c::Vector point;
  double t;
  if (!c::meet_plane(v0, normal, r, dist, t, point)) return false;
  // Both binormals have the denominator normal . normal.
  const c::Vector turned = c::outer(normal, point);
  const double u_part = c::inner(turned, e2), v_part = -c::inner(turned, e1);
  if (u_part < 0 || v_part < 0) return false;
  const double area = c::inner(normal, normal), u = u_part / area, v = v_part / area;
  return c::inside(u, v) && (c::is_plain(v0, e1, e2, area) || c::library_agrees(vtx, r, dist)) &&
         c::report(is, normal, t, u, v);
}

// The same, on the record that precompute() left in vtx[0..3].
template <class Result, class Corners, class Line, class = detail::IfVectors<Corners>,
          class = detail::IfVectors<Line>>
inline bool intersect_ex(Result &&is, const Corners &vtx, const Line &r, double dist) {
  namespace c = detail::classic;
  const c::Vector normal = c::read(vtx, 1);
  c::Vector point;
  double t;
  if (!c::meet_plane(c::read(vtx, 0), normal, r, dist, t, point)) return false;
  const double u = c::inner(point, c::read(vtx, 2)), v = c::inner(point, c::read(vtx, 3));
  return c::inside(u, v) && c::report(is, normal, t, u, v);
}

// Turns the corners vtx[0..2] into v0, the normal and the two binormals. Zero area succeeds.
// Both that and a failure leave a record that is never hit.
template <class Corners> inline bool precompute(Corners &&vtx) {
  return detail::make_record(kousa_classic_precompute, vtx);
}

// The second precomputation. It also fails if the triangle's plane passes through or near the world's origin.
template <class Corners> inline bool precompute_from_origin(Corners &&vtx) {
  return detail::make_record(kousa_classic_precompute_from_origin, vtx);
}

// Replaces the host's loop over its triangles with a mesh of doubles and its BVH. Results have the classic
// form, but the verdict is exact: there is no epsilon. Any number of threads may query one batch at once.
class Batch {
 public:
  Batch() {}

  // Copies `count` triangles that hold corners, not records. `stride` is the bytes from one to the
  // next, for `vertices` inside a larger struct; 0 means a plain array.
  template <class Corners, class = detail::IfVectors<Corners>>
  Batch(const Corners *triangles, size_t count, size_t stride = 0) {
    if (stride == 0) stride = sizeof(Corners);
    status_ = build(triangles, count, stride, sizeof(Corners),
                    [](const Corners *vtx, double *to) { detail::load(to, *vtx, 3); });
  }

  // The same, from the first triangle's first corner: Batch(objects[0].vtx, count, sizeof(Object)).
  template <class Vec, class = detail::IfVectors<const Vec *>, class = void>
  Batch(const Vec *corners, size_t count, size_t stride) {
    if (stride == 0) stride = 4 * sizeof(Vec);
    status_ = build(corners, count, stride, 3 * sizeof(Vec),
                    [](const Vec *vtx, double *to) { detail::load(to, vtx, 3); });
  }

  Batch(Batch &&other) noexcept { take(other); }
  Batch &operator=(Batch &&other) noexcept {
    if (this != &other) {
      release();
      take(other);
    }
    return *this;
  }
  ~Batch() { release(); }

  // KOUSA_OK, or why the batch is empty. After KOUSA_BAD_COORDINATE, kousa_last_error() names the triangle.
  KousaStatus status() const { return status_; }

  size_t size() const { return count_; }

  // The nearest front face with t in [0, dist]. A miss leaves `is` and `*index` untouched.
  template <class Result, class Line>
  bool intersect(Result &&is, const Line &r, double dist, size_t *index = nullptr) const {
    KousaHitD hit;
    const KousaRayD query = to_query(r, dist);
    if (!(mesh_ ? kousa_mesh_intersect_d(mesh_, &query, &hit)
                : kousa_intersect4d(packets(), packet_count(count_), &query, &hit)))
      return false;
    const double *normal = normals_ + 3 * static_cast<size_t>(hit.id);
    const double result[6] = {normal[0], normal[1], normal[2], hit.t, hit.u, hit.v};
    detail::store(is, result, 2);
    if (index) *index = hit.id;
    return true;
  }

  // Whether intersect() would hit. It stops at the first triangle that it finds: for shadows.
  template <class Line> bool occluded(const Line &r, double dist) const {
    const KousaRayD query = to_query(r, dist);
    return mesh_ ? kousa_mesh_occluded_d(mesh_, &query)
                 : kousa_occluded4d(packets(), packet_count(count_), &query);
  }

 private:
  // kousa_mesh_new's limit; and the most for which a sweep over packets is quicker than entering a BVH.
  enum : size_t { most_triangles = 200000000, most_in_packets = 24 };

  static size_t packet_count(size_t triangles) { return (triangles + 3) / 4; }
  KousaPacket4D *packets() const { return static_cast<KousaPacket4D *>(block_); }

  template <class Line> static KousaRayD to_query(const Line &r, double dist) {
    double v[6];
    detail::load(v, r, 2);
    return KousaRayD{{v[0], v[1], v[2]}, 0.0, {v[3], v[4], v[5]}, dist, KOUSA_CULL_BACK, 0, {0, 0}};
  }

  template <class Corners, class Load>
  KousaStatus build(const Corners *first, size_t count, size_t stride, size_t least, Load load) {
    if (count == 0) return KOUSA_OK;
    if (!first) return KOUSA_NULL_POINTER;
    if (stride < least || stride % alignof(Corners) != 0) return KOUSA_INVALID_ARGUMENT;
    const size_t most_bytes = ~size_t(0) / 2;
    if (count > most_triangles || count > most_bytes / stride || count > most_bytes / sizeof(double[9]))
      return KOUSA_TOO_LARGE;

    double *corners = static_cast<double *>(detail::allocate(9 * count * sizeof(double)));
    const size_t room = count <= most_in_packets ? packet_count(count) : 0;
    block_ = detail::allocate(room * sizeof(KousaPacket4D) + 3 * count * sizeof(double));
    KousaStatus outcome = KOUSA_OUT_OF_MEMORY;
    if (corners && block_) {
      normals_ = reinterpret_cast<double *>(packets() + room);
      for (size_t i = 0; i < count; ++i) {
        const void *triangle = reinterpret_cast<const char *>(first) + i * stride;
        load(static_cast<const Corners *>(triangle), corners + 9 * i);
      }
      const KousaTrianglesD input = {corners, 3 * count, 0, nullptr, count, nullptr};
      outcome = room ? kousa_pack4d(&input, packets(), room) : kousa_mesh_new_d(&input, nullptr, &mesh_);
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
    block_ = other.block_;
    normals_ = other.normals_;
    mesh_ = other.mesh_;
    count_ = other.count_;
    status_ = other.status_;
    other.block_ = nullptr;
    other.mesh_ = nullptr;
    other.count_ = 0;
  }

  void release() {
    detail::release(block_);
    kousa_mesh_free(mesh_);
  }

  void *block_ = nullptr;      // the packets, if any, and then the normals
  double *normals_ = nullptr;  // in the classic form, which a hit lacks
  KousaMesh *mesh_ = nullptr;
  size_t count_ = 0;
  KousaStatus status_ = KOUSA_OK;
};

}  // namespace kousa

#endif
