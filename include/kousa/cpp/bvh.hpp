// Part of kousa.hpp: a BVH over the host's own boxes. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_BVH_HPP
#define KOUSA_CPP_BVH_HPP

#include "build.hpp"
#include "ray_input.hpp"

namespace kousa {

struct Box {
  float low[3], high[3];
};

// Owns a BVH over boxes. Move-only. One that is default-made, or was moved from, acts as an empty one.
//
// A query calls `visit(index, limit)` for each box that it meets. `visit` may lower the limit if it takes a
// reference, and may return false to stop. The query says whether it did. If `visit` throws, the query ends,
// and the exception comes out.
class Bvh {
 public:
  Bvh() = default;
  explicit Bvh(Span<const Box> boxes, const KousaBuild &build = {}) {
    static_assert(sizeof(Box) == 6 * sizeof(float));
    KousaBvh *bvh = nullptr;
    check(kousa_bvh_new(reinterpret_cast<const float *>(boxes.data()), boxes.size(), &build, &bvh));
    bvh_.reset(bvh);
  }

  // The limit is a float: the end of the ray's range.
  template <class Visit> bool trace(const KousaRay &ray, Visit &&visit) const {
    return visit_boxes<float>(
        visit, [&](auto relay, void *user) { return kousa_bvh_trace(get(), &ray, relay, user); });
  }

  // The limit is a double: the radius. It is kousa_bvh_near, under a name that windows.h leaves alone.
  template <class Visit> bool within(detail::Triple<double> point, double radius, Visit &&visit) const {
    return visit_boxes<double>(
        visit, [&](auto relay, void *user) { return kousa_bvh_near(get(), point.at, radius, relay, user); });
  }

  size_t bytes() const noexcept { return kousa_bvh_bytes(get()); }
  const KousaBvh *get() const noexcept { return bvh_.get(); }

 private:
  template <class Limit, class Visit, class Query> static bool visit_boxes(Visit &visit, Query query) {
    auto by_reference = [&](uint32_t index, Limit *limit) { return visit(index, *limit); };
    detail::Callback callback(by_reference);
    const auto relay = [](uint32_t index, Limit *limit, void *user) noexcept {
      return static_cast<decltype(callback) *>(user)->call(false, index, limit);
    };
    const bool has_stopped = query(+relay, &callback);
    callback.rethrow();
    return has_stopped;
  }

  detail::Owner<KousaBvh, kousa_bvh_free> bvh_;
};

}  // namespace kousa

#endif
