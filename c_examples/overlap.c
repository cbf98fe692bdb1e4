/* Shapes in the plane: two rings in one call, then indexed shapes, a point, all pairs, and a layer. */
#include <kousa/kousa.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const OVERLAPS[] = {"disjoint", "touching", "overlapping"};
static const char *const LOCATIONS[] = {"outside", "on the boundary of", "inside"};
static const char *const NAMES[] = {"park", "pond", "path", "well"};

static void check(KousaStatus status) {
  if (status != KOUSA_OK) {
    fprintf(stderr, "overlap: %s\n", kousa_last_error());
    exit(EXIT_FAILURE);
  }
}

static bool print_pair(size_t a, size_t b, void *user) {
  KousaShape *const *shapes = user;
  printf("%s and %s: %s\n", NAMES[a], NAMES[b], OVERLAPS[kousa_shapes_overlap(shapes[a], shapes[b])]);
  return true; /* go on */
}

static bool print_cover(size_t in_layer, size_t in_shapes, void *user) {
  (void)in_shapes;
  printf("the %s covers the %s\n", NAMES[in_layer], (const char *)user);
  return true;
}

int main(void) {
  /* Two triangles that share an edge, straight from their arrays. */
  const double left[] = {0, 0, 3, 1, 0, 4}, right[] = {3, 1, 5, 4, 0, 4};
  KousaOverlap overlap;
  check(kousa_polygons_overlap(left, 3, right, 3, &overlap));
  printf("the triangles are %s\n", OVERLAPS[overlap]);

  /* A park with a hole, a pond that fills the hole, a path that ends at the pond, and a well. */
  const double park[] = {0, 0, 9, 0, 9, 9, 0, 9, /* the hole */ 3, 3, 6, 3, 6, 6, 3, 6};
  const double pond[] = {3, 3, 6, 3, 6, 6, 3, 6}, path[] = {-2, 1, 1, 1, 3, 4}, well[] = {12, 5};
  const size_t park_sizes[] = {4, 4}, pond_size = 4, path_size = 3, well_size = 1;
  KousaShape *shapes[4];
  check(kousa_shape_new(KOUSA_AREA, park, 8, park_sizes, 2, &shapes[0]));
  check(kousa_shape_new(KOUSA_AREA, pond, 4, &pond_size, 1, &shapes[1]));
  check(kousa_shape_new(KOUSA_LINES, path, 3, &path_size, 1, &shapes[2]));
  check(kousa_shape_new(KOUSA_POINTS, well, 1, &well_size, 1, &shapes[3]));

  printf("(4, 5) is %s the park\n", LOCATIONS[kousa_shape_locate(shapes[0], 4, 5)]);
  check(kousa_shapes_pairs((const KousaShape *const *)shapes, 4, KOUSA_TOUCHING, print_pair, shapes));

  /* A layer shares its shapes, so they can go. Which of them covers a bench, and holds each visitor? */
  KousaLayer *layer;
  check(kousa_layer_new((const KousaShape *const *)shapes, 4, &layer));
  for (size_t i = 0; i < 4; i++) kousa_shape_free(shapes[i]);

  const double bench_ends[] = {6, 4, 8, 4}, visitors[] = {5, 5, 20, 20};
  const size_t bench_size = 2;
  KousaShape *bench;
  check(kousa_shape_new(KOUSA_LINES, bench_ends, 2, &bench_size, 1, &bench));
  check(kousa_layer_query(layer, KOUSA_COVERS, (const KousaShape *const *)&bench, 1, print_cover, "bench"));
  uint32_t first[2];
  check(kousa_layer_locate_many(layer, visitors, 2, first));
  for (size_t i = 0; i < 2; i++)
    printf("visitor %zu is in the %s\n", i, first[i] == KOUSA_NO_ID ? "open" : NAMES[first[i]]);

  kousa_shape_free(bench);
  kousa_layer_free(layer);
  return EXIT_SUCCESS;
}
