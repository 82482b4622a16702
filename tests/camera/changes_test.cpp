// What a detector reports, from one photo to the next, and after the map has been edited.
#include <fstream>

#include "camera/cells/cells_model.hpp"
#include "camera/mural.hpp"
#include "camera/photo.hpp"
#include "changedet/vision/cells/weights_text.hpp"
#include "sim/scenario.hpp"
#include "support/catch.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {
namespace {

struct TwoChanges {
  TwoChanges() { map_drive(store, gallery(1)); }

  MemoryStore store;
  Image one = painted(mural(0), kLeftSpot, kRed);
  Image both = painted(one, kRightSpot, kBlue);
};

Change change_at(const Rectangle& spot, const PhotoResult& result) {
  const auto found = std::find_if(result.changes.begin(), result.changes.end(),
                                  [&](const Change& change) { return spot.is(change); });
  REQUIRE(found != result.changes.end());
  return *found;
}

bool is_flagged(const PhotoResult& result, const Rectangle& spot) {
  return result.mask.view().row((spot.top + spot.bottom) / 2)[(spot.left + spot.right) / 2] != 0;
}

}  // namespace

TEST_CASE_METHOD(TwoChanges, "a change has a box, a mask and the best-ranked feature") {
  const PhotoResult result = Patrol(store).look(one);
  CHECK(result.changes.size() == 1);
  CHECK(change_at(kLeftSpot, result).kind == ChangeKind::appeared);
  CHECK(is_flagged(result, kLeftSpot));
  CHECK_FALSE(is_flagged(result, kRightSpot));
  const RankedFeature& best = result.features.at(0);
  CHECK(result.changes[0].box.contains({best.x, best.y, 0}));
  CHECK(result.features.size() <= 2000);
}

TEST_CASE("what only the map shows has disappeared") {
  MemoryStore store;
  map_drive(store, {{painted(mural(0), kLeftSpot, kRed), at(0)}});
  CHECK(change_at(kLeftSpot, Patrol(store).look(mural(0))).kind == ChangeKind::disappeared);
}

TEST_CASE("a plain thing in the colour of its rough background comes and goes as such") {
  Image rough = mural(0);
  Random random(3);
  for (int speck = 0; speck < 5000; ++speck) {
    const int x = static_cast<int>(random.below(190)), y = static_cast<int>(random.below(192));
    const auto grey = static_cast<std::uint8_t>(40 + random.below(180));
    rough = painted(std::move(rough), {x, y, x + 3, y + 3}, {grey, grey, grey});
  }
  const Image covered = painted(rough, kLeftSpot, {115, 115, 115});
  const bool removed = GENERATE(false, true);
  MemoryStore store;
  map_drive(store, {{removed ? covered : rough, at(0)}});
  const std::vector<Change> changes = Patrol(store).look(removed ? rough : covered).changes;
  const auto middle = std::find_if(changes.begin(), changes.end(), [](const Change& change) {
    return change.box.contains({80, 95, 0}) && change.box.size().y > 40;
  });
  REQUIRE(middle != changes.end());
  CHECK(middle->kind == (removed ? ChangeKind::disappeared : ChangeKind::appeared));
}

TEST_CASE("what hides much of a still view is flagged, and the rest is not") {
  const auto [model, top] =
      GENERATE(std::pair(CameraModel::cells, 96), std::pair(CameraModel::cells, 60),
               std::pair(CameraModel::words, 96));
  if (!is_built(model)) return;
  Options options;
  options.camera.model = model;
  MemoryStore store;
  map_drive(store, gallery(1), options);
  const Rectangle hidden{0, top, 384, 192};
  const PhotoResult result = Patrol(store).look(painted(mural(0), hidden, {60, 70, 80}));
  CHECK(share_flagged(result, hidden) > 0.8);
  CHECK(share_flagged(result, {0, 0, 384, top - 24}) < 0.02);
}

TEST_CASE("a narrow band of 16 bits shows a change, and its noise alone is no picture") {
  Random random(1);
  const auto thermal = [&](const Image& image, int gain) {
    Image wide{image.width, image.height, PixelFormat::grey16, {}};
    for (std::size_t i = 0; i < image.bytes.size(); i += 3) {
      const auto sample = 7400 + gain * image.bytes[i] + random.below(8);
      wide.bytes.insert(wide.bytes.end(), {std::uint8_t(sample), std::uint8_t(sample >> 8)});
    }
    return wide;
  };
  MemoryStore store;
  map_drive(store, {{thermal(mural(0), 2), at(0)}});
  Patrol patrol(store);
  const PhotoResult result = patrol.look(thermal(painted(mural(0), kLeftSpot, kBlue), 2));
  CHECK(result.changes.size() == 1);
  CHECK(is_flagged(result, kLeftSpot));
  CHECK(camera::PlainPhoto(thermal(mural(0), 0).view()).featureless());
}

