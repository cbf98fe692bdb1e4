/* As calls.h, for meshes, scenes and boxes. */
#ifndef KOUSA_TESTS_MESH_CALLS_H
#define KOUSA_TESTS_MESH_CALLS_H

#include "calls.h"

static const KousaBuild *build(void) {
  const KousaBuild options = {a.quality, a.build_flags, NULL, NULL};
  return INPUT(BUILD, options, 8);
}

/* Rays of each precision meet the mesh of the other, unless `choice` is 0. */
static const KousaMesh *mesh_f(void) { return a.null & OBJECT ? NULL : a.choice ? made_mesh_d : made_mesh; }
static const KousaMesh *mesh_d(void) { return a.null & OBJECT ? NULL : a.choice ? made_mesh : made_mesh_d; }

static size_t made_and_freed(KousaStatus status, KousaMesh **handle) {
  if (status == KOUSA_OK) kousa_mesh_free(*handle);
  return status;
}
static size_t mesh_new(void) {
  KousaMesh **handle = OUTPUT_OF(KousaMesh *, 8);
  return made_and_freed(kousa_mesh_new(triangles_f(), handle), handle);
}
static size_t mesh_new_with(void) {
  KousaMesh **handle = OUTPUT_OF(KousaMesh *, 8);
  return made_and_freed(kousa_mesh_new_with(triangles_f(), build(), handle), handle);
}
static size_t mesh_new_d(void) {
  KousaMesh **handle = OUTPUT_OF(KousaMesh *, 8);
  return made_and_freed(kousa_mesh_new_d(triangles_d(), build(), handle), handle);
}

/* The mesh starts as two triangles at z = 2, in the call's precision unless `choice` is 0. A failure must
   leave them there. */
static size_t refit(bool in_doubles) {
  const float floats[] = {0, 0, 2, 1, 0, 2, 1, 1, 2, 0, 1, 2};
  const double doubles[] = {0, 0, 2, 1, 0, 2, 1, 1, 2, 0, 1, 2};
  KousaMesh *mesh = NULL;
  CHECK(KOUSA_OK ==
        (in_doubles == (a.choice != 0)
             ? kousa_mesh_new_d(&(KousaTrianglesD){doubles, 4, 0, VALID.indices, 2, NULL}, NULL, &mesh)
             : kousa_mesh_new(&(KousaTriangles){floats, 4, 0, VALID.indices, 2, NULL}, &mesh)));
  KousaMesh *given = a.null & OUTPUT ? NULL : mesh;
  const KousaStatus status = in_doubles ? kousa_mesh_refit_d(given, triangles_d(), build())
                                        : kousa_mesh_refit(given, triangles_f(), build());
  KousaHitD hit;
  CHECK(kousa_mesh_intersect_d(mesh, &VALID.ray, &hit) && hit.id == (status == KOUSA_OK ? 10 : 0));
  kousa_mesh_free(mesh);
  return status;
}
static size_t mesh_refit(void) { return refit(false); }
static size_t mesh_refit_d(void) { return refit(true); }

static size_t mesh_bytes(void) { return kousa_mesh_bytes(mesh_f()); }
static size_t mesh_bounds(void) {
  double high[3];
  return kousa_mesh_bounds(mesh_f(), doubles_out(3), a.null & OTHER ? NULL : high);
}

/* A batch marks a miss too, and here that counts as no output. */
static size_t batch_of_one(size_t found, bool marks_a_miss) {
  if (marks_a_miss) memset(written, UNTOUCHED, written_bytes);
  if (!a.null && a.count == 1) CHECK(found == !marks_a_miss);
  return found;
}
static bool is_cleared(const bool *flag) { return flag && *(const unsigned char *)flag == 0; }

