#include "camera/cells_model.hpp"

#include <fstream>

#include "camera/jpeg.hpp"
#include "camera/vector_kernels.hpp"
#include "changedet/vision/cells.hpp"
#include "changedet/vision/cells/weights_text.hpp"
#include "kernels/min_cut.hpp"

namespace changedet::camera {
namespace {

using Cells = cells::Model<VectorKernels>;

constexpr std::size_t kNewestVisits = 12;
constexpr std::size_t kMostWeightsBytes = 1 << 20;

constexpr const char* kBuiltInWeights =
#include "cells_weights.inc"
    ;

std::optional<cells::Weights> parse_weights(const std::string& text) {
  return cells::from_text(text, cells::kCellCues, cells::kPixelCues);
}

cells::Weights weights_for(const BlobStore& store, const std::string& path) {
  const auto stored = path.empty() ? store.get({Layer::camera_weights}) : std::nullopt;
  if (!stored) return read_weights(path);
  if (auto weights = parse_weights({stored->begin(), stored->end()})) return *weights;
  throw Error(ErrorCode::damaged_map, "damaged camera weights");
}

cells::Judge make_judge(const cells::Weights& weights, const CameraOptions& options) {
  cells::Judge judge{options.profile == Profile::objects ? weights.objects : weights.structure,
                     weights.still};
  judge.cells.threshold -= static_cast<float>(options.sensitivity);
  judge.pixels.threshold -= static_cast<float>(options.sensitivity);
  if (const auto smoothness = static_cast<float>(options.smoothness); smoothness > 0) {
    judge.cut = [smoothness](Span<const float> confidences, Span<const Edge> edges) {
      return kernels::min_cut(confidences, edges, smoothness);
    };
  }
  return judge;
}

struct CellsPlace final : Place {
  std::size_t memory_bytes() const override { return visits.size() * visits[0].memory_bytes(); }

  std::vector<cells::Appearance> visits;
};

class CellsQuery final : public Query {
 public:
  CellsQuery(const ImageView& photo, const cells::Judge& judge)
      : photo_(photo),
        appearance_(Cells::appearance(cells::make_thumbnail(photo))),
        judge_(judge) {}

  float likeness(const Place& place) const override {
    float best = 0;
    for (const cells::Appearance& visit : static_cast<const CellsPlace&>(place).visits) {
      best = std::max(best, Cells::align(appearance_, visit).likeness);
    }
    return best;
  }

  std::optional<Comparison> compare(const Place& place, Workers&) const override {
    const auto& [shift, verdict] =
        Cells::compare(appearance_, static_cast<const CellsPlace&>(place).visits, judge_);
    auto features = cells::ranked_features(verdict, photo_.width, photo_.height);
    features.resize(std::min(features.size(), kMostFeatures));
    return Comparison{shift, std::move(features), cells::flagged_pixels(verdict),
                      cells::kinds_of_change(verdict)};
  }

 private:
  ImageView photo_;
  cells::Appearance appearance_;
  const cells::Judge& judge_;
};

class CellsModel final : public PlaceModel {
 public:
  CellsModel(const BlobStore& store, const CameraOptions& options)
      : weights_(weights_for(store, options.weights)),
        users_own_(!options.weights.empty()),
        judge_(make_judge(weights_, options)) {}

  Bytes learn(const ImageView& photo) override {
    return pack_thumbnail(cells::make_thumbnail(photo));
  }

  Bytes encode(const ImageView& photo) const override {
    return pack_thumbnail_quickly(cells::make_thumbnail(photo));
  }

  Bytes adopt(ByteView visit, const PlaceModel&) override { return {visit.begin(), visit.end()}; }

  void save(BlobStore& store) override {
    if (!users_own_) return;
    const std::string text = cells::to_text(weights_);
    const Bytes bytes(text.begin(), text.end());
    store.put({Layer::camera_weights}, bytes);
  }