TEST_CASE_METHOD(TwoChanges, "the earlier state is a change again, unless either was accepted") {
  const bool either = GENERATE(false, true);
  Patrol first(store);
  const AcceptedEvidence came = first.accept(change_at(kLeftSpot, first.look(one)), either);
  Patrol second(store, accepting({came}));
  const PhotoResult gone = second.look(mural(0));
  REQUIRE(gone.changes.size() == (either ? 0 : 1));
  if (either) return;
  CHECK(change_at(kLeftSpot, gone).kind == ChangeKind::disappeared);

  Patrol third(store, accepting({came, second.accept(gone.changes[0])}));
  CHECK(third.look(mural(0)).changes.empty());
  CHECK(change_at(kLeftSpot, third.look(one)).kind == ChangeKind::appeared);
}

TEST_CASE_METHOD(TwoChanges, "what format 1 accepted leaves both states normal") {
  Patrol first(store);
  AcceptedEvidence old = first.accept(change_at(kLeftSpot, first.look(one)));
  old.evidence.resize(old.evidence.size() - sizeof(Boxf));
  Patrol second(store, accepting({old}));
  CHECK(second.look(one).changes.empty());
  CHECK(second.look(mural(0)).changes.empty());
}

TEST_CASE("coverage and an earlier change's fate count only what was compared") {
  MemoryStore store;
  map_drive(store, gallery(3));
  const Image red = painted(mural(0), kLeftSpot, kRed);
  Patrol first(store);
  const AcceptedEvidence earlier = first.accept(change_at(kLeftSpot, first.look(red)));
  CHECK_FALSE(first.detector().has_compared(earlier));  // It is still there.

  Patrol second(store);
  CHECK_FALSE(second.look(painted(red, {0, 0, 384, 192}, {}), at(0)).reason.empty());
  second.look(mural(1), at(10));
  CHECK(second.detector().coverage().compared == Approx(0.5).margin(0.01));
  CHECK_FALSE(second.detector().has_compared(earlier));
  second.look(mural(0, 96), at(0));  // Turned away from the spot, by a quarter of the view.
  CHECK(second.detector().coverage().compared == Approx(0.875).margin(0.02));
  CHECK_FALSE(second.detector().has_compared(earlier));
  second.look(mural(0), at(0));
  CHECK(second.detector().has_compared(earlier));
}

TEST_CASE_METHOD(TwoChanges, "shake, exposure, resolution and a grey camera are no change") {
  const Image shaken = mural(0, 3);
  const bool grey = GENERATE(false, true);
  Image photo{
      2 * shaken.width, 2 * shaken.height, grey ? PixelFormat::grey8 : PixelFormat::bgr8, {}};
  for (int i = 0; i < photo.width * photo.height; ++i) {
    const std::uint8_t* pixel = shaken.view().row(i / photo.width / 2) + i % photo.width / 2 * 3;
    for (int c = grey ? 1 : 0; c < (grey ? 2 : 3); ++c) photo.bytes.push_back(pixel[c] * 6 / 10);
  }
  const PhotoResult result = Patrol(store).look(photo);
  CHECK(result.status == FrameStatus::ok);
  CHECK(result.changes.empty());
  CHECK(result.mask.width == photo.width);
}

TEST_CASE_METHOD(TwoChanges, "a change keeps its id, and loses confidence when photos disagree") {
  Patrol patrol(store);
  const PhotoResult first = patrol.look(both);
  const Image turned = painted(mural(0, 20), {40, 60, 80, 130}, kRed);
  CHECK(change_at({40, 60, 80, 130}, patrol.look(turned)).id == change_at(kLeftSpot, first).id);
  REQUIRE(patrol.changes().size() == 2);
  const auto now = [&](const Change& change) {
    return patrol.changes().at(change.id - 1).confidence;
  };
  CHECK(now(change_at(kLeftSpot, first)) > change_at(kLeftSpot, first).confidence);
  CHECK(now(change_at(kRightSpot, first)) < change_at(kRightSpot, first).confidence);
}

TEST_CASE_METHOD(TwoChanges, "min_photos holds a change back until photos agree") {
  Options options;
  options.camera.min_photos = 2;
  Patrol patrol(store, {}, options);
  CHECK_FALSE(is_flagged(patrol.look(both), kLeftSpot));
  CHECK(patrol.changes().empty());
  CHECK(change_at(kLeftSpot, patrol.look(one)).id == 1);
  REQUIRE(patrol.changes().size() == 1);
  CHECK(patrol.changes()[0].frame == 1);
}

