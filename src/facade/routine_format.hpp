// `History::routine`: a tag, the map's id, the bodies that have departed, and then each open
// change's id and bodies.
#pragma once

#include <string>

#include "changedet/changes/routine.hpp"
#include "changedet/core/bytes.hpp"
#include "store/snapshot.hpp"

namespace changedet {

/// Empty if there is nothing to remember.
Bytes encode_routine(const RoutineHistory& history, const std::string& map_id);

/// Throws `bad_input` if it is damaged, and `mismatch` if it was learnt on another map.
RoutineHistory decode_routine(ByteView bytes, const store::Database& map);

}  // namespace changedet
