/* One call of each exported function but those in mesh_calls.h, made from `a`: a valid set of arguments that
   careless.c spoils. */
#ifndef KOUSA_TESTS_CALLS_H
#define KOUSA_TESTS_CALLS_H

#include <kousa/kousa.h>
#include <math.h>
#include <string.h>

#include "check.h"

/* Which pointers to pass as NULL. OBJECT is the struct, packet or handle that a call works on. */
enum {
  OBJECT = 1,
  OTHER = 2,
  POINTS = 4,
  INDICES = 8,
  SIZES = 16,
  RAY = 32,
  CALLBACK = 64,
  OUTPUT = 128,
  BUILD = 256
};

typedef struct {
  unsigned null;
  double positions[12], ring[8], matrix[16], line_bias, tolerance, x, y, z, radius;
  uint32_t indices[6], ids[2], sizes[2], flags, choice, quality, build_flags, kinds;
  size_t vertex_count, stride, index_count, item_count, part_sizes[1], part_count, count, capacity;
  KousaRayD ray;
} Arguments;

/* A unit square at z = 1, as two triangles and as a ring, and a ray and a point that meet it. */
static const Arguments VALID = {
    .positions = {0, 0, 1, 1, 0, 1, 1, 1, 1, 0, 1, 1},
    .ring = {0, 0, 1, 0, 1, 1, 0, 1},
    .matrix = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 1},
    .x = 0.75,
    .y = 0.25,
    .z = 1,
    .radius = 1,
    .indices = {0, 1, 2, 0, 2, 3},
    .ids = {10, 11},
    .sizes = {3, 3},
    .choice = 1,
    .vertex_count = 4,
    .index_count = 6,
    .item_count = 2,
    .part_sizes = {4},
    .part_count = 1,
    .count = 1,
    .capacity = 1,
    .ray = {.origin = {0.75, 0.25, 3}, .direction = {0, 0, -1}, .t_max = INFINITY}};

static Arguments a;

/* Made once, from valid arguments. */
static KousaPacket8 made8;
static KousaPacket4 made4;
static KousaPacket4D made4d;
static KousaMesh *made_mesh, *made_mesh_d;
static KousaScene *made_scene;
static KousaBvh *made_bvh;
static KousaShape *made_shape;
static KousaLayer *made_layer;
static KousaPainting *made_painting;

enum { UNTOUCHED = 0xA5 };
static unsigned char *blocks[10], *written;
static size_t block_count, written_bytes, callbacks;

/* Memory with no more than the alignment `align`. It ends where its block ends, for valgrind. */
static void *room(size_t bytes, size_t align) {
  CHECK(block_count < sizeof blocks / sizeof *blocks);
  unsigned char *block = blocks[block_count++] = malloc(align + bytes);
  CHECK(block);
  return block + align;
}

static void *input(unsigned name, const void *from, size_t bytes, size_t align) {
  return a.null & name ? NULL : memcpy(room(bytes, align), from, bytes);
}
#define INPUT(name, value, align) input(name, &(value), sizeof(value), align)

static void *output(size_t bytes, size_t align) {
  written_bytes = bytes;
  written = memset(room(bytes, align), UNTOUCHED, bytes);
  return a.null & OUTPUT ? NULL : written;
}
#define OUTPUT_OF(type, align) ((type *)output(sizeof(type), align))

/* Frees the last call's arguments, and says whether it wrote an output or called back. */
static bool finish_call(void) {
  bool touched = callbacks > 0;
  for (size_t i = 0; i < written_bytes; ++i) touched |= written[i] != UNTOUCHED;
  while (block_count > 0) free(blocks[--block_count]);
  written_bytes = callbacks = 0;
  return touched;
}

#define DEFINE_INPUTS(suffix, Real, Ray, Triangles)                                           \
  static const Ray *ray##suffix(void) {                                                       \
    Ray ray = {.t_min = (Real)a.ray.t_min, .t_max = (Real)a.ray.t_max, .flags = a.ray.flags}; \
    ray.skip_count = a.ray.skip_count;                                                        \
    memcpy(ray.skip_ids, a.ray.skip_ids, sizeof ray.skip_ids);                                \
    for (int i = 0; i < 3; ++i) ray.origin[i] = (Real)a.ray.origin[i];                        \
    for (int i = 0; i < 3; ++i) ray.direction[i] = (Real)a.ray.direction[i];                  \
    return INPUT(RAY, ray, sizeof(Real));                                                     \
  }                                                                                           \
  static const Triangles *triangles##suffix(void) {                                           \
    Real positions[12];                                                                       \
    for (int i = 0; i < 12; ++i) positions[i] = (Real)a.positions[i];                         \
    Triangles all = {.vertex_count = a.vertex_count, .vertex_stride = a.stride};              \
    all.positions = INPUT(POINTS, positions, sizeof(Real));                                   \
    all.indices = INPUT(INDICES, a.indices, 4);                                               \
    all.ids = INPUT(SIZES, a.ids, 4);                                                         \
    all.triangle_count = a.item_count;                                                        \
    return INPUT(OBJECT, all, 8);                                                             \
  }
