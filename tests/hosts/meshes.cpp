// kousa.hpp's meshes and scenes, as a host uses them.
#include <array>
#include <cmath>
#include <kousa/kousa.hpp>

#include "refuses.hpp"

using kousa::Build;
using kousa::Mesh;
using kousa::Ray;
using kousa::RayD;

const std::vector<std::array<int, 3>> FACES = {{0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4},
                                               {1, 0, 5}, {2, 1, 5}, {3, 2, 5}, {0, 3, 5}};

// An octahedron's corners.
template <class S> std::vector<std::array<S, 3>> corners(S x = 0) {
  return {{x + 1, 0, 0}, {x, 1, 0}, {x - 1, 0, 0}, {x, -1, 0}, {x, 0, 1}, {x, 0, -1}};
}

const Ray DOWN({0.25, 0.25, 3}, {0, 0, -1});

void test_doubles() {
  const double far = 5432109.5 + 1.0 / 1024;
  struct Vertex {
    int colour;
    std::array<double, 3> position;
  };
  std::vector<Vertex> vertices;
  for (const auto &corner : corners(far)) vertices.push_back({0, corner});
  const Mesh mesh(corners(far), FACES), same({vertices, &Vertex::position}, FACES);
  CHECK(mesh.bounds()->low[0] == far - 1 && same.bounds()->high[0] == far + 1 && !Mesh().bounds());

  const RayD ray({far + 0.25, 0.25, 3}, {0, 0, -1});
  const std::optional<kousa::HitD> hit = mesh.intersect(ray);
  CHECK(hit->id == 0 && hit->t == 2.5 && mesh.occluded(ray) && !mesh.occluded(DOWN));
  CHECK(mesh.count_hits(ray) == 2 && mesh.intersect_all(ray)[1].id == 4);
  CHECK(mesh.intersect_if(ray, [](const kousa::HitD &candidate) { return candidate.id > 0; })->id == 4);
  CHECK(!mesh.occluded_if(ray, [](const auto &) { return false; }));
  CHECK(refuses(9, "mine",
                [&] { mesh.occluded_if(ray, [](auto &) -> bool { throw kousa::Error(9, "mine"); }); }));

  const RayD rays[] = {ray, RayD()};
  kousa::HitD hits[2];
  bool occluded[2];
  CHECK(mesh.intersect_many(rays, hits) == 1 && hits[0].t == 2.5 && hits[1].id == KOUSA_NO_ID);
  CHECK(mesh.occluded_many(rays, occluded) == 1 && occluded[0] && !occluded[1]);
  CHECK(Mesh().occluded_many(rays, kousa::Span(occluded, 2)) == 0 && !occluded[0]);
  std::vector<uint8_t> bytes = {7, 7, 7};
  CHECK(mesh.occluded_many(rays, bytes) == 1 && bytes == std::vector<uint8_t>{1, 0, 7});
  CHECK(invalid("room for 1", [&] { mesh.occluded_many(rays, {occluded, 1}); }));
}

void test_segments() {
  const Mesh mesh(corners<float>(), FACES);
  const Ray to_the_tip = Ray::to_point({0.1, 0.2, 7}, {0, 0, 1});
  CHECK(mesh.occluded(to_the_tip) && !mesh.occluded(to_the_tip.open_ends()));
  CHECK(mesh.intersect({{0.25, 0.25, 3}, 0, {0, 0, -1}, 9, 0, 0, {0, 0}})->id == 0);
}

