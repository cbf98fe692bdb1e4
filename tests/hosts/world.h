/* One object of each kind, with every call that makes one and every query of one. The tests of memory,
   stack and threads all run these. */
#ifndef KOUSA_TESTS_WORLD_H
#define KOUSA_TESTS_WORLD_H

#include <string.h>

#include "inputs.h"

/* The test of the stack notes how deep a callback starts. */
#ifndef ON_CALLBACK
#define ON_CALLBACK() (void)0
#endif

enum { SHAPES = 40, PACKETS = 8, BATCH = 150 };
enum { INSTANCES = 30 };

static Soup soup;
static double *stars[2];
static size_t point_count;
static KousaBuild options;

static KousaPacket8 packets[PACKETS];
static KousaMesh *meshes[2]; /* in floats and in doubles */
static KousaScene *scene;
static KousaBvh *bvh;
static KousaShape *shapes[SHAPES];
static KousaLayer *layer;

static inline void make_inputs(size_t triangles, double size, size_t points) {
  soup_free(&soup);
  soup = soup_new(triangles, size);
  point_count = points;
  for (int i = 0; i < 2; ++i) {
    free(stars[i]);
    stars[i] = star_new(points, 0.5 + 0.8 * i, 0.5);
  }
}

static inline const KousaShape *const *all_shapes(void) { return (const KousaShape *const *)shapes; }

/* Mirrored, sheared and moved copies of the float mesh. The first two are in one place. */
static inline KousaStatus new_scene(KousaScene **made) {
  static KousaInstance instances[INSTANCES];
  for (int i = 0; i < INSTANCES; ++i) {
    const float k = (float)(i / 2), flip = i % 3 == 2 ? -1.0f : 1.0f;
    instances[i] =
        (KousaInstance){meshes[0], {flip, 0, 0, 0, k / 9, 1, 0, 0, 0, 0, 1, 0, 0, k / 3, -k, 1}, 0, 0};
  }
  return kousa_scene_new(instances, INSTANCES, &options, made);
}

/* Each two corners make a box, though most are inside out. */
static inline KousaStatus new_bvh(KousaBvh **made) {
  return kousa_bvh_new(soup.triangles.positions, soup.triangles.triangle_count * 3 / 2, &options, made);
}

static inline void make_world(void) {
  KousaTriangles few = soup.triangles;
  if (few.triangle_count > 8 * PACKETS) few.triangle_count = 8 * PACKETS;
  CHECK(kousa_pack8(&few, packets, PACKETS) == KOUSA_OK);
  CHECK(kousa_mesh_new_with(&soup.triangles, &options, &meshes[0]) == KOUSA_OK);
  CHECK(kousa_mesh_new_d(&soup.doubles, &options, &meshes[1]) == KOUSA_OK);
  CHECK(new_scene(&scene) == KOUSA_OK && new_bvh(&bvh) == KOUSA_OK);
  for (int i = 0; i < SHAPES; ++i)
    CHECK(kousa_shape_new(KOUSA_AREA, stars[i % 2], point_count, &point_count, 1, &shapes[i]) == KOUSA_OK);
  CHECK(kousa_layer_new(all_shapes(), SHAPES, &layer) == KOUSA_OK);
}

static inline void free_world(void) {
  for (int i = 0; i < 2; ++i) kousa_mesh_free(meshes[i]);
  kousa_scene_free(scene);
  kousa_bvh_free(bvh);
  for (int i = 0; i < SHAPES; ++i) kousa_shape_free(shapes[i]);
  kousa_layer_free(layer);
}

/* Defines a function that makes an object and frees it. `call` writes to `made`. */
#define DEFINE_MAKER(name, Type, release, call)    \
  static inline KousaStatus name(void) {           \
    Type *made = NULL;                             \
    const KousaStatus status = call;               \
    CHECK((status == KOUSA_OK) == (made != NULL)); \
    release(made);                                 \
    return status;                                 \
  }
#define DEFINE_SHAPE_MAKER(name, kind)             \
  DEFINE_MAKER(name, KousaShape, kousa_shape_free, \
               kousa_shape_new(kind, stars[0], point_count, (size_t[]){10, point_count - 10}, 2, &made))

static const double PERSPECTIVE[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, -0.2, 0};

