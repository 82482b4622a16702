// Time and memory of a still camera that watches traffic for a long time.
//
//   bench_camera_traffic photos 50000    the whole detector, with the cells model
//   bench_camera_traffic boxes 50000     its tracker alone
#include <sys/resource.h>

#include <cstdio>
#include <ctime>
#include <string>

#include "camera/changes/tracker.hpp"
#include "camera/mural.hpp"

namespace changedet::test {
namespace {

constexpr int kWidth = 384, kHeight = 192, kLanes = 3;

/// In each lane, one thing after another crosses the view at its own speed.
std::vector<Rectangle> traffic_at(int photo) {
  std::vector<Rectangle> things;
  for (int lane = 0; lane < kLanes; ++lane) {
    const int left = photo * (23 + 4 * lane) % (kWidth + 300), top = 8 + 64 * lane;
    if (left + 40 <= kWidth) things.push_back({left, top, left + 40, top + 28});
  }
  return things;
}

/// `step(photo)` returns the passers that it drained, and `standing()` the length of the list.
template <class Step, class Standing>
void watch(int photos, const Step& step, const Standing& standing) {
  std::puts("photos  CPU ms a photo  peak MB  changes  passers drained");
  std::size_t passers = 0;
  const int stretch = photos / 10;
  for (int done = 0; done + stretch <= photos; done += stretch) {
    const std::clock_t start = std::clock();
    for (int photo = done; photo < done + stretch; ++photo) passers += step(photo);
    const double ms = 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / stretch;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::printf("%6d  %14.4f  %7.1f  %7zu  %15zu\n", done + stretch, ms,
                static_cast<double>(usage.ru_maxrss) / 1024, standing(), passers);
    std::fflush(stdout);
  }
}

void watch_photos(int photos) {
  MemoryStore store;
  map_drive(store, gallery(1));
  Options options;
  options.threads = 1;
  Patrol patrol(store, {}, options);
  const Image background = mural(0);
  const auto step = [&](int photo) {
    Image image = background;
    for (const Rectangle& thing : traffic_at(photo)) image = painted(std::move(image), thing, kRed);
    patrol.look(image);
    return patrol.detector().drain_passers().size();
  };
  watch(photos, step, [&] { return patrol.changes().size(); });
}

void watch_boxes(int photos) {
  ChangeIds ids;
  camera::ImageTracker tracker(ids, 1);
  const camera::PhotoSize size{kWidth, kHeight};
  const auto step = [&](int photo) {
    std::vector<camera::Detection> detections;
    for (const auto& [left, top, right, bottom] : traffic_at(photo)) {
      const Boxf box{Vec3i{left, top, 0}.cast<float>(), Vec3i{right, bottom, 0}.cast<float>()};
      detections.push_back({ViewShift{1.0F / kWidth, 1.0F / kHeight} * box, 0.9F, {}, {}});
    }
    tracker.update(
        detections,
        {{static_cast<std::uint64_t>(photo)}, size, {{0, size, {}}}, {}, camera::kWholePhoto, [] {
           return Bytes(16'000, 1);
         }});
    return tracker.drain_passers().size();
  };
  watch(photos, step, [&] { return tracker.changes().size(); });
}

}  // namespace
}  // namespace changedet::test

int main(int argc, char** argv) {
  const int photos = argc == 3 ? std::atoi(argv[2]) : 0;
  const std::string what = argc == 3 ? argv[1] : "";
  if (photos < 10 || (what != "photos" && what != "boxes")) {
    std::fputs("usage: bench_camera_traffic photos|boxes COUNT\n", stderr);
    return 2;
  }
  (what == "photos" ? changedet::test::watch_photos : changedet::test::watch_boxes)(photos);
}
