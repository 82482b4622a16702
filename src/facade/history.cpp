// A history as one run of bytes: a tag, the last id, what is routine, and then each open patch.
#include "changedet/history.hpp"

#include "store/sqlite/compression.hpp"

namespace changedet {
namespace {

constexpr std::uint32_t kHistoryMagic = 0x31484443;  // "CDH1"

}  // namespace

Bytes encode_history(const History& history) {
  ByteWriter out;
  out.put(kHistoryMagic);
  out.put(history.last_id);
  out.put_all(history.routine);
  for (const Patch& patch : history.open) out.put_all(patch.bytes);
  return store::compress(out.take());
}

History decode_history(ByteView bytes) try {
  const Bytes plain = store::decompress(bytes).value_or(Bytes{});
  ByteReader in(plain, "history");
  in.require(in.get<std::uint32_t>() == kHistoryMagic);
  History history;
  history.last_id = in.get<std::uint64_t>();
  history.routine = in.get_all<std::uint8_t>();
  while (!in.done()) history.open.push_back({in.get_all<std::uint8_t>()});
  return history;
} catch (const Error&) {
  throw Error(ErrorCode::bad_input, "the history is damaged, or is not a changedet history");
}

}  // namespace changedet
