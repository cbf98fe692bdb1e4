// Random scenes, kept as plain data and mirrored in both libraries.
#ifndef KOUSA_EMBREE_TESTS_MODEL_HPP
#define KOUSA_EMBREE_TESTS_MODEL_HPP

#include <map>
#include <memory>

#include "callbacks.hpp"

struct Scene;

struct Geometry : Data {
  std::array<RTCGeometry, 2> handles;
  RTCGeometryType type;
  unsigned mask = 1;
  bool is_enabled = true, has_filter = false, takes_argument_filter = false;
  // An instance's or an array's.
  std::vector<std::shared_ptr<Scene>> scenes;
  std::vector<unsigned> scene_indices;
  std::vector<std::array<float, 16>> transforms;
  RTCFormat format = RTC_FORMAT_UNDEFINED;

  explicit Geometry(RTCGeometryType of) : type(of) {
    handles = from_both([&] { return RTC(NewGeometry)(devices[side], type); });
  }
  ~Geometry() {
    on_both([&] { RTC(ReleaseGeometry)(handles[side]); });
  }
  RTCGeometry handle() const { return handles[side]; }
  void commit() const {
    on_both([&] { RTC(CommitGeometry)(handle()); });
  }
};

struct Scene {
  std::array<RTCScene, 2> handles = from_both([] { return RTC(NewScene)(devices[side]); });
  std::map<unsigned, std::shared_ptr<Geometry>> geometries;
  bool is_robust = false;

  ~Scene() {
    on_both([&] { RTC(ReleaseScene)(handles[side]); });
  }
  RTCScene handle() const { return handles[side]; }
  void attach(std::shared_ptr<Geometry> geometry) {
    unsigned id = below(40);
    if (id % 4 == 0 && !geometries.count(id)) {
      on_both([&] { RTC(AttachGeometryByID)(handle(), geometry->handle(), id); });
    } else {
      const auto ids = from_both([&] { return RTC(AttachGeometry)(handle(), geometry->handle()); });
      // Embree's choice among free ids is the lowest too.
      CHECK(ids[EMBREE] == ids[KOUSA]);
      id = ids[KOUSA];
    }
    geometries[id] = geometry;
  }
  void commit() const {
    on_both([&] {
      RTC(CommitScene)(handle());
      CHECK(RTC(GetDeviceError)(devices[side]) == RTC_ERROR_NONE);
    });
  }
};

// Gives a geometry a copy of `bytes`, in a buffer of one of the three kinds, or shares them.
inline void set_buffer(Geometry &geometry, RTCBufferType type, RTCFormat format, void *bytes, size_t stride,
                       size_t count) {
  // Embree reads some transforms with aligned loads.
  const unsigned way = below(4), offset = (type == RTC_BUFFER_TYPE_TRANSFORM ? 16 : 4) * below(5);
  on_both([&] {
    const RTCGeometry handle = geometry.handle();
    char *before = static_cast<char *>(bytes) - offset;
    if (way == 0) return RTC(SetSharedGeometryBuffer)(handle, type, 0, format, before, offset, stride, count);
    if (way == 1) {
      std::memcpy(RTC(SetNewGeometryBuffer)(handle, type, 0, format, stride, count), bytes, stride * count);
      return;
    }
    const size_t size = offset + stride * count + 16;
    const RTCBuffer buffer =
        way == 2 ? RTC(NewSharedBuffer)(devices[side], before, size) : RTC(NewBuffer)(devices[side], size);
    if (way == 3)
      std::memcpy(static_cast<char *>(RTC(GetBufferData)(buffer)) + offset, bytes, stride * count);
    RTC(SetGeometryBuffer)(handle, type, 0, format, buffer, offset, stride, count);
    RTC(ReleaseBuffer)(buffer);
  });
}

inline void set_vertices(Geometry &geometry) {
  set_buffer(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, geometry.vertices.data(), sizeof(Vertex),
             geometry.vertices.size());
}

