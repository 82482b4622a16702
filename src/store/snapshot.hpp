// A map as it was at one moment, whatever is written to it afterwards.
//
// Nothing ever changes the blobs of a map file: a `Draft` replaces the whole file, and an
// `EditTransaction` touches only the edits. So a snapshot reads the edits once, under SQLite's
// lock, and then reads blobs from the file that it holds open, with no lock at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "store/map_file.hpp"
#include "store/sqlite/blob_table.hpp"

namespace changedet::store {

/// Throws `bad_input` with the cause unless `path` is a file that can be read.
void require_readable(const std::filesystem::path& path);

class Snapshot {
 public:
  explicit Snapshot(const std::filesystem::path& path);

  const BlobStore& blobs() const { return blobs_; }
  const Database& database() const { return frozen_; }
  const std::string& id() const { return id_; }
  const std::vector<Edit>& edits() const { return edits_; }
  int format() const { return format_; }
  std::uint64_t bytes() const { return bytes_; }

 private:
  Database open_consistently(const std::filesystem::path& path);
  std::optional<Database> try_open(const std::filesystem::path& path, const char* query);

  std::string id_;
  std::vector<Edit> edits_;
  int format_ = 0;
  std::uint64_t bytes_ = 0;
  Database frozen_;
  BlobTable blobs_{frozen_};
};

}  // namespace changedet::store
