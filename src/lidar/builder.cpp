// Builds the lidar part of a map, or extends it with a further drive.
#include "changedet/core/limits.hpp"
#include "lidar/body_mask.hpp"
#include "lidar/drive_aligner.hpp"
#include "lidar/lidar.hpp"
#include "lidar/open_tiles.hpp"
#include "lidar/view_keeper.hpp"
#include "model/lidar_model.hpp"

namespace changedet::lidar {
namespace {

class Builder : public MapBuilder {
 public:
  Builder(const MappingContext& context, const std::optional<Header>& existing)
      : store_(context.store),
        options_(context.options.lidar),
        workers_(context.workers),
        voxel_size_m_(existing ? existing->voxel_size_m : options_.voxel_size_m),
        views_(store_, voxel_size_m_),
        keeper_(store_, views_),
        tiles_(store_, views_, workers_, Lattice(voxel_size_m_, {}),
               static_cast<float>(options_.max_range_m)) {
    if (existing) {
      aligner_.emplace(store_, voxel_size_m_);
    } else {
      model_ = LidarModel::load_or_built_in(options_.model);
    }
  }

  void add(const Scan& scan) override {
    sweep_.read_geometry(scan.points, options_, workers_);
    sweep_.read_appearance(scan);
    const std::optional<Pose> placed =
        aligner_ ? aligner_->align(sweep_, scan.world_from_sensor, workers_)
                 : scan.world_from_sensor;
    if (!placed) return;
    const Pose& pose = *placed;
    const Lattice lattice = Lattice::near(voxel_size_m_, pose.translation);
    const auto add_voxels = [&] {
      voxelised_.assign(sweep_, lattice, lattice.to_local(pose));
      for (std::size_t i = 0; i < voxelised_.size(); ++i) {
        const Vec3f position = lattice.position(voxelised_.key(i), voxelised_.voxels[i]);
        tiles_.add(voxelised_.key(i), voxelised_.voxels[i], norm(position));
      }
    };
    workers_.all(add_voxels, [&] {
      keeper_.offer(sweep_, pose, scan.lidar);
      bodies_.try_emplace(scan.lidar, store_, scan.lidar)
          .first->second.learn(sweep_, pose.translation);
    });
    has_points_ |= voxelised_.size() > 0;
    tiles_.close_behind(lattice.anchor());
  }

  void add_cloud(const PointView& points, const Pose& world_from_cloud) override {
    const std::vector<std::uint8_t> intensities = rank_intensities(points);
    for (std::size_t i = 0; i < points.count; ++i) {
      const Vec3f point = points.position(i);
      const Vec3d world = world_from_cloud * point.cast<double>();
      if (point == Vec3f{} || !Box{{}, {}}.grown(limits::kCoordinateM).contains(world)) continue;
      const Lattice lattice = Lattice::near(voxel_size_m_, world);
      const auto [key, offset] = lattice.place_of(lattice.to_local(world));
      const std::uint8_t intensity = intensities.empty() ? 0 : intensities[i];
      tiles_.add(
          key,
          {offset, intensity, points.has_colour() ? points.colour(i) : Rgb{}, points.has_colour()},
          std::nullopt);
      has_points_ = true;
    }
  }

  void finish() override {
    if (aligner_) aligner_->require_fit();
    if (!has_points_)
      throw Error(ErrorCode::bad_input,
                  "no valid point lay within range, so there is nothing to map");
    keeper_.flush();
    tiles_.close_all();
    for (const auto& [lidar, body] : bodies_) body.save(store_);
    if (!model_) return;
    store_.put({Layer::lidar_header}, encode(Header{voxel_size_m_}));
    store_.put({Layer::lidar_model}, model_->encode());
  }

 private:
  BlobStore& store_;
  const LidarOptions& options_;
  Workers& workers_;
  double voxel_size_m_;
  ViewLibrary views_;
  ViewKeeper keeper_;
  OpenTiles tiles_;
  std::map<std::uint32_t, BodyMask> bodies_;
  std::optional<LidarModel> model_;      // For a new map.
  std::optional<DriveAligner> aligner_;  // For an existing one.
  Sweep sweep_;
  VoxelisedScan voxelised_;
  bool has_points_ = false;
};

}  // namespace

std::unique_ptr<MapBuilder> make_builder(const MappingContext& context) {
  return std::make_unique<Builder>(context, read_header(context.store));
}

}  // namespace changedet::lidar
