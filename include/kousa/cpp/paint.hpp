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
  // How far a coordinate may be from its true value. For floats, it is at least each axis's rounding.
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
    double tolerances[3] = {options.tolerance, options.tolerance, options.tolerance};
    // A bad tolerance is left for the library to name.
    if (positions.from_floats() && options.tolerance >= 0) allow_for_floats(figure, tolerances);
    KousaPainting *painting = nullptr;
    check(kousa_painting_new_by_axis(&figure, view_projection.data(), tolerances, &painting));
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
  // Raises each axis's tolerance to the most that rounding to floats moved a coordinate that an item uses.
  static void allow_for_floats(const KousaFigure &figure, double (&tolerances)[3]) noexcept {
    for (const size_t vertex : Span(figure.indices, figure.index_count)) {
      for (size_t axis = 0; axis < 3 && vertex < figure.vertex_count; ++axis) {
        const double x = figure.positions[3 * vertex + axis];
        if (std::isfinite(x)) tolerances[axis] = std::fmax(tolerances[axis], std::fabs(x) * 0x1p-24);
      }
    }
  }

  detail::Owner<KousaPainting, kousa_painting_free> painting_;
};

}  // namespace kousa

#endif
