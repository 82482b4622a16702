// `LidarDetector` over a map file and its edits.
#include "changedet/lidar/thesis.hpp"
#include "lidar/edited_map.hpp"
#include "lidar/lidar.hpp"
#include "lidar/model_params.hpp"
#include "lidar/patches.hpp"

namespace changedet::lidar {
namespace {

LidarParams detection_params(const DetectionContext& context, double voxel_size_m,
                             const LidarModel& model) {
  LidarParams params = params_for(context.options.lidar, voxel_size_m, model);
  params.track.confirm_after_s = context.options.confirm_after_s;
  if (!context.edits.ignored.empty() || !context.edits.ignored_polygons.empty())
    params.count.is_ignored = [&edits = context.edits](const Vec3d& at) {
      return edits.ignores(at);
    };
  return params;
}

template <class Pipeline>
class FileDetector : public Detector {
 public:
  explicit FileDetector(const DetectionContext& context)
      : edits_(context.edits),
        map_(context.store, context.edits,
             decode_header(read_blob(context.store, {Layer::lidar_header})).voxel_size_m),
        model_(LidarModel::decode(read_blob(context.store, {Layer::lidar_model}))),
        detector_(map_, model_, detection_params(context, map_.voxel_size_m(), model_),
                  context.workers, [this, &ids = context.ids](const Track& track) {
                    return ids.next(track.change, [&](const AcceptedEvidence& earlier) {
                      return detector_.watches().likeness(track.latest.voxels, earlier.change.id);
                    });
                  }) {}

  ScanResult& detect(const Scan& scan) override {
    require_within_grid(scan.world_from_sensor.translation, map_.voxel_size_m());
    return result_ = detector_.detect(scan);
  }

  std::vector<Change> changes() const override { return detector_.changes(); }
  std::vector<Passer> passers() const override { return detector_.tracker().passers(); }
  std::vector<Passer> drain_passers() override { return detector_.tracker().drain_passers(); }
  Coverage coverage() const override { return detector_.counts().coverage(); }
  std::optional<Pose> map_from_drive() const override { return detector_.map_from_drive(); }
  const ChangeTracker& tracker() const override { return detector_.tracker(); }
  Visits visits() const override { return detector_.counts().visits(); }

  Bytes evidence(std::uint64_t change_id) const override {
    return encode(edit_for(voxels_by_id(change_id), detector_.counts(), detector_.tracker()));
  }

  void watch(const AcceptedEvidence& earlier) override {
    detector_.watches().add(earlier.change.id,
                            open_voxels_of(earlier, edits_, map_.voxel_size_m()));
  }

  bool has_compared(const AcceptedEvidence& earlier) const override {
    return detector_.watches().is_as_mapped(earlier.change.id);
  }

  Succession succession_of(std::uint64_t change_id) const override {
    const ChangeVoxels& now = voxels_by_id(change_id);
    const ChangeWatches& watches = detector_.watches();
    return {
        [&](const AcceptedEvidence& earlier) { return watches.likeness(now, earlier.change.id); },
        [&](const AcceptedEvidence& earlier) {
          return watches.is_part_of(earlier.change.id, now);
        }};
  }

 private:
  const ChangeVoxels& voxels_by_id(std::uint64_t change_id) const {
    const ChangeVoxels* voxels = nullptr;
    detector_.tracker().for_each_standing([&](const Track& track) {
      if (track.change.id == change_id) voxels = &track.latest.voxels;
    });
    if (voxels == nullptr)
      throw Error(ErrorCode::invalid_argument, "there is no change " + std::to_string(change_id));
    return *voxels;
  }

  const MapEdits& edits_;
  EditedMap map_;
  LidarModel model_;
  Pipeline detector_;
  ScanResult result_;
};

}  // namespace

std::unique_ptr<Detector> make_detector(const DetectionContext& context) {
  switch (context.options.lidar.method) {
    case Method::occupancy:
      return std::make_unique<FileDetector<ThesisDetector<Method::occupancy>>>(context);
    case Method::voxel:
      return std::make_unique<FileDetector<ThesisDetector<Method::voxel>>>(context);
    case Method::segment:
      return std::make_unique<FileDetector<ThesisDetector<Method::segment>>>(context);
    case Method::full:
      break;
  }
  if (!context.options.lidar.alignment)
    return std::make_unique<FileDetector<LidarDetector<GivenPoseLocalizer>>>(context);
  return std::make_unique<FileDetector<LidarDetector<>>>(context);
}

}  // namespace changedet::lidar
