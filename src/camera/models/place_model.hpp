// What the camera pipeline asks of a place model. `cells`, `words` and `learned` implement it.
//
// Every photo here is grey8 or bgr8, at least `kSmallestSide` pixels a side, and not featureless.
// Any thread may call a const method, also while another runs. No method starts a thread.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "changedet/core/bytes.hpp"
#include "changedet/core/results.hpp"
#include "changedet/vision/align/homography.hpp"
#include "kernels/workers.hpp"
#include "store/blob_store.hpp"

namespace changedet::camera {

inline constexpr int kSmallestSide = 64;

/// Marks on the scale of `Query::likeness`.
inline constexpr float kUnrelated = 0.45F;    ///< What a photo of another place usually scores.
inline constexpr float kFaintlyAlike = 0.7F;  ///< It reaches this about one time in ten,
inline constexpr float kAlike = 1.1F;         ///< and this one time in fifty.
inline constexpr float kUnmistakable = 2.5F;

inline constexpr Boxf kWholePhoto{{0, 0, 0}, {1, 1, 0}};  ///< In shares.

/// A detection whose `Comparison::lead` averages less than this, either way, is `altered`.
inline constexpr float kClearLead = 0.05F;

struct Comparison {
  Homography photo_from_place;          ///< From the place's first visit.
  std::vector<RankedFeature> features;  ///< In the photo's pixels, best first.
  /// grey8 of any size, stretched over the photo: 0 where nothing is flagged, elsewhere 255 times
  /// the confidence of change, and at least 1.
  Image flagged;
  /// For each pixel of `flagged`: above 0 where the photo seems to hold a thing, below where the
  /// place does, and 0 for no opinion.
  FloatImage lead{};
  Boxf judged = kWholePhoto;  ///< The part of the photo in which the model can find a change.
};

/// A place that is ready for comparing.
class Place {
 public:
  virtual ~Place() = default;
  virtual std::size_t memory_bytes() const = 0;
};

/// A photo that was described once, to be held against several places of the same model.
class Query {
 public:
  virtual ~Query() = default;

  /// How alike the two look, from 0 up. It chooses among the places that might be meant.
  virtual float likeness(const Place& place) const = 0;

  /// A lower bound on `likeness` that is quick enough to ask of every place.
  virtual float rough_likeness(const Place& place) const { return likeness(place); }

  /// Whether a search should ask `rough_likeness` of every place, and not only of the best
  /// signatures.
  virtual bool outdoes_signatures() const { return false; }

  /// Nothing if the photo cannot be fitted to the place.
  virtual std::optional<Comparison> compare(const Place& place, Workers& workers) const = 0;
};

class PlaceModel {
 public:
  virtual ~PlaceModel() = default;

  /// One visit as it is stored. It may add to what the model shares between places.
  virtual Bytes learn(const ImageView& photo) = 0;

  /// Like `learn`, but with only what the model holds already: the evidence of a change.
  /// `query` describes the photo.
  virtual Bytes encode(const ImageView& photo, const Query& query) const = 0;

  /// A visit from another map, whose model of the same kind is `source`, as this one stores it.
  /// Throws `mismatch` if it cannot be carried over.
  virtual Bytes adopt(ByteView visit, const PlaceModel& source) = 0;

  /// Writes what places share, after the last `learn` or `adopt`.
  virtual void save(BlobStore& store) = 0;

  /// From one or more visits, oldest first. Damaged bytes throw `damaged_map`.
  virtual std::unique_ptr<Place> decompress(const std::vector<Bytes>& visits) const = 0;

  /// As `Query::likeness`, of two stored visits, which may be from different maps.
  virtual float likeness(ByteView visit, ByteView other) const = 0;

  /// The photo outlives the query.
  virtual std::unique_ptr<Query> describe(const ImageView& photo) const = 0;

  /// Empty if the model keeps no picture.
  virtual Image picture(ByteView visit) const = 0;
};

/// Those that a place is compared by, so that its cost does not grow with its age.
inline Span<const Bytes> newest_visits(const std::vector<Bytes>& visits) {
  const std::size_t count = std::min<std::size_t>(visits.size(), 12);
  return {visits.data() + (visits.size() - count), count};
}

}  // namespace changedet::camera
