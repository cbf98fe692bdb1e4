/* Seeded inputs of any size, for the C tests. */
#ifndef KOUSA_TESTS_INPUTS_H
#define KOUSA_TESTS_INPUTS_H

#include <kousa/kousa.h>
#include <math.h>

#include "check.h"

static inline double next_number(uint32_t *seed) {
  *seed = *seed * 1664525u + 1013904223u;
  return (*seed >> 8) / 16777216.0;
}

/* Triangles of about `size`, strewn through the unit cube, in each form that the library takes. */
typedef struct {
  KousaTriangles triangles;
  KousaTrianglesD doubles;
  KousaFigure figure;
  /* Other sizes for the figure's items: every other triangle is a segment and a marker. */
  uint32_t *mixed_sizes;
  size_t mixed_count;
} Soup;

static inline Soup soup_new(size_t count, double size) {
  float *floats = malloc(9 * count * sizeof *floats);
  double *doubles = malloc(9 * count * sizeof *doubles);
  uint32_t *indices = malloc(3 * count * sizeof *indices), *sizes = malloc(count * sizeof *sizes), seed = 1;
  CHECK(floats && doubles && indices && sizes);
  for (size_t i = 0; i < 9 * count; ++i) {
    floats[i] = (float)(i % 9 < 3 ? next_number(&seed) : floats[i - 3] + size * (next_number(&seed) - 0.5));
    doubles[i] = floats[i];
    indices[i / 3] = (uint32_t)(i / 3);
    sizes[i / 9] = 3;
  }
  const size_t mixed_count = count / 2 * 3 + count % 2;
  uint32_t *mixed_sizes = malloc(mixed_count * sizeof *mixed_sizes);
  CHECK(mixed_sizes);
  for (size_t i = 0; i < mixed_count; ++i) mixed_sizes[i] = (uint32_t)(3 - i % 3);
  return (Soup){{floats, 3 * count, 0, NULL, count, NULL},
                {doubles, 3 * count, 0, NULL, count, NULL},
                {doubles, 3 * count, indices, 3 * count, sizes, count, 0, 0},
                mixed_sizes,
                mixed_count};
}

static inline void soup_free(Soup *soup) {
  free((void *)soup->triangles.positions);
  free((void *)soup->figure.positions);
  free((void *)soup->figure.indices);
  free((void *)soup->figure.sizes);
  free(soup->mixed_sizes);
}

/* A spiky ring of `count` points about (x, 0.5). */
static inline double *star_new(size_t count, double x, double radius) {
  double *points = malloc(2 * count * sizeof *points);
  CHECK(points);
  for (size_t i = 0; i < count; ++i) {
    const double angle = 6.283185307 * i / count, reach = i % 2 ? radius : 0.6 * radius;
    points[2 * i] = x + reach * cos(angle);
    points[2 * i + 1] = 0.5 + reach * sin(angle);
  }
  return points;
}

static inline KousaRay next_ray(uint32_t *seed) {
  const float x = (float)next_number(seed), y = (float)next_number(seed);
  return (KousaRay){.origin = {x, y, 2}, .direction = {0.1f, -0.1f, -1}, .t_max = INFINITY};
}

#endif
