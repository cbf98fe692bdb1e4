// kousa.hpp, as a host uses it.
#include <array>
#include <cmath>
#include <kousa/drop_in.hpp>
#include <kousa/kousa.hpp>

#include "refuses.hpp"

using kousa::Location;
using kousa::Overlap;
using kousa::Ray;
using kousa::Shape;
using kousa::ShapeKind;

template <class Owner>
constexpr bool is_move_only =
    !std::is_copy_constructible_v<Owner> && !std::is_copy_assignable_v<Owner> &&
    std::is_nothrow_move_constructible_v<Owner> && std::is_nothrow_move_assignable_v<Owner>;
static_assert(is_move_only<kousa::Mesh> && is_move_only<Shape> && is_move_only<kousa::Painting>);
static_assert(is_move_only<kousa::Batch>);

struct Vec3 {
  float x, y, z;
};
struct Vertex {
  uint8_t colour[4];
  Vec3 position;
  float uv[2];
};
struct Accessors {
  float x() const { return c; }
  float y() const { return b; }
  float z() const { return a; }
  float a, b, c;
};

const Ray DOWN({0.25, 0.5, 100}, {0, 0, -1});

// One triangle at each height from 0 to count - 1, with that height as its id.
template <class S = float> std::vector<S> floors(int count) {
  std::vector<S> numbers;
  for (int z = 0; z < count; ++z) numbers.insert(numbers.end(), {0, 0, S(z), 1, 0, S(z), 0, 1, S(z)});
  return numbers;
}

void test_rays() {
  CHECK(DOWN.t_min == 0 && DOWN.t_max == INFINITY && DOWN.flags == 0 && DOWN.skip_count == 0);
  const double far[3] = {4, 5, 6};
  const Ray ray = Ray(Vec3{1, 2, 3}, far, 1, 9).cull_front().cross_once().skipping(7).skipping(8);
  CHECK(ray.origin[2] == 3 && ray.direction[0] == 4 && ray.t_min == 1 && ray.t_max == 9);
  CHECK(ray.flags == (KOUSA_CULL_FRONT | KOUSA_CROSS_ONCE) && ray.skip_count == 2 && ray.skip_ids[1] == 8);
  CHECK(refuses(KOUSA_INVALID_ARGUMENT, "two ids", [&] { return ray.skipping(9); }));
  CHECK(ray.skipping_only({9}).skip_count == 1 && ray.skipping_only({9}).skip_ids[0] == 9);
  CHECK(ray.skipping_only({}).skip_count == 0);
}

void test_inputs() {
  const auto hits_the_triangle = [](const kousa::Mesh &mesh, uint32_t id = 0) {
    const auto hit = mesh.intersect(DOWN);
    return hit && hit->id == id && hit->t == 99 && hit->u == 0.25f && hit->v == 0.5f;
  };
  const float numbers[] = {0, 0, 1, 1, 0, 1, 0, 1, 1},
              rows[3][4] = {{0, 0, 1, 9}, {1, 0, 1, 9}, {0, 1, 1, 9}};
  const std::vector<Vec3> points = {{0, 0, 1}, {1, 0, 1}, {0, 1, 1}};
  const std::vector<Vertex> vertices = {{{}, points[0], {}}, {{}, points[1], {}}, {{}, points[2], {}}};
  const std::array<Accessors, 3> hidden = {{{1, 0, 0}, {1, 0, 1}, {1, 1, 0}}};
  const std::vector<std::array<uint32_t, 3>> faces = {{0, 1, 2}};
  const std::vector<int> ints = {0, 1, 2};

  CHECK(hits_the_triangle(kousa::Mesh(kousa::Triangles(numbers))));
  CHECK(hits_the_triangle(kousa::Mesh(numbers)) && hits_the_triangle(kousa::Mesh(points)));
  CHECK(hits_the_triangle(kousa::Mesh({vertices, &Vertex::position})));
  CHECK(hits_the_triangle(kousa::Mesh({0, 0, 1, 1, 0, 1, 0, 1, 1})));
  CHECK(hits_the_triangle({rows, faces}) && hits_the_triangle({points, ints}) &&
        hits_the_triangle({hidden, faces}));
  CHECK(hits_the_triangle({kousa::Span(numbers, 9), {0, 1, 2}, {41}}, 41));
  const kousa::Triangles in_place({vertices, &Vertex::position}, {0, 1, 2});
  CHECK(in_place.get().positions == &vertices[0].position.x &&
        in_place.get().vertex_stride == sizeof(Vertex));
  CHECK(hits_the_triangle(kousa::Mesh(in_place)));
  CHECK(!kousa::Mesh(points, std::vector<int>()).intersect(DOWN));
  CHECK(!kousa::Mesh(std::vector<Vec3>(), {}).intersect(DOWN));

  CHECK(refuses(KOUSA_BAD_INDEX, "triangle 0: index 7", [&] { kousa::Mesh(points, {0, 1, 7}); }));
  CHECK(refuses(KOUSA_INVALID_ARGUMENT, "indices: 2", [&] { kousa::Mesh(points, {0, 1}); }));
  CHECK(refuses(KOUSA_INVALID_ARGUMENT, "2 ids", [&] { kousa::Mesh(points, faces, {5, 6}); }));
  CHECK(refuses(KOUSA_INVALID_ARGUMENT, "coordinates: 8",
                [&] { kousa::Mesh(kousa::Span(numbers, 8), faces); }));
}

