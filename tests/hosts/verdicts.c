/* The shared library's own verdicts, on whichever CPU runs it, against integer arithmetic. Points lie on a
   coarse, skewed lattice, or one unit off it, so many rays graze an edge and products don't fit a float.
   Prints the instruction set. */
#include "inputs.h"

#ifndef ROUNDS
#define ROUNDS 60
#endif

/* Eight packets of four are enough for a sweep to use the sieve. */
enum { TRIANGLES = 32, RAYS = 100 };

__extension__ typedef __int128 Wide;
typedef struct {
  int64_t x, y, z;
} Point;

static uint32_t seed = 4;
static int64_t below(int count) { return (int64_t)(next_number(&seed) * count); }

/* Each coordinate is below 2^23, so points and their differences are floats. */
static Point next_point(void) {
  const int64_t i = below(3), j = below(3), k = below(3), nudge = below(8) == 0;
  return (Point){1299709 * i + 104729 * j + nudge, 1111111 * j - 224737 * k, 999983 * k + 350377 * i};
}

static Point minus(Point a, Point b) { return (Point){a.x - b.x, a.y - b.y, a.z - b.z}; }

static int volume_sign(Point a, Point b, Point c) {
  const Wide volume = (Wide)a.x * (b.y * c.z - b.z * c.y) + (Wide)a.y * (b.z * c.x - b.x * c.z) +
                      (Wide)a.z * (b.x * c.y - b.y * c.x);
  return (volume > 0) - (volume < 0);
}

static size_t hit_count, graze_count;

/* Whether the closed segment meets the closed triangle, and is not parallel to it. */
static bool meets(Point from, Point to, const Point *corners) {
  int lowest = 1, highest = -1, product = 1;
  for (int k = 0; k < 3; ++k) {
    const int side = volume_sign(minus(to, from), minus(corners[k], from), minus(corners[(k + 1) % 3], from));
    if (side < lowest) lowest = side;
    if (side > highest) highest = side;
    product *= side;
  }
  const Point e1 = minus(corners[1], corners[0]), e2 = minus(corners[2], corners[0]);
  const int start = volume_sign(e1, e2, minus(from, corners[0]));
  const int end = volume_sign(e1, e2, minus(to, corners[0]));
  const bool hit = start != end && (lowest >= 0 || highest <= 0);
  hit_count += hit;
  graze_count += hit && product * start * end == 0;
  return hit;
}

/* Sets `found` to the ids that a call lists, one bit each. */
#define LIST(found, Hit, call, ...)                                                          \
  do {                                                                                       \
    Hit hits[TRIANGLES];                                                                     \
    found = 0;                                                                               \
    for (size_t n = call(__VA_ARGS__, hits, TRIANGLES); n > 0;) found ^= 1u << hits[--n].id; \
  } while (0)

static void one_round(void) {
  Point corners[3 * TRIANGLES];
  float floats[3 * TRIANGLES][3];
  double doubles[3 * TRIANGLES][3];
  for (int i = 0; i < 3 * TRIANGLES; ++i) {
    const Point p = corners[i] = next_point();
    doubles[i][0] = floats[i][0] = p.x;
    doubles[i][1] = floats[i][1] = p.y;
    doubles[i][2] = floats[i][2] = p.z;
  }
  const KousaTriangles input = {(const float *)floats, 3 * TRIANGLES, 0, NULL, TRIANGLES, NULL};
  const KousaTrianglesD input_d = {(const double *)doubles, 3 * TRIANGLES, 0, NULL, TRIANGLES, NULL};
  KousaPacket8 eights[TRIANGLES / 8];
  KousaPacket4 fours[TRIANGLES / 4];
  KousaPacket4D fours_d[TRIANGLES / 4];
  KousaMesh *mesh;
  CHECK(kousa_pack8(&input, eights, TRIANGLES / 8) == KOUSA_OK);
  CHECK(kousa_pack4(&input, fours, TRIANGLES / 4) == KOUSA_OK);
  CHECK(kousa_pack4d(&input_d, fours_d, TRIANGLES / 4) == KOUSA_OK);
  CHECK(kousa_mesh_new(&input, &mesh) == KOUSA_OK);

  for (int i = 0; i < RAYS; ++i) {
    const Point from = next_point(), to = next_point(), d = minus(to, from);
    const KousaRay ray = {.origin = {from.x, from.y, from.z}, .direction = {d.x, d.y, d.z}, .t_max = 1};
    const KousaRayD ray_d = {.origin = {from.x, from.y, from.z}, .direction = {d.x, d.y, d.z}, .t_max = 1};
    uint32_t wanted = 0, found;
    for (int id = 0; id < TRIANGLES; ++id) wanted |= (uint32_t)meets(from, to, corners + 3 * id) << id;

    LIST(found, KousaHit, kousa_intersect_all8, eights, TRIANGLES / 8, &ray);
    CHECK(found == wanted);
    LIST(found, KousaHit, kousa_intersect_all4, fours, TRIANGLES / 4, &ray);
    CHECK(found == wanted);
    LIST(found, KousaHitD, kousa_intersect_all4d, fours_d, TRIANGLES / 4, &ray_d);
    CHECK(found == wanted);
    LIST(found, KousaHit, kousa_mesh_intersect_all, mesh, &ray);
    CHECK(found == wanted);
    KousaHit hit;
    CHECK(kousa_mesh_intersect(mesh, &ray, &hit) ? wanted >> hit.id & 1 : wanted == 0);
    CHECK(kousa_mesh_occluded(mesh, &ray) == (wanted != 0));
  }
  kousa_mesh_free(mesh);
}

int main(void) {
  for (int round = 0; round < ROUNDS; ++round) one_round();
  CHECK(hit_count > ROUNDS * RAYS && graze_count > hit_count / 4);
  puts(kousa_isa());
  return 0;
}
