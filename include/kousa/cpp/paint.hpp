// Part of kousa.hpp: painting order. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_PAINT_HPP
#define KOUSA_CPP_PAINT_HPP

#include <cmath>

#include "common.hpp"

namespace kousa {

using Corner = KousaCorner;
using Piece = KousaPiece;

inline Span<const Corner> corners(const Piece &piece) noexcept { return {piece.corners, piece.corner_count}; }

// How to paint: PaintOptions().with_tolerance(0.0005).with_visible_only().
struct PaintOptions {
  // Lines and markers count as this much nearer, in screen depth.
  double line_bias = 0;
  // How far a coordinate may be from its true value. For floats, it is at least their rounding.
  double tolerance = 0;
  // As KOUSA_VISIBLE_ONLY: polygons are opaque, and what they hide is left out.
  bool visible_only = false;

  PaintOptions with_line_bias(double bias) const noexcept { return {bias, tolerance, visible_only}; }
  PaintOptions with_tolerance(double error) const noexcept { return {line_bias, error, visible_only}; }
  PaintOptions with_visible_only(bool only = true) const noexcept { return {line_bias, tolerance, only}; }
};

// Owns the pieces of a figure, and is a range of them, back to front. Move-only.
class Painting {
 public:
  using Positions = Coordinates<double, 3, true>;

  Painting() = default;

  // `indices` holds the items' corners, and `sizes` how many each item has. `view_projection` is 16
  // numbers, column-major, or none if the positions are screen coordinates already.
  Painting(const Positions &positions, const Indices &indices, const Indices &sizes,
           const Matrix4<double> &view_projection = {}, double line_bias = 0)
      : Painting(positions, indices, sizes, view_projection, PaintOptions().with_line_bias(line_bias)) {}

  Painting(const Positions &positions, const Indices &indices, const Indices &sizes,
           const Matrix4<double> &view_projection, const PaintOptions &options) {
    detail::require_rows(indices, sizes);
    const uint32_t flags = options.visible_only ? KOUSA_VISIBLE_ONLY : 0;
    const KousaFigure figure = {positions.data(), positions.size(), indices.data(),    indices.size(),
                                sizes.data(),     sizes.size(),     options.line_bias, flags};
    double tolerance = options.tolerance;
    // A bad tolerance is left for the library to name.
    if (positions.from_floats() && tolerance >= 0) tolerance = std::fmax(tolerance, float_rounding(figure));
    KousaPainting *painting = nullptr;
    check(kousa_painting_new_with(&figure, view_projection.data(), tolerance, &painting));
    painting_.reset(painting);
  }

  // They last as long as the painting.
  Span<const Piece> pieces() const noexcept {
    size_t count = 0;
    const Piece *first = kousa_painting_pieces(get(), &count);
    return {first, count};
  }
  const Piece *begin() const noexcept { return pieces().begin(); }
  const Piece *end() const noexcept { return pieces().end(); }

  const KousaPainting *get() const noexcept { return painting_.get(); }

 private:
  // The most that rounding to floats moved a coordinate that an item uses.
  static double float_rounding(const KousaFigure &figure) noexcept {
    double largest = 0;
    for (const size_t vertex : Span(figure.indices, figure.index_count)) {
      if (vertex >= figure.vertex_count) continue;
      for (const double x : Span(figure.positions + 3 * vertex, 3))
        if (std::isfinite(x)) largest = std::fmax(largest, std::fabs(x));
    }
    return std::ldexp(largest, -24);
  }

  detail::Owner<KousaPainting, kousa_painting_free> painting_;
};

}  // namespace kousa

#endif
