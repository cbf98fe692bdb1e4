// Part of kousa.hpp: points and indices, from the host's containers.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_INPUT_HPP
#define KOUSA_CPP_INPUT_HPP

#include "matrix.hpp"

namespace kousa {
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

template <class V> using NotSpecialised = typename vector_traits<V>::not_specialised;
template <class V> using Viewed = typename V::element_type;

// Refuses a vector whose [i] would be read past its end.
template <int N, class V> void require_coordinates([[maybe_unused]] const V &v) {
  if constexpr (has<NotSpecialised, V> && has<Subscript, V> && !std::is_pointer_v<V>) {
    using Component = std::decay_t<Subscript<V>>;
    constexpr bool holds_them = alignof(V) == alignof(Component) || std::is_reference_v<Subscript<V>>;
    constexpr bool enough =
        fixed_length<V>() >= 0 ? fixed_length<V>() >= N : !holds_them || sizeof(V) >= N * sizeof(Component);
    static_assert(enough, "these points have too few coordinates");
    if constexpr (fixed_length<V>() < 0 && has<Length, V>) {
      if (static_cast<size_t>(v.size()) < size_t(N))
        refuse("a point has " + std::to_string(v.size()) + " coordinates, but needs " + std::to_string(N));
    }
  }
}

// Where a component lies, or null if it is not stored as a Scalar.
template <class Scalar> struct Stored {
  static const Scalar *at(const Scalar &value) { return &value; }
  static const Scalar *at(const Scalar &&) { return nullptr; }
};

// The numbers of a small array, however deeply it is nested.
template <class Row, bool = std::is_arithmetic_v<Row>> struct Innermost { using type = Row; };
template <class Row>
struct Innermost<Row, false> : Innermost<std::remove_cv_t<std::remove_reference_t<Subscript<Row>>>> {};

struct Itself {
  template <class V> const V &operator()(const V &vertex) const { return vertex; }
};

}  // namespace detail

