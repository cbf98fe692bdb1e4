// Careless calls, which must raise the same errors in both libraries.
#ifndef KOUSA_EMBREE_TESTS_CARELESS_HPP
#define KOUSA_EMBREE_TESTS_CARELESS_HPP

#include <functional>
#include <string>

#include "callbacks.hpp"

inline int mismatches;

// Makes a call on new objects: a geometry `g` of one type, and a scene `s`.
inline void compare_call(const char *text, RTCGeometryType type,
                         std::function<void(RTCGeometry, RTCScene)> call) {
  const auto codes = from_both([&] {
    const RTCGeometry geometry = RTC(NewGeometry)(devices[side], type);
    const RTCScene scene = RTC(NewScene)(devices[side]);
    call(geometry, scene);
    RTC(ReleaseScene)(scene);
    RTC(ReleaseGeometry)(geometry);
    const int code = 10 * RTC(GetDeviceError)(nullptr) + RTC(GetDeviceError)(devices[side]);
    CHECK(RTC(GetDeviceError)(devices[side]) == RTC_ERROR_NONE);
    return code;
  });
  if (codes[EMBREE] == codes[KOUSA]) return;
  ++mismatches;
  std::fprintf(stderr, "type %d, %s: Embree raised %02d, and Kousa %02d\n", type, text, codes[EMBREE],
               codes[KOUSA]);
}

#define SAME(...)                  \
  compare_call(#__VA_ARGS__, type, \
               [&]([[maybe_unused]] RTCGeometry g, [[maybe_unused]] RTCScene s) { __VA_ARGS__; })

alignas(64) inline float memory[256];

inline void careless_buffers(RTCGeometryType type) {
  for (const auto buffer : {RTC_BUFFER_TYPE_INDEX, RTC_BUFFER_TYPE_VERTEX, RTC_BUFFER_TYPE_VERTEX_ATTRIBUTE,
                            RTC_BUFFER_TYPE_NORMAL, RTC_BUFFER_TYPE_TRANSFORM}) {
    for (const unsigned slot : {0, 1}) {
      const std::string place = "buffer " + std::to_string(buffer) + ", slot " + std::to_string(slot);
      for (const auto format : {RTC_FORMAT_UINT, RTC_FORMAT_UINT3, RTC_FORMAT_UINT4, RTC_FORMAT_FLOAT2,
                                RTC_FORMAT_FLOAT3, RTC_FORMAT_FLOAT3X4_ROW_MAJOR}) {
        for (const size_t offset : {0, 2})
          compare_call(
              (place + ", format " + std::to_string(format) + ", offset " + std::to_string(offset)).c_str(),
              type, [&](RTCGeometry g, RTCScene) {
                RTC(SetSharedGeometryBuffer)(g, buffer, slot, format, memory, offset, 64, 2);
              });
      }
      compare_call((place + ", get").c_str(), type, [&](RTCGeometry g, RTCScene) {
        RTC(GetGeometryBufferData)(g, buffer, slot);
      });
      compare_call((place + ", update").c_str(), type, [&](RTCGeometry g, RTCScene) {
        RTC(UpdateGeometryBuffer)(g, buffer, slot);
      });
    }
  }
  const auto vertices = RTC_BUFFER_TYPE_VERTEX;
  SAME(RTC(SetGeometryBuffer)(g, vertices, 0, RTC_FORMAT_FLOAT3, nullptr, 0, 12, 1));
  SAME(RTC(SetSharedGeometryBuffer)(g, vertices, 0, RTC_FORMAT_FLOAT3, memory, 0, 12, size_t{1} << 32));
  SAME(RTC(SetNewGeometryBuffer)(g, vertices, 0, RTC_FORMAT_FLOAT3, 13, 4));
  SAME(RTC(SetNewGeometryBuffer)(g, vertices, 0, RTC_FORMAT_FLOAT3, 12, 0));
  SAME(const RTCBuffer b = RTC(NewBuffer)(devices[side], 40);
       RTC(SetGeometryBuffer)(g, vertices, 0, RTC_FORMAT_FLOAT3, b, 8, 12, 3); RTC(ReleaseBuffer)(b));
  SAME(RTC(SetGeometryVertexAttributeCount)(g, 2);
       RTC(SetNewGeometryBuffer)(g, RTC_BUFFER_TYPE_VERTEX_ATTRIBUTE, 1, RTC_FORMAT_FLOAT2, 8, 3));
}