static inline KousaStatus new_hidden_lines(KousaPainting **made) {
  KousaFigure figure = soup.figure;
  figure.flags = KOUSA_VISIBLE_ONLY;
  figure.sizes = soup.mixed_sizes;
  figure.item_count = soup.mixed_count;
  return kousa_painting_new_by_axis(&figure, PERSPECTIVE, (double[]){1e-6, 2e-6, 1e-6}, made);
}

DEFINE_MAKER(build_mesh, KousaMesh, kousa_mesh_free, kousa_mesh_new_with(&soup.triangles, &options, &made))
DEFINE_MAKER(build_mesh_d, KousaMesh, kousa_mesh_free, kousa_mesh_new_d(&soup.doubles, &options, &made))
DEFINE_MAKER(build_scene, KousaScene, kousa_scene_free, new_scene(&made))
DEFINE_MAKER(build_bvh, KousaBvh, kousa_bvh_free, new_bvh(&made))
DEFINE_SHAPE_MAKER(build_area, KOUSA_AREA)
DEFINE_SHAPE_MAKER(build_lines, KOUSA_LINES)
DEFINE_SHAPE_MAKER(build_points, KOUSA_POINTS)
DEFINE_MAKER(build_layer, KousaLayer, kousa_layer_free, kousa_layer_new(all_shapes(), SHAPES, &made))
DEFINE_MAKER(build_painting, KousaPainting, kousa_painting_free,
             kousa_painting_new(&soup.figure, PERSPECTIVE, &made))
DEFINE_MAKER(build_hidden_lines, KousaPainting, kousa_painting_free, new_hidden_lines(&made))

static inline KousaStatus compare_polygons(void) {
  KousaOverlap overlap = 9;
  const KousaStatus status = kousa_polygons_overlap(stars[0], point_count, stars[1], point_count, &overlap);
  CHECK(overlap == (status == KOUSA_OK ? KOUSA_OVERLAPPING : 9));
  return status;
}

static inline bool count_pair(size_t a, size_t b, void *count) {
  ON_CALLBACK();
  return a < SHAPES && b < SHAPES && ++*(size_t *)count;
}

static inline KousaStatus find_pairs(void) {
  size_t count = 0;
  const KousaStatus status = kousa_shapes_pairs(all_shapes(), SHAPES, KOUSA_TOUCHING, count_pair, &count);
  CHECK(count == (status == KOUSA_OK ? SHAPES * (SHAPES - 1) / 2 : 0));
  return status;
}

static inline KousaStatus join_layer(void) {
  size_t count = 0;
  const KousaStatus status = kousa_layer_query(layer, KOUSA_COVERS, all_shapes(), 1, count_pair, &count);
  CHECK(count == (status == KOUSA_OK ? SHAPES / 2 : 0) && kousa_shape_covers(shapes[0], shapes[2]));
  return status;
}

/* Each of these takes in one answer. */
typedef uint64_t Digest;
static inline void note(Digest *digest, uint64_t answer) { *digest = *digest * 31 + answer; }

static inline bool is_even(const KousaHit *hit, void *user) {
  ON_CALLBACK();
  return !user && hit->id % 2 == 0;
}

static inline bool is_even_d(const KousaHitD *hit, void *user) {
  ON_CALLBACK();
  return !user && hit->id % 2 == 0;
}

/* Runs of like rays, then unlike ones, then segments to corners, which need the exact stages. */
static inline KousaRay ray_number(int i, uint32_t *seed) {
  KousaRay ray = next_ray(seed);
  if (i < 64) ray.origin[0] = 0.4f + (float)(i % 8) / 64, ray.origin[1] = 0.4f + (float)(i / 8) / 64;
  if (i >= 64) ray.direction[i % 2] = (float)next_number(seed) - 0.5f;
  if (i >= 128) {
    memcpy(ray.direction, soup.triangles.positions + 3 * (i - 128), sizeof ray.direction);
    ray.flags = KOUSA_TO_POINT | (i % 2 ? KOUSA_OPEN_ENDS : KOUSA_CROSS_ONCE);
    ray.t_max = 1;
  }
  return ray;
}

/* Outside the stack, which some tests keep small. */
typedef struct {
  KousaRay rays[BATCH];
  KousaRayD rays_d[BATCH];
  KousaHit hits[BATCH];
  KousaHitD hits_d[BATCH];
  KousaSceneRay scene_rays[BATCH];
  KousaSceneHit scene_hits[BATCH];
  KousaClosest closest[BATCH];
  uint32_t places[BATCH];
  bool occluded[BATCH];
} Batch;

