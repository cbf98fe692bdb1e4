// How Kousa's C++ headers read and write your own vector class. C++11, with no standard header.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_VECTOR_TRAITS_HPP
#define KOUSA_VECTOR_TRAITS_HPP

namespace kousa {
namespace detail {

// Of several overloads that compile, the one with the highest rank is chosen.
template <int N> struct Rank : Rank<N - 1> {};
template <> struct Rank<0> {};

template <class T> T &lvalue();

// Converts without a warning to whatever type a host's operator[] takes.
typedef unsigned char Index;

// These drop the reference and the const, and exist only for the two types that a component may have.
float component_type(float);
double component_type(double);

template <class V>
auto component(const V &v, Index i, Rank<3>) -> decltype(void(component_type(v[i])), v[i]) {
  return v[i];
}
template <class V>
auto component(const V &v, Index i, Rank<2>) -> decltype(void(component_type(v.z)), (v.x)) {
  return i == 0 ? v.x : i == 1 ? v.y : v.z;
}
template <class V>
auto component(const V &v, Index i, Rank<1>) -> decltype(void(component_type(v.z())), v.x()) {
  return i == 0 ? v.x() : i == 1 ? v.y() : v.z();
}
// Old classes often lack the const overload. Nothing is written.
template <class V> auto component(const V &v, Index i, Rank<0>) -> decltype(component_type(lvalue<V>()[i])) {
  return const_cast<V &>(v)[i];
}

template <class V, class S> auto assign(V &v, S a, S b, S c, Rank<3>) -> decltype(void(v[0] = a)) {
  v[0] = a;
  v[1] = b;
  v[2] = c;
}
template <class V, class S> auto assign(V &v, S a, S b, S c, Rank<2>) -> decltype(void(v.x = a)) {
  v.x = a;
  v.y = b;
  v.z = c;
}
template <class V, class S> auto assign(V &v, S a, S b, S c, Rank<1>) -> decltype(void(v.x() = a)) {
  v.x() = a;
  v.y() = b;
  v.z() = c;
}
template <class V, class S> void assign(V &v, S a, S b, S c, Rank<0>) { v = V{a, b, c}; }

}  // namespace detail

// Serves any class or array that offers v[i], v.x or v.x(), in float or double. If those are
// read-only, it writes with V{x, y, z}. For any other class, specialise it:
//
//   namespace kousa {
//   template <> struct vector_traits<Point> {
//     static double get(const Point &p, int axis) { return p.at(axis); }
//     static void set(Point &p, double x, double y, double z) { p.move_to(x, y, z); }
//   };
//   }
template <class V> struct vector_traits {
  template <class W = V>
  static auto get(const W &v, int axis)
      -> decltype(detail::component(v, detail::Index(axis), detail::Rank<3>())) {
    return detail::component(v, detail::Index(axis), detail::Rank<3>());
  }
  static void set(V &v, double x, double y, double z) {
    typedef decltype(detail::component_type(get(v, 0))) S;
    detail::assign(v, static_cast<S>(x), static_cast<S>(y), static_cast<S>(z), detail::Rank<3>());
  }
};

namespace detail {

template <class V> auto get(const V &v, int axis) -> decltype(vector_traits<V>::get(v, axis)) {
  return vector_traits<V>::get(v, axis);
}

// Where a component lies, or null if it is not stored as an S.
template <class S> struct Stored {
  static const S *at(const S &value) { return &value; }
  static const S *at(const S &&) { return nullptr; }
};

}  // namespace detail
}  // namespace kousa

#endif