void test_builds() {
  std::vector<float> row;
  for (float x = 0; x < 60000; ++x) row.insert(row.end(), {x, 0, 0, x + 1, 0, 0, x, 1, 0});
  row[9] = NAN;
  const kousa::Triangles triangles(row);
  size_t tasks = 0;
  const auto backwards = [&](size_t count, kousa::Task task) {
    for (tasks += count; count > 0;) task(--count);
  };
  CHECK(refuses(KOUSA_BAD_COORDINATE, "triangle 1", [&] { Mesh(triangles, Build().on_threads()); }));
  for (const Build &build :
       {Build().quick().on_threads(), Build().thorough().on_threads(3), Build().on(backwards)}) {
    const Mesh mesh(triangles, build.drop_bad_triangles());
    CHECK(mesh.intersect(Ray({54321.25, 0.25, 1}, {0, 0, -1}))->id == 54321 &&
          mesh.bounds()->high[0] == 60000);
  }
  CHECK(tasks > 1);

  Mesh mesh(corners<float>(), FACES, Build().quick());
  mesh.refit(corners(5.0f), FACES);
  CHECK(!mesh.occluded(DOWN) && mesh.bounds()->low[0] == 4);
  mesh.refit(corners<float>(), FACES, std::vector<int>(std::size(kousa::Faces(FACES)) / 3, 70));
  CHECK(mesh.intersect(DOWN)->id == 70);
  mesh.refit(corners<float>(), FACES, Build());
  CHECK(mesh.intersect(DOWN)->id != 70);
  CHECK(invalid("", [&] { mesh.refit(corners(0.0), FACES); }) && invalid("", [&] { mesh.refit(triangles); }));

  const std::vector<float> spoilt = {0, 0, 0, 1, 0, 0, 0, 1, 0, NAN, 0, 0};
  const std::vector<uint16_t> indices = {0, 1, 3, 0, 1, 2};
  Mesh named(spoilt, indices, {70, 71}, Build().drop_bad_triangles());
  CHECK(named.intersect(DOWN).value().id == 71);
  named.refit(spoilt, indices, {80, 81}, Build().drop_bad_triangles());
  CHECK(named.intersect(DOWN).value().id == 81);
}

void test_scenes() {
  using kousa::SceneHit;
  using kousa::SceneRay;
  const std::array<float, 16> lower = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -4, 1};
  Mesh mesh(corners<float>(), FACES);
  const Mesh none;
  const kousa::Scene scene({{mesh}, {none}, {mesh, lower, 2}});
  std::vector<kousa::Instance> places(3);
  places[1] = {mesh};
  CHECK(kousa::Scene(places).intersect(DOWN).value().instance == 1);
  const auto refuse_all = [](const SceneHit &) { return false; };
  places[2] = kousa::Instance(mesh, lower).opaque();
  CHECK(kousa::Scene(places).intersect(DOWN, refuse_all).value().instance == 2);
  mesh = Mesh();

  const SceneHit first = scene.intersect(DOWN).value();
  CHECK(first.instance == 0 && first.hit.t == 2.5f && scene.bytes() > 0 && scene.bounds()->low[2] <= -5);
  CHECK(scene.intersect(SceneRay(DOWN).skipping(first).skipping(0, 4))->instance == 2);
  CHECK(scene.intersect_all(DOWN).size() == 4 && scene.count_hits(SceneRay(DOWN).of_kinds(3)) == 2);
  CHECK(invalid("skipping", [&] { scene.occluded(DOWN.skipping(0)); }));
  const SceneRay onward = SceneRay(DOWN).skipping(first),
                 to_the_tip = SceneRay::to_point({0, 0, 7}, {0, 0, 1});
  CHECK(scene.count_hits(onward.cull_back()) == 1 && scene.count_hits(onward.cull_front()) == 2);
  CHECK(scene.count_hits(to_the_tip) == 4 && !scene.occluded(to_the_tip.open_ends()));
  CHECK(scene.count_hits(SceneRay({0, 0, 7}, {0, 0, -1}).cross_once()) == 4);
  const auto is_lower = [](const SceneHit &hit) { return hit.instance == 2; };
  CHECK(scene.intersect(DOWN, is_lower)->hit.t == 6.5f && scene.count_hits(DOWN, is_lower) == 2);
  CHECK(refuses(9, "mine",
                [&] { scene.occluded(DOWN, [](auto &) -> bool { throw kousa::Error(9, "mine"); }); }));

  const std::vector<SceneRay> rays = {DOWN, DOWN, {}};
  SceneHit hits[3];
  bool occluded[3];
  const auto by_ray = [](const SceneHit &hit, size_t ray) { return hit.instance == 2 * ray; };
  CHECK(scene.intersect_many(rays, hits, by_ray) == 2 && hits[1].instance == 2 &&
        hits[2].instance == KOUSA_NO_ID);
  CHECK(scene.occluded_many(rays, occluded) == 2 && occluded[1] && !occluded[2]);
  std::vector<uint8_t> bytes(3, 7);
  CHECK(scene.occluded_many(rays, bytes, by_ray) == 2 && bytes == std::vector<uint8_t>{1, 1, 0});
  CHECK(kousa::Scene().intersect_many(rays, hits) == 0 && hits[0].instance == KOUSA_NO_ID);
}

