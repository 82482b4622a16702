// `LidarDetector` over a map file and its edits.
#include "changedet/lidar/detector.hpp"

#include "lidar/edited_map.hpp"
#include "lidar/lidar.hpp"
#include "model/lidar_model.hpp"

namespace changedet::lidar {
namespace {

LidarParams params_for(const DetectionContext& context, double voxel_size_m) {
  LidarParams params(context.options.lidar, voxel_size_m);
  params.is_ignored = [&edits = context.edits](const Vec3d& at) { return edits.ignores(at); };
  return params;
}

class FileDetector : public Detector {
 public:
  explicit FileDetector(const DetectionContext& context)
      : map_(context.store, context.edits,
             decode_header(read_blob(context.store, {Layer::lidar_header})).voxel_size_m),
        model_(LidarModel::decode(read_blob(context.store, {Layer::lidar_model}))),
        detector_(map_, model_, params_for(context, map_.voxel_size_m()), context.workers,
                  [&ids = context.ids](const Change& change) { return ids.next(change); }) {}

  ScanResult& detect(const Scan& scan) override {
    require_within_grid(scan.world_from_sensor.translation, map_.voxel_size_m());
    return result_ = detector_.detect(scan);
  }

  std::vector<Change> changes() const override { return detector_.changes(); }
  std::vector<Passer> passers() const override { return detector_.tracker().passers(); }
  std::vector<Passer> drain_passers() override { return detector_.tracker().drain_passers(); }
  Coverage coverage() const override { return detector_.state().coverage(); }
  std::optional<Pose> map_from_drive() const override { return detector_.map_from_drive(); }

  Bytes evidence(std::uint64_t change_id) const override {
    MapEdit edit;
    detector_.tracker().for_each_standing([&](const Track& track) {
      if (track.change.id == change_id) edit = edit_for(track.finding);
    });
    return encode(edit);
  }

  void watch(const AcceptedEvidence& earlier) override {
    const MapEdit edit = decode_edit(earlier.evidence);
    const bool was_gone = earlier.change.kind == ChangeKind::disappeared || edit.added.empty();
    const VoxelGrid<Voxel>& voxels = was_gone ? edit.removed : edit.added;
    std::vector<Vec3d> spots;
    for (std::size_t i = 0; i < voxels.size(); ++i)
      spots.push_back(world_position(map_.voxel_size_m(), voxels.key(i), voxels[i]));
    detector_.watches().add(earlier.change.id, earlier.change.kind, spots);
  }

  bool has_compared(const AcceptedEvidence& earlier) const override {
    return detector_.watches().is_as_mapped(earlier.change.id);
  }

 private:
  MapEdit edit_for(const Finding& finding) const {
    const DriveState& state = detector_.state();
    MapEdit edit;
    for (const VoxelKey& key : finding.present) {
      if (const Surfel* surfel = state.driven_at(key)) edit.added.at(key) = surfel->voxel;
    }
    KeyBox vacated;
    for (const VoxelKey& key : finding.gone) {
      if (const Surfel* surfel = state.mapped_at(key)) edit.removed.at(key) = surfel->voxel;
      vacated.extend(key);
    }
    // The space will count as seen empty, so what the thing had hidden there must join the map.
    if (!vacated.empty()) {
      state.for_each_driven(vacated.grown(1), [&](const Surfel& surfel) {
        const bool is_own_change = weigh_driven(surfel, 0).verdict == Verdict::evidence;
        const Surfel* mapped = state.mapped_at(surfel.key);
        const bool is_mapped =
            mapped != nullptr && mapped->own.solid() && !edit.removed.contains(surfel.key);
        if (surfel.own.solid() && !is_own_change && !is_mapped)
          edit.added.at(surfel.key) = surfel.voxel;
      });
    }
    return edit;
  }

  EditedMap map_;
  LidarModel model_;
  LidarDetector detector_;
  ScanResult result_;
};

}  // namespace

std::unique_ptr<Detector> make_detector(const DetectionContext& context) {
  return std::make_unique<FileDetector>(context);
}

}  // namespace changedet::lidar
