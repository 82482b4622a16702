// How a route is cut into places, how a photo finds its own, and what the map holds.
#include <atomic>
#include <set>

#include "camera/mural.hpp"
#include "camera/places/place_cache.hpp"
#include "camera/recognition/place_sequence.hpp"
#include "camera/recognition/pose_trust.hpp"
#include "support/catch.hpp"

namespace changedet::test {
namespace {

const BlobStore& four_places() {
  static const auto store = [] {
    auto made = std::make_unique<MemoryStore>();
    map_drive(*made, gallery(4));
    return made;
  }();
  return *store;
}

std::vector<Frame> without_poses(std::vector<Frame> frames) {
  for (Frame& frame : frames) frame.pose.reset();
  return frames;
}

void merge_maps(const BlobStore& source, BlobStore& target) {
  std::vector<AcceptedEvidence> none;
  camera::merge(source, target, none);
}

/// Its places take a megabyte each, and it counts those that are alive.
struct CountingModel final : camera::PlaceModel {
  struct Counted final : camera::Place {
    explicit Counted(std::atomic<int>& counter) : alive(counter) { ++alive; }
    ~Counted() override { --alive; }
    std::size_t memory_bytes() const override { return 1'000'000; }
    std::atomic<int>& alive;
  };

  std::unique_ptr<camera::Place> decompress(const std::vector<Bytes>&) const override {
    ++made;
    return std::make_unique<Counted>(alive);
  }
  Bytes learn(const ImageView&) override { return {}; }
  Bytes encode(const ImageView&, const camera::Query&) const override { return {}; }
  Bytes adopt(ByteView, const PlaceModel&) override { return {}; }
  void save(BlobStore&) override {}
  float likeness(ByteView, ByteView) const override { return 0; }
  std::unique_ptr<camera::Query> describe(const ImageView&) const override { return nullptr; }
  Image picture(ByteView) const override { return {}; }

