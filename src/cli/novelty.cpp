// `changedet novelty`: with no map, flags what is unlike anything seen so far (Algorithm 1).
#include <fstream>
#include <iostream>
#include <optional>

#include "cli/command.hpp"
#include "cli/drive.hpp"
#include "cli/interrupt.hpp"
#include "cli/novelty_scout.hpp"
#include "cli/terminal.hpp"
#include "io/file.hpp"
#include "report/files.hpp"
#include "report/folder_draft.hpp"

namespace changedet::cli {
namespace {

struct NoveltyArguments {
  Path log, output;
  ScoutOptions scout;
  Options options;
  io::LogOptions log_options;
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
  if (args.scout.memory < 1 || args.scout.memory > 1'000'000)
    io::fail("--memory must be from 1 to 1000000");
  const io::Log log = open_log(args.log, args.log_options);
  const InterruptGuard guard;
  NoveltyScout scout(args.options, args.scout);
  std::optional<NoveltyFolder> folder;
  if (!args.output.empty()) folder.emplace(args.output);
  for (std::size_t i = 0; i < log.all_scans().size(); ++i, throw_if_interrupted()) {
    const io::FrameFile& file = log.all_scans()[i];
    const io::ScanFrame frame = log.read_scan(file);
    const ScanNovelty found =
        file.pose ? scout.look(frame.scan())
                  : ScanNovelty{std::vector<PointLabel>(frame.cloud.points.size()), {}};
    for (const Sighting& sighting : found.sightings) print_sighting(frame.name, sighting);
    if (folder) folder->add(i, frame.name, found);
  }
  if (scout.judged() == 0) {
    io::fail(args.log, "no scan is left to judge after a --warm-up of " +
                           counted(args.scout.warm_up, "scan"));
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
  command.option("--warm-up", &args.scout.warm_up, "First scans, which are learned but not judged");
  command.option("--memory", &args.scout.memory, "Most voxels to remember");
  command.option("--least-voxels", &args.scout.least_voxels, "Smaller groups are not reported");
  command.settings(&args.options);
  command.log_options(&args.log_options);
  command.run([&args] { find_novelty(args); });
}

}  // namespace changedet::cli
