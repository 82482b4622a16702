// A keyframe's rays as a blob.
#include <cstdint>
#include <utility>

#include "lidar/format.hpp"
#include "lidar/varint.hpp"

namespace changedet::lidar {
namespace {

// Formats 2 and 3 open with values that no format-1 view can.
constexpr std::uint16_t kScaledView = UINT16_MAX;
constexpr std::uint16_t kSparseView = UINT16_MAX - 1;

std::uint32_t zigzag(int value) { return value < 0 ? -2 * value - 1 : 2 * value; }
int unzigzag(std::uint32_t code) {
  return static_cast<int>(code >> 1) ^ -static_cast<int>(code & 1);
}

RangeView::Ray ray_in_cell(std::size_t cell, int steps) {
  return {static_cast<std::uint16_t>(cell % RangeView::kColumns),
          static_cast<std::uint16_t>(cell / RangeView::kColumns),
          static_cast<std::uint16_t>(steps)};
}

int next_steps(int last, std::uint64_t code, const ByteReader& reader) {
  reader.require(code < 1 << 18);
  const int steps = last + unzigzag(static_cast<std::uint32_t>(code));
  reader.require(steps > 0 && steps <= UINT16_MAX);
  return steps;
}

std::vector<RangeView::Ray> get_sparse_rays(ByteReader& reader) {
  const Bytes skip_bytes = reader.get_all<std::uint8_t>(),
              step_bytes = reader.get_all<std::uint8_t>();
  ByteReader skips(skip_bytes, "range view"), differences(step_bytes, "range view");
  std::vector<RangeView::Ray> rays;
  rays.reserve(skip_bytes.size());
  std::size_t cell = 0;
  for (int steps = 0; !skips.done(); ++cell) {
    cell += get_varint(skips);
    reader.require(cell < std::size_t{RangeView::kAllRows} * RangeView::kColumns);
    steps = next_steps(steps, get_varint(differences), reader);
    rays.push_back(ray_in_cell(cell, steps));
  }
  reader.require(differences.done());
  return rays;
}

/// Formats 1 and 2 have a number for every cell of some rows: 0, or 1 more than the difference.
std::vector<RangeView::Ray> get_dense_rays(ByteReader& reader, std::size_t first_row) {
  const std::size_t end_row = reader.get<std::uint16_t>();
  reader.require(first_row <= end_row && end_row <= RangeView::kAllRows);
  const Bytes bytes = reader.get_all<std::uint8_t>();
  ByteReader cells(bytes, "range view");
  std::vector<RangeView::Ray> rays;
  int steps = 0;
  for (std::size_t cell = first_row * RangeView::kColumns; cell < end_row * RangeView::kColumns;
       ++cell) {
    const std::uint64_t code = get_varint(cells);
    if (code == 0) continue;
    steps = next_steps(steps, code - 1, reader);
    rays.push_back(ray_in_cell(cell, steps));
  }
  reader.require(cells.done());
  return rays;
}

}  // namespace

// Row by row, since a beam sweeps along a row: the empty cells before each return, and then how
// each range differs from the last.
Bytes encode(const RangeView& view) {
  Bytes skips, differences;
  int next_cell = 0, last_steps = 0;
  for (const RangeView::Ray& ray : view.rays()) {
    const int cell = ray.row * RangeView::kColumns + ray.column;
    put_varint(skips, cell - std::exchange(next_cell, cell + 1));
    put_varint(differences, zigzag(ray.steps - std::exchange(last_steps, ray.steps)));
  }
  ByteWriter writer;
  writer.put(kSparseView);
  writer.put(view.step_m());
  writer.put(view.reach_m());
  writer.put_all(skips);
  writer.put_all(differences);
  return writer.take();
}

RangeView decode_view(ByteView bytes) {
  ByteReader reader(bytes, "range view");
  // Format 1 kept neither: one was fixed, and the other is the default. It opens with a row.
  float step_m = 0.08F, reach_m = 40;
  auto opening = reader.get<std::uint16_t>();
  const bool is_sparse = opening == kSparseView;
  if (is_sparse || opening == kScaledView) {
    step_m = reader.get<float>();
    reach_m = reader.get<float>();
    if (!is_sparse) opening = reader.get<std::uint16_t>();
  }
  reader.require(step_m > 1e-4F && step_m < 10 && reach_m > 0 && reach_m < 1e3F);
  const std::vector<RangeView::Ray> rays =
      is_sparse ? get_sparse_rays(reader) : get_dense_rays(reader, opening);
  reader.require(reader.done());
  return {rays, step_m, reach_m};
}

}  // namespace changedet::lidar
