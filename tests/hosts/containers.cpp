// kousa.hpp reads each container as it is meant, or refuses it.
#include <Eigen/Geometry>
#include <array>
#include <glm/glm.hpp>
#include <kousa/kousa.hpp>

#include "refuses.hpp"

using Eigen::Dynamic;
using Eigen::RowMajor;
using Vertices = kousa::Triangles::Vertices;

// Whether the input holds 0, 1, 2, ... up to `count`.
template <class T> bool counts_up(const T *numbers, size_t size, size_t count) {
  for (size_t i = 0; i < size; ++i)
    if (numbers[i] != T(i)) return false;
  return size == count;
}
bool reads(const Vertices &input, size_t points) {
  return input.stride() == 12 && counts_up(input.data(), 3 * input.size(), 3 * points);
}
bool reads_flat(const kousa::Points &input, size_t points) {
  return counts_up(input.data(), 2 * input.size(), 2 * points);
}
bool reads_faces(const kousa::Faces &input, size_t count) {
  return counts_up(input.data(), input.size(), count);
}
bool reads_any(const kousa::Indices &input, size_t count) {
  return counts_up(input.data(), input.size(), count);
}

template <class Matrix> Matrix numbered(int rows, int columns) {
  Matrix matrix(rows, columns);
  for (int i = 0; i < rows * columns; ++i) matrix(i / columns, i % columns) = typename Matrix::Scalar(i);
  return matrix;
}

void test_points() {
  for (int count : {0, 1, 2, 3, 4, 7}) {
    const auto rows = numbered<Eigen::MatrixXf>(count, 3);
    const Eigen::Matrix3Xf columns = rows.transpose();
    const Eigen::Matrix<float, Dynamic, 3, RowMajor> row_major = rows;
    const size_t n = size_t(count);
    CHECK(reads(rows, n) && reads(columns, n) && reads(row_major, n) && reads(columns.transpose(), n));
    CHECK(n == 0 ||
          (Vertices(columns).data() == columns.data() && Vertices(row_major).data() == row_major.data()));
    CHECK(reads_flat(numbered<Eigen::MatrixXd>(count, 2), n) &&
          reads_flat(numbered<Eigen::MatrixXf>(count, 2), n));
  }
  const auto rows = numbered<Eigen::MatrixXf>(6, 3);
  CHECK(reads(Eigen::MatrixXf(rows.transpose()), 6) && reads(numbered<Eigen::VectorXf>(9, 1), 3));
  CHECK(reads(numbered<Eigen::MatrixXd>(6, 3).cast<float>(), 6) &&
        reads(rows * Eigen::Matrix3f::Identity(), 6));

  Eigen::Matrix<float, Dynamic, Dynamic, RowMajor> wide = Eigen::MatrixXf::Constant(8, 6, -1);
  wide.block(1, 2, 6, 3) = rows;
  CHECK(reads(wide.block(1, 2, 6, 3), 6) && reads(rows.topRows(2), 2));
  const float spaced[] = {0, -1, 1, -1, 2, -1, 3, -1, 4, -1, 5};
  CHECK(reads(Eigen::Map<const Eigen::VectorXf, 0, Eigen::InnerStride<2>>(spaced, 6), 2));
  CHECK(reads(std::vector<Eigen::Vector3f>{{0, 1, 2}, {3, 4, 5}}, 2));
  CHECK(reads(std::vector<std::vector<float>>{{0, 1, 2}, {3, 4, 5}}, 2));
  CHECK(kousa::Points(rows.leftCols(2)).from_floats() && !kousa::Points({0, 1}).from_floats());

  CHECK(invalid("8 by 6", [&] { Vertices{wide}; }) && invalid("6 by 3", [&] { kousa::Points{rows}; }));
  CHECK(invalid("3 by 2", [&] { Vertices{numbered<Eigen::MatrixXf>(3, 2)}; }));
  CHECK(invalid("2 coordinates", [] { Vertices{std::vector<std::vector<float>>{{0, 1, 2}, {3, 4}}}; }));
  CHECK(invalid("2 coordinates", [] { kousa::Ray(std::vector<float>(2), {0, 0, 1}); }));
  CHECK(kousa::Ray(rows.row(1), Eigen::Vector3d(6, 7, 8)).origin[2] == 5);
}

// A host's own view, which has data() and size() as a contiguous range has.
struct EveryOther {
  const float *data() const { return numbers; }
  size_t size() const { return 3; }
  const float &operator[](size_t i) const { return numbers[2 * i]; }
  float numbers[6];
};

