// Joins the lidar parts of two map files.
#include "changedet/lidar/merge.hpp"

#include "changedet/core/limits.hpp"
#include "lidar/lidar.hpp"
#include "lidar/stored_map.hpp"

namespace changedet::lidar {

void merge(const BlobStore& source, BlobStore& target, Placement placement) {
  const std::optional<Header> ours = read_header(source), theirs = read_header(target);
  if (!ours) return;
  if (theirs && theirs->voxel_size_m != ours->voxel_size_m)
    throw Error(ErrorCode::mismatch, "the maps have different voxel sizes");

  const StoredMap from(source, ours->voxel_size_m);
  StoredMap into(target, ours->voxel_size_m);
  const std::optional<Pose> moved =
      theirs ? frame_for_merging(from, into, placement) : std::nullopt;
  merge_maps(from, into, moved);
  for (std::uint32_t lidar = 0; lidar < limits::kLidars; ++lidar) {
    if (const auto body = from.body(lidar); !body.empty() && into.body(lidar).empty())
      into.put_body(lidar, body);
  }
  target.put({Layer::lidar_header}, encode(*ours));
  if (!theirs) target.put({Layer::lidar_model}, read_blob(source, {Layer::lidar_model}));
}

}  // namespace changedet::lidar
