// ASPRS LAS 1.0 to 1.4, and through LASzip its compressed form, LAZ.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "io/clouds/points.hpp"
#include "io/file.hpp"

#if CHANGEDET_WITH_LASZIP
#include <laszip/laszip_api.h>

#include <memory>
#include <sstream>
#endif

namespace changedet::io {
namespace {

// Where a point format keeps what is not in the same place in all. Zero is "nowhere".
struct LasFormat {
  std::size_t bytes, time_at, colour_at;
};

constexpr LasFormat kLasFormats[] = {{20, 0, 0},   {28, 20, 0},  {26, 0, 20}, {34, 20, 28},
                                     {57, 20, 0},  {63, 20, 28}, {30, 22, 0}, {36, 22, 30},
                                     {38, 22, 30}, {59, 22, 0},  {67, 22, 30}};

struct LasHeader {
  std::size_t size = 0, points_at = 0, records = 0, points = 0, point_bytes = 0;
  LasFormat format{};
  bool compressed = false;
  std::array<double, 3> scale{}, offset{};
};

double las_number(std::string_view bytes, std::size_t at, Scalar type) {
  if (at + size_of(type) > bytes.size()) fail("truncated in the header");
  return read_scalar(&bytes[at], type);
}

std::size_t las_count(std::string_view bytes, std::size_t at, Scalar type) {
  return static_cast<std::size_t>(std::min(las_number(bytes, at, type), 1e18));
}

LasHeader read_las_header(std::string_view bytes) {
  if (bytes.substr(0, 4) != "LASF") fail("not a LAS file");
  const std::size_t major = las_count(bytes, 24, Scalar::u8);
  const std::size_t minor = las_count(bytes, 25, Scalar::u8);
  if (major != 1 || minor > 4) {
    fail("LAS " + std::to_string(major) + '.' + std::to_string(minor) + " is not read; 1.4 is");
  }
  LasHeader header;
  header.size = las_count(bytes, 94, Scalar::u16);
  header.points_at = las_count(bytes, 96, Scalar::u32);
  header.records = las_count(bytes, 100, Scalar::u32);
  header.point_bytes = las_count(bytes, 105, Scalar::u16);
  header.points = las_count(bytes, 107, Scalar::u32);
  if (header.points == 0 && minor == 4) header.points = las_count(bytes, 247, Scalar::u64);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    header.scale[axis] = las_number(bytes, 131 + 8 * axis, Scalar::f64);
    header.offset[axis] = las_number(bytes, 155 + 8 * axis, Scalar::f64);
    if (!std::isnormal(header.scale[axis]) || !std::isfinite(header.offset[axis])) {
      fail("the header's scale or offset is not a usable number");
    }
  }
  constexpr std::size_t kCompressedBits = 0xC0;
  const std::size_t code = las_count(bytes, 104, Scalar::u8), format = code & ~kCompressedBits;
  if (format >= std::size(kLasFormats)) fail("unknown point format " + std::to_string(format));
  header.format = kLasFormats[format];
  header.compressed = code != format;
  if (header.point_bytes < header.format.bytes) fail("the points are too short for their format");
  if (header.points_at < header.size) fail("the points begin inside the header");
  if (header.points_at > bytes.size()) fail("truncated before the points");
  return header;
}

// GeoTIFF's keys: ProjLinearUnitsGeoKey is the foot or the US survey foot.
bool geo_keys_give_feet(std::string_view keys) {
  for (std::size_t at = 8; at + 8 <= keys.size(); at += 8) {
    const double unit = las_number(keys, at + 6, Scalar::u16);
    if (las_number(keys, at, Scalar::u16) == 3076) return unit == 9002 || unit == 9003;
  }
  return false;
}

// By the coordinate system in the records that follow the header.
bool is_in_feet(std::string_view bytes, const LasHeader& header) {
  constexpr std::size_t kRecordHeader = 54, kGeoKeys = 34735, kWkt = 2112;
  std::string_view rest = bytes.substr(header.size, header.points_at - header.size);
  for (std::size_t i = 0; i < header.records && rest.size() >= kRecordHeader; ++i) {
    const std::size_t id = las_count(rest, 18, Scalar::u16);
    const std::string_view body = rest.substr(kRecordHeader, las_count(rest, 20, Scalar::u16));
    if (id == kGeoKeys && geo_keys_give_feet(body)) return true;
    if (id == kWkt && lower_case(body).find("foot") != body.npos) return true;
    rest.remove_prefix(kRecordHeader + body.size());
  }
  return false;
}

Fields las_fields(const LasFormat& format, std::size_t point_bytes) {
  Fields fields{{"x", Scalar::i32}, {"y", Scalar::i32}, {"z", Scalar::i32}};
  const auto pad_to = [&](std::size_t at) {
    fields.push_back({"", Scalar::u8, at - bytes_per_point(fields)});
  };
  fields.push_back({"intensity", Scalar::u16});
  if (format.time_at > 0) {
    pad_to(format.time_at);
    fields.push_back({"gps_time", Scalar::f64});
  }
  if (format.colour_at > 0) {
    pad_to(format.colour_at);
    for (const char* channel : {"red", "green", "blue"}) fields.push_back({channel, Scalar::u16});
  }
  pad_to(point_bytes);
  return fields;
}

#if CHANGEDET_WITH_LASZIP
// Lets LASzip read the mapped file in place.
struct ViewBuffer : std::streambuf {
  explicit ViewBuffer(std::string_view bytes) {
    char* first = const_cast<char*>(bytes.data());
    setg(first, first, first + bytes.size());
  }
  pos_type seekoff(off_type by, std::ios::seekdir from, std::ios::openmode mode) override {
    const char* start = from == std::ios::beg ? eback() : from == std::ios::cur ? gptr() : egptr();
    return seekpos(start - eback() + by, mode);
  }
  pos_type seekpos(pos_type to, std::ios::openmode) override {
    if (to < 0 || to > egptr() - eback()) return -1;
    setg(eback(), eback() + static_cast<off_type>(to), egptr());
    return to;
  }
};

void close_laszip(laszip_POINTER reader) {
  laszip_close_reader(reader);
  laszip_destroy(reader);
}

Table decompress_laz(std::string_view bytes, const LasHeader& header) {
  ViewBuffer buffer(bytes);
  std::istream stream(&buffer);
  laszip_POINTER reader = nullptr;
  if (laszip_create(&reader) != 0) fail("LASzip cannot start");
  const std::unique_ptr<void, decltype(&close_laszip)> owner(reader, close_laszip);
  const auto check = [&](laszip_I32 status) {
    if (status == 0) return;
    laszip_CHAR* cause = nullptr;
    laszip_get_error(reader, &cause);
    fail("truncated, damaged or unknown LAZ: " + std::string(cause != nullptr ? cause : ""));
  };
  laszip_BOOL compressed = 0;
  laszip_point* point = nullptr;
  check(laszip_open_reader_stream(reader, stream, &compressed));
  check(laszip_get_point_pointer(reader, &point));

  // Grown as points arrive, since the header's count is only a claim.
  std::vector<char> rows;
  const auto append = [&](const auto&... values) {
    (rows.insert(rows.end(), reinterpret_cast<const char*>(&values),
                 reinterpret_cast<const char*>(&values + 1)),
     ...);
  };
  for (std::size_t i = 0; i < header.points; ++i) {
    check(laszip_read_point(reader));
    append(point->X, point->Y, point->Z, point->intensity);
    if (header.format.time_at > 0) append(point->gps_time);
    if (header.format.colour_at > 0) append(point->rgb[0], point->rgb[1], point->rgb[2]);
  }
  Fields fields = las_fields(header.format, header.point_bytes);
  for (Field& field : fields) field.count = field.name.empty() ? 0 : 1;
  return binary_table(fields, header.points, std::move(rows));
}
#else
Table decompress_laz(std::string_view, const LasHeader&) {
  fail(
      "this build has no LASzip, and reads no LAZ; convert it with `laszip -i FILE.laz -o "
      "FILE.las` or `pdal translate FILE.laz FILE.las`");
}
#endif

// LAS has room for intensity and colour whether or not they were measured, and many writers put
// 8-bit colour in the 16 bits.
void settle_optional_columns(Table& table) {
  const auto largest = [&](std::initializer_list<Role> roles) {
    double most = 0;
    for (const Role role : roles) {
      const Column& column = table.columns[role];
      for (std::size_t i = 0; column && i < table.rows && most < 256; ++i) {
        most = std::max(most, column[i]);
      }
    }
    return most;
  };
  if (largest({kIntensity}) == 0) table.columns[kIntensity] = {};
  const double brightest = largest({kRed, kGreen, kBlue});
  for (const Role role : {kRed, kGreen, kBlue}) {
    if (brightest < 256) table.columns[role].declared = Scalar::u8;
    if (brightest == 0) table.columns[role] = {};
  }
}

}  // namespace

Cloud parse_las(std::string_view bytes, std::size_t max_points) {
  const LasHeader header = read_las_header(bytes);
  require_point_limit(header.points, max_points);
  Table table = header.compressed ? decompress_laz(bytes, header)
                                  : binary_table(las_fields(header.format, header.point_bytes),
                                                 header.points, bytes.substr(header.points_at));
  for (const Role axis : {kX, kY, kZ}) {
    table.columns[axis].scale = header.scale[axis];
    table.columns[axis].offset = header.offset[axis];
  }
  settle_optional_columns(table);
  Cloud cloud = to_cloud(table);
  cloud.declares_feet = is_in_feet(bytes, header);
  return cloud;
}

}  // namespace changedet::io
