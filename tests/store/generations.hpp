// Numbered writes to a map, after any of which a reader can tell whether the map is whole.
#pragma once

#include <filesystem>
#include <optional>

#include "changedet/core/random.hpp"
#include "store/draft.hpp"
#include "store/snapshot.hpp"

namespace changedet::test {

inline constexpr int kTiles = 8, kEditsAtOnce = 3;

inline Bytes noise(std::size_t size, std::uint64_t seed) {
  Random random(seed);
  Bytes bytes(size);
  for (auto& byte : bytes) byte = static_cast<std::uint8_t>(random.next());
  return bytes;
}

inline Bytes tile_of(int generation, int x) {
  Bytes bytes = noise(5000, generation * kTiles + x);
  std::memcpy(bytes.data(), &generation, sizeof generation);
  return bytes;
}

inline void write_tiles(const std::filesystem::path& path, int generation, WriteMode mode) {
  store::Draft draft(path, mode);
  for (int x = 0; x < kTiles; ++x)
    draft.blobs().put({Layer::lidar_tile, x}, tile_of(generation, x));
  draft.commit();
}

/// Replaces all the edits.
inline void write_edits(const std::filesystem::path& path, int generation) {
  const store::EditTransaction transaction(path);
  for (const auto& edit : store::read_edits(transaction.database())) {
    store::remove_edit(transaction.database(), edit.id);
  }
  for (int i = 0; i < kEditsAtOnce; ++i) {
    store::add_edits(transaction.database(),
                     {{0, {}, AcceptedEvidence{{}, tile_of(generation, i)}}});
  }
  transaction.commit();
}

inline int generation_in(const Bytes& tile) { return ByteReader(tile, "tile").get<int>(); }

/// The last write that the map holds; nothing if it holds only part of one.
inline std::optional<int> generation_of(const store::Snapshot& map) {
  const int tiles = generation_in(map.blobs().get({Layer::lidar_tile, 0}).value());
  for (int x = 0; x < kTiles; ++x) {
    if (map.blobs().get({Layer::lidar_tile, x}) != tile_of(tiles, x)) return std::nullopt;
  }
  if (map.edits().empty()) return tiles;
  if (map.edits().size() != kEditsAtOnce) return std::nullopt;
  const auto evidence = [&](int i) {
    return std::get<AcceptedEvidence>(map.edits()[i].body).evidence;
  };
  const int edits = generation_in(evidence(0));
  for (int i = 0; i < kEditsAtOnce; ++i) {
    if (evidence(i) != tile_of(edits, i)) return std::nullopt;
  }
  return std::max(tiles, edits);
}

inline std::optional<int> generation_at(const std::filesystem::path& path) {
  return generation_of(store::Snapshot(path));
}

}  // namespace changedet::test
