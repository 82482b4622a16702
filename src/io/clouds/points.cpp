#include "io/clouds/points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/statistics.hpp"

namespace changedet::io {
namespace {

Vec3d position_at(const Table& table, std::size_t i) {
  return {table.columns[kX][i], table.columns[kY][i], table.columns[kZ][i]};
}

// Rows from all over the table that hold a return.
std::vector<std::size_t> sample_returns(const Table& table) {
  constexpr std::size_t kSamples = 255;
  std::vector<std::size_t> sample;
  for (std::size_t i = 0; i < table.rows;) {
    const Vec3d p = position_at(table, i);
    const bool usable = p != Vec3d{} && norm(p) < 2 * limits::kCoordinateM;
    if (usable) sample.push_back(i);
    i += usable ? table.rows / kSamples + 1 : 1;
  }
  return sample;
}

// Near the cloud's middle.
Vec3d choose_origin(const Table& table, const std::vector<std::size_t>& sample) {
  constexpr double kStepM = 1024;  // Within a few of these, a float resolves half a millimetre.
  const auto middle = [&](Role axis) {
    const double value = median_of(sample, [&](std::size_t i) { return table.columns[axis][i]; });
    return std::round(value / kStepM) * kStepM;
  };
  return {middle(kX), middle(kY), middle(kZ)};
}

// Times are kept from the sweep's middle, since a float resolves Unix time only to minutes.
void take_times(const Column& times, const std::vector<std::size_t>& sample, Cloud& cloud) {
  std::vector<double> seen;
  for (const std::size_t i : sample) {
    if (std::isfinite(times[i])) seen.push_back(times[i]);
  }
  const double middle = cloud.time_origin = median(seen);
  std::sort(seen.begin(), seen.end());
  // Drivers that have no times fill the field with zeros, or with the scan's stamp.
  cloud.has_time = std::unique(seen.begin(), seen.end()) - seen.begin() > 2;
  constexpr double kUnixTime = 1e9;  // No offset into a sweep is as large, even in nanoseconds.
  for (std::size_t i = 0; cloud.has_time && i < cloud.points.size(); ++i) {
    const auto time = static_cast<float>(times[i] - middle);
    const bool unset = !std::isfinite(time) || (times[i] == 0 && middle > kUnixTime);
    cloud.points[i].time = unset ? 0 : time;
  }
}

std::uint8_t to_channel(const Column& column, std::size_t i) {
  const Scalar type = column.declared.value_or(Scalar::u8);
  const double scale = type >= Scalar::f32 ? 255 : type == Scalar::u16 ? 1.0 / 257 : 1;
  const double value = column[i];
  return value > 0 ? static_cast<std::uint8_t>(std::min(value * scale + 0.5, 255.0)) : 0;
}

void paint(const Table& table, Cloud& cloud) {
  const auto& columns = table.columns;
  cloud.has_colour = columns[kRgb] || (columns[kRed] && columns[kGreen] && columns[kBlue]);
  for (std::size_t i = 0; cloud.has_colour && i < cloud.points.size(); ++i) {
    const auto channel = [&](Role role, int shift) {
      if (!columns[kRgb]) return to_channel(columns[role], i);
      return static_cast<std::uint8_t>(static_cast<std::int64_t>(columns[kRgb][i]) >> shift);
    };
    cloud.points[i].red = channel(kRed, 16);
    cloud.points[i].green = channel(kGreen, 8);
    cloud.points[i].blue = channel(kBlue, 0);
  }
}

}  // namespace

Cloud to_cloud(const Table& table) {
  const std::vector<std::size_t> sample = sample_returns(table);
  const Column& intensity = table.columns[kIntensity];
  Cloud cloud;
  cloud.origin = choose_origin(table, sample);
  cloud.has_intensity = static_cast<bool>(intensity);
  cloud.points.resize(table.rows);
  const bool shifted = cloud.origin != Vec3d{};
  for (std::size_t i = 0; i < table.rows; ++i) {
    Vec3d p = position_at(table, i);
    // A driver's "no return" must not turn into a point when it is shifted.
    if (shifted && p == Vec3d{}) p.x = std::numeric_limits<double>::quiet_NaN();
    cloud.points[i].position = (p - cloud.origin).cast<float>();
    if (intensity) cloud.points[i].intensity = static_cast<float>(intensity[i]);
  }
  if (table.columns[kTime]) take_times(table.columns[kTime], sample, cloud);
  paint(table, cloud);
  return cloud;
}

}  // namespace changedet::io