DEFINE_INPUTS(_f, float, KousaRay, KousaTriangles)
DEFINE_INPUTS(_d, double, KousaRayD, KousaTrianglesD)

#define DEFINE_PACKET_CALLS(n, suffix, Packet, Hit, align)                                                   \
  static size_t pack##n(void) {                                                                              \
    return kousa_pack##n(triangles##suffix(), OUTPUT_OF(Packet, align), a.capacity);                         \
  }                                                                                                          \
  static size_t intersect##n(void) {                                                                         \
    return kousa_intersect##n(INPUT(OBJECT, made##n, align), a.count, ray##suffix(), OUTPUT_OF(Hit, align)); \
  }                                                                                                          \
  static size_t occluded##n(void) {                                                                          \
    return kousa_occluded##n(INPUT(OBJECT, made##n, align), a.count, ray##suffix());                         \
  }                                                                                                          \
  static size_t intersect_all##n(void) {                                                                     \
    Hit *hits = OUTPUT_OF(Hit, align);                                                                       \
    return kousa_intersect_all##n(INPUT(OBJECT, made##n, align), a.count, ray##suffix(), hits, a.capacity);  \
  }
DEFINE_PACKET_CALLS(8, _f, KousaPacket8, KousaHit, 4)
DEFINE_PACKET_CALLS(4, _f, KousaPacket4, KousaHit, 4)
DEFINE_PACKET_CALLS(4d, _d, KousaPacket4D, KousaHitD, 8)

static size_t one_packet(void) {
  return intersect_packet(INPUT(OBJECT, made8, 4), ray_f(), OUTPUT_OF(KousaHit, 4));
}

static const double *corners(void) { return input(POINTS, a.positions, 9 * sizeof(double), 8); }
static double *doubles_out(size_t count) { return output(count * sizeof(double), 8); }
static const double *classic_ray(void) {
  const double *o = a.ray.origin, *d = a.ray.direction, ray[6] = {o[0], o[1], o[2], d[0], d[1], d[2]};
  return INPUT(RAY, ray, 8);
}
static size_t classic_precompute(void) { return kousa_classic_precompute(doubles_out(12), corners()); }
static size_t classic_precompute_from_origin(void) {
  return kousa_classic_precompute_from_origin(doubles_out(12), corners());
}
static size_t classic_intersect(void) {
  return kousa_classic_intersect(doubles_out(6), corners(), classic_ray(), a.ray.t_max);
}
static size_t classic_intersect_ex(void) {
  double record[12];
  memcpy(record, VALID.positions, sizeof record);
  CHECK(kousa_classic_precompute(record, record) == KOUSA_OK);
  for (int i = 0; i < 3; ++i) record[i] = a.positions[i];
  return kousa_classic_intersect_ex(doubles_out(6), INPUT(POINTS, record, 8), classic_ray(), a.ray.t_max);
}

static const double *ring(void) { return INPUT(POINTS, a.ring, 8); }
static const double *other_ring(void) { return INPUT(OTHER, VALID.ring, 8); }
static size_t polygons_intersect(void) {
  return kousa_polygons_intersect(ring(), a.vertex_count, other_ring(), 4, OUTPUT_OF(bool, 1));
}
static size_t polygons_overlap(void) {
  return kousa_polygons_overlap(other_ring(), 4, ring(), a.vertex_count, OUTPUT_OF(KousaOverlap, 4));
}
static size_t polygon_locate(void) {
  return kousa_polygon_locate(ring(), a.vertex_count, a.x, a.y, a.choice, OUTPUT_OF(KousaLocation, 4));
}

