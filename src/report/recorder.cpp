#include "changedet/recorder.hpp"

#include "facade/arguments.hpp"
#include "facade/map_impl.hpp"
#include "report/result_writer.hpp"

namespace changedet {
namespace {

/// It opens a `Map` of its own, which no later edit refreshes.
report::MapSource source_at(const std::filesystem::path& file) {
  const Map map = Map::open(file);
  return {file.lexically_normal(), map.info().id,
          [map](const Box& region) { return map.points(region); },
          [map](std::int64_t place) { return map.picture(place); }};
}

/// Runs one step of a recorder that is still open, with the disk's failures as `Error`s.
template <class Writer, class Step>
void with_writer(const std::unique_ptr<Writer>& writer, Step step) {
  if (!writer) throw Error(ErrorCode::invalid_argument, "the recorder has finished");
  try {
    step(*writer);
  } catch (const std::filesystem::filesystem_error& error) {
    throw Error(ErrorCode::io, error.path1().string() + ": " + error.code().message());
  }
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

void Recorder::skip(const std::string& name, std::size_t points, FrameStatus status) {
  with_writer(impl_, [&](Impl& writer) { writer.skip(name, points, status); });
}

void Recorder::finish(const Detector& detector) {
  const std::unique_ptr<Impl> last = std::move(impl_);
  with_writer(last, [&](Impl& writer) {
    writer.finish(detector.changes(), [&](std::uint64_t id) { return detector.patch(id); });
  });
}

std::vector<Patch> read_patches(const std::filesystem::path& folder,
                                const std::vector<std::uint64_t>& change_ids) {
  std::error_code ignored;
  if (!std::filesystem::exists(folder / report::kChangesName, ignored)) {
    throw Error(ErrorCode::bad_input, folder.string() + ": is not a result: no changes.json");
  }
  std::vector<Patch> patches;
  for (const std::uint64_t id : change_ids) {
    const std::filesystem::path path = folder / report::patch_name(id);
    if (!std::filesystem::exists(path, ignored)) {
      throw Error(ErrorCode::invalid_argument,
                  folder.string() + ": has no change " + report::text_of(id));
    }
    patches.push_back({report::read_file(path)});
  }
  return patches;
}

}  // namespace changedet
