#include "cli/playback.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>

#include "cli/interrupt.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "io/file.hpp"
#include "io/images/image.hpp"

namespace changedet::cli {
namespace {

// Not on standard error, so that a failure is the only line there.
void tell(const std::string& reading) { std::cout << printable(reading) << std::endl; }

struct DriveFrame {
  std::uint32_t log = 0;
  std::size_t index = 0;
  double order = 0;
};

// The frames of one sensor from all logs: by time, or spread evenly if some log has no times.
std::vector<DriveFrame> interleave(const std::vector<io::Log>& logs,
                                   const std::vector<io::FrameFile>& (io::Log::*files_of)() const) {
  const bool timed =
      logs.size() > 1 && std::all_of(logs.begin(), logs.end(), [&](const io::Log& log) {
        const std::vector<io::FrameFile>& files = (log.*files_of)();
        return std::all_of(files.begin(), files.end(), [](auto& file) { return file.time_s; });
      });
  std::vector<DriveFrame> frames;
  for (std::uint32_t log = 0; log < logs.size(); ++log) {
    const std::vector<io::FrameFile>& files = (logs[log].*files_of)();
    for (std::size_t i = 0; i < files.size(); ++i) {
      frames.push_back({log, i, timed ? *files[i].time_s : static_cast<double>(i) / files.size()});
    }
  }
  std::stable_sort(frames.begin(), frames.end(),
                   [](auto& a, auto& b) { return a.order < b.order; });
  return frames;
}

// Frames of one log that cannot be read. A few are left out; more mean that the log is misread.
class DamagedFrames {
 public:
  explicit DamagedFrames(std::size_t frames) : frames_(frames) {}

  // The frame, or nothing if it is damaged.
  template <class Read>
  auto attempt(const Read& read) -> std::optional<decltype(read())> {
    constexpr std::size_t kFramesForEachDamaged = 4;
    try {
      return read();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::bad_input) throw;
      causes_.emplace_back(error.what());
    }
    if (causes_.size() * kFramesForEachDamaged <= frames_) return std::nullopt;
    io::fail(causes_.front() + (causes_.size() > 1 ? "; more frames cannot be read either" : ""));
  }

  const std::string& last_cause() const { return causes_.back(); }

  void warn() const {
    if (causes_.empty()) return;
    say("warning: damaged frames are left out: " + std::to_string(causes_.size()) + " of " +
        std::to_string(frames_) + " (the first is " + causes_.front() + ")");
  }

