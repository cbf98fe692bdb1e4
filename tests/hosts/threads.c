/* Many threads query the same objects at once, and each keeps its own error message. */
#include <pthread.h>
#include <string.h>

#include "inputs.h"

enum { THREADS = 8, QUERIES = 400, TRIANGLES = 800, POINTS = 500 };

static KousaPacket8 packets[TRIANGLES / 8];
static KousaMesh *mesh;
static KousaShape *shapes[2];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_here = PTHREAD_COND_INITIALIZER;
static int waiting;

static void wait_for_the_others(void) {
  pthread_mutex_lock(&lock);
  if (++waiting == THREADS) pthread_cond_broadcast(&all_here);
  while (waiting < THREADS) pthread_cond_wait(&all_here, &lock);
  pthread_mutex_unlock(&lock);
}

static bool has_even_id(const KousaHit *hit, void *user) { return !user && hit->id % 2 == 0; }

/* A digest of the answers to every kind of query. */
static uint64_t query_everything(void) {
  uint64_t digest = 0;
  uint32_t seed = 2;
  size_t hit_count = 0;
  for (int i = 0; i < QUERIES; ++i) {
    const KousaRay ray = next_ray(&seed);
    KousaHit hits[4] = {{.id = 0}};
    const size_t count = kousa_mesh_intersect_all(mesh, &ray, NULL, 0);
    CHECK(count == kousa_intersect_all8(packets, TRIANGLES / 8, &ray, NULL, 0));
    CHECK(kousa_mesh_occluded(mesh, &ray) == (count > 0));
    hit_count += kousa_mesh_intersect(mesh, &ray, &hits[0]);
    kousa_mesh_intersect_if(mesh, &ray, has_even_id, NULL, &hits[1]);
    kousa_mesh_intersect_many(mesh, &ray, 1, &hits[2]);
    kousa_intersect8(packets, TRIANGLES / 8, &ray, &hits[3]);
    for (int k = 0; k < 4; ++k) digest = digest * 31 + hits[k].id;
    digest = digest * 31 + kousa_shape_locate(shapes[0], ray.origin[0], ray.origin[1]);
    CHECK(kousa_shapes_overlap(shapes[0], shapes[1]) == KOUSA_OVERLAPPING);
  }
  CHECK(hit_count > QUERIES / 4);
  return digest;
}

typedef struct {
  pthread_t thread;
  uint32_t bad_index;
  uint64_t digest;
} Worker;

static void *work(void *argument) {
  Worker *worker = argument;
  CHECK(*kousa_last_error() == 0);
  const float corner[3] = {0, 0, 0};
  const uint32_t indices[3] = {0, 0, worker->bad_index};
  const KousaTriangles bad = {corner, 1, 0, indices, 1, NULL};
  KousaPacket8 packet;
  CHECK(kousa_pack8(&bad, &packet, 1) == KOUSA_BAD_INDEX);
  const char *message = kousa_last_error();

  wait_for_the_others();
  worker->digest = query_everything();
  char mine[32];
  snprintf(mine, sizeof mine, "index %u,", (unsigned)worker->bad_index);
  CHECK(strstr(message, mine) && strstr(kousa_last_error(), mine));
  return NULL;
}

int main(void) {
  Soup soup = soup_new(TRIANGLES, 0.3);
  CHECK(kousa_pack8(&soup.triangles, packets, TRIANGLES / 8) == KOUSA_OK);
  CHECK(kousa_mesh_new(&soup.triangles, &mesh) == KOUSA_OK);
  /* The library keeps no pointer to its input. */
  soup_free(&soup);
  for (int i = 0; i < 2; ++i) {
    const size_t count = POINTS;
    double *star = star_new(count, 0.5 + 0.8 * i, 0.5);
    CHECK(kousa_shape_new(KOUSA_AREA, star, count, &count, 1, &shapes[i]) == KOUSA_OK);
    free(star);
  }

  Worker workers[THREADS];
  for (uint32_t i = 0; i < THREADS; ++i) {
    workers[i].bad_index = 100 + i;
    CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
  }
  for (int i = 0; i < THREADS; ++i) CHECK(pthread_join(workers[i].thread, NULL) == 0);
  const uint64_t alone = query_everything();
  for (int i = 0; i < THREADS; ++i) CHECK(workers[i].digest == alone);
  CHECK(*kousa_last_error() == 0);

  kousa_mesh_free(mesh);
  kousa_shape_free(shapes[0]);
  kousa_shape_free(shapes[1]);
  return 0;
}
