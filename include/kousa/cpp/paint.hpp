// Part of kousa.hpp: painting order. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_PAINT_HPP
#define KOUSA_CPP_PAINT_HPP

#include "common.hpp"

namespace kousa {

using Corner = KousaCorner;
using Piece = KousaPiece;

inline Span<const Corner> corners(const Piece &piece) noexcept { return {piece.corners, piece.corner_count}; }

// Owns the pieces of a figure, and is a range of them, back to front. Move-only.
class Painting {
 public:
  using Positions = Coordinates<double, 3, true>;

  Painting() = default;

  // `indices` holds the items' corners, and `sizes` how many each item has. `view_projection` is 16
  // numbers, column-major, or none if the positions are screen coordinates already.
  Painting(const Positions &positions, const Indices &indices, const Indices &sizes,
           Span<const double> view_projection = {}, double line_bias = 0) {
    if (!view_projection.empty() && view_projection.size() != 16)
      throw Error(KOUSA_INVALID_ARGUMENT,
                  "view_projection has " + std::to_string(view_projection.size()) + " numbers, not 16");
    const KousaFigure figure = {positions.data(), positions.size(), indices.data(), indices.size(),
                                sizes.data(),     sizes.size(),     line_bias,      0};
    KousaPainting *painting = nullptr;
    check(kousa_painting_new(&figure, view_projection.empty() ? nullptr : view_projection.data(), &painting));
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
  detail::Owner<KousaPainting, kousa_painting_free> painting_;
};

}  // namespace kousa

#endif
