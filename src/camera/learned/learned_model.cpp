#include "camera/learned/learned_model.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "camera/learned/fingerprint.hpp"
#include "camera/models/vector_kernels.hpp"
#include "camera/models/weights_file.hpp"
#include "changedet/vision/cells/findings.hpp"
#include "changedet/vision/learned/verdict.hpp"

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
      : description(std::move(made)), filtered(learned::high_pass<VectorKernels>(description)) {}

  /// Calls `use` with this view on that grid.
  template <class Use>
  auto on_grid_of(const LearnedView& photo, const Use& use) const {
    const learned::PatchGrid grid = photo.description.grid();
    return grid == description.grid() ? use(*this) : use(LearnedView(on_grid(description, grid)));
  }

  learned::Alignment align_to(const LearnedView& photo) const {
    return on_grid_of(photo, [&](const LearnedView& view) {
      return learned::align<VectorKernels>(photo.filtered, view.filtered);
    });
  }

  /// On the scale of `Query::likeness`. A correlation of 0.1 recognises a place: about one training
  /// photo in fifty has a match that good among all those of the other sites.
  float likeness_to(const LearnedView& photo) const {
    constexpr float kUnrelatedCorrelation = 0.047F, kSteepness = 1.6F;
    constexpr float kEnoughPatches = 500;  // Fewer correlate more by chance.
    const auto patches = static_cast<float>(photo.description.thing.size());
    const float chance =
        kUnrelatedCorrelation * std::sqrt(std::max(kEnoughPatches / patches, 1.0F));
    return kUnrelated * std::pow(align_to(photo).correlation / chance, kSteepness);
  }

  learned::Description description;
  Channels filtered;
};

struct LearnedPlace final : Place {
  std::size_t memory_bytes() const override {
    return visits.size() * visits[0].description.thing.size() * sizeof(float) *
           (2 * learned::kDimensions + 1);
  }

  std::vector<LearnedView> visits;
};

struct LearnedJudge {
  Profile profile;
  cells::Network head;

  cells::Verdict operator()(const learned::Description& photo, const learned::Description& place,
                            const learned::PatchShift& shift) const {
    return profile == Profile::objects
               ? learned::judge_objects<VectorKernels>(photo, place, shift, head)
               : learned::judge_structure<VectorKernels>(photo, place, shift, head);
  }
};

class LearnedQuery final : public Query {
 public:
  LearnedQuery(const ImageView& photo, learned::Description description, const LearnedJudge& judge)
      : photo_(photo), view_(std::move(description)), judge_(judge) {}

  const learned::Description& description() const { return view_.description; }

  float likeness(const Place& place) const override {
    float best = 0;
    for (const LearnedView& visit : static_cast<const LearnedPlace&>(place).visits) {
      best = std::max(best, visit.likeness_to(view_));
    }
    return best;
  }

  bool outdoes_signatures() const override { return true; }

  std::optional<Comparison> compare(const Place& place, Workers& workers) const override {
    std::vector<std::pair<learned::Alignment, const LearnedView*>> aligned;
    for (const LearnedView& visit : static_cast<const LearnedPlace&>(place).visits) {
      aligned.emplace_back(visit.align_to(view_), &visit);
    }
    const learned::PatchShift from_first = aligned[0].first.photo_from_place;
    std::stable_sort(aligned.begin(), aligned.end(), [](const auto& a, const auto& b) {
      return a.first.correlation > b.first.correlation;
    });
    std::vector<cells::Verdict> verdicts(std::min(aligned.size(), cells::kVisitsCompared));
    workers.for_each(verdicts.size(), 1, [&](std::size_t i) {
      verdicts[i] = aligned[i].second->on_grid_of(view_, [&](const LearnedView& visit) {
        return judge_(description(), visit.description, aligned[i].first.photo_from_place);
      });
    });
    const cells::Verdict verdict = cells::agree(std::move(verdicts));
    const learned::PatchGrid grid = description().grid();
    const ViewShift shift{1, 1, static_cast<float>(from_first.x) / grid.columns,
                          static_cast<float>(from_first.y) / grid.rows};
    return Comparison{shift, cells::ranked_features(verdict, photo_.width, photo_.height),
                      cells::flagged_pixels(verdict), cells::lead_of_photo(verdict)};
  }

 private:
  ImageView photo_;
  LearnedView view_;
  const LearnedJudge& judge_;
};

