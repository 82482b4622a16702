// A keyframe's rays as a blob. They go row by row, since a beam sweeps along a row. Each is two
// numbers: the empty cells before it, and the difference of its range from that of a ray nearby.
#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "lidar/exp_golomb.hpp"
#include "lidar/format.hpp"
#include "lidar/old_formats.hpp"
#include "lidar/planes.hpp"
#include "lidar/view_code.hpp"

namespace changedet::lidar {
namespace {

constexpr const char* kWhat = "range view";

constexpr std::uint16_t kSparseView = UINT16_MAX - 2;  // No older view opens with it.

enum ViewPlane { kLowBits, kSkipClasses, kRangeClasses, kViewPlanes };

/// Predicts a range by the last one within a few columns: in the same row if that is dense, and
/// otherwise in a row below.
class RangePredictor {
 public:
  int predict(std::size_t column) const {
    const int near = by_column_[column + kBehind];
    return near != 0 ? near : last_;
  }

  void keep(const RangeView::Ray& ray) {
    std::fill_n(&by_column_[ray.column], kBehind + 1 + kAhead, ray.steps);
    last_ = ray.steps;
  }

 private:
  static constexpr int kBehind = 4, kAhead = 7;

  std::array<std::uint16_t, kBehind + RangeView::kColumns + kAhead> by_column_{};
  int last_ = 0;
};

std::vector<RangeView::Ray> read_rays(const std::array<ByteView, kViewPlanes>& planes,
                                      const ByteReader& reader) {
  const ByteView skips = planes[kSkipClasses], ranges = planes[kRangeClasses];
  reader.require(skips.size() == ranges.size());
  ExpGolombReader numbers(planes[kLowBits], kWhat);
  RangePredictor predictor;
  std::vector<RangeView::Ray> rays(skips.size());
  for (std::size_t i = 0, cell = 0; i < rays.size(); ++i, ++cell) {
    cell += numbers.get(skips[i]);
    reader.require(cell < std::size_t{RangeView::kAllRows} * RangeView::kColumns);
    const int predicted = predictor.predict(cell % RangeView::kColumns);
    const RangeView::Ray ray =
        ray_in_cell(cell, steps_from(predicted, numbers.get(ranges[i]), reader));
    predictor.keep(ray);
    rays[i] = ray;
  }
  reader.require(numbers.done());
  return rays;
}

}  // namespace

BlobSections encode(const RangeView& view) {
  const std::vector<RangeView::Ray> rays = view.rays();
  Bytes skips(rays.size()), ranges(rays.size());
  ExpGolombWriter numbers;
  RangePredictor predictor;
  int next_cell = 0;
  for (std::size_t i = 0; i < rays.size(); ++i) {
    const int cell = rays[i].row * RangeView::kColumns + rays[i].column;
    skips[i] = numbers.put(cell - std::exchange(next_cell, cell + 1));
    ranges[i] = numbers.put(zigzag(rays[i].steps - predictor.predict(rays[i].column)));
    predictor.keep(rays[i]);
  }
  ByteWriter opening;
  opening.put(kSparseView);
  opening.put(ViewScale{view.step_m(), view.reach_m()});
  return sections_of<kViewPlanes>(std::move(opening),
                                  {numbers.take(), std::move(skips), std::move(ranges)});
}

RangeView decode_view(ByteView bytes) {
  ByteReader reader(bytes, kWhat);
  if (reader.get<std::uint16_t>() != kSparseView) return decode_old_view(bytes);
  const ViewScale scale = ViewScale::read(reader);
  constexpr std::size_t kOpening = sizeof kSparseView + sizeof scale;
  const auto planes =
      planes_in<kViewPlanes>({bytes.data() + kOpening, bytes.size() - kOpening}, kWhat);
  const std::vector<RangeView::Ray> rays = read_rays(planes, reader);
  return {rays, scale.step_m, scale.reach_m};
}

}  // namespace changedet::lidar
