"""The peers that come as Python modules, for python.rs, which writes requests to this program's input.

The argument is `fcpw`, for distances, or `igl`, for winding numbers. The input is three arrays, each a
64-bit count and then rows of three numbers: vertices, triangles and points. After that, each byte is a
request. `r` runs the query, and its reply is one byte. The reply to `v` is the last run's values, as doubles.
"""

import os
import sys

import numpy as np


class Fcpw:
    def __init__(self, vertices: np.ndarray, triangles: np.ndarray, points: np.ndarray) -> None:
        import fcpw

        self.scene = fcpw.scene_3D()
        self.scene.set_object_count(1)
        self.scene.set_object_vertices(vertices.copy("F"), 0)
        self.scene.set_object_triangles(triangles.copy("F"), 0)
        self.scene.build(fcpw.aggregate_type.bvh_surface_area, vectorize=True)
        self.points = points.copy("F")
        self.radii = np.full(len(points), np.inf, np.float32)
        self.found = fcpw.interaction_3D_list()

    def run(self) -> None:
        self.scene.find_closest_points(self.points, self.radii, self.found)

    def values(self) -> np.ndarray:
        return np.array([each.d for each in self.found], np.float64)


class Igl:
    def __init__(self, vertices: np.ndarray, triangles: np.ndarray, points: np.ndarray) -> None:
        import igl

        self.tree = igl.FastWindingNumberBVH()
        self.tree.init(vertices.astype(np.float64), triangles.astype(np.int64))
        self.points = points.astype(np.float64)
        self.found = np.empty(0)

    def run(self) -> None:
        self.found = self.tree.winding_number(self.points)

    def values(self) -> np.ndarray:
        return self.found


def read_rows(kind: type) -> np.ndarray:
    count = int.from_bytes(sys.stdin.buffer.read(8), sys.byteorder)
    return np.frombuffer(sys.stdin.buffer.read(12 * count), kind).reshape(count, 3)


def main() -> None:
    # A batch starts a thread for each core, so hold them all to one.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ["IGL_NUM_THREADS"] = "1"
    kind = {"fcpw": Fcpw, "igl": Igl}[sys.argv[1]]
    peer = kind(read_rows(np.float32), read_rows(np.int32), read_rows(np.float32))
    while request := sys.stdin.buffer.read(1):
        if request == b"r":
            peer.run()
            sys.stdout.buffer.write(b"r")
        else:
            sys.stdout.buffer.write(peer.values().tobytes())
        sys.stdout.buffer.flush()


main()
