#include "store/sqlite/compression.hpp"

#include <zstd.h>

#include <algorithm>
#include <memory>
#include <new>

namespace changedet::store {
namespace {

struct Effort {
  int level = 0, shortest_match = 0;  // 0 is zstd's default.
};

// RFC 8878, 3.1.1.1.1: bit 2 of the byte after the magic number.
bool has_checksum(ByteView frame) { return frame.size() > 4 && (frame[4] & 4) != 0; }

/// Each piece ends a zstd block, so it gets an entropy code of its own.
Bytes frame_of(const std::vector<ByteView>& pieces, const Effort& effort) {
  std::size_t size = 0, bound = 0;
  for (const ByteView piece : pieces) {
    size += piece.size();
    bound += ZSTD_compressBound(piece.size());
  }
  if (size > kMaxBlobBytes) {
    throw Error(ErrorCode::bad_input, "one part of the map would pass the limit of 256 MiB");
  }
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, effort.level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, effort.shortest_match);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setPledgedSrcSize(context.get(), size);
  Bytes frame(bound);
  ZSTD_outBuffer out{frame.data(), frame.size(), 0};
  for (const ByteView& piece : pieces) {
    ZSTD_inBuffer in{piece.data(), piece.size(), 0};
    const ZSTD_EndDirective mode = &piece == &pieces.back() ? ZSTD_e_end : ZSTD_e_flush;
    // The bound leaves no other cause.
    if (ZSTD_compressStream2(context.get(), &out, &in, mode) != 0) throw std::bad_alloc();
  }
  frame.resize(out.pos);
  return frame;
}

}  // namespace

Bytes compress(ByteView content, ByteView seal) {
  constexpr std::size_t kPieceBytes = 2048;  // Most blobs are a series of short, unlike lists.
  Bytes bytes(content.size() + seal.size());
  std::copy(seal.begin(), seal.end(), std::copy(content.begin(), content.end(), bytes.begin()));
  std::vector<ByteView> pieces;
  for (std::size_t first = 0; first <= bytes.size(); first += kPieceBytes)
    pieces.emplace_back(bytes.data() + first, std::min(kPieceBytes, bytes.size() - first));
  return frame_of(pieces, {});
}

Bytes compress(const BlobSections& sections, ByteView seal) {
  // Sections hold sensor noise, in which a short match is chance and costs more than it saves.
  constexpr Effort kForNoise{1, 7};
  std::vector<ByteView> pieces(sections.begin(), sections.end());
  pieces.push_back(seal);
  return frame_of(pieces, kForNoise);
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
