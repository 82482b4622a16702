#include "report/json_files.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "output/files.hpp"
#include "units/epsg.hpp"

namespace changedet::report {
namespace {

using nlohmann::json;

constexpr std::uintmax_t kLargestGeoJsonBytes = 16 << 20;
/// A site is less than this wide in degrees, and a zone more in metres.
constexpr double kSmallestZone = 0.02;

[[noreturn]] void refuse_file(const std::filesystem::path& path, const std::string& cause) {
  throw Error(ErrorCode::bad_input, path.string() + ": " + cause);
}

/// Without the "[json.exception.parse_error.101] " that the library puts first.
std::string cause_of(const json::exception& error) {
  const std::string what = error.what();
  return what.substr(what.find(' ') + 1);
}

class ZoneReader {
 public:
  explicit ZoneReader(std::filesystem::path path) : path_(std::move(path)) {}

  std::vector<Zone> read(const json& root, const std::string& name) {
    if (const json::json_pointer crs("/crs/properties/name"); root.contains(crs))
      unit_m_ = epsg::metres_in_named_system(root.at(crs).get<std::string>());
    if (root.at("type") == "FeatureCollection") {
      for (const json& feature : root.at("features")) add_feature(feature, name);
    } else if (root.at("type") == "Feature") {
      add_feature(root, name);
    } else {
      add_zone(root, name);
    }
    if (zones_.empty()) refuse_file(path_, "holds no polygon");
    return std::move(zones_);
  }

 private:
  void add_feature(const json& feature, std::string name) {
    for (const char* key : {"/properties/NAME", "/properties/Name", "/properties/name"}) {
      const json::json_pointer at(key);
      if (feature.contains(at) && feature.at(at).is_string()) feature.at(at).get_to(name);
    }
    if (!feature.at("geometry").is_null()) add_zone(feature.at("geometry"), name);
  }

  void add_zone(const json& geometry, const std::string& name) {
    Zone zone{name, {}};
    if (geometry.at("type") == "GeometryCollection") {
      for (const json& part : geometry.at("geometries")) add_polygons(part, zone);
    } else {
      add_polygons(geometry, zone);
    }
    if (!zone.polygons.empty()) zones_.push_back(std::move(zone));
  }

  void add_polygons(const json& geometry, Zone& zone) const {
    const auto type = geometry.at("type").get<std::string>();
    if (type == "Polygon") return zone.polygons.push_back(polygon_of(geometry.at("coordinates")));
    if (type != "MultiPolygon") refuse_file(path_, "holds a " + type + ", which is not a polygon");
    for (const json& rings : geometry.at("coordinates")) zone.polygons.push_back(polygon_of(rings));
  }

  Polygon polygon_of(const json& rings) const {
    Polygon polygon;
    for (const json& corners : rings) {
      Polygon::Ring& ring = polygon.rings.emplace_back();
      for (const json& at : corners)
        ring.push_back({at.at(0).get<double>() * unit_m_, at.at(1).get<double>() * unit_m_});
      if (ring.size() < 3) refuse_file(path_, "a polygon has fewer than three corners");
    }
    if (polygon.rings.empty()) refuse_file(path_, "a polygon has no corners");
    if (const Vec3d size = polygon.bounds().size(); std::max(size.x, size.y) < kSmallestZone) {
      refuse_file(path_,
                  "a polygon is under 2 cm wide. If it is in degrees, save it in the map's "
                  "coordinates, in metres");
    }
    return polygon;
  }

  std::filesystem::path path_;
  double unit_m_ = 1;
  std::vector<Zone> zones_;
};

}  // namespace

OpenIds read_open_ids(const std::filesystem::path& changes_json) try {
  const Bytes bytes = output::read_file(changes_json);
  const json root = json::parse(bytes.begin(), bytes.end());
  OpenIds open{{}, root.value("last_id", std::uint64_t{0})};
  for (const json& change : root.at("changes")) {
    open.ids.push_back(change.at("id"));
    for (const json& same : change.value("camera", json::array()))
      open.ids.push_back(same.at("id"));
  }
  if (root.contains("earlier")) {
    for (const json& change : root.at("earlier")) {
      if (change.at("mark") == name_of(Mark::not_seen)) open.ids.push_back(change.at("id"));
    }
  }
  std::sort(open.ids.begin(), open.ids.end());
  return open;
} catch (const json::exception& error) {
  refuse_file(changes_json, "is not a changedet result: " + cause_of(error));
}

std::vector<Zone> read_geojson(const std::filesystem::path& path, const std::string& name) try {
  std::error_code unreadable;  // Reading reports it.
  if (std::filesystem::file_size(path, unreadable) > kLargestGeoJsonBytes && !unreadable) {
    refuse_file(path, "is past the limit of 16 MiB for GeoJSON");
  }
  const Bytes bytes = output::read_file(path);
  return ZoneReader(path).read(json::parse(bytes.begin(), bytes.end()), name);
} catch (const json::exception& error) {
  refuse_file(path, "is not GeoJSON in UTF-8: " + cause_of(error));
}

}  // namespace changedet::report
