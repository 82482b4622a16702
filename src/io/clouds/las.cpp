// ASPRS LAS 1.0 to 1.4, and through LASzip its compressed form, LAZ.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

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
  std::size_t extended_records_at = 0, extended_records = 0;
  bool compressed = false;
  bool has_flags = false;  // LAS 1.0 has none.
  bool legacy = false;     // Formats 0 to 5, which keep the class and its flags in one byte.
  bool prefers_wkt = false;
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
  if (minor == 4) {
    header.extended_records_at = las_count(bytes, 235, Scalar::u64);
    header.extended_records = las_count(bytes, 243, Scalar::u32);
    header.prefers_wkt = (las_count(bytes, 6, Scalar::u16) & 0x10) != 0;
  }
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
  header.has_flags = minor > 0;
  header.legacy = format < 6;
  if (header.point_bytes < header.format.bytes) fail("the points are too short for their format");
  if (header.points_at < header.size) fail("the points begin inside the header");
  if (header.points_at > bytes.size()) fail("truncated before the points");
  return header;
}

using ProjectionRecords = std::map<std::size_t, std::string_view>;  // Bodies, by record id.

// An extended record differs only in the size of its length field.
void find_projection_records(std::string_view rest, std::size_t count, Scalar length,
                             ProjectionRecords& found) {
  const std::size_t head_bytes = 52 + size_of(length);
  for (std::size_t i = 0; i < count && rest.size() >= head_bytes; ++i) {
    const std::string_view body = rest.substr(head_bytes, las_count(rest, 20, length));
    if (rest.substr(2, 15) == "LASF_Projection" || rest.substr(2, 6) == "liblas")
      found[las_count(rest, 18, Scalar::u16)] = body;
    rest.remove_prefix(head_bytes + body.size());
  }
}

StatedUnits read_las_units(std::string_view bytes, const LasHeader& header) {
  constexpr std::size_t kGeoKeys = 34735, kGeoDoubles = 34736, kWkt = 2112;
  ProjectionRecords records;
  find_projection_records(bytes.substr(header.size, header.points_at - header.size), header.records,
                          Scalar::u16, records);
  if (header.extended_records > 0) {
    if (header.extended_records_at >= bytes.size())
      fail("truncated before the records that follow the points");
    find_projection_records(bytes.substr(header.extended_records_at), header.extended_records,
                            Scalar::u64, records);
  }
  StatedUnits first = units_in_geo_keys(records[kGeoKeys], records[kGeoDoubles]);
  StatedUnits second = units_in_wkt(records[kWkt]);
  if (header.prefers_wkt) std::swap(first, second);
  return {first.horizontal_m ? first.horizontal_m : second.horizontal_m,
          first.vertical_m ? first.vertical_m : second.vertical_m};
}

bool is_noise(unsigned point_class) {
  constexpr unsigned kLowNoise = 7, kHighNoise = 18;
  return point_class == kLowNoise || point_class == kHighNoise;
}

// The points, and for each whether it is withheld or noise.
struct LasPoints {
  Table table;
  std::vector<bool> withheld;
};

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

LasPoints view_las_points(std::string_view bytes, const LasHeader& header) {
  const std::string_view records = bytes.substr(header.points_at);
  LasPoints points{
      binary_table(las_fields(header.format, header.point_bytes), header.points, records), {}};
  points.withheld.resize(header.points);
  for (std::size_t i = 0; header.has_flags && i < header.points; ++i) {
    const auto byte = [&](std::size_t at) -> unsigned {
      return static_cast<unsigned char>(records[i * header.point_bytes + at]);
    };
    points.withheld[i] = header.legacy ? (byte(15) & 0x80) != 0 || is_noise(byte(15) & 0x1F)
                                       : (byte(15) & 0x04) != 0 || is_noise(byte(16));
  }
  return points;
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

LasPoints decompress_laz(std::string_view bytes, const LasHeader& header) {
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
  std::vector<bool> withheld;
  const auto append = [&](const auto&... values) {
    (rows.insert(rows.end(), reinterpret_cast<const char*>(&values),
                 reinterpret_cast<const char*>(&values + 1)),
     ...);
  };
  for (std::size_t i = 0; i < header.points; ++i) {
    check(laszip_read_point(reader));
    const unsigned point_class =
        header.legacy ? point->classification : point->extended_classification;
    withheld.push_back(header.has_flags && (point->withheld_flag != 0 || is_noise(point_class)));
    append(point->X, point->Y, point->Z, point->intensity);
    if (header.format.time_at > 0) append(point->gps_time);
    if (header.format.colour_at > 0) append(point->rgb[0], point->rgb[1], point->rgb[2]);
  }
  Fields fields = las_fields(header.format, header.point_bytes);
  for (Field& field : fields) field.count = field.name.empty() ? 0 : 1;
  return {binary_table(fields, header.points, std::move(rows)), std::move(withheld)};
}
#else
LasPoints decompress_laz(std::string_view, const LasHeader&) {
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
  auto [table, withheld] =
      header.compressed ? decompress_laz(bytes, header) : view_las_points(bytes, header);
  for (const Role axis : {kX, kY, kZ}) {
    table.columns[axis].scale = header.scale[axis];
    table.columns[axis].offset = header.offset[axis];
  }
  settle_optional_columns(table);
  Cloud cloud = to_cloud(table);
  cloud.units = read_las_units(bytes, header);
  for (std::size_t i = 0; i < withheld.size(); ++i) {
    if (!withheld[i]) continue;
    cloud.points[i].position = {NAN, NAN, NAN};  // It keeps its place among the labels.
    ++cloud.withheld;
  }
  return cloud;
}

}  // namespace changedet::io
