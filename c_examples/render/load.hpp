// A scene from a file.
#pragma once

#include <optional>

#include "../support/support.h"
#include "scene.hpp"

// Calls `use` with points whose hull holds the scene: its vertices or, if those are too many, the corners of
// each model's box.
template <class Use>
void for_each_outer_point(const std::vector<std::vector<vector3>> &models, const Scene &scene, Use use) {
  const bool by_boxes = scene.triangle_count() > 10'000'000;
  std::vector<Box> boxes(models.size());
  for (size_t i = 0; i < models.size(); ++i)
    for (vector3 p : models[i]) boxes[i].add(p);
  for (const Object &object : scene.objects) {
    const auto [low, high] = boxes[object.model];
    if (by_boxes) {
      for (int k = 0; k < 8; ++k)
        use(object.transform.point({(k & 1 ? high : low).x, (k & 2 ? high : low).y, (k & 4 ? high : low).z}));
    } else {
      for (const Triangle &triangle : scene.models[object.model].triangles)
        for (uint32_t corner : triangle) use(object.transform.point(models[object.model][corner]));
    }
  }
}

// Scales the objects, stands them on the floor, and backs the camera away until all are in a picture
// `aspect` times as wide as high.
inline void fit(Scene &scene, const std::vector<std::vector<vector3>> &points, real aspect) {
  Box box;
  for_each_outer_point(points, scene, [&](vector3 p) { box.add(p); });
  const real size = length(box.high - box.low), scale = size > 0 ? 10 / size : 1;
  // A little above the floor, so that a flat mesh doesn't merge with it.
  const vector3 foot = {box.middle().x, box.low.y, box.middle().z}, lift = {0, 0.01, 0};
  for (Object &object : scene.objects) {
    const auto [x, y, z, origin] = object.transform;
    object.transform = {x * scale, y * scale, z * scale, (origin - foot) * scale + lift};
  }

  const Camera &view = scene.camera;
  const vector3 centre = (box.middle() - foot) * scale + lift;
  const real slope = 0.92 * Camera::HALF_HEIGHT;
  real distance = 1;
  for_each_outer_point(points, scene, [&](vector3 point) {
    const vector3 p = point - centre;
    const real aside = std::max(std::abs(dot(p, view.right)) / aspect, std::abs(dot(p, view.up)));
    distance = std::max(distance, aside / slope - dot(p, view.ahead));
  });
  scene.camera = Camera(centre - view.ahead * distance, centre);
}

// If there is none, the cause has been printed.
inline std::optional<Scene> load_scene(const char *path, real aspect) {
  struct Loaded {
    Scene scene;
    std::vector<std::vector<vector3>> points;
  } loaded;
  const auto receive = [](const SupportMesh *meshes, size_t mesh_count, const SupportInstance *instances,
                          size_t instance_count, void *user) noexcept {
    auto &[scene, points] = *static_cast<Loaded *>(user);
    for (const SupportMesh *mesh = meshes; mesh != meshes + mesh_count; ++mesh) {
      points.emplace_back(), scene.models.emplace_back();
      for (const double *p = mesh->positions; p != mesh->positions + 3 * mesh->vertex_count; p += 3)
        points.back().push_back({p[0], p[1], p[2]});
      for (const uint32_t *k = mesh->indices; k != mesh->indices + 3 * mesh->triangle_count; k += 3)
        scene.models.back().triangles.push_back({k[0], k[1], k[2]});
    }
    for (const SupportInstance *instance = instances; instance != instances + instance_count; ++instance) {
      const float *c = meshes[instance->mesh].colour;
      const vector3 colour = c ? vector3{c[0], c[1], c[2]} * 0.8 : vector3{0.72, 0.33, 0.16};
      scene.objects.push_back({instance->mesh, Transform::from_columns(instance->transform), {colour, {}}});
    }
  };
  if (!support_load_model(path, receive, &loaded)) return std::nullopt;

  auto &[scene, points] = loaded;
  // Each model is centred and scaled while it is in doubles, so that a survey keeps its detail as floats.
  std::vector<Transform> back;
  for (size_t i = 0; i < points.size(); ++i) {
    Box box;
    for (vector3 p : points[i]) box.add(p);
    const real size = std::exp2(std::round(std::log2(std::max(length(box.high - box.low), 1e-100))));
    back.push_back({{size, 0, 0}, {0, size, 0}, {0, 0, size}, box.middle()});
    for (vector3 &p : points[i]) scene.models[i].add_vertex(p = (p - box.middle()) * (1 / size));
  }
  for (Object &object : scene.objects) {
    const Transform &t = object.transform, &b = back[object.model];
    object.transform = {t.x * b.x.x, t.y * b.y.y, t.z * b.z.z, t.point(b.origin)};
  }
  fit(scene, points, aspect);
  return std::move(scene);
}
