"""Writes valid inputs for the cloud and text fuzzers to start from: seeds.py TARGET FOLDER."""

import struct
import sys
from pathlib import Path

POINTS = struct.pack("<8f", 1, 2, 3, 0.5, -4, 5.5, 6, 0.25)
PCD = (
    b"# .PCD v0.7\nVERSION 0.7\nFIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nCOUNT 1 1 1 1\n"
    b"WIDTH 2\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 2\nDATA "
)
PLY = (
    b"ply\nformat %s 1.0\ncomment c\nelement camera 1\nproperty uchar id\nelement vertex 2\n"
    b"property double x\nproperty short y\nproperty float z\nproperty uchar red\n"
    b"property ushort green\nproperty float blue\nproperty int intensity\n"
    b"element face 0\nproperty list uchar int vertex_indices\nend_header\n"
)
LAS = (
    b"LASF".ljust(24, b"\0")
    + b"\1\2".ljust(70, b"\0")
    + struct.pack("<HIIBHI20x12d", 227, 297, 1, 3, 34, 2, *[0.01] * 12)
    + struct.pack("<18xHH32x8H", 34735, 16, 1, 1, 0, 1, 3076, 0, 1, 9001)
    + 3 * POINTS
)
KEYFRAMES = (
    b"FIELDS x y z roll pitch yaw time\nSIZE 4 4 4 4 4 4 8\nTYPE F F F F F F F\nPOINTS 1\n"
    b"DATA ascii\n1 2 3 0.1 0.2 0.3 9\n"
)
SQUARE = b"1 0 0 5\n0 1 0 6\n0 0 1 7\n0 0 0 1\n"
MATRIX = b"0 -1 0 5 1 0 0 6.5 0 0 1 7e0"

THING = b'{"kind": "appeared", "sensor": "lidar", "points": 9, "min": [0, 0, 0], "max": [1, 2, 3]}'

# Each is the parser's number in its target, and the file.
SEEDS = {
    "clouds": [
        (0, PCD + b"ascii\n1 2 3 255\n500000.25 nan 6 0\n"),
        (0, PCD + b"binary\n" + POINTS),
        (0, PCD + b"binary_compressed\n" + struct.pack("<IIB", 33, 32, 31) + POINTS),
        (1, PLY % b"ascii" + b"7\n1 2 3 4 5 0.5 7\n1,2,3,4,5,1,7\n"),
        (1, PLY % b"binary_little_endian" + 2 * POINTS),
        (1, PLY % b"binary_big_endian" + 2 * POINTS),
        (2, POINTS),
        (2, struct.pack("<5f", 1.5, 2, 3, 4, 5)),
        (3, POINTS),
        (1, (PLY % b"ascii").replace(b"int intensity", b"list uint uchar _") + b"7\n"),
        (4, LAS),
        (5, b"//X,Y,Z,R,G,B\n1,2,3,4,5,6\n"),
        (5, b"1\n1 2 3 -9 4 5 6\n1\n1.5 2 3 -9 4 5 6\n"),
    ],
    "text": [
        (0, b"\xef\xbb\xbfposes\r\n" + MATRIX + b"\r\n" + MATRIX),
        (0, b"id,stamp [s],x,y,z,q_x,q_y,q_z,q_w\n0,1,0,0,0,0,0,0,1\n"),
        (0, MATRIX + b" 0 0 0 1\n"),
        (0, b"1;0;0;1,5\n0;1;0;0\n0;0;1;0\n0;0;0;1\n"),
        (0, b"# t x y z qw qx qy qz\n1 0 0 0 1 0 0 0\n1.1 1 0 0 0.6 0 0 0.8\n9 5 0 0 0 1 0 0\n"),
        (1, b"time\n0.1\n1326652795280148\n"),
        (2, b"P2: 700 0 600 45 0 700 170 0.2 0 0 1 0.003\nTr: " + MATRIX),
        (3, b'{"objects": [%s], "movers": [[1, 2, 3]]}' % THING),
        (4, b'{"changes": [%s]}' % THING),
        (5, b"x,y,probability,score\n1,2,0.5,3\n"),
        (6, b"VERTEX_SE3:QUAT 0 1 2 3 0 0 0 1\nVERTEX_SE2 1 2 3 0.5\nFIX 0\n"),
        (7, b"1 2 3 1 0 0 0\n"),
        (8, KEYFRAMES),
        (9, b"1,nan,0,0,0,0,0\n2,1,2,3,0.1,0.2,0.3\n"),
        (10, b"stamp 1 2\nestimate\n" + SQUARE),
        (11, b"T_world_origin: \n" + SQUARE + b"stamp: 1.5\n"),
    ],
}

if __name__ == "__main__":
    for index, (parser, content) in enumerate(SEEDS.get(sys.argv[1], [])):
        Path(sys.argv[2], f"seed{index}").write_bytes(bytes([parser]) + content)
