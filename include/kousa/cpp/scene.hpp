// Part of kousa.hpp: instances of meshes. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_SCENE_HPP
#define KOUSA_CPP_SCENE_HPP

#include "mesh.hpp"

namespace kousa {

using SceneHit = KousaSceneHit;

// A mesh in floats at a place; with no transform, where it is. It must not outlive the mesh.
struct Instance : KousaInstance {
  // An instance of nothing, which only holds its place in the list.
  Instance() noexcept : Instance(Mesh()) {}
  Instance(const Mesh &of, const Matrix4<float> &to_world = {}, uint32_t hidden_from_kinds = 0) noexcept
      : KousaInstance{of.get(), {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, hidden_from_kinds, 0} {
    std::copy_n(to_world.data(), to_world.size(), transform);
  }

  // A copy whose hits are accepted without asking the filter.
  [[nodiscard]] Instance opaque() const noexcept {
    Instance copy = *this;
    copy.flags |= KOUSA_OPAQUE;
    return copy;
  }
};

// The C ray. Each option returns a copy: SceneRay(ray).of_kinds(SHADOW).skipping(hit).
struct SceneRay : KousaSceneRay {
  // A ray that misses everything.
  SceneRay() noexcept : KousaSceneRay{} {}
  SceneRay(const KousaSceneRay &whole) noexcept : KousaSceneRay(whole) {}
  SceneRay(const KousaRay &in_world) : KousaSceneRay{in_world, {0, 0}, 0} {
    if (ray.skip_count != 0) detail::refuse("in a scene, a ray skips by SceneRay::skipping(instance, id)");
  }
  SceneRay(detail::Triple<float> from, detail::Triple<float> along, float least = 0,
           float most = std::numeric_limits<float>::infinity())
      : SceneRay(Ray(from, along, least, most)) {}

  // These five are as for a Ray.
  static SceneRay to_point(detail::Triple<float> from, detail::Triple<float> to, float least = 0,
                           float most = 1) {
    return Ray::to_point(from, to, least, most);
  }
  [[nodiscard]] SceneRay open_ends() const noexcept { return with(KOUSA_OPEN_ENDS); }
  [[nodiscard]] SceneRay cull_back() const noexcept { return with(KOUSA_CULL_BACK); }
  [[nodiscard]] SceneRay cull_front() const noexcept { return with(KOUSA_CULL_FRONT); }
  [[nodiscard]] SceneRay cross_once() const noexcept { return with(KOUSA_CROSS_ONCE); }

  [[nodiscard]] SceneRay of_kinds(uint32_t bits) const noexcept {
    SceneRay copy = *this;
    copy.kinds = bits;
    return copy;
  }

  // Adds a triangle of one instance to those that are skipped. Throws at the third.
  [[nodiscard]] SceneRay skipping(uint32_t instance, uint32_t id) const {
    if (ray.skip_count >= 2) detail::refuse("a ray can skip at most two ids");
    SceneRay copy = *this;
    copy.skip_instances[ray.skip_count] = instance;
    copy.ray.skip_ids[copy.ray.skip_count++] = id;
    return copy;
  }
  [[nodiscard]] SceneRay skipping(const SceneHit &hit) const { return skipping(hit.instance, hit.hit.id); }

 private:
  SceneRay with(uint32_t flag) const noexcept {
    SceneRay copy = *this;
    copy.ray.flags |= flag;
    return copy;
  }
};

// Owns a BVH over instances, and shares their meshes as they were when it was made. Move-only. One that is
// default-made, or was moved from, acts as an empty one.
//
// Each query may end in a filter: `accept(const SceneHit &)`, or `accept(const SceneHit &, size_t ray)`
// for the ray's place in a batch too. If it throws, it is not called again, and the exception comes out.
class Scene {
 public:
  Scene() = default;
  explicit Scene(Span<const Instance> instances, const KousaBuild &build = {}) {
    static_assert(sizeof(Instance) == sizeof(KousaInstance));
    const auto has_no_handle = [](const Instance &instance) { return !instance.mesh; };
    Mesh empty;
    std::vector<Instance> patched;
    if (std::any_of(instances.begin(), instances.end(), has_no_handle)) {
      empty = Mesh(Triangles(Triangles::Vertices()));
      patched.assign(instances.begin(), instances.end());
      for (Instance &instance : patched)
        if (has_no_handle(instance)) instance.mesh = empty.get();
      instances = patched;
    }
    KousaScene *scene = nullptr;
    check(kousa_scene_new(instances.data(), instances.size(), &build, &scene));
    scene_.reset(scene);
  }

