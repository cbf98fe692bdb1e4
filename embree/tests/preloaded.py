"""Trimesh and embreex, as PyPI has them, with kousa-embree preloaded."""

import ctypes

import numpy as np
import trimesh
from embreex import mesh_construction, rtcore_scene
from trimesh.ray import ray_pyembree, ray_triangle

# Embree itself would answer 1 for RTC_DEVICE_PROPERTY_CURVE_GEOMETRY_SUPPORTED.
process = ctypes.CDLL(None)
process.rtcNewDevice.restype = ctypes.c_void_p
assert process.rtcGetDeviceProperty(ctypes.c_void_p(process.rtcNewDevice(None)), 99) == 0

random = np.random.default_rng(1)
ring = trimesh.creation.torus(major_radius=2, minor_radius=0.7)
fast, slow = ray_pyembree.RayMeshIntersector(ring), ray_triangle.RayMeshIntersector(ring)
origins = random.uniform(-4, 4, (1000, 3))
directions = random.uniform(-2, 2, (1000, 3)) - origins

first = fast.intersects_first(origins, directions)
assert (first >= 0).sum() > 300
assert (first == slow.intersects_first(origins, directions)).all()
assert (fast.intersects_any(origins, directions) == (first >= 0)).all()
every = [set(zip(*each.intersects_id(origins, directions, multiple_hits=True))) for each in (fast, slow)]
assert every[0] == every[1]
depth = 0.7 - np.hypot(np.hypot(origins[:, 0], origins[:, 1]) - 2, origins[:, 2])
is_clear = abs(depth) > 0.03
assert (fast.contains_points(origins) == (depth > 0))[is_clear].all()

# From inside a closed surface, at each of its vertices. Embree loses some of these rays.
ball = trimesh.creation.icosphere(subdivisions=5)
scene = rtcore_scene.EmbreeScene()
mesh_construction.TriangleMesh(scene, ball.triangles.astype(np.float32))
targets = ball.vertices.astype(np.float32)
found = scene.run(np.zeros_like(targets), targets, output=1)
assert (found["primID"] >= 0).all() and np.allclose(found["tfar"], 1)
print(f"trimesh {trimesh.__version__} and embreex passed, and lost none of {len(targets)} rays at vertices")
