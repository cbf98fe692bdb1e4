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

template <class Tracer> class Shader {
 public:
  // `soft` adds ambient occlusion and gives the sun a size.
  Shader(const Scene &scene, const Tracer &tracer, bool soft) : scene_(scene), tracer_(tracer), soft_(soft) {}

  vector3 light(Line line, Sampler &sampler, int bounces = 2) const {
    const real to_floor = line.direction.y < 0 ? -line.origin.y / line.direction.y : HUGE_VAL;
    line.reach = to_floor;
    if (const auto found = tracer_.nearest(line)) {
      return light_from(on_triangle(*found, line.direction), line.direction, sampler, bounces);
    }
    if (to_floor > HORIZON) return sky(line.direction);
    const Surface floor = on_floor(line.origin + line.direction * to_floor);
    const real haze = 1 - std::exp(-dot(floor.point, floor.point) / 500);
    return mix(light_from(floor, line.direction, sampler, 0), HAZE, haze);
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
    vector3 point, normal;
    Material material;
    uint32_t triangle;

    Line toward(vector3 direction, real reach) const { return {point, direction, reach, triangle}; }
  };

  static vector3 sky(vector3 direction) { return mix(HAZE, ZENITH, std::sqrt(std::max(direction.y, 0.0))); }

  static Surface on_floor(vector3 p) {
    const bool odd = std::lround(std::floor(p.x / 1.5) + std::floor(p.z / 1.5)) % 2 != 0;
    const vector3 colour = odd ? vector3{0.40, 0.40, 0.40} : vector3{0.29, 0.30, 0.31};
    return {{p.x, LIFT, p.z}, {0, 1, 0}, {colour, {0, 0, 0}}, KOUSA_NO_ID};
  }

  Surface on_triangle(const Found &found, vector3 direction) const {
    const Triangle &triangle = scene_.triangles[found.triangle];
    const Vertex &a = scene_.vertices[triangle[0]], &b = scene_.vertices[triangle[1]],
                 &c = scene_.vertices[triangle[2]];
    const vector3 e1 = b.point() - a.point(), e2 = c.point() - a.point();
    vector3 flat = unit(cross(e1, e2));
    if (dot(flat, direction) > 0) flat = flat * -1;
    const vector3 smooth = a.normal * (1 - found.u - found.v) + b.normal * found.u + c.normal * found.v;
    return {a.point() + e1 * found.u + e2 * found.v + flat * LIFT,
            dot(smooth, flat) > 0 ? unit(smooth) : flat, scene_.materials[a.material], found.triangle};
  }

  // The share of the sky that the surface sees.
  real openness(const Surface &surface, Sampler &sampler) const {
    if (!soft_) return 0.72 + 0.28 * surface.normal.y;
    real open = 0;
    for (int i = 0; i < 2; ++i) {
      const vector3 direction = unit(surface.normal + sampler.on_sphere() * 0.999);
      if (tracer_.blocked(surface.toward(direction, OCCLUSION_REACH))) continue;
      const bool meets_floor = surface.point.y + direction.y * OCCLUSION_REACH < 0;
      open += meets_floor ? 0.3 : 0.5;
    }
    return open;
  }

  vector3 light_from(const Surface &surface, vector3 direction, Sampler &sampler, int bounces) const {
    const vector3 sun = soft_ ? unit(SUN + sampler.on_sphere() * 0.05) : SUN;
    const real facing = dot(surface.normal, sun);
    const bool lit = facing > 0 && !tracer_.blocked(surface.toward(sun, HUGE_VAL));
    const Material &material = surface.material;
    const vector3 matt =
        material.colour * (AMBIENT * openness(surface, sampler) + SUNLIGHT * (lit ? facing : 0));
    if (material.mirror.x == 0) return matt;

    const real cosine = std::abs(dot(direction, surface.normal));
    const vector3 onward = direction + surface.normal * (2 * cosine);
    const vector3 mirror = mix(material.mirror, {1, 1, 1}, 0.7 * std::pow(1 - cosine, 5));
    const real glint = lit ? 12 * std::pow(std::max(dot(onward, sun), 0.0), 160) : 0;
    const vector3 seen =
        bounces > 0 ? light(surface.toward(onward, HUGE_VAL), sampler, bounces - 1) : AMBIENT;
    return matt + mirror * (seen + SUNLIGHT * glint);
  }

  const Scene &scene_;
  const Tracer &tracer_;
  bool soft_;
};