#define DEFINE_MESH_CALLS(name, suffix, Hit, align)                                                          \
  static bool accept##suffix(const Hit *hit, void *user) { return ++callbacks && hit && !user; }             \
  static size_t mesh_intersect##name(void) {                                                                 \
    return kousa_mesh_intersect##name(mesh##suffix(), ray##suffix(), OUTPUT_OF(Hit, align));                 \
  }                                                                                                          \
  static size_t mesh_occluded##name(void) {                                                                  \
    return kousa_mesh_occluded##name(mesh##suffix(), ray##suffix());                                         \
  }                                                                                                          \
  static size_t mesh_intersect_all##name(void) {                                                             \
    return kousa_mesh_intersect_all##name(mesh##suffix(), ray##suffix(), OUTPUT_OF(Hit, align), a.capacity); \
  }                                                                                                          \
  static size_t mesh_intersect_if##name(void) {                                                              \
    return kousa_mesh_intersect_if##name(mesh##suffix(), ray##suffix(),                                      \
                                         a.null & CALLBACK ? NULL : accept##suffix, NULL,                    \
                                         OUTPUT_OF(Hit, align));                                             \
  }                                                                                                          \
  static size_t mesh_occluded_if##name(void) {                                                               \
    return kousa_mesh_occluded_if##name(mesh##suffix(), ray##suffix(),                                       \
                                        a.null & CALLBACK ? NULL : accept##suffix, NULL);                    \
  }                                                                                                          \
  static size_t mesh_intersect_many##name(void) {                                                            \
    Hit *hits = OUTPUT_OF(Hit, align);                                                                       \
    const size_t found = kousa_mesh_intersect_many##name(mesh##suffix(), ray##suffix(), a.count, hits);      \
    return batch_of_one(found, hits && hits->id == KOUSA_NO_ID);                                             \
  }                                                                                                          \
  static size_t mesh_occluded_many##name(void) {                                                             \
    bool *occluded = OUTPUT_OF(bool, 1);                                                                     \
    const size_t found = kousa_mesh_occluded_many##name(mesh##suffix(), ray##suffix(), a.count, occluded);   \
    return batch_of_one(found, is_cleared(occluded));                                                        \
  }
DEFINE_MESH_CALLS(, _f, KousaHit, 4)
DEFINE_MESH_CALLS(_d, _d, KousaHitD, 8)

static const KousaInstance *instance(void) {
  KousaInstance one = {.mesh = a.null & OTHER ? NULL
                               : a.choice     ? made_mesh
                                              : made_mesh_d,
                       .hidden_from = 2,
                       .flags = a.flags};
  for (int i = 0; i < 16; ++i) one.transform[i] = (float)a.matrix[i];
  return INPUT(OBJECT, one, 8);
}
static size_t scene_new(void) {
  KousaScene **handle = OUTPUT_OF(KousaScene *, 8);
  const KousaStatus status = kousa_scene_new(instance(), a.count, build(), handle);
  if (status == KOUSA_OK) kousa_scene_free(*handle);
  return status;
}

static const KousaScene *scene(void) { return a.null & OBJECT ? NULL : made_scene; }
static const KousaSceneRay *scene_ray(void) {
  const KousaRay *ray = ray_f();
  if (!ray) return NULL;
  const KousaSceneRay whole = {*ray, {0, 0}, a.kinds};
  return INPUT(RAY, whole, 4);
}
static bool accept_in_scene(const KousaSceneHit *hit, size_t ray, void *user) {
  return ++callbacks && hit && ray == 0 && !user;
}
static const KousaFilter *filter(void) {
  const KousaFilter given = {a.null & CALLBACK ? NULL : accept_in_scene, NULL};
  return INPUT(OTHER, given, 8);
}
static size_t scene_bytes(void) { return kousa_scene_bytes(scene()); }
static size_t scene_bounds(void) {
  double high[3];
  return kousa_scene_bounds(scene(), doubles_out(3), a.null & OTHER ? NULL : high);
}
static size_t scene_intersect(void) {
  return kousa_scene_intersect(scene(), scene_ray(), filter(), OUTPUT_OF(KousaSceneHit, 4));
}
static size_t scene_occluded(void) { return kousa_scene_occluded(scene(), scene_ray(), filter()); }
static size_t scene_intersect_all(void) {
  return kousa_scene_intersect_all(scene(), scene_ray(), filter(), OUTPUT_OF(KousaSceneHit, 4), a.capacity);
}
static size_t scene_intersect_many(void) {
  KousaSceneHit *hits = OUTPUT_OF(KousaSceneHit, 4);
  const size_t found = kousa_scene_intersect_many(scene(), scene_ray(), a.count, filter(), hits);
  return batch_of_one(found, hits && hits->hit.id == KOUSA_NO_ID && hits->instance == KOUSA_NO_ID);
}
static size_t scene_occluded_many(void) {
  bool *occluded = OUTPUT_OF(bool, 1);
  const size_t found = kousa_scene_occluded_many(scene(), scene_ray(), a.count, filter(), occluded);
  return batch_of_one(found, is_cleared(occluded));
}

