// Shape::covers and Layer, in C++.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <kousa/kousa.hpp>

#include "../hosts/check.h"

using kousa::Relation;
using Places = std::vector<size_t>;

static kousa::Shape square(double x, double side) {
  return kousa::Shape(kousa::ShapeKind::area, {x, 0, x + side, 0, x + side, side, x, side});
}

// Its shapes die first, and one of them has no handle.
static kousa::Layer two_zones() {
  const kousa::Shape zones[] = {square(0, 4), kousa::Shape(), square(4, 4)};
  return kousa::Layer(zones);
}

int main() {
  CHECK(square(0, 4).covers(square(2, 2)) && !square(0, 4).covers(square(3, 2)));
  CHECK(!square(0, 4).covers(kousa::Shape()) && !kousa::Shape().covers(square(0, 4)));

  kousa::Layer layer = two_zones();
  CHECK((layer.query(Relation::meets, square(4, 1)) == Places{0, 2}));
  CHECK(layer.query(Relation::interiors_meet, square(4, 1)) == Places{2});
  CHECK(layer.query(Relation::covered_by, square(-1, 6)) == Places{0});
  CHECK((layer.locate_many({4, 1, 5, 1, 9, 1}) == std::vector<uint32_t>{0, 2, KOUSA_NO_ID}));
  CHECK(layer.locate(5, 1) == 2);

  const kousa::Shape plots[] = {kousa::Shape(), square(3, 2), square(5, 1), square(1, 1)};
  Places found;
  layer.query(Relation::covers, plots,
              [&](size_t zone, size_t plot) { found.insert(found.end(), {zone, plot}); });
  CHECK((found == Places{2, 2, 0, 3}));

  int visits = 0;
  layer.query(Relation::meets, plots, [&](size_t, size_t) { return ++visits < 2; });
  CHECK(visits == 2);
  try {
    layer.query(Relation::meets, plots, [&](size_t, size_t) { throw ++visits; });
    CHECK(false);
  } catch (int thrown) {
    CHECK(thrown == 3 && visits == 3);
  }
  try {
    layer.locate(NAN, 0);
    CHECK(false);
  } catch (const kousa::Error &error) {
    CHECK(error.status() == KOUSA_BAD_COORDINATE);
  }

  const kousa::Layer moved = std::move(layer);
  CHECK(moved.locate(1, 1) == 0 && layer.locate(1, 1) == KOUSA_NO_ID);
  CHECK(layer.query(Relation::meets, square(0, 4)).empty());
  std::puts("ok");
}
