#include "store/edit.hpp"

#include "store/compression.hpp"

namespace changedet::store {
namespace {

constexpr std::uint32_t kPatchMagic = 0x31504443;  // "CDP1"
constexpr std::uint8_t kAcceptTag = 0, kIgnoreTag = 1;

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

}  // namespace

Bytes encode_edit(const EditBody& body) {
  ByteWriter out;
  if (const auto* region = std::get_if<NamedRegion>(&body)) {
    out.put(kIgnoreTag);
    out.put_all(region->name);
    out.put(region->box);
  } else {
    out.put(kAcceptTag);
    put_accepted(out, std::get<AcceptedEvidence>(body));
  }
  return out.take();
}

EditBody decode_edit(ByteView bytes) {
  ByteReader in(bytes, "edit");
  const auto tag = in.get<std::uint8_t>();
  in.require(tag == kAcceptTag || tag == kIgnoreTag);
  EditBody body = tag == kAcceptTag ? EditBody(get_accepted(in))
                                    : EditBody(NamedRegion{get_text(in), get_box(in)});
  in.require(in.done());
  return body;
}

Overlay overlay_of(const std::vector<Edit>& edits, Sensor sensor) {
  Overlay overlay;
  for (const Edit& edit : edits) {
    const auto* accepted = std::get_if<AcceptedEvidence>(&edit.body);
    if (accepted == nullptr) {
      overlay.ignored.push_back(std::get<NamedRegion>(edit.body).box);
    } else if (accepted->change.sensor == sensor) {
      overlay.accepted.push_back(*accepted);
    }
  }
  return overlay;
}

Bytes encode_patch(const PatchContents& contents) {
  ByteWriter out;
  out.put(kPatchMagic);
  out.put_all(contents.map_id);
  put_accepted(out, contents.accepted);
  return compress(out.take());
}

PatchContents decode_patch(ByteView bytes) try {
  const Bytes plain = decompress(bytes).value_or(Bytes{});
  ByteReader in(plain, "patch");
  in.require(in.get<std::uint32_t>() == kPatchMagic);
  PatchContents contents{get_text(in), get_accepted(in)};
  in.require(in.done());
  return contents;
} catch (const Error&) {
  throw Error(ErrorCode::bad_input, "the patch is damaged, or is not a changedet patch");
}

}  // namespace changedet::store
