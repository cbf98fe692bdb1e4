// drop_in.hpp with every kind of vector class, against the classic routine written out.
#include <kousa/drop_in.hpp>

#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <utility>
#include <vector>

#ifdef WITH_GLM
#include <glm/glm.hpp>
#endif

#include "../../c_examples/drop_in/types.hpp"
#include "check.h"

template <class S, int N> struct Indexed {
  S operator[](size_t i) const { return data[i]; }
  S &operator[](size_t i) { return data[i]; }
  S data[N];
};
template <class S> struct Fields { S x, y, z; };
template <class S> struct alignas(4 * sizeof(S)) Padded { S x, y, z; };
template <class S> struct Shuffled { S z, x, y; };
template <class S, int N> class Methods {
 public:
  const S &x() const { return data_[0]; }
  const S &y() const { return data_[1]; }
  const S &z() const { return data_[2]; }
  S &x() { return data_[0]; }
  S &y() { return data_[1]; }
  S &z() { return data_[2]; }

 private:
  S data_[N];
};
template <class S> class ReadOnly {
 public:
  ReadOnly(S a = 0, S b = 0, S c = 0) : a_(a), b_(b), c_(c) {}
  S x() const { return a_; }
  S y() const { return b_; }
  S z() const { return c_; }

 private:
  S a_, b_, c_;
};
template <class S> struct Decaying {
  operator S *() { return data; }
  S data[3];
};
struct Foreign {
  double east, north, up;
};

namespace kousa {
template <> struct vector_traits<Foreign> {
  static double get(const Foreign &p, int axis) { return axis == 0 ? p.east : axis == 1 ? p.north : p.up; }
  static void set(Foreign &p, double x, double y, double z) { p = {x, y, z}; }
};
}  // namespace kousa

using kousa::intersect;
using kousa::intersect_ex;

template <class V> void put(V &to, vector3 from) { kousa::vector_traits<V>::set(to, from.x, from.y, from.z); }
template <class V> vector3 take(const V &v) {
  typedef kousa::vector_traits<V> Traits;
  return {Traits::get(v, 0), Traits::get(v, 1), Traits::get(v, 2)};
}

bool reference(vector3 is[2], const vector3 v[3], const vector3 r[2], double dist) {
  const vector3 e1 = v[1] - v[0], e2 = v[2] - v[0], n = cross(e1, e2), o = r[0] - v[0];
  const double nv = -dot(r[1], n);
  if (nv < 1e-10) return false;
  const double t = dot(o, n) / nv;
  if (t < 0 || t > dist) return false;
  const vector3 p = o + r[1] * t;
  const double u = dot(p, cross(e2, n)) / dot(e1, cross(e2, n));
  const double w = dot(p, cross(e1, n)) / dot(e2, cross(e1, n));
  if (u < 1e-10 || w < 1e-10 || u + w > 1 - 1e-10) return false;
  is[0] = n;
  is[1] = {t, u, w};
  return true;
}

// Every input is a float, so that all the classes see the same scene.
const size_t COUNT = 41, ZERO_AREA = 7, RAYS = 200;
const double DIST = 1.2;
vector3 corners[COUNT][3], rays[RAYS][2];

void make_scene() {
  std::mt19937 random(5);
  const auto number = [&] { return static_cast<double>(random() % 65536) / 32768 - 1; };
  const auto point = [&] { return vector3{number(), number(), number()}; };
  for (auto &triangle : corners)
    for (vector3 &corner : triangle) corner = point();
  corners[ZERO_AREA][2] = (corners[ZERO_AREA][0] + corners[ZERO_AREA][1]) * 0.5;
  for (auto &r : rays) {
    r[0] = point() * 2;
    r[1] = point() - r[0];
  }
}

template <class V> void expect(bool hit, const V is[2], bool wanted, const vector3 want[2], double error) {
  CHECK(hit == wanted);
  for (int slot = 0; slot < 2; ++slot) {
    const vector3 off = take(is[slot]) - (wanted ? want[slot] : vector3{7, 7, 7});
    CHECK(std::sqrt(dot(off, off)) <= error);
  }
}

