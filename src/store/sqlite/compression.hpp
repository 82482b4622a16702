// zstd frames that carry their size and a checksum.
#pragma once

#include <cstddef>
#include <optional>

#include "changedet/core/bytes.hpp"
#include "store/blob_store.hpp"

namespace changedet::store {

inline constexpr std::size_t kMaxBlobBytes = std::size_t{256} << 20;

/// `seal` says where the bytes belong. It goes under the checksum, after them.
Bytes compress(ByteView content, ByteView seal = {});
Bytes compress(const BlobSections& sections, ByteView seal);

/// Nothing if the frame is damaged, has no checksum or another seal, or claims too many bytes.
std::optional<Bytes> decompress(ByteView frame, ByteView seal = {});

}  // namespace changedet::store
