/* The library when memory runs out: under a real cap, and with each allocation refused in turn. */
#define _GNU_SOURCE
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "allocator.h"
#include "inputs.h"

static Soup soup;
static double *stars[2];
static size_t point_count;
static KousaShape *shapes[40];

static KousaStatus build_mesh(void) {
  KousaMesh *mesh = NULL;
  const KousaStatus status = kousa_mesh_new(&soup.triangles, &mesh);
  CHECK((status == KOUSA_OK) == (mesh != NULL));
  kousa_mesh_free(mesh);
  return status;
}

static KousaStatus build_shape(KousaShapeKind kind) {
  KousaShape *shape = NULL;
  const size_t sizes[2] = {10, point_count - 10};
  const KousaStatus status = kousa_shape_new(kind, stars[0], point_count, sizes, 2, &shape);
  CHECK((status == KOUSA_OK) == (shape != NULL));
  kousa_shape_free(shape);
  return status;
}
static KousaStatus build_area(void) { return build_shape(KOUSA_AREA); }
static KousaStatus build_lines(void) { return build_shape(KOUSA_LINES); }
static KousaStatus build_points(void) { return build_shape(KOUSA_POINTS); }

static KousaStatus build_painting(void) {
  const double perspective[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, -0.2, 0};
  KousaPainting *painting = NULL;
  const KousaStatus status = kousa_painting_new(&soup.figure, perspective, &painting);
  CHECK((status == KOUSA_OK) == (painting != NULL));
  kousa_painting_free(painting);
  return status;
}

static KousaStatus compare_polygons(void) {
  KousaOverlap overlap = 9;
  const KousaStatus status = kousa_polygons_overlap(stars[0], point_count, stars[1], point_count, &overlap);
  CHECK(overlap == (status == KOUSA_OK ? KOUSA_OVERLAPPING : 9));
  return status;
}

static bool count_pair(size_t a, size_t b, void *count) { return a < b && ++*(size_t *)count; }
static KousaStatus find_pairs(void) {
  size_t count = 0;
  const KousaStatus status =
      kousa_shapes_pairs((const KousaShape *const *)shapes, 40, KOUSA_TOUCHING, count_pair, &count);
  CHECK(count == (status == KOUSA_OK ? 40 * 39 / 2 : 0));
  return status;
}

static void make_inputs(size_t triangles, double size, size_t points) {
  soup_free(&soup);
  soup = soup_new(triangles, size);
  point_count = points;
  for (int i = 0; i < 2; ++i) {
    free(stars[i]);
    stars[i] = star_new(points, 0.5 + 0.8 * i, 0.5);
  }
}

/* Refuses the first allocation and all after it, then the second, and so on. Returns how many calls failed.
 */
static long starve(KousaStatus (*call)(void)) {
  for (long allowed = 0;; ++allowed) {
    const long live_before = live;
    refuse_from = requests + allowed;
    const KousaStatus status = call();
    refuse_from = -1;
    CHECK(live == live_before);
    if (status == KOUSA_OK) return allowed;
    CHECK(status == KOUSA_OUT_OF_MEMORY && strstr(kousa_last_error(), "memory"));
  }
}

static void refuse_each_allocation(void) {
  make_inputs(60, 0.7, 600);
  CHECK(starve(build_mesh) > 0 && starve(build_painting) > 0);
  CHECK(starve(build_area) > 0 && starve(build_lines) > 0 && starve(build_points) > 0);
  starve(compare_polygons);
  for (int i = 0; i < 40; ++i)
    CHECK(kousa_shape_new(KOUSA_AREA, stars[i % 2], point_count, &point_count, 1, &shapes[i]) == KOUSA_OK);
  starve(find_pairs);
}

static bool accept_any(const KousaHit *hit, void *user) { return hit && !user; }

static void queries_do_not_allocate(void) {
  KousaMesh *mesh = NULL;
  CHECK(kousa_mesh_new(&soup.triangles, &mesh) == KOUSA_OK);
  const long before = requests;
  KousaPacket8 packets[8];
  CHECK(kousa_pack8(&soup.triangles, packets, 8) == KOUSA_OK);
  KousaRay rays[64];
  KousaHit hits[64];
  size_t found = 0;
  for (uint32_t i = 0, seed = 3; i < 64; ++i) {
    const KousaRay ray = rays[i] = next_ray(&seed);
    found += kousa_intersect8(packets, 8, &ray, hits) + kousa_occluded8(packets, 8, &ray);
    found += kousa_intersect_all8(packets, 8, &ray, hits, 2) + intersect_packet(packets, &ray, hits);
    found += kousa_mesh_intersect(mesh, &ray, hits) + kousa_mesh_occluded(mesh, &ray);
    found += kousa_mesh_intersect_all(mesh, &ray, hits, 2) +
             kousa_mesh_intersect_if(mesh, &ray, accept_any, NULL, hits);
    found += kousa_shape_locate(shapes[0], ray.origin[0], ray.origin[1]);
  }
  CHECK(kousa_mesh_intersect_many(mesh, rays, 64, hits) > 0 && found > 64);
  CHECK(kousa_shapes_intersect(shapes[0], shapes[1]) && kousa_shapes_overlap(shapes[0], shapes[1]));
  CHECK(requests == before);
  kousa_mesh_free(mesh);
}

/* Leaves the process `spare` bytes of address space more than it has now. */
static void cap_memory(size_t spare) {
  size_t pages = 0;
  FILE *statm = fopen("/proc/self/statm", "r");
  CHECK(statm && fscanf(statm, "%zu", &pages) == 1 && fclose(statm) == 0);
  struct rlimit limit;
  CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
  limit.rlim_cur = pages * (size_t)sysconf(_SC_PAGESIZE) + spare;
  CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
}

static void build_too_much_under_a_cap(void) {
  make_inputs(500000, 0.001, 2000000);
  cap_memory(8 << 20);
  CHECK(build_mesh() == KOUSA_OUT_OF_MEMORY && build_area() == KOUSA_OUT_OF_MEMORY);
  CHECK(build_painting() == KOUSA_OUT_OF_MEMORY);

  soup.triangles.triangle_count = soup.figure.item_count = point_count = 1000;
  soup.figure.vertex_count = soup.figure.index_count = 3000;
  CHECK(build_mesh() == KOUSA_OK && build_area() == KOUSA_OK && build_painting() == KOUSA_OK);
}

int main(void) {
  /* Reading KOUSA_ISA allocates, once. */
  CHECK(kousa_isa() != NULL);
  refuse_each_allocation();
  queries_do_not_allocate();
  build_too_much_under_a_cap();
  return 0;
}
