// What a camera that stands still meets: other light, rain, a burnt-in clock, mist and ignored
// parts.
#include <cmath>

#include "camera/mural.hpp"
#include "support/catch.hpp"

namespace changedet::test {
namespace {

constexpr Rectangle kFigure{150, 70, 176, 150};

Image with_figure(Image image) { return painted(std::move(image), kFigure, {45, 35, 30}); }

/// Each sample becomes `light(sample, the pixel's grey, its squared distance from the centre)`,
/// where a corner's is 1.
template <class Light>
Image relit(Image image, const Light& light) {
  for (int i = 0; i < image.width * image.height; ++i) {
    const int x = 2 * (i % image.width) - image.width, y = 2 * (i / image.width) - image.height;
    const double away = (x * x + y * y) / (square(1.0 * image.width) + square(image.height));
    std::uint8_t* pixel = &image.bytes[3 * i];
    const double grey = (pixel[0] + pixel[1] + pixel[2]) / 3.0;
    for (int c = 0; c < 3; ++c)
      pixel[c] = static_cast<std::uint8_t>(std::clamp(light(pixel[c], grey, away), 0.0, 255.0));
  }
  return image;
}

Image under_a_lamp(const Image& image) {
  return relit(image, [](double value, double, double away) {
    return 1.3 * value / square(1 + 1.5 * away);
  });
}

Image in_night_mode(const Image& image) {
  Random random(1);
  return relit(image, [&](double, double grey, double away) {
    return 230 * std::pow(grey / 255, 0.7) * std::exp(-1.5 * away) + random.uniform(-4, 4);
  });
}

/// By three degrees, with a field of view of 65.
Image panned(const Image& image) {
  constexpr double kFocal = 300;
  const double c = std::cos(radians(3)), s = std::sin(radians(3));
  return seen_through(image, [=](double x, double y) {
    return Vec3d{c * x + s * kFocal, y, 0} * (kFocal / (c * kFocal - s * x));
  });
}

/// Bars stand for digits. The date's three depend on the day, and the clock's six on the time.
Image stamped(Image image, std::uint64_t day, std::uint64_t time) {
  image = painted(std::move(image), {4, 4, 100, 18}, {});
  for (int digit = 0; digit < 9; ++digit) {
    const int top =
        6 + 3 * static_cast<int>(Random(10 * (digit < 3 ? day : time) + digit).below(3));
    image =
        painted(std::move(image), {8 + 10 * digit, top, 14 + 10 * digit, top + 3}, {255, 255, 255});
  }
  return image;
}

}  // namespace

TEST_CASE("a pan, a lamp and night mode neither raise a change nor hide a figure") {
  Image (*const conditions[])(const Image&) = {panned, under_a_lamp, in_night_mode};
  const auto condition = conditions[GENERATE(0, 1, 2)];
  MemoryStore store;
  map_drive(store, gallery(1));
  CHECK(Patrol(store).look(condition(mural(0))).changes.empty());
  const PhotoResult result = Patrol(store).look(condition(with_figure(mural(0))));
  REQUIRE(result.changes.size() == 1);
  CHECK(result.changes[0].box.size().y == Approx(80).margin(15));
  CHECK(result.changes[0].box.centre().x == Approx(163).margin(20));
}

TEST_CASE("colour is no change from a map that was made in night mode") {
  const Image vivid = painted(mural(0), kRightSpot, {30, 60, 200});
  MemoryStore store;
  map_drive(store, {{relit(vivid, [](double, double grey, double) { return grey; }), at(0)}});
  const PhotoResult result = Patrol(store).look(with_figure(vivid));
  REQUIRE(result.changes.size() == 1);
  CHECK(kFigure.is(result.changes[0]));
}

TEST_CASE("a burnt-in clock and its date are not judged, and coverage says so") {
  std::vector<Frame> frames;
  for (int time = 0; time < 14; ++time) {
    // One who walks through the mapping makes nothing unsteady.
    const Rectangle walker{60 + 20 * time, 70, 86 + 20 * time, 150};
    frames.push_back(
        {stamped(time == 0 ? mural(0) : painted(mural(0), walker, kBlue), 1, time + 100), at(0)});
  }
  MemoryStore once, store, merged;
  map_drive(once, {frames[0]});
  map_drive(store, frames);
  std::vector<AcceptedEvidence> none;
  camera::merge(store, merged, none);
  const Image later = stamped(with_figure(mural(0)), 2, 500);
  CHECK(Patrol(once).look(later).changes.size() > 1);
  Patrol patrol(merged);
  const PhotoResult result = patrol.look(later);
  REQUIRE(result.changes.size() == 1);
  CHECK(kFigure.is(result.changes[0]));
  CHECK(patrol.detector().coverage().compared == Approx(0.95).margin(0.035));
}

TEST_CASE("a shaking camera makes no pixel unsteady") {
  std::vector<Frame> frames(12);
  for (int i = 0; i < 12; ++i) frames[i] = {mural(0, i % 2), at(0)};
  MemoryStore store;
  map_drive(store, frames);
  Patrol patrol(store);
  patrol.look(mural(0));
  CHECK(patrol.detector().coverage().compared == 1);
}

TEST_CASE("a misted or burnt-out photo is lost, and a hazy one still shows a figure") {
  MemoryStore store;
  map_drive(store, gallery(1));
  const auto look = [&](double gain, double veil) {
    return Patrol(store).look(relit(
        with_figure(mural(0)), [=](double value, double, double) { return gain * value + veil; }));
  };
  for (const PhotoResult& result : {look(0.12, 180), look(3, 0)}) {
    CHECK(result.status == FrameStatus::lost);
    CHECK(result.reason == "the photo is misted or washed out");
  }
  CHECK(share_flagged(look(0.4, 110), kFigure) > 0.5);
}

TEST_CASE("an ignored part of a picture follows the place, and what sticks out is reported") {
  MemoryStore store;
  map_drive(store, gallery(2));
  MapEdits edits;
  edits.ignored_in_pictures = {{0, {{0.13F, 0.25F, 0}, {0.3F, 0.75F, 0}}},
                               {0, {{0.6F, 0, 0}, {0.9F, 0.35F, 0}}}};
  const Image both =
      painted(painted(mural(0, 30), {30, 60, 70, 130}, kRed), {240, 40, 290, 100}, kBlue);
  Patrol patrol(store, edits);
  const PhotoResult result = patrol.look(both);
  REQUIRE(result.changes.size() == 1);
  CHECK(Rectangle{240, 67, 290, 100}.is(result.changes[0]));
  CHECK(patrol.look(painted(mural(1), kLeftSpot, kRed), at(10)).changes.size() == 1);
}

TEST_CASE("an ignored place, or part of a picture, is not counted as compared") {
  MemoryStore store;
  map_drive(store, gallery(2));
  MapEdits edits{{}, {Box{{9, -1, -1}, {11, 1, 1}}}};
  edits.ignored_in_pictures = {{0, {{0, 0, 0}, {0.5F, 1, 0}}}};
  Patrol patrol(store, edits);
  patrol.look(mural(0));
  patrol.look(mural(1), at(10));
  CHECK(patrol.detector().coverage().compared == Approx(0.25).margin(0.02));
}

}  // namespace changedet::test
