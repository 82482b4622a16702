#include "report/photos/change_photos.hpp"

#include <algorithm>

#include "output/files.hpp"
#include "report/views/preview.hpp"

namespace changedet::report {
namespace {

/// Of a few of the pixels, the share that are neither black nor blown out.
double exposed_share(const ImageView& image, const Box& pixels) {
  constexpr int kSide = 8, kDarkest = 16, kBrightest = 245;
  if (bytes_per_sample(image.format) > 1) return 1;  // Its range is stretched to fit.
  int exposed = 0;
  for (int row = 0; row < kSide; ++row) {
    const auto y = static_cast<int>(pixels.min.y + pixels.size().y * (row + 0.5) / kSide);
    for (int column = 0; column < kSide; ++column) {
      const auto x = static_cast<int>(pixels.min.x + pixels.size().x * (column + 0.5) / kSide);
      const std::uint8_t* pixel = image.row(y) + x * bytes_per_pixel(image.format);
      const int level = *std::max_element(pixel, pixel + std::min(channel_count(image.format), 3));
      exposed += static_cast<int>(level >= kDarkest && level <= kBrightest);
    }
  }
  return static_cast<double>(exposed) / (kSide * kSide);
}

/// Its size in pixels, less what is cut off, hidden or badly exposed.
double merit_of(const Silhouette& silhouette, double clear_share, const ImageView& image) {
  return area_of(silhouette.pixels) * square(silhouette.framed_share * clear_share) *
         (0.1 + exposed_share(image, silhouette.pixels));
}

struct CropSpan {
  int start, length;
};

/// Along one axis: the change, with enough of its surroundings to tell where it is.
CropSpan crop_around(double centre, double length, int limit) {
  const int kept = static_cast<int>(std::min<double>(length, limit));
  return {std::clamp(static_cast<int>(centre) - kept / 2, 0, limit - kept), kept};
}

Bytes outlined_crop(const ImageView& image, const Silhouette& silhouette) {
  constexpr double kLeastHeight = 240, kAspect = 4.0 / 3;
  const Vec3d centre = silhouette.pixels.centre(), size = silhouette.pixels.size();
  const double height = std::max({kLeastHeight, 2 * size.y, 2 * size.x / kAspect});
  const CropSpan x = crop_around(centre.x, height * kAspect, image.width),
                 y = crop_around(centre.y, height, image.height);
  const auto is_inside = [&](int column, int row) {
    const Vec3d pixel{x.start + column + 0.5, y.start + row + 0.5, 0};
    return silhouette.pixels.contains(pixel) && silhouette.outline.contains(pixel);
  };
  Image mask{x.length, y.length, PixelFormat::grey8, {}};
  for (int row = 0; row < y.length; ++row) {
    for (int column = 0; column < x.length; ++column)
      mask.bytes.push_back(static_cast<std::uint8_t>(is_inside(column, row)));
  }
  return preview({image.row(y.start) + x.start * bytes_per_pixel(image.format), x.length, y.length,
                  image.stride, image.format},
                 mask);
}

}  // namespace

void ChangePhotos::offer(const Change& change, const CameraView& view, const ImageView& image) {
  constexpr double kLeastClearShare = 0.2;
  constexpr double kBetter = 1.4;  // So that an approach costs a few JPEGs, and not one a scan.
  const std::optional<Silhouette> silhouette = view.silhouette_of(change);
  const double clear_share = silhouette ? view.clear_share_of(*silhouette) : 0;
  if (!silhouette || clear_share < kLeastClearShare) return;
  const double merit = merit_of(*silhouette, clear_share, image);
  double& best = merits_[change.id];
  if (merit <= kBetter * best) return;
  output::write_file(file_of(change.id), outlined_crop(image, *silhouette));
  best = merit;
}

void ChangePhotos::move(std::uint64_t id, const std::filesystem::path& target) const {
  std::filesystem::create_directories(target.parent_path());
  std::filesystem::rename(file_of(id), target);
}

std::filesystem::path ChangePhotos::file_of(std::uint64_t id) const {
  return folder_ / (output::text_of(id) + ".jpg");
}

}  // namespace changedet::report
