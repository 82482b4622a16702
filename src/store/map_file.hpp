// The tables of a map file. docs/maps.md describes them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/edit.hpp"
#include "store/sqlite/database.hpp"

namespace changedet::store {

inline constexpr int kFormat = 3;

void create_tables(const Database& database);

/// Returns the file's format. Throws `not_a_map` or `newer_format`.
int check_format(const Database& database);

/// Call when a map gains something that a reader of an older format would misread.
void stamp_format(const Database& database, int least = kFormat);

/// The ids that the map has had, oldest first. It gets a new one whenever its blobs change.
std::vector<std::string> read_lineage(const Database& database);
void add_id(const Database& database);

std::vector<Edit> read_edits(const Database& database);

/// Returns an id for each; that of the earlier edit for one that the map already has, unless a
/// later edit may have overruled that.
/// An edit without a time gets the present one.
std::vector<std::int64_t> add_edits(const Database& database, const std::vector<Edit>& edits);

/// The highest id that was ever given.
std::int64_t last_edit_id(const Database& database);

/// Makes the edits of `target` those of `source`, with their ids.
void copy_edits(const Database& source, const Database& target);

/// False if there is no such edit.
bool remove_edit(const Database& database, std::int64_t id);

}  // namespace changedet::store
