/* Long batches give the answers of single calls, on whichever CPU runs them. Prints the instruction set. */
#include <string.h>

#include "inputs.h"

enum { SIDE = 48, RAYS = SIDE * SIDE, TRIANGLES = 3000 };
typedef enum { FROM_A_CAMERA, SCATTERED, TO_CORNERS, KINDS } Kind;

static KousaRay rays[RAYS];
static bool occluded[RAYS];

static void make_rays(Kind kind, const float *corners) {
  uint32_t seed = 3;
  for (int i = 0; i < RAYS; ++i) {
    KousaRay ray = {.origin = {0.5f, 0.5f, 2}, .t_max = INFINITY};
    const float pixel[3] = {(float)(i % SIDE - SIDE / 2), (float)(i / SIDE - SIDE / 2), -2 * SIDE};
    memcpy(ray.direction, pixel, sizeof pixel);
    for (int k = 0; k < 3 && kind != FROM_A_CAMERA; ++k) {
      ray.origin[k] = (float)next_number(&seed);
      ray.direction[k] = kind == SCATTERED ? (float)next_number(&seed) - 0.5f : corners[3 * i + k];
    }
    if (kind == TO_CORNERS) ray.flags = KOUSA_TO_POINT | (i % 2 ? KOUSA_OPEN_ENDS : 0), ray.t_max = 1;
    rays[i] = ray;
  }
}

static void check_mesh(const KousaMesh *mesh) {
  static KousaHit hits[RAYS];
  const size_t found = kousa_mesh_intersect_many(mesh, rays, RAYS, hits);
  CHECK(found > RAYS / 4 && found < RAYS && found == kousa_mesh_occluded_many(mesh, rays, RAYS, occluded));
  for (int i = 0; i < RAYS; ++i) {
    KousaHit hit = {.id = KOUSA_NO_ID};
    CHECK(kousa_mesh_intersect(mesh, &rays[i], &hit) == occluded[i] && hit.id == hits[i].id);
    CHECK(kousa_mesh_occluded(mesh, &rays[i]) == occluded[i]);
  }
}

static void check_scene(const KousaScene *scene) {
  static KousaSceneRay in_scene[RAYS];
  static KousaSceneHit hits[RAYS];
  for (int i = 0; i < RAYS; ++i) in_scene[i].ray = rays[i];
  const size_t found = kousa_scene_intersect_many(scene, in_scene, RAYS, NULL, hits);
  CHECK(found > RAYS / 4 && found == kousa_scene_occluded_many(scene, in_scene, RAYS, NULL, occluded));
  for (int i = 0; i < RAYS; ++i) {
    KousaSceneHit hit = {.hit.id = KOUSA_NO_ID, .instance = KOUSA_NO_ID};
    CHECK(kousa_scene_intersect(scene, &in_scene[i], NULL, &hit) == occluded[i]);
    CHECK(hit.instance == hits[i].instance && hit.hit.id == hits[i].hit.id);
    CHECK(kousa_scene_occluded(scene, &in_scene[i], NULL) == occluded[i]);
  }
}

int main(void) {
  Soup soup = soup_new(TRIANGLES, 0.15);
  KousaMesh *floats = NULL, *doubles = NULL;
  CHECK(kousa_mesh_new(&soup.triangles, &floats) == KOUSA_OK);
  CHECK(kousa_mesh_new_d(&soup.doubles, NULL, &doubles) == KOUSA_OK);
  const KousaInstance instances[] = {{floats, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, 0, 0},
                                     {floats, {-1, 0, 0, 0, 0.3f, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0.1f, 1}, 0, 0}};
  KousaScene *scene = NULL;
  CHECK(kousa_scene_new(instances, 2, NULL, &scene) == KOUSA_OK);
  for (Kind kind = 0; kind < KINDS; ++kind) {
    make_rays(kind, soup.triangles.positions);
    check_mesh(floats);
    check_mesh(doubles);
    check_scene(scene);
  }
  kousa_scene_free(scene);
  kousa_mesh_free(floats);
  kousa_mesh_free(doubles);
  soup_free(&soup);
  puts(kousa_isa());
  return 0;
}
