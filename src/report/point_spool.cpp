#include "report/point_spool.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "changedet/core/random.hpp"

namespace changedet::report {
namespace {

constexpr std::size_t kRecentCubes = 1 << 22, kBatch = 1 << 11;
constexpr float kFarthestM = 200, kWidestCloudM = 1e7;

}  // namespace

std::uint64_t PointSpool::cube_of(const Record& record) {
  const double cubes_per_m = record.label.changed() ? 20 : 10;
  const auto index = [&](float v) {  // The bias makes truncation a floor.
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(v * cubes_per_m + 0x1p32));
  };
  const auto& [x, y, z] = record.offset;
  const auto state = static_cast<std::uint64_t>(record.label.state);
  return scramble((index(x) << 42) + (index(y) << 20) + (index(z) << 2) + state);
}

// The table is far larger than the cache, so its entries are fetched before any is read.
void PointSpool::append_new(Span<Record> records) {
  std::array<std::uint64_t, kBatch> cubes;
  for (std::size_t i = 0; i < records.size(); ++i) {
    cubes[i] = cube_of(records[i]);
    __builtin_prefetch(&recent_[cubes[i] % kRecentCubes]);
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < records.size(); ++i) {
    const auto tag = static_cast<std::uint16_t>(cubes[i] >> 48 | 1);
    records[kept] = records[i];
    kept += static_cast<std::size_t>(std::exchange(recent_[cubes[i] % kRecentCubes], tag) != tag);
  }
  file_.append(Span<const Record>(records.data(), kept));
  size_ += kept;
}

void PointSpool::add(const Scan& scan, const ScanResult& result) {
  const PointView& points = scan.points;
  const float farthest_m = scan.merged ? kWidestCloudM : kFarthestM;
  if (recent_.empty()) {
    recent_.resize(kRecentCubes);
    origin_ = result.map_from_sensor.translation;
  }
  const Posef pose = (Pose::from_translation(-origin_) * result.map_from_sensor).cast<float>();
  std::array<Record, kBatch> records;
  for (std::size_t first = 0; first < points.count; first += kBatch) {
    std::size_t count = 0;
    for (std::size_t i = first; i < std::min(first + kBatch, points.count); ++i) {
      const Vec3f point = points.position(i);
      const bool valid = squared_norm(point) > 0 && squared_norm(point) < square(farthest_m);
      if (valid) records[count++] = {pose * point, result.labels[i]};
    }
    append_new({records.data(), count});
  }
}

void PointSpool::for_each(const std::function<void(const Vec3d&, PointLabel)>& visit) const {
  std::ifstream file(path_, std::ios::binary);
  std::vector<Record> batch;
  for (std::size_t left = size_; left > 0; left -= batch.size()) {
    batch.resize(std::min(left, kBatch));
    file.read(reinterpret_cast<char*>(batch.data()),
              static_cast<std::streamsize>(batch.size() * sizeof(Record)));
    if (!file) throw Error(ErrorCode::io, path_.string() + ": cannot be read back");
    for (const auto& [offset, label] : batch) visit(origin_ + offset.cast<double>(), label);
  }
}

}  // namespace changedet::report