static const KousaShape *shape(unsigned name) { return a.null & name ? NULL : made_shape; }
static bool visit(size_t first, size_t second, void *user) { return ++callbacks && first < second && !user; }
static size_t shape_new(void) {
  KousaShape **handle = OUTPUT_OF(KousaShape *, 8);
  const size_t *sizes = INPUT(SIZES, a.part_sizes, 8);
  const KousaStatus status = kousa_shape_new(a.choice, ring(), a.vertex_count, sizes, a.part_count, handle);
  if (status == KOUSA_OK) kousa_shape_free(*handle);
  return status;
}
static size_t shape_bytes(void) { return kousa_shape_bytes(shape(OBJECT)); }
static size_t shapes_intersect(void) { return kousa_shapes_intersect(shape(OBJECT), shape(OTHER)); }
static size_t shapes_overlap(void) { return kousa_shapes_overlap(shape(OBJECT), shape(OTHER)); }
static size_t shape_locate(void) { return kousa_shape_locate(shape(OBJECT), a.x, a.y); }
static size_t shape_locate_many(void) {
  return kousa_shape_locate_many(shape(OBJECT), ring(), a.vertex_count, output(4 * sizeof(KousaLocation), 4));
}
static size_t shapes_pairs(void) {
  const KousaShape *shapes[4] = {made_shape, made_shape, made_shape, shape(OTHER)};
  return kousa_shapes_pairs(INPUT(OBJECT, shapes, 8), a.vertex_count, a.choice,
                            a.null & CALLBACK ? NULL : visit, NULL);
}

static size_t shape_covers(void) { return kousa_shape_covers(shape(OBJECT), shape(OTHER)); }

static const KousaLayer *layer(void) { return a.null & OBJECT ? NULL : made_layer; }
static bool visit_layer(size_t in_layer, size_t given, void *user) {
  return ++callbacks && in_layer <= given && !user;
}
static size_t layer_new(void) {
  KousaLayer **handle = OUTPUT_OF(KousaLayer *, 8);
  const KousaShape *shapes[4] = {made_shape, made_shape, made_shape, shape(OTHER)};
  const KousaStatus status = kousa_layer_new(INPUT(POINTS, shapes, 8), a.vertex_count, handle);
  if (status == KOUSA_OK) kousa_layer_free(*handle);
  return status;
}
static size_t layer_query(void) {
  const KousaShape *shapes[4] = {made_shape, made_shape, made_shape, shape(OTHER)};
  return kousa_layer_query(layer(), a.choice, INPUT(POINTS, shapes, 8), a.vertex_count,
                           a.null & CALLBACK ? NULL : visit_layer, NULL);
}
static size_t layer_locate_many(void) {
  return kousa_layer_locate_many(layer(), ring(), a.vertex_count, output(4 * sizeof(uint32_t), 4));
}

static const KousaFigure *figure(void) {
  KousaFigure all = {
      .vertex_count = a.vertex_count, .index_count = a.index_count, .item_count = a.item_count};
  all.positions = INPUT(POINTS, a.positions, 8);
  all.indices = INPUT(INDICES, a.indices, 4);
  all.sizes = INPUT(SIZES, a.sizes, 4);
  all.line_bias = a.line_bias;
  all.flags = a.flags;
  return INPUT(OBJECT, all, 8);
}
static size_t painting_new(void) {
  KousaPainting **handle = OUTPUT_OF(KousaPainting *, 8);
  const KousaStatus status = kousa_painting_new(figure(), INPUT(OTHER, a.matrix, 8), handle);
  if (status == KOUSA_OK) kousa_painting_free(*handle);
  return status;
}
static size_t painting_new_with(void) {
  KousaPainting **handle = OUTPUT_OF(KousaPainting *, 8);
  const KousaStatus status =
      kousa_painting_new_with(figure(), INPUT(OTHER, a.matrix, 8), a.tolerance, handle);
  if (status == KOUSA_OK) kousa_painting_free(*handle);
  return status;
}
static size_t painting_new_by_axis(void) {
  KousaPainting **handle = OUTPUT_OF(KousaPainting *, 8);
  const double tolerances[3] = {0, 0, a.tolerance};
  const KousaStatus status = kousa_painting_new_by_axis(figure(), INPUT(OTHER, a.matrix, 8),
                                                        a.tolerance == 0 ? NULL : tolerances, handle);
  if (status == KOUSA_OK) kousa_painting_free(*handle);
  return status;
}
static size_t painting_pieces(void) {
  size_t count = 9;
  const KousaPiece *pieces =
      kousa_painting_pieces(a.null & OBJECT ? NULL : made_painting, a.null & OUTPUT ? NULL : &count);
  CHECK(a.null & OUTPUT || count == (pieces ? 2 : 0));
  return pieces != NULL;
}

#endif