TEST_CASE_METHOD(TwoChanges, "a spot that was clear for a while starts a new change") {
  const int clear = GENERATE(4, 5);
  Patrol patrol(store);
  patrol.look(one);
  for (int i = 0; i < clear; ++i) patrol.look(mural(0));
  const Change blue = change_at(kLeftSpot, patrol.look(painted(mural(0), kLeftSpot, kBlue)));
  CHECK(blue.id == (clear == 5 ? 2 : 1));
  CHECK(patrol.changes().size() == 1);
  CHECK(patrol.detector().passers().size() == blue.id - 1);
}

TEST_CASE("a held-back change is confirmed by a later pass, unless its spot was clear meanwhile") {
  MemoryStore store;
  map_drive(store, gallery(2));
  Options options;
  options.camera.min_photos = 2;
  Patrol patrol(store, {}, options);
  const Image red = painted(mural(0), kLeftSpot, kRed);
  const int between = GENERATE(0, 1);
  patrol.look(red);
  for (int i = 0; i < 6; ++i) patrol.look(mural(between), at(10 * between));
  REQUIRE(patrol.look(red).changes.size() == static_cast<std::size_t>(between));
  if (between == 0) return;
  CHECK(Patrol(store, {{patrol.accept(patrol.changes()[0])}, {}}).look(red).changes.empty());
}

TEST_CASE("a vivid object in a drab scene that takes another colour has changed") {
  MemoryStore store;
  map_drive(store, {{painted(mural(0), kLeftSpot, kRed), at(0)}});
  CHECK(is_flagged(Patrol(store).look(painted(mural(0), kLeftSpot, kBlue)), kLeftSpot));
}

TEST_CASE_METHOD(TwoChanges, "an accepted change is silent, and no other") {
  Patrol first(store);
  const AcceptedEvidence accepted = first.accept(change_at(kLeftSpot, first.look(both)));
  Patrol second(store, {{accepted}, {}});
  const PhotoResult result = second.look(both);
  CHECK(result.changes.size() == 1);
  CHECK(is_flagged(result, kRightSpot));
  CHECK_FALSE(is_flagged(result, kLeftSpot));
  CHECK(result.features.at(0).x > kRightSpot.left);
  CHECK(second.look(painted(mural(0, 20), {40, 60, 80, 130}, kRed)).changes.empty());
  CHECK(is_flagged(second.look(painted(mural(0), kLeftSpot, kBlue)), kLeftSpot));
}

TEST_CASE_METHOD(TwoChanges, "merged maps share places, and keep what was accepted") {
  Patrol first(store);
  std::vector<AcceptedEvidence> accepted{first.accept(change_at(kLeftSpot, first.look(one)))};
  MemoryStore merged;
  map_drive(merged, {{mural(1), at(10)}, {mural(0, 4), at(0.5)}});
  camera::merge(store, merged, accepted);
  CHECK(camera::describe(merged).places == 2);
  CHECK(camera::describe(merged).visits == 3);
  const PhotoResult result = Patrol(merged, {accepted, {}}).look(both);
  CHECK(result.place == 1);
  CHECK(is_flagged(result, kRightSpot));
  CHECK_FALSE(is_flagged(result, kLeftSpot));
}

TEST_CASE_METHOD(TwoChanges, "nothing is reported from a place in an ignored region") {
  Patrol ignoring(store, {{}, {Box{{-1, -1, -1}, {1, 1, 1}}}});
  const PhotoResult result = ignoring.look(one);
  CHECK((result.changes.empty() && result.ignored));
  CHECK(Patrol(store, {{}, {Box{{5, -1, -1}, {9, 1, 1}}}}).look(one).changes.size() == 1);
}

TEST_CASE_METHOD(TwoChanges, "a map without poses is ignored by the photo's pose") {
  MemoryStore unposed;
  map_drive(unposed, {{mural(0), std::nullopt}});
  Patrol patrol(unposed, {{}, {Box{{-1, -1, -1}, {1, 1, 1}}}});
  const PhotoResult ignored = patrol.look(one, at(0));
  CHECK((ignored.status == FrameStatus::ok && ignored.features.empty() && ignored.changes.empty()));
  CHECK(patrol.look(one, at(5)).changes.size() == 1);
  CHECK(patrol.look(one, std::nullopt).changes.size() == 1);
}

