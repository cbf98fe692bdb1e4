// Embree and kousa-embree in one process. RTC(Name) is rtcName in whichever is current.
#ifndef KOUSA_EMBREE_TESTS_LIBRARY_HPP
#define KOUSA_EMBREE_TESTS_LIBRARY_HPP

#include <dlfcn.h>
#include <embree4/rtcore.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

#include "check.h"

enum Side { EMBREE, KOUSA };

inline void *libraries[2];
inline RTCDevice devices[2];
inline Side side;

#define RTC(name) reinterpret_cast<decltype(&rtc##name)>(dlsym(libraries[side], "rtc" #name))

template <class Job> void on_both(Job job) {
  for (Side each : {EMBREE, KOUSA}) side = each, job();
}

template <class Job> auto from_both(Job job) {
  std::array<decltype(job()), 2> results;
  on_both([&] { results[side] = job(); });
  return results;
}

inline std::mt19937 engine;
inline unsigned below(size_t end) { return static_cast<unsigned>(engine() % end); }
inline float between(float low, float high) { return low + (high - low) * (below(1 << 24) / 16777216.0f); }

inline bool is_close(double a, double b, double tolerance) {
  return a == b || std::abs(a - b) <= tolerance * (1 + std::abs(a));
}

#endif
