// Part of kousa.hpp: the numbers of a flat range or of a matrix, in reading order.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_MATRIX_HPP
#define KOUSA_CPP_MATRIX_HPP

#include <array>
#include <vector>

#include "span.hpp"

namespace kousa {
namespace detail {

template <class T> using FixedShape = decltype(int(T::RowsAtCompileTime) + int(T::IsRowMajor));
template <class T> using Evaluated = decltype(lvalue<const T>().eval());
template <class T> using Shaped = decltype(lvalue<const T>().shape());
template <class T> using Dimensions = decltype(lvalue<const T>().dimensions());
template <class T> using Extent = decltype(lvalue<const T>().extent(0));
template <class T> using TupleSize = decltype(std::tuple_size<T>::value);

// A range or a matrix.
template <class T> using IfNumbers = std::enable_if_t<has<Entry, T> || has<Pointee, const T>, int>;

// What a matrix's type fixes. A count that it leaves open is negative.
template <class M, bool = has<FixedShape, M>> struct Fixed {
  static constexpr int rows = -1, columns = -1;
  static constexpr bool column_major = false;
};
template <class M> struct Fixed<M, true> {
  static constexpr int rows = M::RowsAtCompileTime, columns = M::ColsAtCompileTime;
  static constexpr bool column_major = !M::IsRowMajor;
};

// How many items a small array's type says that it has, or a negative number.
template <class V> constexpr long fixed_length() {
  if constexpr (std::is_array_v<V>) {
    return std::extent_v<V>;
  } else if constexpr (has<TupleSize, V>) {
    return std::tuple_size<V>::value;
  } else {
    return Fixed<V>::rows < 0 || Fixed<V>::columns < 0 ? -1 : Fixed<V>::rows * Fixed<V>::columns;
  }
}

template <class Range> Span<const Element<const Range>> items(const Range &range) {
  static_assert(!has<Shaped, Range> && !has<Dimensions, Range> && !has<Extent, Range>,
                "the layout of this array is unknown: if it is contiguous and row-major, pass a Span of it");
  return range;
}

// Numbers that are either viewed or owned.
template <class T> struct Numbers {
  const T *data() const noexcept { return borrowed ? borrowed : copy.data(); }

  const T *borrowed = nullptr;
  std::vector<T> copy;
  size_t size = 0;
  size_t width = 0;  // of the rows that they came in, or 0 if they came flat
};

// Whether a matrix's items, of Width numbers each, are its columns. Width is 0 if any will do.
template <int Width, class M> bool by_columns(const M &matrix) {
  using Type = Fixed<M>;
  if constexpr (Type::rows == 1 || Type::columns == 1) {
    return false;
  } else if constexpr (Width == 0) {
    return Type::rows > 0 && Type::columns < 0 && Type::column_major;
  } else if constexpr (Type::columns == Width) {
    static_assert(Type::rows != Width || !Type::column_major,
                  "this square matrix could be read by rows or by columns: make the count of items Dynamic");
    return false;
  } else if constexpr (Type::rows == Width && (Type::columns < 0 || Type::column_major)) {
    return true;
  } else {
    static_assert(Type::columns < 0, "the rows of this matrix have the wrong width");
    // With four columns or fewer, it is as likely to be a few rows of the wrong width.
    return Type::column_major && matrix.rows() == Width && matrix.cols() > 4;
  }
}

template <class T, int Width, class M> Numbers<T> read_matrix(const M &matrix, const char *name) {
  using Place = decltype(matrix.rows());
  const bool columns = by_columns<Width>(matrix), flat = matrix.rows() == 1 || matrix.cols() == 1;
  const Place count = columns ? matrix.cols() : matrix.rows(),
              width = columns ? matrix.rows() : matrix.cols();
  Numbers<T> numbers;
  numbers.size = static_cast<size_t>(count) * static_cast<size_t>(width);
  if (numbers.size == 0) return numbers;
  if (!flat) numbers.width = static_cast<size_t>(width);
  if (!flat && Width != 0 && numbers.width != size_t(Width))
    refuse(std::string(name) + ": the matrix is " + std::to_string(matrix.rows()) + " by " +
           std::to_string(matrix.cols()) + ", but each row must hold " + std::to_string(Width) + " numbers");

  if constexpr (has<Strides, M> && has<Pointee, const M> && sizeof(Entry<M>) == sizeof(T)) {
    if ((flat || columns == Fixed<M>::column_major) && ends_at(matrix, matrix.data())) {
      numbers.borrowed = reinterpret_cast<const T *>(matrix.data());
      return numbers;
    }
  }
  const auto copy = [&](const auto &plain) {
    numbers.copy.reserve(numbers.size);
    for (Place item = 0; item < count; ++item)
      for (Place k = 0; k < width; ++k)
        numbers.copy.push_back(static_cast<T>(columns ? plain(k, item) : plain(item, k)));
  };
  // An expression, such as a product, may have no entries until it is evaluated.
  if constexpr (has<Evaluated, M> && !has<Strides, M>) {
    copy(matrix.eval());
  } else {
    copy(matrix);
  }
  return numbers;
}

template <class S, class From> constexpr void require_exact() {
  static_assert(std::is_same_v<From, S> || std::is_same_v<From, float>,
                "these coordinates would be rounded, which can change a verdict: convert them yourself");
}

}  // namespace detail
}  // namespace kousa

#endif
