// A case: two visits and the truth about the second. docs/training.md gives its layout.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "changedet/changedet.hpp"
#include "changedet/eval/object_score.hpp"
#include "changedet/eval/success_ratio.hpp"
#include "io/log.hpp"
#include "training/host.hpp"
#include "training/scoring/case_files.hpp"

namespace changedet::training {

struct LidarScore {
  Confusion voxels;
  ObjectScore objects;
  std::uint64_t cases_with_objects = 0;
  FrameCount frames;

  LidarScore& operator+=(const LidarScore& other) {
    voxels += other.voxels;
    objects += other.objects;
    cases_with_objects += other.cases_with_objects;
    frames += other.frames;
    return *this;
  }
};

struct CameraScore {
  std::vector<RankedQuery> queries;
  FrameCount frames;
};

/// A log or a merged cloud. Throws if there is none.
std::filesystem::path first_visit_of(const std::filesystem::path& case_folder);

/// The files of truth/, whatever their letter case.
class TruthFolder {
 public:
  explicit TruthFolder(std::filesystem::path folder);

  std::optional<std::filesystem::path> find(const std::string& name) const;
  std::filesystem::path at(const std::string& name) const;

 private:
  std::filesystem::path folder_;
  std::multimap<std::string, std::filesystem::path> files_;
};

class Case {
 public:
  /// It borrows `host`.
  Case(const std::filesystem::path& folder, Host& host);

  const std::string& name() const { return name_; }
  Sensor sensor() const { return sensor_; }
  bool has_objects() const { return objects_.has_value(); }

  /// Maps the first visit.
  void map(const Options& options);

  /// These detect the second visit against that map.
  LidarScore score_scans(const Options& options) const;
  CameraScore rank_photos(const Options& options) const;

  /// These read what `detect`, or another detector, wrote.
  LidarScore score_scans(const std::filesystem::path& results) const;
  CameraScore rank_photos(const std::filesystem::path& results) const;

 private:
  Confusion score_scan(const io::ScanFrame& frame, Span<const PointLabel> labels) const;
  LidarScore with_objects(const Confusion& voxels, const FrameCount& frames,
                          Span<const Change> changes) const;
  RankedQuery rank_photo(const std::string& name, Span<const RankedFeature> features) const;

  std::filesystem::path folder_;
  TruthFolder truth_;
  std::string name_;
  Host& host_;
  io::Log after_;
  Sensor sensor_;
  std::optional<SceneTruth> objects_;
  std::optional<Map> map_;
};

class Cases {
 public:
  Cases(const std::vector<std::filesystem::path>& folders, Host& host);

  const std::vector<Case>& all() const { return cases_; }
  void require_lidar(const std::string& purpose) const;
  void require_objects(const std::string& purpose) const;
  void map(const Options& options);
  LidarScore total(const Options& options) const;

 private:
  std::vector<Case> cases_;
};

}  // namespace changedet::training