 private:
  std::size_t frames_;
  std::vector<std::string> causes_;
};

// Calls `take(name, frame, fault)` for each scan, and then for each photo. A frame that has a
// `fault` cannot be used, and may be blank.
template <class Take>
void play(const std::vector<io::Log>& logs, const char* label, const Take& take) {
  const std::vector<DriveFrame> scans = interleave(logs, &io::Log::all_scans);
  const std::vector<DriveFrame> photos = interleave(logs, &io::Log::photos);
  std::vector<DamagedFrames> bad_scans, bad_photos;
  for (const io::Log& log : logs) {
    bad_scans.emplace_back(log.all_scans().size());
    bad_photos.emplace_back(log.photos().size());
  }
  std::optional<Progress> progress(std::in_place, label, scans.size() + photos.size());
  const auto hand_over = [&](const DriveFrame& at, const io::FrameFile& file, const auto& frame,
                             const std::string& fault) {
    const std::string prefix = logs.size() > 1 ? "log" + std::to_string(at.log) + '-' : "";
    // The library does not know which file a frame came from.
    io::blaming(file.path, [&] { take(prefix + file.name, frame, fault); });
    progress->step();
    throw_if_interrupted();
  };
  for (const DriveFrame& at : scans) {
    const io::FrameFile& file = logs[at.log].all_scans()[at.index];
    const auto frame = bad_scans[at.log].attempt([&] { return logs[at.log].read_scan(file); });
    if (!frame) {
      hand_over(at, file, Scan{{}, {}, {}, at.log, file.time_s}, bad_scans[at.log].last_cause());
      continue;
    }
    for (const std::string& note : frame->notes) tell(file.path.string() + ": " + note);
    Scan scan = frame->scan();
    scan.lidar = scan.merged ? 0 : at.log;
    scan.on_progress = [&](double share) {
      progress->show_part(share);
      throw_if_interrupted();
    };
    hand_over(at, file, scan, file.pose ? "" : "the log has no pose for it");
  }
  for (const DriveFrame& at : photos) {
    const io::FrameFile& file = logs[at.log].photos()[at.index];
    const auto frame =
        bad_photos[at.log].attempt([&] { return logs[at.log].read_photo(at.index); });
    const Image blank{1, 1, PixelFormat::grey8, {0}};
    hand_over(at, file, frame ? frame->photo() : Photo{blank.view(), file.pose, file.time_s},
              frame ? "" : bad_photos[at.log].last_cause());
  }
  progress.reset();
  for (const DamagedFrames& damaged : bad_scans) damaged.warn();
  for (const DamagedFrames& damaged : bad_photos) damaged.warn();
}

constexpr Sensor frame_sensor(const Scan&) { return Sensor::lidar; }
constexpr Sensor frame_sensor(const Photo&) { return Sensor::camera; }

// The sensor that the logs have and the map lacks. Throws if that leaves nothing to compare.
std::optional<Sensor> find_unmapped_sensor(const Map& map, const std::vector<io::Log>& logs) {
  bool scans = false, photos = false;
  for (const io::Log& log : logs) {
    scans = scans || !log.scans().empty();
    photos = photos || !log.photos().empty();
  }
  const MapInfo info = map.info();
  const bool lidar = info.lidar.voxel_size_m > 0, camera = !info.camera.model.empty();
  if (!(scans && lidar) && !(photos && camera)) {
    throw Error(ErrorCode::mismatch, logs.front().folder().string() + ": holds " +
                                         (scans ? "scans, but the map has no lidar part"
                                                : "images, but the map has no camera part"));
  }
  if (scans && !lidar) return Sensor::lidar;
  if (photos && !camera) return Sensor::camera;
  return std::nullopt;
}

void skip_frame(const std::string& name, const Scan& scan, FrameStatus status,
                const std::string& reason, Recorder& recorder) {
  recorder.skip(name, scan.points.count, status, reason, scan.time_s);
}

void skip_frame(const std::string& name, const Photo& photo, FrameStatus status,
                const std::string& reason, Recorder& recorder) {
  recorder.skip(name, photo, status, reason);
}

template <class Frame>
void compare_and_record(const std::string& name, const Frame& frame, Detector& detector,
                        Recorder& recorder) {
  const auto start = std::chrono::steady_clock::now();
  const auto& result = detector.detect(frame);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  recorder.add(name, frame, result, taken.count());
}

void introduce(const io::Log& log) {
  const std::string folder = log.folder().string() + ": ";
  for (const std::string& note : log.notes()) tell(folder + note);
  for (const std::string& warning : log.warnings()) say(("warning: " + folder).append(warning));
}

// Single files go last, so that a log's place in the list is its lidar's number. Several
// clouds are the tiles of one.
std::vector<io::Log> open_logs(std::vector<std::filesystem::path> sources,
                               const io::LogOptions& options) {
  const auto files = std::stable_partition(sources.begin(), sources.end(), [](auto& source) {
    return std::filesystem::is_directory(source);
  });
  if (!options.still && std::count_if(files, sources.end(), io::is_image_file) > 1) {
    io::fail("several photos: give their folder, or --still if the camera did not move");
  }
  const auto tiles = std::stable_partition(files, sources.end(), [&](auto& source) {
    return options.still || !io::is_cloud_file(source);
  });
  const auto logs_end = sources.end() - tiles > 1 ? tiles : sources.end();
  std::vector<io::Log> logs;
  for (auto source = sources.begin(); source != logs_end; ++source)
    logs.push_back(open_log(*source, options));
  if (logs_end != sources.end())
    introduce(logs.emplace_back(std::vector(tiles, sources.end()), options));
  return logs;
}

}  // namespace

