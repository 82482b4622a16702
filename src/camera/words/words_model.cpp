#include <utility>

#include "camera/recognition/signatures.hpp"
#include "camera/words/bit_kernels.hpp"
#include "camera/words/orb.hpp"
#include "camera/words/stored_vocabulary.hpp"
#include "camera/words/words.hpp"
#include "camera/words/words_query.hpp"

namespace changedet::camera {
namespace {

using words::WordId;

// Evidence may not enlarge the map's vocabulary, and a new object has no near words in it. So a
// visit can bring exemplars of its own, which are numbered before the vocabulary's.
struct WordsVisit {
  Bytes signature;
  std::vector<words::Descriptor> own;
  words::BagOfWords bag;

  static WordsVisit read(ByteView blob, words::Descriptors vocabulary) {
    ByteReader reader(blob, "place");
    WordsVisit visit{reader.get_all<std::uint8_t>(), reader.get_all<words::Descriptor>(),
                     words::decode_bag(reader.get_all<std::uint8_t>())};
    reader.require(reader.done() && !visit.bag.classifiers.empty() &&
                   visit.own.size() <= words::kFeaturesPerImage &&
                   visit.bag.vocabulary_size <= visit.own.size() + vocabulary.size());
    return visit;
  }

  Bytes write() const {
    ByteWriter writer;
    writer.put_all(signature);
    writer.put_all(own);
    writer.put_all(words::encode_bag(bag));
    return writer.take();
  }

  template <class Renumber>
  void renumber(const Renumber& new_id) {
    for (words::Word& word : bag.words) word.appearance = new_id(word.appearance);
    for (words::ClusterExamples& examples : bag.classifiers) {
      for (WordId& word : examples.changes) word = new_id(word);
    }
  }
};

class WordsModel final : public PlaceModel {
 public:
  WordsModel(const BlobStore& store, const WordsOptions& options)
      : options_(options), vocabulary_(store, options) {}

  Bytes learn(const ImageView& photo) override {
    auto [features, objects] = parse_photo(photo);
    return WordsVisit{place_signature(photo),
                      {},
                      words::compress_place(features, std::move(objects), vocabulary_.growing(),
                                            mining_rule(), fast_hamming)}
        .write();
  }

  Bytes encode(const ImageView& photo, const Query&) const override {
    auto [features, objects] = parse_photo(photo);
    const words::Descriptors shared = vocabulary_.exemplars();
    const auto own = static_cast<WordId>(features.descriptors.size());
    auto examples =
        words::mine_examples(features, std::move(objects), shared, mining_rule(), fast_hamming);
    WordsVisit visit{
        place_signature(photo),
        std::move(features.descriptors),
        {features.width, features.height, own + shared.size(), {}, std::move(examples)}};
    visit.renumber([&](WordId mined) { return own + mined; });
    for (WordId i = 0; i < own; ++i) visit.bag.words.push_back({i, features.pixels[i]});
    return visit.write();
  }

  // While the vocabulary has room, every word keeps its exemplar and so the classifiers are kept.
  Bytes adopt(ByteView blob, const PlaceModel& source) override {
    const words::Descriptors theirs =
        static_cast<const WordsModel&>(source).vocabulary_.exemplars();
    words::Vocabulary& ours = vocabulary_.growing();
    WordsVisit visit = WordsVisit::read(blob, theirs);
    const auto own = static_cast<WordId>(visit.own.size());
    visit.renumber(
        [&](WordId word) { return word < own ? word : own + ours.learn(theirs[word - own], 0); });
    visit.bag.vocabulary_size = own + ours.exemplars().size();
    return visit.write();
  }

  void save(BlobStore& store) override { vocabulary_.save(store); }

  std::unique_ptr<Place> decompress(const std::vector<Bytes>& visits) const override {
    const words::Descriptors shared = vocabulary_.exemplars();
    auto place = std::make_unique<WordsPlace>();
    for (const Bytes& blob : visits) {
      const WordsVisit visit = WordsVisit::read(blob, shared);
      const auto exemplar = [&](WordId word) {
        return word < visit.own.size() ? visit.own[word] : shared[word - visit.own.size()];
      };
      place->visits.push_back({visit.signature, {visit.bag, exemplar, options_, fast_hamming}});
    }
    return place;
  }

  float likeness(ByteView visit, ByteView other) const override {
    const auto signature = [](ByteView blob) {
      return ByteReader(blob, "place").get_all<std::uint8_t>();
    };
    const Bytes sought = signature(visit), known = signature(other);
    return on_common_scale(seek_place(sought).likeness(known));
  }

  std::unique_ptr<Query> describe(const ImageView& photo) const override {
    return make_words_query(photo, options_);
  }

  Image picture(ByteView /*visit*/) const override { return {}; }

 private:
  words::MiningRule mining_rule() const { return {options_.mining, options_.exclusion_bits}; }

  WordsOptions options_;
  StoredVocabulary vocabulary_;
};

}  // namespace

std::unique_ptr<PlaceModel> make_words_model(const BlobStore& store, const WordsOptions& options) {
  return std::make_unique<WordsModel>(store, options);
}

}  // namespace changedet::camera
