// Part of kousa.hpp: rays against packets. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_PACKETS_HPP
#define KOUSA_CPP_PACKETS_HPP

#include "ray_input.hpp"

namespace kousa {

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

}  // namespace kousa

#endif