static inline void fill_batch(Batch *b) {
  uint32_t seed = 2;
  for (int i = 0; i < BATCH; ++i) {
    const KousaRay r = b->rays[i] = ray_number(i, &seed);
    b->rays_d[i] = (KousaRayD){.t_max = r.t_max, .flags = r.flags};
    for (int k = 0; k < 3; ++k)
      b->rays_d[i].origin[k] = r.origin[k], b->rays_d[i].direction[k] = r.direction[k];
    b->scene_rays[i] = (KousaSceneRay){.ray = r};
  }
}

/* Both precisions have the same numbers, and so the same answers. */
static inline void query_mesh(const KousaMesh *mesh, Batch *b, Digest *digest) {
  const size_t found = kousa_mesh_intersect_many(mesh, b->rays, BATCH, b->hits);
  CHECK(found > 10 && found == kousa_mesh_intersect_many_d(mesh, b->rays_d, BATCH, b->hits_d));
  CHECK(found == kousa_mesh_occluded_many(mesh, b->rays, BATCH, b->occluded));
  CHECK(found == kousa_mesh_occluded_many_d(mesh, b->rays_d, BATCH, b->occluded));
  for (int i = 0; i < BATCH; ++i) {
    const KousaRay *ray = &b->rays[i];
    const KousaRayD *ray_d = &b->rays_d[i];
    KousaHit hit[2] = {{.id = KOUSA_NO_ID}};
    KousaHitD hit_d[2] = {{.id = KOUSA_NO_ID}};
    const bool any = b->occluded[i];
    CHECK(kousa_mesh_intersect(mesh, ray, hit) == any && kousa_mesh_intersect_d(mesh, ray_d, hit_d) == any);
    CHECK(hit->id == b->hits[i].id && hit->id == hit_d->id && hit->id == b->hits_d[i].id);
    CHECK(kousa_mesh_occluded(mesh, ray) == any && kousa_mesh_occluded_d(mesh, ray_d) == any);
    const size_t count = kousa_mesh_intersect_all(mesh, ray, hit, 2);
    CHECK(count == kousa_mesh_intersect_all_d(mesh, ray_d, hit_d, 2) && (count > 0) == any);
    const bool even = kousa_mesh_intersect_if(mesh, ray, is_even, NULL, hit);
    CHECK(even == kousa_mesh_intersect_if_d(mesh, ray_d, is_even_d, NULL, hit_d) && hit->id == hit_d->id);
    CHECK(even == kousa_mesh_occluded_if(mesh, ray, is_even, NULL));
    CHECK(even == kousa_mesh_occluded_if_d(mesh, ray_d, is_even_d, NULL));
    note(digest, count + b->hits[i].id + hit->id);
  }
  double low[3], high[3];
  CHECK(kousa_mesh_bounds(mesh, low, high) && low[0] < high[0]);
}

static inline bool is_even_in_scene(const KousaSceneHit *hit, size_t ray, void *user) {
  return ray < BATCH && is_even(&hit->hit, user);
}

static inline void query_scene(Batch *b, Digest *digest) {
  for (int pass = 0; pass < 2; ++pass) {
    const KousaFilter filter = {pass ? is_even_in_scene : NULL, NULL};
    const size_t found = kousa_scene_intersect_many(scene, b->scene_rays, BATCH, &filter, b->scene_hits);
    CHECK(found > 10 &&
          found == kousa_scene_occluded_many(scene, b->scene_rays, BATCH, &filter, b->occluded));
    for (int i = 0; i < BATCH; ++i) {
      const KousaSceneRay *ray = &b->scene_rays[i];
      KousaSceneHit hit[2] = {{.hit.id = KOUSA_NO_ID, .instance = KOUSA_NO_ID}};
      CHECK(kousa_scene_intersect(scene, ray, &filter, hit) == b->occluded[i]);
      CHECK(hit->instance == b->scene_hits[i].instance && hit->hit.id == b->scene_hits[i].hit.id);
      CHECK(kousa_scene_occluded(scene, ray, &filter) == b->occluded[i]);
      note(digest, kousa_scene_intersect_all(scene, ray, &filter, hit, 2));
      note(digest, hit->instance + hit->hit.id);
    }
  }
  double low[3], high[3];
  CHECK(kousa_scene_bounds(scene, low, high) && low[0] < high[0]);
}

