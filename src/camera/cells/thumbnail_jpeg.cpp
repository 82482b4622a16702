#include "camera/cells/thumbnail_jpeg.hpp"

#include <turbojpeg.h>

#include <algorithm>
#include <memory>
#include <new>

#include "changedet/vision/cells/thumbnail.hpp"
#include "output/pictures.hpp"

namespace changedet::camera {
namespace {

constexpr std::size_t kVisitBytes = 8000;

bool is_thumbnail_size(int width, int height) {
  return std::min(width, height) >= 64 && width % 8 == 0 && height % 8 == 0 &&
         std::int64_t{width} * height <= 2 * cells::kThumbnailPixels;
}

}  // namespace

Bytes pack_thumbnail(const Image& thumbnail) {
  // Progressive JPEG is the kind for which TurboJPEG optimises the Huffman tables.
  Bytes best;
  for (int low = 1, high = 95; low <= high;) {
    const int quality = (low + high) / 2;
    Bytes jpeg = output::encode_jpeg(thumbnail, quality, true);
    const bool fits = jpeg.size() <= kVisitBytes;
    if (fits || quality == 1) best = std::move(jpeg);
    if (fits) {
      low = quality + 1;
    } else {
      high = quality - 1;
    }
  }
  return best;
}

Bytes pack_thumbnail_quickly(const Image& thumbnail) { return output::encode_jpeg(thumbnail, 40); }

Image unpack_thumbnail(ByteView jpeg) {
  const ByteReader reader(jpeg, "camera thumbnail");
  const std::unique_ptr<void, decltype(&tjDestroy)> codec(tjInitDecompress(), tjDestroy);
  if (!codec) throw std::bad_alloc();
  Image image{0, 0, PixelFormat::bgr8, {}};
  int subsampling = 0, colour_space = 0;
  reader.require(tjDecompressHeader3(codec.get(), jpeg.data(), jpeg.size(), &image.width,
                                     &image.height, &subsampling, &colour_space) == 0 &&
                 is_thumbnail_size(image.width, image.height));
  image.bytes.resize(image.view().stride * image.height);
  reader.require(tjDecompress2(codec.get(), jpeg.data(), jpeg.size(), image.bytes.data(),
                               image.width, 0, image.height, TJPF_BGR,
                               TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS) == 0);
  return image;
}

}  // namespace changedet::camera
