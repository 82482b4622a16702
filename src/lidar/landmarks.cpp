#include "lidar/landmarks.hpp"

#include <algorithm>
#include <cstring>

#include "changedet/core/random.hpp"
#include "changedet/voxel/ground.hpp"

namespace changedet::lidar {
namespace {

constexpr std::size_t kLandmarks = 1200;
constexpr double kPointsConsidered = 7'000;
constexpr double kSpacingM = 0.6;
constexpr float kRaisedM = 0.5F;

struct Ticketed {
  std::uint32_t ticket = UINT32_MAX;
  Vec3f point;
};

/// A lottery ticket that depends on the point alone.
std::uint32_t ticket_of(const Vec3f& point) {
  std::uint32_t bits[3];
  std::memcpy(bits, &point, sizeof bits);
  return static_cast<std::uint32_t>((bits[0] * 0x9e3779b97f4a7c15U + bits[1] * 0xc2b2ae3d27d4eb4fU +
                                     bits[2] * 0x165667b19e3779f9U) >>
                                    32);
}

std::vector<Ticketed> one_for_each_cell(const Sweep& sweep) {
  const double share = std::min(1.0, kPointsConsidered / static_cast<double>(sweep.returns + 1));
  const auto last_ticket = static_cast<std::uint32_t>(share * UINT32_MAX);
  const Lattice lattice(kSpacingM, {});
  VoxelGrid<Ticketed> cells;
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    const std::uint32_t ticket = ticket_of(sweep.points[i]);
    if (ticket >= last_ticket || !sweep.in_range(i)) continue;
    Ticketed& cell = cells.at(lattice.key_of(sweep.points[i]));
    if (ticket < cell.ticket) cell = {ticket, sweep.points[i]};
  }
  std::vector<Ticketed> winners(cells.size());
  // Crowded cells hold the lowest tickets, so draw again to give every cell the same chance.
  for (std::size_t i = 0; i < cells.size(); ++i)
    winners[i] = {static_cast<std::uint32_t>(scramble(cells[i].ticket)), cells[i].point};
  return winners;
}

}  // namespace

Landmarks pick_landmarks(const Sweep& sweep, const Posef& world_from_sensor) {
  std::vector<Ticketed> winners = one_for_each_cell(sweep);
  constexpr int kGroundSide = 40;
  GroundGrid ground;
  ground.reset({-sweep.max_range_m, -sweep.max_range_m, 0}, 2 * sweep.max_range_m / kGroundSide,
               kGroundSide);
  for (const Ticketed& winner : winners) ground.add(world_from_sensor.rotate(winner.point));
  ground.estimate();

  std::sort(winners.begin(), winners.end(),
            [](const Ticketed& a, const Ticketed& b) { return a.ticket < b.ticket; });
  winners.resize(std::min(winners.size(), kLandmarks));
  Landmarks landmarks;
  for (const Ticketed& winner : winners) {
    landmarks.points.push_back(winner.point);
    landmarks.raised.push_back(ground.height_of(world_from_sensor.rotate(winner.point)) > kRaisedM);
  }
  return landmarks;
}

}  // namespace changedet::lidar
