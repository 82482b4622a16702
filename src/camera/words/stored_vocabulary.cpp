#include "camera/words/stored_vocabulary.hpp"

#include <cmath>

#include "camera/words/bit_kernels.hpp"
#include "camera/words/orb.hpp"
#include "changedet/core/random.hpp"
#include "store/snapshot.hpp"

namespace changedet::camera {
namespace {

using words::Descriptor;

constexpr std::size_t kChunkWords = 4096;

std::vector<Descriptor> read_exemplars(const BlobStore& store) {
  std::vector<Descriptor> exemplars;
  for (const BlobKey& key : store.keys(Layer::camera_vocabulary, {})) {
    const Bytes blob = store.get(key).value_or(Bytes{});
    ByteReader reader(blob, "vocabulary");
    const auto chunk = reader.get_all<Descriptor>();
    reader.require(reader.done() && exemplars.size() == key.x * kChunkWords &&
                   exemplars.size() + chunk.size() <= words::kMostWords);
    exemplars.insert(exemplars.end(), chunk.begin(), chunk.end());
  }
  return exemplars;
}

std::vector<Descriptor> shared_exemplars(const std::string& map) {
  std::vector<Descriptor> exemplars = read_exemplars(store::Snapshot(map).blobs());
  if (exemplars.empty()) {
    throw Error(ErrorCode::mismatch, map + ": has no vocabulary, as it is not a words map");
  }
  return exemplars;
}

// Ellipses of all sizes that hide one another, which is how edges and corners arise in photographs.
FloatImage dead_leaves() {
  FloatImage image(512, 512);
  Random random(0);
  for (int leaf = 0; leaf < 6000; ++leaf) {
    const double radius = 4 / std::sqrt(random.uniform(0.004, 1));
    const double stretch = std::exp(random.uniform(-1, 1)), shear = random.uniform(-1, 1);
    const double centre_x = random.uniform(0, image.width);
    const double centre_y = random.uniform(0, image.height);
    const auto shade = static_cast<float>(random.uniform(0, 255));
    for (int y = 0; y < image.height; ++y) {
      const double half_chord = square(radius) - square((y - centre_y) * stretch);
      if (half_chord <= 0) continue;
      const auto column = [&](double side) {
        const double x = centre_x + shear * (y - centre_y) + side * stretch * std::sqrt(half_chord);
        return image.row(y) + std::clamp(static_cast<int>(x), 0, image.width);
      };
      std::fill(column(-1), column(1), shade);
    }
  }
  return image;
}

// A map's first place needs words other than its own to mine examples of change from.
std::vector<Descriptor> generic_exemplars(std::size_t most) {
  std::vector<Descriptor> exemplars = orb_features(dead_leaves()).descriptors;
  exemplars.resize(std::min(most, exemplars.size()));
  return exemplars;
}

}  // namespace

words::Vocabulary& StoredVocabulary::loaded() const {
  const std::lock_guard lock(loading_);
  if (!vocabulary_) {
    const std::size_t capacity = std::size_t{1} << options_.vocabulary_bits;
    std::vector<Descriptor> exemplars = read_exemplars(store_);
    saved_words_ = exemplars.size();
    if (exemplars.empty()) {
      exemplars = options_.vocabulary_from.empty() ? generic_exemplars(capacity / 4)
                                                   : shared_exemplars(options_.vocabulary_from);
    }
    vocabulary_.emplace(std::move(exemplars), capacity, fast_hamming);
  }
  return *vocabulary_;
}

void StoredVocabulary::save(BlobStore& store) {
  const words::Descriptors all = exemplars();
  for (std::size_t chunk = saved_words_ / kChunkWords; saved_words_ < all.size(); ++chunk) {
    const std::size_t first = chunk * kChunkWords, end = std::min(first + kChunkWords, all.size());
    ByteWriter writer;
    writer.put_all(words::Descriptors(all.data() + first, end - first));
    store.put({Layer::camera_vocabulary, static_cast<std::int64_t>(chunk)}, writer.take());
    saved_words_ = end;
  }
}

}  // namespace changedet::camera
