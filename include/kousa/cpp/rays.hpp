// Part of kousa.hpp: rays against packets, meshes, scenes and boxes.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_RAYS_HPP
#define KOUSA_CPP_RAYS_HPP

#include "bvh.hpp"
#include "mesh.hpp"
#include "packets.hpp"
#include "scene.hpp"

#endif
