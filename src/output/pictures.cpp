#include "output/pictures.hpp"

#include <png.h>
#include <turbojpeg.h>

#include <memory>

namespace changedet::output {

Bytes encode_png(const Image& image, const Palette& palette) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = image.width;
  png.height = image.height;
  const bool grey = image.format == PixelFormat::grey8;
  png.format = grey ? PNG_FORMAT_GRAY : PNG_FORMAT_RGBA;
  if (!palette.empty()) png.format = PNG_FORMAT_RGBA_COLORMAP;
  png.colormap_entries = static_cast<png_uint_32>(palette.size());
  png.flags = grey ? PNG_IMAGE_FLAG_FAST : 0;  // A mask is written for every frame.
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  Bytes bytes(size);
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, image.bytes.data(), 0,
                                palette.data()) == 0) {
    throw Error(ErrorCode::invalid_argument, std::string("cannot encode a PNG: ") + png.message);
  }
  return {bytes.data(), bytes.data() + size};
}

Bytes encode_jpeg(const Image& image, int quality, bool progressive) {
  const std::unique_ptr<void, int (*)(tjhandle)> codec(tjInitCompress(), tjDestroy);
  unsigned long size = tjBufSize(image.width, image.height, TJSAMP_420);
  Bytes bytes(size);
  unsigned char* output = bytes.data();
  const int format = image.format == PixelFormat::bgr8 ? TJPF_BGR : TJPF_RGB;
  const int flags = TJFLAG_NOREALLOC | (progressive ? TJFLAG_PROGRESSIVE : 0);
  if (tjCompress2(codec.get(), image.bytes.data(), image.width, 0, image.height, format, &output,
                  &size, TJSAMP_420, quality, flags) != 0) {
    throw Error(ErrorCode::invalid_argument,
                std::string("cannot encode a JPEG: ") + tjGetErrorStr2(codec.get()));
  }
  return {bytes.data(), bytes.data() + size};
}

}  // namespace changedet::output
