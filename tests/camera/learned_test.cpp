// The learned model: with a tiny random network, and under [backbone] with the real one.
#define HWY_WANT_AVX3_DL
#include <hwy/targets.h>

#include <cstdlib>
#include <numeric>

#include "camera/learned/last_description.hpp"
#include "camera/learned/learned_model.hpp"
#include "camera/mural.hpp"
#include "camera/plain_dinov2.hpp"
#include "sim/scenario.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {
namespace {

FloatImage random_matrix(int width, int height, std::uint64_t seed, double spread = 1) {
  Random random(seed);
  FloatImage matrix(width, height);
  for (float& value : matrix.values) value = static_cast<float>(spread * random.normal());
  return matrix;
}

/// Calls `check(has_bytes)` as if each instruction set were the processor's best.
template <class Check>
void on_each_instruction_set(const Check& check) {
  const std::int64_t all = hwy::SupportedTargets();
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    INFO(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(all & ~(target - 1));
    check(target <= HWY_AVX3_DL);
  }
  hwy::SetSupportedTargetsForTest(0);
}

double error_of_layer(const FloatImage& weights, const FloatImage& inputs,
                      camera::Precision least) {
  const auto matrix_of = [](const FloatImage& image) {
    return camera::Matrix::of(image.row(0), image.height, image.width);
  };
  camera::Matrix in = matrix_of(inputs), out(inputs.height, weights.height);
  apply_linear(pack_linear(matrix_of(weights), weights.height, least), in, out);
  double error = 0, size = 0;
  for (int y = 0; y < inputs.height; ++y) {
    for (int x = 0; x < weights.height; ++x) {
      const double exact =
          std::inner_product(inputs.row(y), inputs.row(y + 1), weights.row(x), 0.0);
      error += square(out.row(y)[x] - exact);
      size += square(exact);
    }
  }
  return std::sqrt(error / size);
}

double error_of_network(const std::string& path, const Channels& pixels,
                        const PlainDinov2::Rows& exact, camera::Precision least) {
  const camera::Backbone backbone(path, least);
  Workers one(1), two(2);
  const FloatImage tokens = backbone.tokens(pixels, one).matrix;
  CHECK((backbone.tokens(pixels, two).matrix.values == tokens.values));
  double error = 0, size = 0;
  for (int patch = 0; patch < tokens.width; ++patch) {
    for (int i = 0; i < tokens.height; ++i) {
      error += square(tokens.at(patch, i) - exact[1 + patch][i]);
      size += square(exact[1 + patch][i]);
    }
  }
  return std::sqrt(error / size);
}

void check_network(const std::string& path, const learned::PatchGrid& grid, double in_16_bits,
                   double in_8_bits) {
  const Channels pixels = learned::network_input(mural(1).view(), grid);
  const PlainDinov2::Rows exact = PlainDinov2(path).tokens(pixels);
  on_each_instruction_set([&](bool has_bytes) {
    CHECK(error_of_network(path, pixels, exact, camera::Precision::int16) < in_16_bits);
    if (has_bytes)
      CHECK(error_of_network(path, pixels, exact, camera::Precision::int8) < in_8_bits);
  });
}

/// Random axes, and a head that flags a patch with no match nearby.
struct TinyModel {
  TinyModel() {
    options.camera.patches = 128;  // 24 pixels of a mural a patch.
    options.camera.backbone = folder / "tiny";
    save(options.camera.backbone, tiny_dinov2(1));
    options.camera.weights = write_weights(1);
  }

  std::string write_weights(std::uint64_t seed) const {
    learned::Weights weights{
        camera::Backbone(options.camera.backbone).fingerprint(),
        {random_matrix(kTinyWidth + 1, learned::kDimensions + 1, seed),
         random_matrix(learned::kVocabularySize, learned::kDimensions, 2, 0.17)},
        {},
        {}};
    weights.objects = {{{40, 0, std::vector<float>(learned::kObjectCues)}}, -16, 0};
    weights.objects.units[0].weights[learned::kDistance] = 1;
    weights.structure = weights.objects;
    weights.structure.units[0].weights.resize(learned::kStructureCues);
    const auto path = folder / ("weights" + std::to_string(seed));
    save(path, learned::to_text(weights));
    return path;
  }

