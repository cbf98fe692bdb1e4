// A host's filters and user geometry, for packets of any width.
#ifndef KOUSA_EMBREE_TESTS_CALLBACKS_HPP
#define KOUSA_EMBREE_TESTS_CALLBACKS_HPP

#include "library.hpp"

using Vector = std::array<float, 3>;

// Its size makes a stride that is no power of two.
struct Vertex {
  Vector at;
  float radius, spare;
};

// What a geometry's user pointer leads to. Spheres have no faces.
struct Data {
  std::vector<Vertex> vertices;
  std::vector<std::array<unsigned, 5>> faces;
  unsigned corners = 0;
};

inline bool passes_geometry_filter(unsigned primitive) { return primitive % 3 != 0; }
inline bool passes_argument_filter(unsigned primitive) { return primitive % 5 != 1; }

// It writes what it sees into some hits, so that the two libraries' views are compared.
inline void geometry_filter(const RTCFilterFunctionNArguments *arguments) {
  const unsigned n = arguments->N;
  for (unsigned i = 0; i < n; ++i) {
    if (arguments->valid[i] != -1) continue;
    const unsigned primitive = RTCHitN_primID(arguments->hit, n, i);
    CHECK(arguments->geometryUserPtr &&
          RTCHitN_instID(arguments->hit, n, i, 0) == arguments->context->instID[0]);
    if (!passes_geometry_filter(primitive)) arguments->valid[i] = 0;
    if (primitive % 3 != 1) continue;
    RTCHitN_Ng_x(arguments->hit, n, i) = RTCRayN_org_x(arguments->ray, n, i);
    RTCHitN_Ng_y(arguments->hit, n, i) = RTCRayN_dir_y(arguments->ray, n, i);
    RTCHitN_Ng_z(arguments->hit, n, i) =
        RTCRayN_tfar(arguments->ray, n, i) + RTCRayN_id(arguments->ray, n, i);
  }
}

inline void argument_filter(const RTCFilterFunctionNArguments *arguments) {
  for (unsigned i = 0; i < arguments->N; ++i)
    if (arguments->valid[i] && !passes_argument_filter(RTCHitN_primID(arguments->hit, arguments->N, i)))
      arguments->valid[i] = 0;
}

inline void bound_sphere(const RTCBoundsFunctionArguments *arguments) {
  const auto [at, r, spare] = static_cast<Data *>(arguments->geometryUserPtr)->vertices[arguments->primID];
  *arguments->bounds_o = {at[0] - r, at[1] - r, at[2] - r, spare, at[0] + r, at[1] + r, at[2] + r, spare};
}

// Tests each valid ray, and hands `keep` those hits that the geometry's filter accepts.
template <class Arguments, class Invoke, class Keep>
void trace_sphere(const Arguments *arguments, RTCRayN *rays, Invoke invoke, Keep keep) {
  const Vertex &sphere = static_cast<Data *>(arguments->geometryUserPtr)->vertices[arguments->primID];
  for (unsigned i = 0; i < arguments->N; ++i) {
    if (arguments->valid[i] != -1) continue;
    RTCRay ray = rtcGetRayFromRayN(rays, arguments->N, i);
    const double o[] = {ray.org_x - sphere.at[0], ray.org_y - sphere.at[1], ray.org_z - sphere.at[2]};
    const double d[] = {ray.dir_x, ray.dir_y, ray.dir_z};
    const auto dot = [](const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; };
    const double square = dot(o, d) * dot(o, d) - dot(d, d) * (dot(o, o) - sphere.radius * sphere.radius);
    const float t = (-dot(o, d) - std::sqrt(square)) / dot(d, d);
    if (!(ray.tnear < t && t < ray.tfar)) continue;
    const RTCRayQueryContext &context = *arguments->context;
    RTCHit hit = {ray.org_x,
                  ray.org_y,
                  ray.dir_z,
                  0,
                  0,
                  arguments->primID,
                  arguments->geomID,
                  {context.instID[0]},
                  {context.instPrimID[0]}};
    int valid = -1;
    ray.tfar = t;
    const RTCFilterFunctionNArguments filter = {&valid,
                                                arguments->geometryUserPtr,
                                                arguments->context,
                                                reinterpret_cast<RTCRayN *>(&ray),
                                                reinterpret_cast<RTCHitN *>(&hit),
                                                1};
    invoke(arguments, &filter);
    if (valid) keep(i, t, hit);
  }
}

inline void intersect_sphere(const RTCIntersectFunctionNArguments *arguments) {
  const unsigned n = arguments->N;
  RTCRayN *rays = RTCRayHitN_RayN(arguments->rayhit, n);
  trace_sphere(arguments, rays, RTC(InvokeIntersectFilterFromGeometry),
               [&](unsigned i, float t, RTCHit &hit) {
                 RTCRayN_tfar(rays, n, i) = t;
                 rtcCopyHitToHitN(RTCRayHitN_HitN(arguments->rayhit, n), &hit, n, i);
               });
}

inline void occlude_by_sphere(const RTCOccludedFunctionNArguments *arguments) {
  trace_sphere(
      arguments, arguments->ray, RTC(InvokeOccludedFilterFromGeometry),
      [&](unsigned i, float, RTCHit &) { RTCRayN_tfar(arguments->ray, arguments->N, i) = -INFINITY; });
}

#endif
