#include "io/fields.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

#include "io/file.hpp"

namespace changedet::io {
namespace {

enum Role { kX, kY, kZ, kIntensity, kRed, kGreen, kBlue, kPackedColour, kRoles };

std::optional<Role> role_of(const Field& field) {
  constexpr std::pair<std::string_view, Role> kNames[] = {{"x", kX},
                                                          {"y", kY},
                                                          {"z", kZ},
                                                          {"intensity", kIntensity},
                                                          {"scalar_intensity", kIntensity},
                                                          {"intensities", kIntensity},
                                                          {"reflectance", kIntensity},
                                                          {"reflectivity", kIntensity},
                                                          {"red", kRed},
                                                          {"green", kGreen},
                                                          {"blue", kBlue},
                                                          {"rgb", kPackedColour},
                                                          {"rgba", kPackedColour}};
  const std::string name = lower_case(field.name);
  for (const auto& [known, role] : kNames) {
    if (name != known || field.count == 0) continue;
    if (role != kPackedColour || size_of(field.type) == 4) return role;
  }
  return std::nullopt;
}

struct Column {
  const char* data = nullptr;
  std::size_t stride = 0;
  Scalar type = Scalar::f32;
  bool big_endian = false;

  double operator[](std::size_t i) const {
    return read_scalar(data + i * stride, type, big_endian);
  }
};

struct Source {
  std::size_t byte = 0, column = 0;  // Within one point.
  const Field* field = nullptr;
};

using Sources = std::array<Source, kRoles>;
using Columns = std::array<Column, kRoles>;

Sources find_sources(const Fields& fields) {
  Sources sources;
  std::size_t byte = 0, column = 0;
  for (const Field& field : fields) {
    const std::optional<Role> role = role_of(field);
    if (role && sources[*role].field == nullptr) sources[*role] = {byte, column, &field};
    byte += size_of(field.type) * field.count;
    column += field.count;
  }
  if (!sources[kX].field || !sources[kY].field || !sources[kZ].field) {
    fail("the points lack an x, y or z field");
  }
  return sources;
}

Vec3d position_at(const Columns& columns, std::size_t i) {
  return {columns[kX][i], columns[kY][i], columns[kZ][i]};
}

// Near the cloud's middle. The median of a sample is not thrown by wild or missing returns.
Vec3d choose_origin(const Columns& columns, std::size_t count) {
  constexpr double kStepM = 1024;  // Within a few of these, a float resolves half a millimetre.
  constexpr std::size_t kSamples = 255;
  std::vector<Vec3d> sample;
  for (std::size_t i = 0; i < count;) {
    const Vec3d p = position_at(columns, i);
    const bool usable = p != Vec3d{} && norm(p) < 2 * limits::kCoordinateM;
    if (usable) sample.push_back(p);
    i += usable ? count / kSamples + 1 : 1;
  }
  if (sample.empty()) return {};
  const auto middle = [&](double Vec3d::*axis) {
    const auto median = sample.begin() + sample.size() / 2;
    std::nth_element(sample.begin(), median, sample.end(),
                     [axis](const Vec3d& a, const Vec3d& b) { return a.*axis < b.*axis; });
    return std::round((*median).*axis / kStepM) * kStepM;
  };
  return {middle(&Vec3d::x), middle(&Vec3d::y), middle(&Vec3d::z)};
}

std::uint8_t to_channel(double value, Scalar type) {
  const double scale = type >= Scalar::f32 ? 255 : type == Scalar::u16 ? 1.0 / 257 : 1;
  return value > 0 ? static_cast<std::uint8_t>(std::min(value * scale + 0.5, 255.0)) : 0;
}

void paint(const Columns& columns, const Sources& sources, Cloud& cloud) {
  const bool packed = sources[kPackedColour].field != nullptr;
  cloud.has_colour =
      packed || (sources[kRed].field && sources[kGreen].field && sources[kBlue].field);
  for (std::size_t i = 0; cloud.has_colour && i < cloud.points.size(); ++i) {
    const auto channel = [&](Role role, int shift) {
      if (!packed) return to_channel(columns[role][i], sources[role].field->type);
      return static_cast<std::uint8_t>(static_cast<std::int64_t>(columns[kPackedColour][i]) >>
                                       shift);
    };
    cloud.points[i].red = channel(kRed, 16);
    cloud.points[i].green = channel(kGreen, 8);
    cloud.points[i].blue = channel(kBlue, 0);
  }
}

Cloud assemble(const Columns& columns, const Sources& sources, std::size_t count) {
  Cloud cloud;
  cloud.origin = choose_origin(columns, count);
  cloud.has_intensity = sources[kIntensity].field != nullptr;
  cloud.points.resize(count);
  const bool shifted = cloud.origin != Vec3d{};
  for (std::size_t i = 0; i < count; ++i) {
    Vec3d p = position_at(columns, i);
    // A driver's "no return" must not turn into a point when it is shifted.
    if (shifted && p == Vec3d{}) p.x = std::numeric_limits<double>::quiet_NaN();
    cloud.points[i].position = (p - cloud.origin).cast<float>();
    if (cloud.has_intensity) cloud.points[i].intensity = static_cast<float>(columns[kIntensity][i]);
  }
  paint(columns, sources, cloud);
  return cloud;
}

// PCL prints a packed colour as an integer, or as the float that has the same bits.
double unpack_printed_colour(double printed, Scalar type) {
  if (type != Scalar::f32) return std::abs(printed) < 0x1p32 ? printed : 0;
  const auto value = static_cast<float>(printed);
  return read_scalar(reinterpret_cast<const char*>(&value), Scalar::u32, false);
}

[[noreturn]] void fail_truncated(std::size_t count) {
  fail("truncated: the header claims " + std::to_string(count) +
       " points, more than the file holds");
}

template <class T>
double load(const char* bytes, bool big_endian) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  if (big_endian) std::reverse_copy(bytes, bytes + sizeof value, reinterpret_cast<char*>(&value));
  return static_cast<double>(value);
}

}  // namespace

