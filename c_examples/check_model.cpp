// Checks a model, as before 3D printing: lists the triangles that cross, and draws a slice of the signed
// distance to its surface. With a second model, it also tests the two for a clash.
#include <getopt.h>

#include <cstdio>
#include <kousa/kousa.hpp>

#include "check/part.hpp"

namespace {

const char USAGE[] =
    "usage: check_model [options] model.obj, .stl, .ply, .gltf or .glb [second model]\n"
    "With a second model, it also reports their clearance or crossing pairs, and whether one is inside.\n"
    "  --axis x|y|z   that the slice lies across (z)\n"
    "  --at SHARE     of the way along that axis, from 0 to 1 (0.5)\n"
    "  --out FILE     for the first model's slice (slice.png)\n"
    "  --all          lists every pair that crosses, not just the first 20\n"
    "The exit status is 1 if a model crosses itself or is open, or if two clash, and 2 for an error.\n";

struct Options {
  const char *model = nullptr, *second = nullptr, *out = "slice.png";
  int axis = 2;
  double at = 0.5;
  size_t listed = 20;
};

Options parse(int argc, char **argv) {
  const option known[] = {{"axis", required_argument, nullptr, 'x'}, {"at", required_argument, nullptr, 't'},
                          {"out", required_argument, nullptr, 'o'},  {"all", no_argument, nullptr, 'a'},
                          {"help", no_argument, nullptr, 'h'},       {}};
  Options options;
  for (int key; (key = getopt_long(argc, argv, "h", known, nullptr)) != -1;) {
    if (key == 'x') {
      options.axis = *optarg - 'x';
      if (options.axis < 0 || options.axis > 2 || optarg[1])
        throw std::runtime_error("--axis takes x, y or z");
    } else if (key == 't') {
      char *end = nullptr;
      options.at = std::strtod(optarg, &end);
      if (*end || end == optarg || !(options.at >= 0 && options.at <= 1))
        throw std::runtime_error("--at takes a number from 0 to 1");
    } else if (key == 'o') {
      options.out = optarg;
    } else if (key == 'a') {
      options.listed = SIZE_MAX;
    } else {
      std::fputs(USAGE, key == 'h' ? stdout : stderr);
      std::exit(key == 'h' ? 0 : 2);
    }
  }
  if (argc - optind != 1 && argc - optind != 2)
    throw std::runtime_error("give one model or two; --help lists the options");
  options.model = argv[optind];
  options.second = argv[optind + 1];
  return options;
}

// Each pair's first triangle is in `part`.
void list_crossings(const std::vector<Pair> &pairs, const Part &part, size_t listed) {
  std::printf("crossing pairs  %zu\n", pairs.size());
  for (const auto &[a, b] : kousa::Span(pairs.data(), std::min(listed, pairs.size()))) {
    const auto [x, y, z] = part.triangles[a][0];
    std::printf("  triangles %u and %u; the first has a corner at (%.9g, %.9g, %.9g)\n", a, b, x, y, z);
  }
  if (pairs.size() > listed) std::printf("  and %zu more, which --all lists\n", pairs.size() - listed);
}

// Prints what is wrong with one part. Returns whether it is sound.
bool report(const Part &part, size_t listed) {
  std::printf("triangles       %zu, numbered from 0\n", part.triangles.size());
  const std::vector<uint32_t> flat = triangles_without_area(part);
  if (!flat.empty())
    std::printf("with no area    %zu (%striangle %u), which is no fault, though some programs object\n",
                flat.size(), flat.size() > 1 ? "the first is " : "", flat[0]);
  const size_t open_edges = part.mesh.open_edges();
  std::printf("open edges      %zu%s\n", open_edges, open_edges ? ", so its inside is an estimate" : "");
  const std::vector<Pair> pairs = crossing_pairs(part, flat);
  list_crossings(pairs, part, listed);
  return open_edges == 0 && pairs.empty();
}

// For parts whose surfaces don't meet, so that each shell is wholly inside or outside.
bool report_nesting(const Part &inner, const Part &outer, const char *inner_name, const char *outer_name) {
  std::vector<Point> corners;
  for (const Corners &triangle : inner.triangles)
    if (has_area(triangle)) corners.push_back(triangle[0]);
  const std::vector<kousa::Location> locations = outer.mesh.locate_many(corners);
  const size_t inside = std::count(locations.begin(), locations.end(), kousa::Location::inside);
  if (inside != 0)
    std::printf("nesting         %sthe %s lies inside the %s%s\n", inside < corners.size() ? "some of " : "",
                inner_name, outer_name,
                outer.mesh.open_edges() ? ", which is open, so this is an estimate" : "");
  return inside != 0;
}

// Prints how two parts lie. Returns whether they are clear of each other.
bool report_clash(const Part &first, const Part &second, size_t listed) {
  const std::array<kousa::Closest, 2> ends = kousa::clearance(first.mesh, second.mesh).value();
  std::printf("clearance       %.9g\n", ends[0].distance);
  if (ends[0].distance == 0) {
    std::vector<Pair> pairs;
    kousa::for_each_pair(first.mesh, second.mesh, [&](uint32_t a, uint32_t b) { pairs.emplace_back(a, b); });
    std::sort(pairs.begin(), pairs.end());
    list_crossings(pairs, first, listed);
    return false;
  }
  for (int k = 0; k < 2; ++k) {
    const auto [x, y, z] = ends[k].point;
    std::printf("  %s triangle %u of the %s, at (%.9g, %.9g, %.9g)\n", k ? "to" : "from", ends[k].id,
                k ? "second" : "first", x, y, z);
  }
  const bool first_is_inside = report_nesting(first, second, "first", "second");
  if (report_nesting(second, first, "second", "first") || first_is_inside) return false;
  std::printf("nesting         neither lies inside the other\n");
  return true;
}

// Blue inside and orange outside, in bands of equal distance, with a white line at the surface.
std::array<uint8_t, 3> colour(double pixels_away, bool inside) {
  const vector3 hue = inside ? vector3{0.25, 0.55, 0.95} : vector3{0.95, 0.6, 0.25};
  const real shade =
      (1 - 0.6 * std::exp(-pixels_away / 30)) * (0.9 + 0.1 * std::cos(TURN * pixels_away / 12));
  const vector3 c = mix(hue * shade, {1, 1, 1}, std::max(0.0, 1 - pixels_away / 1.5)) * 255;
  return {uint8_t(c.x), uint8_t(c.y), uint8_t(c.z)};
}

bool draw_slice(const Part &part, const Options &options) {
  const kousa::Bounds &box = part.box;
  constexpr uint32_t SIDE = 512;
  const int axis = options.axis, right = axis == 0 ? 1 : 0, up = axis == 2 ? 1 : 2;
  const auto size = [&](int k) { return box.high[k] - box.low[k]; };
  const double step = 1.2 * std::max(size(right), size(up)) / SIDE;
  std::vector<Point> points(SIDE * SIDE);
  for (uint32_t i = 0; i < SIDE * SIDE; ++i) {
    points[i][axis] = box.low[axis] + options.at * size(axis);
    points[i][right] = box.low[right] + size(right) / 2 + (i % SIDE + 0.5 - SIDE / 2) * step;
    points[i][up] = box.low[up] + size(up) / 2 - (i / SIDE + 0.5 - SIDE / 2) * step;
  }
  const std::vector<kousa::Closest> closest = part.mesh.closest_many(points);
  const std::vector<kousa::Location> locations = part.mesh.locate_many(points);

  std::vector<std::array<uint8_t, 3>> pixels;
  double deepest = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    const bool inside = locations[i] == kousa::Location::inside;
    pixels.push_back(colour(closest[i].distance / step, inside));
    if (inside) deepest = std::max(deepest, closest[i].distance);
  }
  if (!support_write_png(options.out, pixels[0].data(), SIDE, SIDE)) return false;
  std::printf("slice           at %c = %.9g, at most %.3g deep\n", 'x' + axis, points[0][axis], deepest);
  std::printf("wrote           %s\n", options.out);
  return true;
}

int check(const Options &options) {
  const std::optional<Part> part = load_part(options.model);
  if (!part) return 2;
  const std::optional<Part> second = options.second ? load_part(options.second) : std::nullopt;
  if (options.second && !second) return 2;
  if (second) std::printf("first model     %s\n", options.model);
  bool sound = report(*part, options.listed);
  if (!draw_slice(*part, options)) return 2;
  if (second) {
    std::printf("\nsecond model    %s\n", options.second);
    sound &= report(*second, options.listed);
    std::printf("\nbetween them\n");
    sound &= report_clash(*part, *second, options.listed);
  }
  return sound ? 0 : 1;
}

}  // namespace

int main(int argc, char **argv) {
  try {
    return check(parse(argc, argv));
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
