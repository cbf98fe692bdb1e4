// How Kousa's C++ headers read and write your own vector class. C++11, with no standard header.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_VECTOR_TRAITS_HPP
#define KOUSA_VECTOR_TRAITS_HPP

namespace kousa {
namespace detail {

// Of several overloads that compile, the one with the highest rank is chosen.
template <int Level> struct Rank : Rank<Level - 1> {};
template <> struct Rank<0> {};

template <class Type> Type &lvalue();

// Converts without a warning to whatever type a host's operator[] takes.
typedef unsigned char Index;

// These drop the reference and the const, and exist only for the two types that a component may have.
float component_type(float);
double component_type(double);

template <class Vec>
auto component(const Vec &v, Index i, Rank<3>) -> decltype(void(component_type(v[i])), v[i]) {
  return v[i];
}
template <class Vec>
auto component(const Vec &v, Index i, Rank<2>) -> decltype(void(component_type(v.z)), (v.x)) {
  return i == 0 ? v.x : i == 1 ? v.y : v.z;
}
template <class Vec>
auto component(const Vec &v, Index i, Rank<1>) -> decltype(void(component_type(v.z())), v.x()) {
  return i == 0 ? v.x() : i == 1 ? v.y() : v.z();
}
// Old classes often lack the const overload. Nothing is written.
template <class Vec>
auto component(const Vec &v, Index i, Rank<0>) -> decltype(component_type(lvalue<Vec>()[i])) {
  return const_cast<Vec &>(v)[i];
}

template <class Vec, class Scalar>
auto assign(Vec &v, Scalar a, Scalar b, Scalar c, Rank<3>) -> decltype(void(v[0] = a)) {
  v[0] = a;
  v[1] = b;
  v[2] = c;
}
template <class Vec, class Scalar>
auto assign(Vec &v, Scalar a, Scalar b, Scalar c, Rank<2>) -> decltype(void(v.x = a)) {
  v.x = a;
  v.y = b;
  v.z = c;
}
template <class Vec, class Scalar>
auto assign(Vec &v, Scalar a, Scalar b, Scalar c, Rank<1>) -> decltype(void(v.x() = a)) {
  v.x() = a;
  v.y() = b;
  v.z() = c;
}
template <class Vec, class Scalar> void assign(Vec &v, Scalar a, Scalar b, Scalar c, Rank<0>) {
  v = Vec{a, b, c};
}

}  // namespace detail

// Serves any class or array that offers v[i], v.x or v.x(), in float or double. If those are
// read-only, it writes with Vec{x, y, z}. For any other class, specialise it:
//
//   namespace kousa {
//   template <> struct vector_traits<Point> {
//     static double get(const Point &p, int axis) { return p.at(axis); }
//     static void set(Point &p, double x, double y, double z) { p.move_to(x, y, z); }
//   };
//   }
template <class Vec> struct vector_traits {
  typedef void not_specialised;
  template <class Same = Vec>
  static auto get(const Same &v, int axis)
      -> decltype(detail::component(v, detail::Index(axis), detail::Rank<3>())) {
    return detail::component(v, detail::Index(axis), detail::Rank<3>());
  }
  static void set(Vec &v, double x, double y, double z) {
    typedef decltype(detail::component_type(get(v, 0))) Scalar;
    detail::assign(v, static_cast<Scalar>(x), static_cast<Scalar>(y), static_cast<Scalar>(z),
                   detail::Rank<3>());
  }
};

namespace detail {

template <class Vec> auto get(const Vec &v, int axis) -> decltype(vector_traits<Vec>::get(v, axis)) {
  return vector_traits<Vec>::get(v, axis);
}

}  // namespace detail
}  // namespace kousa

#endif
