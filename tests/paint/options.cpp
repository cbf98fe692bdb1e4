// Prints the order of a marker and the sloping face that it lies on, but for a float's rounding.
#include <cstdio>
#include <kousa/kousa.hpp>
#include <limits>
#include <vector>

static void print(const char *name, const kousa::Painting &painting) {
  std::printf("%s:", name);
  for (const kousa::Piece &piece : painting) std::printf(" %u", unsigned(piece.item));
  std::printf("\n");
}

int main() {
  // No item has the last vertex, so it must not widen the tolerance or spoil it.
  const float unused = std::numeric_limits<float>::infinity();
  const std::vector<float> floats = {6, 1, 0.6f, 0, 0, 0, 10, 0, 1, 0, 10, 0, unused, 0, 0};
  const std::vector<double> doubles(floats.begin(), floats.end());
  const std::vector<uint32_t> indices = {0, 1, 2, 3}, sizes = {1, 3};
  using Options = kousa::PaintOptions;
  print("doubles", kousa::Painting(doubles, indices, sizes));
  print("floats", kousa::Painting(floats, indices, sizes));
  print("tolerance", kousa::Painting(doubles, indices, sizes, {}, Options().with_tolerance(1e-7)));
  print("bias", kousa::Painting(doubles, indices, sizes, {}, 0.01));
  print("visible", kousa::Painting(doubles, indices, sizes, {}, Options().with_visible_only()));
  const std::vector<float> wide = {0, 0, .5, 1e6, 0, .5, 0, 1e6, .5, 0, 0, .501f, 1e6, 0, .501f, 0, 1e6, .501f};
  print("wide", kousa::Painting(wide, {0, 1, 2, 3, 4, 5}, {3, 3}));
  try {
    print("accepted", kousa::Painting(floats, indices, sizes, {}, Options().with_tolerance(-1)));
  } catch (const kousa::Error &error) {
    std::printf("refused: %s\n", error.what());
  }
}
