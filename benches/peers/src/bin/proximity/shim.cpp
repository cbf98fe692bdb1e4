// CGAL and FCL behind a C interface. shim.rs compiles this when the benchmark first runs.

#include <CGAL/AABB_face_graph_triangle_primitive.h>
#include <CGAL/AABB_traits.h>
#include <CGAL/AABB_tree.h>
#include <CGAL/AABB_triangle_primitive.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Polygon_mesh_processing/self_intersections.h>
#include <CGAL/Side_of_triangle_mesh.h>
#include <CGAL/Simple_cartesian.h>
#include <CGAL/Surface_mesh.h>
#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>
#include <fcl/narrowphase/distance.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <memory>
#include <vector>

namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Point = Kernel::Point_3;
using Surface = CGAL::Surface_mesh<Point>;
using Face = Surface::Face_index;
using Primitive = CGAL::AABB_face_graph_triangle_primitive<Surface>;
using Tree = CGAL::AABB_tree<CGAL::AABB_traits<Kernel, Primitive>>;
using Side = CGAL::Side_of_triangle_mesh<Surface, Kernel, CGAL::Default, Tree>;

// A distance needs no exact predicate, so it gets CGAL's fastest kernel and primitive.
using Plain = CGAL::Simple_cartesian<double>;
using Soup = std::vector<Plain::Triangle_3>;
using PlainTree = CGAL::AABB_tree<CGAL::AABB_traits<Plain, CGAL::AABB_triangle_primitive<Plain, Soup::const_iterator>>>;

using Visit = void (*)(uint32_t a, uint32_t b, void *user);

template <class P = Point> P point_at(const double *points, size_t i) {
  return {points[3 * i], points[3 * i + 1], points[3 * i + 2]};
}

template <class Volume>
std::shared_ptr<fcl::CollisionGeometryd> fcl_model(const std::vector<fcl::Vector3d> &points,
                                                   const std::vector<fcl::Triangle> &triangles) {
  auto model = std::make_shared<fcl::BVHModel<Volume>>();
  model->beginModel();
  model->addSubModel(points, triangles);
  model->endModel();
  return model;
}

}  // namespace

struct Cgal {
  Surface surface;
  Tree tree;
  Soup soup;
  PlainTree plain_tree;
};

struct Fcl {
  std::shared_ptr<fcl::CollisionGeometryd> model;
};

extern "C" {

// NULL unless the triangles make a manifold.
Cgal *cgal_new(const double *points, size_t point_count, const uint32_t *corners, size_t count) {
  auto mesh = std::make_unique<Cgal>();
  for (size_t i = 0; i < point_count; ++i) mesh->surface.add_vertex(point_at(points, i));
  for (size_t i = 0; i < count; ++i) {
    const auto corner = [&](size_t k) { return Surface::Vertex_index(corners[3 * i + k]); };
    if (mesh->surface.add_face(corner(0), corner(1), corner(2)) == Surface::null_face()) return nullptr;
    const auto plain = [&](size_t k) { return point_at<Plain::Point_3>(points, corners[3 * i + k]); };
    mesh->soup.emplace_back(plain(0), plain(1), plain(2));
  }
  mesh->tree.insert(faces(mesh->surface).first, faces(mesh->surface).second, mesh->surface);
  mesh->tree.build();
  mesh->plain_tree.insert(mesh->soup.cbegin(), mesh->soup.cend());
  mesh->plain_tree.build();
  mesh->plain_tree.accelerate_distance_queries();
  return mesh.release();
}

void cgal_free(Cgal *mesh) { delete mesh; }

// Writes the values of KousaLocation.
void cgal_locate(const Cgal *mesh, const double *points, size_t count, uint8_t *locations) {
  const Side side(mesh->tree);
  for (size_t i = 0; i < count; ++i) locations[i] = static_cast<uint8_t>(1 + side(point_at(points, i)));
}

void cgal_distances(const Cgal *mesh, const double *points, size_t count, double *distances) {
  for (size_t i = 0; i < count; ++i)
    distances[i] = std::sqrt(mesh->plain_tree.squared_distance(point_at<Plain::Point_3>(points, i)));
}

void cgal_self_pairs(const Cgal *mesh, Visit visit, void *user) {
  std::vector<std::pair<Face, Face>> pairs;
  CGAL::Polygon_mesh_processing::self_intersections(mesh->surface, std::back_inserter(pairs));
  for (const auto &[a, b] : pairs) visit(std::min(a.idx(), b.idx()), std::max(a.idx(), b.idx()), user);
}

// `volume` is one of shim.rs's: the kinds that FCL places without a rebuild.
Fcl *fcl_new(const double *points, size_t point_count, const uint32_t *corners, size_t count, uint8_t volume) {
  std::vector<fcl::Vector3d> vertices;
  std::vector<fcl::Triangle> triangles;
  for (size_t i = 0; i < point_count; ++i) vertices.emplace_back(points + 3 * i);
  for (size_t i = 0; i < count; ++i) triangles.emplace_back(corners[3 * i], corners[3 * i + 1], corners[3 * i + 2]);
  const std::array makers = {fcl_model<fcl::OBBd>, fcl_model<fcl::OBBRSSd>, fcl_model<fcl::RSSd>, fcl_model<fcl::kIOSd>};
  return new Fcl{makers.at(volume)(vertices, triangles)};
}

void fcl_free(Fcl *mesh) { delete mesh; }

void fcl_pairs(const Fcl *a, const Fcl *b, const double *b_to_a, size_t limit, Visit visit, void *user) {
  const fcl::Transform3d placed{Eigen::Matrix4d(b_to_a)};
  fcl::CollisionResultd result;
  fcl::collide(a->model.get(), fcl::Transform3d::Identity(), b->model.get(), placed, fcl::CollisionRequestd(limit), result);
  for (size_t i = 0; i < result.numContacts(); ++i) {
    const fcl::Contactd &contact = result.getContact(i);
    visit(static_cast<uint32_t>(contact.b1), static_cast<uint32_t>(contact.b2), user);
  }
}

double fcl_distance(const Fcl *a, const Fcl *b, const double *b_to_a) {
  const fcl::Transform3d placed{Eigen::Matrix4d(b_to_a)};
  fcl::DistanceResultd result;
  return fcl::distance(a->model.get(), fcl::Transform3d::Identity(), b->model.get(), placed, fcl::DistanceRequestd(true), result);
}
}
