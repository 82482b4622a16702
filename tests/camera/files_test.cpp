// The camera through the facade and the command: map files, result folders and training.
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
