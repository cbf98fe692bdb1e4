// One step further, for speed and exact verdicts: a Batch replaces the loop over triangles.
#include <kousa/drop_in.hpp>

#include "host.hpp"

int main() {
  static vertices triangles[TRIANGLE_COUNT];
  make_ring(triangles);
  const kousa::Batch batch(triangles, TRIANGLE_COUNT);
  if (batch.status() != KOUSA_OK) return 1;

  draw([&](intersection is, const ray r) { return batch.intersect(is, r, HUGE_VAL); });
}
