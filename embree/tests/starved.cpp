// Memory runs out at each allocation in turn. The call must say so, and succeed when it is made again.
#include <embree4/rtcore.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cmath>
#include <cstring>

#include "check.h"

static std::atomic<long> allowance = LONG_MAX, blocks;

static void *counted(void *block) { return blocks += block != nullptr, block; }

extern "C" {
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);

void *malloc(size_t size) { return allowance-- > 0 ? counted(__libc_malloc(size)) : nullptr; }
void *calloc(size_t count, size_t size) {
  return allowance-- > 0 ? counted(__libc_calloc(count, size)) : nullptr;
}
void *realloc(void *old, size_t size) {
  return !old ? malloc(size) : allowance-- > 0 ? __libc_realloc(old, size) : nullptr;
}
int posix_memalign(void **block, size_t alignment, size_t size) {
  *block = allowance-- > 0 ? counted(__libc_memalign(alignment, size)) : nullptr;
  return *block ? 0 : ENOMEM;
}
void free(void *block) { blocks -= block != nullptr, __libc_free(block); }
}

static RTCDevice device;
static int refusals;

template <class Call> static void insist(Call call) {
  call();
  const RTCError error = rtcGetDeviceError(device);
  if (error == RTC_ERROR_NONE) return;
  CHECK(error == RTC_ERROR_OUT_OF_MEMORY && allowance < 0);
  CHECK(std::strcmp(rtcGetDeviceLastErrorMessage(device), "out of memory") == 0);
  allowance = LONG_MAX, ++refusals;
  call();
  CHECK(rtcGetDeviceError(device) == RTC_ERROR_NONE);
}

// Evaluates to the call's result.
#define MADE(call)                                 \
  [&] {                                            \
    decltype(call) result;                         \
    return insist([&] { result = call; }), result; \
  }()
#define DO(call) insist([&] { call; })

static void adopt(RTCScene scene, RTCGeometry geometry) {
  DO(rtcCommitGeometry(geometry));
  DO(rtcAttachGeometry(scene, geometry));
  rtcReleaseGeometry(geometry);
}

// Unit squares, which are enough for a build to start threads, and one user primitive.
static RTCScene new_floor() {
  constexpr unsigned n = 48, corners = (n + 1) * (n + 1);
  static unsigned indices[4 * n * n];
  const RTCScene scene = MADE(rtcNewScene(device));
  const RTCGeometry floor = MADE(rtcNewGeometry(device, RTC_GEOMETRY_TYPE_QUAD));
  auto *at = static_cast<float *>(
      MADE(rtcSetNewGeometryBuffer(floor, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, corners)));
  for (unsigned k = 0; k < corners; ++k) *at++ = k % (n + 1), *at++ = k / (n + 1), *at++ = 0;
  const unsigned steps[] = {0, 1, n + 2, n + 1};
  for (unsigned k = 0; k < 4 * n * n; ++k) indices[k] = k / 4 + k / 4 / n + steps[k % 4];
  DO(rtcSetSharedGeometryBuffer(floor, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT4, indices, 0, 16, n * n));
  adopt(scene, floor);
  const RTCGeometry user = MADE(rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER));
  const auto far_box = [](const RTCBoundsFunctionArguments *given) {
    *given->bounds_o = {-9, -9, -9, 0, -8, -8, -8, 0};
  };
  DO(rtcSetGeometryUserPrimitiveCount(user, 1));
  DO(rtcSetGeometryBoundsFunction(user, far_box, nullptr));
  adopt(scene, user);
  DO(rtcCommitScene(scene));
  return scene;
}

static void live_through_a_scene() {
  RTCScene floor = new_floor();
  const RTCScene scene = MADE(rtcNewScene(device));
  const RTCGeometry instance = MADE(rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE));
  DO(rtcSetGeometryInstancedScene(instance, floor));
  adopt(scene, instance);
  const RTCGeometry array = MADE(rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE_ARRAY));
  const RTCBuffer buffer = MADE(rtcNewBuffer(device, 48));
  const float raised[] = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 3};
  std::memcpy(rtcGetBufferData(buffer), raised, 48);
  DO(rtcSetGeometryInstancedScenes(array, &floor, 1));
  DO(rtcSetGeometryBuffer(array, RTC_BUFFER_TYPE_TRANSFORM, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, buffer, 0,
                          48, 1));
  adopt(scene, array);
  DO(rtcCommitScene(scene));

  RTCRayHit ray = {{1, 1, 10, 0, 0, 0, -1, 0, INFINITY, 1, 0, 0}, {}};
  DO(rtcIntersect1(scene, &ray));
  RTCPointQuery query = {0.5f, 0.5f, 3, 0, 0.1f};
  RTCPointQueryContext context;
  rtcInitPointQueryContext(&context);
  DO(CHECK(rtcPointQuery(
      scene, &query, &context, [](RTCPointQueryFunctionArguments *) { return true; }, nullptr)));
  CHECK(ray.ray.tfar == 7 && ray.hit.instID[0] == 1);
  DO(rtcDetachGeometry(scene, 0));
  rtcCollide(scene, scene, nullptr, nullptr);
  CHECK(rtcGetDeviceError(device) == RTC_ERROR_INVALID_OPERATION);
  rtcReleaseBuffer(buffer), rtcReleaseScene(floor), rtcReleaseScene(scene);
}

int main() {
  allowance = 0;
  CHECK(!rtcNewDevice(nullptr) && rtcGetDeviceError(nullptr) == RTC_ERROR_OUT_OF_MEMORY);
  // Says whether that many allocations were too few.
  const auto starve = [](long most) {
    allowance = LONG_MAX;
    device = rtcNewDevice("threads=2");
    rtcSetDeviceErrorFunction(
        device, [](void *, RTCError, const char *) {}, nullptr);
    const int before = refusals;
    allowance = most;
    live_through_a_scene();
    rtcReleaseDevice(device);
    return allowance < 0 || refusals > before;
  };
  // The C library keeps some blocks for its next thread.
  starve(LONG_MAX);
  const long kept = blocks;
  for (long most = 0; starve(most); ++most) CHECK(blocks == kept);
  CHECK(refusals > 100);
}
