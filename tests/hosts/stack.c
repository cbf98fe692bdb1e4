/* Every call fits a stack of 64 KB, as fibers have, and leaves a callback 20 KB. Prints the most that
   was used. */
#define _GNU_SOURCE
#include <stdint.h>

#include "fiber.h"

static uintptr_t job_start;
static size_t deepest_callback;

static void note_callback(void) {
  const size_t depth = job_start - (uintptr_t)__builtin_frame_address(0);
  if (depth > deepest_callback) deepest_callback = depth;
}

#define ON_CALLBACK note_callback
#include "world.h"

static Batch batch;
static void (*current_job)(void);

static void run_current_job(void) {
  job_start = (uintptr_t)__builtin_frame_address(0);
  current_job();
}

static void make_and_query_everything(void) {
  make_inputs(200, 0.4, 600);
  for (options.quality = 0; options.quality <= KOUSA_THOROUGH; ++options.quality) {
    make_world();
    query_everything(&batch);
    CHECK(kousa_mesh_refit(meshes[0], &soup.triangles, NULL) == KOUSA_OK);
    CHECK(kousa_mesh_refit_d(meshes[1], &soup.doubles, NULL) == KOUSA_OK);
    CHECK(!compare_polygons() && !find_pairs() && !join_layer());
    free_world();
  }
  CHECK(!build_lines() && !build_points() && !build_painting() && !build_hidden_lines());
  CHECK(kousa_mesh_new(NULL, NULL) == KOUSA_NULL_POINTER);
}

static void build_large_objects(void) {
  make_inputs(20000, 0.01, 100000);
  for (options.quality = 0; options.quality <= KOUSA_THOROUGH; ++options.quality) CHECK(!build_mesh());
  CHECK(!build_area() && !build_lines() && !compare_polygons() && !build_painting() && !build_hidden_lines());
}

/* Triangles that grow geometrically make the deepest BVH. */
static void build_and_trace_a_deep_mesh(void) {
  enum { STEPS = 1300, COPIES = 5 };
  static float corners[STEPS * COPIES][9];
  for (int i = 0; i < STEPS * COPIES; ++i) {
    const float r = (float)pow(1.1, i % STEPS - 880);
    memcpy(corners[i], (float[]){r, 0, 0, r, r / 100, 0, r, 0, r / 100}, sizeof *corners);
  }
  const KousaTriangles triangles = {corners[0], 3 * STEPS * COPIES, 0, NULL, STEPS * COPIES, NULL};
  for (int i = 0; i < BATCH; ++i)
    batch.rays[i] = (KousaRay){.direction = {1, (float)i * 1e-5f, 1e-3f}, .t_min = 1e-3f, .t_max = INFINITY};
  for (options.quality = 0; options.quality <= KOUSA_THOROUGH; ++options.quality) {
    KousaMesh *mesh = NULL;
    CHECK(kousa_mesh_new_with(&triangles, &options, &mesh) == KOUSA_OK);
    CHECK(kousa_mesh_refit(mesh, &triangles, NULL) == KOUSA_OK);
    CHECK(kousa_mesh_intersect_many(mesh, batch.rays, BATCH, batch.hits) == BATCH);
    CHECK(kousa_mesh_intersect_all(mesh, batch.rays, batch.hits, 4) > 400 * COPIES);
    KousaScene *placed = NULL;
    const KousaInstance instance = {mesh, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, 0, 0};
    static KousaSceneRay rays[BATCH];
    static KousaSceneHit hits[BATCH];
    /* Before t = 2, thousands of hits lie so close that only the slow, exact stage can order them. */
    for (int i = 0; i < BATCH; ++i)
      rays[i].ray = (KousaRay){{-1, 0, 0}, i % 64 ? 2 : 0, {1, 0, 0}, INFINITY, 0, 0, {0, 0}};
    CHECK(kousa_scene_new(&instance, 1, NULL, &placed) == KOUSA_OK);
    CHECK(kousa_scene_intersect_many(placed, rays, BATCH, NULL, hits) == BATCH);
    const KousaFilter filter = {is_even_in_scene, NULL};
    CHECK(kousa_scene_intersect_many(placed, rays, BATCH, &filter, hits) > 0);
    kousa_scene_free(placed);
    size_t pairs = 0;
    CHECK(kousa_mesh_self_pairs(mesh, count_ids, &pairs) == KOUSA_OK && pairs > 0);
    CHECK(kousa_mesh_closest(mesh, (double[]){0, 0, 0}, INFINITY, batch.closest));
    kousa_mesh_free(mesh);
    /* Most of its triangles lie within the rounding of its size, so clearance tries all their pairs. One copy
       is as deep. */
    const KousaTriangles one_copy = {corners[0], 3 * STEPS, 0, NULL, STEPS, NULL};
    CHECK(kousa_mesh_new_with(&one_copy, &options, &mesh) == KOUSA_OK);
    const double mirror[16] = {-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    CHECK(kousa_meshes_closest(mesh, mesh, mirror, INFINITY, batch.closest) == KOUSA_OK);
    CHECK(batch.closest[0].id != KOUSA_NO_ID);
    kousa_mesh_free(mesh);
  }
}

int main(void) {
  void (*const jobs[])(void) = {make_and_query_everything, build_large_objects, build_and_trace_a_deep_mesh};
  size_t most = 0;
  for (size_t i = 0; i < sizeof jobs / sizeof *jobs; ++i) {
    current_job = jobs[i];
    const size_t used = on_a_fiber(run_current_job);
    if (used > most) most = used;
  }
  CHECK(deepest_callback > 0 && deepest_callback <= STACK - (20 << 10));
  printf("%zu\n", most);
  return 0;
}
