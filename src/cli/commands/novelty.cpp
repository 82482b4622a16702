// `changedet novelty`: with no map, flags what is unlike anything seen so far (Algorithm 1).
#include <fstream>
#include <iostream>
#include <optional>

#include "cli/command.hpp"
#include "cli/interrupt.hpp"
#include "cli/playback.hpp"
#include "cli/terminal.hpp"
#include "io/file.hpp"
#include "output/files.hpp"
#include "output/folder_draft.hpp"
#include "training/online_novelty_detector.hpp"

namespace changedet::cli {
namespace {

struct NoveltyArguments {
  Path log, output;
  training::OnlineNoveltyOptions novelty;
  Options options;
  io::LogOptions log_options;
};

void print_object(const std::string& scan, const training::NovelObject& object) {
  std::cout << object.id << "  scan " << printable(scan) << "  " << counted(object.voxels, "voxel")
            << "  " << fixed(object.box.size(), 1, " x ") << " m at "
            << fixed(object.box.centre(), 1) << '\n';
}

/// Written as the drive goes, so that nothing piles up in memory.
class NoveltyFolder {
 public:
  explicit NoveltyFolder(const Path& folder) : draft_(folder, "novelty") {
    std::filesystem::create_directories(draft_.stage(kList).parent_path());
    list_.open(draft_.stage(kList));
    list_ << "id,scan,voxels,min_x,min_y,min_z,max_x,max_y,max_z\n";
  }

  void add(std::size_t index, const std::string& name, const training::ScanNovelty& found) {
    output::write_file(draft_.stage(Path("labels") / (name + ".label")), found.labels);
    for (const auto& [id, box, voxels] : found.objects) {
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
  output::FolderDraft draft_;
  std::ofstream list_;
};

void find_novelty(const NoveltyArguments& args) {
  if (args.novelty.memory < 1 || args.novelty.memory > 1'000'000)
    io::fail("--memory must be from 1 to 1000000");
  const io::Log log = open_log(args.log, args.log_options);
  const InterruptGuard guard;
  training::OnlineNoveltyDetector detector(args.options, args.novelty);
  std::optional<NoveltyFolder> folder;
  if (!args.output.empty()) folder.emplace(args.output);
  for (std::size_t i = 0; i < log.all_scans().size(); ++i, throw_if_interrupted()) {
    const io::FrameFile& file = log.all_scans()[i];
    const io::ScanFrame frame = log.read_scan(file);
    const training::ScanNovelty found =
        file.pose ? detector.detect(frame.scan())
                  : training::ScanNovelty{std::vector<PointLabel>(frame.cloud.points.size()), {}};
    for (const training::NovelObject& object : found.objects) print_object(frame.name, object);
    if (folder) folder->add(i, frame.name, found);
  }
  if (detector.judged() == 0) {
    io::fail(args.log, "no scan is left to judge after a --warm-up of " +
                           counted(args.novelty.warm_up, "scan"));
  }
  if (folder) folder->finish();
  std::cout << counted(detector.object_count(), "novel thing") << " in "
            << counted(detector.judged(), "judged scan") << '\n';
}

}  // namespace

void add_novelty(Command root) {
  Command command =
      root.subcommand("novelty", "Flag what is unlike anything earlier in a lidar log");
  auto& args = command.state<NoveltyArguments>();
  command.required("LOG", &args.log, "A lidar log");
  command.option("-o,--output", &args.output, "A folder for novelty.csv and labels/");
  command.option("--warm-up", &args.novelty.warm_up,
                 "First scans, which are learned but not judged");
  command.option("--memory", &args.novelty.memory, "Most voxels to remember");
  command.option("--least-voxels", &args.novelty.least_voxels, "Smaller groups are not reported");
  command.settings(&args.options);
  command.log_options(&args.log_options);
  command.run([&args] { find_novelty(args); });
}

}  // namespace changedet::cli
