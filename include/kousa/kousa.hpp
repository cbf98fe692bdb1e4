// Kousa for C++17: a thin layer over kousa.h, whose comments state what each call promises.
// Whatever checks its input throws kousa::Error. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_HPP
#define KOUSA_HPP

#include "cpp/paint.hpp"
#include "cpp/planar.hpp"
#include "cpp/rays.hpp"

#endif