template <class Packet, class S> void test_packets() {
  const auto numbers = floors<S>(21);
  const auto packets = kousa::pack<Packet>(kousa::BasicTriangles<S>(numbers));
  const kousa::BasicRay<S> ray(DOWN.origin, DOWN.direction);
  CHECK(kousa::intersect(packets, ray)->id == 20 && kousa::intersect(packets, ray.skipping(20))->id == 19);
  CHECK(kousa::occluded(packets, ray.cull_back()) && !kousa::occluded(packets, ray.cull_front()));
  const auto all = kousa::intersect_all(packets, ray);
  CHECK(all.size() == 21 && all[0].t == 80 && all[20].id == 0);
  if constexpr (std::is_same_v<Packet, KousaPacket8>) CHECK(kousa::intersect(packets[1], ray)->id == 15);
}

void test_mesh() {
  kousa::Mesh first{kousa::Triangles(floors(20))};
  const kousa::Mesh mesh = std::move(first);
  CHECK(mesh.bytes() > 0 && mesh.occluded(DOWN) && mesh.count_hits(DOWN) == 20);
  CHECK(first.bytes() == 0 && !first.intersect(DOWN) && first.intersect_all(DOWN).empty());
  CHECK(mesh.intersect_all(DOWN).back().id == 0 &&
        mesh.intersect_all(Ray(DOWN.origin, {0, 0, -1}, 0, 82)).size() == 2);

  kousa::Hit hits[2];
  CHECK(mesh.intersect_all(DOWN, hits) == 20 && hits[1].id == 18);
  const std::vector<Ray> rays = {Ray(), DOWN};
  CHECK(mesh.intersect_many(rays, hits) == 1 && hits[0].id == KOUSA_NO_ID && hits[1].id == 19);
  CHECK(first.intersect_many(rays, hits) == 0 && hits[1].id == KOUSA_NO_ID);
  CHECK(refuses(KOUSA_INVALID_ARGUMENT, "room for 1", [&] { mesh.intersect_many(rays, {hits, 1}); }));

  CHECK(mesh.intersect_if(DOWN, [](const kousa::Hit &hit) { return hit.id % 7 == 0; })->id == 14);
  int calls = 0;
  const auto throwing = [&](const kousa::Hit &) -> bool { throw kousa::Error(KousaStatus(++calls), "mine"); };
  CHECK(refuses(1, "mine", [&] { mesh.intersect_if(DOWN, throwing); }) && calls == 1);
}

