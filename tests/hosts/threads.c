/* Many threads query the same objects at once, and each keeps its own error message. Given a number, it
   also builds that many triangles on lent threads. */
#include <pthread.h>

#include "world.h"

enum { THREADS = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_here = PTHREAD_COND_INITIALIZER;
static int waiting;

static void wait_for_the_others(void) {
  pthread_mutex_lock(&lock);
  if (++waiting == THREADS) pthread_cond_broadcast(&all_here);
  while (waiting < THREADS) pthread_cond_wait(&all_here, &lock);
  pthread_mutex_unlock(&lock);
}

static void on_threads(void *(*work)(void *), void *arguments, size_t stride) {
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; ++i)
    CHECK(pthread_create(&threads[i], NULL, work, (char *)arguments + i * stride) == 0);
  for (size_t i = 0; i < THREADS; ++i) CHECK(pthread_join(threads[i], NULL) == 0);
}

typedef struct {
  size_t first, count;
  void (*task)(size_t, void *);
  void *work;
} Share;

/* Last first, and with no lock between the threads that could hide a race. */
static void *do_share(void *argument) {
  const Share *share = argument;
  for (size_t i = share->first; i < share->count; i += THREADS)
    share->task(share->count - 1 - i, share->work);
  return NULL;
}

static void parallel_for(size_t count, void (*task)(size_t, void *), void *work, void *tasks) {
  Share shares[THREADS];
  for (size_t i = 0; i < THREADS; ++i) shares[i] = (Share){i, count, task, work};
  on_threads(do_share, shares, sizeof *shares);
  *(size_t *)tasks += count;
}

typedef struct {
  uint32_t number;
  Digest digest;
  Batch batch;
} Worker;

static Worker workers[THREADS];

static void build_on_lent_threads(size_t triangles) {
  make_inputs(triangles, 0.03, 200);
  Batch *batch = &workers[0].batch;
  fill_batch(batch);
  for (KousaQuality quality = 0; quality <= KOUSA_THOROUGH; ++quality) {
    size_t tasks = 0;
    const KousaBuild alone = {quality, 0, NULL, NULL}, lent = {quality, 0, parallel_for, &tasks};
    KousaMesh *made[2];
    CHECK(kousa_mesh_new_with(&soup.triangles, &alone, &made[0]) == KOUSA_OK);
    CHECK(kousa_mesh_new_with(&soup.triangles, &lent, &made[1]) == KOUSA_OK && tasks > 1);
    CHECK(kousa_mesh_bytes(made[0]) == kousa_mesh_bytes(made[1]));
    tasks = 0;
    CHECK(kousa_mesh_refit(made[1], &soup.triangles, &lent) == KOUSA_OK && tasks > 1);
    Digest digests[2] = {0, 0};
    for (int i = 0; i < 2; ++i) query_mesh(made[i], batch, &digests[i]), kousa_mesh_free(made[i]);
    CHECK(digests[0] == digests[1]);
  }
}

static void *query_and_fail(void *argument) {
  Worker *worker = argument;
  CHECK(*kousa_last_error() == 0);
  const float corner[3] = {0, 0, 0};
  const uint32_t indices[3] = {0, 0, 100 + worker->number};
  const KousaTriangles bad = {corner, 1, 0, indices, 1, NULL};
  KousaPacket8 packet;
  CHECK(kousa_pack8(&bad, &packet, 1) == KOUSA_BAD_INDEX);
  const char *message = kousa_last_error();

  wait_for_the_others();
  worker->digest = query_everything(&worker->batch);
  CHECK(join_layer() == KOUSA_OK);
  char mine[32];
  snprintf(mine, sizeof mine, "index %u,", (unsigned)indices[2]);
  CHECK(strstr(message, mine) && strstr(kousa_last_error(), mine));
  return NULL;
}

static void query_at_once(void) {
  on_threads(query_and_fail, workers, sizeof *workers);
  const Digest alone = query_everything(&workers[0].batch);
  for (int i = 0; i < THREADS; ++i) CHECK(workers[i].digest == alone);
  CHECK(*kousa_last_error() == 0);
}

/* The first thread refits and frees what the scene and the layer were made from. The others query them. */
static void *query_or_free(void *argument) {
  Worker *worker = argument;
  wait_for_the_others();
  if (worker->number == 0) {
    Soup other = soup_new(soup.triangles.triangle_count, 0.9);
    for (int i = 0; i < 3; ++i) CHECK(kousa_mesh_refit(meshes[0], &other.triangles, NULL) == KOUSA_OK);
    soup_free(&other);
    kousa_mesh_free(meshes[0]), meshes[0] = NULL;
    for (int i = 0; i < SHAPES; ++i) kousa_shape_free(shapes[i]), shapes[i] = NULL;
  }
  worker->digest = 0;
  query_scene(&worker->batch, &worker->digest);
  uint32_t *first = worker->batch.places;
  CHECK(kousa_layer_locate_many(layer, stars[1], BATCH, first) == KOUSA_OK && first[0] == 1);
  return NULL;
}

static void free_what_others_query(void) {
  Digest before = 0;
  query_scene(&workers[0].batch, &before);
  waiting = 0;
  on_threads(query_or_free, workers, sizeof *workers);
  for (int i = 0; i < THREADS; ++i) CHECK(workers[i].digest == before);
}

int main(int argc, char **argv) {
  for (uint32_t i = 0; i < THREADS; ++i) workers[i].number = i;
  if (argc > 1) build_on_lent_threads(strtoul(argv[1], NULL, 10));
  make_inputs(300, 0.4, 200);
  make_world();
  query_at_once();
  free_what_others_query();
  free_world();
  return 0;
}