  TempDir folder;
  Options options;
};

std::string real_backbone() {
  const char* path = std::getenv("CHANGEDET_BACKBONE");
  REQUIRE(path != nullptr);
  return path;
}

}  // namespace

TEST_CASE("a layer gives the exact product but for rounding, also beside one very large input") {
  const int width = GENERATE(64, 80, 384);
  FloatImage weights = random_matrix(width, 40, 1), inputs = random_matrix(width, 7, 2);
  for (int y = 0; y < weights.height; ++y) weights.at(3, y) = 0;
  // Scaled by this value alone, the rest would be 3 % off in 8 bits.
  for (int y = 0; y < inputs.height; ++y) inputs.at(3, y) = 14;
  on_each_instruction_set([&](bool has_bytes) {
    CHECK(error_of_layer(weights, inputs, camera::Precision::int16) < 5e-4);
    CHECK(error_of_layer(weights, inputs, camera::Precision::int8) < (has_bytes ? 0.018 : 5e-4));
  });
}

TEST_CASE_METHOD(TinyModel, "the network gives what a plain one does, on every instruction set") {
  check_network(options.camera.backbone, {13, 4}, 2e-3, 0.02);
}

TEST_CASE("the real network gives what a plain one does", "[.backbone]") {
  check_network(real_backbone(), {5, 3}, 5e-3, 0.06);
}

TEST_CASE("a repeated photo is described once, and one grey level in one pixel is a new photo") {
  camera::LastDescription last;
  float runs = 0;
  const auto run_for = [&](const Image& photo) {
    const auto number_it = [&](const Channels&) {
      return learned::Description{{}, FloatImage(1, 1, ++runs)};
    };
    return last.of(learned::network_input(photo.view(), {8, 4}), number_it).thing.at(0, 0);
  };
  Image photo = mural(0);
  CHECK(run_for(photo) == 1);
  CHECK(run_for(photo) == 1);
  float expected = 1;
  for (const std::size_t sample :
       {std::size_t{0}, photo.bytes.size() / 3 + 1, photo.bytes.size() - 1}) {
    ++photo.bytes[sample];
    CHECK(run_for(photo) == ++expected);
    CHECK(run_for(photo) == expected);
  }
}

TEST_CASE_METHOD(TinyModel, "what enters a still view shows at once, and in each repeat") {
  MemoryStore store;
  map_drive(store, gallery(1), options);
  Patrol patrol(store, {}, options);
  const Rectangle spot{96, 48, 168, 120};
  for (int i = 0; i < 3; ++i) CHECK(patrol.look(mural(0)).changes.empty());
  for (int i = 0; i < 3; ++i)
    CHECK(share_flagged(patrol.look(painted(mural(0), spot, kRed)), spot) > 0.5);
  CHECK(share_flagged(patrol.look(mural(0)), spot) == 0);
}

TEST_CASE_METHOD(TinyModel, "a backbone that is missing, wrong or damaged is refused by name") {
  MemoryStore store;
  map_drive(store, gallery(1), options);
  const std::string whole = tiny_dinov2(1);
  std::string flipped = whole;
  flipped[whole.size() - 4] ^= 1;
  const std::pair<std::string, const char*> files[] = {
      {"", "not a safetensors"},
      {"<html>Not found</html>", "not a safetensors"},
      {std::string("\2\0\0\0\0\0\0\0{}", 10), "not a DINOv2"},
      {std::string("\3\0\0\0\0\0\0\0[1]", 11), "header is damaged"},
      {whole.substr(0, 100), "cut short"},
      {whole.substr(0, whole.size() - 1), "cut short"},
      {flipped, "is damaged, or"},
      {tiny_dinov2(2), "is not the network"}};
  for (const auto& [bytes, cause] : files) {
    save(options.camera.backbone, bytes);
    std::string message;
    try {
      Patrol(store, {}, options).look(mural(0));
    } catch (const Error& error) {
      message = error.what();
    }
    INFO(message);
    CHECK((message.find(options.camera.backbone) == 0 && message.find(cause) != message.npos));
  }
  options.camera.backbone = GENERATE("", "no/such/file");
  CHECK(error_of([&] { Patrol(store, {}, options); }) == ErrorCode::bad_input);
}

