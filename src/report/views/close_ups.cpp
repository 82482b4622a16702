#include "report/views/close_ups.hpp"

#include <array>

#include "changedet/core/random.hpp"
#include "report/prism.hpp"

namespace changedet::report {
namespace {

constexpr std::size_t kMostCloseUps = 5'000, kPointBudget = 2'000'000, kMostPerSample = 3'000;
constexpr double kSurroundM = 1.5, kSlackM = 0.1;

/// A uniform sample of a stream, in bounded memory (Vitter's algorithm R).
class Reservoir {
 public:
  using Item = std::array<std::int8_t, 4>;

  explicit Reservoir(std::size_t capacity) : capacity_(capacity) {}

  void offer(const Item& item) {
    const std::size_t slot = random_.below(++offered_);
    if (items_.size() < capacity_) {
      items_.push_back(item);
    } else if (slot < capacity_) {
      items_[slot] = item;
    }
  }

  void append_to(Bytes& bytes) const {
    for (const Item& item : items_) bytes.insert(bytes.end(), item.begin(), item.end());
  }

 private:
  std::size_t capacity_, offered_ = 0;
  std::vector<Item> items_;
  Random random_{0};
};

/// One visit's points around a change. Its own are sampled apart, or the ground would swamp them.
class Vicinity {
 public:
  Vicinity(const Change& change, std::size_t capacity)
      : box_(change.box), prism_(change), own_(capacity), around_(capacity) {}

  Box window() const { return box_.grown(kSurroundM); }
  double reach_m() const {
    const Vec3d size = window().size();
    return std::max({size.x, size.y, size.z}) / 2;
  }

  void offer(const Vec3d& point, bool changed) {
    if (!prism_.is_within(kSurroundM, point)) return;
    const bool own = changed && prism_.is_within(kSlackM, point);
    const Vec3d scaled = (point - box_.centre()) * (127 / reach_m());
    const auto byte = [](double v) { return static_cast<std::int8_t>(std::lround(v)); };
    (own ? own_ : around_).offer({byte(scaled.x), byte(scaled.y), byte(scaled.z), byte(own)});
  }

  Bytes bytes() const {
    Bytes bytes;
    around_.append_to(bytes);
    own_.append_to(bytes);
    return bytes;
  }

 private:
  Box box_;
  Prism prism_;
  Reservoir own_, around_;
};

/// Finds the windows that may hold a point, in a grid that wraps round.
class CloseUpIndex {
 public:
  void insert(const Box& window, std::size_t index) {
    const std::int64_t x0 = cell(window.min.x), x1 = std::min(cell(window.max.x), x0 + kCells - 1);
    const std::int64_t y0 = cell(window.min.y), y1 = std::min(cell(window.max.y), y0 + kCells - 1);
    for (auto y = y0; y <= y1; ++y) {
      for (auto x = x0; x <= x1; ++x) lists_[slot(x, y)].push_back(index);
    }
  }

  const std::vector<std::size_t>& near(const Vec3d& p) const {
    return lists_[slot(cell(p.x), cell(p.y))];
  }

 private:
  static constexpr std::int64_t kCells = 128;
  static std::int64_t cell(double v) { return static_cast<std::int64_t>(std::floor(v / 4)); }
  static std::size_t slot(std::int64_t x, std::int64_t y) {
    return (y & (kCells - 1)) * kCells + (x & (kCells - 1));
  }

  std::vector<std::vector<std::size_t>> lists_{kCells * kCells};
};

}  // namespace

std::map<std::uint64_t, CloseUp> take_close_ups(const Findings& findings,
                                                const PointSpool& points) {
  std::vector<Change> changes;
  for (const Change& change : findings.changes) {
    if (change.sensor == Sensor::lidar && changes.size() < kMostCloseUps) changes.push_back(change);
  }
  if (changes.empty()) return {};
  const std::size_t capacity = std::min(kMostPerSample, kPointBudget / (4 * changes.size()));

  std::vector<Vicinity> today;
  CloseUpIndex grid;
  for (const Change& change : changes) {
    today.emplace_back(change, capacity);
    grid.insert(today.back().window(), today.size() - 1);
  }
  points.for_each([&](const Vec3d& point, PointLabel label) {
    for (const std::size_t i : grid.near(point)) today[i].offer(point, label.changed());
  });

  std::map<std::uint64_t, CloseUp> close_ups;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    Vicinity mapped(changes[i], capacity);
    for (const Vec3d& point : findings.map.points(mapped.window())) {
      mapped.offer(point, changes[i].kind != ChangeKind::appeared);
    }
    close_ups[changes[i].id] = {mapped.reach_m(), mapped.bytes(), today[i].bytes()};
  }
  return close_ups;
}

}  // namespace changedet::report
