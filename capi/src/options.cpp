#include "handles.hpp"

using namespace changedet::capi;

changedet_status changedet_options_create(changedet_options** options) {
  return guarded([&] {
    auto& made = cleared(options, "options");
    made = new changedet_options;
  });
}

changedet_status changedet_options_set(changedet_options* options, const char* key,
                                       const char* value) {
  return guarded([&] {
    required(options, "options")->options.set(required(key, "key"), required(value, "value"));
  });
}

changedet_status changedet_options_get(changedet_options* options, const char* key,
                                       const char** value) {
  return guarded([&] {
    auto& lent = cleared(value, "value");
    auto& self = *required(options, "options");
    self.value = self.options.get(required(key, "key"));
    lent = self.value.c_str();
  });
}

changedet_status changedet_options_set_history(changedet_options* options, const void* data,
                                               size_t size) {
  return guarded([&] {
    auto& self = *required(options, "options");
    self.since =
        changedet::decode_history(span_from(static_cast<const std::uint8_t*>(data), size, "data"));
  });
}

changedet_status changedet_options_read_history(changedet_options* options, const char* folder) {
  return guarded([&] {
    auto& self = *required(options, "options");
    self.since = changedet::read_history(required(folder, "folder"));
  });
}

void changedet_options_free(changedet_options* options) { delete options; }
