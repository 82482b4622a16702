// The edits that a person lays over a map, and the patches that ask for one, as bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "store/blob_store.hpp"

namespace changedet::store {

struct NamedRegion {
  std::string name;
  Box box;
  std::vector<Polygon> polygons{};            ///< If there are any, `box` only bounds them.
  std::optional<PictureRegion> in_picture{};  ///< If set, `box` is the same in pixels.
};

using EditBody = std::variant<AcceptedEvidence, NamedRegion>;

struct Edit {
  std::int64_t id = 0;
  std::string time;
  EditBody body;
};

Bytes encode_edit(const EditBody& body);
EditBody decode_edit(ByteView bytes);

/// The oldest format whose readers would read this edit rightly.
int least_format_of(const EditBody& body);

/// Both sensors get the regions that are in the world's frame.
MapEdits edits_for(const std::vector<Edit>& edits, Sensor sensor);

struct PatchContents {
  std::string map_id;
  AcceptedEvidence accepted;
};

Bytes encode_patch(const PatchContents& contents);
PatchContents decode_patch(ByteView bytes);

}  // namespace changedet::store
