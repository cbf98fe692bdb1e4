/* Careless calls to every exported function. Prints the instruction set. */
#include "mesh_calls.h"

typedef struct {
  const char *name;
  size_t (*make)(void);
} Call;

#define C(name) \
  { #name, name }

#define BOTH(name) C(name), C(name##_d)

#define PACKERS C(pack8), C(pack4), C(pack4d)
#define MESH_MAKERS C(mesh_new), C(mesh_new_with), C(mesh_new_d)
#define REFITS BOTH(mesh_refit)
#define BUILDERS C(mesh_new_with), C(mesh_new_d), REFITS, C(scene_new)
#define TRIANGLE_READERS PACKERS, MESH_MAKERS
#define PAINTERS C(painting_new), C(painting_new_with), C(painting_new_by_axis)
#define INDEX_READERS TRIANGLE_READERS, PAINTERS
#define PRECOMPUTERS C(classic_precompute), C(classic_precompute_from_origin)
#define CLASSIC_QUERIES C(classic_intersect), C(classic_intersect_ex)
#define NEAREST_IN_ARRAY C(intersect8), C(intersect4), C(intersect4d)
#define ALL_IN_ARRAY C(intersect_all8), C(intersect_all4), C(intersect_all4d)
#define BATCHES \
  BOTH(mesh_intersect_many), BOTH(mesh_occluded_many), C(scene_intersect_many), C(scene_occluded_many)
#define ARRAY_QUERIES NEAREST_IN_ARRAY, ALL_IN_ARRAY, C(occluded8), C(occluded4), C(occluded4d), BATCHES
#define ALL_IN_BVH BOTH(mesh_intersect_all), C(scene_intersect_all)
#define NEAREST_IN_BVH BOTH(mesh_intersect), C(scene_intersect)
#define FILTERED BOTH(mesh_intersect_if), BOTH(mesh_occluded_if)
#define LISTERS ALL_IN_ARRAY, ALL_IN_BVH
#define NEAREST NEAREST_IN_ARRAY, C(one_packet), NEAREST_IN_BVH, BOTH(mesh_intersect_if)
#define RAY_QUERIES \
  ARRAY_QUERIES, C(one_packet), NEAREST_IN_BVH, ALL_IN_BVH, FILTERED, BOTH(mesh_occluded), C(scene_occluded)
#define BOUNDS C(mesh_bounds), C(scene_bounds)
#define POLYGON_PAIRS C(polygons_intersect), C(polygons_overlap)
#define RING_READERS \
  POLYGON_PAIRS, C(polygon_locate), C(shape_new), C(shape_locate_many), C(layer_locate_many)
#define SHAPE_PAIRS C(shapes_intersect), C(shapes_overlap), C(shape_covers)
#define OBJECT_QUERIES                                                                                  \
  RAY_QUERIES, SHAPE_PAIRS, BOUNDS, C(shape_locate), C(shape_bytes), C(mesh_bytes), C(painting_pieces), \
      C(scene_bytes)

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
  REFUSED(a.null = SIZES, NULL_POINTER, "sizes", C(shape_new), PAINTERS);
  REFUSED(a.null = INDICES, NULL_POINTER, "indices", PAINTERS);
  REFUSED(a.null = CALLBACK, NULL_POINTER, "visit", C(shapes_pairs));
  ACCEPTED(a.null = OTHER, PAINTERS);
  ACCEPTED((a.null = INDICES | SIZES, a.item_count = 1), TRIANGLE_READERS);

  MISSED(a.null = OBJECT, OBJECT_QUERIES);
  MISSED(a.null = OTHER, SHAPE_PAIRS);
  MISSED(a.null = POINTS, CLASSIC_QUERIES);
  MISSED(a.null = RAY, RAY_QUERIES, CLASSIC_QUERIES);
  MISSED(a.null = OUTPUT, NEAREST, LISTERS, CLASSIC_QUERIES, BATCHES, C(painting_pieces));
  MISSED(a.null = CALLBACK, FILTERED);

  kousa_mesh_free(NULL);
  kousa_scene_free(NULL);
  kousa_shape_free(NULL);
  kousa_layer_free(NULL);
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
  REFUSED(a.index_count = huge, TOO_LARGE, "", PAINTERS);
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
  REFUSED(a.item_count = 200000001, TOO_LARGE, "limit is 200000000", MESH_MAKERS);
  REFUSED(a.ids[1] = KOUSA_NO_ID, INVALID_ARGUMENT, "triangle 1", TRIANGLE_READERS);
  REFUSED(a.part_sizes[0] = 3, INVALID_ARGUMENT, "4 points", C(shape_new));
  REFUSED(a.sizes[1] = 2, INVALID_ARGUMENT, "", PAINTERS);
  REFUSED(a.sizes[1] = UINT32_MAX, INVALID_ARGUMENT, "", PAINTERS);
  REFUSED((a.sizes[0] = 6, a.sizes[1] = 0), INVALID_ARGUMENT, "item 1", PAINTERS);
  REFUSED(a.flags = 2, INVALID_ARGUMENT, "flags", PAINTERS);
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
  REFUSED(a.matrix[15] = bad, BAD_COORDINATE, "view_projection[15]", PAINTERS);
  REFUSED(a.line_bias = bad, INVALID_ARGUMENT, "line_bias", PAINTERS);
  for (int axis = 0; axis < 3; ++axis) {
    MISSED(a.ray.origin[axis] = bad, RAY_QUERIES, CLASSIC_QUERIES);
    MISSED(a.ray.direction[axis] = bad, RAY_QUERIES, CLASSIC_QUERIES);
    MISSED(a.positions[axis] = bad, CLASSIC_QUERIES);
  }
}

