// What only kousa-embree promises, and what a sanitizer should watch: lifetimes, threads and monitors.
#include <embree4/rtcore.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <functional>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "check.h"

// `n` by `n` unit squares at a height, as quads.
static RTCGeometry new_floor(RTCDevice device, unsigned n, float z) {
  const RTCGeometry floor = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_QUAD);
  auto *at = static_cast<float *>(
      rtcSetNewGeometryBuffer(floor, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, (n + 1) * (n + 1)));
  for (unsigned k = 0; k < (n + 1) * (n + 1); ++k) *at++ = k % (n + 1), *at++ = k / (n + 1), *at++ = z;
  auto *index = static_cast<unsigned *>(
      rtcSetNewGeometryBuffer(floor, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT4, 16, n * n));
  for (unsigned k = 0; k < n * n; ++k)
    for (const unsigned step : {0u, 1u, n + 2, n + 1}) *index++ = k + k / n + step;
  rtcCommitGeometry(floor);
  return floor;
}

static RTCGeometry new_instance(RTCDevice device, RTCScene of) {
  const RTCGeometry instance = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
  rtcSetGeometryInstancedScene(instance, of);
  rtcCommitGeometry(instance);
  return instance;
}

// It takes over the geometries, and isn't committed.
static RTCScene new_scene(RTCDevice device, std::initializer_list<RTCGeometry> geometries) {
  const RTCScene scene = rtcNewScene(device);
  for (const RTCGeometry geometry : geometries)
    rtcAttachGeometry(scene, geometry), rtcReleaseGeometry(geometry);
  return scene;
}

// Straight down from a height of 10, through a corner of four squares.
static RTCRayHit drop(RTCScene scene, float tnear = 0, float tfar = INFINITY,
                      RTCIntersectArguments *arguments = nullptr) {
  RTCRayHit ray = {{1, 1, 10, tnear, 0, 0, -1, 0, tfar, 1, 0, 0}, {}};
  ray.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  rtcIntersect1(scene, &ray, arguments);
  return ray;
}

static bool hits(const RTCRayHit &ray) { return ray.hit.geomID != RTC_INVALID_GEOMETRY_ID; }

static void releases_in_any_order() {
  int order[] = {0, 1, 2, 3, 4, 5};
  do {
    const RTCDevice device = rtcNewDevice("threads=1");
    const RTCGeometry floor = new_floor(device, 2, 0);
    const RTCBuffer buffer = rtcNewBuffer(device, 9 * 12);
    std::memcpy(rtcGetBufferData(buffer), rtcGetGeometryBufferData(floor, RTC_BUFFER_TYPE_VERTEX, 0), 9 * 12);
    rtcSetGeometryBuffer(floor, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, buffer, 0, 12, 9);
    rtcCommitGeometry(floor);
    const RTCScene inner = rtcNewScene(device);
    RTCScene outer = rtcNewScene(device);
    rtcAttachGeometry(inner, floor);
    rtcCommitScene(inner);
    const RTCGeometry instance = new_instance(device, inner);
    rtcAttachGeometry(outer, instance);
    rtcCommitScene(outer);
    const std::function<void()> releases[] = {
        [&] { rtcReleaseDevice(device); },     [&] { rtcReleaseBuffer(buffer); },
        [&] { rtcReleaseGeometry(floor); },    [&] { rtcDetachGeometry(inner, 0), rtcReleaseScene(inner); },
        [&] { rtcReleaseGeometry(instance); }, [&] { rtcReleaseScene(outer), outer = nullptr; }};
    for (const int next : order) {
      releases[next]();
      if (outer) CHECK(drop(outer).ray.tfar == 10);
    }
  } while (std::next_permutation(order, order + 6));
}

