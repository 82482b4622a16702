// The `words` place model as the camera pipeline uses it, on a simulated street.
#include <hwy/targets.h>

#include <filesystem>

#include "camera/recognition/signatures.hpp"
#include "camera/words/bit_kernels.hpp"
#include "camera/words/orb.hpp"
#include "camera/words/words.hpp"
#include "sim/sensors/camera.hpp"
#include "sim/sites/props.hpp"
#include "sim/sites/street.hpp"
#include "store/draft.hpp"
#include "support/catch.hpp"
#include "support/memory_store.hpp"
#include "support/temp_dir.hpp"
#include "words/descriptors.hpp"

namespace changedet::camera {
namespace {

struct StreetPhotos {
  Image before, again, with_car, elsewhere;
  std::vector<bool> on_car;
};

const StreetPhotos& photos() {
  static const StreetPhotos all = [] {
    const sim::Camera camera{400, 240};
    const auto shoot = [&](const sim::Scene& scene, std::uint64_t noise) {
      return sim::render(scene, camera, scene.vehicle_pose(0, 0) * camera.vehicle_from_camera(),
                         noise);
    };
    sim::Scene street = sim::make_street(1, 30, sim::Terrain::flat());
    StreetPhotos taken{shoot(street, 1).image,
                       shoot(street, 2).image,
                       {},
                       shoot(sim::make_street(2, 30, sim::Terrain::flat()), 1).image,
                       {}};
    const sim::ThingId car = street.add(sim::make_prop(sim::Prop::car), 8, 0, 1);
    const sim::Picture changed = shoot(street, 3);
    taken.with_car = changed.image;
    for (const sim::ThingId thing : changed.things) taken.on_car.push_back(thing == car);
    return taken;
  }();
  return all;
}

Comparison compare(const PlaceModel& model, const std::vector<Bytes>& visits, const Image& photo,
                   int threads = 1) {
  Workers workers(threads);
  return model.describe(photo.view())->compare(*model.decompress(visits), workers).value();
}

std::vector<float> numbers(const Comparison& comparison) {
  std::vector<float> all;
  for (const auto& [x, y, p, score] : comparison.features) all.insert(all.end(), {x, y, p, score});
  return all;
}

std::ptrdiff_t flagged_cells(const Comparison& comparison) {
  const Bytes& cells = comparison.flagged.bytes;
  return std::count_if(cells.begin(), cells.end(), [](std::uint8_t cell) { return cell > 0; });
}

// The share of pairs in which a feature on the car is likelier to have changed than one off it.
double car_auc(const Comparison& comparison) {
  const auto on_car = [](const RankedFeature& feature) {
    return photos().on_car[static_cast<std::size_t>(feature.y * photos().before.width + feature.x)];
  };
  double wins = 0, pairs = 0;
  for (const RankedFeature& car : comparison.features) {
    if (!on_car(car)) continue;
    for (const RankedFeature& rest : comparison.features) {
      pairs += !on_car(rest);
      wins += !on_car(rest) && car.probability > rest.probability;
    }
  }
  return wins / pairs;
}

std::size_t vocabulary_bytes(const BlobStore& store) {
  std::size_t bytes = 0;
  for (const BlobKey& key : store.keys(Layer::camera_vocabulary, {})) {
    bytes += store.get(key).value().size() - sizeof(std::uint32_t);
  }
  return bytes;
}

struct OnePlace {
  test::MemoryStore store;
  std::unique_ptr<PlaceModel> model;
  Bytes visit;

