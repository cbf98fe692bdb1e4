// Part of kousa.hpp: rays, hits and triangles. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_RAY_INPUT_HPP
#define KOUSA_CPP_RAY_INPUT_HPP

#include <algorithm>
#include <limits>
#include <optional>

#include "common.hpp"

namespace kousa {

using Hit = KousaHit;
using HitD = KousaHitD;

namespace detail {

// {x, y, z} or one of the host's vectors, rounded to S.
template <class S> struct Triple {
  template <class X, class Y, class Z>
  Triple(X x, Y y, Z z) : at{static_cast<S>(x), static_cast<S>(y), static_cast<S>(z)} {}
  template <class V, class = decltype(detail::get(lvalue<V>(), 0))> Triple(const V &v) {
    require_coordinates<3>(v);
    for (int axis = 0; axis < 3; ++axis) at[axis] = static_cast<S>(detail::get(v, axis));
  }
  S at[3];
};

template <class Range> using IfRowsOfNine = std::enable_if_t<fixed_length<Element<const Range>>() == 9, int>;

template <class S> using CRay = std::conditional_t<std::is_same_v<S, float>, KousaRay, KousaRayD>;
template <class S>
using CTriangles = std::conditional_t<std::is_same_v<S, float>, KousaTriangles, KousaTrianglesD>;

}  // namespace detail

// The C ray, with defaults: both sides, t in [0, infinity], nothing skipped. Each option returns a copy:
// Ray(origin, direction).cull_back().skipping(hit.id).
template <class S> struct BasicRay : detail::CRay<S> {
  // A ray that misses everything.
  BasicRay() : detail::CRay<S>{} {}
  BasicRay(detail::Triple<S> from, detail::Triple<S> along, S least = 0,
           S most = std::numeric_limits<S>::infinity())
      : detail::CRay<S>{{from.at[0], from.at[1], from.at[2]},
                        least,
                        {along.at[0], along.at[1], along.at[2]},
                        most,
                        0,
                        0,
                        {0, 0}} {}

  // The segment between two points, with no rounded direction: t = 1 is `to` itself.
  static BasicRay to_point(detail::Triple<S> from, detail::Triple<S> to, S least = 0, S most = 1) {
    return BasicRay(from, to, least, most).with(KOUSA_TO_POINT);
  }

  [[nodiscard]] BasicRay open_ends() const { return with(KOUSA_OPEN_ENDS); }
  [[nodiscard]] BasicRay cull_back() const { return with(KOUSA_CULL_BACK); }
  [[nodiscard]] BasicRay cull_front() const { return with(KOUSA_CULL_FRONT); }
  [[nodiscard]] BasicRay cross_once() const { return with(KOUSA_CROSS_ONCE); }

  // Adds an id to those that are skipped. Throws at the third.
  [[nodiscard]] BasicRay skipping(uint32_t id) const {
    if (this->skip_count >= 2) throw Error(KOUSA_INVALID_ARGUMENT, "a ray can skip at most two ids");
    BasicRay ray = *this;
    ray.skip_ids[ray.skip_count++] = id;
    return ray;
  }

  // Replaces the ids that are skipped, with at most two.
  [[nodiscard]] BasicRay skipping_only(std::initializer_list<uint32_t> ids) const {
    BasicRay ray = *this;
    ray.skip_count = 0;
    for (uint32_t id : ids) ray = ray.skipping(id);
    return ray;
  }

 private:
  BasicRay with(uint32_t flag) const {
    BasicRay ray = *this;
    ray.flags |= flag;
    return ray;
  }
};

using Ray = BasicRay<float>;
using RayD = BasicRay<double>;

// The input of a mesh or of packets. It views its ranges, so it must not outlive them.
template <class S> class BasicTriangles {
 public:
  using Vertices = Coordinates<S, 3, false>;

  // Vertices taken three at a time.
  explicit BasicTriangles(Vertices vertices)
      : vertices_(std::move(vertices)), count_(detail::groups(vertices_.size(), 3, "vertices")) {}
  template <class Range, detail::IfRowsOfNine<Range> = 0> explicit BasicTriangles(const Range &) {
    static_assert(
        sizeof(Range) == 0,
        "a row of nine numbers may be a triangle or a vertex: pass a Span of the numbers, or indices");
  }

  // Three indices a triangle. The ids are one a triangle, or none for 0, 1, 2, ...
  BasicTriangles(Vertices vertices, Faces indices, Indices ids = {})
      : vertices_(std::move(vertices)),
        indices_(std::move(indices)),
        count_(detail::groups(indices_.size(), 3, "indices")) {
    set_ids(std::move(ids));
  }

  BasicTriangles &set_ids(Indices ids) {
    if (ids.size() != 0 && ids.size() != count_)
      throw Error(KOUSA_INVALID_ARGUMENT, std::to_string(ids.size()) + " ids, but there are " +
                                              std::to_string(count_) + " triangles");
    ids_ = std::move(ids);
    return *this;
  }

  size_t size() const noexcept { return count_; }

  detail::CTriangles<S> get() const noexcept {
    return {vertices_.data(), vertices_.size(), vertices_.stride(),
            indices_.data(),  count_,           ids_.size() ? ids_.data() : nullptr};
  }

 private:
  Vertices vertices_;
  Faces indices_;
  Indices ids_;
  size_t count_;
};

using Triangles = BasicTriangles<float>;
using TrianglesD = BasicTriangles<double>;

namespace detail {

// `query(hits, capacity)` returns how many there are. Most rays need one call.
template <class H, class Query> std::vector<H> all_hits(Query query) {
  H few[16];
  const size_t count = query(few, std::size(few));
  if (count <= std::size(few)) return std::vector<H>(few, few + count);
  std::vector<H> hits(count);
  hits.resize((std::min)(count, query(hits.data(), count)));
  return hits;
}

// A contiguous range of C rays, or of classes that add only methods to them, with room for the answers.
template <class CRay, class Rays> Span<const CRay> batch(const Rays &rays, size_t room) {
  using Given = Element<const Rays>;
  if constexpr (std::is_base_of_v<CRay, Given>) {
    static_assert(sizeof(Given) == sizeof(CRay), "the rays must have no fields of their own");
  } else if constexpr (std::is_same_v<CRay, KousaSceneRay>) {
    static_assert(
        sizeof(Given) == 0,
        "a scene takes a range of kousa::SceneRay: keep your rays in a std::vector<kousa::SceneRay>, "
        "to which each Ray converts");
  } else {
    static_assert(sizeof(Given) == 0, "a mesh takes a range of kousa::Ray or of kousa::RayD");
  }
  const auto all = items(rays);
  if (room < all.size()) refuse(std::to_string(all.size()) + " rays, but room for " + std::to_string(room));
  return {static_cast<const CRay *>(all.data()), all.size()};
}

// Room for verdicts: a contiguous range of bools, or of bytes, which are set to 0 or 1.
struct Verdicts : Span<bool> {
  template <class Byte> Verdicts(Byte *bytes, size_t count) : Span(reinterpret_cast<bool *>(bytes), count) {
    static_assert(std::is_integral_v<Byte> && sizeof(Byte) == sizeof(bool),
                  "verdicts must be bools or bytes");
  }
  template <class Range, class Byte = Pointee<Range>>
  Verdicts(Range &&range) : Verdicts(Span<Byte>(range).data(), Span<Byte>(range).size()) {}
  template <class Allocator> Verdicts(std::vector<bool, Allocator> &) {
    static_assert(sizeof(Allocator) == 0, "a std::vector<bool> holds bits: pass a std::vector<uint8_t>");
  }
  Verdicts() = default;
};

template <class H> constexpr H missed() { return {0, 0, 0, KOUSA_NO_ID, {0, 0, 0}, 0}; }

}  // namespace detail
}  // namespace kousa

#endif
