// Spares the network a photo that repeats the one before.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>

#include "changedet/vision/learned/description.hpp"

namespace changedet::camera {

/// Only an input that is equal in every value is a repeat. A tolerance for noise would also pass
/// a faint or distant person. Any thread may call it.
class LastDescription {
 public:
  /// What `describe(input)` returns.
  template <class Describe>
  learned::Description of(Channels input, const Describe& describe) {
    std::shared_ptr<const Entry> entry = last();
    if (!entry || !std::equal(input.begin(), input.end(), entry->input.begin(), entry->input.end(),
                              is_same)) {
      learned::Description description = describe(input);
      entry = std::make_shared<const Entry>(Entry{std::move(input), std::move(description)});
      const std::lock_guard lock(mutex_);
      last_ = entry;
    }
    return entry->description;
  }

 private:
  struct Entry {
    Channels input;
    learned::Description description;
  };

  static bool is_same(const FloatImage& a, const FloatImage& b) {
    return a.width == b.width && a.values == b.values;
  }

  std::shared_ptr<const Entry> last() {
    const std::lock_guard lock(mutex_);
    return last_;
  }

  std::mutex mutex_;
  std::shared_ptr<const Entry> last_;
};

}  // namespace changedet::camera
