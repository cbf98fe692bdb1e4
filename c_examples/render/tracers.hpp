// Three ways to trace lines. The first two share the host's boxes, see front faces only, and take the lines
// one at a time. Each answers `nearest` and `blocked` for a whole batch.
#pragma once

#include <kousa/kousa.hpp>

#include "../drop_in/own_routines.hpp"
#include "groups.hpp"

using Lines = std::vector<Line>;
inline constexpr size_t BATCH = 256;  // the most lines in one
using Nearest = std::array<std::optional<Found>, BATCH>;
using Blocked = std::array<bool, BATCH>;

// The classic scalar routine, inlined.
class ClassicTracer {
 public:
  explicit ClassicTracer(const Groups &groups) : groups_(groups) {
    for (const WorldTriangle &triangle : groups.triangles()) {
      records_.push_back({triangle.corner(0), triangle.corner(1), triangle.corner(2), {}});
      precompute(records_.back().data());
    }
  }

  void nearest(const Lines &lines, Nearest &found) const {
    for (size_t i = 0; i < lines.size(); ++i) found[i] = search<false>(lines[i]);
  }
  void blocked(const Lines &lines, Blocked &blocked) const {
    for (size_t i = 0; i < lines.size(); ++i) blocked[i] = search<true>(lines[i]).has_value();
  }

  uint32_t group = Groups::SMALLEST;  // the most triangles under one box

 private:
  template <bool Any> std::optional<Found> search(Line line) const {
    const ray r = {line.origin, line.direction};
    intersection nearest = {};
    uint32_t place = KOUSA_NO_ID;
    groups_.visit(line, group, [&](uint32_t begin, uint32_t end) {
      for (uint32_t i = begin; i < end; ++i) {
        if (i == line.leaving.id || !intersect_ex(nearest, records_[i].data(), r, line.reach)) continue;
        place = i;
        line.reach = nearest[1].x;
        if (Any) return true;
      }
      return false;
    });
    if (place == KOUSA_NO_ID) return std::nullopt;
    return groups_.found(place, nearest[1].y, nearest[1].z);
  }

  const Groups &groups_;
  std::vector<std::array<vector3, 4>> records_;
};

inline kousa::Ray to_ray(const Line &line) {
  return {line.origin, line.direction, 0, static_cast<float>(line.reach)};
}

// The same groups as packets: one call replaces the loop over a group's triangles.
class PacketTracer {
 public:
  explicit PacketTracer(const Groups &groups) : groups_(groups) {
    std::vector<float> corners;
    for (const WorldTriangle &triangle : groups.triangles())
      for (const auto &corner : triangle.corners) corners.insert(corners.end(), corner, corner + 3);
    packets_ = kousa::pack(kousa::Triangles(corners));
  }

  void nearest(const Lines &lines, Nearest &found) const {
    for (size_t i = 0; i < lines.size(); ++i) {
      Line line = lines[i];
      kousa::Ray query = to_query(line);
      std::optional<kousa::Hit> nearest;
      groups_.visit(line, group, [&](uint32_t begin, uint32_t end) {
        if (const auto hit = kousa::intersect(packets(begin, end), query)) {
          nearest = hit;
          line.reach = query.t_max = hit->t;
        }
        return false;
      });
      found[i] = nearest ? std::optional(groups_.found(nearest->id, nearest->u, nearest->v)) : std::nullopt;
    }
  }

  void blocked(const Lines &lines, Blocked &blocked) const {
    for (size_t i = 0; i < lines.size(); ++i) {
      const kousa::Ray query = to_query(lines[i]);
      blocked[i] = groups_.visit(lines[i], group, [&](uint32_t begin, uint32_t end) {
        return kousa::occluded(packets(begin, end), query);
      });
    }
  }

  uint32_t group = 8;  // the most triangles under one box

 private:
  // No triangle has the id KOUSA_NO_ID, so skipping that skips nothing.
  static kousa::Ray to_query(const Line &line) { return to_ray(line).cull_back().skipping(line.leaving.id); }

  kousa::Span<const KousaPacket8> packets(size_t begin, size_t end) const {
    return {packets_.data() + begin / 8, (end - begin + 7) / 8};
  }

  const Groups &groups_;
  std::vector<KousaPacket8> packets_;
};

// Kousa's own BVHs: a mesh for each model, an instance for each object, and a batch in one call. It sees
// both sides.
class SceneTracer {
 public:
  SceneTracer(const Scene &scene, unsigned threads) {
    const kousa::Build build = kousa::Build().on_threads(threads);
    std::vector<kousa::Mesh> meshes;
    for (const Model &model : scene.models)
      meshes.push_back(kousa::Mesh({model.vertices, &Vertex::position}, model.triangles, build));
    std::vector<kousa::Instance> instances;
    for (const Object &object : scene.objects)
      instances.emplace_back(meshes[object.model], object.transform.columns());
    scene_ = kousa::Scene(instances, build);
  }

  void nearest(const Lines &lines, Nearest &found) const {
    kousa::SceneHit hits[BATCH];
    scene_.intersect_many(to_rays(lines), hits);
    for (size_t i = 0; i < lines.size(); ++i) {
      const auto &[hit, instance] = hits[i];
      found[i].reset();
      if (instance != KOUSA_NO_ID) found[i] = {instance, hit.id, hit.u, hit.v, {instance, hit.id}};
    }
  }

  void blocked(const Lines &lines, Blocked &blocked) const { scene_.occluded_many(to_rays(lines), blocked); }

  // Whether back faces make up a hundredth of what the camera sees.
  bool shows_back_faces(const Camera &camera) const {
    int hits = 0, backs = 0;
    for (int row = -50; row <= 50; ++row) {
      for (int column = -90; column <= 90; ++column) {
        const auto found = scene_.intersect({camera.eye, camera.through(column / 50.0, row / 50.0)});
        hits += found.has_value();
        backs += found && !(found->hit.flags & KOUSA_HIT_FRONT);
      }
    }
    return 100 * backs > hits;
  }

 private:
  static std::vector<kousa::SceneRay> to_rays(const Lines &lines) {
    std::vector<kousa::SceneRay> rays;
    rays.reserve(lines.size());
    for (const Line &line : lines) {
      rays.emplace_back(to_ray(line));
      if (line.leaving.id != KOUSA_NO_ID)
        rays.back() = rays.back().skipping(line.leaving.instance, line.leaving.id);
    }
    return rays;
  }

  kousa::Scene scene_;
};