static void commits_while_other_scenes_are_traced(const char *config) {
  const RTCDevice device = rtcNewDevice(config);
  const RTCScene shared = new_scene(device, {new_floor(device, 60, 0)});
  const RTCScene joined = new_scene(device, {new_floor(device, 120, 1)});
  rtcCommitScene(shared);
  std::vector<std::thread> threads;
  for (int k = 0; k < 4; ++k) {
    threads.emplace_back([=] {
      rtcJoinCommitScene(joined);
      CHECK(drop(joined).ray.tfar == 9);
      const RTCGeometry floor = new_floor(device, 50, 0);
      const RTCScene own = new_scene(device, {floor, new_instance(device, shared)});
      auto *at = static_cast<float *>(rtcGetGeometryBufferData(floor, RTC_BUFFER_TYPE_VERTEX, 0));
      rtcSetGeometryBuildQuality(floor, k % 2 ? RTC_BUILD_QUALITY_REFIT : RTC_BUILD_QUALITY_LOW);
      for (float z = -2; z < 3; ++z) {
        for (int vertex = 0; vertex < 51 * 51; ++vertex) at[3 * vertex + 2] = z;
        rtcCommitGeometry(floor);
        rtcCommitScene(own);
        CHECK(drop(own).ray.tfar == 10 - std::max(z, 0.0f) && drop(shared).ray.tfar == 10);
      }
      // Each thread has an error of its own.
      if (k == 0) rtcDetachGeometry(own, 7);
      CHECK(rtcGetDeviceError(device) == (k == 0 ? RTC_ERROR_INVALID_OPERATION : RTC_ERROR_NONE));
      rtcReleaseScene(own);
    });
  }
  for (std::thread &thread : threads) thread.join();
  rtcReleaseScene(shared), rtcReleaseScene(joined), rtcReleaseDevice(device);
}

static std::atomic<ssize_t> bytes_in_use, byte_limit;

static bool watch_memory(void *, ssize_t bytes, bool is_done) {
  const bool fits = bytes < 0 || bytes_in_use + bytes <= byte_limit;
  if (fits || is_done) bytes_in_use += bytes;
  return fits;
}

