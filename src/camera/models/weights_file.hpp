// Where a place model's weights come from: the user's file, else the map, else the library.
#pragma once

#include <fstream>
#include <string>
#include <string_view>

#include "store/blob_store.hpp"

namespace changedet::camera {

class WeightsFile {
 public:
  /// `store` may be null. Throws `bad_input`.
  WeightsFile(const BlobStore* store, std::string path, std::string_view built_in)
      : path_(std::move(path)), text_(built_in) {
    constexpr std::streamsize kMostBytes = 1 << 20;
    if (!path_.empty()) {
      std::ifstream file(path_, std::ios::binary);
      if (!file) throw Error(ErrorCode::bad_input, path_ + ": cannot be read");
      text_.resize(kMostBytes);
      text_.resize(file.read(text_.data(), kMostBytes).gcount());
    } else if (const auto stored = store ? store->get({Layer::camera_weights}) : std::nullopt) {
      text_.assign(stored->begin(), stored->end());
    }
  }

  /// `parse` gives nothing for a text that is not whole. `model` names it in the error.
  template <class Parse>
  auto parsed(const char* model, const Parse& parse) const {
    if (auto weights = parse(text_)) return *weights;
    if (path_.empty()) throw Error(ErrorCode::damaged_map, "damaged camera weights");
    throw Error(ErrorCode::bad_input,
                path_ + ": not a whole file of weights from `changedet train " + model + "`");
  }

  /// A map keeps the user's own weights.
  void save(BlobStore& store) const {
    const Bytes bytes(text_.begin(), text_.end());
    if (!path_.empty()) store.put({Layer::camera_weights}, bytes);
  }

 private:
  std::string path_, text_;
};

}  // namespace changedet::camera