// A crumpled sheet, whose faces share their edges. A few are invalid, or have no area.
inline void make_sheet(Geometry &geometry) {
  const unsigned n = 2 + below(7);
  const Vector at = {between(-2, 1), between(-2, 1), between(-2, 2)};
  const unsigned axis = below(3);
  for (unsigned k = 0; k < n * n; ++k) {
    Vertex vertex = {};
    vertex.at[axis] = at[0] + 2 * (k % n + between(0, 0.4f)) / n;
    vertex.at[(axis + 1) % 3] = at[1] + 2 * (k / n + between(0, 0.4f)) / n;
    vertex.at[(axis + 2) % 3] = at[2] + between(0, 0.3f);
    geometry.vertices.push_back(vertex);
  }
  geometry.corners = geometry.type == RTC_GEOMETRY_TYPE_QUAD ? 4 : 3;
  for (unsigned k = 0; k + n < n * n; ++k) {
    if (k % n == n - 1) continue;
    geometry.faces.push_back({k, k + 1, k + n + 1, below(9) ? k + n : k + n + 1});
    if (geometry.corners == 3) geometry.faces.push_back({k, k + n + 1, k + n});
  }
  if (below(3) == 0) geometry.faces.push_back({0, 0, n * n - 1, n * n - 1});
  if (below(3) == 0) geometry.faces[below(geometry.faces.size())][below(geometry.corners)] = n * n;
  if (below(3) == 0) geometry.vertices[below(n * n)].at[below(3)] = below(2) ? NAN : 3e18f;
  set_vertices(geometry);
  set_buffer(geometry, RTC_BUFFER_TYPE_INDEX, geometry.corners == 4 ? RTC_FORMAT_UINT4 : RTC_FORMAT_UINT3,
             geometry.faces.data(), sizeof geometry.faces[0], geometry.faces.size());
}

inline void make_spheres(Geometry &geometry) {
  geometry.vertices.resize(1 + below(20));
  for (Vertex &sphere : geometry.vertices)
    sphere = {{between(-2, 2), between(-2, 2), between(-2, 2)}, below(12) ? between(0.1f, 0.4f) : -1, 0};
  on_both([&] {
    RTC(SetGeometryUserPrimitiveCount)(geometry.handle(), geometry.vertices.size());
    RTC(SetGeometryBoundsFunction)(geometry.handle(), bound_sphere, nullptr);
    RTC(SetGeometryIntersectFunction)(geometry.handle(), intersect_sphere);
    RTC(SetGeometryOccludedFunction)(geometry.handle(), occlude_by_sphere);
  });
}

// Any format. Some are mirrors, some similarities, and a few invalid.
inline void place(Geometry &geometry) {
  const RTCFormat formats[] = {RTC_FORMAT_FLOAT3X4_ROW_MAJOR, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR,
                               RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, RTC_FORMAT_QUATERNION_DECOMPOSITION};
  // Embree misreads an array whose format has changed.
  if (!geometry.format || geometry.type == RTC_GEOMETRY_TYPE_INSTANCE) geometry.format = formats[below(4)];
  const RTCFormat format = geometry.format;
  for (auto &numbers : geometry.transforms) {
    const float scale = between(0.5f, 1.5f), skew = below(2) ? 0.2f : 0;
    const auto off = [&] { return between(-skew, skew); };
    if (format == RTC_FORMAT_QUATERNION_DECOMPOSITION) {
      numbers = {scale + off(), scale, scale, off(), off(), off()};
      for (int k = 6; k < 16; ++k) numbers[k] = between(-1, 1);
      const float length = std::hypot(std::hypot(numbers[9], numbers[10]), numbers[11], numbers[12]);
      for (int k = 9; k < 13; ++k) numbers[k] /= length;
      continue;
    }
    const unsigned across = format == formats[0] ? 1 : format == formats[1] ? 3 : 4, turn = below(3);
    numbers.fill(7);
    for (unsigned k = 0; k < 12; ++k) {
      const float diagonal = (k / 3 + turn) % 3 != k % 3 ? 0 : below(2) ? scale : -scale;
      numbers[k / 3 * across + k % 3 * (across == 1 ? 4 : 1)] = k < 9 ? diagonal + off() : between(-2, 2);
    }
    if (below(15) == 0) numbers[0] = NAN;
  }
  if (geometry.type == RTC_GEOMETRY_TYPE_INSTANCE_ARRAY)
    return set_buffer(geometry, RTC_BUFFER_TYPE_TRANSFORM, format, geometry.transforms.data(), 64,
                      geometry.transforms.size());
  RTCQuaternionDecomposition parts;
  std::memcpy(&parts, geometry.transforms.data(), sizeof parts);
  on_both([&] {
    if (format == formats[3]) return RTC(SetGeometryTransformQuaternion)(geometry.handle(), 0, &parts);
    RTC(SetGeometryTransform)(geometry.handle(), 0, format, geometry.transforms.data());
  });
}

inline void make_instances(Geometry &geometry, const std::vector<std::shared_ptr<Scene>> &scenes) {
  // Embree ignores the index of an array of one.
  geometry.transforms.resize(geometry.type == RTC_GEOMETRY_TYPE_INSTANCE ? 1 : 2 + below(4));
  geometry.scene_indices.resize(geometry.transforms.size());
  if (geometry.type == RTC_GEOMETRY_TYPE_INSTANCE || below(2)) {
    geometry.scenes = {scenes[below(scenes.size())]};
    on_both([&] { RTC(SetGeometryInstancedScene)(geometry.handle(), geometry.scenes[0]->handle()); });
  } else {
    geometry.scenes = scenes;
    for (unsigned &index : geometry.scene_indices) index = below(scenes.size());
    on_both([&] {
      std::vector<RTCScene> handles;
      for (const auto &scene : scenes) handles.push_back(scene->handle());
      RTC(SetGeometryInstancedScenes)(geometry.handle(), handles.data(), handles.size());
    });
    set_buffer(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT, geometry.scene_indices.data(), 4,
               geometry.scene_indices.size());
  }
  place(geometry);
}

