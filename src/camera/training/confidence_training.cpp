// Calibrates a model's confidence: it flags areas in labelled pairs, and learns which were real.
#include "camera/cells/cells_model.hpp"
#include "camera/learned/learned_model.hpp"
#include "camera/models/dense_query.hpp"
#include "camera/training/labels.hpp"
#include "changedet/core/logistic_regression.hpp"

namespace changedet::camera {
namespace {

struct LabelledBlob {
  cells::BlobCues cues;
  bool real = false;
};

/// Logistic regression, with a ridge that keeps a few areas from deciding much.
void fit_calibration(const std::vector<LabelledBlob>& blobs, cells::Calibration& calibration) {
  constexpr int kCues = std::tuple_size_v<cells::BlobCues>, kRounds = 25;
  constexpr double kRidge = 0.1;
  const auto count = static_cast<Eigen::Index>(blobs.size());
  Eigen::MatrixXd cues = Eigen::MatrixXd::Ones(kCues + 1, count);  // The last row is the bias's.
  Eigen::VectorXd real(count), ridge = Eigen::VectorXd::Constant(kCues + 1, kRidge);
  ridge[kCues] = 1e-6;
  for (Eigen::Index i = 0; i < count; ++i) {
    std::copy(blobs[i].cues.begin(), blobs[i].cues.end(), cues.col(i).data());
    real[i] = blobs[i].real ? 1 : 0;
  }
  const Eigen::VectorXd weights =
      fit_logistic_regression(cues, real, Eigen::MatrixXd(ridge.asDiagonal()), kRounds);
  std::copy_n(weights.data(), kCues, calibration.weights.begin());
  calibration.bias = static_cast<float>(weights[kCues]);
}

/// What a model is given in place of a map.
struct NoBlobs final : BlobStore {
  std::optional<Bytes> get(const BlobKey&) const override { return std::nullopt; }
  std::vector<BlobKey> keys(Layer, const KeyRange&) const override { return {}; }
  void put(const BlobKey&, ByteView) override {}
  void erase(const BlobKey&) override {}
};

class ConfidenceTrainer final : public Trainer {
 public:
  ConfidenceTrainer(CameraModel model, const Options& options)
      : learned_(model == CameraModel::learned),
        weights_path_(options.camera.weights),
        workers_(options.threads),
        model_(learned_ ? make_learned_model(NoBlobs(), options.camera, &workers_)
                        : make_cells_model(NoBlobs(), options.camera)) {
    if (options.camera.profile != Profile::objects) {
      throw Error(ErrorCode::invalid_argument,
                  "confidence is calibrated for the profile objects only");
    }
  }

  void add(const LabelledPair& pair) override {
    constexpr float kOnAChange = 0.1F;  // A share of the area.
    const auto place = model_->decompress({model_->learn(pair.before)});
    const auto query = model_->describe(pair.after);
    const cells::Outcome outcome = static_cast<const DenseQuery&>(*query).judge(*place, workers_);
    const Cover cover(pair.changes, outcome.decision.margin.width, outcome.decision.margin.height);
    for (const cells::Blob& blob : cells::find_blobs(outcome)) {
      const auto lies_on = [&](const FloatImage& shares) {
        float sum = 0;
        for (const std::uint32_t pixel : blob.pixels) sum += shares.values[pixel];
        return sum >= kOnAChange * static_cast<float>(blob.pixels.size());
      };
      const bool real = lies_on(cover.marked);
      if (real || !lies_on(cover.unknown)) blobs_.push_back({blob.cues, real});
    }
  }

  FittedWeights fit() override {
    constexpr std::size_t kLeastOfEach = 10;
    const std::size_t real = std::count_if(blobs_.begin(), blobs_.end(),
                                           [](const LabelledBlob& blob) { return blob.real; });
    if (std::min(real, blobs_.size() - real) < kLeastOfEach) return {};
    const auto refitted = [&](auto weights) {
      fit_calibration(blobs_, weights.calibration.value());
      return weights;
    };
    return {learned_ ? learned::to_text(refitted(read_learned_weights(weights_path_)))
                     : cells::to_text(refitted(read_weights(weights_path_))),
            {{"confidence", blobs_.size()}}};
  }

 private:
  bool learned_;
  std::string weights_path_;
  Workers workers_;
  std::unique_ptr<PlaceModel> model_;
  std::vector<LabelledBlob> blobs_;
};

}  // namespace

std::unique_ptr<Trainer> make_confidence_trainer(CameraModel model, const Options& options) {
  return std::make_unique<ConfidenceTrainer>(model, options);
}

}  // namespace changedet::camera
