#include "store/edit.hpp"

#include "store/sqlite/compression.hpp"

namespace changedet::store {
namespace {

constexpr std::uint32_t kPatchMagic1 = 0x31504443, kPatchMagic2 = 0x32504443;  // "CDP1", "CDP2"

/// The values are pinned: they are stored.
enum class EditTag : std::uint8_t {
  accept,
  ignore_box,
  accept_either,
  ignore_polygons,
  ignore_in_picture
};

std::string get_text(ByteReader& in) {
  const auto letters = in.get_all<char>();
  return {letters.begin(), letters.end()};
}

Box get_box(ByteReader& in) {
  const auto box = in.get<Box>();
  in.require(is_finite(box.min) && is_finite(box.max));
  return box;
}

template <class Enum>
Enum get_enum(ByteReader& in, Enum last) {
  const auto value = in.get<std::uint8_t>();
  in.require(value <= static_cast<std::uint8_t>(last));
  return static_cast<Enum>(value);
}

void put_accepted(ByteWriter& out, const AcceptedEvidence& accepted) {
  const Change& change = accepted.change;
  out.put(change.id);
  out.put(static_cast<std::uint8_t>(change.kind));
  out.put(static_cast<std::uint8_t>(change.sensor));
  out.put(change.box);
  out.put(change.confidence);
  out.put(change.frame);
  out.put_all(accepted.evidence);
}

AcceptedEvidence get_accepted(ByteReader& in) {
  Change change;
  change.id = in.get<std::uint64_t>();
  change.kind = get_enum(in, ChangeKind::altered);
  change.sensor = get_enum(in, Sensor::camera);
  change.box = get_box(in);
  change.confidence = in.get<float>();
  change.frame = in.get<std::uint64_t>();
  return {change, in.get_all<std::uint8_t>()};
}

void put_sighting(ByteWriter& out, const Sighting& sighting) {
  out.put(sighting.frame);
  out.put(sighting.time_s.value_or(std::numeric_limits<double>::quiet_NaN()));
}

Sighting get_sighting(ByteReader& in) {
  Sighting sighting{in.get<std::uint64_t>()};
  if (const auto time_s = in.get<double>(); std::isfinite(time_s)) sighting.time_s = time_s;
  return sighting;
}

void put_polygons(ByteWriter& out, const std::vector<Polygon>& polygons) {
  for (const Polygon& polygon : polygons) {
    out.put(static_cast<std::uint32_t>(polygon.rings.size()));
    for (const Polygon::Ring& ring : polygon.rings) out.put_all(ring);
  }
}

std::vector<Polygon> get_polygons(ByteReader& in) {
  std::vector<Polygon> polygons;
  do {
    Polygon& polygon = polygons.emplace_back();
    for (auto rings = in.get<std::uint32_t>(); rings > 0; --rings) {
      polygon.rings.push_back(in.get_all<Polygon::Ring::value_type>());
    }
  } while (!in.done());
  return polygons;
}

EditTag tag_of(const NamedRegion& region) {
  if (region.in_picture) return EditTag::ignore_in_picture;
  return region.polygons.empty() ? EditTag::ignore_box : EditTag::ignore_polygons;
}

}  // namespace

Bytes encode_edit(const EditBody& body) {
  ByteWriter out;
  if (const auto* region = std::get_if<NamedRegion>(&body)) {
    out.put(tag_of(*region));
    out.put_all(region->name);
    out.put(region->box);
    put_polygons(out, region->polygons);
    if (region->in_picture) out.put(*region->in_picture);
  } else {
    const auto& accepted = std::get<AcceptedEvidence>(body);
    out.put(accepted.either ? EditTag::accept_either : EditTag::accept);
    put_accepted(out, accepted);
  }
  return out.take();
}

EditBody decode_edit(ByteView bytes) {
  ByteReader in(bytes, "edit");
  const EditTag tag = get_enum(in, EditTag::ignore_in_picture);
  if (tag == EditTag::accept || tag == EditTag::accept_either) {
    AcceptedEvidence accepted = get_accepted(in);
    accepted.either = tag == EditTag::accept_either;
    in.require(in.done());
    return accepted;
  }
  NamedRegion region{get_text(in), get_box(in)};
  if (tag == EditTag::ignore_polygons) region.polygons = get_polygons(in);
  if (tag == EditTag::ignore_in_picture) region.in_picture = in.get<PictureRegion>();
  in.require(in.done());
  return region;
}

// The store cannot tell which layout a sensor gave its evidence.
int least_format_of(const EditBody& body) {
  const auto* region = std::get_if<NamedRegion>(&body);
  if (region == nullptr || tag_of(*region) == EditTag::ignore_polygons) return 2;
  return tag_of(*region) == EditTag::ignore_box ? 1 : 3;
}

MapEdits edits_for(const std::vector<Edit>& edits, Sensor sensor) {
  MapEdits chosen;
  for (const Edit& edit : edits) {
    if (const auto* accepted = std::get_if<AcceptedEvidence>(&edit.body)) {
      if (accepted->change.sensor == sensor) chosen.accepted.push_back(*accepted);
      continue;
    }
    const auto& region = std::get<NamedRegion>(edit.body);
    if (region.in_picture) chosen.ignored_in_pictures.push_back(*region.in_picture);
    if (tag_of(region) == EditTag::ignore_box) chosen.ignored.push_back(region.box);
    for (const Polygon& polygon : region.polygons) {
      chosen.ignored_polygons.push_back({polygon.bounds(), polygon});
    }
  }
  return chosen;
}

Bytes encode_patch(const PatchContents& contents) {
  ByteWriter out;
  out.put(kPatchMagic2);
  out.put_all(contents.map_id);
  put_accepted(out, contents.accepted);
  put_sighting(out, contents.accepted.change.first_seen);
  put_sighting(out, contents.accepted.change.last_seen);
  return compress(out.take());
}

PatchContents decode_patch(ByteView bytes) try {
  const Bytes plain = decompress(bytes).value_or(Bytes{});
  ByteReader in(plain, "patch");
  const auto magic = in.get<std::uint32_t>();
  in.require(magic == kPatchMagic1 || magic == kPatchMagic2);
  PatchContents contents{get_text(in), get_accepted(in)};
  Change& change = contents.accepted.change;
  for (Sighting* sighting : {&change.first_seen, &change.last_seen}) {
    *sighting = magic == kPatchMagic2 ? get_sighting(in) : Sighting{change.frame};
  }
  in.require(in.done());
  return contents;
} catch (const Error&) {
  throw Error(ErrorCode::bad_input, "the patch is damaged, or is not a changedet patch");
}

}  // namespace changedet::store
