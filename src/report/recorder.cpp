#include "changedet/recorder.hpp"

#include "facade/arguments.hpp"
#include "facade/map_impl.hpp"
#include "report/json_files.hpp"
#include "report/result_writer.hpp"
#include "report/summary.hpp"

namespace changedet {
namespace {

/// It opens a `Map` of its own, which no later edit refreshes.
report::MapAccess source_at(const std::filesystem::path& file) {
  const Map map = Map::open(file);
  const MapInfo info = map.info();
  return {file.lexically_normal(),
          info.id,
          [map](const Box& region) { return map.points(region); },
          [map](std::int64_t place) { return map.picture(place); },
          !info.camera.model.empty(),
          info.lidar.voxel_size_m};
}

/// Runs one step of a recorder that is still open, with the disk's failures as `Error`s.
template <class Writer, class Step>
auto with_writer(const std::unique_ptr<Writer>& writer, Step step) {
  if (!writer) throw Error(ErrorCode::invalid_argument, "the recorder has finished");
  try {
    return step(*writer);
  } catch (const std::filesystem::filesystem_error& error) {
    throw Error(ErrorCode::io, error.path1().string() + ": " + error.code().message());
  }
}

/// Throws unless `folder` holds a whole result.
std::filesystem::path changes_file_of(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (!std::filesystem::exists(folder / report::kChangesName, ignored)) {
    throw Error(ErrorCode::bad_input, folder.string() + ": is not a result: no changes.json");
  }
  return folder / report::kChangesName;
}

}  // namespace

struct Recorder::Impl : report::ResultWriter {
  using ResultWriter::ResultWriter;
};

Recorder::Recorder(const std::filesystem::path& folder, const Map& map, const Exports& exports)
    : impl_(std::make_unique<Impl>(folder, source_at(map.impl_->file()), exports)) {}
Recorder::Recorder(Recorder&&) noexcept = default;
Recorder& Recorder::operator=(Recorder&&) noexcept = default;
Recorder::~Recorder() = default;

void Recorder::export_geojson(const std::string& crs) {
  with_writer(impl_, [&](Impl& writer) { writer.export_geojson(crs); });
}

void Recorder::add(const std::string& name, const Scan& scan, const ScanResult& result,
                   double milliseconds) {
  check_argument(scan);
  with_writer(impl_, [&](Impl& writer) { writer.add(name, scan, result, milliseconds); });
}

void Recorder::add(const std::string& name, const Photo& photo, const PhotoResult& result,
                   double milliseconds) {
  check_argument(photo);
  with_writer(impl_, [&](Impl& writer) { writer.add(name, photo, result, milliseconds); });
}

void Recorder::skip(const std::string& name, std::size_t points, FrameStatus status,
                    const std::string& reason, std::optional<double> time_s) {
  check_time(time_s);
  with_writer(impl_, [&](Impl& writer) { writer.skip(name, points, status, reason, time_s); });
}

void Recorder::skip(const std::string& name, const Photo& photo, FrameStatus status,
                    const std::string& reason) {
  check_argument(photo);
  with_writer(impl_, [&](Impl& writer) { writer.skip(name, photo, status, reason); });
}

Summary Recorder::finish(const Detector& detector) {
  const std::unique_ptr<Impl> last = std::move(impl_);
  return with_writer(last, [&](Impl& writer) {
    report::DriveResult drive_result{detector.marks(), detector.history(), detector.passers()};
    drive_result.map_from_drive = detector.map_from_drive();
    for (const Sensor sensor : {Sensor::lidar, Sensor::camera}) {
      if (writer.has_detected(sensor)) drive_result.coverage[sensor] = detector.coverage(sensor);
    }
    return writer.finish(std::move(drive_result));
  });
}

std::string summary_text(const Map& map, const MappingSummary& summary) {
  return report::describe_map(map.path(), map.info(), summary);
}

History read_history(const std::filesystem::path& folder) {
  const report::OpenIds open = report::read_open_ids(changes_file_of(folder));
  History history{read_patches(folder, open.ids), open.last_id};
  std::error_code ignored;
  if (std::filesystem::exists(folder / report::kRoutineName, ignored))
    history.routine = output::read_file(folder / report::kRoutineName);
  return history;
}

std::vector<Zone> read_zones(const std::filesystem::path& geojson, const std::string& name) {
  return report::read_geojson(geojson, name);
}

std::vector<Patch> read_patches(const std::filesystem::path& folder,
                                const std::vector<std::uint64_t>& change_ids) {
  changes_file_of(folder);
  std::error_code ignored;
  std::vector<Patch> patches;
  for (const std::uint64_t id : change_ids) {
    const std::filesystem::path path = folder / report::patch_name(id);
    if (!std::filesystem::exists(path, ignored)) {
      throw Error(ErrorCode::invalid_argument,
                  folder.string() + ": has no change " + output::text_of(id));
    }
    patches.push_back({output::read_file(path)});
  }
  return patches;
}

}  // namespace changedet