template <class V> void test_class(double error) {
  V plain[COUNT][4], first[COUNT][4], second[COUNT][4];
  for (size_t i = 0; i < COUNT; ++i) {
    for (auto *set : {plain, first, second})
      for (int k = 0; k < 3; ++k) put(set[i][k], corners[i][k]);
    CHECK(kousa::precompute(first[i]));
    CHECK(kousa::precompute_from_origin(second[i]));
  }
  const kousa::Batch batch(plain, COUNT);
  CHECK(batch.status() == KOUSA_OK && batch.size() == COUNT);

  size_t hits = 0;
  for (const auto &line : rays) {
    V r[2], is[2];
    put(r[0], line[0]), put(r[1], line[1]);
    const auto fresh = [&]() -> V * { return put(is[0], {7, 7, 7}), put(is[1], {7, 7, 7}), is; };
    vector3 want[2] = {}, nearest[2] = {};
    size_t nearest_index = COUNT, index = COUNT;
    for (size_t i = 0; i < COUNT; ++i) {
      const bool wanted = reference(want, corners[i], line, DIST);
      expect(intersect(fresh(), plain[i], r, DIST), is, wanted, want, error);
      expect(intersect_ex(fresh(), first[i], r, DIST), is, wanted, want, error);
      expect(intersect_ex(fresh(), second[i], r, DIST), is, wanted, want, 100 * error);
      if (reference(nearest, corners[i], line, nearest_index < COUNT ? nearest[1].x : DIST))
        nearest_index = i;
    }
    const bool wanted = nearest_index < COUNT;
    expect(batch.intersect(fresh(), r, DIST, &index), is, wanted, nearest, error);
    CHECK(index == nearest_index && index != ZERO_AREA && batch.occluded(r, DIST) == wanted);
    hits += wanted;
  }
  CHECK(hits > RAYS / 4 && hits < RAYS);
}

template <class S> void test_classes(double error) {
  test_class<S[3]>(error);
  test_class<std::array<S, 3>>(error);
  test_class<Indexed<S, 3>>(error);
  test_class<Indexed<S, 4>>(error);
  test_class<Fields<S>>(error);
  test_class<Padded<S>>(error);
  test_class<Shuffled<S>>(error);
  test_class<Methods<S, 3>>(error);
  test_class<Methods<S, 4>>(error);
  test_class<ReadOnly<S>>(error);
  test_class<Decaying<S>>(error);
}

const ray DOWN = {{0.25, 0.5, 3}, {0, 0, -1}};

// The traits are checked above only against themselves.
void test_that_components_keep_their_names() {
  const Shuffled<float> vtx[4] = {{1, 0, 0}, {1, 1, 0}, {1, 0, 1}, {}};
  Shuffled<float> fields[2];
  Methods<double, 4> methods[2];
  Indexed<float, 4> indexed[2] = {{{0, 0, 0, 9}}, {{0, 0, 0, 9}}};
  CHECK(intersect(fields, vtx, DOWN, 5) && intersect(methods, vtx, DOWN, 5.f));
  CHECK(intersect(indexed, vtx, DOWN, 5.0));
  CHECK(fields[0].z == 1 && fields[1].x == 2 && fields[1].y == 0.25f && fields[1].z == 0.5f);
  CHECK(methods[1].x() == 2 && methods[1].y() == 0.25 && methods[1].z() == 0.5);
  CHECK(indexed[1][0] == 2 && indexed[1][2] == 0.5f && indexed[1][3] == 9);
}

// The inline routines beside the library's, on the same calls. Returns whether it hit.
bool agrees_with_the_library(const vertices vtx, const ray r, double dist) {
  vertices record = {vtx[0], vtx[1], vtx[2], {}};
  kousa::precompute(record);
  bool hit = false;
  for (bool precomputed : {false, true}) {
    intersection is = {}, want = {};
    hit = precomputed ? intersect_ex(is, record, r, dist) : intersect(is, vtx, r, dist);
    CHECK(hit == (precomputed ? kousa_classic_intersect_ex(&want[0].x, &record[0].x, &r[0].x, dist)
                              : kousa_classic_intersect(&want[0].x, &vtx[0].x, &r[0].x, dist)));
    for (int slot = 0; slot < 2; ++slot) {
      const vector3 off = is[slot] - want[slot];
      CHECK(dot(off, off) <= 1e-20 * dot(want[slot], want[slot]));
    }
  }
  return hit;
}

void test_that_the_inline_routines_are_the_librarys() {
  size_t hits = 0;
  for (double scale : {1e-4, 1.0, 1e30, 9e69, 3e70}) {
    for (const auto &c : corners) {
      const vertices vtx = {c[0] * scale, c[1] * scale, c[2] * scale, {}};
      for (const auto &line : rays) {
        const ray r = {line[0] * scale, line[1] * scale};
        hits += agrees_with_the_library(vtx, r, DIST);
      }
    }
  }
  CHECK(hits > RAYS);

  for (double odd : {double(NAN), HUGE_VAL, -HUGE_VAL, 0.0, 1e-10, 2e70, -1e300}) {
    for (int place = 0; place < 16; ++place) {
      double numbers[16] = {0, 0, 1, 1, 0, 1, 0, 1, 1, 0.25, 0.5, 3, 0, 0, -1, 2}, *n = numbers;
      numbers[place] = odd;
      const vertices vtx = {{n[0], n[1], n[2]}, {n[3], n[4], n[5]}, {n[6], n[7], n[8]}, {}};
      const ray r = {{n[9], n[10], n[11]}, {n[12], n[13], n[14]}};
      agrees_with_the_library(vtx, r, n[15]);
    }
  }

  // Corners on one line, whose rounded edges have a normal, and rays at the triangle that those edges span.
  std::mt19937 random(7);
  for (int i = 0; i < 2000; ++i) {
    const vector3 along = {1, 3, 5};
    const vertices vtx = {along * double(1e-3f), along * double(float(random())), along * double(7e10f), {}};
    const vector3 e1 = vtx[1] - vtx[0], e2 = vtx[2] - vtx[0];
    const ray r = {vtx[0] + (e1 + e2) * 0.25, cross(e2, e1)};
    CHECK(!agrees_with_the_library(vtx, r, HUGE_VAL));
  }
}

