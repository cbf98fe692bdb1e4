// The same rays in both libraries, by each call that traces them.
#ifndef KOUSA_EMBREE_TESTS_RAYS_HPP
#define KOUSA_EMBREE_TESTS_RAYS_HPP

#include "oracle.hpp"

struct Tally {
  size_t rays, hits, disputes;
};
// For rays that are aimed at nothing, and for those at edges and corners.
inline Tally tallies[2];

using Rays = std::array<RTCRayHit, 16>;

// A packet is the rows of its rays, transposed. Its last ray is not valid.
template <int N, class Packet, class Trace> void trace_packets(Rays &rays, Trace trace) {
  constexpr int rows = sizeof(Packet) / (4 * N);
  for (int first = 0; first < 16; first += N) {
    alignas(64) int valid[N];
    Packet packet;
    const auto word = [](auto &whole, int place) { return reinterpret_cast<char *>(&whole) + 4 * place; };
    for (int k = 0; k < rows * N; ++k) std::memcpy(word(packet, k), word(rays[first + k % N], k / N), 4);
    for (int lane = 0; lane < N; ++lane) valid[lane] = rays[first + lane].ray.flags ? 0 : -1;
    trace(valid, &packet);
    for (int k = 0; k < rows * N; ++k) std::memcpy(word(rays[first + k % N], k / N), word(packet, k), 4);
  }
}

