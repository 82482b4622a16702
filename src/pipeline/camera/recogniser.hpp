// Recognises a place by sight, from a short signature of each visit in the shared vocabulary.
//
// Photos and threads follow the rules of place_model.hpp.
#pragma once

#include "changedet/core/bytes.hpp"
#include "changedet/core/image_view.hpp"
#include "store/blob_store.hpp"

namespace changedet::camera {

class Recogniser {
 public:
  virtual ~Recogniser() = default;

  /// A visit's signature, as it is stored. It may add to the vocabulary.
  virtual Bytes learn(const ImageView& photo) = 0;

  /// The signature of a photo whose place is sought.
  virtual Bytes sign(const ImageView& photo) const = 0;

  /// Higher is more alike. Damaged bytes throw `damaged_map`.
  virtual float likeness(ByteView sought, ByteView stored) const = 0;

  /// A stored signature from another map, whose recogniser is `source`, as this one stores it.
  virtual Bytes adopt(ByteView stored, const Recogniser& source) = 0;

  /// Writes the vocabulary, after the last `learn` or `adopt`.
  virtual void save(BlobStore& store) = 0;
};

}  // namespace changedet::camera