static void odd_numbers(void) {
  bad_coordinate(-2e70);
  REFUSED(a.positions[0] = 2e18, BAD_COORDINATE, "triangle 0", C(pack8), C(pack4), C(mesh_new),
          C(mesh_new_with), C(mesh_refit));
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

static void ray_flags(void) {
  FOUND(a.choice = 0, RAY_QUERIES);
  FOUND(a.ray.flags = KOUSA_OPEN_ENDS, RAY_QUERIES);
  MISSED((a.ray.flags = KOUSA_OPEN_ENDS, a.ray.t_min = 3), RAY_QUERIES);
  /* The point is (0, 0, 0), and then the origin itself. */
  FOUND((a.ray.flags = KOUSA_TO_POINT, a.ray.direction[2] = 0), RAY_QUERIES);
  MISSED((a.ray.flags = KOUSA_TO_POINT, memcpy(a.ray.direction, a.ray.origin, sizeof a.ray.origin)),
         RAY_QUERIES);
}

static void builds_and_refits(void) {
  ACCEPTED(a.null = 0, BUILDERS);
  ACCEPTED(a.null = BUILD, BUILDERS);
  ACCEPTED(a.quality = KOUSA_THOROUGH, BUILDERS);
  REFUSED(a.quality = 3, INVALID_ARGUMENT, "quality is 3", C(mesh_new_with), C(mesh_new_d), C(scene_new));
  ACCEPTED(a.quality = 3, REFITS);
  REFUSED(a.build_flags = 2, INVALID_ARGUMENT, "flags is 2", BUILDERS);
  ACCEPTED((a.build_flags = KOUSA_DROP_BAD_TRIANGLES, a.positions[10] = NAN), BUILDERS);
  REFUSED((a.build_flags = KOUSA_DROP_BAD_TRIANGLES, a.indices[5] = 4), BAD_INDEX, "index 4",
          C(mesh_new_with), C(mesh_new_d), REFITS);

  REFUSED(a.null = OBJECT, NULL_POINTER, "triangles", REFITS);
  REFUSED(a.null = POINTS, NULL_POINTER, "positions", REFITS);
  REFUSED(a.null = OUTPUT, NULL_POINTER, "mesh", REFITS);
  REFUSED(a.item_count = 1, INVALID_ARGUMENT, "2", REFITS);
  REFUSED(a.choice = 0, INVALID_ARGUMENT, "float", REFITS);
  REFUSED(a.stride = 8, INVALID_ARGUMENT, "stride", REFITS);
  REFUSED(a.vertex_count = SIZE_MAX, TOO_LARGE, "", REFITS);
  REFUSED(a.ids[1] = KOUSA_NO_ID, INVALID_ARGUMENT, "triangle 1", REFITS);
  REFUSED(a.positions[10] = NAN, BAD_COORDINATE, "3", REFITS);
  MISSED(a.null = OUTPUT, BOUNDS);
  MISSED(a.null = OTHER, BOUNDS);
}

static void scenes(void) {
  REFUSED(a.null = OBJECT, NULL_POINTER, "instances", C(scene_new));
  REFUSED(a.null = OTHER, NULL_POINTER, "instance 0", C(scene_new));
  REFUSED(a.null = OUTPUT, NULL_POINTER, "scene", C(scene_new));
  ACCEPTED((a.null = OBJECT, a.count = 0), C(scene_new));
  REFUSED(a.count = SIZE_MAX, TOO_LARGE, "", C(scene_new));
  ACCEPTED(a.flags = KOUSA_OPAQUE, C(scene_new));
  REFUSED(a.flags = 2, INVALID_ARGUMENT, "flags", C(scene_new));
  REFUSED(a.choice = 0, INVALID_ARGUMENT, "float", C(scene_new));
  REFUSED(a.matrix[3] = 5, INVALID_ARGUMENT, "transposed", C(scene_new));
  REFUSED(a.matrix[5] = NAN, BAD_COORDINATE, "instance 0", C(scene_new));
  REFUSED(a.matrix[12] = 2e18, BAD_COORDINATE, "instance 0", C(scene_new));
  ACCEPTED(a.matrix[15] = 1 + 5e-6, C(scene_new));
  ACCEPTED(a.matrix[0] = 0, C(scene_new));

#define SCENE_QUERIES                                                                     \
  C(scene_intersect), C(scene_occluded), C(scene_intersect_all), C(scene_intersect_many), \
      C(scene_occluded_many)
  FOUND(a.null = OTHER, SCENE_QUERIES);
  FOUND(a.null = CALLBACK, SCENE_QUERIES);
  FOUND(a.kinds = ~2u, SCENE_QUERIES);
  MISSED(a.kinds = 2, SCENE_QUERIES);
}

static void points_and_pairs(void) {
#define CLOSEST C(mesh_closest), C(mesh_closest_many)
#define TWO_MESHES C(meshes_pairs), C(meshes_closest)
#define PAIRS C(meshes_pairs), C(mesh_self_pairs)
  FOUND(a.null = 0, CLOSEST, C(mesh_locate));
  FOUND((a.z = 1e60, a.radius = INFINITY), CLOSEST);
  MISSED(a.null = OBJECT, CLOSEST, C(mesh_locate));
  MISSED(a.null = POINTS, CLOSEST, C(mesh_locate));
  MISSED(a.null = OUTPUT, CLOSEST);
  MISSED(a.z = NAN, CLOSEST, C(mesh_locate));
  MISSED((a.x = -INFINITY, a.radius = INFINITY), CLOSEST, C(mesh_locate));
  MISSED((a.z = 2e70, a.radius = INFINITY), CLOSEST, C(mesh_locate));
  MISSED(a.radius = NAN, CLOSEST);
  MISSED(a.radius = -1, CLOSEST);
  MISSED(a.count = SIZE_MAX, C(mesh_closest_many));

  ACCEPTED(a.null = BUILD, PAIRS, C(mesh_locate_many), C(mesh_open_edges));
  ACCEPTED((a.null = POINTS | OUTPUT, a.count = 0), PAIRS, C(mesh_locate_many));
  REFUSED(a.null = OBJECT, NULL_POINTER, "NULL", PAIRS, C(mesh_locate_many), C(mesh_open_edges));
  REFUSED(a.null = OUTPUT, NULL_POINTER, "count", C(mesh_open_edges));
  REFUSED(a.null = POINTS, NULL_POINTER, "points", C(mesh_locate_many));
  REFUSED(a.null = OUTPUT, NULL_POINTER, "locations", C(mesh_locate_many));
  REFUSED(a.count = SIZE_MAX, TOO_LARGE, "", C(mesh_locate_many));
  REFUSED(a.z = NAN, BAD_COORDINATE, "point 0", C(mesh_locate_many));
  ACCEPTED(a.null = BUILD, C(meshes_closest));
  ACCEPTED(a.radius = -1, C(meshes_closest));
  ACCEPTED((a.matrix[12] = 1e70, a.radius = INFINITY), C(meshes_closest));
  REFUSED(a.radius = NAN, INVALID_ARGUMENT, "radius", C(meshes_closest));
  REFUSED(a.null = OUTPUT, NULL_POINTER, "closest", C(meshes_closest));
  REFUSED(a.null = OBJECT, NULL_POINTER, "a is NULL", TWO_MESHES);
  REFUSED(a.null = OTHER, NULL_POINTER, "b is NULL", TWO_MESHES);
  REFUSED(a.null = CALLBACK, NULL_POINTER, "visit", PAIRS);
  REFUSED(a.matrix[0] = 0, INVALID_ARGUMENT, "determinant", TWO_MESHES);
  REFUSED(a.matrix[3] = 5, INVALID_ARGUMENT, "transposed", TWO_MESHES);
  REFUSED(a.matrix[12] = INFINITY, BAD_COORDINATE, "", TWO_MESHES);
}

static void boxes(void) {
  ACCEPTED(a.null = BUILD, C(bvh_new));
  ACCEPTED((a.null = POINTS, a.count = 0), C(bvh_new));
  REFUSED(a.null = POINTS, NULL_POINTER, "boxes", C(bvh_new));
  REFUSED(a.null = OUTPUT, NULL_POINTER, "bvh", C(bvh_new));
  REFUSED(a.count = SIZE_MAX, TOO_LARGE, "", C(bvh_new));
  REFUSED(a.count = 200000001, TOO_LARGE, "limit is 200000000", C(bvh_new));
  REFUSED(a.quality = 3, INVALID_ARGUMENT, "quality is 3", C(bvh_new));
  REFUSED(a.positions[1] = NAN, BAD_COORDINATE, "box 0: its low y", C(bvh_new));
  ACCEPTED((a.positions[1] = NAN, a.build_flags = KOUSA_DROP_BAD_TRIANGLES), C(bvh_new));
  ACCEPTED(a.positions[1] = INFINITY, C(bvh_new));

  FOUND(a.null = 0, C(bvh_bytes), C(bvh_trace), C(bvh_near));
  MISSED(a.null = OBJECT, C(bvh_bytes), C(bvh_trace), C(bvh_near));
  MISSED(a.null = CALLBACK, C(bvh_trace), C(bvh_near));
  MISSED(a.null = RAY | POINTS, C(bvh_trace), C(bvh_near));
  MISSED(a.x = a.ray.origin[0] = NAN, C(bvh_trace), C(bvh_near));
  MISSED(a.z = a.ray.direction[2] = -INFINITY, C(bvh_trace), C(bvh_near));
  MISSED(a.radius = a.ray.t_max = NAN, C(bvh_trace), C(bvh_near));
  MISSED(a.radius = a.ray.t_max = -1, C(bvh_trace), C(bvh_near));
  MISSED(a.ray.direction[2] = 0, C(bvh_trace));
  MISSED(a.ray.flags = 32, C(bvh_trace));
  MISSED(a.ray.skip_count = 1, C(bvh_trace));
  FOUND(a.ray.flags = KOUSA_CULL_BACK | KOUSA_CULL_FRONT, C(bvh_trace));
  FOUND(a.ray.origin[2] = 3e38, C(bvh_trace));
  FOUND((a.z = 1e60, a.radius = INFINITY), C(bvh_near));
  kousa_bvh_free(NULL);
}

static void layers_and_tolerances(void) {
  ACCEPTED(a.null = 0, C(layer_new), C(layer_query));
  ACCEPTED((a.null = POINTS, a.vertex_count = 0), C(layer_new), C(layer_query));
  REFUSED(a.null = POINTS, NULL_POINTER, "shapes", C(layer_new), C(layer_query));
  REFUSED(a.null = OTHER, NULL_POINTER, "3", C(layer_new), C(layer_query));
  REFUSED(a.null = OUTPUT, NULL_POINTER, "layer", C(layer_new));
  REFUSED(a.null = OBJECT, NULL_POINTER, "layer", C(layer_query), C(layer_locate_many));
  REFUSED(a.null = CALLBACK, NULL_POINTER, "visit", C(layer_query));
  REFUSED(a.vertex_count = SIZE_MAX, TOO_LARGE, "", C(layer_new), C(layer_query));
  REFUSED(a.choice = 0, INVALID_ARGUMENT, "relation", C(layer_query));
  REFUSED(a.choice = 5, INVALID_ARGUMENT, "relation", C(layer_query));

  ACCEPTED((a.flags = KOUSA_VISIBLE_ONLY, a.tolerance = 1e-3), PAINTERS);
  const double bad[] = {-1, NAN, INFINITY, 2e70};
  for (int k = 0; k < 4; ++k)
    REFUSED(a.tolerance = bad[k], INVALID_ARGUMENT, "tolerance", C(painting_new_with),
            C(painting_new_by_axis));
}

static void make_objects(void) {
  a = VALID;
  CHECK(kousa_pack8(triangles_f(), &made8, 1) == KOUSA_OK && !finish_call());
  CHECK(kousa_pack4(triangles_f(), &made4, 1) == KOUSA_OK && !finish_call());
  CHECK(kousa_pack4d(triangles_d(), &made4d, 1) == KOUSA_OK && !finish_call());
  CHECK(kousa_mesh_new(triangles_f(), &made_mesh) == KOUSA_OK && !finish_call());
  CHECK(kousa_mesh_new_d(triangles_d(), NULL, &made_mesh_d) == KOUSA_OK && !finish_call());
  CHECK(kousa_bvh_new(box(), 1, NULL, &made_bvh) == KOUSA_OK && !finish_call());
  a.matrix[10] = 1;
  CHECK(kousa_scene_new(instance(), 1, NULL, &made_scene) == KOUSA_OK && !finish_call());
  CHECK(kousa_shape_new(KOUSA_AREA, ring(), 4, a.part_sizes, 1, &made_shape) == KOUSA_OK && !finish_call());
  CHECK(kousa_layer_new((const KousaShape *[]){made_shape}, 1, &made_layer) == KOUSA_OK);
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
  ray_flags();
  builds_and_refits();
  scenes();
  points_and_pairs();
  boxes();
  layers_and_tolerances();

  memset(&made8, 0, sizeof made8);
  memset(&made4, 0, sizeof made4);
  memset(&made4d, 0, sizeof made4d);
  MISSED(a.ray.t_min = -INFINITY, NEAREST_IN_ARRAY, ALL_IN_ARRAY, C(one_packet), C(occluded8), C(occluded4),
         C(occluded4d));

  kousa_mesh_free(made_mesh);
  kousa_mesh_free(made_mesh_d);
  kousa_scene_free(made_scene);
  kousa_bvh_free(made_bvh);
  kousa_layer_free(made_layer);
  kousa_shape_free(made_shape);
  kousa_painting_free(made_painting);
  puts(kousa_isa());
  return failures != 0;
}
