// Part of kousa.hpp: the options of a build, and threads for it. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_BUILD_HPP
#define KOUSA_CPP_BUILD_HPP

#include <algorithm>
#include <atomic>
#include <thread>

#include "common.hpp"

namespace kousa {

// A KousaBuild's parallel_for on std::thread. `user` holds the number of threads, this one included, or is
// null for one a core. If a thread can't be started, the others do its share.
inline void parallel_for_on_threads(size_t count, void (*task)(size_t, void *), void *work,
                                    void *user) noexcept {
  const size_t wanted = user ? reinterpret_cast<uintptr_t>(user) : std::thread::hardware_concurrency();
  std::atomic<size_t> next{0};
  const auto take_tasks = [&] {
    for (size_t index; (index = next.fetch_add(1, std::memory_order_relaxed)) < count;) task(index, work);
  };
  std::vector<std::thread> helpers;
  try {
    while (helpers.size() + 1 < (std::min)(wanted, count)) helpers.emplace_back(take_tasks);
  } catch (const std::exception &) {
  }
  take_tasks();
  for (std::thread &helper : helpers) helper.join();
}

// What a pool's parallel loop calls for each index.
class Task {
 public:
  Task(void (*task)(size_t, void *), void *work) noexcept : task_(task), work_(work) {}
  void operator()(size_t index) const noexcept { task_(index, work_); }

 private:
  void (*task_)(size_t, void *);
  void *work_;
};

// The C options, with their defaults. Each option returns a copy: Build().quick().on_threads().
struct Build : KousaBuild {
  Build() noexcept : KousaBuild{} {}

  [[nodiscard]] Build quick() const noexcept { return with(&KousaBuild::quality, KOUSA_QUICK); }
  [[nodiscard]] Build thorough() const noexcept { return with(&KousaBuild::quality, KOUSA_THOROUGH); }
  [[nodiscard]] Build drop_bad_triangles() const noexcept {
    return with(&KousaBuild::flags, flags | KOUSA_DROP_BAD_TRIANGLES);
  }

  // On this many std::threads, or one a core.
  [[nodiscard]] Build on_threads(unsigned threads = 0) const noexcept {
    return lending(parallel_for_on_threads, reinterpret_cast<void *>(uintptr_t{threads}));
  }

  // On your own pool: `loop(size_t count, Task task)` calls task(i) for each i below count, and must not
  // throw. It is not copied, so it must outlive the build.
  template <class Loop> [[nodiscard]] Build on(const Loop &loop) const noexcept {
    static_assert(std::is_class_v<Loop>, "wrap the function in a lambda");
    const auto relay = [](size_t count, void (*task)(size_t, void *), void *work, void *pool) noexcept {
      (*static_cast<const Loop *>(pool))(count, Task(task, work));
    };
    return lending(relay, const_cast<Loop *>(std::addressof(loop)));
  }

 private:
  Build with(uint32_t KousaBuild::*field, uint32_t value) const noexcept {
    Build build = *this;
    build.*field = value;
    return build;
  }

  Build lending(decltype(KousaBuild::parallel_for) loop, void *pool) const noexcept {
    Build build = *this;
    build.parallel_for = loop;
    build.user = pool;
    return build;
  }
};

}  // namespace kousa

#endif