void declare_log_options(Command& command, io::LogOptions* options) {
  const std::vector<std::string> units{"auto", "m", "cm", "mm", "ft", "us-ft"};
  command.option("--pose-file", &options->pose_file,
                 "The poses' file or folder, within each log or anywhere");
  command.flag("--still", &options->still, "The sensor did not move, so it needs no poses");
  command.choice("--poses", &options->poses, {"auto", "sensor", "camera", "viewpoint", "inverse"},
                 "What the pose file follows, or to take poses from the PCDs' VIEWPOINT");
  command.choice("--points", &options->points, {"auto", "sensor", "world"},
                 "The frame of the scans' points");
  command.choice("--quaternion", &options->quaternion, {"auto", "xyzw", "wxyz"},
                 "The order in pose rows that have no header");
  command.choice("--units", &options->units, units, "The unit of points and poses");
  command.choice("--height-units", &options->height_units, units,
                 "The unit of the points' z, if it differs");
  command.choice("--pose-units", &options->pose_units, units, "The poses' unit, if it differs");
  command.choice("--bin-layout", &options->bin_layout, {"auto", "kitti", "nuscenes", "nclt", "xyz"},
                 "The layout of .bin files");
  command.flag("--no-check", &options->unchecked,
               "Take a log as it is, even if it contradicts itself");
}

io::Log open_log(const std::filesystem::path& folder, const io::LogOptions& options) {
  io::Log log(folder, options);
  introduce(log);
  return log;
}

Map make_map(const std::vector<std::filesystem::path>& sources, const std::filesystem::path& path,
             const Options& options, WriteMode mode, const io::LogOptions& log_options,
             MappingSummary* summary) {
  const InterruptGuard guard;
  Mapper mapper(path, options, mode);
  play(open_logs(sources, log_options), "mapping",
       [&](const std::string&, const auto& frame, const std::string& fault) {
         if (fault.empty()) mapper.add(frame);
       });
  throw_if_interrupted();
  Map map = mapper.finish();
  if (const double voxel_size_m = map.info().lidar.voxel_size_m;
      mode != WriteMode::extend && voxel_size_m > options.lidar.voxel_size_m) {
    tell("the cloud's points are far apart, so the voxels are " +
         std::to_string(std::lround(100 * voxel_size_m)) + " cm; --voxel-size-m sets another size");
  }
  if (summary != nullptr) *summary = mapper.summary();
  return map;
}

Summary detect_changes(const Map& map, const std::vector<std::filesystem::path>& logs,
                       const std::filesystem::path& folder, const Options& options,
                       const Exports& exports, const io::LogOptions& log_options,
                       const History& since) {
  const InterruptGuard guard;
  const std::vector<io::Log> opened = open_logs(logs, log_options);
  const std::optional<Sensor> unmapped = find_unmapped_sensor(map, opened);
  Detector detector(map, options, since);
  Recorder recorder(folder, map, exports);
  play(opened, "detecting",
       [&](const std::string& name, const auto& frame, const std::string& fault) {
         if (const Sensor sensor = frame_sensor(frame); sensor == unmapped) {
           skip_frame(name, frame, FrameStatus::unmapped,
                      std::string("the map has no ") + name_of(sensor) + " part", recorder);
         } else if (!fault.empty()) {
           skip_frame(name, frame, FrameStatus::lost, fault, recorder);
         } else {
           compare_and_record(name, frame, detector, recorder);
         }
       });
  return recorder.finish(detector);
}

}  // namespace changedet::cli
