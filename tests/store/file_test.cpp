// What a map file holds, and what it says when it is not as it was written.
#include <array>
#include <fstream>
#include <iterator>

#include "generations.hpp"
#include "store/sqlite/compression.hpp"
#include "support/catch.hpp"
#include "support/failure.hpp"
#include "support/temp_dir.hpp"

using namespace changedet;
using namespace changedet::test;
namespace fs = std::filesystem;

namespace {

std::string contents_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void overwrite(const fs::path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

void run_sql(const fs::path& path, const char* sql) {
  store::Database(path, "mode=rw", path).execute(sql);
}

Failure reading(const fs::path& path) {
  return failure_of([&] { generation_at(path); });
}

}  // namespace

TEST_CASE("Blobs come back as they were put, and keys in order") {
  const TempDir dir;
  const auto path = dir / "été 100%?#.cdmap";
  constexpr std::int64_t kFar = 1'000'000'000'000;
  store::Draft draft(path, WriteMode::create);
  draft.blobs().put({Layer::lidar_tile, kFar, 2, 1}, noise(300'000, 1));
  draft.blobs().put_sections({Layer::lidar_view, 1}, {{1, 2}, {}, Bytes(200'000, 3), {}});
  draft.blobs().put({Layer::lidar_tile, -kFar, 7}, noise(10, 2));
  draft.blobs().put({Layer::lidar_tile, -kFar, 7}, Bytes{});
  draft.blobs().put({Layer::lidar_view, 0, 0}, noise(10, 3));
  draft.blobs().erase({Layer::lidar_view, 0, 0});
  CHECK_FALSE(fs::exists(path));
  draft.commit();

  const store::Snapshot map(path);
  CHECK(map.blobs().get({Layer::lidar_tile, kFar, 2, 1}) == noise(300'000, 1));
  Bytes sections(200'002, 3);
  sections[0] = 1;
  sections[1] = 2;
  CHECK(map.blobs().get({Layer::lidar_view, 1}) == sections);
  CHECK(map.blobs().get({Layer::lidar_tile, -kFar, 7}) == Bytes{});
  CHECK_FALSE(map.blobs().get({Layer::lidar_view, 0, 0}));
  const auto keys = map.blobs().keys(Layer::lidar_tile, {});
  REQUIRE(keys.size() == 2);
  CHECK(keys[0].x == -kFar);
  CHECK(map.blobs().keys(Layer::lidar_tile, {-kFar, kFar, 3, 7}).size() == 1);
  CHECK(map.bytes() == fs::file_size(path));
  CHECK(std::distance(fs::directory_iterator(dir.path()), {}) == 1);
}

TEST_CASE("Small blobs cost little more than their bytes, even after rewriting") {
  const TempDir dir;
  store::Draft draft(dir / "map", WriteMode::create);
  std::size_t stored = 0;
  for (int place = 0; place < 100; ++place) {
    draft.blobs().put({Layer::camera_place, place}, noise(20'000, place));
  }
  for (int place = 0; place < 100; ++place) {
    stored += 7500 + place * 11;
    draft.blobs().put({Layer::camera_place, place}, noise(7500 + place * 11, place));
  }
  draft.commit();
  CHECK(fs::file_size(dir / "map") < stored * 11 / 10);
}

TEST_CASE("Each kind of wrong file has its own error") {
  const TempDir dir;
  const auto path = dir / "site.cdmap";
  const auto expect = [&](ErrorCode code, const char* words) {
    const Failure failure = reading(path);
    INFO(failure.message);
    CHECK(failure.code == code);
    CHECK(failure.says(words));
    CHECK(failure.says("site.cdmap"));
  };
  expect(ErrorCode::bad_input, "No such file");
  overwrite(path, "");
  expect(ErrorCode::not_a_map, "empty");
  run_sql(path, "CREATE TABLE messages (data)");
  expect(ErrorCode::not_a_map, "SQLite database");
  overwrite(path, std::string(2000, 'x'));
  expect(ErrorCode::not_a_map, "not a changedet map");

  write_tiles(path, 1, WriteMode::overwrite);
  const std::string whole = contents_of(path);
  run_sql(path, "PRAGMA user_version = 4");
  expect(ErrorCode::newer_format, "format 4");
  CHECK(failure_of([&] { write_edits(path, 2); }).code == ErrorCode::newer_format);
  CHECK(failure_of([&] { write_tiles(path, 2, WriteMode::extend); }).code ==
        ErrorCode::newer_format);
  overwrite(path, whole.substr(0, whole.size() / 2));
  expect(ErrorCode::damaged_map, "damaged");
  overwrite(path, whole);
  run_sql(path, "UPDATE blobs SET data = (SELECT data FROM blobs WHERE x = 0) WHERE x = 1");
  expect(ErrorCode::damaged_map, "checksum");
  run_sql(path, "DELETE FROM blobs WHERE x = 1");
  expect(ErrorCode::damaged_map, "missing blob");
}

TEST_CASE("A flipped bit gives an error or the right answer") {
  const TempDir dir;
  const auto path = dir / "map";
  write_tiles(path, 1, WriteMode::create);
  write_edits(path, 2);
  const std::string whole = contents_of(path);
  Random random(1);
  int errors = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    // The tables' own pages come first, and get most of the flips.
    const std::size_t at = random.below(trial % 5 == 0 ? whole.size() : 9216);
    std::string flipped = whole;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << random.below(8)));
    std::fstream(path) << flipped;  // In place: truncating makes some file systems sync.
    INFO("byte " << at);
    bool right = false;
    const Failure failure = failure_of([&] {
      const store::Snapshot map(path);
      right = map.blobs().keys(Layer::lidar_tile, {}).size() == kTiles && generation_of(map) == 2;
    });
    REQUIRE((right || failure.code));
    errors += right ? 0 : 1;
  }
  CHECK(errors > 200);
}

TEST_CASE("A frame that claims too much, or has no checksum, is refused") {
  const Bytes claims_a_terabyte{0x28, 0xb5, 0x2f, 0xfd, 0xe4, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0};
  CHECK_FALSE(store::decompress(claims_a_terabyte));
  const Bytes unchecked{0x28, 0xb5, 0x2f, 0xfd, 0x20, 1, 0x09, 0, 0, 'a'};
  CHECK_FALSE(store::decompress(unchecked));
}

TEST_CASE("A patch survives its bytes, and no damage to them goes unseen") {
  const Change change{7, ChangeKind::altered, Sensor::camera, {{1, 2, 0}, {3, 4, 0}}, 0.75F, 9};
  const Bytes bytes = store::encode_patch({"id", {change, noise(100, 1)}});
  const auto [map_id, accepted] = store::decode_patch(bytes);
  CHECK(map_id == "id");
  CHECK(accepted.evidence == noise(100, 1));
  CHECK((accepted.change.id == 7 && accepted.change.kind == change.kind &&
         accepted.change.sensor == change.sensor && accepted.change.box.max == change.box.max &&
         accepted.change.confidence == 0.75F && accepted.change.frame == 9));
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    Bytes damaged = bytes;
    damaged[i] ^= 0xff;
    CHECK(failure_of([&] { store::decode_patch(damaged); }).code == ErrorCode::bad_input);
    CHECK(failure_of([&] { store::decode_patch({bytes.data(), i}); }).code == ErrorCode::bad_input);
  }
}

TEST_CASE("A patch keeps its times, and one of format 1 is read without them") {
  Change change{7, ChangeKind::appeared, Sensor::lidar, {{1, 2, 0}, {3, 4, 5}}, 0.75F, 9};
  change.first_seen = {2, 1.7e9};
  change.last_seen = {11};
  const Change read =
      store::decode_patch(store::encode_patch({"id", {change, {}}})).accepted.change;
  CHECK((read.first_seen.frame == 2 && read.first_seen.time_s == 1.7e9));
  CHECK((read.last_seen.frame == 11 && !read.last_seen.time_s));

  ByteWriter old;
  old.put(std::array{'C', 'D', 'P', '1'});
  old.put_all(std::string("id"));
  old.put(change.id);
  old.put(std::uint16_t{0});  // The kind and the sensor.
  old.put(change.box);
  old.put(change.confidence);
  old.put(change.frame);
  old.put_all(noise(5, 1));
  const AcceptedEvidence accepted = store::decode_patch(store::compress(old.take())).accepted;
  CHECK((accepted.change.box.max == change.box.max && accepted.evidence == noise(5, 1)));
  CHECK_FALSE(accepted.change.first_seen.time_s);
}

TEST_CASE("A map is replaced only when asked, and keeps its links and permissions") {
  const TempDir dir;
  write_tiles(dir / "map", 1, WriteMode::create);
  fs::permissions(dir / "map", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("map", dir / "link");
  CHECK(failure_of([&] { write_tiles(dir / "link", 2, WriteMode::create); }).code ==
        ErrorCode::already_exists);
  store::Draft(dir / "map", WriteMode::overwrite).blobs().put({}, noise(10, 1));
  CHECK(generation_at(dir / "map") == 1);

  write_tiles(dir / "link", 2, WriteMode::overwrite);
  CHECK(generation_at(dir / "map") == 2);
  CHECK(fs::status(dir / "map").permissions() == (fs::perms::owner_read | fs::perms::owner_write));

  store::Draft late(dir / "other", WriteMode::create);
  overwrite(dir / "other", "came first");
  CHECK(failure_of([&] { late.commit(); }).code == ErrorCode::already_exists);
  CHECK(contents_of(dir / "other") == "came first");

  for (const auto& path : {dir.path(), dir / "no/folder", fs::path()}) {
    CHECK(failure_of([&] { write_tiles(path, 1, WriteMode::overwrite); }).code ==
          ErrorCode::bad_input);
  }
  CHECK(failure_of([&] { write_tiles(dir / "new", 1, WriteMode::extend); }).says("No such file"));
}

TEST_CASE("Accepting again adds an edit only if a later one has overruled the first") {
  const TempDir dir;
  write_tiles(dir / "map", 1, WriteMode::create);
  const store::EditTransaction transaction(dir / "map");
  const auto at = [](double x, ChangeKind kind) {
    const Change change{1, kind, Sensor::lidar, {{x, 0, 0}, {x + 1, 1, 1}}, 1, 0};
    return store::Edit{0, {}, AcceptedEvidence{change, noise(10, 1)}};
  };
  const auto add = [&](const std::vector<store::Edit>& edits) {
    return store::add_edits(transaction.database(), edits);
  };
  const store::Edit came = at(0, ChangeKind::appeared), went = at(0, ChangeKind::disappeared);
  using Ids = std::vector<std::int64_t>;
  CHECK(add({came, at(50, ChangeKind::appeared)}) == Ids{1, 2});
  CHECK(add({came}) == Ids{1});
  CHECK(add({went}) == Ids{3});
  CHECK(add({came}) == Ids{4});
  CHECK(add({came}) == Ids{4});

  // As a merge carries them over: the last word on the spot must stay the last.
  store::Draft merged(dir / "merged", WriteMode::create);
  store::add_edits(merged.database(), store::read_edits(transaction.database()));
  CHECK(store::encode_edit(store::read_edits(merged.database()).back().body) ==
        store::encode_edit(came.body));
}

TEST_CASE("A map stays in format 1 until it gains what that format's readers would misread") {
  const TempDir dir;
  const auto path = dir / "map";
  const Box box{{0, 0, 0}, {1, 1, 1}};
  const auto format_after = [&](const store::EditBody& body) {
    write_tiles(path, 1, WriteMode::overwrite);
    run_sql(path, "PRAGMA user_version = 1");
    {
      const store::EditTransaction transaction(path);
      store::add_edits(transaction.database(), {{0, {}, body}});
      transaction.commit();
    }
    const store::Snapshot map(path);
    CHECK(store::encode_edit(map.edits().at(0).body) == store::encode_edit(body));
    return map.format();
  };
  const Polygon triangle{{Polygon::Ring{{0, 0}, {1, 0}, {0, 1}}}};
  CHECK(format_after(store::NamedRegion{"zone", box, {triangle, triangle}}) == 2);
  CHECK(format_after(AcceptedEvidence{{1, {}, {}, box}, noise(9, 1), true}) == 2);
  CHECK(format_after(store::NamedRegion{"box", box}) == 1);
  write_tiles(path, 2, WriteMode::extend);
  CHECK(store::Snapshot(path).format() == 3);
}
