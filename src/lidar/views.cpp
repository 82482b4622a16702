#include "lidar/views.hpp"

#include <algorithm>
#include <numeric>

namespace changedet::lidar {
namespace {

constexpr std::size_t kCachedViews = 56;
constexpr std::size_t kCachedStationLists = 4096;
constexpr int kPanelSide = 12;

}  // namespace

std::vector<Station>& ViewLibrary::stations_in(const TileKey& tile) {
  auto found = stations_.find(tile);
  if (found == stations_.end()) found = stations_.emplace(tile, read_stations(store_, tile)).first;
  return found->second;
}

std::vector<ViewLibrary::Found> ViewLibrary::find_stations(const Vec3d& world, float radius_m) {
  const Lattice lattice = Lattice::near(voxel_size_m_, world);
  const KeyBox reach = keys_around(lattice.anchor(), lattice.voxels_in(radius_m));
  const TileKey low = tile_of(reach.min), high = tile_of(reach.max);
  std::vector<Found> found;
  for (int x = low.x; x <= high.x; ++x) {
    for (int y = low.y; y <= high.y; ++y) {
      const std::vector<Station>& stations = stations_in({x, y, 0});
      for (std::size_t i = 0; i < stations.size(); ++i) {
        const double distance = norm(stations[i].pose.translation - world);
        if (distance <= radius_m) found.push_back({stations[i], {x, y, 0}, i, distance});
      }
    }
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const Found& a, const Found& b) { return a.distance_m < b.distance_m; });
  return found;
}

bool ViewLibrary::covers(const Station& station) {
  const std::vector<Found> near =
      find_stations(station.pose.translation, static_cast<float>(station.spacing_m));
  return std::any_of(near.begin(), near.end(),
                     [&](const Found& found) { return found.station.covers(station); });
}

std::vector<PlacedView> ViewLibrary::nearest(const Lattice& lattice, float radius_m,
                                             std::size_t count, Workers& workers) {
  std::vector<Found> stations = find_stations(lattice.to_world(Vec3f{}), radius_m);
  stations.resize(std::min(stations.size(), count));
  std::vector<Cached*> slots;
  slots.reserve(stations.size());
  for (const Found& station : stations) {
    slots.push_back(&cache_[station.tile + Vec3i{0, 0, static_cast<int>(station.number)}]);
    slots.back()->last_use = ++uses_;
  }
  std::vector<PlacedView> views(stations.size());
  workers.for_each(stations.size(), 1, [&](std::size_t i) {
    if (!slots[i]->view) {
      const Bytes bytes = read_blob(store_, view_blob(stations[i].tile, stations[i].number));
      slots[i]->view = std::make_shared<RangeView>(decode_view(bytes));
    }
    const Posef pose = lattice.to_local(stations[i].station.pose);
    views[i] = {pose.inverse(), pose.translation, slots[i]->view};
  });
  trim();
  return views;
}

void ViewLibrary::trim() {
  while (cache_.size() > kCachedViews) {
    cache_.erase(std::min_element(cache_.begin(), cache_.end(), [](const auto& a, const auto& b) {
      return a.second.last_use < b.second.last_use;
    }));
  }
  if (stations_.size() > kCachedStationLists) stations_.clear();
}

void ViewLibrary::add(BlobStore& store, const Station& station, ByteView encoded_view) {
  const TileKey tile = tile_of(Lattice::near(voxel_size_m_, station.pose.translation).anchor());
  std::vector<Station>& stations = stations_in(tile);
  store.put(view_blob(tile, stations.size()), encoded_view);
  stations.push_back(station);
  store.put(stations_blob(tile), encode(stations));
}

ViewPanel::ViewPanel(std::vector<PlacedView> views, float radius_m)
    : views_(std::move(views)), radius_m_(radius_m) {
  const auto centre = [&](int cell) {
    return ((static_cast<float>(cell) + 0.5F) * 2 / kPanelSide - 1) * radius_m_;
  };
  for (int y = 0; y < kPanelSide; ++y) {
    for (int x = 0; x < kPanelSide; ++x) chosen_.push_back(choose_for({centre(x), centre(y), 0}));
  }
}

// Near views sample a place densely. Those from where the robot is now share its line of sight.
std::vector<std::uint8_t> ViewPanel::choose_for(const Vec3f& centre) const {
  std::vector<std::uint8_t> by_distance(views_.size());
  std::iota(by_distance.begin(), by_distance.end(), 0);
  std::stable_sort(by_distance.begin(), by_distance.end(), [&](std::uint8_t a, std::uint8_t b) {
    return squared_norm(views_[a].origin - centre) < squared_norm(views_[b].origin - centre);
  });
  std::vector<std::uint8_t> chosen;
  for (std::size_t rank = 0; rank < by_distance.size(); ++rank) {
    const bool near_place = rank < 4 || rank == 5 || rank == 7 || rank == 10;
    if (near_place || by_distance[rank] < 2) chosen.push_back(by_distance[rank]);
  }
  return chosen;
}

Sightings ViewPanel::look_at(const Vec3f& local) const {
  const auto cell = [&](float metres) {
    return std::clamp(static_cast<int>((metres / radius_m_ + 1) * kPanelSide / 2), 0,
                      kPanelSide - 1);
  };
  Sightings sightings;
  for (const std::uint8_t i : chosen_[cell(local.y) * kPanelSide + cell(local.x)])
    sightings.add(views_[i].look_at(local));
  return sightings;
}

}  // namespace changedet::lidar