void test_points_and_pairs() {
  using kousa::Location;
  const Mesh mesh(corners<float>(), FACES), beside(corners(2.0), FACES);
  CHECK(mesh.locate({0, 0, 0}) == Location::inside && Mesh().locate({0, 0, 0}) == Location::outside);
  CHECK(mesh.open_edges() == 0 && Mesh().open_edges() == 0);
  CHECK(Mesh(corners<float>(), std::vector<uint32_t>{0, 2, 4}).open_edges() == 3);
  CHECK(mesh.locate_many({0, 0, 1, 0, 0, 2}) == std::vector{Location::on_boundary, Location::outside});
  CHECK(std::abs(mesh.closest({0, 0, 3})->distance - 2) < 1e-12 && !mesh.closest({0, 0, 3}, 1));
  const auto closest = mesh.closest_many(corners(2.0f), 0.5);
  CHECK(closest[0].id == KOUSA_NO_ID && closest[2].distance < 1e-12);
  CHECK(Mesh().closest_many({0, 0, 0})[0].id == KOUSA_NO_ID);

  const auto gap = kousa::clearance(mesh, beside, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 3, 0, 0, 1});
  CHECK((*gap)[0].distance == 3 && (*gap)[0].point[0] == 1 && (*gap)[1].point[0] == 4);
  CHECK(kousa::clearance(mesh, beside, {}, 0) && !kousa::clearance(mesh, beside, {}, -1));
  CHECK(kousa::clearance(mesh, beside) && !kousa::clearance(mesh, Mesh()));

  // Four triangles of each meet at one tip.
  size_t pairs = 0;
  const auto count = [&](uint32_t, uint32_t) { ++pairs; };
  kousa::for_each_pair(mesh, beside, count);
  kousa::for_each_pair(mesh, beside, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1e-9, 0, 0, 1}, count);
  kousa::for_each_pair(mesh, Mesh(), count);
  kousa::for_each_self_pair(mesh, count);
  CHECK(pairs == 16);
  kousa::for_each_self_pair(Mesh(corners<float>(), {0, 1, 4, 0, 1, 4, 4, 1, 0}),
                            [&](auto, auto) { return !++pairs; });
  CHECK(pairs == 17);
}

static void test_boxes() {
  const std::vector<kousa::Box> boxes = {{{4, 0, 0}, {5, 1, 1}}, {{2, 0, 0}, {3, 1, 1}}};
  const kousa::Bvh bvh(boxes);
  const kousa::Ray ray({0, 0.5, 0.5}, {1, 0, 0});
  std::vector<uint32_t> visited;
  CHECK(!bvh.trace(ray, [&](uint32_t index, float) { visited.push_back(index); }));
  CHECK(!bvh.within({9, 0, 0}, 99,
                    [&](uint32_t index, double &radius) { visited.push_back(index), radius = 5; }));
  CHECK(visited == std::vector<uint32_t>{1, 0, 0} && bvh.bytes() > 0);
  const auto stop = [](uint32_t, auto) { return false; };
  CHECK(bvh.trace(ray, stop) && !kousa::Bvh().trace(ray, stop) && !kousa::Bvh().within({0, 0, 0}, 9, stop));
  CHECK(invalid("mine", [&] { bvh.trace(ray, [](uint32_t, float) { kousa::detail::refuse("mine"); }); }));
  const kousa::Box bad[] = {{{0, 0, 0}, {1, 1, 2e18f}}};
  CHECK(refuses(KOUSA_BAD_COORDINATE, "box 0", [&] { kousa::Bvh{bad}; }));
}

int main() {
  test_boxes();
  test_doubles();
  test_segments();
  test_builds();
  test_scenes();
  test_points_and_pairs();
}
