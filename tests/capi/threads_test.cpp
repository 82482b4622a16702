// The thread rules of changedet.h, and the library's own threads, for ThreadSanitizer.
#include <future>
#include <string>

#include "frames.hpp"
#include "support/catch.hpp"
#include "support/temp_dir.hpp"

using namespace changedet;
using namespace changedet::test;

namespace {

template <class Body>
auto in_a_thread(Body body) {
  return std::async(std::launch::async, std::move(body));
}

Owned<changedet_options> two_threads() {
  changedet_options* options = nullptr;
  changedet_options_create(&options);
  changedet_options_set(options, "threads", "2");
  return {options, changedet_options_free};
}

std::size_t changed_points(const changedet_result* result) {
  return std::count_if(
      result->labels, result->labels + result->label_count,
      [](changedet_label label) { return label.state >= CHANGEDET_POINT_APPEARED; });
}

}  // namespace

TEST_CASE("Threads share const handles, pass others on, and keep results while a map is edited") {
  const TempDir dir;
  const auto options = two_threads();
  auto other_map = in_a_thread([&] { return map_in_c(dir / "other", options.get()); });
  const auto map = map_in_c(dir / "map", options.get());
  REQUIRE(other_map.get());

  const auto drive = [&] {
    const auto detector = detector_in_c(map.get(), options.get());
    std::vector<std::future<std::size_t>> readers;
    for (const sim::Sweep& sweep : patrol().after) {
      const auto* result = in_a_thread([&] { return detect_in_c(detector.get(), sweep); }).get();
      changedet_result_keep(result);
      readers.push_back(in_a_thread([result] {
        const std::size_t count = changed_points(result);
        changedet_result_release(result);
        return count;
      }));
    }
    std::size_t total = 0;
    for (auto& reader : readers) total += reader.get();
    return total;
  };
  auto first = in_a_thread(drive), second = in_a_thread(drive);

  changedet_map* editor = nullptr;
  REQUIRE(changedet_map_open((dir / "map").c_str(), &editor) == CHANGEDET_OK);
  const changedet_box overhead{{0, 0, 900}, {10, 10, 905}};
  for (int i = 0; i < 5; ++i) {
    std::int64_t edit = 0;
    CHECK(changedet_map_ignore(editor, &overhead, nullptr, &edit) == CHANGEDET_OK);
    CHECK(changedet_map_undo(editor, edit) == CHANGEDET_OK);
  }
  changedet_map_free(editor);

  const std::size_t total = first.get();
  CHECK(total > 100);
  CHECK(second.get() == total);
}

TEST_CASE("Each thread has its own last error") {
  const auto sees_only_its_own = [](const std::string& key) {
    const auto options = two_threads();
    for (int i = 0; i < 200; ++i) {
      changedet_options_set(options.get(), key.c_str(), "1");
      if (changedet_last_error() != "unknown option '" + key + "'") return false;
    }
    return true;
  };
  auto other = in_a_thread([&] { return sees_only_its_own("left"); });
  CHECK(sees_only_its_own("right"));
  CHECK(other.get());
}

#if CHANGEDET_WITH_OPENCV
TEST_CASE("Camera detectors in two threads share a map") {
  const sim::Camera camera;
  const sim::Picture picture = render(yard(), camera, camera.vehicle_from_camera(), 1);
  const ImageView view = picture.image.view();
  const auto pose = matrix_of(picture.world_from_camera);
  const changedet_photo photo{{view.data, view.width, view.height, view.stride, CHANGEDET_RGB8},
                              pose.data(),
                              {},
                              sizeof photo};
  const TempDir dir;
  const auto options = two_threads();
  changedet_mapper* mapper = nullptr;
  changedet_mapper_create((dir / "map").c_str(), options.get(), CHANGEDET_CREATE, &mapper);
  changedet_mapper_add_photo(mapper, &photo);
  changedet_mapper_finish(mapper);
  changedet_mapper_free(mapper);
  changedet_map* map = nullptr;
  REQUIRE(changedet_map_open((dir / "map").c_str(), &map) == CHANGEDET_OK);

  const auto unchanged = [&] {
    const auto detector = detector_in_c(map, options.get());
    const changedet_result* result = nullptr;
    return changedet_detector_detect_photo(detector.get(), &photo, &result) == CHANGEDET_OK &&
           result->status == CHANGEDET_FRAME_OK && result->change_count == 0 &&
           result->labels != nullptr && result->times != nullptr;
  };
  auto other = in_a_thread(unchanged);
  CHECK(unchanged());
  CHECK(other.get());
  changedet_map_free(map);
}
#endif
