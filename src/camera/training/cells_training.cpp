#include "camera/cells/cells_model.hpp"
#include "camera/cells/thumbnail_jpeg.hpp"
#include "camera/training/labels.hpp"
#include "changedet/vision/cells/thumbnail.hpp"
#include "changedet/vision/cells/training/fitting.hpp"
#include "changedet/vision/cells/weights_text.hpp"

namespace changedet::camera {
namespace {

/// Objects count one by one, so a pair with a large one must not outweigh a pair with a small one.
void even_out_sizes(Span<cells::Example> of_one_pair) {
  constexpr float kSmallObject = 25;  // In cells.
  const auto changed = std::count_if(of_one_pair.begin(), of_one_pair.end(),
                                     [](const cells::Example& example) { return example.changed; });
  for (cells::Example& example : of_one_pair) {
    example.emphasis = kSmallObject / std::max(static_cast<float>(changed), kSmallObject);
  }
}

/// More examples bear more steps and less weight decay.
cells::FitOptions fit_options_for(std::size_t examples) {
  constexpr float kFewExamples = 150'000;
  const float plenty = std::clamp(static_cast<float>(examples) / kFewExamples, 1.0F, 2.0F);
  const cells::FitOptions few;
  return {few.units, static_cast<int>(plenty * static_cast<float>(few.steps)), few.decay / plenty};
}

class CellsTrainer final : public Trainer {
 public:
  explicit CellsTrainer(const CameraOptions& options)
      : profile_(options.profile), weights_(read_weights(options.weights)) {}

  void add(const LabelledPair& pair) override {
    constexpr float kMostOfIt = 0.5F;
    const Bytes visit = pack_thumbnail(cells::make_thumbnail(pair.before));
    const auto [valid, cell_cues, interest, pixel_cues] = cues_of_pair(visit, pair.after);
    const auto labels = [&, &valid = valid](const FloatImage& grid) {
      return Cover(pair.changes, grid.width, grid.height).labels(kMostOfIt, valid);
    };
    const std::size_t earlier = cells_.size();
    cells::draw_examples(cell_cues, labels(valid), interest, random_, cells_);
    if (profile_ == Profile::objects)
      even_out_sizes({cells_.data() + earlier, cells_.size() - earlier});
    if (pixel_cues.values.empty()) return;
    FloatImage surprise(valid.width * cells::kCellSide, valid.height * cells::kCellSide);
    std::copy_n(pixel_cues.row(0), surprise.size(), surprise.values.begin());
    cells::draw_examples(pixel_cues, labels(surprise), surprise, random_, pixels_);
  }

  FittedWeights fit() override {
    if (!can_fit(cells_)) return {};
    FittedWeights fitted;
    // Probabilities are calibrated, so the one at which a cell is flagged carries over.
    const auto refit = [&](const char* name, cells::Network& network, const auto& examples) {
      const float threshold = network.threshold;
      network = cells::fit_network(examples, fit_options_for(examples.size()));
      network.threshold = threshold;
      fitted.examples.emplace_back(name, examples.size());
    };
    if (profile_ == Profile::objects) {
      refit("objects", weights_.objects, cells_);
      if (can_fit(pixels_)) refit("still", weights_.still, pixels_);
    } else {
      refit("structure", weights_.structure, cells_);
    }
    fitted.text = cells::to_text(weights_);
    return fitted;
  }

 private:
  Profile profile_;
  cells::Weights weights_;
  Random random_{0};
  std::vector<cells::Example> cells_, pixels_;
};

}  // namespace

std::unique_ptr<Trainer> make_cells_trainer(const Options& options) {
  return std::make_unique<CellsTrainer>(options.camera);
}

}  // namespace changedet::camera
