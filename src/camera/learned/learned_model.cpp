#include "camera/learned/learned_model.hpp"

#include <algorithm>
#include <optional>

#include "camera/learned/fingerprint.hpp"
#include "camera/learned/last_description.hpp"
#include "camera/models/dense_query.hpp"
#include "camera/models/vector_kernels.hpp"
#include "camera/models/weights_file.hpp"
#include "changedet/vision/learned/decision.hpp"

namespace changedet::camera {
namespace {

constexpr char kBuiltInLearnedWeights[] = {
#include "learned_weights.inc"
};

constexpr const char* kGetBackbone =
    "--backbone must name model.safetensors of facebook/dinov2-small, from huggingface.co";

WeightsFile learned_weights_file(const BlobStore* store, const std::string& path) {
  return {store, path, {kBuiltInLearnedWeights, sizeof kBuiltInLearnedWeights}};
}

std::optional<learned::Weights> parse_learned_weights(const std::string& text) {
  std::optional<learned::Weights> weights = learned::from_text(text);
  if (weights && !weights->calibration) {
    weights->calibration =
        learned::from_text({kBuiltInLearnedWeights, sizeof kBuiltInLearnedWeights})
            .value()
            .calibration;
  }
  return weights;
}

std::uint64_t encoder_fingerprint(const learned::Encoder& encoder) {
  ByteWriter writer;
  writer.put_all(encoder.axes.values);
  writer.put_all(encoder.vocabulary.values);
  const Bytes bytes = writer.take();
  return fingerprint_of(bytes);
}

/// A photo or a visit, ready to be aligned and judged.
struct LearnedView {
  explicit LearnedView(learned::Description made)
      : description(std::move(made)), layout(learned::layout_of<VectorKernels>(description)) {}

  /// Calls `use` with this view on that grid.
  template <class Use>
  auto on_grid_of(const LearnedView& photo, const Use& use) const {
    const learned::PatchGrid grid = photo.description.grid();
    return grid == description.grid() ? use(*this) : use(LearnedView(on_grid(description, grid)));
  }

  learned::ImageAlignment align_to(const LearnedView& photo) const {
    return on_grid_of(photo, [&](const LearnedView& view) {
      return learned::align<VectorKernels>(photo.layout, view.layout);
    });
  }

  learned::ImageAlignment shift_to(const LearnedView& photo) const {
    return on_grid_of(photo, [&](const LearnedView& view) {
      return learned::align_by_shift<VectorKernels>(photo.layout.fitted, view.layout.fitted);
    });
  }

  learned::Description description;
  learned::Layout layout;
};

struct LearnedPlace final : Place {
  std::size_t memory_bytes() const override {
    return visits.size() * visits[0].description.thing.size() * sizeof(float) *
           (2 * (learned::kDimensions + learned::kGeneralDimensions) + 1);
  }

  std::vector<LearnedView> visits;
};

struct LearnedJudge {
  Profile profile;
  cells::Network head;
  cells::Calibration calibration;

  cells::Decision operator()(const learned::Description& photo, const learned::Description& place,
                             const Homography& photo_from_place) const {
    return profile == Profile::objects
               ? learned::judge_objects<VectorKernels>(photo, place, photo_from_place, head)
               : learned::judge_structure<VectorKernels>(photo, place, photo_from_place, head);
  }
};

class LearnedQuery final : public DenseQuery {
 public:
  LearnedQuery(const ImageView& photo, learned::Description description, const LearnedJudge& judge)
      : DenseQuery(photo, judge.calibration), view_(std::move(description)), judge_(judge) {}

  const learned::Description& description() const { return view_.description; }

  float likeness(const Place& place) const override {
    return best_likeness(place, &LearnedView::align_to);
  }

  float rough_likeness(const Place& place) const override {
    return best_likeness(place, &LearnedView::shift_to);
  }

  bool outdoes_signatures() const override { return true; }

  cells::Outcome judge(const Place& place, Workers& workers) const override {
    std::vector<std::pair<learned::ImageAlignment, const LearnedView*>> aligned;
    for (const LearnedView& visit : static_cast<const LearnedPlace&>(place).visits) {
      aligned.emplace_back(visit.align_to(view_), &visit);
    }
    const Homography from_first = aligned[0].first.photo_from_place;
    std::stable_sort(aligned.begin(), aligned.end(), [](const auto& a, const auto& b) {
      return a.first.likeness > b.first.likeness;
    });
    std::vector<cells::Decision> decisions(std::min(aligned.size(), cells::kVisitsCompared));
    workers.for_each(decisions.size(), 1, [&](std::size_t i) {
      decisions[i] = aligned[i].second->on_grid_of(view_, [&](const LearnedView& visit) {
        return judge_(description(), visit.description, aligned[i].first.photo_from_place);
      });
    });
    return {from_first, cells::agree(std::move(decisions)), aligned[0].first.support};
  }

 private:
  template <class Align>
  float best_likeness(const Place& place, Align align) const {
    float best = 0;
    for (const LearnedView& visit : static_cast<const LearnedPlace&>(place).visits) {
      best = std::max(best, (visit.*align)(view_).likeness);
    }
    return best;
  }

