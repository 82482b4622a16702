// `changedet novelty`: with no map, flags what is unlike anything seen so far (Algorithm 1).
#include <algorithm>
#include <fstream>
#include <iostream>
#include <optional>

#include "changedet/novelty/kernel_novelty.hpp"
#include "changedet/segment/neighbour_edges.hpp"
#include "cli/command.hpp"
#include "cli/drive.hpp"
#include "cli/interrupt.hpp"
#include "cli/terminal.hpp"
#include "io/file.hpp"
#include "model/lidar_model.hpp"
#include "pipeline/lidar/scan_describer.hpp"
#include "report/files.hpp"
#include "report/folder_draft.hpp"

namespace changedet::cli {
namespace {

struct NoveltyArguments {
  Path log, output;
  std::uint64_t warm_up = 3, memory = 4096, least_voxels = 5;
  Options options;
  io::LogOptions log_options;
};

struct Sighting {
  std::uint64_t id = 0;
  Box box;
  std::size_t voxels = 0;
};

struct ScanNovelty {
  std::vector<PointLabel> labels;
  std::vector<Sighting> sightings;
};

class NoveltyScout {
 public:
  explicit NoveltyScout(const NoveltyArguments& args)
      : args_(args),
        model_(LidarModel::load_or_built_in(args.options.lidar.model)),
        describer_(args.options),
        seen_(static_cast<float>(args.options.lidar.novelty_threshold), args.memory) {}

  ScanNovelty look(const io::ScanFrame& frame) {
    const lidar::DescribedScan voxels = describer_.describe(frame.scan());
    const std::vector<std::uint32_t> novel = find_and_learn(voxels.features);
    ScanNovelty result{std::vector<PointLabel>(voxels.voxel_of_point.size()), {}};
    if (voxels.centres.empty() || ++scans_ <= args_.warm_up) return result;

    std::vector<PointLabel> labels(voxels.centres.size(), {PointState::unchanged});
    for (const std::vector<std::uint32_t>& group : groups(voxels.centres, novel)) {
      if (group.size() < args_.least_voxels) continue;
      const auto id = static_cast<std::uint16_t>(++sightings_);
      Box box;
      for (const std::uint32_t voxel : group) {
        labels[voxel] = {PointState::appeared, id};
        box.extend(voxels.centres[voxel]);
      }
      result.sightings.push_back(
          {sightings_, box.grown(args_.options.lidar.voxel_size_m / 2), group.size()});
    }
    for (std::size_t i = 0; i < result.labels.size(); ++i) {
      if (voxels.voxel_of_point[i] >= 0) result.labels[i] = labels[voxels.voxel_of_point[i]];
    }
    return result;
  }

  std::uint64_t judged() const { return scans_ - std::min(scans_, args_.warm_up); }
  std::uint64_t sightings() const { return sightings_; }

 private:
  /// The whole scan is judged before any of it is learned, or an object's first voxel would make
  /// the rest of it familiar.
  std::vector<std::uint32_t> find_and_learn(const std::vector<FeatureVector>& features) {
    std::vector<std::uint32_t> novel;
    for (std::uint32_t i = 0; i < features.size(); ++i) {
      if (seen_.is_novel(model_.embed(features[i]))) novel.push_back(i);
    }
    for (const FeatureVector& voxel : features) seen_.observe(model_.embed(voxel));
    return novel;
  }

  std::vector<std::vector<std::uint32_t>> groups(const std::vector<Vec3d>& centres,
                                                 const std::vector<std::uint32_t>& voxels) const {
    std::vector<Vec3d> positions;
    positions.reserve(voxels.size());
    for (const std::uint32_t voxel : voxels) positions.push_back(centres[voxel]);
    const Segmentation pieces =
        connected_pieces({std::vector<std::int32_t>(voxels.size()), 1},
                         neighbour_edges(positions, 2.5 * args_.options.lidar.voxel_size_m));
    std::vector<std::vector<std::uint32_t>> members(pieces.count);
    for (std::size_t i = 0; i < voxels.size(); ++i) {
      members[pieces.segment_of[i]].push_back(voxels[i]);
    }
    return members;
  }

  const NoveltyArguments& args_;
  LidarModel model_;
  lidar::ScanDescriber describer_;
  OnlineNovelty<Embedding> seen_;
  std::uint64_t scans_ = 0, sightings_ = 0;
};

void print_sighting(const std::string& scan, const Sighting& sighting) {
  std::cout << sighting.id << "  scan " << printable(scan) << "  "
            << counted(sighting.voxels, "voxel") << "  " << fixed(sighting.box.size(), 1, " x ")
            << " m at " << fixed(sighting.box.centre(), 1) << '\n';
}

/// Written as the drive goes, so that nothing piles up in memory.
class NoveltyFolder {
 public:
  explicit NoveltyFolder(const Path& folder) : draft_(folder, "novelty") {
    std::filesystem::create_directories(draft_.stage(kList).parent_path());
    list_.open(draft_.stage(kList));
    list_ << "id,scan,voxels,min_x,min_y,min_z,max_x,max_y,max_z\n";
  }

  void add(std::size_t index, const std::string& name, const ScanNovelty& found) {
    report::write_file(draft_.stage(Path("labels") / (name + ".label")), found.labels);
    for (const auto& [id, box, voxels] : found.sightings) {
      list_ << id << ',' << index << ',' << voxels << ',' << fixed(box.min, 2, ",") << ','
            << fixed(box.max, 2, ",") << '\n';
    }
  }

  void finish() {
    list_.close();
    if (!list_) throw Error(ErrorCode::io, (draft_.folder() / kList).string() + ": cannot write");
    draft_.commit(kList);
  }

 private:
  static constexpr const char* kList = "novelty.csv";
  report::FolderDraft draft_;
  std::ofstream list_;
};

void find_novelty(const NoveltyArguments& args) {
  if (args.memory < 1 || args.memory > 1'000'000) io::fail("--memory must be from 1 to 1000000");
  const io::Log log = open_log(args.log, args.log_options);
  const InterruptGuard guard;
  NoveltyScout scout(args);
  std::optional<NoveltyFolder> folder;
  if (!args.output.empty()) folder.emplace(args.output);
  for (std::size_t i = 0; i < log.scans().size(); ++i, throw_if_interrupted()) {
    const io::ScanFrame frame = log.read_scan(i);
    const ScanNovelty found = scout.look(frame);
    for (const Sighting& sighting : found.sightings) print_sighting(frame.name, sighting);
    if (folder) folder->add(i, frame.name, found);
  }
  if (scout.judged() == 0) {
    io::fail(args.log,
             "no scan is left to judge after a --warm-up of " + counted(args.warm_up, "scan"));
  }
  if (folder) folder->finish();
  std::cout << counted(scout.sightings(), "novel thing") << " in "
            << counted(scout.judged(), "judged scan") << '\n';
}

}  // namespace

void add_novelty(Command root) {
  Command command =
      root.subcommand("novelty", "Flag what is unlike anything earlier in a lidar log");
  auto& args = command.state<NoveltyArguments>();
  command.required("LOG", &args.log, "A lidar log");
  command.option("-o,--output", &args.output, "A folder for novelty.csv and labels/");
  command.option("--warm-up", &args.warm_up, "First scans, which are learned but not judged");
  command.option("--memory", &args.memory, "Most voxels to remember");
  command.option("--least-voxels", &args.least_voxels, "Smaller groups are not reported");
  command.settings(&args.options);
  command.log_options(&args.log_options);
  command.run([&args] { find_novelty(args); });
}

}  // namespace changedet::cli
