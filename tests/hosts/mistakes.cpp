// Each line must fail to compile, with a message of ours that holds the words after its `//`.
#include <array>
#include <kousa/kousa.hpp>

using kousa::Mesh;
using std::array;
using std::vector;

// As much of Eigen's interface as the header looks at.
template <class T, int Rows, int Columns> struct Matrix {
  enum { RowsAtCompileTime = Rows, ColsAtCompileTime = Columns, IsRowMajor = 0 };
  long rows() const;
  long cols() const;
  T operator()(long row, long column) const;
};
struct Tensor : vector<float> {
  const size_t *shape() const;
};
struct Flat {
  float operator[](int axis) const;
  float x, y;
};

const vector<float> numbers;
const kousa::Triangles doubles(vector<double>(9), {0, 1, 2});               // would be rounded
const Mesh bytes(numbers, vector<uint8_t>(6));                              // 32-bit integers
const Mesh flat(vector<array<float, 2>>(3), {0, 1, 2});                     // too few coordinates
const kousa::Ray from_flat(Flat{}, {0, 0, 1});                              // too few coordinates
const Mesh quads(numbers, vector<array<int, 4>>(3));                        // must be one triangle
const Mesh edges(numbers, vector<array<int, 2>>(3));                        // must be one triangle
const Mesh nines(vector<array<float, 9>>(3));                               // a triangle or a vertex
const Mesh wide(Matrix<float, -1, 4>{});                                    // wrong width
const Mesh quad_matrix(numbers, Matrix<int, -1, 4>{});                      // wrong width
const Mesh square(Matrix<float, 3, 3>{});                                   // by rows or by columns
const Mesh tensor(Tensor{});                                                // layout of this array
const kousa::Indices pointers(vector<const int *>(3));                      // inside the range's own
const kousa::Indices lists(vector<vector<int>>(3));                         // inside the range's own
const kousa::Points narrow(Matrix<double, -1, 3>{});                        // wrong width
const kousa::Matrix4<float> rounded(array<long double, 16>{});              // would be rounded
const kousa::Matrix4<double> nested(array<array<double, 4>, 4>{});          // rows from columns
const kousa::Matrix4<float> twelve(array<float, 12>{});                     // kousa::row_major
const kousa::Matrix4<float> tall(Matrix<float, 4, 3>{});                    // in its last column
const kousa::Matrix4<float> rotation(Matrix<float, 3, 3>{});                // 3 by 4 or 4 by 4
const auto short_rows = kousa::row_major(array<array<float, 3>, 4>{});      // and 4 columns
const auto few_columns = kousa::column_major(array<array<float, 4>, 3>{});  // and 4 columns

vector<bool> bits;
vector<int> words;
const size_t to_scene = kousa::Scene().intersect_many(vector<kousa::Ray>(), {});  // vector<kousa::SceneRay>
const size_t to_mesh = Mesh().intersect_many(vector<kousa::SceneRay>(), {});      // range of kousa::Ray
const size_t to_bits = Mesh().occluded_many(vector<kousa::Ray>(), bits);          // vector<uint8_t>
const size_t to_words = Mesh().occluded_many(vector<kousa::Ray>(), words);        // bools or bytes