// What a scene may have, beyond triangles and quads.
struct Features {
  bool masks, filters, spheres;
  std::vector<std::shared_ptr<Scene>> instanced;
};

inline std::shared_ptr<Geometry> random_geometry(const Features &features) {
  std::vector types = {RTC_GEOMETRY_TYPE_TRIANGLE, RTC_GEOMETRY_TYPE_QUAD};
  if (features.spheres) types.push_back(RTC_GEOMETRY_TYPE_USER);
  if (!features.instanced.empty())
    types.insert(types.end(), {RTC_GEOMETRY_TYPE_INSTANCE, RTC_GEOMETRY_TYPE_INSTANCE_ARRAY});
  const auto made = std::make_shared<Geometry>(types[below(types.size())]);
  Geometry &geometry = *made;
  if (geometry.type > RTC_GEOMETRY_TYPE_USER) {
    make_instances(geometry, features.instanced);
  } else {
    geometry.type == RTC_GEOMETRY_TYPE_USER ? make_spheres(geometry) : make_sheet(geometry);
    geometry.has_filter = features.filters && below(2);
    geometry.takes_argument_filter = below(2);
  }
  if (features.masks) geometry.mask = below(16);
  const auto quality = below(2) ? RTC_BUILD_QUALITY_REFIT : RTC_BUILD_QUALITY_MEDIUM;
  on_both([&] {
    RTC(SetGeometryUserData)(geometry.handle(), static_cast<Data *>(&geometry));
    RTC(SetGeometryBuildQuality)(geometry.handle(), quality);
    RTC(SetGeometryEnableFilterFunctionFromArguments)(geometry.handle(), geometry.takes_argument_filter);
    if (features.masks) RTC(SetGeometryMask)(geometry.handle(), geometry.mask);
    if (geometry.has_filter) RTC(SetGeometryIntersectFilterFunction)(geometry.handle(), geometry_filter);
    if (geometry.has_filter) RTC(SetGeometryOccludedFilterFunction)(geometry.handle(), geometry_filter);
  });
  geometry.commit();
  return made;
}

inline std::shared_ptr<Scene> random_scene(const Features &features, bool is_robust) {
  const auto scene = std::make_shared<Scene>();
  scene->is_robust = is_robust;
  const auto quality = static_cast<RTCBuildQuality>(below(3));
  const int flags = RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS | (is_robust ? RTC_SCENE_FLAG_ROBUST : 0);
  on_both([&] {
    RTC(SetSceneFlags)(scene->handle(), static_cast<RTCSceneFlags>(flags));
    RTC(SetSceneBuildQuality)(scene->handle(), quality);
  });
  for (unsigned count = 1 + below(6); count > 0; --count) scene->attach(random_geometry(features));
  scene->commit();
  return scene;
}

// Attaches, detaches, enables, disables, masks or moves one geometry.
inline void edit(Scene &scene, const Features &features) {
  if (scene.geometries.empty() || below(6) == 0) return scene.attach(random_geometry(features));
  const auto [id, geometry] = *std::next(scene.geometries.begin(), below(scene.geometries.size()));
  const RTCGeometry *handles = geometry->handles.data();
  const unsigned choice = below(6), owned_id = id;
  if (choice == 0) {
    on_both([&] { RTC(DetachGeometry)(scene.handle(), owned_id); });
    scene.geometries.erase(id);
    return;
  }
  if (choice == 1) {
    const bool is_enabled = geometry->is_enabled ^= true;
    return on_both([&] { (is_enabled ? RTC(EnableGeometry) : RTC(DisableGeometry))(handles[side]); });
  }
  if (choice == 2 && features.masks) {
    const unsigned mask = geometry->mask = below(16);
    on_both([&] { RTC(SetGeometryMask)(handles[side], mask); });
  } else if (geometry->scenes.empty()) {
    const float step = between(-1, 1);
    for (Vertex &vertex : geometry->vertices) vertex.at[choice % 3] += step + between(0, 0.05f);
    if (geometry->corners != 0) {
      const auto &vertices = geometry->vertices;
      on_both([&] {
        void *data = RTC(GetGeometryBufferData)(handles[side], RTC_BUFFER_TYPE_VERTEX, 0);
        std::memmove(data, vertices.data(), vertices.size() * sizeof(Vertex));
        RTC(UpdateGeometryBuffer)(handles[side], RTC_BUFFER_TYPE_VERTEX, 0);
      });
    }
  } else {
    place(*geometry);
  }
  geometry->commit();
}

#endif
