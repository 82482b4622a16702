#include "report/photos/shared_camera.hpp"

#include <functional>
#include <string_view>

#include "changedet/core/random.hpp"
#include "output/files.hpp"
#include "report/prism.hpp"

namespace changedet::report {
namespace {

std::uint64_t fingerprint_of(const ImageView& image) {
  const auto row_bytes = static_cast<std::size_t>(image.width) * bytes_per_pixel(image.format);
  std::uint64_t hash = 0;
  for (int y = 0; y < image.height; ++y) {
    const std::string_view row(reinterpret_cast<const char*>(image.row(y)), row_bytes);
    hash = scramble(hash + std::hash<std::string_view>{}(row));
  }
  return hash;
}

/// Intersection over union, or 0 if what the photo shows is in front of the lidar change or behind
/// it. Where a thing has gone, the photo shows what was behind it. A part of a thing that is there
/// counts by its own area, unless the thing is routine: the part may be why it should not be.
double overlap_with(const Change& lidar_change, const CameraView& view, const Box& pixels,
                    double depth_m) {
  constexpr double kMarginM = 0.3;
  const std::optional<Silhouette> seen = view.silhouette_of(lidar_change);
  if (!seen || depth_m < seen->nearest_m - kMarginM) return 0;
  if (lidar_change.kind != ChangeKind::disappeared && depth_m > seen->farthest_m + kMarginM)
    return 0;
  const double shared = area_of(pixels.within(seen->pixels));
  if (lidar_change.kind != ChangeKind::disappeared && !lidar_change.routine &&
      Prism(lidar_change).is_within(kMarginM / 3, view.position_at(pixels.centre(), depth_m)))
    return shared / area_of(pixels);
  return shared / (area_of(pixels) + area_of(seen->pixels) - shared);
}

std::uint64_t lidar_change_at(const Box& pixels, double depth_m, const CameraView& view,
                              const std::vector<Change>& changes) {
  double to_beat = 1.0 / 3;  // So a person is not taken for the car behind them.
  std::uint64_t best = 0;
  for (const Change& change : changes) {
    if (change.sensor != Sensor::lidar) continue;
    const double overlap = overlap_with(change, view, pixels, depth_m);
    if (overlap <= to_beat) continue;
    to_beat = overlap;
    best = change.id;
  }
  return best;
}

}  // namespace

void SharedCamera::add_view(const ImageView& image, const CameraView& view) const {
  output::write_file(file_of(fingerprint_of(image)), view.encode());
}

void SharedCamera::add_photo(const ImageView& image, const PhotoResult& result) {
  constexpr std::size_t kMostSightings = 32;
  const std::uint64_t fingerprint = result.changes.empty() ? 0 : fingerprint_of(image);
  for (const Change& change : result.changes) {
    std::deque<BoxInPhoto>& latest = sightings_[change.id];
    latest.push_back({fingerprint, change.box});
    if (latest.size() > kMostSightings) latest.pop_front();
  }
  for (const Event& event : result.events) {
    if (event.kind == EventKind::ended) sightings_.erase(event.change.id);
  }
}

CameraPlacement SharedCamera::place(std::uint64_t id, const std::vector<Change>& changes) const {
  CameraPlacement placement;
  const auto found = sightings_.find(id);
  if (found == sightings_.end()) return placement;
  std::map<std::uint64_t, double> votes;  // By area, since a larger box has more returns.
  double measured = 0, largest = 0;
  for (const auto& [fingerprint, pixels] : found->second) {
    if (!std::filesystem::exists(file_of(fingerprint))) continue;
    const CameraView view(output::read_file(file_of(fingerprint)));
    const std::optional<double> depth_m = view.depth_in(pixels);
    if (!depth_m) continue;
    measured += area_of(pixels);
    votes[lidar_change_at(pixels, *depth_m, view, changes)] += area_of(pixels);
    if (area_of(pixels) < largest) continue;
    largest = area_of(pixels);
    placement.position = view.position_at(pixels.centre(), *depth_m);
  }
  for (const auto& [lidar_id, area] : votes) {
    if (2 * area >= measured) placement.same_as = lidar_id;
  }
  return placement;
}

std::filesystem::path SharedCamera::file_of(std::uint64_t fingerprint) const {
  return folder_ / output::text_of(fingerprint);
}

}  // namespace changedet::report
