/* A transform moves a mesh without rounding, also where the C library's fma is wrong, as MinGW's is. A corner
   at b is scaled by a, and meets a wall only if the true product doesn't lie beyond it. Prints the
   instruction set. */
#include "inputs.h"

__extension__ typedef unsigned __int128 Wide;

static bool note_pair(uint32_t a, uint32_t b, void *found) { return *(bool *)found = a == 0 && b == 0; }

static KousaMesh *one_triangle(const double *corners) {
  KousaMesh *mesh = NULL;
  CHECK(kousa_mesh_new_d(&(KousaTrianglesD){corners, 3, 0, NULL, 1, NULL}, NULL, &mesh) == KOUSA_OK);
  return mesh;
}

static bool touches(double a, double b, double x) {
  KousaMesh *wall = one_triangle((double[]){x, -9, -9, x, 9, -9, x, 0, 9});
  KousaMesh *spike = one_triangle((double[]){b, 0, 0, 4, 1, 0, 4, 0, 1});
  const double scale[16] = {a, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  bool found = false;
  CHECK(kousa_meshes_pairs(wall, spike, scale, note_pair, &found) == KOUSA_OK);
  kousa_mesh_free(wall);
  kousa_mesh_free(spike);
  return found;
}

/* A number from 1 to 4, in units of 2^-52. */
static Wide units(double x) { return (uint64_t)ldexp(x, 52); }

static void check_walls_around(double a, double b) {
  const double walls[] = {nextafter(a * b, 0), a * b, nextafter(a * b, 9)};
  for (int i = 0; i < 3; ++i)
    CHECK(touches(a, b, walls[i]) == (units(a) * units(b) <= units(walls[i]) << 52));
}

static double from_one_to_two(uint32_t *seed) {
  double x = 1;
  for (int shift = 0; shift < 72; shift += 24) x += ldexp(next_number(seed), -shift);
  return x;
}

int main(void) {
  /* MinGW's fma finds no error in this product. */
  const double a = 0x1.2aaea76af3267p+0, b = 0x1.70f4bb525c957p+0;
  CHECK(!touches(a, b, a * b));
  check_walls_around(a, b);
  check_walls_around(1.25, 1.5);
  uint32_t seed = 6;
  for (int i = 0; i < 100; ++i) {
    const double scale = from_one_to_two(&seed);
    check_walls_around(scale, from_one_to_two(&seed));
  }
  puts(kousa_isa());
  return 0;
}
