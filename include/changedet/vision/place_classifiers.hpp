// A place's object-level change classifiers: compressed to words, and retrained from them
// (Tanaka, II). A feature has changed only if every cluster that it may belong to says so:
//
//   p = min over clusters c of p_c                                                      (Eq. 3)
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "changedet/vision/bow_codec.hpp"
#include "changedet/vision/classifier.hpp"
#include "changedet/vision/registration.hpp"

namespace changedet::words {

/// The margin around a transformed region, as a share of the query's width.
inline constexpr double kRegionMargin = 0.1;

inline std::vector<Descriptor> descriptors_in(const Cluster& cluster, const Features& features) {
  std::vector<Descriptor> inside;
  for (std::size_t i = 0; i < features.pixels.size(); ++i) {
    if (cluster.contains(features.pixels[i])) inside.push_back(features.descriptors[i]);
  }
  return inside;
}

/// Mines examples of change for the background, and for each object with features enough to
/// cross-validate.
inline std::vector<ClusterExamples> mine_examples(const Features& known,
                                                  std::vector<Cluster> objects,
                                                  Descriptors vocabulary, const MiningRule& rule,
                                                  HammingKernel kernel = plain_hamming) {
  const auto too_few = [&](const Cluster& c) { return descriptors_in(c, known).size() < kFolds; };
  objects.erase(std::remove_if(objects.begin(), objects.end(), too_few), objects.end());
  objects.push_back(background_cluster(known.width, known.height));
  Random random(vocabulary.size());
  std::vector<ClusterExamples> examples;
  for (Cluster& cluster : objects) {
    auto changes = mine_changes(descriptors_in(cluster, known), vocabulary, rule, random, kernel);
    examples.push_back({std::move(cluster), std::move(changes)});
  }
  return examples;
}

/// The features that a bag's words stand for. `exemplar(WordId)` looks one up.
template <class Lookup>
Features exemplar_features(const BagOfWords& bag, const Lookup& exemplar) {
  Features features{bag.width, bag.height, {}, {}};
  for (const Word& word : bag.words) {
    features.pixels.push_back(word.pixel);
    features.descriptors.push_back(exemplar(word.appearance));
  }
  return features;
}

/// Steps t2 and t3: an image's classifiers as words of the vocabulary, which it may enlarge.
inline BagOfWords compress_place(const Features& features, std::vector<Cluster> objects,
                                 Vocabulary& vocabulary, const MiningRule& rule,
                                 HammingKernel kernel = plain_hamming) {
  constexpr int kSameWordBits = 8;
  BagOfWords bag{features.width, features.height, 0, {}, {}};
  for (std::size_t i = 0; i < features.pixels.size(); ++i) {
    const WordId word = vocabulary.learn(features.descriptors[i], kSameWordBits);
    bag.words.push_back({word, features.pixels[i]});
  }
  const Descriptors exemplars = vocabulary.exemplars();
  const Features known = exemplar_features(bag, [&](WordId word) { return exemplars[word]; });
  bag.classifiers = mine_examples(known, std::move(objects), exemplars, rule, kernel);
  bag.vocabulary_size = exemplars.size();
  return bag;
}

/// An SVM's examples of no change: a fixed random choice of a cluster's features.
inline std::vector<Descriptor> truncated(std::vector<Descriptor> known) {
  Random(known.size()).shuffle(known);
  known.resize(std::min(known.size(), kExamplesPerClass));
  return known;
}

class PlaceClassifiers {
 public:
  /// Steps c1 and c2. Of the options, `classifier` and `objects` count.
  template <class Lookup>
  PlaceClassifiers(const BagOfWords& bag, const Lookup& exemplar, const WordsOptions& options,
                   HammingKernel kernel = plain_hamming)
      : features_(exemplar_features(bag, exemplar)) {
    for (const ClusterExamples& examples : bag.classifiers) {
      if (!options.objects && &examples != &bag.classifiers.back()) continue;
      std::vector<Descriptor> known = descriptors_in(examples.cluster, features_), changes;
      if (options.classifier != WordClassifier::nearest_neighbour) known = truncated(known);
      for (const WordId word : examples.changes) changes.push_back(exemplar(word));
      objects_.push_back({examples.cluster, {known, changes, options.classifier, kernel}});
    }
  }

  /// The reference image, as far as its words tell.
  const Features& features() const { return features_; }

  /// Step c3, for the query's feature `i`. The background's classifier judges every feature.
  double change_probability(const Features& query, std::size_t i,
                            const Registration& registration) const {
    const auto margin = static_cast<int>(kRegionMargin * query.width);
    const auto reaches = [&](const Region& region) {
      return registration.to_query(region).grown(margin).contains(query.pixels[i]);
    };
    double least = 1;
    for (const Object& object : objects_) {
      const std::vector<Region>& regions = object.cluster.regions;
      if (&object == &objects_.back() || std::any_of(regions.begin(), regions.end(), reaches)) {
        least = std::min(least, object.classifier.probability(query.descriptors[i]));
      }
    }
    return least;
  }

  std::size_t memory_bytes() const {
    std::size_t bytes = features_.pixels.size() * (sizeof(Pixel) + sizeof(Descriptor));
    for (const Object& object : objects_) bytes += object.classifier.memory_bytes();
    return bytes;
  }

 private:
  struct Object {
    Cluster cluster;
    ChangeClassifier classifier;
  };

  Features features_;
  std::vector<Object> objects_;
};

}  // namespace changedet::words
