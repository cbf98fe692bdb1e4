// Kousa, as a host calls it: through the shared library.
#ifndef KOUSA_BENCH_OURS_HPP
#define KOUSA_BENCH_OURS_HPP

#include <array>
#include <cstdlib>
#include <kousa/drop_in.hpp>

#include "scalar.hpp"

template <class Packet> struct alignas(64) Aligned {
  Packet packet;
};

template <class Packet, class Real, class Triangles, auto Pack> struct Packed {
  static constexpr uint32_t WIDTH = sizeof(Packet) / (20 * sizeof(Real));
  explicit Packed(const Scene &scene) : packets(scene.count / WIDTH), flags(scene.front_only ? KOUSA_CULL_BACK : 0) {
    const float *first = scene.corners[0][0];
    const std::vector<Real> positions(first, first + 9 * scene.count);
    const Triangles triangles = {positions.data(), 3 * scene.count, 0, nullptr, scene.count, nullptr};
    if (Pack(&triangles, &packets[0].packet, packets.size()) != KOUSA_OK) std::abort();
  }
  const Packet *first(const Job &job) const { return &packets[job.first / WIDTH].packet; }
  std::vector<Aligned<Packet>> packets;
  uint32_t flags;
};

using Packed8 = Packed<KousaPacket8, float, KousaTriangles, kousa_pack8>;
using Packed4 = Packed<KousaPacket4, float, KousaTriangles, kousa_pack4>;
using Packed4D = Packed<KousaPacket4D, double, KousaTrianglesD, kousa_pack4d>;

template <class Base, class Ray, class Hit, auto Intersect> struct Sweep : Base {
  using Base::Base;
  bool nearest(const Job &job) const {
    const Ray ray = ray_of<Ray>(job, this->flags);
    Hit hit;
    return Intersect(this->first(job), job.count / Base::WIDTH, &ray, &hit);
  }
};

struct Portable : Packed8 {
  explicit Portable(const Scene &scene) : Packed8(scene), call(scene.portable) {}
  bool nearest(const Job &job) const {
    const KousaRay ray = ray_of<KousaRay>(job, flags);
    KousaHit hit;
    return call(first(job), job.count / WIDTH, &ray, &hit);
  }
  decltype(Scene::portable) call;
};

struct PacketLoop : Packed8 {
  using Packed8::Packed8;
  bool nearest(const Job &job) const {
    KousaRay ray = ray_of<KousaRay>(job, flags);
    KousaHit hit;
    for (const KousaPacket8 *packet = first(job), *end = packet + job.count / WIDTH; packet != end; ++packet)
      if (intersect_packet(packet, &ray, &hit)) ray.t_max = hit.t;
    return ray.t_max < INFINITY;
  }
};

struct DropIn {
  Vec vtx[3];
  DropIn(Vec a, Vec b, Vec c) : vtx{a, b, c} {}
  bool test(Vec *is, const Vec *r, double dist) const { return kousa::intersect(is, vtx, r, dist); }
};

struct DropInEx {
  Vec vtx[4];
  DropInEx(Vec a, Vec b, Vec c) : vtx{a, b, c, {}} { kousa::precompute(vtx); }
  bool test(Vec *is, const Vec *r, double dist) const { return kousa::intersect_ex(is, vtx, r, dist); }
};

// One batch of everything, and one for each eight triangles.
struct Batches {
  explicit Batches(const Scene &scene) {
    std::vector<std::array<Vec, 3>> triangles;
    for (size_t i = 0; i < scene.count; ++i)
      triangles.push_back({vec(scene.corners[i][0]), vec(scene.corners[i][1]), vec(scene.corners[i][2])});
    whole = kousa::Batch(triangles.data(), scene.count);
    for (size_t i = 0; i < scene.count; i += 8) leaves.emplace_back(&triangles[i], 8);
  }
  bool nearest(const Job &job) const {
    const Vec r[2] = {vec(job.origin), vec(job.direction)};
    Vec is[2] = {};
    const bool found = (job.count == 8 ? leaves[job.first / 8] : whole).intersect(is, r, INFINITY);
    keep(is);
    return found;
  }
  kousa::Batch whole;
  std::vector<kousa::Batch> leaves;
};

#endif
