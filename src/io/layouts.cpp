#include "io/layouts.hpp"

#include <algorithm>

#include "io/file.hpp"
#include "io/folder.hpp"

namespace changedet::io {
namespace {

namespace fs = std::filesystem;

const std::initializer_list<std::string_view> kScanFolders = {"scans", "velodyne", "velodyne_sync",
                                                              "pcd"};
// Tools also use these names for other things, so they count only where the above are absent.
const std::initializer_list<std::string_view> kOtherScanFolders = {
    "clouds", "pcds", "lidar", "points", "pointclouds", "keyframes"};

// The merged clouds of LIO-SAM, its forks, FAST-LIVO2 and FAST-LIO, with the denser ones first.
constexpr std::string_view kWholeMaps[] = {"globalmap.pcd", "cloudglobal.pcd", "all_raw_points.pcd",
                                           "all_downsampled_points.pcd", "scans.pcd"};
constexpr std::string_view kByProducts[] = {"transformations.pcd", "trajectory.pcd",
                                            "cornermap.pcd",       "surfmap.pcd",
                                            "cloudcorner.pcd",     "cloudsurf.pcd"};

// Where a tool saves several of these, the optimised poses come first.
constexpr Layout kLayouts[] = {
    {"poses.txt", "", Matching::strict},
    {"poses.csv", "", Matching::strict},
    {"%/data", "hdl_graph_slam's estimates", Matching::own_file, nullptr, parse_hdl_keyframe,
     "cloud.pcd"},
    {"%/data.txt", "GLIM's submap origins", Matching::own_file, nullptr, parse_glim_submap,
     kGlimPoints},
    {"optimized_poses.txt", "", Matching::numbered},
    {"pose.json", "rows of x y z qw qx qy qz", Matching::numbered, parse_hba_poses},
    {"transformations.pcd", "LIO-SAM's keyframes", Matching::numbered, parse_lio_sam_poses},
    {"alidarpose.csv", "BALM's matrices", Matching::numbered, parse_balm_poses},
    {kFastLivoPoses, "", Matching::thinned},
    {"*.g2o", "g2o vertices", Matching::numbered, parse_g2o},
    {"groundtruth_*.csv", "NCLT's ground truth", Matching::strict, parse_nclt_poses},
    {"poses/%.txt", "a file for each frame", Matching::own_file, nullptr, parse_single_pose},
    {"pose/%.txt", "a file for each frame", Matching::own_file, nullptr, parse_single_pose},
    {"%.txt", "a file for each frame", Matching::own_file, nullptr, parse_single_pose},
    {"%.odom", "a file for each frame", Matching::own_file, nullptr, parse_single_pose},
};

// What --pose-file names is, if its name is in no layout.
constexpr Layout kNamedFile{"*", "", Matching::thinned};
constexpr Layout kNamedPcd{"*.pcd", "LIO-SAM's keyframes", Matching::numbered, parse_lio_sam_poses};
constexpr Layout kNamedFolder{"%.txt", "a file for each frame", Matching::own_file, nullptr,
                              parse_single_pose};

bool name_matches(std::string_view pattern, const fs::path& path) {
  const std::string name = lower_case(path.filename().string());
  const std::size_t star = pattern.find('*');
  if (star == pattern.npos) return name == pattern;
  const std::string_view head = pattern.substr(0, star), tail = pattern.substr(star + 1);
  return name.size() >= head.size() + tail.size() && name.compare(0, head.size(), head) == 0 &&
         name.compare(name.size() - tail.size(), tail.size(), tail) == 0;
}

fs::path own_pose_file(const Layout& layout, const fs::path& folder, const FrameFile& frame) {
  std::string name(layout.poses);
  return folder / name.replace(name.find('%'), 1, frame.name);
}

// Text beside a frame may as well be its labels or its caption.
bool holds_one_pose(const fs::path& file) {
  try {
    parse_file(file, parse_single_pose);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::optional<PoseFiles> find_layout(const Layout& layout, const fs::path& folder,
                                     const std::vector<fs::path>& entries,
                                     const std::vector<FrameFile>& frames) {
  if (layout.matching == Matching::own_file) {
    const auto has_own = [&](const FrameFile& frame) {
      const fs::path file = own_pose_file(layout, folder, frame);
      const bool beside_frame =
          file.parent_path() == frame.path.parent_path() && layout.keyframe_cloud.empty();
      return fs::is_regular_file(file) && (!beside_frame || holds_one_pose(file));
    };
    const bool fits = has_own(frames.front()) || has_own(frames[frames.size() / 2]);
    return fits ? std::optional(PoseFiles{&layout, folder}) : std::nullopt;
  }
  std::optional<PoseFiles> found;
  for (const fs::path& entry : entries) {
    if (!name_matches(layout.poses, entry)) continue;
    if (found) {
      fail(folder, "holds both " + found->path.filename().string() + " and " +
                       entry.filename().string() + "; choose with --pose-file");
    }
    found = {&layout, entry};
  }
  return found;
}

PoseFiles find_named_poses(const fs::path& log, const fs::path& name) {
  const fs::path path = fs::exists(log / name) ? log / name : name;
  if (!fs::exists(path)) fail(log / name, "no such --pose-file");
  if (fs::is_directory(path)) return {&kNamedFolder, path};
  for (const Layout& layout : kLayouts) {
    const bool special = layout.parse_all != nullptr || layout.matching != Matching::strict;
    if (special && name_matches(layout.poses, path)) return {&layout, path};
  }
  return {name_matches(kNamedPcd.poses, path) ? &kNamedPcd : &kNamedFile, path};
}

std::optional<PoseFiles> search_layouts(const fs::path& log, const fs::path& frames_folder,
                                        const std::vector<FrameFile>& frames) {
  for (const fs::path& folder : {frames_folder, log}) {
    find_entry(folder, {"poses.txt", "poses.csv"});  // Refuses a folder that has both.
    const std::vector<fs::path> entries = list_folder(folder);
    for (const Layout& layout : kLayouts) {
      // Files beside the frames come last, below.
      if (layout.matching == Matching::own_file && folder != log) continue;
      if (auto found = find_layout(layout, folder, entries, frames)) return found;
    }
  }
  for (const Layout& layout : kLayouts) {
    if (auto found = find_layout(layout, frames_folder, {}, frames)) return found;
  }
  return std::nullopt;
}

std::vector<FrameFile> list_keyframe_folders(const fs::path& folder) {
  std::vector<FrameFile> frames;
  for (const fs::path& entry : list_folder(folder)) {
    for (const Layout& layout : kLayouts) {
      if (layout.keyframe_cloud.empty() || !fs::exists(entry / layout.keyframe_cloud)) continue;
      frames.push_back({entry.filename(), entry / layout.keyframe_cloud});
    }
  }
  return frames;
}

template <class Names>
bool has_name_among(const Names& names, const fs::path& path) {
  return std::any_of(std::begin(names), std::end(names),
                     [&](std::string_view name) { return name_matches(name, path); });
}

bool is_scan_file(const fs::path& path) {
  return is_cloud_file(path) && !has_name_among(kWholeMaps, path) &&
         !has_name_among(kByProducts, path);
}

// The scans in a folder, or else the map that a SLAM system saved in their place.
std::vector<FrameFile> list_clouds(const fs::path& folder) {
  std::vector<FrameFile> frames = list_frames(folder, is_scan_file);
  for (const std::string_view name : kWholeMaps) {
    if (!frames.empty()) break;
    if (const auto map = find_entry(folder, {name})) frames = {merged_cloud({*map})};
  }
  return frames;
}

void assign_own_poses(const PoseFiles& files, const LogOptions& options,
                      std::vector<FrameFile>& frames, PoseNotes& notes) {
  for (FrameFile& frame : frames) {
    const fs::path file = own_pose_file(*files.layout, files.path, frame);
    if (!fs::exists(file)) continue;
    const KeyframePose keyframe = parse_file(file, files.layout->parse_own);
    frame.pose = options.poses == PoseSource::inverse ? keyframe.pose.inverse() : keyframe.pose;
    frame.merged = keyframe.merged;
    if (!frame.time_s) frame.time_s = keyframe.time_s;
    notes.positions.push_back(keyframe.pose.translation);
  }
  if (notes.positions.empty()) fail(own_pose_file(*files.layout, files.path, frames[0]), "missing");
}

void assign_trajectory(const PoseFiles& files, const LogOptions& options,
                       std::vector<FrameFile>& frames, PoseNotes& notes) {
  const Layout& layout = *files.layout;
  parse_file(files.path, [&](std::string_view text) {
    Trajectory trajectory = layout.parse_all != nullptr
                                ? layout.parse_all(text)
                                : parse_ordered_poses(text, options.quaternion);
    for (Pose& pose : trajectory.poses) {
      notes.positions.push_back(pose.translation);
      if (options.poses == PoseSource::inverse) pose = pose.inverse();
    }
    if (options.still && trajectory.poses.size() == 1) {
      trajectory = {std::vector<Pose>(frames.size(), trajectory.poses[0])};
    }
    notes.order_assumed = trajectory.order_assumed;
    if (notes.description.empty())
      notes.description = trajectory.times_s.empty() ? "KITTI rows" : "TUM rows";
    notes.description += " in " + files.path.filename().string() + ", " +
                         match_poses(trajectory, layout.matching, frames);
  });
}

}  // namespace

ScanFiles find_scans(const fs::path& log) {
  if (const auto folder = find_entry(log, kScanFolders)) {
    ScanFiles scans{*folder, list_clouds(*folder)};
    if (scans.frames.empty()) fail(*folder, "holds no " + std::string(kCloudExtensions) + " file");
    return scans;
  }
  std::vector<fs::path> places;
  for (const std::string_view name : kOtherScanFolders) {
    const auto entry = find_entry(log, {name});
    if (entry && fs::is_directory(*entry)) places.push_back(*entry);
  }
  if (!find_entry(log, {"images"})) places.push_back(log);
  for (const fs::path& folder : places) {
    std::vector<FrameFile> frames = list_keyframe_folders(folder);
    if (frames.empty()) frames = list_clouds(folder);
    if (!frames.empty()) return {folder, std::move(frames)};
  }
  return {};
}

std::optional<PoseFiles> find_poses(const fs::path& log, const fs::path& frames_folder,
                                    const std::vector<FrameFile>& frames,
                                    const LogOptions& options) {
  if (!options.pose_file.empty() && frames.front().path.filename() == kGlimPoints) {
    fail(
        log,
        "GLIM's submaps have poses of their own, and a trajectory's rows are not theirs; leave out "
        "--pose-file");
  }
  std::optional<PoseFiles> found = options.pose_file.empty()
                                       ? search_layouts(log, frames_folder, frames)
                                       : find_named_poses(log, options.pose_file);
  if (found) found->times = find_times(log, frames_folder);
  return found;
}

PoseNotes assign_poses(const PoseFiles& files, const LogOptions& options,
                       std::vector<FrameFile>& frames) {
  PoseNotes notes{std::string(files.layout->description), false, {}};
  assign_times(files.times, files.layout->matching, frames);
  if (files.layout->matching == Matching::own_file) {
    assign_own_poses(files, options, frames, notes);
  } else {
    assign_trajectory(files, options, frames, notes);
  }
  for (FrameFile& frame : frames) {
    if (frame.pose)
      frame.pose->translation = frame.pose->translation * options.metres_in_pose_unit();
  }
  return notes;
}

}  // namespace changedet::io
