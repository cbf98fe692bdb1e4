// Part of kousa.hpp: transforms, from the host's matrices. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_TRANSFORM_HPP
#define KOUSA_CPP_TRANSFORM_HPP

#include <optional>

#include "matrix.hpp"

namespace kousa {
namespace detail {

template <class T> using GlmColumn = typename T::col_type;

// The 16 numbers, column by column, of the transform that has `entry(row, column)`.
template <class S, class Read> std::array<S, 16> transform_of(size_t rows, size_t columns, Read entry) {
  require_exact<S, std::decay_t<decltype(entry(0, 0))>>();
  if ((rows != 3 && rows != 4) || columns != 4)
    refuse("a transform must be 3 by 4 or 4 by 4, not " + std::to_string(rows) + " by " +
           std::to_string(columns));
  std::array<S, 16> numbers = {};
  numbers[15] = 1;
  for (size_t column = 0; column < 4; ++column)
    for (size_t row = 0; row < rows; ++row) numbers[4 * column + row] = entry(row, column);
  return numbers;
}

// The same, from flat numbers or from nested arrays, whose inner arrays are the rows or else the columns.
template <bool ByRows, class Range> auto transform_in_order(const Range &range) {
  static_assert(!has<Entry, Range>, "this matrix knows its own layout: pass it as it is");
  using Item = Element<const Range>;
  const auto all = items(range);
  if constexpr (std::is_arithmetic_v<Item>) {
    if (all.size() != 12 && all.size() != 16)
      refuse("a transform has " + std::to_string(all.size()) + " numbers, not 12 or 16");
    const size_t rows = all.size() / 4;
    return transform_of<Item>(rows, 4, [&](size_t row, size_t column) {
      return all[ByRows ? 4 * row + column : rows * column + row];
    });
  } else {
    constexpr long inner = fixed_length<Item>(), outer = fixed_length<Range>();
    static_assert(ByRows ? inner == 4 && (outer < 0 || outer == 3 || outer == 4)
                         : (inner == 3 || inner == 4) && (outer < 0 || outer == 4),
                  "a transform must have 3 or 4 rows, and 4 columns, in arrays of a fixed length");
    return transform_of<std::decay_t<Subscript<Item>>>(
        ByRows ? all.size() : size_t(inner), ByRows ? size_t(inner) : all.size(),
        [&](size_t row, size_t column) {
          return all[ByRows ? row : column][static_cast<Index>(ByRows ? column : row)];
        });
  }
}

}  // namespace detail

// These name the layout of a 3 by 4 or 4 by 4 transform that is given as flat numbers or as nested arrays.
// The translation is the last column. Each returns 16 numbers in column-major order.
template <class Range> auto row_major(const Range &range) { return detail::transform_in_order<true>(range); }
template <class Range> auto column_major(const Range &range) {
  return detail::transform_in_order<false>(range);
}

// A copy of a transform, or none: from 16 numbers in column-major order, or from a 3 by 4 or 4 by 4 matrix
// that has (row, column) or is one of GLM's. Doubles are never rounded to floats.
template <class S> class Matrix4 {
 public:
  Matrix4() = default;
  Matrix4(std::initializer_list<S> numbers) { fill(Span<const S>(numbers)); }
  template <class From> Matrix4(const From *numbers, size_t count) { fill(Span<const From>(numbers, count)); }

  template <class M, std::enable_if_t<detail::has<detail::Entry, M> || detail::has<detail::GlmColumn, M> ||
                                          detail::has<detail::Pointee, const M>,
                                      int> = 0>
  Matrix4(const M &matrix) {
    constexpr long length = detail::fixed_length<M>();
    if constexpr (detail::has<detail::Entry, M>) {
      static_assert(length < 0 || length == 16 || (length == 12 && detail::Fixed<M>::columns == 4),
                    "a transform must be 3 by 4 or 4 by 4, with the translation in its last column");
      read_entries(matrix);
    } else if constexpr (detail::has<detail::GlmColumn, M>) {
      static_assert(M::length() == 4 && M::col_type::length() >= 3,
                    "a transform must have four columns, as mat4 and mat4x3 do: transpose a mat3x4");
      using Place = typename M::length_type;
      numbers_ = detail::transform_of<S>(size_t(M::col_type::length()), 4, [&](size_t row, size_t column) {
        return matrix[static_cast<Place>(column)][static_cast<Place>(row)];
      });
    } else if constexpr (std::is_arithmetic_v<detail::Element<const M>> && length != 12) {
      fill(detail::items(matrix));
    } else {
      static_assert(sizeof(M) == 0,
                    "12 numbers or nested arrays don't tell rows from columns: pass kousa::row_major(them) "
                    "or kousa::column_major(them)");
    }
  }

  // Column-major, or null for none.
  const S *data() const noexcept { return numbers_ ? numbers_->data() : nullptr; }
  size_t size() const noexcept { return numbers_ ? 16 : 0; }

 private:
  template <class M> void read_entries(const M &matrix) {
    detail::require_exact<S, detail::Entry<M>>();
    const auto read = detail::read_matrix<S, 0>(matrix, "a transform");
    if (read.width == 0) return fill(Span<const S>(read.data(), read.size));
    const bool by_columns = detail::by_columns<0>(matrix);
    numbers_ = detail::transform_of<S>(
        static_cast<size_t>(matrix.rows()), static_cast<size_t>(matrix.cols()),
        [&](size_t row, size_t column) {
          return read.data()[by_columns ? column * read.width + row : row * read.width + column];
        });
  }

  template <class From> void fill(Span<const From> numbers) {
    if (numbers.empty()) return;
    if (numbers.size() != 16)
      detail::refuse("a transform has " + std::to_string(numbers.size()) +
                     " numbers, not 16: name the layout of 12 with kousa::row_major or kousa::column_major");
    numbers_ =
        detail::transform_of<S>(4, 4, [&](size_t row, size_t column) { return numbers[4 * column + row]; });
  }

  std::optional<std::array<S, 16>> numbers_;
};

}  // namespace kousa

#endif
