#include "report/exports.hpp"

#include <array>

#include "changedet/core/change_footprint.hpp"
#include "report/prism.hpp"

namespace changedet::report {
namespace {

constexpr std::uint8_t kGone = 4;  // Follows the values of PointState.

Rgb vertex_colour(std::uint8_t state, std::uint16_t change, PlyColours colours) {
  constexpr Rgb kStates[] = {
      {85, 85, 95}, {190, 190, 190}, {224, 72, 16}, {156, 54, 181}, {24, 112, 214}};
  if (colours == PlyColours::states) return kStates[state];
  if (change == 0) return kStates[std::min<int>(state, 1)];
  // Steps of the golden angle keep neighbouring ids far apart in hue.
  const auto channel = [&](double phase) {
    return static_cast<std::uint8_t>(140 + 115 * std::cos(2.39996 * change + phase * 2 * kPi / 3));
  };
  return {channel(0), channel(1), channel(2)};
}

/// CloudCompare loads properties named scalar_* as scalar fields.
std::string ply_header(std::size_t vertices) {
  return "ply\nformat binary_little_endian 1.0\nelement vertex " + output::text_of(vertices) +
         "\nproperty double x\nproperty double y\nproperty double z\n"
         "property uchar red\nproperty uchar green\nproperty uchar blue\n"
         "property uchar scalar_state\nproperty ushort scalar_change\nend_header\n";
}

struct MaskGrid {
  double cell_m = 0.05;
  double min_x = 0, min_y = 0;
  std::int64_t width = 1, height = 1;
};

/// Covers `extent` with a border. A wide site gets larger cells, so the mask stays loadable.
MaskGrid grid_over(const Box& extent) {
  constexpr double kMostCells = 32e6;
  MaskGrid grid;
  if (extent.empty()) return grid;
  const Vec3d size = extent.size();
  while ((size.x / grid.cell_m + 4) * (size.y / grid.cell_m + 4) > kMostCells) grid.cell_m *= 2;
  grid.min_x = (std::floor(extent.min.x / grid.cell_m) - 1) * grid.cell_m;
  grid.min_y = (std::floor(extent.min.y / grid.cell_m) - 1) * grid.cell_m;
  grid.width = static_cast<std::int64_t>(size.x / grid.cell_m) + 4;
  grid.height = static_cast<std::int64_t>(size.y / grid.cell_m) + 4;
  return grid;
}

/// Calls `fill(row, x0, x1)` for runs that cover each cell that the ring touches or encloses. All
/// coordinates are in cells, and positive.
template <class Fill>
void scan_convert(const Polygon::Ring& ring, const Fill& fill) {
  std::vector<std::pair<std::int64_t, double>> crossings;  // Of each row's centre line.
  for (std::size_t i = 0; i < ring.size(); ++i) {
    std::array low = ring[i], high = ring[(i + 1) % ring.size()];
    if (low[1] > high[1]) std::swap(low, high);
    const auto x_at = [&](double y) {
      return low[0] + (high[0] - low[0]) * (y - low[1]) / (high[1] - low[1]);
    };
    for (auto row = static_cast<std::int64_t>(low[1]); row <= high[1]; ++row) {
      const auto y = static_cast<double>(row);
      const double x0 = y > low[1] ? x_at(y) : low[0], x1 = y + 1 < high[1] ? x_at(y + 1) : high[0];
      fill(row, std::min(x0, x1), std::max(x0, x1));
      if (low[1] <= y + 0.5 && y + 0.5 < high[1]) crossings.emplace_back(row, x_at(y + 0.5));
    }
  }
  std::sort(crossings.begin(), crossings.end());
  for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
    fill(crossings[i].first, crossings[i].second, crossings[i + 1].second);
  }
}

std::string keep_out_yaml(const std::string& image, const MaskGrid& grid) {
  const auto metres = [](double v) { return output::text_of(v, std::chars_format::fixed, 3); };
  return "image: " + image + "\nmode: trinary\nresolution: " + metres(grid.cell_m) + "\norigin: [" +
         metres(grid.min_x) + ", " + metres(grid.min_y) +
         ", 0.0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25\n";
}

}  // namespace

void write_ply(const std::filesystem::path& path, const Findings& findings,
               const PointSpool& points, PlyColours colours) {
  std::vector<std::pair<Vec3d, std::uint16_t>> gone;
  for (const Change& change : findings.changes) {
    if (change.sensor != Sensor::lidar || change.kind != ChangeKind::disappeared) continue;
    const Prism prism(change);
    for (const Vec3d& point : findings.map.points(change.box)) {
      if (prism.is_within(0, point)) gone.emplace_back(point, change.id);
    }
  }
  output::OutputFile file(path);
  file.append(ply_header(points.size() + gone.size()));
  const auto put = [&](const Vec3d& point, std::uint8_t state, std::uint16_t change) {
    const Rgb colour = vertex_colour(state, change, colours);
    file.append(std::array{point.x, point.y, point.z});
    file.append(std::array{colour.r, colour.g, colour.b, state});
    file.append(std::array{change});
  };
  points.for_each([&](const Vec3d& point, PointLabel label) {
    put(point, static_cast<std::uint8_t>(label.state), label.change);
  });
  for (const auto& [point, change] : gone) put(point, kGone, change);
  file.close();
}

void write_keep_out(const std::filesystem::path& pgm, const std::filesystem::path& yaml,
                    const std::vector<Change>& changes) {
  // Nav2 lets a free cell of a mask overwrite unknown space. This grey is between the thresholds.
  constexpr std::uint8_t kUnknown = 128, kKeepOut = 0;
  Polygon footprints;
  for (const Change& change : changes) footprints.rings.push_back(footprint_or_box(change));
  const MaskGrid grid = grid_over(footprints.bounds());
  Bytes cells(grid.width * grid.height, kUnknown);
  for (Polygon::Ring& ring : footprints.rings) {
    for (auto& [x, y] : ring) {
      x = (x - grid.min_x) / grid.cell_m;
      y = (y - grid.min_y) / grid.cell_m;
    }
    scan_convert(ring, [&](std::int64_t row, double x0, double x1) {
      std::uint8_t* line = &cells[(grid.height - 1 - row) * grid.width];  // The top row is first.
      std::fill(line + static_cast<std::int64_t>(x0), line + static_cast<std::int64_t>(x1) + 1,
                kKeepOut);
    });
  }
  output::OutputFile image(pgm);
  image.append("P5\n" + output::text_of(grid.width) + ' ' + output::text_of(grid.height) +
               "\n255\n");
  image.append(cells);
  image.close();
  output::write_file(yaml, keep_out_yaml(pgm.filename(), grid));
}

}  // namespace changedet::report