  LearnedView view_;
  const LearnedJudge& judge_;
};

class LearnedModel final : public PlaceModel {
 public:
  LearnedModel(const BlobStore& store, const CameraOptions& options, Workers* workers,
               Precision least)
      : file_(learned_weights_file(&store, options.weights)),
        weights_(file_.parsed("learned", parse_learned_weights)),
        encoder_(encoder_fingerprint(weights_.encoder)),
        general_(encoder_fingerprint(weights_.general)),
        judge_{options.profile,
               options.profile == Profile::objects ? weights_.objects : weights_.structure,
               calibration_for(weights_.calibration.value(), options)},
        workers_(workers) {
    // For objects, sensitivity moves only the calibration's threshold: a wider outline floods the
    // photo.
    if (options.profile == Profile::structure)
      judge_.head.threshold -= static_cast<float>(options.sensitivity);
    if (const auto stored = store.get({Layer::camera_vocabulary})) follow_map(*stored);
    if (workers == nullptr) return;
    // Left at its default, the option means "as the map has it".
    if (!patches_ || options.patches != CameraOptions{}.patches) require_patches(options.patches);
    backbone_ = std::make_unique<Backbone>(open_backbone(options.backbone, weights_, least));
  }

  Bytes learn(const ImageView& photo) override { return encode(photo, *describe(photo)); }

  Bytes encode(const ImageView&, const Query& query) const override {
    return learned::encode_words<VectorKernels>(
        static_cast<const LearnedQuery&>(query).description(), weights_.encoder.vocabulary,
        weights_.general.vocabulary);
  }

  Bytes adopt(ByteView visit, const PlaceModel& source) override {
    const auto& other = static_cast<const LearnedModel&>(source);
    require_words_of(other.weights_.backbone, other.encoder_, other.general_);
    require_patches(other.patches());
    return {visit.begin(), visit.end()};
  }

  void save(BlobStore& store) override {
    file_.save(store);
    if (!patches_) return;  // Only maps without places were merged.
    ByteWriter writer;
    writer.put(weights_.backbone);
    writer.put(encoder_);
    writer.put(patches());
    if (weights_.general.axes.size() > 0) writer.put(general_);
    store.put({Layer::camera_vocabulary}, writer.take());
  }

  std::unique_ptr<Place> decompress(const std::vector<Bytes>& visits) const override {
    auto place = std::make_unique<LearnedPlace>();
    for (const Bytes& visit : newest_visits(visits)) place->visits.push_back(decode(visit));
    return place;
  }

  float likeness(ByteView visit, ByteView other) const override {
    return decode(other).align_to(decode(visit)).likeness;
  }

  std::unique_ptr<Query> describe(const ImageView& photo) const override {
    const learned::PatchGrid grid = learned::grid_for(photo.width, photo.height, patches());
    const auto run_network = [&](const Channels& input) {
      return learned::describe<VectorKernels>(backbone_->tokens(input, *workers_),
                                              weights_.encoder.axes, weights_.general.axes);
    };
    return std::make_unique<LearnedQuery>(
        photo, last_.of(learned::network_input(photo, grid), run_network), judge_);
  }

  Image picture(ByteView) const override { return {}; }

 private:
  std::int32_t patches() const { return patches_.value_or(CameraOptions{}.patches); }

  LearnedView decode(ByteView visit) const {
    return LearnedView(
        learned::decode_words(visit, weights_.encoder.vocabulary, weights_.general.vocabulary));
  }

  void follow_map(ByteView stored) {
    constexpr std::int32_t kLeastPatches = 100, kMostPatches = 4000;
    ByteReader reader(stored, "camera vocabulary");
    const auto backbone = reader.get<std::uint64_t>(), encoder = reader.get<std::uint64_t>();
    patches_ = reader.get<std::int32_t>();
    // A map without general words can take any.
    const auto general = reader.done() ? general_ : reader.get<std::uint64_t>();
    reader.require(reader.done() && patches() >= kLeastPatches && patches() <= kMostPatches);
    require_words_of(backbone, encoder, general);
  }

  void require_words_of(std::uint64_t backbone, std::uint64_t encoder,
                        std::uint64_t general) const {
    if (backbone == weights_.backbone && encoder == encoder_ && general == general_) return;
    throw Error(
        ErrorCode::mismatch,
        "the map's places were stored with other camera weights, and mean nothing to these");
  }

  void require_patches(std::int32_t wanted) {
    if (patches_.value_or(wanted) != wanted) {
      throw Error(ErrorCode::mismatch, "the map was made with camera_patches " +
                                           std::to_string(patches()) + ", not " +
                                           std::to_string(wanted));
    }
    patches_ = wanted;
  }

  WeightsFile file_;
  learned::Weights weights_;
  std::uint64_t encoder_, general_;
  LearnedJudge judge_;
  Workers* workers_;
  std::optional<std::int32_t> patches_;
  std::unique_ptr<const Backbone> backbone_;
  mutable LastDescription last_;
};

}  // namespace

std::unique_ptr<PlaceModel> make_learned_model(const BlobStore& store, const CameraOptions& options,
                                               Workers* workers, Precision least) {
  return std::make_unique<LearnedModel>(store, options, workers, least);
}

learned::Weights read_learned_weights(const std::string& path) {
  return learned_weights_file(nullptr, path).parsed("learned", parse_learned_weights);
}

Backbone open_backbone(const std::string& path, Precision least) {
  if (path.empty()) {
    throw Error(ErrorCode::bad_input,
                std::string("the learned camera model needs its network: ") + kGetBackbone);
  }
  try {
    return Backbone(path, least);
  } catch (const Error& error) {
    throw Error(error.code(), std::string(error.what()) + "; " + kGetBackbone);
  }
}

Backbone open_backbone(const std::string& path, const learned::Weights& weights, Precision least) {
  Backbone backbone = open_backbone(path, least);
  if (backbone.fingerprint() != weights.backbone ||
      backbone.token_size() + 1 != weights.encoder.axes.width) {
    throw Error(
        ErrorCode::bad_input,
        path + ": is damaged, or is not the network that the camera weights were fitted to");
  }
  return backbone;
}

}  // namespace changedet::camera
