// One file's triangles, and the faults among them.
#pragma once

#include <cstdio>
#include <optional>

#include "../support/support.h"
#include "seams.hpp"

using Pair = std::pair<uint32_t, uint32_t>;

// In doubles, since rounding to floats could make or hide a crossing.
inline kousa::Mesh mesh_of(const std::vector<Corners> &triangles) {
  static_assert(sizeof(Corners) == 3 * sizeof(Point));
  const kousa::Span corners(reinterpret_cast<const Point *>(triangles.data()), 3 * triangles.size());
  return kousa::Mesh(kousa::TrianglesD(corners), kousa::Build().on_threads());
}

struct Part {
  std::vector<Corners> triangles;  // in the file's order, and in the scene's space
  kousa::Mesh mesh;
  kousa::Bounds box;
};

inline std::vector<Corners> place(const SupportMesh *meshes, kousa::Span<const SupportInstance> instances) {
  size_t count = 0;
  for (const SupportInstance &instance : instances) count += meshes[instance.mesh].triangle_count;
  if (count > 200'000'000) throw std::runtime_error("the instances make over 200 million triangles");
  std::vector<Corners> triangles;
  triangles.reserve(count);
  for (const SupportInstance &instance : instances) {
    const SupportMesh &mesh = meshes[instance.mesh];
    const Transform transform = Transform::from_columns(instance.transform);
    const auto corner = [&](size_t index) {
      const double *p = mesh.positions + 3 * index;
      const auto [x, y, z] = transform.point({p[0], p[1], p[2]});
      return Point{x, y, z};
    };
    // A mirror keeps the outside outside.
    const int second = transform.mirrors() ? 2 : 1;
    for (const uint32_t *k = mesh.indices; k != mesh.indices + 3 * mesh.triangle_count; k += 3)
      triangles.push_back({corner(k[0]), corner(k[second]), corner(k[3 - second])});
  }
  return triangles;
}

// If there is none, the cause has been printed.
inline std::optional<Part> load_part(const char *path) {
  struct Loaded {
    std::vector<Corners> triangles;
    std::exception_ptr error;
  } loaded;
  const auto receive = [](const SupportMesh *meshes, size_t, const SupportInstance *instances, size_t count,
                          void *user) noexcept {
    auto &[triangles, error] = *static_cast<Loaded *>(user);
    try {
      triangles = place(meshes, {instances, count});
    } catch (...) {
      error = std::current_exception();
    }
  };
  if (!support_load_model(path, receive, &loaded)) return std::nullopt;
  try {
    if (loaded.error) std::rethrow_exception(loaded.error);
    kousa::Mesh mesh = mesh_of(loaded.triangles);
    const auto box = mesh.bounds();
    if (!box) throw std::runtime_error("no triangle has an area");
    return Part{std::move(loaded.triangles), std::move(mesh), *box};
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s: %s\n", path, error.what());
    return std::nullopt;
  }
}

inline std::vector<uint32_t> triangles_without_area(const Part &part) {
  std::vector<uint32_t> flat;
  for (uint32_t id = 0; id < part.triangles.size(); ++id)
    if (!has_area(part.triangles[id])) flat.push_back(id);
  return flat;
}

// In order, without the pairs that meet only along the triangles in `flat`.
inline std::vector<Pair> crossing_pairs(const Part &part, const std::vector<uint32_t> &flat) {
  std::vector<Pair> pairs;
  kousa::for_each_self_pair(part.mesh, [&](uint32_t a, uint32_t b) { pairs.emplace_back(a, b); });
  if (!flat.empty() && !pairs.empty()) {
    // The triangles of these pairs are tested again, split at the seams.
    std::vector<bool> paired(part.triangles.size());
    for (const auto &[a, b] : pairs) paired[a] = paired[b] = true;
    const Seams seams(part.triangles, flat);
    std::vector<Corners> pieces;
    std::vector<uint32_t> owners;
    for (uint32_t id = 0; id < part.triangles.size(); ++id) {
      if (paired[id]) seams.split(part.triangles[id], pieces);
      owners.resize(pieces.size(), id);
    }
    pairs.clear();
    kousa::for_each_self_pair(mesh_of(pieces), [&](uint32_t a, uint32_t b) {
      if (owners[a] != owners[b]) pairs.emplace_back(owners[a], owners[b]);
    });
  }
  std::sort(pairs.begin(), pairs.end());
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}
