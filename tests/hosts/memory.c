/* The library when memory runs out: under a real cap, and with each allocation refused in turn. */
#define _GNU_SOURCE
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include "allocator.h"
#include "world.h"

static Batch batch;
static bool keeps_memory;

/* Refuses the first allocation and all after it, then the second, and so on. Returns how many calls failed.
 */
static long starve(KousaStatus (*call)(void)) {
  for (long allowed = 0;; ++allowed) {
    const long live_before = live;
    refuse_from = requests + allowed;
    const KousaStatus status = call();
    refuse_from = -1;
    CHECK(live == live_before || (keeps_memory && status == KOUSA_OK));
    if (status == KOUSA_OK) return allowed;
    CHECK(status == KOUSA_OUT_OF_MEMORY && strstr(kousa_last_error(), "memory"));
  }
}

static Digest before_refit;

/* Doubles the float mesh's size and, if that works, halves it again. */
static KousaStatus refit_mesh(void) {
  static float doubled[9 * 60];
  KousaTriangles moved = soup.triangles;
  for (size_t i = 0; i < 9 * moved.triangle_count; ++i) doubled[i] = 2 * moved.positions[i];
  moved.positions = doubled;
  const KousaStatus status = kousa_mesh_refit(meshes[0], &moved, NULL);
  refuse_from = -1;
  if (status == KOUSA_OK) CHECK(kousa_mesh_refit(meshes[0], &soup.triangles, NULL) == KOUSA_OK);
  CHECK(query_everything(&batch) == before_refit);
  return status;
}

/* A tetrahedron less one face, round a whole one that is wound outward too, so that every stage runs. */
static const float NESTED[] = {0, 0, 0, 32, 0, 0, 0, 32, 0, 0, 0, 32, 1, 1, 1, 5, 1, 1, 1, 5, 1, 1, 1, 5};
static const uint32_t NESTED_FACES[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 4, 6, 5, 4, 5, 7, 4, 7, 6, 5, 6, 7};
static const KousaTriangles NESTED_TRIANGLES = {NESTED, 8, 0, NESTED_FACES, 7, NULL};
static const double IN_THE_WALL[3] = {0.5, 0.5, 0.5};
static KousaMesh *nested;

static KousaStatus count_open_edges(void) {
  size_t open = 99;
  const KousaStatus status = kousa_mesh_open_edges(nested, &open);
  CHECK(open == (status == KOUSA_OK ? 3 : 99));
  return status;
}

static KousaStatus locate_in_the_wall(void) {
  KousaLocation location = KOUSA_ON_BOUNDARY;
  const KousaStatus status = kousa_mesh_locate_many(nested, IN_THE_WALL, 1, &location);
  CHECK(location == (status == KOUSA_OK ? KOUSA_INSIDE : KOUSA_ON_BOUNDARY));
  return status;
}

static void refuse_a_survey(void) {
  CHECK(kousa_mesh_new(&NESTED_TRIANGLES, &nested) == KOUSA_OK);
  CHECK(kousa_mesh_open_edges(nested, NULL) == KOUSA_NULL_POINTER);
  refuse_from = requests;
  CHECK(kousa_mesh_locate(nested, IN_THE_WALL) == KOUSA_OUTSIDE && strstr(kousa_last_error(), "memory"));
  refuse_from = -1;
  keeps_memory = true;
  CHECK(starve(count_open_edges) > 0 && kousa_mesh_locate(nested, IN_THE_WALL) == KOUSA_INSIDE);
  CHECK(kousa_mesh_refit(nested, &NESTED_TRIANGLES, NULL) == KOUSA_OK && starve(locate_in_the_wall) > 0);
  keeps_memory = false;
  kousa_mesh_free(nested);
}

static KousaStatus refit_mesh_d(void) { return kousa_mesh_refit_d(meshes[1], &soup.doubles, NULL); }

static void refuse_each_allocation(void) {
  for (options.quality = 0; options.quality <= KOUSA_THOROUGH; ++options.quality) {
    CHECK(starve(build_mesh) > 0 && starve(build_mesh_d) > 0);
    CHECK(starve(build_scene) > 0 && starve(build_bvh) > 0);
  }
  options.quality = KOUSA_BALANCED;
  CHECK(starve(build_painting) > 0 && starve(build_hidden_lines) > 0 && starve(build_layer) > 0);
  CHECK(starve(build_area) > 0 && starve(build_lines) > 0 && starve(build_points) > 0);
  starve(compare_polygons);
  starve(find_pairs);
  starve(join_layer);
  /* A refit frees a part of the survey. */
  keeps_memory = true;
  starve(refit_mesh_d);
  CHECK(query_everything(&batch) == before_refit);
  /* The scene shares this mesh, so the refit makes a copy, and keeps it. */
  CHECK(starve(refit_mesh) > 0);
  keeps_memory = false;
  starve(refit_mesh);
}

static void queries_after_the_survey_do_not_allocate(void) {
  size_t open;
  for (int i = 0; i < 2; ++i) CHECK(kousa_mesh_open_edges(meshes[i], &open) == KOUSA_OK);
  const long before = requests;
  before_refit = query_everything(&batch);
  CHECK(requests == before);
}

static bool has_huge_page_advice(void) {
  char line[256];
  bool found = false;
  FILE *maps = fopen("/proc/self/smaps", "r");
  CHECK(maps);
  while (fgets(line, sizeof line, maps)) found |= strstr(line, "VmFlags:") && strstr(line, " hg");
  fclose(maps);
  return found;
}

static void a_freed_mesh_leaves_no_advice_on_the_heap(void) {
  /* As glibc decides by itself once a host has freed a large block. */
  CHECK(mallopt(M_MMAP_THRESHOLD, 32 << 20) && mallopt(M_TRIM_THRESHOLD, 1 << 30));
  const bool before = has_huge_page_advice();
  make_inputs(100000, 0.001, 20);
  CHECK(build_mesh() == KOUSA_OK && has_huge_page_advice() == before);
}

/* Leaves the process `spare` bytes of address space more than it has now, or lifts the cap for SIZE_MAX. */
static void cap_memory(size_t spare) {
  size_t pages = 0;
  FILE *statm = fopen("/proc/self/statm", "r");
  CHECK(statm && fscanf(statm, "%zu", &pages) == 1 && fclose(statm) == 0);
  struct rlimit limit;
  CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
  limit.rlim_cur = pages * (size_t)sysconf(_SC_PAGESIZE) + spare;
  if (spare == SIZE_MAX) limit.rlim_cur = limit.rlim_max;
  CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
}

static void build_too_much_under_a_cap(void) {
  make_inputs(500000, 0.001, 2000000);
  cap_memory(8 << 20);
  CHECK(build_mesh() == KOUSA_OUT_OF_MEMORY && build_area() == KOUSA_OUT_OF_MEMORY);
  CHECK(build_painting() == KOUSA_OUT_OF_MEMORY && build_mesh_d() == KOUSA_OUT_OF_MEMORY);

  soup.triangles.triangle_count = soup.figure.item_count = point_count = 1000;
  soup.figure.vertex_count = soup.figure.index_count = 3000;
  CHECK(build_mesh() == KOUSA_OK && build_area() == KOUSA_OK && build_painting() == KOUSA_OK);
  cap_memory(SIZE_MAX);
}

int main(void) {
  make_inputs(60, 0.7, 600);
  make_world();
  queries_after_the_survey_do_not_allocate();
  refuse_each_allocation();
  free_world();
  refuse_a_survey();
  build_too_much_under_a_cap();
  a_freed_mesh_leaves_no_advice_on_the_heap();
  return 0;
}
