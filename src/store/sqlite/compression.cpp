#include "store/sqlite/compression.hpp"

#include <zstd.h>

#include <algorithm>
#include <memory>
#include <new>

namespace changedet::store {
namespace {

constexpr int kLevel = 3;  // Tiles are written while the robot drives.

// RFC 8878, 3.1.1.1.1: bit 2 of the byte after the magic number.
bool has_checksum(ByteView frame) { return frame.size() > 4 && (frame[4] & 4) != 0; }

}  // namespace

Bytes compress(ByteView content, ByteView seal) {
  Bytes bytes(content.size() + seal.size());
  std::copy(seal.begin(), seal.end(), std::copy(content.begin(), content.end(), bytes.begin()));
  if (bytes.size() > kMaxBlobBytes) {
    throw Error(ErrorCode::bad_input, "one part of the map would pass the limit of 256 MiB");
  }
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kLevel);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  Bytes frame(ZSTD_compressBound(bytes.size()));
  const std::size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size)) throw std::bad_alloc();  // The bound leaves no other cause.
  frame.resize(size);
  return frame;
}

std::optional<Bytes> decompress(ByteView frame, ByteView seal) {
  // zstd's codes for "unknown" and "invalid" are past the limit too.
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > kMaxBlobBytes || size < seal.size() || !has_checksum(frame)) return std::nullopt;
  Bytes bytes(size);
  if (ZSTD_decompress(bytes.data(), size, frame.data(), frame.size()) != size) return std::nullopt;
  const std::size_t end = size - seal.size();
  if (!std::equal(seal.begin(), seal.end(), bytes.data() + end)) return std::nullopt;
  bytes.resize(end);
  return bytes;
}

}  // namespace changedet::store
