// Calibrates a model's confidence: it flags areas in labelled pairs, and learns which were real.
#include <Eigen/Cholesky>

#include "camera/cells/cells_model.hpp"
#include "camera/learned/learned_model.hpp"
#include "camera/models/dense_query.hpp"
#include "camera/training/labels.hpp"

namespace changedet::camera {
namespace {

struct LabelledBlob {
  cells::BlobCues cues;
  bool real = false;
};

/// Logistic regression by Newton's method, with a ridge that keeps a few areas from deciding much.
void fit_calibration(const std::vector<LabelledBlob>& blobs, cells::Calibration& calibration) {
  constexpr int kCues = std::tuple_size_v<cells::BlobCues>, kRounds = 25;
  constexpr double kRidge = 0.1;
  using Vector = Eigen::Matrix<double, kCues + 1, 1>;
  Vector weights = Vector::Zero(), ridge = Vector::Constant(kRidge), row = Vector::Ones();
  ridge[kCues] = 1e-6;
  for (int round = 0; round < kRounds; ++round) {
    Eigen::Matrix<double, kCues + 1, kCues + 1> curvature = ridge.asDiagonal();
    Vector gradient = ridge.cwiseProduct(weights);
    for (const LabelledBlob& blob : blobs) {
      std::copy(blob.cues.begin(), blob.cues.end(), row.data());
      const double probability = cells::logistic(static_cast<float>(weights.dot(row)));
      gradient += (probability - (blob.real ? 1 : 0)) * row;
      curvature += probability * (1 - probability) * row * row.transpose();
    }
    weights -= curvature.llt().solve(gradient);
  }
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