// `way` picks the width, and whether it goes by the traversable. A ray with flags is left out.
inline Rays trace(const Scene &model, Rays rays, unsigned way, bool any, RTCIntersectArguments arguments) {
  const RTCScene scene = model.handle();
  const RTCTraversable twin = RTC(GetSceneTraversable)(scene);
  RTCOccludedArguments occluded = {arguments.flags, arguments.feature_mask, arguments.context,
                                   arguments.filter, nullptr};
  const bool is_bare = !arguments.filter && !arguments.context;
  auto *nearest = is_bare ? nullptr : &arguments;
  auto *shadow = is_bare ? nullptr : &occluded;
#define IN_PACKETS_OF(N)                                                                                  \
  any ? trace_packets<N, RTCRay##N>(rays,                                                                 \
                                    [&](int *valid, auto *packet) {                                       \
                                      way < 4 ? RTC(Occluded##N)(valid, scene, packet, shadow)            \
                                              : RTC(TraversableOccluded##N)(valid, twin, packet, shadow); \
                                    })                                                                    \
      : trace_packets<N, RTCRayHit##N>(rays, [&](int *valid, auto *packet) {                              \
          way < 4 ? RTC(Intersect##N)(valid, scene, packet, nearest)                                      \
                  : RTC(TraversableIntersect##N)(valid, twin, packet, nearest);                           \
        })
  if (way % 4 == 1) IN_PACKETS_OF(4);
  if (way % 4 == 2) IN_PACKETS_OF(8);
  if (way % 4 == 3) IN_PACKETS_OF(16);
  for (RTCRayHit &one : rays) {
    if (way % 4 != 0 || one.ray.flags) continue;
    if (any)
      way < 4 ? RTC(Occluded1)(scene, &one.ray, shadow) : RTC(TraversableOccluded1)(twin, &one.ray, shadow);
    if (!any)
      way < 4 ? RTC(Intersect1)(scene, &one, nearest) : RTC(TraversableIntersect1)(twin, &one, nearest);
  }
  return rays;
}

inline Rays random_rays(const std::vector<Triangle> &triangles, bool is_aimed) {
  const auto anywhere = [](float reach) {
    return Triple<double>{between(-reach, reach), between(-reach, reach), between(-reach, reach)};
  };
  const bool are_alike = below(2), has_gaps = below(2);
  const unsigned masks[] = {~0u, 1, 2, 6, below(16)};
  Triple<double> origin, centre;
  Rays rays = {};
  for (unsigned k = 0; k < 16; ++k) {
    if (k == 0 || !are_alike) origin = anywhere(6), centre = anywhere(2);
    Triple<double> target = minus(centre, anywhere(0.3f));
    if (is_aimed) {
      const Triangle &triangle = triangles[below(triangles.size())];
      const auto a = triangle.corner<double>(0), b = triangle.corner<double>(below(3));
      target = {(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2};
    }
    const auto [x, y, z] = minus(target, origin);
    rays[k].ray = {float(origin[0]),
                   float(origin[1]),
                   float(origin[2]),
                   below(3) ? 0 : between(0, 0.9f),
                   float(x),
                   float(y),
                   float(z),
                   0,
                   below(3) ? INFINITY : between(0.5f, 2),
                   masks[are_alike ? 0 : below(5)],
                   k,
                   has_gaps && below(5) == 0};
    rays[k].hit.geomID = rays[k].hit.instID[0] = rays[k].hit.instPrimID[0] = RTC_INVALID_GEOMETRY_ID;
  }
  return rays;
}

inline const Triangle *find(const std::vector<Triangle> &triangles, const RTCHit &hit) {
  const auto found = std::find_if(triangles.begin(), triangles.end(),
                                  [&](const Triangle &triangle) { return triangle.names == names_of(hit); });
  return found == triangles.end() ? nullptr : &*found;
}

inline void compare_numbers(const RTCRayHit &theirs, const RTCRayHit &ours, const Triangle *triangle,
                            bool is_aimed) {
  // Embree's rounding grows as a ray grazes. An aimed ray may take either half of a quad.
  const bool is_quad = triangle && triangle->geometry->corners == 4;
  const double slope = triangle ? std::abs(triangle->crossing<double>(ours.ray)[4]) : 1;
  if (slope < 0.02 || (is_aimed && is_quad)) return;
  CHECK(is_close(theirs.ray.tfar, ours.ray.tfar, 1e-3));
  for (const auto number : {&RTCHit::u, &RTCHit::v, &RTCHit::Ng_x, &RTCHit::Ng_y, &RTCHit::Ng_z})
    CHECK(is_close(theirs.hit.*number, ours.hit.*number, 2e-3));
}

inline void compare_rays(const Scene &scene, const std::vector<Triangle> &triangles, bool is_aimed) {
  const Rays given = random_rays(triangles, is_aimed);
  RTCRayQueryContext context;
  rtcInitRayQueryContext(&context);
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  if (below(3) == 0) arguments.filter = argument_filter;
  if (below(2)) arguments.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
  if (below(2)) arguments.context = &context;
  const unsigned way = below(8);
  const auto nearest = from_both([&] { return trace(scene, given, way, false, arguments); });
  const auto any = from_both([&] { return trace(scene, given, way, true, arguments); });
  CHECK(context.instID[0] == RTC_INVALID_GEOMETRY_ID && context.instPrimID[0] == RTC_INVALID_GEOMETRY_ID);
  for (int k = 0; k < 16; ++k) {
    const RTCRayHit &theirs = nearest[EMBREE][k], &ours = nearest[KOUSA][k];
    const bool is_hit = ours.hit.geomID != RTC_INVALID_GEOMETRY_ID;
    RTCRayHit expected = given[k];
    if (is_hit) expected.ray.tfar = -INFINITY;
    CHECK(std::memcmp(&any[KOUSA][k], &expected, sizeof expected.ray + 36) == 0);
    if (is_hit) expected.ray.tfar = ours.ray.tfar, expected.hit = ours.hit;
    CHECK(std::memcmp(&ours, &expected, sizeof expected.ray + 36) == 0);
    CHECK(!(is_hit && given[k].ray.flags));
    if (given[k].ray.flags) continue;

    const bool agree = names_of(theirs.hit) == names_of(ours.hit) && (any[EMBREE][k].ray.tfar < 0) == is_hit;
    Tally &tally = tallies[is_aimed];
    ++tally.rays, tally.hits += is_hit, tally.disputes += !agree;
    const Triangle *triangle = find(triangles, ours.hit);
    if (agree && is_hit) compare_numbers(theirs, ours, triangle, is_aimed);
    if (agree && k != 0) continue;
    const Truth truth(triangles, given[k].ray, arguments);
    CHECK(triangle ? truth.has(names_of(ours.hit))
          : is_hit ? ours.ray.tfar <= truth.t
                   : truth.nearest.empty());
    // The oracle knows no spheres, so no sphere that Embree found may be lost.
    if (theirs.hit.geomID != RTC_INVALID_GEOMETRY_ID && !find(triangles, theirs.hit))
      CHECK(is_hit && ours.ray.tfar <= theirs.ray.tfar * 1.001f);
  }
}

#endif
