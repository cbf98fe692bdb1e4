// An old host whose names clash with the standard library's, with short macros.
// It is built without exceptions, and without the standard C++ headers.
#define A 0
#define EPS 1
#define I 2
#define N 3
#define R 4
#define S 5
#define T 6
#define V 7
#define W 8
#define CACHE_LINE 9
#include <kousa/drop_in.hpp>

namespace std {}
using namespace std;
using kousa::intersect;

typedef float real;
struct vector {
  real x, y, z;
};
int array, size, move, random;

int main() {
  const vector vtx[1][4] = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {}}}, r[2] = {{0.25f, 0.25f, 1}, {0, 0, -1}};
  vector is[2];
  return intersect(is, vtx[0], r, 2) && kousa::Batch(vtx, 1).intersect(is, r, 2) ? 0 : 1;
}
