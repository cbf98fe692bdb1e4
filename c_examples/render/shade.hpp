// The light along a line: a sun with shadows, a sky, reflections, and a chequered floor.
#pragma once

#include "tracers.hpp"

// Evenly spread numbers in [0, 1), different in each pixel and the same on every run.
class Sampler {
 public:
  Sampler(uint32_t pixel, int sample) : pixel_(pixel), sample_(sample) {}

  // A point of the R2 sequence, shifted by a hash of the pixel and of how many were drawn before.
  std::array<real, 2> next() {
    uint64_t hash = (uint64_t{pixel_} << 8 | ++drawn_) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9;
    hash ^= hash >> 32;
    const real a = real(hash >> 48) / 65536 + 0.7548776662 * sample_;
    const real b = real(hash & 65535) / 65536 + 0.5698402910 * sample_;
    return {a - std::floor(a), b - std::floor(b)};
  }

  vector3 on_sphere() {
    const auto [a, b] = next();
    const real z = 1 - 2 * a, ring = std::sqrt(1 - z * z);
    return {ring * std::cos(TURN * b), ring * std::sin(TURN * b), z};
  }

 private:
  uint32_t pixel_;
  int sample_;
  uint32_t drawn_ = 0;
};

// A line that carries light to a pixel.
struct Path {
  Line line;
  vector3 weight;
  vector3 *pixel;
  Sampler sampler;
};

