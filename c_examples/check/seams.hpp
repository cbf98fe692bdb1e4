// Triangles of zero area, and the seams that they close.
//
// Where two short edges lie along one long edge, an exporter often closes the mesh with a triangle of no
// area. Kousa leaves it out, so the triangles on its two sides touch without a common edge, and count as a
// pair. Once the long edge is split at the short ones' corner, they have common edges again.
#pragma once

#include <kousa/kousa.hpp>
#include <map>
#include <numeric>
#include <set>

#include "../render/vectors.hpp"

using Point = std::array<double, 3>;
using Corners = std::array<Point, 3>;

inline bool has_area(const Corners &corners) {
  const auto vector = [&](int k) { return vector3{corners[k][0], corners[k][1], corners[k][2]}; };
  const vector3 u = vector(1) - vector(0), v = vector(2) - vector(0);
  if (length(cross(u, v)) > 1e-12 * length(u) * length(v) + 1e-100) return true;
  // Rounding could decide this one, so ask Kousa: a mesh with no area has no bounds.
  return kousa::Mesh(kousa::TrianglesD(corners)).bounds().has_value();
}

class Seams {
 public:
  // `flat` lists the triangles of zero area. Those that share an edge lie on one line, and form one seam.
  Seams(const std::vector<Corners> &triangles, const std::vector<uint32_t> &flat) : points_(flat.size()) {
    std::vector<size_t> leaders(flat.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leader = [&](size_t k) {
      while (leaders[k] != k) k = leaders[k] = leaders[leaders[k]];
      return k;
    };
    for (size_t k = 0; k < flat.size(); ++k) {
      for (int side = 0; side < 3; ++side) {
        const Edge edge = std::minmax(triangles[flat[k]][side], triangles[flat[k]][(side + 1) % 3]);
        if (edge.first == edge.second) continue;
        const size_t other = leader(seam_of_.emplace(edge, k).first->second);
        leaders[leader(k)] = other;
      }
    }
    for (auto &[edge, seam] : seam_of_) {
      seam = leader(seam);
      points_[seam].insert({edge.first, edge.second});
    }
  }

  // Appends `whole`, in pieces if a seam has a corner within one of its edges. Nothing is rounded.
  void split(const Corners &whole, std::vector<Corners> &pieces) const {
    for (int side = 0; side < 3; ++side) {
      const Point &from = whole[side], &to = whole[(side + 1) % 3], &apex = whole[(side + 2) % 3];
      const Edge edge = std::minmax(from, to);
      const auto seam = seam_of_.find(edge);
      if (seam == seam_of_.end()) continue;
      // Points on a line sort in their order along it.
      const std::set<Point> &points = points_[seam->second];
      const std::vector<Point> stops(points.find(edge.first), points.upper_bound(edge.second));
      if (stops.size() == 2) continue;
      for (size_t k = 1; k < stops.size(); ++k) split({stops[k - 1], stops[k], apex}, pieces);
      return;
    }
    pieces.push_back(whole);
  }

 private:
  using Edge = std::pair<Point, Point>;
  std::map<Edge, size_t> seam_of_;
  std::vector<std::set<Point>> points_;  // of each seam
};
