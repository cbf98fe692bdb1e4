// Part of kousa.hpp: rays against packets and meshes. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_RAYS_HPP
#define KOUSA_CPP_RAYS_HPP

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

template <class S, class H, size_t Lanes, auto Pack, auto Nearest, auto Any, auto All> struct PacketCalls {
  using Triangles = BasicTriangles<S>;
  using Ray = CRay<S>;
  using Hit = H;
  static constexpr size_t lanes = Lanes;
  static constexpr auto pack = Pack;
  static constexpr auto nearest = Nearest;
  static constexpr auto any = Any;
  static constexpr auto all = All;
};

template <class Packet> struct Calls {};
template <>
struct Calls<KousaPacket8>
    : PacketCalls<float, Hit, 8, kousa_pack8, kousa_intersect8, kousa_occluded8, kousa_intersect_all8> {};
template <>
struct Calls<KousaPacket4>
    : PacketCalls<float, Hit, 4, kousa_pack4, kousa_intersect4, kousa_occluded4, kousa_intersect_all4> {};
template <>
struct Calls<KousaPacket4D>
    : PacketCalls<double, HitD, 4, kousa_pack4d, kousa_intersect4d, kousa_occluded4d, kousa_intersect_all4d> {
};

// `query(hits, capacity)` returns how many there are. Most rays need one call.
template <class H, class Query> std::vector<H> all_hits(Query query) {
  H few[16];
  const size_t count = query(few, std::size(few));
  if (count <= std::size(few)) return std::vector<H>(few, few + count);
  std::vector<H> hits(count);
  query(hits.data(), count);
  return hits;
}

}  // namespace detail

// Packets in input order. Packet is KousaPacket8, KousaPacket4 or KousaPacket4D.
template <class Packet = KousaPacket8>
std::vector<Packet> pack(const typename detail::Calls<Packet>::Triangles &triangles) {
  using Calls = detail::Calls<Packet>;
  std::vector<Packet> packets((triangles.size() + Calls::lanes - 1) / Calls::lanes);
  const auto input = triangles.get();
  check(Calls::pack(&input, packets.data(), packets.size()));
  return packets;
}

// The nearest hit in one packet: the call for a leaf of your own tree.
inline std::optional<Hit> intersect(const KousaPacket8 &packet, const KousaRay &ray) noexcept {
  Hit hit;
  return intersect_packet(&packet, &ray, &hit) ? std::optional(hit) : std::nullopt;
}

// The nearest hit in a contiguous range of packets.
template <class Packets, class Calls = detail::Calls<detail::Element<const Packets>>>
std::optional<typename Calls::Hit> intersect(const Packets &packets, const typename Calls::Ray &ray) {
  typename Calls::Hit hit;
  return Calls::nearest(std::data(packets), std::size(packets), &ray, &hit) ? std::optional(hit)
                                                                            : std::nullopt;
}

template <class Packets, class Calls = detail::Calls<detail::Element<const Packets>>>
bool occluded(const Packets &packets, const typename Calls::Ray &ray) {
  return Calls::any(std::data(packets), std::size(packets), &ray);
}

// Every hit, nearest first.
template <class Packets, class Calls = detail::Calls<detail::Element<const Packets>>>
std::vector<typename Calls::Hit> intersect_all(const Packets &packets, const typename Calls::Ray &ray) {
  return detail::all_hits<typename Calls::Hit>([&](auto *hits, size_t capacity) {
    return Calls::all(std::data(packets), std::size(packets), &ray, hits, capacity);
  });
}

// Owns a mesh and its tree. Move-only. One that is empty, or was moved from, is never hit.
class Mesh {
 public:
  Mesh() = default;
  explicit Mesh(const Triangles &triangles) {
    const KousaTriangles input = triangles.get();
    KousaMesh *mesh = nullptr;
    check(kousa_mesh_new(&input, &mesh));
    mesh_.reset(mesh);
  }
  template <class Range, detail::IfRowsOfNine<Range> = 0>
  explicit Mesh(const Range &range) : Mesh(Triangles(range)) {}
  explicit Mesh(Triangles::Vertices vertices) : Mesh(Triangles(std::move(vertices))) {}
  Mesh(Triangles::Vertices vertices, Faces indices, Indices ids = {})
      : Mesh(Triangles(std::move(vertices), std::move(indices), std::move(ids))) {}

  std::optional<Hit> intersect(const KousaRay &ray) const noexcept {
    Hit hit;
    return kousa_mesh_intersect(get(), &ray, &hit) ? std::optional(hit) : std::nullopt;
  }

  bool occluded(const KousaRay &ray) const noexcept { return kousa_mesh_occluded(get(), &ray); }

  // Every hit, nearest first.
  std::vector<Hit> intersect_all(const KousaRay &ray) const {
    return detail::all_hits<Hit>([&](Hit *hits, size_t capacity) {
      return intersect_all(ray, {hits, capacity});
    });
  }

  // Returns how many hits there are, and writes the nearest that fit. It does not allocate.
  size_t intersect_all(const KousaRay &ray, Span<Hit> hits) const noexcept {
    return kousa_mesh_intersect_all(get(), &ray, hits.data(), hits.size());
  }

  size_t count_hits(const KousaRay &ray) const noexcept {
    return kousa_mesh_intersect_all(get(), &ray, nullptr, 0);
  }

  // The nearest hit for which `accept(const Hit &)` is true. It sees candidates in any order. If it
  // throws, it is not called again, and the exception comes out here.
  template <class Accept> std::optional<Hit> intersect_if(const KousaRay &ray, Accept &&accept) const {
    detail::Callback callback(accept);
    const auto relay = [](const Hit *candidate, void *user) noexcept {
      // After a throw, accepting everything ends the search soonest.
      return static_cast<decltype(callback) *>(user)->call(true, *candidate);
    };
    Hit hit;
    const bool found = kousa_mesh_intersect_if(get(), &ray, relay, &callback, &hit);
    callback.rethrow();
    return found ? std::optional(hit) : std::nullopt;
  }

  // For a contiguous range of Ray or KousaRay, writes one entry a ray, with id KOUSA_NO_ID for a miss.
  // Returns the number of hits.
  template <class Rays> size_t intersect_many(const Rays &rays, Span<Hit> hits) const {
    static_assert(sizeof(*std::data(rays)) == sizeof(KousaRay), "the rays must have no fields of their own");
    if (hits.size() < std::size(rays))
      throw Error(KOUSA_INVALID_ARGUMENT, std::to_string(std::size(rays)) + " rays, but room for " +
                                              std::to_string(hits.size()) + " hits");
    if (mesh_) return kousa_mesh_intersect_many(get(), std::data(rays), std::size(rays), hits.data());
    std::fill_n(hits.begin(), std::size(rays), Hit{0, 0, 0, KOUSA_NO_ID, {0, 0, 0}, 0});
    return 0;
  }

  size_t bytes() const noexcept { return kousa_mesh_bytes(get()); }
  const KousaMesh *get() const noexcept { return mesh_.get(); }

 private:
  detail::Owner<KousaMesh, kousa_mesh_free> mesh_;
};

}  // namespace kousa

#endif
