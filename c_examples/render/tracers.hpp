// Three ways to trace a line. The first two share the host's boxes, and see front faces only.
#pragma once

#include <kousa/kousa.hpp>

#include "../drop_in/own_routines.hpp"
#include "groups.hpp"

struct Found {
  uint32_t triangle;
  real t, u, v;
};

// The classic scalar routine, inlined.
class ClassicTracer {
 public:
  ClassicTracer(const Scene &scene, const Groups &groups) : groups_(groups) {
    for (uint32_t triangle : groups.order()) {
      const auto [a, b, c] = scene.corners(scene.triangles[triangle]);
      records_.push_back({a, b, c, {}});
      precompute(records_.back().data());
    }
  }

  std::optional<Found> nearest(Line line) const { return search<false>(line); }
  bool blocked(const Line &line) const { return search<true>(line).has_value(); }

 private:
  template <bool Any> std::optional<Found> search(Line line) const {
    const ray r = {line.origin, line.direction};
    std::optional<Found> found;
    groups_.visit(line, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        intersection is;
        if (!intersect_ex(is, records_[i].data(), r, line.reach) || groups_.order()[i] == line.leaving)
          continue;
        found = {groups_.order()[i], is[1].x, is[1].y, is[1].z};
        line.reach = found->t;
        if (Any) return true;
      }
      return false;
    });
    return found;
  }

  const Groups &groups_;
  std::vector<std::array<vector3, 4>> records_;
};

inline kousa::Ray to_ray(const Line &line) {
  const kousa::Ray whole(line.origin, line.direction, 0, static_cast<float>(line.reach));
  return line.leaving == KOUSA_NO_ID ? whole : whole.skipping(line.leaving);
}

inline std::optional<Found> to_found(const std::optional<kousa::Hit> &hit) {
  if (!hit) return std::nullopt;
  return Found{hit->id, hit->t, hit->u, hit->v};
}

// The same groups as packets: one call replaces the loop over a group's triangles.
class PacketTracer {
 public:
  PacketTracer(const Scene &scene, const Groups &groups) : groups_(groups) {
    std::vector<Triangle> sorted;
    for (uint32_t triangle : groups.order()) sorted.push_back(scene.triangles[triangle]);
    packets_ = kousa::pack({{scene.vertices, &Vertex::position}, sorted, groups.order()});
  }

  std::optional<Found> nearest(Line line) const {
    kousa::Ray query = to_ray(line).cull_back();
    std::optional<kousa::Hit> nearest;
    groups_.visit(line, [&](size_t begin, size_t end) {
      if (const auto hit = kousa::intersect(group(begin, end), query)) {
        nearest = hit;
        line.reach = query.t_max = hit->t;
      }
      return false;
    });
    return to_found(nearest);
  }

  bool blocked(const Line &line) const {
    const kousa::Ray query = to_ray(line).cull_back();
    return groups_.visit(line,
                         [&](size_t begin, size_t end) { return kousa::occluded(group(begin, end), query); });
  }

 private:
  kousa::Span<const KousaPacket8> group(size_t begin, size_t end) const {
    return {packets_.data() + begin / 8, (end - begin + 7) / 8};
  }

  const Groups &groups_;
  std::vector<KousaPacket8> packets_;
};

// Kousa's own tree, which needs no boxes from the host. It sees both sides.
class MeshTracer {
 public:
  explicit MeshTracer(const Scene &scene) : mesh_({scene.vertices, &Vertex::position}, scene.triangles) {}

  std::optional<Found> nearest(const Line &line) const { return to_found(mesh_.intersect(to_ray(line))); }
  bool blocked(const Line &line) const { return mesh_.occluded(to_ray(line)); }

  // Whether back faces make up a hundredth of what the camera sees.
  bool shows_back_faces(const Camera &camera) const {
    int hits = 0, backs = 0;
    for (int row = -50; row <= 50; ++row) {
      for (int column = -90; column <= 90; ++column) {
        const auto hit = mesh_.intersect(kousa::Ray(camera.eye, camera.through(column / 50.0, row / 50.0)));
        hits += hit.has_value();
        backs += hit && !(hit->flags & KOUSA_HIT_FRONT);
      }
    }
    return 100 * backs > hits;
  }

 private:
  kousa::Mesh mesh_;
};