static const double *point(void) {
  const double xyz[3] = {a.x, a.y, a.z};
  return INPUT(POINTS, xyz, 8);
}
static size_t mesh_open_edges(void) { return kousa_mesh_open_edges(mesh_f(), OUTPUT_OF(size_t, 8)); }
static size_t mesh_locate(void) { return kousa_mesh_locate(mesh_f(), point()); }
static size_t mesh_locate_many(void) {
  return kousa_mesh_locate_many(mesh_f(), point(), a.count, OUTPUT_OF(KousaLocation, 4));
}
static size_t mesh_closest(void) {
  return kousa_mesh_closest(mesh_f(), point(), a.radius, OUTPUT_OF(KousaClosest, 8));
}
static size_t mesh_closest_many(void) {
  KousaClosest *closest = OUTPUT_OF(KousaClosest, 8);
  const size_t found = kousa_mesh_closest_many(mesh_f(), point(), a.count, a.radius, closest);
  return batch_of_one(found, closest && closest->id == KOUSA_NO_ID);
}
static bool visit_ids(uint32_t first, uint32_t second, void *user) {
  return ++callbacks && first && second && !user;
}
static size_t meshes_pairs(void) {
  return kousa_meshes_pairs(mesh_f(), a.null & OTHER ? NULL : made_mesh, INPUT(BUILD, a.matrix, 8),
                            a.null & CALLBACK ? NULL : visit_ids, NULL);
}
static size_t meshes_closest(void) {
  typedef KousaClosest Both[2];
  return kousa_meshes_closest(mesh_f(), a.null & OTHER ? NULL : made_mesh, INPUT(BUILD, a.matrix, 8),
                              a.radius, (KousaClosest *)OUTPUT_OF(Both, 8));
}
static size_t mesh_self_pairs(void) {
  return kousa_mesh_self_pairs(mesh_f(), a.null & CALLBACK ? NULL : visit_ids, NULL);
}

/* The square's box. */
static const float *box(void) {
  float corners[6];
  for (int i = 0; i < 6; ++i) corners[i] = (float)a.positions[i < 3 ? i : i + 3];
  return INPUT(POINTS, corners, 4);
}
static size_t bvh_new(void) {
  KousaBvh **handle = OUTPUT_OF(KousaBvh *, 8);
  const KousaStatus status = kousa_bvh_new(box(), a.count, build(), handle);
  if (status == KOUSA_OK) kousa_bvh_free(*handle);
  return status;
}
static const KousaBvh *bvh(void) { return a.null & OBJECT ? NULL : made_bvh; }
static size_t bvh_bytes(void) { return kousa_bvh_bytes(bvh()); }
static bool stop_ray(uint32_t index, float *t_max, void *user) {
  return !++callbacks || index || !t_max || user;
}
static size_t bvh_trace(void) {
  return kousa_bvh_trace(bvh(), ray_f(), a.null & CALLBACK ? NULL : stop_ray, NULL);
}
static bool stop_point(uint32_t index, double *radius, void *user) {
  return !++callbacks || index || !radius || user;
}
static size_t bvh_near(void) {
  return kousa_bvh_near(bvh(), point(), a.radius, a.null & CALLBACK ? NULL : stop_point, NULL);
}

#endif
