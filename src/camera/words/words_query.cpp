#include "camera/words/words_query.hpp"

#include <algorithm>
#include <optional>

#include "camera/recognition/signatures.hpp"
#include "camera/words/bit_kernels.hpp"
#include "camera/words/orb.hpp"
#include "camera/words/words.hpp"
#include "changedet/vision/ranking.hpp"
#include "changedet/vision/words/word_mask.hpp"

namespace changedet::camera {
namespace {

struct RegisteredVisit {
  const words::PlaceClassifiers& classifiers;
  words::Registration registration;
};

class WordsQuery final : public Query {
 public:
  WordsQuery(const ImageView& photo, WordsOptions options)
      : photo_(photo),
        options_(std::move(options)),
        sought_(seek_place(photo)),
        parsed_(parse_photo(photo)) {}

  float likeness(const Place& place) const override {
    float best = 0;
    for (const auto& visit : static_cast<const WordsPlace&>(place).visits) {
      best = std::max(best, sought_.likeness(visit.signature));
    }
    return on_common_scale(best);
  }

  std::optional<Comparison> compare(const Place& place, Workers& workers) const override {
    const std::vector<RegisteredVisit> visits = register_to(static_cast<const WordsPlace&>(place));
    if (visits.empty()) return std::nullopt;
    const std::vector<words::JudgedFeature> judged = judge_visible(visits, workers);
    Image flagged = words::flag_new_areas(judged, features().width, features().height);
    FloatImage lead = lead_in_corners(visits.front(), flagged);
    return Comparison{view_shift(visits.front()), ranked(judged), std::move(flagged),
                      std::move(lead), bounds_of(judged)};
  }

 private:
  const words::Features& features() const { return parsed_.features; }

  std::vector<RegisteredVisit> register_to(const WordsPlace& place) const {
    std::vector<RegisteredVisit> visits;
    for (const auto& visit : place.visits) {
      const words::Features& reference = visit.classifiers.features();
      if (const auto registration = words::register_images(features(), reference, fast_hamming)) {
        visits.push_back({visit.classifiers, *registration});
      }
    }
    return visits;
  }

  // Nothing for a feature that lies outside the view in common with every visit.
  std::optional<words::JudgedFeature> judge(std::size_t i,
                                            const std::vector<RegisteredVisit>& visits) const {
    const words::Pixel pixel = features().pixels[i];
    const auto sees = [&](const RegisteredVisit& visit) {
      return visit.registration.visible(pixel, options_.common_view);
    };
    if (std::none_of(visits.begin(), visits.end(), sees)) return std::nullopt;
    double probability = 1;
    int bits = words::kDescriptorBits;
    for (const auto& [classifiers, registration] : visits) {
      const words::Descriptors known = classifiers.features().descriptors;
      bits = std::min(bits, words::nearest(features().descriptors[i], known, fast_hamming).bits);
      probability =
          std::min(probability, classifiers.change_probability(features(), i, registration));
    }
    return words::JudgedFeature{pixel, static_cast<float>(probability), bits};
  }

  std::vector<words::JudgedFeature> judge_visible(const std::vector<RegisteredVisit>& visits,
                                                  Workers& workers) const {
    std::vector<std::optional<words::JudgedFeature>> all(features().pixels.size());
    workers.for_each(all.size(), 128, [&](std::size_t i) { all[i] = judge(i, visits); });
    std::vector<words::JudgedFeature> visible;
    for (const auto& feature : all) {
      if (feature) visible.push_back(*feature);
    }
    return visible;
  }

  /// Whichever picture has twice the other's corners on a spot is taken to hold the thing.
  FloatImage lead_in_corners(const RegisteredVisit& visit, const Image& flagged) const {
    constexpr float kVote = 3 * kClearLead;
    FloatImage lead(flagged.width, flagged.height);
    const auto vote = [&](double x, double y, float value) {
      if (x < 0 || y < 0 || x >= features().width || y >= features().height) return;
      float& cell = lead.at(static_cast<int>(x * lead.width / features().width),
                            static_cast<int>(y * lead.height / features().height));
      cell = std::clamp(cell + value, -kVote, kVote);
    };
    for (const words::Pixel& pixel : features().pixels) vote(pixel.x, pixel.y, kVote);
    for (const words::Pixel& pixel : visit.classifiers.features().pixels) {
      vote(visit.registration.query_x(pixel.x), visit.registration.query_y(pixel.y), -kVote);
    }
    return lead;
  }

  Boxf bounds_of(const std::vector<words::JudgedFeature>& judged) const {
    const ViewShift shares{1.0F / features().width, 1.0F / features().height};
    Boxf bounds;
    for (const words::JudgedFeature& feature : judged) {
      bounds.extend(shares * Vec3i{feature.pixel.x, feature.pixel.y, 0}.cast<float>());
    }
    return judged.empty() ? Boxf{{0, 0, 0}, {0, 0, 0}} : bounds;
  }

  int object_at(const words::Pixel& pixel) const {
    for (std::size_t i = 0; i < parsed_.objects.size(); ++i) {
      if (parsed_.objects[i].contains(pixel)) return static_cast<int>(i);
    }
    return kIsolated;
  }

  std::vector<RankedFeature> ranked(const std::vector<words::JudgedFeature>& judged) const {
    const float scale_x = static_cast<float>(photo_.width) / features().width;
    const float scale_y = static_cast<float>(photo_.height) / features().height;
    std::vector<GroupedFeature> grouped;
    grouped.reserve(judged.size());
    for (const auto& [pixel, probability, bits] : judged) {
      const int group = options_.suppression ? object_at(pixel) : 0;
      grouped.push_back({scale_x * pixel.x, scale_y * pixel.y, probability, group});
    }
    return rank_features(std::move(grouped), options_.suppression);
  }

  ViewShift view_shift(const RegisteredVisit& visit) const {
    const words::Features &from = visit.classifiers.features(), &to = features();
    const words::Registration& map = visit.registration;
    return {static_cast<float>(map.scale_x() * from.width / to.width),
            static_cast<float>(map.scale_y() * from.height / to.height),
            static_cast<float>(map.query_x(0) / to.width),
            static_cast<float>(map.query_y(0) / to.height)};
  }

  ImageView photo_;
  WordsOptions options_;
  SoughtPlace sought_;
  ParsedPhoto parsed_;
};

}  // namespace

std::size_t WordsPlace::memory_bytes() const {
  std::size_t bytes = 0;
  for (const Visit& visit : visits) {
    bytes += visit.signature.size() + visit.classifiers.memory_bytes();
  }
  return bytes;
}

std::unique_ptr<Query> make_words_query(const ImageView& photo, const WordsOptions& options) {
  return std::make_unique<WordsQuery>(photo, options);
}

}  // namespace changedet::camera
