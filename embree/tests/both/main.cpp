// main EMBREE KOUSA_EMBREE SCENES: runs both libraries on that many random scenes, and on careless calls.
#include <cstdlib>

#include "careless.hpp"
#include "points.hpp"
#include "rays.hpp"

static void compare(const Scene &scene) {
  std::vector<Triangle> triangles;
  list_triangles(scene, triangles);
  compare_bounds(scene);
  for (int round = 0; round < 12; ++round) compare_rays(scene, triangles, round < 2 && !triangles.empty());
  for (int round = 0; round < 4; ++round) compare_points(scene, triangles);
  if (!triangles.empty()) compare_interpolation(triangles[below(triangles.size())]);
}

static void compare_through_edits() {
  const bool is_robust = below(2);
  const Features inner = {below(2) != 0, below(2) != 0, below(2) != 0, {}};
  Features outer = inner;
  for (unsigned count = below(4); count > 0; --count)
    outer.instanced.push_back(random_scene(inner, is_robust));
  const auto scene = random_scene(outer, is_robust);
  for (int round = 0; round < 5; ++round) {
    compare(*scene);
    if (!outer.instanced.empty() && below(2)) {
      Scene &instanced = *outer.instanced[below(outer.instanced.size())];
      edit(instanced, inner);
      instanced.commit();
      for (const auto &[id, geometry] : scene->geometries)
        if (!geometry->scenes.empty()) geometry->commit();
    }
    edit(*scene, outer);
    scene->commit();
  }
}

int main(int count, char **arguments) {
  CHECK(count == 4);
  on_both([&] {
    CHECK(libraries[side] = dlopen(arguments[1 + side], RTLD_NOW | RTLD_LOCAL));
    devices[side] = RTC(NewDevice)("threads=2");
    CHECK(RTC(GetDeviceProperty)(devices[side], RTC_DEVICE_PROPERTY_CURVE_GEOMETRY_SUPPORTED) ==
          (side == EMBREE));
  });
  for (int seed = 0; seed < std::atoi(arguments[3]); ++seed) {
    engine.seed(seed);
    compare_through_edits();
  }
  for (const Tally &tally : tallies)
    std::printf("%s: %zu, of which %zu hit. The oracle upheld Kousa in all %zu disputes\n",
                &tally == tallies ? "Random rays" : "Rays at edges and corners", tally.rays, tally.hits,
                tally.disputes);
  CHECK(tallies[0].hits > tallies[0].rays / 20 && tallies[0].disputes <= tallies[0].rays / 2000);
  compare_careless_calls();
  on_both([] { RTC(ReleaseDevice)(devices[side]); });
}
