// Part of kousa.hpp: views of ranges, and what a type tells of its shape.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_SPAN_HPP
#define KOUSA_CPP_SPAN_HPP

#include <initializer_list>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include "../vector_traits.hpp"
#include "error.hpp"

namespace kousa {
namespace detail {

template <template <class> class Use, class T, class = void> struct Has : std::false_type {};
template <template <class> class Use, class T> struct Has<Use, T, std::void_t<Use<T>>> : std::true_type {};
// Whether Use<T> compiles.
template <template <class> class Use, class T> inline constexpr bool has = Has<Use, T>::value;

template <class Range> using Pointee = std::remove_pointer_t<decltype(std::data(std::declval<Range &>()))>;
template <class Range> using Element = std::remove_const_t<Pointee<Range>>;

template <class T> using Subscript = decltype(lvalue<const T>()[0]);
template <class T> using Length = std::enable_if_t<std::is_integral_v<decltype(lvalue<const T>().size())>>;
// A matrix is whatever has rows(), cols() and (row, column), as Eigen's have.
template <class T>
using Entry = std::decay_t<decltype(void(lvalue<const T>().rows() + lvalue<const T>().cols()),
                                    lvalue<const T>()(0, 0))>;
template <class T>
using Strides = decltype(lvalue<const T>().innerStride() + lvalue<const T>().outerStride());

// Whether the range's own last item lies at `place`, as far as its type lets us ask.
template <class Range, class T> constexpr bool ends_at(const Range &range, [[maybe_unused]] const T *place) {
  if constexpr (has<Strides, Range>) {
    return range.innerStride() == 1 && (range.outerSize() == 1 || range.outerStride() == range.innerSize());
  } else if constexpr (has<Subscript, Range> && has<Length, Range> && !has<Entry, Range>) {
    if constexpr (std::is_same_v<Subscript<Range>, const T &> || std::is_same_v<Subscript<Range>, T &>)
      return std::addressof(range[range.size() - 1]) == place;
  }
  return true;
}

}  // namespace detail

// A view of any contiguous range, of {pointer, count}, or of a braced list. It owns nothing.
template <class T> class Span {
 public:
  constexpr Span() noexcept = default;
  template <class U, std::enable_if_t<std::is_convertible_v<U (*)[], T (*)[]>, int> = 0>
  constexpr Span(U *data, size_t size) noexcept : data_(data), size_(size) {}
  template <class Range,
            std::enable_if_t<std::is_convertible_v<detail::Pointee<Range> (*)[], T (*)[]>, int> = 0>
  constexpr Span(Range &&range) : Span(std::data(range), static_cast<size_t>(std::size(range))) {
    if (size_ > 1 && !detail::ends_at(range, data_ + (size_ - 1)))
      detail::refuse("this range has gaps between its items: copy it into a contiguous one");
  }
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

}  // namespace kousa

#endif