struct Sphere {};
int intersect(intersection, const Sphere &, const ray, float) { return 42; }

void test_that_the_hosts_other_overloads_still_win() {
  intersection is;
  CHECK(intersect(is, Sphere(), DOWN, 1.0) == 42);
}

void test_that_a_failed_precomputation_is_never_hit() {
  intersection is;
  vertices through_origin = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {}};
  CHECK(!kousa::precompute_from_origin(through_origin) && !intersect_ex(is, through_origin, DOWN, 5));
  vertices nan = {{0, 0, 0}, {0, 0, 1}, {1, 0, NAN}, {0, 1, 0}};
  CHECK(!kousa::precompute(nan) && !intersect_ex(is, nan, DOWN, 5));
  Fields<float> overflowing[4] = {{0, 0, 0}, {1e30f, 0, 0}, {0, 1e30f, 0}, {}};
  CHECK(!kousa::precompute(overflowing) && !intersect_ex(is, overflowing, DOWN, 5));
}

void test_batch_inputs() {
  struct Object {
    char name[5];
    vertices vtx;
  } objects[] = {{"far", {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}, {"near", {{0, 0, 1}, {1, 0, 1}, {0, 1, 1}}}};
  intersection is;
  size_t index = 0;
  kousa::Batch batch(&objects[0].vtx, 2, sizeof(Object));
  CHECK(batch.intersect(is, DOWN, HUGE_VAL, &index) && index == 1 && is[1].x == 2);

  kousa::Batch moved = std::move(batch);
  CHECK(moved.intersect(is, DOWN, 2) && !batch.intersect(is, DOWN, 2));
  batch = kousa::Batch(objects[0].vtx, 2, sizeof(Object));
  const ray on_an_edge = {{0.5, 0.5, 3}, {0, 0, -1}}, from_behind = {{0.25, 0.25, -1}, {0, 0, 1}};
  CHECK(batch.intersect(is, on_an_edge, 2) && !intersect(is, objects[1].vtx, on_an_edge, 2));
  CHECK(!batch.intersect(is, from_behind, 9) && !batch.intersect(is, DOWN, NAN));

  const std::vector<std::array<vector3, 4>> none;
  CHECK(kousa::Batch(none.data(), 0).status() == KOUSA_OK);
  CHECK(kousa::Batch(none.data(), 1).status() == KOUSA_NULL_POINTER);
  CHECK(kousa::Batch(&objects[0].vtx, 2, 8).status() == KOUSA_INVALID_ARGUMENT);
  CHECK(kousa::Batch(&objects[0].vtx, std::numeric_limits<size_t>::max()).status() == KOUSA_TOO_LARGE);
  objects[1].vtx[2].y = NAN;
  batch = kousa::Batch(&objects[0].vtx, 2, sizeof(Object));
  CHECK(batch.status() == KOUSA_BAD_COORDINATE && std::strstr(kousa_last_error(), "triangle 1"));
  CHECK(batch.size() == 0 && !batch.intersect(is, DOWN, 9));
}

// Few triangles go into packets, and more into a mesh.
void test_batches_of_each_size() {
  static vertices floors[500];
  for (size_t i = 0; i < 500; ++i) {
    const double z = 1 - double(i * 7 % 500), size = 1 + double(i);
    floors[i][0] = {0, 0, z}, floors[i][1] = {size, 0, z}, floors[i][2] = {0, size, z};
  }
  for (size_t count : {3, 24, 25, 500}) {
    kousa::Batch first(floors, count);
    const kousa::Batch batch = std::move(first);
    const ray beside = {{double(count) - 1, 0.5, 3}, {0, 0, -1}};
    intersection is;
    size_t index = 0;
    CHECK(batch.intersect(is, beside, HUGE_VAL, &index) && index == count - 1 && !first.occluded(DOWN, 9));
    CHECK(is[0].z == double(count * count) && std::abs(is[1].x - (3 - floors[index][0].z)) < 1e-9);
    CHECK(batch.occluded(DOWN, 2) && !batch.occluded(DOWN, 1.9));
  }
}

int main() {
  const double float_error = 1e-3, double_error = 1e-10;
  make_scene();
#ifdef WITH_GLM
  test_class<glm::vec3>(float_error);
  test_class<glm::dvec3>(double_error);
#else
  test_classes<float>(float_error);
  test_classes<double>(double_error);
  test_class<Foreign>(double_error);
#endif
  test_that_the_inline_routines_are_the_librarys();
  test_that_components_keep_their_names();
  test_that_the_hosts_other_overloads_still_win();
  test_that_a_failed_precomputation_is_never_hit();
  test_batch_inputs();
  test_batches_of_each_size();
}