class LearnedModel final : public PlaceModel {
 public:
  LearnedModel(const BlobStore& store, const CameraOptions& options, Workers* workers)
      : file_(learned_weights_file(&store, options.weights)),
        weights_(file_.parsed("learned", learned::from_text)),
        encoder_(encoder_fingerprint(weights_.encoder)),
        judge_{options.profile,
               options.profile == Profile::objects ? weights_.objects : weights_.structure},
        workers_(workers) {
    judge_.head.threshold -= static_cast<float>(options.sensitivity);
    if (const auto stored = store.get({Layer::camera_vocabulary})) follow_map(*stored);
    if (workers == nullptr) return;
    // Left at its default, the option means "as the map has it".
    if (!patches_ || options.patches != CameraOptions{}.patches) require_patches(options.patches);
    backbone_ = std::make_unique<Backbone>(open_backbone(options.backbone, weights_));
  }

  Bytes learn(const ImageView& photo) override { return encode(photo, *describe(photo)); }

  Bytes encode(const ImageView&, const Query& query) const override {
    return learned::encode_words(static_cast<const LearnedQuery&>(query).description(),
                                 weights_.encoder.vocabulary);
  }

  Bytes adopt(ByteView visit, const PlaceModel& source) override {
    const auto& other = static_cast<const LearnedModel&>(source);
    require_words_of(other.weights_.backbone, other.encoder_);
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
    store.put({Layer::camera_vocabulary}, writer.take());
  }

  std::unique_ptr<Place> decompress(const std::vector<Bytes>& visits) const override {
    auto place = std::make_unique<LearnedPlace>();
    for (const Bytes& visit : newest_visits(visits)) place->visits.push_back(decode(visit));
    return place;
  }

  float likeness(ByteView visit, ByteView other) const override {
    return decode(other).likeness_to(decode(visit));
  }

  std::unique_ptr<Query> describe(const ImageView& photo) const override {
    const learned::PatchGrid grid = learned::grid_for(photo.width, photo.height, patches());
    const learned::Tokens tokens =
        backbone_->tokens(learned::network_input(photo, grid), *workers_);
    return std::make_unique<LearnedQuery>(
        photo, learned::describe<VectorKernels>(tokens, weights_.encoder.axes), judge_);
  }

  Image picture(ByteView) const override { return {}; }

 private:
  std::int32_t patches() const { return patches_.value_or(CameraOptions{}.patches); }

  LearnedView decode(ByteView visit) const {
    return LearnedView(learned::decode_words(visit, weights_.encoder.vocabulary));
  }

  void follow_map(ByteView stored) {
    constexpr std::int32_t kLeastPatches = 100, kMostPatches = 4000;
    ByteReader reader(stored, "camera vocabulary");
    const auto backbone = reader.get<std::uint64_t>(), encoder = reader.get<std::uint64_t>();
    patches_ = reader.get<std::int32_t>();
    reader.require(reader.done() && patches() >= kLeastPatches && patches() <= kMostPatches);
    require_words_of(backbone, encoder);
  }

  void require_words_of(std::uint64_t backbone, std::uint64_t encoder) const {
    if (backbone == weights_.backbone && encoder == encoder_) return;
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
  std::uint64_t encoder_;
  LearnedJudge judge_;
  Workers* workers_;
  std::optional<std::int32_t> patches_;
  std::unique_ptr<const Backbone> backbone_;
};

}  // namespace

std::unique_ptr<PlaceModel> make_learned_model(const BlobStore& store, const CameraOptions& options,
                                               Workers* workers) {
  return std::make_unique<LearnedModel>(store, options, workers);
}

learned::Weights read_learned_weights(const std::string& path) {
  return learned_weights_file(nullptr, path).parsed("learned", learned::from_text);
}

Backbone open_backbone(const std::string& path) {
  if (path.empty()) {
    throw Error(ErrorCode::bad_input,
                std::string("the learned camera model needs its network: ") + kGetBackbone);
  }
  try {
    return Backbone(path);
  } catch (const Error& error) {
    throw Error(error.code(), std::string(error.what()) + "; " + kGetBackbone);
  }
}

Backbone open_backbone(const std::string& path, const learned::Weights& weights) {
  Backbone backbone = open_backbone(path);
  if (backbone.fingerprint() != weights.backbone ||
      backbone.token_size() + 1 != weights.encoder.axes.width) {
    throw Error(
        ErrorCode::bad_input,
        path + ": is damaged, or is not the network that the camera weights were fitted to");
  }
  return backbone;
}

}  // namespace changedet::camera