static void monitors() {
  const RTCDevice device = rtcNewDevice(nullptr);
  rtcSetDeviceMemoryMonitorFunction(device, watch_memory, nullptr);
  CHECK(!rtcNewBuffer(device, 1) && rtcGetDeviceError(device) == RTC_ERROR_OUT_OF_MEMORY);
  byte_limit = 400'000;
  const RTCScene inner = new_scene(device, {new_floor(device, 100, 0)});
  rtcCommitScene(inner);
  CHECK(rtcGetDeviceError(device) == RTC_ERROR_OUT_OF_MEMORY &&
        bytes_in_use == 101 * 101 * 12 + 100 * 100 * 16);
  byte_limit = 1 << 30;

  static std::vector<double> reports;
  static size_t most_reports;
  const auto watch = [](void *, double progress) {
    return reports.push_back(progress), reports.size() < most_reports;
  };
  rtcSetSceneProgressMonitorFunction(inner, watch, nullptr);
  for (most_reports = 1; reports.clear(), rtcCommitScene(inner), reports.size() == most_reports;
       ++most_reports)
    CHECK(rtcGetDeviceError(device) == RTC_ERROR_CANCELLED);
  CHECK(reports.size() > 3 && std::is_sorted(reports.begin(), reports.end()) && reports.back() == 1);
  CHECK(rtcGetDeviceError(device) == RTC_ERROR_NONE && hits(drop(inner)));

  // Neither commit builds the instanced scene again.
  const ssize_t before = bytes_in_use;
  const RTCScene outer = new_scene(device, {new_instance(device, inner)});
  reports.clear();
  rtcCommitScene(inner), rtcCommitScene(outer);
  CHECK(reports.empty() && hits(drop(outer)) && bytes_in_use < before + 10'000);
  CHECK(!rtcNewBuffer(device, SIZE_MAX / 2) && rtcGetDeviceError(device) == RTC_ERROR_OUT_OF_MEMORY);
  rtcReleaseScene(inner), rtcReleaseScene(outer), rtcReleaseDevice(device);
  CHECK(bytes_in_use == 0);
}

static void ends_of_a_ray() {
  const RTCDevice device = rtcNewDevice(nullptr);
  const RTCScene scene = new_scene(device, {new_floor(device, 2, 0), new_floor(device, 2, 10)});
  rtcCommitScene(scene);
  CHECK(drop(scene).ray.tfar == 10 && drop(scene, -5).ray.tfar == 10 && !hits(drop(scene, 10)));
  CHECK(hits(drop(scene, 1, 10)) && !hits(drop(scene, 1, std::nextafter(10.0f, 0.0f))) &&
        !hits(drop(scene, NAN)));
  rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
  rtcCommitScene(scene);
  CHECK(drop(scene).ray.tfar == 0 && hits(drop(scene, 10)));

  // No later hit may lengthen a ray that a filter has shortened.
  static int calls;
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
  arguments.filter = [](const RTCFilterFunctionNArguments *given) {
    ++calls, RTCRayN_tfar(given->ray, 1, 0) = 2;
  };
  CHECK(drop(scene, 1, INFINITY, &arguments).ray.tfar == 2 && calls == 1);
  rtcReleaseScene(scene), rtcReleaseDevice(device);
}

// A host counts crossings by their distinct `t`. An edge is one, and two faces that touch are two.
static void crossings_at_one_t() {
  const RTCDevice device = rtcNewDevice(nullptr);
  const RTCGeometry ceiling = new_floor(device, 2, 0);
  auto *indices = static_cast<unsigned *>(rtcGetGeometryBufferData(ceiling, RTC_BUFFER_TYPE_INDEX, 0));
  std::reverse(indices, indices + 16);
  const RTCScene scene = new_scene(device, {new_floor(device, 2, 0), ceiling});
  static std::set<float> seen;
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
  arguments.filter = [](const RTCFilterFunctionNArguments *given) {
    seen.insert(RTCRayN_tfar(given->ray, 1, 0)), *given->valid = 0;
  };
  const auto crossings = [&](float tfar) {
    return seen.clear(), rtcCommitScene(scene), drop(scene, 0, tfar, &arguments), seen;
  };
  CHECK(crossings(INFINITY) == std::set<float>({10, std::nextafter(10.0f, 11.0f)}));
  CHECK(crossings(10) == std::set<float>{10});
  rtcDisableGeometry(ceiling);
  CHECK(crossings(INFINITY) == std::set<float>{10});
  rtcReleaseScene(scene), rtcReleaseDevice(device);
}

static void unsupported_features() {
  const RTCDevice device = rtcNewDevice(nullptr);
  const auto names = [&](const char *feature) {
    return rtcGetDeviceError(device) == RTC_ERROR_INVALID_OPERATION &&
           std::strstr(rtcGetDeviceLastErrorMessage(device), feature);
  };
  // tests/run checks that this is printed, once.
  const RTCGeometry hair = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_ROUND_BEZIER_CURVE);
  CHECK(names("curves") &&
        rtcSetNewGeometryBuffer(hair, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4, 16, 4));
  rtcCommitGeometry(hair);
  const RTCScene scene = new_scene(device, {hair, new_floor(device, 2, 0)});
  rtcCommitScene(scene);
  CHECK(names("curves") && drop(scene).hit.geomID == 1);

  rtcSetDeviceErrorFunction(
      device, [](void *, RTCError, const char *) {}, nullptr);
  for (const auto &[type, feature] : {std::pair{RTC_GEOMETRY_TYPE_GRID, "grids"},
                                      {RTC_GEOMETRY_TYPE_SUBDIVISION, "subdivision"},
                                      {RTC_GEOMETRY_TYPE_DISC_POINT, "points"}}) {
    rtcReleaseGeometry(rtcNewGeometry(device, type));
    CHECK(names(feature));
  }
  rtcDetachGeometry(scene, 0);
  rtcCommitScene(scene);
  const RTCScene middle = new_scene(device, {new_instance(device, scene)});
  const RTCScene top = new_scene(device, {new_instance(device, middle)});
  rtcCommitScene(middle), rtcCommitScene(top);
  CHECK(names("instances of instances"));
  const RTCScene vast = new_scene(device, {new_floor(device, 2, -1.5e18f), new_floor(device, 2, 0)});
  rtcCommitScene(vast);
  CHECK(names("1e18") && hits(drop(vast)));
  rtcSetGeometryTimeStepCount(rtcGetGeometry(scene, 1), 2);
  CHECK(names("motion blur"));
  rtcCollide(scene, scene, nullptr, nullptr);
  CHECK(names("rtcCollide"));
  rtcForwardIntersect1(nullptr, scene, nullptr, 0);
  CHECK(names("forwarded"));
  rtcForwardOccluded8(nullptr, nullptr, scene, nullptr, 0);
  CHECK(names("forwarded"));
  RTCBuildArguments build = rtcDefaultBuildArguments();
  build.bvh = rtcNewBVH(device);
  CHECK(!rtcBuildBVH(&build) && names("rtcBuildBVH"));
  rtcReleaseBVH(build.bvh);

  // Many hosts throw from their error function.
  rtcSetDeviceErrorFunction(
      device, [](void *, RTCError, const char *text) { throw std::runtime_error(text); }, nullptr);
  std::string caught;
  try {
    rtcCommitScene(scene);
  } catch (const std::runtime_error &error) {
    caught = error.what();
  }
  CHECK(caught.find("not committed") != caught.npos);
  for (const RTCScene each : {scene, middle, top, vast}) rtcReleaseScene(each);
  rtcReleaseDevice(device);
}

int main() {
  releases_in_any_order();
  for (const char *config : {"", "threads=1", "threads=4,user_threads=4"})
    commits_while_other_scenes_are_traced(config);
  monitors();
  ends_of_a_ray();
  crossings_at_one_t();
  unsupported_features();
}