// It moves all paths on by one step at a time, so that the tracer gets its lines in batches. One a thread.
template <class Tracer> class Shader {
 public:
  // `soft` adds ambient occlusion and gives the sun a size.
  Shader(const Scene &scene, const Tracer &tracer, bool soft) : scene_(scene), tracer_(tracer), soft_(soft) {}

  // Adds the light of at most BATCH paths to their pixels, and uses them up.
  void gather(std::vector<Path> &paths) {
    for (int bounces = 2; !paths.empty(); --bounces) {
      land(paths);
      find_sunlight();
      find_openness();
      paths.clear();
      for (Surface &surface : surfaces_) shade(surface, bounces > 0, paths);
    }
  }

 private:
  static constexpr vector3 SUN = {-0.36, 0.72, 0.593}, SUNLIGHT = {1.25, 1.12, 0.92};
  static constexpr vector3 HAZE = {0.66, 0.71, 0.79}, ZENITH = {0.16, 0.30, 0.62},
                           AMBIENT = {0.36, 0.42, 0.54};
  static constexpr real HORIZON = 1e4, OCCLUSION_REACH = 3;
  // Skipping the triangle that a line leaves does not skip its neighbours, which a rounded point may be
  // under.
  static constexpr real LIFT = 1e-4;

  struct Surface {
    Path path;
    vector3 point, normal;
    Material material;
    Mark mark;
    vector3 sun = {};
    bool lit = false;
    real openness = 0;  // the share of the sky that it sees

    Line toward(vector3 direction, real reach) const { return {point, direction, reach, mark}; }
  };

  static vector3 sky(vector3 direction) { return mix(HAZE, ZENITH, std::sqrt(std::max(direction.y, 0.0))); }
  static void add(const Path &path, vector3 light) { *path.pixel = *path.pixel + light * path.weight; }

  void land(const std::vector<Path> &paths) {
    lines_.clear();
    for (const Path &path : paths) {
      Line &line = lines_.emplace_back(path.line);
      line.reach = line.direction.y < 0 ? -line.origin.y / line.direction.y : HUGE_VAL;
    }
    tracer_.nearest(lines_, found_);
    surfaces_.clear();
    for (size_t i = 0; i < paths.size(); ++i) {
      const Line &line = lines_[i];
      if (found_[i]) {
        surfaces_.push_back(on_triangle(paths[i], *found_[i]));
      } else if (line.reach < HORIZON) {
        surfaces_.push_back(on_floor(paths[i], line.origin + line.direction * line.reach));
      } else {
        add(paths[i], sky(line.direction));
      }
    }
  }

  static Surface on_floor(Path path, vector3 p) {
    const real haze = 1 - std::exp(-dot(p, p) / 500);
    add(path, HAZE * haze);
    path.weight = path.weight * (1 - haze);
    const bool odd = std::lround(std::floor(p.x / 1.5) + std::floor(p.z / 1.5)) % 2 != 0;
    const vector3 colour = odd ? vector3{0.40, 0.40, 0.40} : vector3{0.29, 0.30, 0.31};
    return {path, {p.x, LIFT, p.z}, {0, 1, 0}, {colour, {0, 0, 0}}, {}};
  }

  Surface on_triangle(const Path &path, const Found &found) const {
    const Object &object = scene_.objects[found.object];
    const auto [a, b, c] = scene_.corners(object, found.triangle);
    vector3 flat = unit(cross(b - a, c - a));
    if (dot(flat, path.line.direction) > 0) flat = flat * -1;
    const Model &model = scene_.models[object.model];
    const auto normal = [&](size_t k) { return model.vertices[model.triangles[found.triangle][k]].normal; };
    const vector3 smooth = object.transform.normal(normal(0) * (1 - found.u - found.v) + normal(1) * found.u +
                                                   normal(2) * found.v);
    return {path, a + (b - a) * found.u + (c - a) * found.v + flat * LIFT,
            dot(smooth, flat) > 0 ? unit(smooth) : flat, object.material, found.mark};
  }

  void find_sunlight() {
    lines_.clear();
    for (Surface &surface : surfaces_) {
      surface.sun = soft_ ? unit(SUN + surface.path.sampler.on_sphere() * 0.05) : SUN;
      surface.lit = dot(surface.normal, surface.sun) > 0;
      if (surface.lit) lines_.push_back(surface.toward(surface.sun, HUGE_VAL));
    }
    tracer_.blocked(lines_, blocked_);
    size_t line = 0;
    for (Surface &surface : surfaces_) surface.lit = surface.lit && !blocked_[line++];
  }

  void find_openness() {
    if (!soft_) {
      for (Surface &surface : surfaces_) surface.openness = 0.72 + 0.28 * surface.normal.y;
      return;
    }
    for (int round = 0; round < 2; ++round) {
      lines_.clear();
      for (Surface &surface : surfaces_) {
        const vector3 direction = unit(surface.normal + surface.path.sampler.on_sphere() * 0.999);
        lines_.push_back(surface.toward(direction, OCCLUSION_REACH));
      }
      tracer_.blocked(lines_, blocked_);
      for (size_t i = 0; i < lines_.size(); ++i) {
        const bool meets_floor = lines_[i].origin.y + lines_[i].direction.y * OCCLUSION_REACH < 0;
        if (!blocked_[i]) surfaces_[i].openness += meets_floor ? 0.3 : 0.5;
      }
    }
  }

  static void shade(Surface &surface, bool may_bounce, std::vector<Path> &onward) {
    Path &path = surface.path;
    const Material &material = surface.material;
    const real sunlight = surface.lit ? dot(surface.normal, surface.sun) : 0;
    add(path, material.colour * (AMBIENT * surface.openness + SUNLIGHT * sunlight));
    if (material.mirror.x == 0) return;

    const real cosine = std::abs(dot(path.line.direction, surface.normal));
    path.line = surface.toward(path.line.direction + surface.normal * (2 * cosine), HUGE_VAL);
    path.weight = path.weight * mix(material.mirror, {1, 1, 1}, 0.7 * std::pow(1 - cosine, 5));
    const real glint =
        surface.lit ? 12 * std::pow(std::max(dot(path.line.direction, surface.sun), 0.0), 160) : 0;
    add(path, SUNLIGHT * glint + (may_bounce ? vector3{} : AMBIENT));
    if (may_bounce) onward.push_back(path);
  }

  const Scene &scene_;
  const Tracer &tracer_;
  bool soft_;
  Lines lines_;
  Nearest found_;
  Blocked blocked_;
  std::vector<Surface> surfaces_;
};
