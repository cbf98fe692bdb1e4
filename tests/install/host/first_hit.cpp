#include <cstdio>
#include <kousa/drop_in.hpp>
#include <kousa/kousa.hpp>

int main() {
  const kousa::Mesh square({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, {0, 1, 2, 0, 2, 3});
  const kousa::Hit hit = square.intersect(kousa::Ray({0.25, 0.75, 2}, {0, 0, -1})).value();
  std::printf("hit triangle %u at t = %g\n", hit.id, hit.t);
}
