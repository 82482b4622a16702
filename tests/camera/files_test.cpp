// The camera through the facade and the command: map files, result folders and training.
#include <sstream>

#include "camera/mural.hpp"
#include "changedet/recorder.hpp"
#include "cli/shell.hpp"
#include "output/pictures.hpp"
#include "sim/scenario.hpp"
#include "sim/sites/props.hpp"

namespace changedet::test {
namespace {

Map map_of_photo(const std::filesystem::path& path, const Image& image,
                 WriteMode mode = WriteMode::create) {
  Mapper mapper(path, {}, mode);
  mapper.add(Photo{image.view(), at(0)});
  return mapper.finish();
}

Image black_photo() { return painted(mural(0), {0, 0, 384, 192}, {}); }

/// Shaded, and in the middle of `kLeftSpot`.
Image with_ball(Image image) {
  for (int y = -30; y <= 30; ++y) {
    for (int x = -30; x <= 30; ++x) {
      if (x * x + y * y > 30 * 30) continue;
      const auto light = static_cast<std::uint8_t>(250 - (square(x + 10) + square(y + 10)) / 12);
      image = painted(std::move(image), {80 + x, 95 + y, 81 + x, 96 + y}, {20, 40, light});
    }
  }
  return image;
}

void save_png(const std::filesystem::path& path, const Image& image) {
  Image rgba{image.width, image.height, PixelFormat::rgba8, {}};
  for (auto bgr = image.bytes.begin(); bgr != image.bytes.end(); bgr += 3) {
    rgba.bytes.insert(rgba.bytes.end(), {bgr[2], bgr[1], bgr[0], 255});
  }
  const Bytes bytes = output::encode_png(rgba);
  save(path, {bytes.begin(), bytes.end()});
}

}  // namespace

TEST_CASE("a drive of black photos leaves a map as it was") {
  const TempDir folder;
  const std::string id = map_of_photo(folder / "map", mural(0)).info().id;
  const WriteMode mode = GENERATE(WriteMode::overwrite, WriteMode::extend);
  CHECK(error_of([&] { map_of_photo(folder / "map", black_photo(), mode); }) ==
        ErrorCode::bad_input);
  CHECK(Map::open(folder / "map").info().id == id);
}

TEST_CASE("black photos do not cost a drive its scans") {
  const TempDir folder;
  sim::Scene scene;
  scene.add(sim::make_block({3, 2, 3}), 4, 6);
  sim::Lidar lidar;
  lidar.columns = 360;
  const sim::Sweep sweep = cast(scene, lidar, lidar.vehicle_from_sensor(), 1);
  const Image black = black_photo();
  Mapper mapper(folder / "map");
  mapper.add(sweep.scan());
  mapper.add(Photo{black.view(), at(0)});
  const MapInfo info = mapper.finish().info();
  CHECK(info.lidar.tiles > 0);
  CHECK(info.camera.model.empty());
}

TEST_CASE("a recorder refuses a bad frame, and outlasts an edit of its map") {
  const TempDir folder;
  Map map = map_of_photo(folder / "map", mural(0));
  Detector detector(map);
  Recorder recorder(folder / "result", map);
  const Image red = painted(mural(0), kLeftSpot, kRed);
  const Photo photo{red.view(), at(0)};
  const PhotoResult& result = detector.detect(photo);
  REQUIRE(result.changes.size() == 1);

  Photo no_pixels = photo;
  no_pixels.image.data = nullptr;
  Scan mirrored;
  mirrored.world_from_sensor.rotation[2].z = -1;
  CHECK(error_of([&] { recorder.add("a", no_pixels, result, 1); }) == ErrorCode::invalid_argument);
  CHECK(error_of([&] { recorder.add("a", mirrored, {}, 1); }) == ErrorCode::invalid_argument);

  recorder.add("a", photo, result, 1);
  map.forget_visit(0, 0);
  recorder.finish(detector);
  CHECK(has(load(folder / "result/report.html"), R"("before":"/9j/)"));  // A JPEG in base64.
}

TEST_CASE_METHOD(Shell, "`ignore --place` silences a part of one picture, also after a merge") {
  save_png(folder / "a/images/0.png", mural(0));
  save_png(folder / "other/images/0.png", mural(1));
  save_png(folder / "b/images/0.png", painted(mural(0), kLeftSpot, kRed));
  CHECK_FALSE(has(succeed("map a -o site.cdmap"), "curl"));
  succeed("map other -o other.cdmap");
  check_refusal("ignore site.cdmap 50 50 110 140 --place 1", "no camera place 1");
  check_refusal("ignore site.cdmap 400 50 500 140 --place 0", "384x192");
  check_refusal("ignore site.cdmap 0 0 0 9 9 9 --place 0", "X0 Y0 X1 Y1");
  succeed("ignore site.cdmap 50 50 110 140 --place 0");
  succeed("merge other.cdmap site.cdmap -o both.cdmap");
  const IgnoredRegion region = Map::open(folder / "both.cdmap").info().ignored.at(0);
  CHECK((region.place == 1 && region.box.max.x == 110));
  CHECK_FALSE(has(succeed("detect both.cdmap b -o quiet"), "appeared"));
  succeed("undo both.cdmap " + std::to_string(region.edit_id));
  CHECK(has(succeed("detect both.cdmap b -o loud"), "appeared"));
}

TEST_CASE_METHOD(Shell, "`map` tells how to get the backbone for a camera that moves") {
  for (const int i : {0, 1}) save_png(folder / "a/images" / (std::to_string(i) + ".png"), mural(i));
  CHECK(has(succeed("map a -o site.cdmap"), "curl -LO"));
  CHECK_FALSE(has(succeed("map a -o named.cdmap --camera-model cells"), "curl"));
}

// Version 0.2.0 made it from `gallery(2)` at 520 patches, with the ball accepted at the
// second place. Never write it again.
TEST_CASE("a learned map without general words detects, and can be extended", "[.backbone]") {
  const TempDir folder;
  const std::filesystem::path path = folder / "map";
  std::filesystem::copy_file(CHANGEDET_FIXTURES "/format2-learned.cdmap", path);
  const char* backbone = std::getenv("CHANGEDET_BACKBONE");
  REQUIRE(backbone != nullptr);
  Options options;
  options.camera.backbone = backbone;
  const auto flagged = [&](int place) {
    const Image photo = with_ball(mural(place));
    Detector detector(Map::open(path), options);
    const PhotoResult& result = detector.detect(Photo{photo.view(), at(10 * place)});
    CHECK(result.place == place);
    CHECK(share_flagged(result, {140, 0, 384, 192}) == 0);
    return share_flagged(result, kLeftSpot);
  };
  CHECK(flagged(1) == 0);
  Map::open(path).undo(1);
  CHECK(flagged(1) > 0.5);

  Mapper mapper(path, options, WriteMode::extend);
  for (const int place : {1, 2}) {
    const Image photo = mural(place, 2);
    mapper.add(Photo{photo.view(), at(10 * place)});
  }
  CHECK(mapper.finish().info().camera.visits == 4);
  CHECK(flagged(1) > 0.5);
  CHECK(flagged(2) > 0.5);
}

TEST_CASE_METHOD(Shell, "`train --part confidence` learns which flagged areas are real") {
  Image after = mural(0), truth = black_photo();
  for (int i = 0; i < 24; ++i) {
    const int left = 14 + 46 * (i % 8), top = 16 + 60 * (i / 8), side = i % 2 == 0 ? 26 : 10;
    const Rectangle spot{left, top, left + side, top + side};
    after = painted(std::move(after), spot, kRed);
    if (i % 2 == 0) truth = painted(std::move(truth), spot, {255, 255, 255});
  }
  save_png(folder / "case/before/images/0.png", mural(0));
  save_png(folder / "case/after/images/0.png", after);
  save_png(folder / "case/truth/0.png", truth);
  CHECK(has(succeed("train cells case --part confidence -o own.weights"), "24 examples"));
  const std::string text = load(folder / "own.weights");
  std::istringstream line(text.substr(text.find("calibration")));
  std::string title;
  double of_peak = 0, of_area = 0;
  line >> title >> of_peak >> of_area;
  CHECK(of_area > 1);  // Only the large ones were marked.
  check_refusal("train cells case --part confidence --profile structure -o other", "objects only");
}

TEST_CASE_METHOD(Shell, "`train cells` fits weights that find a change, and needs changes") {
  const auto write_case = [&](std::uint8_t label) {
    for (int i = 0; i < 3; ++i) {
      const std::string name = std::to_string(i) + ".png";
      const Rectangle& spot = i == 1 ? kRightSpot : kLeftSpot;
      save_png(folder / "case/before/images" / name, mural(i));
      save_png(folder / "case/after/images" / name, painted(mural(i), spot, i == 1 ? kBlue : kRed));
      save_png(folder / "case/truth" / name, painted(black_photo(), spot, {label, label, label}));
    }
  };
  write_case(0);
  check_refusal("train cells case -o own.weights", "marks too little");
  write_case(255);
  CHECK(has(succeed("train cells case -o own.weights"), "Fitted `objects`"));

  Options options;
  options.camera.weights = folder / "own.weights";
  Detector detector(map_of_photo(folder / "map", mural(7)), options);
  const Image same = mural(7), red = painted(same, kLeftSpot, kRed);
  CHECK(detector.detect(Photo{same.view(), at(0)}).changes.empty());
  CHECK(kLeftSpot.is(detector.detect(Photo{red.view(), at(0)}).changes.at(0)));
}

TEST_CASE_METHOD(Shell, "`train learned` fits weights that find a change", "[.backbone]") {
  const Bgr white{255, 255, 255};
  for (int i = 0; i < 6; ++i) {
    const std::string name = std::to_string(i) + ".png";
    Image after = mural(i, 2), truth = black_photo();
    for (int thing = 0; thing < 6; ++thing) {
      const int left = 10 + 60 * thing + 3 * i, top = 10 + (thing + i) % 2 * 100;
      const Rectangle spot{left, top, left + 36, top + 60};
      after = painted(std::move(after), spot, thing % 3 == 0 ? kBlue : kRed);
      truth = painted(std::move(truth), spot, white);
    }
    save_png(folder / "case/before/images" / name, mural(i));
    save_png(folder / "case/after/images" / name, after);
    save_png(folder / "case/truth" / name, truth);
  }
  const char* path = std::getenv("CHANGEDET_BACKBONE");
  REQUIRE(path != nullptr);
  const std::string backbone = std::string(" --backbone '") + path + "'";
  check_refusal("train learned case -o own.weights", "--backbone");
  succeed("train learned case -o own.weights --camera-patches 250" + backbone);

  save_png(folder / "a/images/0.png", mural(7));
  save_png(folder / "b/images/0.png", painted(mural(7), kLeftSpot, kRed));
  succeed(
      "map a -o site.cdmap --camera-model learned --camera-patches 250 --camera-weights "
      "own.weights" +
      backbone);
  CHECK(has(succeed("detect site.cdmap b -o result" + backbone), "appeared"));
  CHECK_FALSE(has(succeed("detect site.cdmap a -o same" + backbone), "appeared"));
  CHECK(has(run("detect site.cdmap b -o other").err, "facebook/dinov2-small"));
}

TEST_CASE_METHOD(Shell, "`train proposals` writes a header of finite weights") {
  check_refusal("train proposals -o weights.hpp --streets 0", "--streets");
  succeed("train proposals -o weights.hpp --streets 1");
  const std::string header = load(folder / "weights.hpp");
  CHECK(has(header, "kBuiltInProposals"));
  CHECK_FALSE((has(header, "nan") || has(header, "inf")));
}

}  // namespace changedet::test
