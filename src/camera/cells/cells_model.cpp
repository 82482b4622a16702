#include "camera/cells/cells_model.hpp"

#include "camera/cells/thumbnail_jpeg.hpp"
#include "camera/changes/detections.hpp"
#include "camera/models/dense_query.hpp"
#include "camera/models/vector_kernels.hpp"
#include "camera/models/weights_file.hpp"
#include "changedet/vision/cells.hpp"
#include "changedet/vision/cells/weights_text.hpp"
#include "kernels/min_cut.hpp"

namespace changedet::camera {
namespace {

using Cells = cells::Model<VectorKernels>;

constexpr const char* kBuiltInWeights =
#include "cells_weights.inc"
    ;

std::optional<cells::Weights> parse_weights(const std::string& text) {
  const auto parse = [](const std::string& any) {
    return cells::from_text(any, cells::kCellCues, cells::kPixelCues);
  };
  std::optional<cells::Weights> weights = parse(text);
  if (weights && !weights->calibration)
    weights->calibration = parse(kBuiltInWeights).value().calibration;
  return weights;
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

class CellsQuery final : public DenseQuery {
 public:
  CellsQuery(const ImageView& photo, const cells::Judge& judge,
             const cells::Calibration& calibration)
      : DenseQuery(photo, calibration),
        photo_(photo),
        appearance_(Cells::appearance(cells::make_thumbnail(photo))),
        judge_(judge) {}

  float likeness(const Place& place) const override {
    float best = 0;
    for (const cells::Appearance& visit : static_cast<const CellsPlace&>(place).visits) {
      best = std::max(best, Cells::align(appearance_, visit).likeness);
    }
    return best;
  }

  cells::Outcome judge(const Place& place, Workers&) const override {
    return Cells::compare(appearance_, static_cast<const CellsPlace&>(place).visits, judge_);
  }

  std::optional<Comparison> compare(const Place& place, Workers& workers) const override {
    Comparison comparison = DenseQuery::compare(place, workers).value();
    // What is smaller than a cell is the thumbnail's compression, and would pass for a thing.
    for (const Detection& detection : find_detections(comparison)) {
      if (detection.pixels.size() >= std::size_t{cells::kCellSide} * cells::kCellSide) continue;
      erase_detection(detection, {photo_.width, photo_.height}, comparison);
    }
    return comparison;
  }

 private:
  ImageView photo_;
  cells::Appearance appearance_;
  const cells::Judge& judge_;
};

class CellsModel final : public PlaceModel {
 public:
  CellsModel(const BlobStore& store, const CameraOptions& options)
      : file_(&store, options.weights, kBuiltInWeights) {
    const cells::Weights weights = file_.parsed("cells", parse_weights);
    judge_ = make_judge(weights, options);
    calibration_ = calibration_for(weights.calibration.value(), options);
  }

  Bytes learn(const ImageView& photo) override {
    return pack_thumbnail(cells::make_thumbnail(photo));
  }

  Bytes encode(const ImageView& photo, const Query&) const override {
    return pack_thumbnail_quickly(cells::make_thumbnail(photo));
  }

  Bytes adopt(ByteView visit, const PlaceModel&) override { return {visit.begin(), visit.end()}; }

  void save(BlobStore& store) override { file_.save(store); }

  std::unique_ptr<Place> decompress(const std::vector<Bytes>& visits) const override {
    auto place = std::make_unique<CellsPlace>();
    for (const Bytes& visit : newest_visits(visits)) {
      place->visits.push_back(Cells::appearance(unpack_thumbnail(visit)));
    }
    return place;
  }

  float likeness(ByteView visit, ByteView other) const override {
    return Cells::align(Cells::appearance(unpack_thumbnail(visit)),
                        Cells::appearance(unpack_thumbnail(other)))
        .likeness;
  }

  std::unique_ptr<Query> describe(const ImageView& photo) const override {
    return std::make_unique<CellsQuery>(photo, judge_, calibration_);
  }

  Image picture(ByteView visit) const override {
    return cells::as_picture(unpack_thumbnail(visit));
  }

 private:
  WeightsFile file_;
  cells::Judge judge_;
  cells::Calibration calibration_;
};

}  // namespace

std::unique_ptr<PlaceModel> make_cells_model(const BlobStore& store, const CameraOptions& options) {
  return std::make_unique<CellsModel>(store, options);
}

cells::Weights read_weights(const std::string& path) {
  return WeightsFile(nullptr, path, kBuiltInWeights).parsed("cells", parse_weights);
}

PairCues cues_of_pair(ByteView visit, const ImageView& photo) {
  const cells::Appearance place = Cells::appearance(unpack_thumbnail(visit));
  const cells::Appearance seen = Cells::appearance(cells::make_thumbnail(photo));
  cells::Pairing pairing = Cells::pair(seen, place, Cells::align(seen, place));
  return {std::move(pairing.valid), std::move(pairing.cells.matrix),
          std::move(pairing.cells.interest), std::move(pairing.pixels.matrix)};
}

}  // namespace changedet::camera
