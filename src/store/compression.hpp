// zstd frames that carry their size and a checksum.
#pragma once

#include <cstddef>
#include <optional>

#include "changedet/core/bytes.hpp"

namespace changedet::store {

inline constexpr std::size_t kMaxBlobBytes = std::size_t{256} << 20;

Bytes compress(ByteView bytes);

/// Nothing if the frame is damaged, has no checksum, or claims more than `kMaxBlobBytes`.
std::optional<Bytes> decompress(ByteView frame);

}  // namespace changedet::store