TEST_CASE_METHOD(TwoChanges, "sensitivity, smoothness and profile each move what is flagged") {
  // Parallax keeps the comparison of pixels out, so that the cells decide.
  const Image closer = seen_through(one, [](double x, double y) {
    return Vec3d{0.84 * x + 2 * std::sin(y / 12), 0.84 * y + 2 * std::sin(x / 12), 0};
  });
  const auto flagged = [&](const auto& adjust) {
    Options options;
    options.lidar.min_confidence = 0;
    options.camera.sensitivity = 1.5;
    adjust(options.camera);
    const Bytes mask = Patrol(store, {}, options).look(closer).mask.bytes;
    return std::count(mask.begin(), mask.end(), 255);
  };
  const auto usual = flagged([](CameraOptions&) {});
  CHECK(flagged([](CameraOptions& camera) { camera.sensitivity += 2; }) > usual);
  CHECK(flagged([](CameraOptions& camera) { camera.sensitivity -= 2; }) < usual);
  CHECK(flagged([](CameraOptions& camera) { camera.smoothness = 100; }) <
        flagged([](CameraOptions& camera) { camera.smoothness = 0; }));

  cells::Weights weights = camera::read_weights("");
  weights.structure.threshold = 1000;
  const TempDir folder;
  std::ofstream(folder / "weights.txt") << cells::to_text(weights);
  for (const Profile profile : {Profile::objects, Profile::structure}) {
    CHECK(flagged([&](CameraOptions& camera) {
            camera.weights = folder / "weights.txt";
            camera.profile = profile;
          }) == (profile == Profile::objects ? usual : 0));
  }
}

TEST_CASE_METHOD(TwoChanges, "nothing is reported under min_confidence") {
  const Image faint = painted(one, {200, 150, 207, 157}, {70, 70, 70});
  const std::vector<Change> usual = Patrol(store).look(faint).changes;
  REQUIRE(usual.size() == 2);
  Options options;
  options.lidar.min_confidence = (usual[0].confidence + usual[1].confidence) / 2;
  const PhotoResult strict = Patrol(store, {}, options).look(faint);
  REQUIRE(strict.changes.size() == 1);
  CHECK(kLeftSpot.is(strict.changes[0]));
  CHECK(share_flagged(strict, {190, 140, 216, 166}) == 0);
}

TEST_CASE_METHOD(TwoChanges, "a map keeps the weights that it was made with") {
  cells::Weights blind = camera::read_weights("");
  blind.still.threshold = 1000;
  const TempDir folder;
  Options options;
  options.camera.weights = folder / "weights.txt";
  std::ofstream(options.camera.weights) << cells::to_text(blind);
  CHECK(Patrol(store, {}, options).look(one).changes.empty());

  MemoryStore own;
  map_drive(own, gallery(1), options);
  std::filesystem::resize_file(options.camera.weights, 5000);
  CHECK(Patrol(own).look(one).changes.empty());
  CHECK(error_of([&] { Patrol(own, {}, options).look(one); }) == ErrorCode::bad_input);
}

TEST_CASE("a drive down a street finds changes, whatever the threads and memory") {
  sim::ScenarioOptions site;
  site.seed = 5;
  site.length_m = 12;
  site.spacing_m = 3.1;
  site.farthest_m = 6;
  site.before.camera.width = site.after.camera.width = 400;
  site.before.camera.height = site.after.camera.height = 180;
  const sim::Scenario scenario = sim::make_scenario(site);
  std::vector<Frame> frames;
  for (std::size_t i = 0; i < scenario.before.size(); ++i) {
    const sim::Picture picture = scenario.before.picture(i);
    frames.push_back({picture.image, picture.world_from_camera});
  }
  MemoryStore store;
  map_drive(store, frames);

  Options frugal;
  frugal.threads = 1;
  frugal.camera.memory_mb = 0;
  Patrol ample(store), tight(store, {}, frugal), unposed(store);
  double changed = 0, same = 0, found = 0, false_alarms = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    const sim::Picture picture = scenario.after.picture(i);
    const PhotoResult result = ample.look(picture.image, picture.world_from_camera);
    CHECK(result.place == static_cast<int>(i));
    // Parallax is not taken for something that hides the view, even with no pose to tell of it.
    CHECK((unposed.look(picture.image, std::nullopt).mask.bytes == result.mask.bytes));
    CHECK((tight.look(picture.image, picture.world_from_camera).mask.bytes == result.mask.bytes));
    for (std::size_t pixel = 0; pixel < picture.things.size(); ++pixel) {
      const bool is_change = scenario.change_of(picture.things[pixel]) != nullptr;
      ++(is_change ? changed : same);
      if (result.mask.bytes[pixel] != 0) ++(is_change ? found : false_alarms);
    }
  }
  CHECK(found / changed > 0.5);
  CHECK(false_alarms / same < 0.08);
}

}  // namespace changedet::test
