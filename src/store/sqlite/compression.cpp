#include "store/sqlite/compression.hpp"

#include <zstd.h>

#include <algorithm>
#include <memory>
#include <new>

namespace changedet::store {
namespace {

constexpr int kLevel = 3;  // Tiles are written while the robot drives.
// Each block gets its own entropy code, and a blob is a series of short planes of unlike values.
constexpr std::size_t kBlockBytes = 2048;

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
  ZSTD_CCtx_setPledgedSrcSize(context.get(), bytes.size());
  const std::size_t blocks = bytes.size() / kBlockBytes + 1;
  Bytes frame(blocks * ZSTD_compressBound(kBlockBytes));
  ZSTD_outBuffer out{frame.data(), frame.size(), 0};
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t first = block * kBlockBytes;
    ZSTD_inBuffer in{bytes.data() + first, std::min(kBlockBytes, bytes.size() - first), 0};
    const ZSTD_EndDirective mode = block + 1 < blocks ? ZSTD_e_flush : ZSTD_e_end;
    // The bound leaves no other cause.
    if (ZSTD_compressStream2(context.get(), &out, &in, mode) != 0) throw std::bad_alloc();
  }
  frame.resize(out.pos);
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
