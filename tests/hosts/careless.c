/* Careless calls to every exported function. Prints the instruction set. */
#include "calls.h"

typedef struct {
  const char *name;
  size_t (*make)(void);
} Call;

#define C(name) \
  { #name, name }

#define PACKERS C(pack8), C(pack4), C(pack4d)
#define TRIANGLE_READERS PACKERS, C(mesh_new)
#define INDEX_READERS TRIANGLE_READERS, C(painting_new)
#define PRECOMPUTERS C(classic_precompute), C(classic_precompute_from_origin)
#define CLASSIC_QUERIES C(classic_intersect), C(classic_intersect_ex)
#define NEAREST_IN_ARRAY C(intersect8), C(intersect4), C(intersect4d)
#define ALL_IN_ARRAY C(intersect_all8), C(intersect_all4), C(intersect_all4d)
#define ARRAY_QUERIES \
  NEAREST_IN_ARRAY, ALL_IN_ARRAY, C(occluded8), C(occluded4), C(occluded4d), C(mesh_intersect_many)
#define LISTERS ALL_IN_ARRAY, C(mesh_intersect_all)
#define NEAREST NEAREST_IN_ARRAY, C(one_packet), C(mesh_intersect), C(mesh_intersect_if)
#define RAY_QUERIES                                                                        \
  ARRAY_QUERIES, C(one_packet), C(mesh_intersect), C(mesh_intersect_if), C(mesh_occluded), \
      C(mesh_intersect_all)
#define POLYGON_PAIRS C(polygons_intersect), C(polygons_overlap)
#define RING_READERS POLYGON_PAIRS, C(polygon_locate), C(shape_new), C(shape_locate_many)
#define SHAPE_PAIRS C(shapes_intersect), C(shapes_overlap)
#define OBJECT_QUERIES \
  RAY_QUERIES, SHAPE_PAIRS, C(shape_locate), C(shape_bytes), C(mesh_bytes), C(painting_pieces)

typedef enum { STATUS, NOTHING, SOMETHING } Answer;
static int failures;

static void judge(const Call *call, const char *mistake, Answer kind, KousaStatus status, const char *words) {
  /* A known last error, so that a stale message can't pass. */
  CHECK(kousa_classic_precompute(NULL, VALID.positions) == KOUSA_NULL_POINTER);
  char before[256];
  snprintf(before, sizeof before, "%s", kousa_last_error());

  const size_t answer = call->make();
  const bool touched = finish_call(), same_message = strcmp(before, kousa_last_error()) == 0;
  bool right = same_message;
  if (kind == NOTHING) right &= answer == 0 && !touched;
  if (kind == SOMETHING) right &= answer != 0;
  if (kind == STATUS && status == KOUSA_OK) right &= answer == KOUSA_OK;
  if (kind == STATUS && status != KOUSA_OK)
    right = answer == status && !touched && strstr(kousa_last_error(), words) && (!same_message || *words);
  if (right) return;
  ++failures;
  fprintf(stderr, "%s with %s: answered %zu, %s its outputs, last error \"%s\"\n", call->name, mistake,
          answer, touched ? "wrote" : "left", kousa_last_error());
}

#define ROW(mistake, kind, status, words, ...)                  \
  do {                                                          \
    const Call calls[] = {__VA_ARGS__};                         \
    for (size_t i = 0; i < sizeof calls / sizeof *calls; ++i) { \
      a = VALID;                                                \
      mistake;                                                  \
      judge(&calls[i], #mistake, kind, status, words);          \
    }                                                           \
  } while (0)

/* A status with these words in its message; KOUSA_OK; miss, 0, disjoint or outside; anything else. */
#define REFUSED(mistake, status, words, ...) ROW(mistake, STATUS, KOUSA_##status, words, __VA_ARGS__)
#define ACCEPTED(change, ...) ROW(change, STATUS, KOUSA_OK, "", __VA_ARGS__)
#define MISSED(mistake, ...) ROW(mistake, NOTHING, 0, "", __VA_ARGS__)
#define FOUND(change, ...) ROW(change, SOMETHING, 0, "", __VA_ARGS__)

static void nulls(void) {
  ACCEPTED(a.null = 0, INDEX_READERS, PRECOMPUTERS, RING_READERS, C(shapes_pairs));
  FOUND(a.null = 0, OBJECT_QUERIES, CLASSIC_QUERIES);

  REFUSED(a.null = OBJECT, NULL_POINTER, "NULL", INDEX_READERS, C(shape_locate_many), C(shapes_pairs));
  REFUSED(a.null = POINTS, NULL_POINTER, "NULL", INDEX_READERS, PRECOMPUTERS, RING_READERS);
  REFUSED(a.null = OUTPUT, NULL_POINTER, "NULL", INDEX_READERS, PRECOMPUTERS, RING_READERS);
  REFUSED(a.null = OTHER, NULL_POINTER, "NULL", POLYGON_PAIRS, C(shapes_pairs));
  REFUSED(a.null = SIZES, NULL_POINTER, "sizes", C(shape_new), C(painting_new));
  REFUSED(a.null = INDICES, NULL_POINTER, "indices", C(painting_new));
  REFUSED(a.null = CALLBACK, NULL_POINTER, "visit", C(shapes_pairs));
  ACCEPTED(a.null = OTHER, C(painting_new));
  ACCEPTED((a.null = INDICES | SIZES, a.item_count = 1), TRIANGLE_READERS);

  MISSED(a.null = OBJECT, OBJECT_QUERIES);
  MISSED(a.null = OTHER, SHAPE_PAIRS);
  MISSED(a.null = POINTS, CLASSIC_QUERIES);
  MISSED(a.null = RAY, RAY_QUERIES, CLASSIC_QUERIES);
  MISSED(a.null = OUTPUT, NEAREST, LISTERS, CLASSIC_QUERIES, C(mesh_intersect_many), C(painting_pieces));
  MISSED(a.null = CALLBACK, C(mesh_intersect_if));

  kousa_mesh_free(NULL);
  kousa_shape_free(NULL);
  kousa_painting_free(NULL);
}

static void zero_counts(void) {
  const unsigned arrays = POINTS | INDICES | SIZES;
  ACCEPTED((a.null = arrays, a.vertex_count = a.index_count = a.item_count = a.part_count = 0), INDEX_READERS,
           RING_READERS);
  ACCEPTED((a.null = OUTPUT, a.item_count = a.capacity = 0), PACKERS);
  ACCEPTED((a.null = OUTPUT, a.vertex_count = 0), C(shape_locate_many));
  ACCEPTED((a.null = OBJECT, a.vertex_count = 0), C(shapes_pairs));
  REFUSED(a.capacity = 0, INVALID_ARGUMENT, "", PACKERS);
  MISSED(a.count = 0, ARRAY_QUERIES);
  MISSED((a.null = OBJECT, a.count = 0), ARRAY_QUERIES);
  FOUND((a.null = OUTPUT, a.capacity = 0), LISTERS);
}

static void huge_count(size_t huge) {
  REFUSED(a.vertex_count = huge, TOO_LARGE, "", INDEX_READERS, RING_READERS, C(shapes_pairs));
  REFUSED(a.item_count = huge, TOO_LARGE, "", INDEX_READERS);
  REFUSED((a.null = INDICES | SIZES, a.item_count = huge), TOO_LARGE, "", TRIANGLE_READERS);
  REFUSED(a.index_count = huge, TOO_LARGE, "", C(painting_new));
  REFUSED(a.part_count = huge, TOO_LARGE, "", C(shape_new));
  REFUSED(a.capacity = huge, TOO_LARGE, "", PACKERS);
  REFUSED(a.stride = huge, TOO_LARGE, "", TRIANGLE_READERS);
  REFUSED(a.part_sizes[0] = huge, INVALID_ARGUMENT, "part 0", C(shape_new));
  MISSED(a.count = huge, ARRAY_QUERIES);
  MISSED(a.capacity = huge, LISTERS);
}

static void sizes_indices_and_enums(void) {
  REFUSED(a.stride = 1, INVALID_ARGUMENT, "stride", TRIANGLE_READERS);
  REFUSED(a.stride = 8, INVALID_ARGUMENT, "stride", TRIANGLE_READERS);
  REFUSED(a.stride = 16, INVALID_ARGUMENT, "stride", C(pack4d));
  REFUSED(a.indices[5] = 4, BAD_INDEX, "1: index 4, but there are 4 vertices", INDEX_READERS);
  REFUSED(a.indices[0] = UINT32_MAX, BAD_INDEX, "0: index 4294967295", INDEX_READERS);
  REFUSED(a.vertex_count = 0, BAD_INDEX, "0 vertices", INDEX_READERS);
  REFUSED(a.null = INDICES, BAD_INDEX, "4 vertices", TRIANGLE_READERS);
  REFUSED(a.item_count = 200000001, TOO_LARGE, "limit is 200000000", C(mesh_new));
  REFUSED(a.ids[1] = KOUSA_NO_ID, INVALID_ARGUMENT, "triangle 1", TRIANGLE_READERS);
  REFUSED(a.part_sizes[0] = 3, INVALID_ARGUMENT, "4 points", C(shape_new));
  REFUSED(a.sizes[1] = 2, INVALID_ARGUMENT, "", C(painting_new));
  REFUSED(a.sizes[1] = UINT32_MAX, INVALID_ARGUMENT, "", C(painting_new));
  REFUSED((a.sizes[0] = 6, a.sizes[1] = 0), INVALID_ARGUMENT, "item 1", C(painting_new));
  REFUSED(a.flags = 2, INVALID_ARGUMENT, "flags", C(painting_new));
  REFUSED(a.choice = 2, INVALID_ARGUMENT, "rule", C(polygon_locate));
  REFUSED(a.choice = 3, INVALID_ARGUMENT, "3", C(shape_new), C(shapes_pairs));
  REFUSED(a.choice = UINT32_MAX, INVALID_ARGUMENT, "4294967295", C(polygon_locate), C(shape_new),
          C(shapes_pairs));
  REFUSED(a.choice = KOUSA_DISJOINT, INVALID_ARGUMENT, "at_least", C(shapes_pairs));

  MISSED(a.ray.flags = 32, RAY_QUERIES);
  MISSED(a.ray.flags = 1u << 31, RAY_QUERIES);
  MISSED(a.ray.flags = KOUSA_CULL_BACK | KOUSA_CULL_FRONT, RAY_QUERIES);
  MISSED(a.ray.skip_count = 3, RAY_QUERIES);
  MISSED(a.ray.skip_count = UINT32_MAX, RAY_QUERIES);
  MISSED((a.ray.skip_count = 2, a.ray.skip_ids[1] = 10), RAY_QUERIES);
  FOUND((a.ray.skip_count = 1, a.ray.skip_ids[1] = 10), RAY_QUERIES);
}

static void bad_coordinate(double bad) {
  REFUSED(a.positions[10] = bad, BAD_COORDINATE, "3", INDEX_READERS);
  REFUSED(a.positions[8] = bad, BAD_COORDINATE, "vertex 2", PRECOMPUTERS);
  REFUSED(a.ring[7] = bad, BAD_COORDINATE, "point 3", RING_READERS);
  REFUSED(a.x = bad, BAD_COORDINATE, "", C(polygon_locate));
  ACCEPTED((a.positions[10] = bad, a.item_count = 1, a.index_count = 3), INDEX_READERS);
  MISSED(a.y = bad, C(shape_locate));
}

static void not_finite(double bad) {
  bad_coordinate(bad);
  REFUSED(a.matrix[15] = bad, BAD_COORDINATE, "view_projection[15]", C(painting_new));
  REFUSED(a.line_bias = bad, INVALID_ARGUMENT, "line_bias", C(painting_new));
  for (int axis = 0; axis < 3; ++axis) {
    MISSED(a.ray.origin[axis] = bad, RAY_QUERIES, CLASSIC_QUERIES);
    MISSED(a.ray.direction[axis] = bad, RAY_QUERIES, CLASSIC_QUERIES);
    MISSED(a.positions[axis] = bad, CLASSIC_QUERIES);
  }
}

static void odd_numbers(void) {
  bad_coordinate(-2e70);
  REFUSED(a.positions[0] = 2e18, BAD_COORDINATE, "triangle 0", C(pack8), C(pack4), C(mesh_new));
  ACCEPTED(a.positions[0] = -1e18, INDEX_READERS);
  ACCEPTED(a.positions[0] = a.ring[0] = -1e70, C(pack4d), C(classic_precompute), RING_READERS);
  ACCEPTED(a.positions[0] = a.ring[0] = 1e-44, INDEX_READERS, PRECOMPUTERS, RING_READERS);
  ACCEPTED(a.positions[0] = a.ring[0] = 5e-324, INDEX_READERS, PRECOMPUTERS, RING_READERS);
  REFUSED(a.positions[2] = a.positions[5] = a.positions[8] = 0, INVALID_ARGUMENT, "origin",
          C(classic_precompute_from_origin));

  MISSED(a.ray.direction[2] = 0, RAY_QUERIES, CLASSIC_QUERIES);
  MISSED(a.ray.t_max = NAN, RAY_QUERIES, CLASSIC_QUERIES);
  MISSED(a.ray.t_max = -INFINITY, RAY_QUERIES, CLASSIC_QUERIES);
  MISSED(a.ray.t_min = NAN, RAY_QUERIES);
  MISSED(a.ray.t_min = INFINITY, RAY_QUERIES);
  MISSED((a.ray.t_min = 3, a.ray.t_max = 1), RAY_QUERIES);
  FOUND((a.ray.t_min = -INFINITY, a.ray.direction[2] = 1), RAY_QUERIES);
  FOUND(a.ray.t_min = a.ray.t_max = 2, RAY_QUERIES, CLASSIC_QUERIES);
  FOUND(a.ray.origin[2] = 3e38, RAY_QUERIES);
  FOUND(a.ray.direction[2] = -3e38, RAY_QUERIES);
  FOUND(a.ray.direction[2] = -1e-44, RAY_QUERIES);
}

static void make_objects(void) {
  a = VALID;
  CHECK(kousa_pack8(triangles_f(), &made8, 1) == KOUSA_OK && !finish_call());
  CHECK(kousa_pack4(triangles_f(), &made4, 1) == KOUSA_OK && !finish_call());
  CHECK(kousa_pack4d(triangles_d(), &made4d, 1) == KOUSA_OK && !finish_call());
  CHECK(kousa_mesh_new(triangles_f(), &made_mesh) == KOUSA_OK && !finish_call());
  CHECK(kousa_shape_new(KOUSA_AREA, ring(), 4, a.part_sizes, 1, &made_shape) == KOUSA_OK && !finish_call());
  CHECK(kousa_painting_new(figure(), NULL, &made_painting) == KOUSA_OK && !finish_call());
}

int main(void) {
  CHECK(*kousa_last_error() == 0 && strchr(kousa_version(), '.'));
  make_objects();
  nulls();
  zero_counts();
  huge_count(SIZE_MAX);
  /* Its size in bytes wraps round to 0. */
  huge_count(SIZE_MAX / 4 + 1);
  sizes_indices_and_enums();
  not_finite(NAN);
  not_finite(INFINITY);
  not_finite(-INFINITY);
  odd_numbers();

  memset(&made8, 0, sizeof made8);
  memset(&made4, 0, sizeof made4);
  memset(&made4d, 0, sizeof made4d);
  MISSED(a.ray.t_min = -INFINITY, NEAREST_IN_ARRAY, ALL_IN_ARRAY, C(one_packet), C(occluded8), C(occluded4),
         C(occluded4d));

  kousa_mesh_free(made_mesh);
  kousa_shape_free(made_shape);
  kousa_painting_free(made_painting);
  puts(kousa_isa());
  return failures != 0;
}
