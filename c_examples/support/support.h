/* Models in, PNG out and a progress bar, for the examples. No part of the library.
   No argument may be NULL. A function that returns false has printed one line that names the cause. */
#ifndef KOUSA_SUPPORT_H
#define KOUSA_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct SupportMesh {
  const double *positions; /* three a vertex, all finite */
  size_t vertex_count;
  const uint32_t *indices; /* three a triangle */
  size_t triangle_count;   /* at least 1 */
  const float *colour;     /* linear red, green and blue, or NULL */
} SupportMesh;

typedef struct SupportInstance {
  double transform[16]; /* column-major */
  size_t mesh;
} SupportInstance;

/* Reads a .gltf or .glb file's scene, or an .obj, .stl or .ply file as one mesh, placed once. Calls `receive`
   once, with at least one instance. It must not throw. */
bool support_load_model(const char *path,
                        void (*receive)(const SupportMesh *meshes, size_t mesh_count,
                                        const SupportInstance *instances, size_t instance_count, void *user),
                        void *user);

/* `rgb` holds three bytes a pixel, top row first. */
bool support_write_png(const char *path, const uint8_t *rgb, uint32_t width, uint32_t height);

/* A bar on standard error, if that is a terminal. Any thread may step it. */
typedef struct SupportProgress SupportProgress;
SupportProgress *support_progress_new(const char *label, uint64_t steps);
void support_progress_step(const SupportProgress *bar);
void support_progress_free(SupportProgress *bar);

#ifdef __cplusplus
}
#endif

#endif
