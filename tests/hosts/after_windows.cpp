// The headers, after the macros of windows.h. Other systems get stand-ins for those that are common words.
#ifdef _WIN32
#include <windows.h>
#else
#define near
#define far
#define IN
#define OUT
#define OPAQUE 2
#endif

// GCC's library removes min and max, and can't be compiled with them. MSVC's leaves them defined.
#if __has_include(<bits/stdc++.h>)
#include <bits/stdc++.h>
#undef min
#undef max
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define small char
#endif

#include <kousa/drop_in.hpp>
#include <kousa/kousa.hpp>

#include "check.h"

int main() {
  const kousa::Mesh corner({0, 0, 0, 1, 0, 0, 0, 1, 0});
  CHECK(corner.intersect_all(kousa::Ray({0.25, 0.25, 2}, {0, 0, -1})).at(0).t == 2);
}
