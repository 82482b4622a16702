#include "report/pictures.hpp"

#include <png.h>
#include <turbojpeg.h>

#include <memory>

namespace changedet::report {

Bytes encode_png(const Image& image) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = image.width;
  png.height = image.height;
  png.format = image.format == PixelFormat::grey8 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
  png.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  Bytes bytes(size);
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, image.bytes.data(), 0, nullptr) ==
      0) {
    throw Error(ErrorCode::invalid_argument, std::string("cannot encode a PNG: ") + png.message);
  }
  return {bytes.data(), bytes.data() + size};
}

Bytes encode_jpeg(const Image& image, int quality) {
  const bool grey = image.format == PixelFormat::grey8;
  const int sampling = grey ? TJSAMP_GRAY : TJSAMP_420;
  const std::unique_ptr<void, int (*)(tjhandle)> codec(tjInitCompress(), tjDestroy);
  unsigned long size = tjBufSize(image.width, image.height, sampling);
  Bytes bytes(size);
  unsigned char* output = bytes.data();
  if (tjCompress2(codec.get(), image.bytes.data(), image.width, 0, image.height,
                  grey ? TJPF_GRAY : TJPF_RGB, &output, &size, sampling, quality,
                  TJFLAG_NOREALLOC) != 0) {
    throw Error(ErrorCode::invalid_argument,
                std::string("cannot encode a JPEG: ") + tjGetErrorStr2(codec.get()));
  }
  return {bytes.data(), bytes.data() + size};
}

}  // namespace changedet::report