// Points of N coordinates, from a contiguous range of numbers or of your own vectors (see
// vector_traits.hpp), from a matrix, or as {range, &Vertex::position}. It views the range where the library
// can read it in place, and copies it otherwise. Floats widen to doubles; doubles are never rounded to
// floats. Packed is true where the C call takes no stride.
template <class S, int N, bool Packed> class Coordinates {
 public:
  Coordinates() = default;

  template <class Range, detail::IfNumbers<Range> = 0> Coordinates(const Range &range) {
    if constexpr (detail::has<detail::Entry, Range>) {
      take<detail::Entry<Range>>(detail::read_matrix<S, N>(range, "coordinates"));
    } else if constexpr (std::is_same_v<detail::Element<const Range>, S>) {
      const auto numbers = detail::items(range);
      take<S>({numbers.data(), {}, numbers.size()});
    } else if constexpr (std::is_arithmetic_v<detail::Element<const Range>>) {
      const auto numbers = detail::items(range);
      take<detail::Element<const Range>>({nullptr, {numbers.begin(), numbers.end()}, numbers.size()});
    } else {
      read(detail::items(range), detail::Itself());
    }
  }

  template <class Range, class Vertex, class V> Coordinates(const Range &range, V Vertex::*position) {
    read(detail::items(range), [=](const Vertex &vertex) -> const V & { return vertex.*position; });
  }

  Coordinates(std::initializer_list<S> numbers) { take<S>({nullptr, numbers, numbers.size()}); }

  const S *data() const noexcept { return numbers_.data(); }
  size_t size() const noexcept { return numbers_.size / N; }
  size_t stride() const noexcept { return stride_; }
  // Whether they were given as floats.
  bool from_floats() const noexcept { return from_floats_; }

 private:
  template <class V> static decltype(auto) get(const V &v, int axis) {
    return detail::coordinate<N>(v, axis, detail::Rank<2>());
  }

  template <class From> void take(detail::Numbers<S> numbers) {
    detail::require_exact<S, From>();
    detail::groups(numbers.size, N, "coordinates");
    from_floats_ = std::is_same_v<From, float>;
    numbers_ = std::move(numbers);
  }

  template <class Vertex, class Position> void read(Span<const Vertex> vertices, Position position) {
    take<std::decay_t<decltype(get(position(vertices[0]), 0))>>({nullptr, {}, N * vertices.size()});
    if (vertices.empty()) return;
    for (const Vertex &vertex : vertices) detail::require_coordinates<N>(position(vertex));
    if (!Packed || sizeof(Vertex) == stride_)
      numbers_.borrowed = in_a_row(vertices[0], position(vertices[0]));
    if (numbers_.borrowed) {
      stride_ = sizeof(Vertex);
      return;
    }
    numbers_.copy.reserve(numbers_.size);
    for (const Vertex &vertex : vertices)
      for (int axis = 0; axis < N; ++axis) numbers_.copy.push_back(get(position(vertex), axis));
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

  detail::Numbers<S> numbers_;
  size_t stride_ = N * sizeof(S);
  bool from_floats_ = false;
};

// Integers of 16 or 32 bits, signed or not: a contiguous range of them or of small arrays of them, a matrix,
// or a braced list. If they come in rows, each must hold Width of them, unless that is 0.
template <int Width> class BasicIndices {
 public:
  BasicIndices() = default;
  BasicIndices(std::initializer_list<uint32_t> list) : numbers_{nullptr, list, list.size()} {}

  template <class Range, detail::IfNumbers<Range> = 0> BasicIndices(const Range &range) {
    if constexpr (detail::has<detail::Entry, Range>) {
      row_width<detail::Entry<Range>>();
      numbers_ = detail::read_matrix<uint32_t, Width>(range, "indices");
    } else {
      using Row = detail::Element<const Range>;
      constexpr size_t width = row_width<Row>();
      static_assert(Width == 0 || width <= 1 || width == size_t(Width),
                    "each row of indices must be one triangle: cut quads and other polygons into triangles");
      const auto rows = detail::items(range);
      if (!rows.empty() && !starts_at(rows[0], rows.data()))
        detail::refuse("the indices must lie inside the range's own elements");
      using Number = typename detail::Innermost<Row>::type;
      const auto *first = reinterpret_cast<const Number *>(rows.data());
      numbers_ = {nullptr, {}, rows.size() * sizeof(Row) / sizeof(Number), width};
      if constexpr (sizeof(Number) == sizeof(uint32_t)) {
        numbers_.borrowed = reinterpret_cast<const uint32_t *>(first);
      } else {
        numbers_.copy.assign(first, first + numbers_.size);
      }
    }
  }

  template <int Other> BasicIndices(BasicIndices<Other> other) : numbers_(std::move(other.numbers_)) {
    if (Width != 0 && width() > 1 && width() != size_t(Width))
      detail::refuse("indices: a row holds " + std::to_string(width()) + ", not " + std::to_string(Width));
  }

  const uint32_t *data() const noexcept { return numbers_.data(); }
  size_t size() const noexcept { return numbers_.size; }
  // Of the rows that they came in, or 0 if they came flat.
  size_t width() const noexcept { return numbers_.width; }

 private:
  template <int> friend class BasicIndices;

  // Of the innermost arrays.
  template <class Row> static constexpr size_t row_width() {
    if constexpr (std::is_arithmetic_v<Row>) {
      // A range of bytes is more often a raw buffer than a list of 8-bit indices.
      static_assert(std::is_integral_v<Row> && (sizeof(Row) == 2 || sizeof(Row) == 4),
                    "indices must be 16-bit or 32-bit integers");
      return 0;
    } else {
      using Inner = std::remove_cv_t<std::remove_reference_t<detail::Subscript<Row>>>;
      constexpr size_t count = sizeof(Row) / sizeof(Inner), inner = row_width<Inner>();
      constexpr long fixed = detail::fixed_length<Row>();
      static_assert(fixed >= 0 ? fixed == long(count)
                               : std::is_trivially_copyable_v<Row> && !std::is_pointer_v<Row> &&
                                     !detail::has<detail::Viewed, Row>,
                    "the indices must lie inside the range's own elements");
      return inner != 0 ? inner : count;
    }
  }

  template <class Row>
  static bool starts_at([[maybe_unused]] const Row &row, [[maybe_unused]] const void *at) {
    if constexpr (detail::has<detail::Subscript, Row>) {
      if constexpr (std::is_lvalue_reference_v<detail::Subscript<Row>>) return std::addressof(row[0]) == at;
    }
    return true;
  }

  detail::Numbers<uint32_t> numbers_;
};

using Indices = BasicIndices<0>;
using Faces = BasicIndices<3>;

namespace detail {

// Refuses a matrix of indices that has one column for each item, since it is read by rows.
inline void require_rows(const Indices &indices, const Indices &sizes) {
  const size_t width = indices.width();
  if (width == 0 || sizes.size() != width || indices.size() == width * width) return;
  for (size_t i = 0; i < width; ++i)
    if (sizes.data()[i] != indices.size() / width) return;
  if (sizes.data()[0] % width != 0) refuse("indices: each item must be a row, not a column");
}

}  // namespace detail
}  // namespace kousa

#endif