inline void careless_settings(RTCGeometryType type) {
  const auto columns = RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR;
  SAME(RTC(SetGeometryTimeStepCount)(g, 1));
  SAME(RTC(SetGeometryTimeStepCount)(g, 130));
  SAME(RTC(SetGeometryTimeRange)(g, 1, 0));
  SAME(RTC(SetGeometryVertexAttributeCount)(g, 1));
  SAME(RTC(SetGeometryBuildQuality)(g, static_cast<RTCBuildQuality>(4)));
  SAME(RTC(SetGeometryMaxRadiusScale)(g, 1));
  SAME(RTC(SetGeometryTessellationRate)(g, 1));
  SAME(RTC(SetGeometryTopologyCount)(g, 1));
  SAME(RTC(GetGeometryFace)(g, 0));
  SAME(RTC(SetGeometryIntersectFilterFunction)(g, geometry_filter));
  SAME(RTC(SetGeometryOccludedFilterFunction)(g, nullptr));
  SAME(RTC(SetGeometryPointQueryFunction)(g, nullptr));
  SAME(RTC(SetGeometryUserPrimitiveCount)(g, 1));
  SAME(RTC(SetGeometryBoundsFunction)(g, bound_sphere, nullptr));
  SAME(RTC(SetGeometryIntersectFunction)(g, intersect_sphere));
  SAME(RTC(SetGeometryOccludedFunction)(g, occlude_by_sphere));
  SAME(RTC(SetGeometryInstancedScene)(g, s));
  SAME(RTC(SetGeometryInstancedScene)(g, nullptr));
  SAME(RTC(SetGeometryInstancedScenes)(g, &s, 1));
  SAME(RTC(SetGeometryTransform)(g, 0, columns, memory));
  SAME(RTC(SetGeometryTransform)(g, 1, columns, memory));
  SAME(RTC(SetGeometryTransform)(g, 0, columns, nullptr));
  SAME(RTC(SetGeometryTransform)(g, 0, RTC_FORMAT_FLOAT4X4_ROW_MAJOR, memory));
  SAME(RTC(SetGeometryTransform)(g, 0, RTC_FORMAT_QUATERNION_DECOMPOSITION, memory));
  SAME(RTC(GetGeometryTransform)(g, 0, columns, memory));
  SAME(RTC(GetGeometryTransform)(g, 0, RTC_FORMAT_FLOAT3, memory));
  SAME(RTC(CommitGeometry)(g));
  SAME(RTC(AttachGeometry)(s, g); RTC(CommitScene)(s));
  SAME(RTC(AttachGeometry)(s, g); RTC(DisableGeometry)(g); RTC(CommitScene)(s));
}

