#include "facade/routine_format.hpp"

#include <algorithm>

#include "store/sqlite/compression.hpp"

namespace changedet {
namespace {

constexpr std::uint32_t kRoutineMagic = 0x31524443;  // "CDR1"
static_assert(sizeof(Body) == 56, "its layout is stored");

struct StoredRoutine {
  std::string map_id;
  RoutineHistory history;
};

StoredRoutine parse_routine(ByteView bytes) try {
  const Bytes plain = store::decompress(bytes).value_or(Bytes{});
  ByteReader in(plain, "routine");
  in.require(in.get<std::uint32_t>() == kRoutineMagic);
  const auto map_id = in.get_all<char>();
  StoredRoutine stored{{map_id.begin(), map_id.end()}, {in.get_all<Body>(), {}}};
  while (!in.done()) {
    const auto id = in.get<std::uint64_t>();
    stored.history.open[id] = in.get_all<Body>();
  }
  return stored;
} catch (const Error&) {
  throw Error(ErrorCode::bad_input, "the history's record of what is routine is damaged");
}

}  // namespace

Bytes encode_routine(const RoutineHistory& history, const std::string& map_id) {
  if (history.departed.empty() && history.open.empty()) return {};
  ByteWriter out;
  out.put(kRoutineMagic);
  out.put_all(map_id);
  out.put_all(history.departed);
  for (const auto& [id, bodies] : history.open) {
    if (bodies.empty()) continue;
    out.put(id);
    out.put_all(bodies);
  }
  return store::compress(out.take());
}

RoutineHistory decode_routine(ByteView bytes, const store::Database& map) {
  if (bytes.empty()) return {};
  StoredRoutine stored = parse_routine(bytes);
  const auto lineage = store::read_lineage(map);
  if (std::find(lineage.begin(), lineage.end(), stored.map_id) == lineage.end())
    throw map.error(ErrorCode::mismatch, "what is routine was learnt on another map");
  return std::move(stored.history);
}

}  // namespace changedet