  std::unique_ptr<Place> decompress(const std::vector<Bytes>& visits) const override {
    auto place = std::make_unique<CellsPlace>();
    for (std::size_t i = visits.size() - std::min(visits.size(), kNewestVisits); i < visits.size();
         ++i) {
      place->visits.push_back(Cells::appearance(unpack_thumbnail(visits[i])));
    }
    return place;
  }

  float likeness(ByteView visit, ByteView other) const override {
    return Cells::align(Cells::appearance(unpack_thumbnail(visit)),
                        Cells::appearance(unpack_thumbnail(other)))
        .likeness;
  }

  std::unique_ptr<Query> describe(const ImageView& photo) const override {
    return std::make_unique<CellsQuery>(photo, judge_);
  }

  Image picture(ByteView visit) const override {
    return cells::as_picture(unpack_thumbnail(visit));
  }

 private:
  cells::Weights weights_;
  bool users_own_;
  cells::Judge judge_;
};

/// For a grid of this size. A position counts as changed if most of it is, and as the same if all
/// is.
std::vector<cells::Label> labels_on_grid(const ImageView& truth, const cells::Plane& valid,
                                         int width, int height) {
  constexpr int kProbes = 3;
  constexpr std::uint8_t kUnknown = 128;
  std::vector<cells::Label> labels(static_cast<std::size_t>(width) * height, cells::Label::unknown);
  const auto probe = [](int index, int part, int count, int pixels) {
    return static_cast<int>((index + (part + 0.5) / kProbes) / count * pixels);
  };
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      if (valid.at(x * valid.width / width, y * valid.height / height) == 0) continue;
      int changed = 0, same = 0;
      for (int n = 0; n < kProbes * kProbes; ++n) {
        const std::uint8_t value = truth.row(
            probe(y, n / kProbes, height, truth.height))[probe(x, n % kProbes, width, truth.width)];
        if (value != kUnknown) ++(value == 0 ? same : changed);
      }
      if (2 * changed > kProbes * kProbes) labels[y * width + x] = cells::Label::changed;
      if (same == kProbes * kProbes) labels[y * width + x] = cells::Label::same;
    }
  }
  return labels;
}

}  // namespace

std::unique_ptr<PlaceModel> make_cells_model(const BlobStore& store, const CameraOptions& options) {
  return std::make_unique<CellsModel>(store, options);
}

cells::Weights read_weights(const std::string& path) {
  std::string text = kBuiltInWeights;
  if (!path.empty()) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw Error(ErrorCode::bad_input, path + ": cannot be read");
    text.resize(kMostWeightsBytes);
    text.resize(file.read(text.data(), kMostWeightsBytes).gcount());
  }
  if (auto weights = parse_weights(text)) return *weights;
  throw Error(ErrorCode::bad_input,
              path + ": not a whole file of weights from `changedet train cells`");
}

Lessons study_pair(ByteView visit, const ImageView& photo, const ImageView& truth,
                   std::uint64_t seed) {
  const cells::Appearance place = Cells::appearance(unpack_thumbnail(visit));
  const cells::Appearance seen = Cells::appearance(cells::make_thumbnail(photo));
  const cells::Pairing pairing = Cells::pair(seen, place, Cells::align(seen, place));
  const cells::Plane& valid = pairing.valid;
  Random random(seed);
  Lessons lessons;
  cells::draw_examples(pairing.cells.matrix,
                       labels_on_grid(truth, valid, valid.width, valid.height),
                       pairing.cells.interest, random, lessons.cells);
  if (pairing.pixels.stillness > 0) {
    cells::Plane interest(seen.colour[0].width, seen.colour[0].height);
    std::copy_n(pairing.pixels.matrix.row(0), interest.size(), interest.values.begin());
    cells::draw_examples(pairing.pixels.matrix,
                         labels_on_grid(truth, valid, interest.width, interest.height), interest,
                         random, lessons.pixels);
  }
  return lessons;
}

}  // namespace changedet::camera
