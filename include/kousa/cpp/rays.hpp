// Part of kousa.hpp: rays against packets, meshes and scenes. SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef KOUSA_CPP_RAYS_HPP
#define KOUSA_CPP_RAYS_HPP

#include "mesh.hpp"
#include "packets.hpp"
#include "scene.hpp"

#endif
