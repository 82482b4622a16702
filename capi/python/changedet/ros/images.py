"""The pixels of an Image or a CompressedImage."""

import io
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import Error, Status
from ..frames import ChannelOrder
from .messages import Unusable, view

Pixels = NDArray[Any]

# An encoding's channels, bytes in a sample, and channel order.
_PLAIN: dict[str, tuple[int, int, ChannelOrder]] = {
    "mono8": (1, 1, "rgb"),
    "8uc1": (1, 1, "rgb"),
    "mono16": (1, 2, "rgb"),
    "16uc1": (1, 2, "rgb"),
    "rgb8": (3, 1, "rgb"),
    "bgr8": (3, 1, "bgr"),
    "8uc3": (3, 1, "bgr"),
    "rgba8": (4, 1, "rgb"),
    "bgra8": (4, 1, "bgr"),
    "rgb16": (3, 2, "rgb"),
    "bgr16": (3, 2, "bgr"),
    "rgba16": (4, 2, "rgb"),
    "bgra16": (4, 2, "bgr"),
}
_BAYER = re.compile(r"bayer_(?P<pattern>rggb|bggr|gbrg|grbg)(?P<bits>8|16)")
# Which of a pixel's two bytes is its luma. The other is U and V in turn.
_PACKED_YUV = {"uyvy": 1, "yuv422": 1, "yuyv": 0, "yuv422_yuy2": 0}
# The side of the block of pixels that shares one U and V, and where those two lie in their pair.
_PLANAR_YUV = {"nv12": (2, [0, 1]), "nv21": (2, [1, 0]), "nv24": (1, [0, 1])}
# BT.601 with video levels, as cv_bridge assumes.
_RGB_FROM_YUV = np.array([[1.164, 0, 1.596], [1.164, -0.392, -0.813], [1.164, 2.017, 0]], "f4")


def pixels_of(image: Any) -> tuple[Pixels, ChannelOrder]:
    """Rows, columns and channels, and the order of those. RGB and grey Images are not copied."""
    if hasattr(image, "format"):
        return _decompressed(image)
    encoding = image.encoding.lower()
    if encoding in _PLAIN:
        channels, size, order = _PLAIN[encoding]
        return samples_of(image, channels, size), order
    if bayer := _BAYER.fullmatch(encoding):
        return _demosaiced(samples_of(image, 1, int(bayer["bits"]) // 8), bayer["pattern"]), "rgb"
    if encoding in _PACKED_YUV:
        return _from_packed_yuv(image, _PACKED_YUV[encoding]), "rgb"
    if encoding in _PLANAR_YUV:
        return _from_planar_yuv(image, *_PLANAR_YUV[encoding]), "rgb"
    known = ", ".join([*_PLAIN, "bayer_*", *_PACKED_YUV, *_PLANAR_YUV])
    raise Error(f"images are in '{image.encoding}', not one of {known}", Status.BAD_INPUT)


def samples_of(image: Any, channels: int, size: int, kind: str = "u") -> Pixels:
    sample = f"{'>' if image.is_bigendian else '<'}{kind}{size}"
    strides = (max(image.step, image.width * channels * size), channels * size, size)
    return view(image.data, sample, (image.height, image.width, channels), strides)


def _demosaiced(mosaic: Pixels, pattern: str) -> Pixels:
    """Bilinear: a colour that a pixel lacks is the mean of its neighbours that have it."""
    if min(mosaic.shape[:2]) < 2:
        raise Unusable("the image is empty")
    padded = np.pad(mosaic[..., 0], 1, "reflect")  # Reflection keeps the pattern.
    planes = np.zeros((3, *padded.shape), f"u{2 * mosaic.itemsize}")
    for index, colour in enumerate(pattern):
        sites = np.s_[1 - index // 2 :: 2, 1 - index % 2 :: 2]
        planes["rgb".index(colour)][sites] = padded[sites]
    across = planes[..., :-2] + 2 * planes[..., 1:-1] + planes[..., 2:]
    sums = across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]
    green = planes[1]  # It has twice the sites, so its four nearest neighbours suffice.
    sums[1] = across[1, 1:-1] + 2 * green[1:-1, 1:-1] + green[:-2, 1:-1] + green[2:, 1:-1]
    return np.dstack(list(sums // 4)).astype(mosaic.dtype.newbyteorder("="))


def _from_packed_yuv(image: Any, luma: int) -> Pixels:
    if image.width % 2:
        raise Error(f"an image in '{image.encoding}' has an odd width", Status.BAD_INPUT)
    pairs = samples_of(image, 2, 1)
    chroma = pairs[..., 1 - luma].reshape(image.height, image.width // 2, 2)
    return _from_yuv(pairs[..., luma], chroma.repeat(2, axis=1))


def _from_planar_yuv(image: Any, block: int, u_and_v: list[int]) -> Pixels:
    height, width = image.height, image.width
    blocks = (height + block - 1) // block, (width + block - 1) // block
    # Drivers disagree on whether `step` counts the second plane, so it serves only for padded rows.
    dense = len(image.data) == height * width + 2 * blocks[0] * blocks[1]
    step = width if dense else max(image.step, width)
    luma = view(image.data, "u1", (height, width), (step, 1))
    chroma_step = max(2 * step // block, 2 * blocks[1])
    chroma = view(image.data, "u1", (*blocks, 2), (chroma_step, 2, 1), height * step)
    chroma = chroma[..., u_and_v].repeat(block, axis=0).repeat(block, axis=1)
    return _from_yuv(luma, chroma[:height, :width])


def _from_yuv(luma: Pixels, chroma: Pixels) -> Pixels:
    yuv = np.dstack([luma, chroma]) - np.array([16, 128, 128], np.float32)
    return np.asarray(np.clip(yuv @ _RGB_FROM_YUV.T + 0.5, 0, 255), np.uint8)


def decoded(data: Any, form: str) -> Pixels:
    """A JPEG, PNG or TIFF file's pixels, as grey or RGB."""
    from PIL import Image  # Only cameras that compress need it.

    try:
        picture = Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "TIFF"))
        # Older releases of Pillow widen 16-bit grey to the mode "I".
        grey = {"L": np.uint8, "I": np.uint16, "I;16": np.uint16}.get(picture.mode)
        return np.asarray(picture, grey)[..., None] if grey else np.asarray(picture.convert("RGB"))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise Unusable(f"the '{form}' image is no sound JPEG, PNG or TIFF") from error


def _decompressed(image: Any) -> tuple[Pixels, ChannelOrder]:
    """image_transport gives the format as "rgb8; jpeg compressed bgr8"; others as "jpeg"."""
    form = image.format.lower()
    if "compresseddepth" in form:
        raise Error(f"images in '{image.format}' hold depths, not pictures", Status.BAD_INPUT)
    pixels = decoded(image.data, image.format)
    if pixels.shape[2] == 1 and (bayer := _BAYER.match(form)):
        return _demosaiced(pixels, bayer["pattern"]), "rgb"
    # The encoder takes its input for BGR, so red and blue are swapped in a file made from RGB.
    return pixels, "bgr" if "compressed rgb" in form else "rgb"
