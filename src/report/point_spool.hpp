// Keeps a drive's labelled points on disk, thinned, until the final changes are known.
#pragma once

#include <functional>
#include <vector>

#include "changedet/core/frames.hpp"
#include "changedet/core/results.hpp"
#include "changedet/core/span.hpp"
#include "output/files.hpp"

namespace changedet::report {

class PointSpool {
 public:
  explicit PointSpool(const std::filesystem::path& path) : path_(path), file_(path) {}

  /// Keeps about one point in each 10 cm cube for each state, and in each 5 cm cube of a change.
  void add(const Scan& scan, const ScanResult& result);
  void close() { file_.close(); }

  std::size_t size() const { return size_; }

  /// After `close`. Positions are in the map's frame.
  void for_each(const std::function<void(const Vec3d&, PointLabel)>& visit) const;

 private:
  struct Record {
    Vec3f offset;  ///< From `origin_`.
    PointLabel label;
  };

  static std::uint64_t cube_of(const Record& record);
  /// Overwrites `records`, which are at most one batch.
  void append_new(Span<Record> records);

  std::filesystem::path path_;
  output::OutputFile file_;
  Vec3d origin_;
  std::size_t size_ = 0;
  std::vector<std::uint16_t> recent_;  ///< A hash table of cubes that forgets on collision.
};

}  // namespace changedet::report
