// The names of the enums' values.
#include "changedet.h"
#include "changedet/history.hpp"

using namespace changedet;

namespace {

constexpr const char* kUnknown = "unknown";

template <class Enum>
const char* name_up_to(Enum last, std::int32_t value) {
  if (value < 0 || value > static_cast<int>(last)) return kUnknown;
  return name_of(static_cast<Enum>(value));
}

template <std::size_t N>
const char* name_among(const char* const (&names)[N], std::int32_t value) {
  return value >= 0 && value < static_cast<int>(N) ? names[value] : kUnknown;
}

}  // namespace

const char* changedet_status_name(int32_t status) {
  return name_among(
      {"ok", "invalid_argument", "bad_input", "not_a_map", "damaged_map", "newer_format",
       "already_exists", "busy", "mismatch", "unsupported", "io", "out_of_memory", "internal"},
      status);
}

const char* changedet_sensor_name(int32_t sensor) { return name_up_to(Sensor::camera, sensor); }

const char* changedet_kind_name(int32_t kind) { return name_up_to(ChangeKind::altered, kind); }

const char* changedet_frame_status_name(int32_t status) {
  return name_up_to(FrameStatus::unmapped, status);
}

const char* changedet_point_state_name(int32_t state) {
  return name_among({"unobserved", "unchanged", "appeared", "altered"}, state);
}

const char* changedet_event_kind_name(int32_t kind) { return name_up_to(EventKind::ended, kind); }

const char* changedet_end_reason_name(int32_t reason) {
  if (reason == CHANGEDET_NOT_ENDED) return "not_ended";
  return reason < 0 ? kUnknown : name_up_to(EndReason::merged, reason - CHANGEDET_LEFT);
}

const char* changedet_mark_name(int32_t mark) { return name_up_to(Mark::not_seen, mark); }
