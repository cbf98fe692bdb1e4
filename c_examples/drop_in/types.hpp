// An old host's own types. They stay as they are.
#pragma once

typedef double real;

struct vector3 {
  real x, y, z;
};

inline vector3 operator+(vector3 a, vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline vector3 operator-(vector3 a, vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline vector3 operator*(vector3 a, real k) { return {a.x * k, a.y * k, a.z * k}; }
inline real dot(vector3 a, vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline vector3 cross(vector3 a, vector3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

typedef vector3 vertices[4];      // three corners, or v0, the normal and two binormals
typedef vector3 ray[2];           // origin, direction
typedef vector3 intersection[2];  // the normal, then (t, u, v)
