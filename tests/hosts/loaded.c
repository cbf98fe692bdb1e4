/* The library as a plug-in: loaded by dlopen, and first called when no memory is left. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <kousa/kousa.h>
#include <pthread.h>
#include <string.h>

#include "allocator.h"
#include "check.h"

static KousaStatus (*mesh_new)(const KousaTriangles *, KousaMesh **);
static const char *(*last_error)(void), *(*isa)(void);

static void *fail_without_memory(void *unused) {
  const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
  const KousaTriangles triangle = {corners, 3, 0, NULL, 1, NULL};
  KousaMesh *mesh = NULL;
  refuse_from = requests;
  CHECK(*last_error() == 0 && *isa() != 0);
  CHECK(mesh_new(&triangle, &mesh) == KOUSA_OUT_OF_MEMORY && strstr(last_error(), "memory"));
  CHECK(mesh_new(NULL, &mesh) == KOUSA_NULL_POINTER && strstr(last_error(), "memory"));
  refuse_from = -1;
  CHECK(mesh_new(NULL, &mesh) == KOUSA_NULL_POINTER && strstr(last_error(), "triangles is NULL"));
  return unused;
}

static void on_a_new_thread(void *(*work)(void *), void *argument) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, work, argument) == 0 && pthread_join(thread, NULL) == 0);
}

/* The thread's message is freed after the library's code is gone. */
static void *fail_and_unload(void *library) {
  CHECK(mesh_new(NULL, NULL) == KOUSA_NULL_POINTER && dlclose(library) == 0);
  return NULL;
}

int main(int argc, char **argv) {
  CHECK(argc == 2 && !dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD));
  void *library = dlopen(argv[1], RTLD_NOW);
  CHECK(library);
  *(void **)&mesh_new = dlsym(library, "kousa_mesh_new");
  *(void **)&last_error = dlsym(library, "kousa_last_error");
  *(void **)&isa = dlsym(library, "kousa_isa");

  fail_without_memory(NULL);
  on_a_new_thread(fail_without_memory, NULL);
  const long before = live;
  on_a_new_thread(fail_without_memory, NULL);
  CHECK(live == before);
  on_a_new_thread(fail_and_unload, library);
  return 0;
}