TEST_CASE("words keep a description, in 36 bits a patch") {
  const FloatImage vocabulary = random_matrix(learned::kVocabularySize, learned::kDimensions, 1);
  learned::Description made{Channels(learned::kDimensions, FloatImage(8, 5)),
                            random_matrix(8, 5, 2)};
  for (int d = 0; d < learned::kDimensions; ++d) {
    for (int patch = 0; patch < 40; ++patch)
      made.vectors[d].values[patch] = vocabulary.at(patch * 5 + d / 8, d);
  }
  Bytes code = learned::encode_words(made, vocabulary);
  CHECK(code.size() == (18 + 40 * 36 + 7) / 8);
  const learned::Description back = learned::decode_words(code, vocabulary);
  CHECK((stack(back.vectors).values == stack(unit_vectors(made.vectors)).values));
  CHECK_THAT(back.thing.values, Catch::Matchers::Approx(made.thing.values).margin(0.54));
  code.pop_back();
  CHECK(error_of([&] { learned::decode_words(code, vocabulary); }) == ErrorCode::damaged_map);
}

TEST_CASE("general words follow the others, and keep what their neighbours do not predict") {
  const FloatImage vocabulary = random_matrix(learned::kVocabularySize, learned::kDimensions, 1);
  const FloatImage general =
      random_matrix(learned::kVocabularySize, learned::kGeneralDimensions, 2);
  learned::Description made{Channels(learned::kDimensions, FloatImage(8, 5)), FloatImage(8, 5)};
  const Bytes without = learned::encode_words(made, vocabulary, general);
  made.general.assign(learned::kGeneralDimensions, made.thing);
  for (int d = 0; d < learned::kGeneralDimensions; ++d) {
    FloatImage& channel = made.general[d];
    for (int i = 0; i < 40; ++i) {
      const int x = i % 8, y = i / 8;
      const float neighbours =
          (x > 0 ? channel.at(x - 1, y) : 0) + (y > 0 ? channel.at(x, y - 1) : 0);
      channel.at(x, y) = 0.45F * neighbours + general.at(i * 5 + d / 16, d);
    }
  }
  const Bytes code = learned::encode_words(made, vocabulary, general);
  CHECK(code.size() == (18 + 40 * 76 + 7) / 8);
  CHECK_THAT(stack(learned::decode_words(code, vocabulary, general).general).values,
             Catch::Matchers::Approx(stack(unit_vectors(made.general)).values).margin(1e-5));
  CHECK(learned::decode_words(without, vocabulary, general).general.empty());
  CHECK(error_of([&] { learned::decode_words(code, vocabulary); }) == ErrorCode::damaged_map);
}

TEST_CASE_METHOD(TinyModel, "a backbone selects the learned model, unless one is named") {
  MemoryStore chosen, named;
  map_drive(chosen, gallery(1), options);
  CHECK(camera::describe(chosen).model == "learned");
  options.camera.weights.clear();
  options.camera.model = CameraModel::cells;
  map_drive(named, gallery(1), options);
  options.camera.model = CameraModel::automatic;
  map_drive(named, gallery(1, 1), options);  // An extension keeps the map's.
  CHECK(camera::describe(named).model == "cells");
}

