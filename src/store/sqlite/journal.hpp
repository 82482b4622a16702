// The journal that a killed edit leaves. SQLite finds it by name alone, and would play it into any
// file that has since taken the map's place.
#pragma once

#include <filesystem>

namespace changedet::store {

/// Whether the file is a sound map without its journal: the edit had not begun or had ended, or
/// this is another map. It reads the whole file.
bool is_whole(const std::filesystem::path& map);

/// Plays the journal only into a map that is half written. The caller must be the only writer.
void roll_back_if_torn(const std::filesystem::path& map, const std::filesystem::path& shown);

}  // namespace changedet::store
