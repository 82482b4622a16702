// Reads the tiles and range views of formats 1 and 2.
#pragma once

#include "lidar/format.hpp"

namespace changedet::lidar {

StoredTile decode_old_tile(ByteView bytes, const TileKey& key);
RangeView decode_old_view(ByteView bytes);

}  // namespace changedet::lidar
