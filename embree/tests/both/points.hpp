// Point queries, bounds and interpolation in both libraries.
#ifndef KOUSA_EMBREE_TESTS_POINTS_HPP
#define KOUSA_EMBREE_TESTS_POINTS_HPP

#include "oracle.hpp"

inline double distance_to(const Triangle &triangle, const Triple<double> &point) {
  const auto corner = [&](int k) { return minus(triangle.corner<double>(k % 3), point); };
  const auto normal = cross(minus(corner(1), corner(0)), minus(corner(2), corner(0)));
  double square = INFINITY;
  bool is_above = dot(normal, normal) > 0;
  for (int k = 0; k < 3; ++k) {
    const auto a = corner(k), edge = minus(a, corner(k + 1));
    const double along = dot(edge, edge) > 0 ? std::clamp(dot(a, edge) / dot(edge, edge), 0.0, 1.0) : 0;
    const auto foot = minus(a, {along * edge[0], along * edge[1], along * edge[2]});
    square = std::min(square, dot(foot, foot));
    is_above &= dot(normal, cross(a, corner(k + 1))) > 0;
  }
  return is_above ? std::abs(dot(corner(0), normal)) / std::sqrt(dot(normal, normal)) : std::sqrt(square);
}

struct PointSearch {
  const Scene *scene;
  const std::map<Names, double> *distances;
  bool shrinks;
  // Each primitive that was offered, and the similarity scale that came with it.
  std::map<Names, float> offered;
  size_t spheres_within = 0;
};

inline bool visit(RTCPointQueryFunctionArguments *arguments) {
  auto &search = *static_cast<PointSearch *>(arguments->userPtr);
  const RTCPointQueryContext &context = *arguments->context;
  const bool is_inside = context.instStackSize == 1;
  const Names names = {is_inside ? context.instID[0] : ~0u, is_inside ? context.instPrimID[0] : ~0u,
                       arguments->geomID, arguments->primID};
  const bool is_new = search.offered.emplace(names, arguments->similarityScale).second;
  const auto known = search.distances->find(names);
  if (known == search.distances->end()) {
    const Scene *owner = search.scene;
    Triple<double> point = {arguments->query->x, arguments->query->y, arguments->query->z};
    if (is_inside) {
      const Geometry &instance = *owner->geometries.at(names[0]);
      owner = instance.scenes[instance.scene_indices[names[1]]].get();
    }
    const Geometry &geometry = *owner->geometries.at(names[2]);
    if (geometry.corners != 0) return false;
    const Vector &centre = geometry.vertices[names[3]].at;
    for (int k = 0; k < 3; ++k) {
      const float *m = context.inst2world[0] + k;
      point[k] -= is_inside ? m[0] * centre[0] + m[4] * centre[1] + m[8] * centre[2] + m[12] : centre[k];
    }
    search.spheres_within += is_new && std::sqrt(dot(point, point)) < arguments->query->radius;
    return false;
  }
  if (!search.shrinks || known->second >= arguments->query->radius) return false;
  arguments->query->radius = known->second;
  return true;
}

inline void compare_points(const Scene &scene, const std::vector<Triangle> &triangles) {
  const bool shrinks = below(2), in_a_packet = below(2);
  const RTCPointQuery given = {between(-4, 4), between(-4, 4), between(-4, 4), 0,
                               shrinks && below(2) ? INFINITY : between(0, 2)};
  std::map<Names, double> distances;
  double least = given.radius;
  for (const Triangle &triangle : triangles) {
    double &distance = distances.emplace(triangle.names, INFINITY).first->second;
    distance = std::min(distance, distance_to(triangle, {given.x, given.y, given.z}));
    least = std::min(least, distance);
  }
  const auto searches = from_both([&] {
    PointSearch search = {&scene, &distances, shrinks, {}};
    RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    RTCPointQuery query = given;
    RTCPointQuery4 packet = {{0, given.x}, {0, given.y}, {0, given.z}, {}, {9, given.radius}};
    alignas(16) const int valid[4] = {0, -1};
    void *users[4] = {nullptr, &search};
    const bool has_changed = in_a_packet
                                 ? RTC(PointQuery4)(valid, scene.handle(), &packet, &context, visit, users)
                                 : RTC(PointQuery)(scene.handle(), &query, &context, visit, &search);
    const float radius = in_a_packet ? packet.radius[1] : query.radius;
    if (side == KOUSA) {
      CHECK(has_changed == (shrinks && least < given.radius) && context.instStackSize == 0);
      CHECK(is_close(radius, shrinks ? least : given.radius, 1e-6));
    }
    return search;
  });
  for (const auto &[names, scale] : searches[KOUSA].offered) {
    const auto theirs = searches[EMBREE].offered.find(names);
    // Each library has its own tolerance for what is a similarity.
    if (theirs != searches[EMBREE].offered.end() && theirs->second != 0)
      CHECK(is_close(theirs->second, scale, 1e-4));
  }
  if (shrinks) return;
  for (const auto &[names, distance] : distances)
    CHECK(distance > given.radius || searches[KOUSA].offered.count(names));
  CHECK(searches[KOUSA].spheres_within >= searches[EMBREE].spheres_within);
}

inline void compare_bounds(const Scene &scene) {
  const auto bounds = from_both([&] {
    RTCLinearBounds both_ends;
    RTC(GetSceneLinearBounds)(scene.handle(), &both_ends);
    RTC(GetSceneBounds)(scene.handle(), &both_ends.bounds0);
    return both_ends;
  });
  for (const auto end : {&RTCLinearBounds::bounds0, &RTCLinearBounds::bounds1})
    for (const auto plane : {&RTCBounds::lower_x, &RTCBounds::lower_y, &RTCBounds::lower_z,
                             &RTCBounds::upper_x, &RTCBounds::upper_y, &RTCBounds::upper_z})
      CHECK(is_close(bounds[EMBREE].*end.*plane, bounds[KOUSA].*end.*plane, 1e-5));
}

inline void compare_interpolation(const Triangle &triangle) {
  const unsigned primitives[4] = {triangle.names[3], 0, triangle.names[3], triangle.names[3]};
  const int valid[4] = {-1, 0, -1, -1};
  const float u[4] = {0.1f, 0, 0.7f, between(0, 1)}, v[4] = {0.3f, 0, 0.8f, between(0, 1)};
  const auto values = from_both([&] {
    std::array<float, 6 * 12 + 9> all;
    all.fill(9);
    float *at = all.data();
    const RTCGeometry handle = triangle.geometry->handle();
    const RTCInterpolateNArguments many = {
        handle,  valid,   primitives, u,       v,       4, RTC_BUFFER_TYPE_VERTEX, 0, at,
        at + 12, at + 24, at + 36,    at + 48, at + 60, 3};
    RTC(InterpolateN)(&many);
    const RTCInterpolateArguments one = {handle,  primitives[0], u[3],    v[3],    RTC_BUFFER_TYPE_VERTEX,
                                         0,       at + 72,       at + 75, at + 78, nullptr,
                                         nullptr, nullptr,       3};
    RTC(Interpolate)(&one);
    return all;
  });
  for (size_t k = 0; k < values[KOUSA].size(); ++k)
    CHECK(is_close(values[EMBREE][k], values[KOUSA][k], 1e-5));
}

#endif