double read_scalar(const char* bytes, Scalar type, bool big_endian) {
  if (type == Scalar::f32) return load<float>(bytes, big_endian);  // Nearly always, and inlined.
  static constexpr double (*kLoaders[])(const char*, bool) = {
      load<std::int8_t>,  load<std::uint8_t>,  load<std::int16_t>, load<std::uint16_t>,
      load<std::int32_t>, load<std::uint32_t>, load<std::int64_t>, load<std::uint64_t>,
      load<float>,        load<double>};
  return kLoaders[static_cast<int>(type)](bytes, big_endian);
}

std::size_t bytes_per_point(const Fields& fields) {
  std::size_t bytes = 0;
  for (const Field& field : fields) bytes += size_of(field.type) * field.count;
  return bytes;
}

std::size_t values_per_point(const Fields& fields) {
  std::size_t values = 0;
  for (const Field& field : fields) values += field.count;
  return values;
}

void require_point_limit(std::size_t count, std::size_t max_points) {
  if (count <= max_points) return;
  fail(std::to_string(count) + " points are past the limit of " + std::to_string(max_points));
}

Cloud decode_binary(const Fields& fields, std::size_t count, std::string_view bytes,
                    Storage storage) {
  const Sources sources = find_sources(fields);
  const std::size_t point_bytes = bytes_per_point(fields);
  if (count > bytes.size() / point_bytes) fail_truncated(count);
  Columns columns;
  for (int role = 0; role < kRoles && count > 0; ++role) {
    const auto& [byte, column, field] = sources[role];
    if (field == nullptr) continue;
    const Scalar type = role == kPackedColour ? Scalar::u32 : field->type;
    columns[role] = storage == Storage::columns
                        ? Column{bytes.data() + byte * count, size_of(type) * field->count, type}
                        : Column{bytes.data() + byte, point_bytes, type, storage != Storage::rows};
  }
  return assemble(columns, sources, count);
}

Cloud decode_text(const Fields& fields, std::size_t count, Rows& rows) {
  const Sources sources = find_sources(fields);
  const std::size_t width = values_per_point(fields);
  if (count > (rows.rest().size() + 1) / (2 * width)) fail_truncated(count);
  std::array<std::vector<double>, kRoles> values;
  for (std::size_t i = 0; i < count; ++i) {
    if (!rows.next()) fail_truncated(count);
    if (rows.size() != width) {
      rows.fail(std::to_string(rows.size()) + " values, where the header gives a point " +
                std::to_string(width));
    }
    for (int role = 0; role < kRoles; ++role) {
      const auto& [byte, column, field] = sources[role];
      if (field == nullptr) continue;
      const double value = rows.number(column);
      values[role].push_back(role == kPackedColour ? unpack_printed_colour(value, field->type)
                                                   : value);
    }
  }
  Columns columns;
  for (int role = 0; role < kRoles; ++role) {
    columns[role] = {reinterpret_cast<const char*>(values[role].data()), sizeof(double),
                     Scalar::f64};
  }
  return assemble(columns, sources, count);
}

}  // namespace changedet::io
