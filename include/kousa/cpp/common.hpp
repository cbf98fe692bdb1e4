// Part of kousa.hpp: errors, ranges, owners and callbacks. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_COMMON_HPP
#define KOUSA_CPP_COMMON_HPP

#include <exception>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "../kousa.h"
#include "../vector_traits.hpp"

namespace kousa {

// A refusal. what() names the cause and the place, as kousa_last_error() does.
class Error : public std::runtime_error {
 public:
  Error(KousaStatus status, const std::string &message) : std::runtime_error(message), status_(status) {}
  KousaStatus status() const noexcept { return status_; }

 private:
  KousaStatus status_;
};

// Throws unless `status`, fresh from a C call on this thread, is KOUSA_OK.
inline void check(KousaStatus status) {
  if (status != KOUSA_OK) throw Error(status, kousa_last_error());
}

namespace detail {

template <class Range> using Pointee = std::remove_pointer_t<decltype(std::data(std::declval<Range &>()))>;
template <class Range> using Element = std::remove_const_t<Pointee<Range>>;

}  // namespace detail

// A view of any contiguous range, of {pointer, count}, or of a braced list. It owns nothing.
template <class T> class Span {
 public:
  constexpr Span() noexcept = default;
  template <class U, std::enable_if_t<std::is_convertible_v<U (*)[], T (*)[]>, int> = 0>
  constexpr Span(U *data, size_t size) noexcept : data_(data), size_(size) {}
  template <class Range,
            std::enable_if_t<std::is_convertible_v<detail::Pointee<Range> (*)[], T (*)[]>, int> = 0>
  constexpr Span(Range &&range) : Span(std::data(range), std::size(range)) {}
  constexpr Span(std::initializer_list<std::remove_const_t<T>> list) noexcept
      : Span(list.begin(), list.size()) {}

  constexpr T *data() const noexcept { return data_; }
  constexpr size_t size() const noexcept { return size_; }
  constexpr bool empty() const noexcept { return size_ == 0; }
  constexpr T *begin() const noexcept { return data_; }
  constexpr T *end() const noexcept { return data_ + size_; }
  constexpr T &operator[](size_t i) const noexcept { return data_[i]; }

 private:
  T *data_ = nullptr;
  size_t size_ = 0;
};

template <class T> Span(T *, size_t) -> Span<T>;

namespace detail {

// As vector_traits reads it; a point in the plane need have no z.
template <int N, class V> auto coordinate(const V &v, int axis, Rank<2>) -> decltype(detail::get(v, axis)) {
  return detail::get(v, axis);
}
template <int N, class V>
auto coordinate(const V &v, int axis, Rank<1>) -> std::enable_if_t<N == 2, decltype((v.y))> {
  return axis == 0 ? v.x : v.y;
}
template <int N, class V>
auto coordinate(const V &v, int axis, Rank<0>) -> std::enable_if_t<N == 2, decltype(v.y())> {
  return axis == 0 ? v.x() : v.y();
}

inline size_t groups(size_t count, size_t each, const char *name) {
  if (count % each == 0) return count / each;
  throw Error(KOUSA_INVALID_ARGUMENT, std::string(name) + ": " + std::to_string(count) +
                                          " is not a multiple of " + std::to_string(each));
}

struct Itself {
  template <class V> const V &operator()(const V &vertex) const { return vertex; }
};

}  // namespace detail

// Points of N coordinates, from a contiguous range of numbers or of your own vectors (see
// vector_traits.hpp), or as {range, &Vertex::position}. It views the range where the library can read
// it in place, and copies it otherwise. Floats widen to doubles; doubles are never rounded to floats.
// Packed is true where the C call takes no stride.
template <class S, int N, bool Packed> class Coordinates {
 public:
  Coordinates() = default;

  template <class Range, class = detail::Element<const Range>> Coordinates(const Range &range) {
    if constexpr (std::is_same_v<detail::Element<const Range>, S>) {
      borrowed_ = std::data(range);
      size_ = detail::groups(std::size(range), N, "coordinates");
    } else if constexpr (std::is_arithmetic_v<detail::Element<const Range>>) {
      require_exact<detail::Element<const Range>>();
      copy_.assign(std::data(range), std::data(range) + std::size(range));
      size_ = detail::groups(std::size(range), N, "coordinates");
    } else {
      read(std::data(range), std::size(range), detail::Itself());
    }
  }

  template <class Range, class Vertex, class V> Coordinates(const Range &range, V Vertex::*position) {
    read(std::data(range), std::size(range),
         [=](const Vertex &vertex) -> const V & { return vertex.*position; });
  }

  Coordinates(std::initializer_list<S> numbers)
      : copy_(numbers), size_(detail::groups(numbers.size(), N, "coordinates")) {}

  const S *data() const noexcept { return borrowed_ ? borrowed_ : copy_.data(); }
  size_t size() const noexcept { return size_; }
  size_t stride() const noexcept { return stride_; }

 private:
  template <class V> static decltype(auto) get(const V &v, int axis) {
    return detail::coordinate<N>(v, axis, detail::Rank<2>());
  }

  template <class From> static void require_exact() {
    static_assert(std::is_same_v<From, S> || std::is_same_v<From, float>,
                  "these coordinates would be rounded, which can change a verdict: convert them yourself");
  }

  template <class Vertex, class Position> void read(const Vertex *vertices, size_t count, Position position) {
    using V = std::remove_reference_t<decltype(position(*vertices))>;
    using Component = decltype(get(position(*vertices), 0));
    require_exact<std::decay_t<Component>>();
    static_assert(
        !std::is_reference_v<Component> || std::is_pointer_v<V> || sizeof(V) >= N * sizeof(Component),
        "these points have too few coordinates");
    size_ = count;
    if (count == 0) return;
    if (!Packed || sizeof(Vertex) == stride_) borrowed_ = in_a_row(*vertices, position(*vertices));
    if (borrowed_) {
      stride_ = sizeof(Vertex);
      return;
    }
    copy_.reserve(N * count);
    for (const Vertex &vertex : Span(vertices, count))
      for (int axis = 0; axis < N; ++axis) copy_.push_back(get(position(vertex), axis));
  }

  // The first component, if all N lie side by side inside the vertex itself.
  template <class Vertex, class V> static const S *in_a_row(const Vertex &vertex, const V &position) {
    const auto place = [&](int axis) { return detail::Stored<S>::at(get(position, axis)); };
    const auto offset = [&](int axis) {
      return reinterpret_cast<uintptr_t>(place(axis)) - reinterpret_cast<uintptr_t>(std::addressof(vertex));
    };
    for (int axis = 0; axis < N; ++axis)
      if (offset(axis) >= sizeof(Vertex) || offset(axis) != offset(0) + size_t(axis) * sizeof(S))
        return nullptr;
    return place(0);
  }

  const S *borrowed_ = nullptr;
  std::vector<S> copy_;
  size_t size_ = 0, stride_ = N * sizeof(S);
};

// 32-bit integers, signed or not: a view of a contiguous range of them or of small arrays of them, or a
// copy of a braced list.
class Indices {
 public:
  Indices() = default;
  Indices(std::initializer_list<uint32_t> list) : copy_(list), size_(list.size()) {}
  template <class Range, class E = detail::Element<const Range>>
  Indices(const Range &range)
      : borrowed_(reinterpret_cast<const uint32_t *>(std::data(range))),
        size_(std::size(range) * per_element<E>()) {}

  const uint32_t *data() const noexcept { return borrowed_ ? borrowed_ : copy_.data(); }
  size_t size() const noexcept { return size_; }

 private:
  template <class E> static constexpr size_t per_element() {
    if constexpr (std::is_arithmetic_v<E>) {
      static_assert(std::is_integral_v<E> && sizeof(E) == 4, "indices must be 32-bit integers");
      return 1;
    } else {
      static_assert(std::is_trivially_copyable_v<E>, "the indices must lie inside the range's own elements");
      return per_element<std::decay_t<decltype(std::declval<const E &>()[0])>>() * sizeof(E) /
             sizeof(uint32_t);
    }
  }

  const uint32_t *borrowed_ = nullptr;
  std::vector<uint32_t> copy_;
  size_t size_ = 0;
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

}  // namespace detail
}  // namespace kousa

#endif
