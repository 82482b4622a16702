#include <map>

#include "camera/learned/fingerprint.hpp"
#include "camera/learned/learned_model.hpp"
#include "camera/models/vector_kernels.hpp"
#include "camera/training/encoder_fitting.hpp"
#include "changedet/vision/cells/training/fitting.hpp"

namespace changedet::camera {
namespace {

// The logits over which a patch is flagged.
constexpr float kObjectsThreshold = -1, kStructureThreshold = -0.5F;
constexpr cells::FitOptions kObjectsFit{24, 6000, 1e-3F}, kStructureFit{16, 2000, 1e-2F};

std::uint64_t photo_fingerprint(const ImageView& photo, const learned::PatchGrid& grid) {
  std::uint64_t hash = grid.columns + scramble(grid.rows);
  const std::size_t row_bytes = static_cast<std::size_t>(photo.width) * channel_count(photo.format);
  for (int y = 0; y < photo.height; ++y)
    hash = scramble(hash ^ fingerprint_of({photo.row(y), row_bytes}));
  return hash;
}

enum class LearnedPart { objects, structure, general_words };

/// For `objects` it fits everything but the calibration. Each other part is fitted alone, beside
/// the encoder of the given weights, so that maps made with those stay good.
class LearnedTrainer final : public Trainer {
 public:
  LearnedTrainer(const Options& options, LearnedPart part)
      : part_(part),
        patches_(options.camera.patches),
        workers_(options.threads),
        weights_(read_learned_weights(options.camera.weights)),
        backbone_(objects_ ? open_backbone(options.camera.backbone)
                           : open_backbone(options.camera.backbone, weights_)) {}

  void add(const LabelledPair& pair) override {
    const learned::PatchGrid grid =
        learned::grid_for(pair.after.width, pair.after.height, patches_);
    const std::size_t before = index_of(pair.before, grid), after = index_of(pair.after, grid);
    set_.photos[after].things.emplace(pair.things, grid.columns, grid.rows);
    set_.pairs.push_back({before, after, Cover(pair.changes, grid.columns, grid.rows)});
  }

  FittedWeights fit() override {
    if (set_.pairs.empty()) return {};
    FittedWeights fitted;
    if (objects_) {
      weights_.backbone = backbone_.fingerprint();
      weights_.encoder = fit_encoder(set_);
      fitted.examples.emplace_back("encoder", set_.photos.size());
    }
    if (part_ != LearnedPart::structure) {
      weights_.general = fit_general_encoder(set_);
      fitted.examples.emplace_back("general", set_.photos.size());
    }
    if (part_ != LearnedPart::general_words) {
      std::vector<cells::Example> examples;
      for (const TrainingPair& pair : set_.pairs) draw_examples(pair, examples);
      if (!can_fit(examples)) return {};
      fit_head(examples);
      fitted.examples.emplace_back(objects_ ? "objects" : "structure", examples.size());
    }
    fitted.text = learned::to_text(weights_);
    return fitted;
  }

 private:
  /// A photo goes through the network once, however many pairs it is in.
  std::size_t index_of(const ImageView& photo, const learned::PatchGrid& grid) {
    const auto [entry, added] =
        known_.try_emplace(photo_fingerprint(photo, grid), set_.photos.size());
    if (added) {
      set_.photos.push_back({backbone_.tokens(learned::network_input(photo, grid), workers_), {}});
    }
    return entry->second;
  }

  /// The earlier photo goes through its words, as in a map.
  void draw_examples(const TrainingPair& pair, std::vector<cells::Example>& examples) {
    constexpr float kPartOfAThing = 0.2F, kMostOfAPatch = 0.5F;
    const learned::Encoder &encoder = weights_.encoder, &general = weights_.general;
    const auto describe_photo = [&](std::size_t photo) {
      return learned::describe<VectorKernels>(set_.photos[photo].tokens, encoder.axes,
                                              general.axes);
    };
    const Bytes visit = learned::encode_words<VectorKernels>(
        describe_photo(pair.before), encoder.vocabulary, general.vocabulary);
    const learned::Description place =
        learned::decode_words(visit, encoder.vocabulary, general.vocabulary);
    const learned::Description photo = describe_photo(pair.after);
    const Homography back = learned::align<VectorKernels>(learned::layout_of<VectorKernels>(photo),
                                                          learned::layout_of<VectorKernels>(place))
                                .photo_from_place.inverse();
    const FloatImage shared = common_view(photo.thing, back);
    if (!objects_) {
      return cells::draw_examples(stack(learned::structure_cues<VectorKernels>(photo, place, back)),
                                  pair.changes.labels(kMostOfAPatch, shared), shared, random_,
                                  examples);
    }
    std::vector<cells::Label> labels = pair.changes.labels(kPartOfAThing, shared);
    const FloatImage discount = size_discount(pair.changes);
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (labels[i] == cells::Label::changed && random_.uniform() >= discount.values[i]) {
        labels[i] = cells::Label::unknown;
      }
    }
    cells::draw_examples(stack(learned::object_cues<VectorKernels>(photo, place, back)), labels,
                         photo.thing, random_, examples);
  }

  void fit_head(const std::vector<cells::Example>& examples) {
    cells::Network head = cells::fit_network(examples, objects_ ? kObjectsFit : kStructureFit);
    head.threshold = kObjectsThreshold;
    if (objects_) weights_.objects = head;
    // A new encoder outdates the head for structure, so the objects' head stands in for it.
    for (cells::Network::Unit& unit : head.units) unit.weights.resize(learned::kStructureCues);
    head.threshold = kStructureThreshold;
    weights_.structure = head;
  }

  LearnedPart part_;
  bool objects_ = part_ == LearnedPart::objects;
  int patches_;
  Workers workers_;
  learned::Weights weights_;
  Backbone backbone_;
  TrainingSet set_;
  std::map<std::uint64_t, std::size_t> known_;
  Random random_{0};
};

}  // namespace

std::unique_ptr<Trainer> make_learned_trainer(const Options& options) {
  const bool objects = options.camera.profile == Profile::objects;
  return std::make_unique<LearnedTrainer>(options,
                                          objects ? LearnedPart::objects : LearnedPart::structure);
}

std::unique_ptr<Trainer> make_general_words_trainer(const Options& options) {
  return std::make_unique<LearnedTrainer>(options, LearnedPart::general_words);
}

}  // namespace changedet::camera
