// Part of kousa.hpp: owners and callbacks, and all else that its parts share.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_COMMON_HPP
#define KOUSA_CPP_COMMON_HPP

#include <exception>
#include <memory>

#include "input.hpp"
#include "transform.hpp"

namespace kousa {

enum class Location : KousaLocation {
  outside = KOUSA_OUTSIDE,
  on_boundary = KOUSA_ON_BOUNDARY,
  inside = KOUSA_INSIDE
};
namespace detail {

template <class T, void (*Free)(T *)> struct Deleter {
  void operator()(T *handle) const noexcept { Free(handle); }
};
template <class T, void (*Free)(T *)> using Owner = std::unique_ptr<T, Deleter<T, Free>>;

// Holds a callback's exception until the library has returned, and calls it no more.
template <class F> class Callback {
 public:
  explicit Callback(F &function) : function_(function) {}

  template <class... Arguments> bool call(bool after_a_throw, const Arguments &...arguments) noexcept {
    if (thrown_) return after_a_throw;
    try {
      if constexpr (std::is_void_v<decltype(function_(arguments...))>) {
        function_(arguments...);
        return true;
      } else {
        return static_cast<bool>(function_(arguments...));
      }
    } catch (...) {
      thrown_ = std::current_exception();
      return after_a_throw;
    }
  }

  void rethrow() const {
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  F &function_;
  std::exception_ptr thrown_;
};

// Runs `search(relay, user)`, a C call that visits pairs of Number.
template <class Number, class Visit, class Search> void visit_pairs(Visit &visit, Search search) {
  auto by_value = [&](Number a, Number b) { return visit(a, b); };
  Callback callback(by_value);
  const auto relay = [](Number a, Number b, void *user) noexcept {
    return static_cast<decltype(callback) *>(user)->call(false, a, b);
  };
  const KousaStatus status = search(+relay, &callback);
  callback.rethrow();
  check(status);
}

}  // namespace detail
}  // namespace kousa

#endif