  explicit OnePlace(const Image& photo = photos().before, const WordsOptions& options = {})
      : model(make_words_model(store, options)), visit(model->learn(photo.view())) {
    model->save(store);
  }
};

TEST_CASE("The vector kernels agree with the plain ones on every instruction set") {
  Random random(1);
  const auto others = test::random_descriptors(37, random);
  signature::Grid grids[2];
  for (auto* lines :
       {&grids[0].nonzero, &grids[0].negative, &grids[1].nonzero, &grids[1].negative}) {
    for (std::uint64_t& line : *lines) line = random.next();
  }
  const auto& [nonzero, negative] = grids[1];
  std::vector<std::uint16_t> plain(others.size()), fast(others.size());
  words::plain_hamming(others[0], others, plain.data());
  for (std::int64_t left = hwy::SupportedTargets(); left != 0; left &= left - 1) {
    hwy::SetSupportedTargetsForTest(left);
    fast_hamming(others[0], others, fast.data());
    CHECK(fast == plain);
    CHECK(fast_signature_dot(grids[0], nonzero.data(), negative.data()) ==
          signature::plain_dot(grids[0], nonzero.data(), negative.data()));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("ORB gives at most 2,000 features, starts no thread, and copes with a tiny image") {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  FloatImage dots(800, 600);  // Every dot ties with every other.
  for (int y = 0; y < dots.height; y += 8) {
    for (int x = 0; x < dots.width; x += 8) dots.row(y)[x] = 255;
  }
  const auto before = threads();
  CHECK(orb_features(dots).pixels.size() == Approx(1500).margin(500));
  CHECK(threads() == before);
  CHECK(orb_features(FloatImage(62, 400)).pixels.empty());
}

TEST_CASE("A map of one place finds a car that came, and nothing in the unchanged street") {
  const OnePlace map;
  CHECK(flagged_cells(compare(*map.model, {map.visit}, photos().again)) == 0);
  const Comparison found = compare(*map.model, {map.visit}, photos().with_car);
  CHECK(flagged_cells(found) > 0);
  CHECK(car_auc(found) > 0.65);
  const Boxf laid = found.photo_from_place * camera::kWholePhoto;
  CHECK(laid.size().x == Approx(1).margin(0.1));
  CHECK(laid.min.x == Approx(0).margin(0.05));

  const auto place = map.model->decompress({map.visit});
  const float likeness = map.model->describe(photos().with_car.view())->likeness(*place);
  CHECK(likeness > kUnmistakable);
  CHECK(map.model->describe(photos().elsewhere.view())->likeness(*place) < likeness);
}

TEST_CASE("A place is retrained exactly: from the file, after growth, and on two threads") {
  OnePlace map;
  const auto first = numbers(compare(*map.model, {map.visit}, photos().with_car));
  const auto extending = make_words_model(map.store, {});
  extending->learn(photos().elsewhere.view());
  extending->save(map.store);
  const auto reopened = make_words_model(map.store, {});
  CHECK(numbers(compare(*reopened, {map.visit}, photos().with_car, 2)) == first);

  const std::size_t bytes = vocabulary_bytes(map.store);
  extending->learn(photos().before.view());
  extending->save(map.store);
  CHECK(vocabulary_bytes(map.store) == bytes);
}

TEST_CASE("A further visit, or accepted evidence, makes the car known, also after a merge") {
  OnePlace map, other(photos().elsewhere);
  const std::size_t bytes = vocabulary_bytes(map.store);
  const Bytes evidence =
      map.model->encode(photos().with_car.view(), *map.model->describe(photos().with_car.view()));
  map.model->save(map.store);
  CHECK(vocabulary_bytes(map.store) == bytes);
  const Comparison accepted = compare(*map.model, {map.visit, evidence}, photos().with_car);
  CHECK(flagged_cells(accepted) == 0);

  const std::vector<Bytes> adopted{other.model->adopt(map.visit, *map.model),
                                   other.model->adopt(evidence, *map.model)};
  CHECK(numbers(compare(*other.model, adopted, photos().with_car)) == numbers(accepted));

  const Bytes visit = map.model->learn(photos().with_car.view());
  CHECK(flagged_cells(compare(*map.model, {map.visit, visit}, photos().with_car)) == 0);
}

TEST_CASE("A new map can start from another's vocabulary") {
  const test::TempDir folder;
  WordsOptions options;
  options.vocabulary_from = folder / "first.cdmap";
  const auto write_map = [&](const BlobStore& blobs) {
    store::Draft draft(options.vocabulary_from, WriteMode::overwrite);
    for (const BlobKey& key : blobs.keys(Layer::camera_vocabulary, {})) {
      draft.blobs().put(key, blobs.get(key).value());
    }
    draft.commit();
  };
  write_map(test::MemoryStore());
  CHECK_THROWS_AS(OnePlace(photos().before, options), Error);

  const OnePlace first;
  write_map(first.store);
  const OnePlace second(photos().elsewhere, options);
  std::filesystem::remove(options.vocabulary_from);
  CHECK(vocabulary_bytes(second.store) > vocabulary_bytes(first.store));
  CHECK(numbers(compare(*make_words_model(second.store, {}), {first.visit}, photos().with_car)) ==
        numbers(compare(*first.model, {first.visit}, photos().with_car)));
}

TEST_CASE("Each ablation changes the answer") {
  const auto answer = [](const auto& set) {
    WordsOptions options;
    set(options);
    const OnePlace map(photos().before, options);
    CHECK(vocabulary_bytes(map.store) <= sizeof(words::Descriptor) << options.vocabulary_bits);
    return numbers(compare(*map.model, {map.visit}, photos().with_car));
  };
  const auto paper = answer([](auto&) {});
  CHECK(answer([](auto& o) { o.vocabulary_bits = 8; }) != paper);
  CHECK(answer([](auto& o) { o.mining = Mining::farthest; }) != paper);
  CHECK(answer([](auto& o) { o.exclusion_bits = 256; }) != paper);
  CHECK(answer([](auto& o) { o.classifier = WordClassifier::nearest_neighbour; }) != paper);
  CHECK(answer([](auto& o) { o.common_view = CommonView::none; }).size() > paper.size());
  CHECK(answer([](auto& o) { o.objects = false; }) != paper);
  CHECK(answer([](auto& o) { o.suppression = false; }).back() <= 2);
  CHECK(paper.back() > 2);
}

TEST_CASE("A photo without features is not compared, and a damaged map is refused") {
  OnePlace map;
  Workers workers(1);
  const Image blank{64, 64, PixelFormat::grey8, Bytes(64 * 64, 90)};
  const auto empty_place = map.model->decompress({map.model->learn(blank.view())});
  CHECK_FALSE(map.model->describe(photos().before.view())->compare(*empty_place, workers));
  CHECK_FALSE(
      map.model->describe(blank.view())->compare(*map.model->decompress({map.visit}), workers));

  CHECK_THROWS_AS(map.model->decompress({Bytes(map.visit.begin(), map.visit.end() - 1)}), Error);
  map.store.erase({Layer::camera_vocabulary, 0});
  CHECK_THROWS_AS(make_words_model(map.store, {})->decompress({map.visit}), Error);
}

}  // namespace
}  // namespace changedet::camera