static inline bool count_ids(uint32_t a, uint32_t b, void *count) {
  ON_CALLBACK();
  return a != KOUSA_NO_ID && b != KOUSA_NO_ID && ++*(size_t *)count < 500;
}

/* The points are the triangles' own corners, and the mesh meets itself, so the exact stages run. */
static inline void query_proximity(const KousaMesh *mesh, Batch *b, Digest *digest) {
  const double *corners = soup.doubles.positions, middle[3] = {0.5, 0.5, 0.5};
  CHECK(kousa_mesh_locate_many(mesh, corners, BATCH, b->places) == KOUSA_OK &&
        b->places[7] == KOUSA_ON_BOUNDARY);
  CHECK(kousa_mesh_closest_many(mesh, corners, BATCH, 1, b->closest) == BATCH &&
        b->closest[7].distance < 1e-12);
  CHECK(kousa_mesh_closest(mesh, middle, INFINITY, b->closest));
  size_t open = 0;
  CHECK(kousa_mesh_open_edges(mesh, &open) == KOUSA_OK);
  note(digest, kousa_mesh_locate(mesh, middle) + b->closest->id + open);
  const double shear[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0.1, 0.3, 1, 0, 0, 0, 0, 1};
  size_t counts[3] = {0};
  CHECK(kousa_meshes_pairs(mesh, meshes[0], NULL, count_ids, &counts[0]) == KOUSA_OK && counts[0] > 0);
  CHECK(kousa_meshes_pairs(mesh, meshes[0], shear, count_ids, &counts[1]) == KOUSA_OK);
  CHECK(kousa_mesh_self_pairs(mesh, count_ids, &counts[2]) == KOUSA_OK);
  for (int i = 0; i < 3; ++i) note(digest, counts[i]);
  const double aside[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0.1, 0.3, 1, 0, 1e3, 0, 0, 1};
  KousaClosest *ends = b->closest;
  CHECK(kousa_meshes_closest(mesh, meshes[0], NULL, 0, ends) == KOUSA_OK && ends[1].distance == 0);
  CHECK(kousa_meshes_closest(mesh, meshes[0], aside, 1, ends) == KOUSA_OK);
  CHECK(ends[0].id == KOUSA_NO_ID && ends[1].id == KOUSA_NO_ID);
  CHECK(kousa_meshes_closest(mesh, meshes[0], aside, INFINITY, ends) == KOUSA_OK && ends[0].distance > 1);
  note(digest, ends[0].id + ends[1].id);
}

static inline bool note_near(uint32_t index, double *radius, void *digest) {
  ON_CALLBACK();
  note(digest, index);
  return (*radius /= 2) > 1e-3;
}

static inline bool note_met(uint32_t index, float *t_max, void *digest) {
  note(digest, index);
  *t_max /= 2;
  return !kousa_bvh_near(bvh, soup.doubles.positions, 1, note_near, digest);
}

/* A digest of the answers to every query that must not allocate. */
static inline Digest query_everything(Batch *b) {
  Digest digest = 0, of_mesh[2] = {0, 0};
  fill_batch(b);
  for (int i = 0; i < 2; ++i) query_mesh(meshes[i], b, &of_mesh[i]);
  CHECK(of_mesh[0] == of_mesh[1]);
  note(&digest, of_mesh[0]);
  query_scene(b, &digest);
  for (int i = 0; i < 2; ++i) query_proximity(meshes[i], b, &digest);
  for (int i = 0; i < BATCH; ++i) {
    const KousaRay *ray = &b->rays[i];
    note(&digest, kousa_intersect8(packets, PACKETS, ray, b->hits) + kousa_occluded8(packets, PACKETS, ray));
    note(&digest,
         kousa_intersect_all8(packets, PACKETS, ray, b->hits, 2) + intersect_packet(packets, ray, b->hits));
    kousa_bvh_trace(bvh, ray, note_met, &digest);
    note(&digest, kousa_shape_locate(shapes[0], ray->origin[0], ray->origin[1]));
  }
  CHECK(kousa_shapes_intersect(shapes[0], shapes[1]) && kousa_shapes_overlap(shapes[0], shapes[1]));
  CHECK(!kousa_shape_covers(shapes[0], shapes[1]));
  CHECK(kousa_layer_locate_many(layer, stars[1], BATCH, b->places) == KOUSA_OK && b->places[0] == 1);
  return digest;
}

#endif
