"""FCPW's closest points for fcpw.rs, which writes requests to this program's input.

FCPW comes only as a Python module. The input is three arrays, each a 64-bit count and then rows of
three numbers: vertices, triangles and points. After that, each byte asks for one run. The reply to
`r` is one byte, and the reply to `d` is the last run's distances, as doubles.
"""

import os
import sys

import fcpw
import numpy as np


def read_rows(kind: type) -> np.ndarray:
    count = int.from_bytes(sys.stdin.buffer.read(8), sys.byteorder)
    return np.frombuffer(sys.stdin.buffer.read(12 * count), kind).reshape(count, 3).copy("F")


def main() -> None:
    # A batch starts a thread for each core, so hold them all to one.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    scene = fcpw.scene_3D()
    scene.set_object_count(1)
    scene.set_object_vertices(read_rows(np.float32), 0)
    scene.set_object_triangles(read_rows(np.int32), 0)
    scene.build(fcpw.aggregate_type.bvh_surface_area, vectorize=True)
    points = read_rows(np.float32)
    radii = np.full(len(points), np.inf, np.float32)
    found = fcpw.interaction_3D_list()
    while request := sys.stdin.buffer.read(1):
        if request == b"r":
            scene.find_closest_points(points, radii, found)
            sys.stdout.buffer.write(b"r")
        else:
            sys.stdout.buffer.write(np.array([each.d for each in found], np.float64).tobytes())
        sys.stdout.buffer.flush()


main()
