/* Painting order: three squares that cross, a line through them and a marker, as an SVG file. */
#include <kousa/kousa.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const double POSITIONS[][3] = {
    {0, -1, -1},       {0, 1, -1},     {0, 1, 1}, {0, -1, 1}, /* the square x = 0 */
    {-1, 0, -1},       {-1, 0, 1},     {1, 0, 1}, {1, 0, -1}, /* y = 0 */
    {-1, -1, 0},       {1, -1, 0},     {1, 1, 0}, {-1, 1, 0}, /* z = 0 */
    {0.5, -0.6, -1.4}, {0.5, -0.6, 1.3},                      /* the line, with the marker at its top */
};
static const uint32_t INDICES[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 13};
static const uint32_t SIZES[] = {4, 4, 4, 2, 1};
static const char *const COLOURS[] = {"#e8a33d", "#4c9be0", "#6cbf84", "#c0392b", "#c0392b"};

/* Column-major: in perspective, from the point (2.9, -3.8, 3.6), with z up. */
static const double VIEW_PROJECTION[16] = {
    2.4, -1.08, -0.6, -0.48, 1.8, 1.44, 0.8, 0.64, 0, 2.4, -0.75, -0.6, 0, 0, 5.25, 6,
};

static double page_x(const KousaCorner *corner) { return 240 + 280 * corner->screen[0]; }
static double page_y(const KousaCorner *corner) { return 240 - 280 * corner->screen[1]; }

static void draw(FILE *file, const KousaPiece *piece) {
  const KousaCorner *corners = piece->corners;
  const uint32_t count = piece->corner_count;
  const char *colour = COLOURS[piece->item];
  if (count == 1) {
    fprintf(file, "<circle cx='%.2f' cy='%.2f' r='6' fill='%s'/>\n", page_x(corners), page_y(corners), colour);
    return;
  }
  if (count > 2) {
    /* A thin stroke in the fill's colour closes the seam that anti-aliasing leaves along a cut. */
    fprintf(file, "<polygon fill='%s' stroke='%s' points='", colour, colour);
    for (uint32_t k = 0; k < count; k++) fprintf(file, "%.2f,%.2f ", page_x(&corners[k]), page_y(&corners[k]));
    fprintf(file, "'/>\n");
  }
  /* Only the item's own edges are stroked, so cuts don't show. */
  fprintf(file, "<path stroke='%s' stroke-width='2' d='", count > 2 ? "#222" : colour);
  for (uint32_t k = 0; k < count; k++) {
    const KousaCorner *from = &corners[k], *to = &corners[(k + 1) % count];
    if (from->edge == KOUSA_NO_ID) continue;
    fprintf(file, "M%.2f,%.2f L%.2f,%.2f ", page_x(from), page_y(from), page_x(to), page_y(to));
  }
  fprintf(file, "'/>\n");
}

static bool write_svg(const char *path, const KousaPiece *pieces, size_t count) {
  FILE *file = fopen(path, "w");
  if (!file) return false;
  fprintf(file,
          "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 480 480' "
          "fill-rule='evenodd' stroke-linejoin='round' stroke-linecap='round'>\n");
  for (size_t i = 0; i < count; i++) draw(file, &pieces[i]);
  fprintf(file, "</svg>\n");
  const bool failed = ferror(file);
  return fclose(file) == 0 && !failed;
}

int main(int argc, char **argv) {
  const char *path = argc > 1 ? argv[1] : "plot.svg";
  const KousaFigure figure = {
      .positions = POSITIONS[0],
      .vertex_count = COUNT(POSITIONS),
      .indices = INDICES,
      .index_count = COUNT(INDICES),
      .sizes = SIZES,
      .item_count = COUNT(SIZES),
  };
  KousaPainting *painting;
  if (kousa_painting_new(&figure, VIEW_PROJECTION, &painting) != KOUSA_OK) {
    fprintf(stderr, "plot: %s\n", kousa_last_error());
    return EXIT_FAILURE;
  }
  size_t count;
  const KousaPiece *pieces = kousa_painting_pieces(painting, &count);
  const bool written = write_svg(path, pieces, count);
  if (written) {
    printf("%zu items, %zu pieces: %s\n", COUNT(SIZES), count, path);
  } else {
    perror(path);
  }
  kousa_painting_free(painting);
  return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