  template <class... Accept>
  std::optional<SceneHit> intersect(const SceneRay &ray, Accept &&...accept) const {
    SceneHit hit;
    const auto query = [&](const KousaFilter *filter) {
      return kousa_scene_intersect(get(), &ray, filter, &hit);
    };
    return filtered(query, accept...) ? std::optional(hit) : std::nullopt;
  }

  template <class... Accept> bool occluded(const SceneRay &ray, Accept &&...accept) const {
    return filtered([&](const KousaFilter *filter) { return kousa_scene_occluded(get(), &ray, filter); },
                    accept...);
  }

  // Every hit, nearest first.
  std::vector<SceneHit> intersect_all(const SceneRay &ray) const {
    return detail::all_hits<SceneHit>([&](SceneHit *hits, size_t capacity) {
      return intersect_all(ray, {hits, capacity});
    });
  }

  // Returns how many hits there are, and writes the nearest that fit. It does not allocate.
  template <class... Accept>
  size_t intersect_all(const SceneRay &ray, Span<SceneHit> hits, Accept &&...accept) const {
    const auto query = [&](const KousaFilter *filter) {
      return kousa_scene_intersect_all(get(), &ray, filter, hits.data(), hits.size());
    };
    return filtered(query, accept...);
  }

  template <class... Accept> size_t count_hits(const SceneRay &ray, Accept &&...accept) const {
    return intersect_all(ray, Span<SceneHit>(), accept...);
  }

  // For a contiguous range of SceneRay, writes one entry a ray, with KOUSA_NO_ID as the id and the instance
  // of a miss. Returns the number of hits.
  template <class Rays, class... Accept>
  size_t intersect_many(const Rays &rays, Span<SceneHit> hits, Accept &&...accept) const {
    return many(kousa_scene_intersect_many, rays, hits, SceneHit{detail::missed<Hit>(), KOUSA_NO_ID},
                accept...);
  }

  template <class Rays, class... Accept>
  size_t occluded_many(const Rays &rays, detail::Verdicts occluded, Accept &&...accept) const {
    return many(kousa_scene_occluded_many, rays, occluded, false, accept...);
  }

  // Not tight. None if there is nothing to hit.
  std::optional<Bounds> bounds() const noexcept { return detail::bounds_of(kousa_scene_bounds, get()); }
  size_t bytes() const noexcept { return kousa_scene_bytes(get()); }
  const KousaScene *get() const noexcept { return scene_.get(); }

 private:
  template <class Query> static auto filtered(Query query) { return query(nullptr); }

  template <class Query, class Accept> static auto filtered(Query query, Accept &accept) {
    detail::Callback callback(accept);
    // After a throw, accepting everything ends the search soonest.
    const auto relay = [](const SceneHit *hit, [[maybe_unused]] size_t ray, void *user) noexcept {
      auto &held = *static_cast<detail::Callback<Accept> *>(user);
      if constexpr (std::is_invocable_v<Accept &, const SceneHit &, size_t>) {
        return held.call(true, *hit, ray);
      } else {
        return held.call(true, *hit);
      }
    };
    const KousaFilter filter = {relay, &callback};
    const auto answer = query(&filter);
    callback.rethrow();
    return answer;
  }

  template <class Call, class Rays, class Answer, class... Accept>
  size_t many(Call call, const Rays &rays, Span<Answer> answers, Answer miss, Accept &...accept) const {
    const auto batch = detail::batch<KousaSceneRay>(rays, answers.size());
    if (!scene_) std::fill_n(answers.begin(), batch.size(), miss);
    const auto query = [&](const KousaFilter *filter) {
      return call(get(), batch.data(), batch.size(), filter, answers.data());
    };
    return filtered(query, accept...);
  }

  detail::Owner<KousaScene, kousa_scene_free> scene_;
};

}  // namespace kousa

#endif