  mutable std::atomic<int> made{0}, alive{0};
};

}  // namespace

TEST_CASE("a route is cut by distance and by heading") {
  MemoryStore store;
  std::vector<Frame> frames(9);
  for (int metre = 0; metre < 9; ++metre) frames[metre] = {mural(metre / 3), at(metre)};
  frames.push_back({mural(9), at(6, 180)});
  map_drive(store, frames);
  CHECK(camera::describe(store).places == 4);
  CHECK(camera::describe(store).visits == 4);
  Patrol patrol(store);
  CHECK(patrol.look(mural(2), at(6.5, 5)).place == 2);
  CHECK(patrol.look(mural(9), at(6.5, 175)).place == 3);
}

TEST_CASE("a robot that stands still does not grow the map") {
  const bool posed = GENERATE(true, false);
  std::vector<Frame> frames(6);
  for (int i = 0; i < 6; ++i) {
    frames[i] = {mural(0, i % 2), posed ? std::optional(at(0.1 * (i % 3))) : std::nullopt};
  }
  MemoryStore store;
  map_drive(store, frames);
  CHECK(camera::describe(store).visits == 1);
}

TEST_CASE("a place is recognised without a pose, and with a wrong one") {
  const auto pose = GENERATE(std::optional<Pose>(), std::optional(at(0)), std::optional(at(900)));
  const PhotoResult result = Patrol(four_places()).look(mural(2, 30), pose);
  CHECK(result.status == FrameStatus::ok);
  CHECK(result.place == 2);
  CHECK(result.changes.empty());
}

TEST_CASE("another place is lost or unmapped, and never changed") {
  Patrol patrol(four_places());
  REQUIRE(patrol.look(mural(0), at(0)).status == FrameStatus::ok);
  for (int i = 1; i < 4; ++i)
    CHECK(patrol.look(mural(50 + i), at(10 * i)).status == FrameStatus::lost);
  CHECK(patrol.look(mural(60), at(900)).status == FrameStatus::unmapped);
  CHECK(patrol.look(mural(61), std::nullopt).status == FrameStatus::unmapped);
  CHECK(patrol.changes().empty());
}

TEST_CASE("each way of not being compared has its own reason") {
  Patrol patrol(four_places());
  CHECK(patrol.look(mural(0)).reason.empty());
  const std::set<std::string> reasons{"", patrol.look(mural(50), at(10)).reason,
                                      patrol.look(mural(50), at(900)).reason,
                                      patrol.look(mural(50), std::nullopt).reason,
                                      patrol.look(painted(mural(0), {0, 0, 384, 192}, {})).reason};
  CHECK(reasons.size() == 5);
}

TEST_CASE("faint photos pass on the credit of a drive, which one bad photo does not void") {
  const int bad_photos = GENERATE(1, 2);
  camera::PoseTrust trust;
  CHECK_FALSE(trust.accept(0.6F));
  for (int i = 0; i < 6; ++i) CHECK(trust.accept(2));
  for (int i = 0; i < bad_photos; ++i) CHECK_FALSE(trust.accept(0.2F));
  CHECK(trust.accept(0.6F) == (bad_photos == 1));
  for (int i = 0; i < 10; ++i) trust.accept(camera::kUnrelated);
  CHECK_FALSE(trust.accept(camera::kUnrelated));
  CHECK_FALSE(trust.accept(camera::kAlike + 0.1F));
}

TEST_CASE("faint matches earn credit only in the order of the route") {
  const auto credit_after = [](const std::vector<int>& places, int next) {
    camera::PlaceSequence sequence;
    for (const int place : places) sequence.add(place, camera::kFaintlyAlike + 0.5F);
    return sequence.credit_for(next);
  };
  CHECK(credit_after({4, 5, 7}, 8) == Approx(1.5));
  CHECK(credit_after({4, 5, 7}, 20) == 0);
  CHECK(credit_after({7, 7, 7}, 7) == Approx(0.5));
  CHECK(credit_after({7, 6, 7, 6, 7}, 7) == Approx(1));
  CHECK(credit_after({30, 12, 7}, 8) == Approx(0.5));
}

TEST_CASE("a black or blank photo is lost, with an empty mask of its size") {
  Image image = mural(0);
  Random random(1);
  const int level = GENERATE(0, 128, 249);
  for (std::uint8_t& value : image.bytes) value = level + random.below(7);
  const PhotoResult result = Patrol(four_places()).look(image, std::nullopt);
  CHECK(result.status == FrameStatus::lost);
  CHECK(result.mask.bytes == Bytes(384 * 192));
  MemoryStore store;
  CHECK(error_of([&] { map_drive(store, {{image, at(0)}}); }) == ErrorCode::bad_input);
  map_drive(store, {{image, at(0)}, {mural(1), at(10)}});
  CHECK(camera::describe(store).places == 1);
}

TEST_CASE("a photo of another shape is refused, and the detector goes on") {
  Patrol patrol(four_places());
  CHECK(error_of([&] { patrol.look(mural(0, 0, 200, 200)); }) == ErrorCode::invalid_argument);
  CHECK(error_of([&] { patrol.look(mural(0, 0, 200, 200), {}); }) == ErrorCode::invalid_argument);
  CHECK(error_of([&] { patrol.look(mural(0, 0, 64, 32)); }) == ErrorCode::invalid_argument);
  CHECK(patrol.look(mural(0)).status == FrameStatus::ok);
}

TEST_CASE("every pixel format gives the same plain photo") {
  const Image bgr = mural(0);
  const auto [format, bits] =
      GENERATE(std::pair(PixelFormat::rgb8, 8), std::pair(PixelFormat::bgra8, 8),
               std::pair(PixelFormat::rgba16, 16), std::pair(PixelFormat::bgr16, 12));
  const bool swapped = format == PixelFormat::rgb8 || format == PixelFormat::rgba16;
  Image other{bgr.width, bgr.height, format, {}};
  for (std::size_t pixel = 0; pixel < bgr.bytes.size(); pixel += 3) {
    for (int c = 0; c < channel_count(format); ++c) {
      const int sample = c == 3 ? 0xffff : bgr.bytes[pixel + (swapped ? 2 - c : c)] << (bits - 8);
      other.bytes.push_back(sample & 255);
      if (bits > 8) other.bytes.push_back(sample >> 8);
    }
  }
  CHECK((camera::PlainPhoto(other.view()).copy().bytes == bgr.bytes));
}

TEST_CASE("a place learns a visit and forgets one, without touching the others") {
  MemoryStore store;
  map_drive(store, gallery(2));
  const auto neighbour = store.get({Layer::camera_place, 1});
  const Image changed = painted(mural(0), kLeftSpot, kRed);
  map_drive(store, {{mural(0, 9), at(-1)}, {changed, at(0.2)}, {mural(0, -9), at(1)}});
  CHECK(camera::describe(store).places == 2);
  CHECK(camera::describe(store).visits == 3);
  CHECK(Patrol(store).look(changed).changes.empty());
  CHECK(Patrol(store).look(mural(0)).changes.empty());

  camera::forget_visit(store, 0, 1);
  CHECK(Patrol(store).look(changed).changes.size() == 1);
  CHECK(error_of([&] { camera::forget_visit(store, 0, 1); }) == ErrorCode::invalid_argument);
  camera::forget_visit(store, 0, 0);
  CHECK(Patrol(store).look(mural(0)).status == FrameStatus::unmapped);
  CHECK(camera::describe(store).places == 1);
  CHECK((store.get({Layer::camera_place, 1}) == neighbour));
}

#if !CHANGEDET_WITH_OPENCV
TEST_CASE("a build without OpenCV refuses the words model") {
  Options options;
  options.camera.model = CameraModel::words;
  MemoryStore store;
  CHECK(error_of([&] { map_drive(store, gallery(1), options); }) == ErrorCode::unsupported);
}
#endif

TEST_CASE("maps that do not fit each other are not merged") {
  Options other;
  if (is_built(CameraModel::words)) {
    SECTION("model") { other.camera.model = CameraModel::words; }
  }
  SECTION("place length") { other.camera.place_length_m = 5; }
  MemoryStore target;
  map_drive(target, gallery(1), other);
  CHECK(error_of([&] { merge_maps(four_places(), target); }) == ErrorCode::mismatch);
}

TEST_CASE("a map is extended with its own settings, and refuses others") {
  Options other;
  if (is_built(CameraModel::words)) {
    SECTION("model") { other.camera.model = CameraModel::words; }
  }
  SECTION("place length") { other.camera.place_length_m = 5; }
  MemoryStore plain, special;
  map_drive(plain, gallery(1));
  CHECK(error_of([&] { map_drive(plain, gallery(1, 1), other); }) == ErrorCode::mismatch);
  map_drive(special, gallery(1), other);
  map_drive(special, gallery(1, 1));
  CHECK(camera::describe(special).places == 2);
}

TEST_CASE("another site at the same poses is refused, and a few unlike places are not") {
  const int unlike = GENERATE(2, 4);
  Options options;
  options.camera.model = GENERATE(CameraModel::cells, CameraModel::words);
  if (!is_built(options.camera.model)) return;
  std::vector<Frame> frames = gallery(4);
  for (int i = 0; i < unlike; ++i) frames[i].image = mural(50 + i);
  MemoryStore site, merged, other;
  map_drive(site, gallery(4), options);
  map_drive(other, frames, options);
  merge_maps(site, merged);
  const auto expected = unlike == 4 ? std::optional(ErrorCode::mismatch) : std::nullopt;
  CHECK(error_of([&] { merge_maps(other, merged); }) == expected);
  CHECK(error_of([&] { map_drive(site, frames, options); }) == expected);
}

TEST_CASE("laps without poses share their places, within a drive and between maps") {
  MemoryStore store;
  std::vector<Frame> laps;
  const bool merged = GENERATE(false, true);
  for (int lap = 0; lap < 4; ++lap) {
    std::vector<Frame> frames(8);
    for (int i = 0; i < 8; ++i) frames[i] = {mural(i, lap), std::nullopt};
    laps.insert(laps.end(), frames.begin(), frames.end());
    if (!merged) continue;
    MemoryStore own;
    map_drive(own, frames);
    merge_maps(own, store);
  }
  if (!merged) map_drive(store, laps);
  CHECK(camera::describe(store).places == 8);
  CHECK(camera::describe(store).visits == (merged ? 32 : 24));
  Patrol patrol(store);
  for (int i = 0; i < 8; ++i) CHECK(patrol.look(mural(i), std::nullopt).place == i);
}

TEST_CASE("copies of a view without poses do not hide it") {
  MemoryStore lap, store;
  map_drive(lap, without_poses(gallery(2)));
  const camera::PlaceIndex views = camera::PlaceIndex::open(lap).value();
  camera::PlaceIndexEditor index(store, CameraModel::cells, 3);
  for (int i = 0; i < 24; ++i) {
    index.add_visit(index.add_place({384, 192}, std::nullopt),
                    {views.visits(i % 2)[0], views.signatures(i % 2)[0]});
  }
  index.save();
  CHECK(Patrol(store).look(mural(0), std::nullopt).status == FrameStatus::ok);
}

TEST_CASE("a pose at which only another camera has a place is unmapped") {
  MemoryStore store;
  map_drive(store, {{mural(0), at(0)}, {mural(1, 0, 200, 200), at(20)}});
  CHECK(Patrol(store).look(mural(2, 0, 200, 200), at(0)).status == FrameStatus::unmapped);
}

TEST_CASE("a damaged blob is an error, not an answer") {
  MemoryStore store;
  map_drive(store, gallery(1));
  const BlobKey key{GENERATE(Layer::camera_header, Layer::camera_record, Layer::camera_index,
                             Layer::camera_place)};
  Bytes bytes = store.get(key).value_or(Bytes{});
  bytes.resize(bytes.size() / 2);
  store.put(key, bytes);
  CHECK(error_of([&] { Patrol(store).look(mural(0)); }) == ErrorCode::damaged_map);
}

TEST_CASE("the cache keeps what its budget holds, and drops what lies behind") {
  const camera::PlaceIndex index = camera::PlaceIndex::open(four_places()).value();
  const CountingModel model;
  Workers workers(GENERATE(1, 2));
  {
    camera::PlaceCache cache(index, model, workers, 2.5);
    cache.get(0);
    cache.keep({0, 1, 2, 3});
    for (const int id : {1, 0, 1}) cache.get(id);
    CHECK(model.made == 2);
    cache.get(2);
    CHECK(model.alive == 2);
    cache.keep({1});
    CHECK(model.alive == 1);
    cache.keep({2, 3});
  }
  CHECK(model.alive == 0);
}

}  // namespace changedet::test