inline void careless_scenes() {
  const auto type = RTC_GEOMETRY_TYPE_TRIANGLE;
  RTCBounds bounds;
  RTCRayHit ray = {{0, 0, 0, 0, 0, 0, 1, 0, 1, 1, 0, 0}, {}};
  const auto ready = [](RTCGeometry g, RTCScene s) {
    RTC(CommitGeometry)(g), RTC(AttachGeometry)(s, g), RTC(CommitScene)(s);
  };
  SAME(RTC(Intersect1)(s, &ray, nullptr));
  SAME(RTC(Occluded1)(s, &ray.ray, nullptr));
  SAME(RTC(GetSceneBounds)(s, &bounds));
  SAME(RTC(GetSceneTraversable)(s));
  SAME(RTC(CommitScene)(s); RTC(GetSceneBounds)(s, &bounds); RTC(Intersect1)(s, &ray, nullptr));
  SAME(RTC(CommitScene)(s); RTC(GetSceneLinearBounds)(s, nullptr));
  SAME(ready(g, s); RTC(DetachGeometry)(s, 0); RTC(GetSceneBounds)(s, &bounds));
  SAME(ready(g, s); RTC(DetachGeometry)(s, 0); RTC(GetSceneTraversable)(s));
  SAME(ready(g, s); RTC(SetGeometryMask)(g, 2); RTC(CommitScene)(s));
  SAME(ready(g, s); RTC(SetGeometryUserData)(g, memory); RTC(CommitScene)(s));
  SAME(ready(g, s); RTC(SetGeometryIntersectFilterFunction)(g, geometry_filter); RTC(CommitScene)(s));
  SAME(ready(g, s); RTC(SetGeometryBuildQuality)(g, RTC_BUILD_QUALITY_LOW); RTC(CommitScene)(s));
  SAME(ready(g, s); RTC(SetGeometryTimeStepCount)(g, 1); RTC(CommitScene)(s));
  SAME(ready(g, s); RTC(SetGeometryTimeRange)(g, 0, 1); RTC(CommitScene)(s));
  SAME(ready(g, s); RTC(SetGeometryVertexAttributeCount)(g, 1); RTC(CommitScene)(s));
  SAME(ready(g, s); RTC(UpdateGeometryBuffer)(g, RTC_BUFFER_TYPE_VERTEX, 0); RTC(CommitScene)(s));
  SAME(ready(g, s);
       RTC(SetSharedGeometryBuffer)(g, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, memory, 0, 12, 3);
       RTC(CommitScene)(s));
  SAME(ready(g, s); RTC(SetNewGeometryBuffer)(g, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, 3);
       RTC(CommitScene)(s));
  SAME(ready(g, s); RTC(DisableGeometry)(g); RTC(EnableGeometry)(g); RTC(CommitScene)(s));
  SAME(ready(g, s); RTC(AttachGeometry)(s, g); RTC(CommitScene)(s));
  SAME(ready(g, s); RTC(AttachGeometryByID)(s, g, 0));
  SAME(RTC(AttachGeometryByID)(s, g, RTC_INVALID_GEOMETRY_ID));
  SAME(CHECK(RTC(AttachGeometry)(s, nullptr) == RTC_INVALID_GEOMETRY_ID));
  SAME(CHECK(RTC(AttachGeometry)(nullptr, g) == RTC_INVALID_GEOMETRY_ID));
  SAME(RTC(DetachGeometry)(s, 3));
  SAME(RTC(DetachGeometry)(s, RTC_INVALID_GEOMETRY_ID));
  SAME(RTC(AttachGeometryByID)(s, g, 3); RTC(DetachGeometry)(s, 2));
  SAME(RTC(AttachGeometryByID)(s, g, 3);
       CHECK(!RTC(GetGeometry)(s, 2) && RTC(GetGeometryThreadSafe)(s, 3) == g));
  SAME(RTC(SetSceneBuildQuality)(s, RTC_BUILD_QUALITY_REFIT));
  SAME(const RTCDevice other = RTC(NewDevice)(nullptr);
       const RTCGeometry alien = RTC(NewGeometry)(other, type); RTC(AttachGeometry)(s, alien);
       RTC(ReleaseGeometry)(alien); RTC(ReleaseDevice)(other));
  SAME(CHECK(RTC(GetSceneDevice)(s) == devices[side]); RTC(ReleaseDevice)(devices[side]));
  SAME(CHECK(!RTC(NewGeometry)(devices[side], static_cast<RTCGeometryType>(3))));
  SAME(RTC(GetDeviceProperty)(devices[side], static_cast<RTCDeviceProperty>(5)));
  SAME(RTC(SetDeviceProperty)(devices[side], RTC_DEVICE_PROPERTY_VERSION, 1));
  SAME(RTC(DetachGeometry)(s, 3); RTC(AttachGeometry)(s, nullptr));
  SAME(CHECK(!RTC(NewScene)(nullptr)));
  SAME(CHECK(!RTC(NewGeometry)(nullptr, type)));
  SAME(CHECK(!RTC(NewBuffer)(nullptr, 4)));
  SAME(RTC(ReleaseDevice)(nullptr));
  SAME(RTC(ReleaseScene)(nullptr));
  SAME(RTC(ReleaseGeometry)(nullptr));
  SAME(RTC(RetainBuffer)(nullptr));
  SAME(RTC(CommitScene)(nullptr));
  SAME(RTC(CommitGeometry)(nullptr));
  SAME(RTC(SetGeometryMask)(nullptr, 1));
}

inline void compare_careless_calls() {
  for (const auto type : {RTC_GEOMETRY_TYPE_TRIANGLE, RTC_GEOMETRY_TYPE_QUAD, RTC_GEOMETRY_TYPE_USER,
                          RTC_GEOMETRY_TYPE_INSTANCE, RTC_GEOMETRY_TYPE_INSTANCE_ARRAY}) {
    careless_buffers(type);
    careless_settings(type);
  }
  careless_scenes();
  CHECK(mismatches == 0);
}

#endif