void test_indices() {
  const auto faces = numbered<Eigen::MatrixXi>(4, 3), quads = numbered<Eigen::MatrixXi>(3, 4);
  CHECK(reads_faces(faces, 12) && reads_faces(Eigen::Matrix3Xi(faces.transpose()), 12));
  CHECK(reads_faces(faces.topRows(3), 9) && reads_faces(std::vector<Eigen::Vector3i>{{0, 1, 2}}, 3));
  CHECK(reads_any(quads, 12) && reads_any(Eigen::Matrix4Xi(quads.transpose()), 12) &&
        reads_any(faces.row(0), 3));
  const std::vector<std::array<int, 4>> arrays = {{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}};
  const int pairs_of_triangles[1][2][3] = {{{0, 1, 2}, {3, 4, 5}}};
  CHECK(reads_any(arrays, 12) && reads_faces(pairs_of_triangles, 6) &&
        reads_faces(kousa::Indices(faces), 12));

  CHECK(reads_faces(std::vector<std::array<int, 1>>{{0}, {1}, {2}}, 3));

  const uint16_t short_triangles[2][3] = {{0, 1, 2}, {3, 4, 5}};
  CHECK(reads_faces(short_triangles, 6) && reads_faces(std::vector<int16_t>{0, 1, 2}, 3));
  CHECK(reads_faces(faces.cast<uint16_t>().eval(), 12) &&
        reads_faces(std::vector<glm::u16vec3>{{0, 1, 2}}, 3));
  CHECK(kousa::Indices(std::vector<uint16_t>{65535}).data()[0] == 65535);

  CHECK(invalid("3 by 4", [&] { kousa::Faces{quads}; }));
  CHECK(invalid("holds 4", [&] { reads_faces(kousa::Indices(arrays), 12); }));
  CHECK(invalid("gaps", [] { Vertices{EveryOther{}}; }));
  const auto sizes = numbered<Eigen::Matrix<size_t, Dynamic, Dynamic>>(2, 2);
  CHECK(invalid("gaps", [&] { kousa::Shape(kousa::ShapeKind::points, {0, 0}, sizes.row(0)); }));
}

void test_transforms() {
  const auto is_column_major = [](const kousa::Matrix4<double> &m) {
    return counts_up(m.data(), m.size(), 16);
  };
  const Eigen::MatrixXd matrix = numbered<Eigen::MatrixXd>(4, 4).transpose();
  Eigen::MatrixXd large(6, 6);
  large.block(1, 1, 4, 4) = matrix;
  CHECK(is_column_major(matrix) && is_column_major(Eigen::Matrix<double, 4, 4, RowMajor>(matrix)));
  CHECK(is_column_major(large.block(1, 1, 4, 4)) && is_column_major(Eigen::Matrix4f(matrix.cast<float>())));
  CHECK(is_column_major(Eigen::Projective3d(Eigen::Matrix4d(matrix))) &&
        is_column_major({matrix.data(), 16}));
  CHECK(is_column_major(glm::mat4(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)));
  CHECK(invalid("4 by 4", [&] { is_column_major(numbered<Eigen::MatrixXd>(2, 8)); }));
}

void test_affine_transforms() {
  const auto is_right = [](const kousa::Matrix4<double> &m) {
    const double wanted[] = {0, 4, 8, 0, 1, 5, 9, 0, 2, 6, 10, 0, 3, 7, 11, 1};
    return std::equal(m.data(), m.data() + m.size(), std::begin(wanted), std::end(wanted));
  };
  const auto matrix = numbered<Eigen::MatrixXf>(3, 4);
  const Eigen::Matrix<float, 3, 4> fixed = matrix;
  CHECK(is_right(matrix) && is_right(fixed) && is_right(Eigen::Matrix3Xf(matrix)));
  CHECK(is_right(Eigen::Matrix<float, 3, 4, RowMajor>(matrix)) && is_right(Eigen::AffineCompact3f(fixed)));
  CHECK(is_right(Eigen::Affine3f(fixed)) && is_right(Eigen::Isometry3d(fixed.cast<double>())));
  CHECK(is_right(glm::mat4x3(0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11)));

  const float rows[3][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}};
  const std::array<Eigen::Vector3d, 4> columns = {{{0, 4, 8}, {1, 5, 9}, {2, 6, 10}, {3, 7, 11}}};
  const std::vector<float> whole = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0, 0, 0, 1};
  const kousa::Span twelve(whole.data(), 12);
  CHECK(is_right(kousa::row_major(rows)) && is_right(kousa::column_major(columns)));
  CHECK(is_right(kousa::row_major(whole)) && is_right(kousa::row_major(twelve)));
  CHECK(is_right(kousa::column_major(kousa::Span(fixed.data(), 12))));

  CHECK(invalid("row_major", [&] { is_right(twelve); }));
  CHECK(invalid("not 4 by 3", [&] { is_right(Eigen::MatrixXf(matrix.transpose())); }));
  CHECK(invalid("9 numbers", [&] { kousa::row_major(kousa::Span(whole.data(), 9)); }));

  const kousa::Mesh corner({0, 0, 0, 1, 0, 0, 0, 1, 0});
  const kousa::Scene scene({{corner, Eigen::Isometry3f(Eigen::Translation3f(5, 0, 1))}});
  CHECK(scene.intersect(kousa::Ray({5.25, 0.25, 3}, {0, 0, -1})).value().hit.t == 2);
}

void test_whole_calls() {
  Eigen::MatrixXf vertices(4, 3);
  Eigen::MatrixXi faces(2, 3);
  vertices << 0, 0, 1, 1, 0, 1, 1, 1, 1, 0, 1, 1;
  faces << 0, 1, 2, 0, 2, 3;
  const auto hit = kousa::Mesh(vertices, faces).intersect(kousa::Ray({0.25, 0.75, 3}, {0, 0, -1}));
  CHECK(hit && hit->id == 1 && hit->t == 2);
  CHECK(kousa::polygon_locate(vertices.leftCols(2), 0.25, 0.75) == kousa::Location::inside);
  const kousa::Painting painting(vertices, faces, {3, 3});
  CHECK(painting.pieces().size() == 2 && kousa::corners(painting.pieces()[0])[0].screen[2] == 1);
}

int main() {
  test_points();
  test_indices();
  test_transforms();
  test_affine_transforms();
  test_whole_calls();
}