void test_shapes() {
  struct Point {
    double x, y;
  };
  struct Labelled {
    const char *label;
    std::array<float, 2> at;
  };
  const std::vector<Point> square = {{0, 0}, {4, 0}, {4, 4}, {0, 4}};
  const std::vector<Labelled> beside = {{"a", {4, 0}}, {"b", {6, 0}}, {"c", {4, 4}}};
  CHECK(kousa::Points(square).data() == &square[0].x);
  CHECK(kousa::polygons_overlap(square, {beside, &Labelled::at}) == Overlap::touching);
  CHECK(kousa::polygons_intersect(square, {1, 1, 2, 1, 1, 2}) &&
        !kousa::polygons_intersect(square, {5, 5, 6, 5, 5, 6}));
  const std::vector<float> twice = {0, 0, 4, 0, 0, 4, 0, 0, 4, 0, 0, 4};
  CHECK(kousa::polygon_locate(twice, 1, 1) == Location::outside);
  CHECK(kousa::polygon_locate(twice, 1, 1, kousa::FillRule::non_zero) == Location::inside);
  CHECK(refuses(KOUSA_BAD_COORDINATE, "", [&] { Shape(ShapeKind::area, {0, 0, 1, NAN, 0, 1}); }));

  std::vector<Shape> shapes(4);
  shapes[0] = Shape(ShapeKind::area, {0, 0, 4, 0, 4, 4, 0, 4, 1, 1, 3, 1, 1, 3}, {4, 3});
  shapes[2] = Shape(ShapeKind::area, {beside, &Labelled::at});
  shapes[3] = Shape(ShapeKind::lines, {-1, 0.5, 1, 0.5});
  CHECK(shapes[0].intersects(shapes[2]) && shapes[0].overlap(shapes[3]) == Overlap::overlapping);
  CHECK(shapes[0].locate(4, 2) == Location::on_boundary && !shapes[1].intersects(shapes[0]));
  CHECK(shapes[0].locate_many({1.5, 1.5, 3, 3}) == std::vector{Location::outside, Location::inside});
  CHECK(shapes[1].locate_many({3, 3}) == std::vector{Location::outside});

  size_t sum = 0, calls = 0;
  kousa::for_each_pair(shapes, Overlap::touching, [&](size_t a, size_t b) { sum += 10 * a + b; });
  kousa::for_each_pair(shapes, Overlap::touching, [&](size_t, size_t) { return ++calls == 0; });
  CHECK(sum == 5 && calls == 1);
  const auto throwing = [&](size_t, size_t) { throw kousa::Error(KousaStatus(++calls), "mine"); };
  CHECK(refuses(2, "mine", [&] { kousa::for_each_pair(shapes, Overlap::touching, throwing); }) && calls == 2);
}

void test_painting() {
  const auto numbers = floors(2);
  const auto order = [](const kousa::Painting &painting) {
    std::vector<uint32_t> items;
    for (const kousa::Piece &piece : painting) {
      CHECK(kousa::corners(piece).size() == 3 && kousa::corners(piece)[0].weight[0] == 1);
      items.push_back(piece.item);
    }
    return items;
  };
  const std::vector<uint32_t> indices = {0, 1, 2, 3, 4, 5}, far_first = {1, 0}, reversed = {0, 1};
  const double from_above[] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -0.5, 0, 0, 0, 0, 1};
  kousa::Painting painting(numbers, indices, {3, 3});
  CHECK(order(painting) == far_first && order({numbers, indices, {3, 3}, from_above}) == reversed);
  const kousa::Painting moved = std::move(painting);
  CHECK(moved.pieces().size() == 2 && painting.pieces().empty());
  CHECK(refuses(KOUSA_INVALID_ARGUMENT, "not 16", [&] {
    kousa::Painting(numbers, indices, {3, 3}, {from_above, 9});
  }));
}

int main() {
  test_rays();
  test_inputs();
  test_packets<KousaPacket8, float>();
  test_packets<KousaPacket4, float>();
  test_packets<KousaPacket4D, double>();
  test_mesh();
  test_shapes();
  test_painting();
}