TEST_CASE_METHOD(TinyModel, "a learned map finds its place and a change, and keeps no picture") {
  MemoryStore store, other;
  map_drive(store, gallery(2), options);
  map_drive(other, gallery(1, 2), options);
  Options plain;  // The map knows its weights and its patches.
  plain.camera.backbone = options.camera.backbone;
  plain.camera.profile = GENERATE(Profile::objects, Profile::structure);
  const Rectangle spot{96, 48, 168, 120};
  const Image turned = painted(mural(2, 48), spot, kRed);
  Patrol first(other, {}, plain);
  const PhotoResult result = first.look(turned, std::nullopt);
  REQUIRE(result.changes.size() == 1);
  CHECK(share_flagged(result, spot) > 0.5);
  CHECK(camera::picture(store, 0).bytes.empty());

  std::vector<AcceptedEvidence> accepted{first.accept(result.changes[0])};
  camera::merge(other, store, accepted);
  const PhotoResult later = Patrol(store, accepting(accepted), plain).look(turned, std::nullopt);
  CHECK((later.place == 2 && later.changes.empty()));
}

TEST_CASE_METHOD(TinyModel, "words of other weights or patches do not mix") {
  Options other = options;
  SECTION("weights") { other.camera.weights = write_weights(2); }
  SECTION("patches") { other.camera.patches = 100; }
  MemoryStore store, foreign;
  map_drive(store, gallery(1), options);
  map_drive(foreign, gallery(1, 1), other);
  std::vector<AcceptedEvidence> none;
  CHECK(error_of([&] { Patrol(store, {}, other); }) == ErrorCode::mismatch);
  CHECK(error_of([&] { map_drive(store, gallery(1, 1), other); }) == ErrorCode::mismatch);
  CHECK(error_of([&] { camera::merge(foreign, store, none); }) == ErrorCode::mismatch);
}

// Such a map holds no weights. A new built-in encoder must not replace the one that made its words.
TEST_CASE("a map that was made with the built-in weights still opens") {
  constexpr std::uint64_t kBackbone = 0x12cd4e1e45430797, kEncoder = 0x258f449e42bbbffd;
  ByteWriter writer;
  writer.put(kBackbone);
  writer.put(kEncoder);
  writer.put(std::int32_t{1060});
  MemoryStore store;
  store.put({Layer::camera_vocabulary}, writer.take());
  CHECK_NOTHROW(camera::make_learned_model(store, {}, nullptr));
}

TEST_CASE("the built-in weights find what came, what left and what hides the view", "[.backbone]") {
  Options options;
  options.camera.model = CameraModel::learned;
  options.camera.backbone = real_backbone();
  options.camera.patches = 520;
  sim::ScenarioOptions site;
  site.seed = 5;
  site.length_m = 12;
  site.before.camera.width = 640;
  site.before.camera.height = 280;
  const Image street = sim::make_scenario(site).before.picture(0).image;
  const Rectangle crate{400, 170, 470, 240}, lower_half{0, 140, 640, 280};
  const Image blocked =
      painted(painted(street, crate, {30, 90, 200}), {450, 170, 470, 240}, {20, 55, 120});
  MemoryStore store;
  map_drive(store, {{street, at(0)}}, options);
  Patrol patrol(store, {}, options);
  CHECK(patrol.look(street).changes.empty());
  const PhotoResult came = patrol.look(blocked);
  CHECK(share_flagged(came, crate) > 0.7);
  CHECK(came.changes.at(0).kind == ChangeKind::appeared);
  const PhotoResult hidden = patrol.look(painted(street, lower_half, {30, 45, 60}));
  CHECK(std::any_of(hidden.changes.begin(), hidden.changes.end(), [](const Change& change) {
    return change.box.size().x * change.box.size().y > 640 * 140 / 2.0;
  }));
  CHECK(patrol.look(mural(0, 0, 640, 280)).status == FrameStatus::lost);

  const PhotoResult nearer = patrol.look(viewed(street, 1.4, 8), std::nullopt);
  CHECK((nearer.status == FrameStatus::ok && nearer.changes.empty()));

  MemoryStore with_crate;
  map_drive(with_crate, {{blocked, at(0)}}, options);
  CHECK(Patrol(with_crate, {}, options).look(street).changes.at(0).kind == ChangeKind::disappeared);
}

}  // namespace changedet::test
