/* Packs two triangles, traces a ray, and shows what an error looks like. C99. */
#include <kousa/kousa.h>
#include <math.h>
#include <stdio.h>

int main(void) {
  const float square[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
  uint32_t indices[] = {0, 1, 2, 0, 2, 3};
  const KousaTriangles triangles = {
      .positions = square, .vertex_count = 4, .indices = indices, .triangle_count = 2};

  /* One packet holds up to eight triangles. */
  KousaPacket8 packet;
  if (kousa_pack8(&triangles, &packet, 1) != KOUSA_OK) {
    fprintf(stderr, "%s\n", kousa_last_error());
    return 1;
  }

  const KousaRay ray = {.origin = {0.25f, 0.75f, 2}, .direction = {0, 0, -1}, .t_max = INFINITY};
  KousaHit hit;
  if (intersect_packet(&packet, &ray, &hit)) {
    printf("hit triangle %u at t = %g, u = %g, v = %g\n", (unsigned)hit.id, hit.t, hit.u, hit.v);
  }

  /* A call that fails leaves the packet as it was, and says what is wrong and where. */
  indices[5] = 900;
  if (kousa_pack8(&triangles, &packet, 1) == KOUSA_BAD_INDEX) {
    printf("refused: %s\n", kousa_last_error());
  }
  return 0;
}
