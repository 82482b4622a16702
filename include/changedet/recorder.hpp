// Writes a drive's results as a folder: changes.json, events.jsonl, labels, masks and report.html.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "changedet/changedet.hpp"

namespace changedet {

enum class PlyColours { none, states, segments };

/// What is written only on request.
struct Exports {
  PlyColours ply = PlyColours::none;  ///< cloud.ply
  bool keep_out = false;              ///< keepout.pgm and keepout.yaml, in Nav2's map format
  bool map_is_temporary = false;      ///< The result then names no map, and offers no `accept`.
  bool geojson = false;               ///< changes.geojson, in the map's coordinates
  std::string crs{};                  ///< Their name, such as "EPSG:32633". It implies `geojson`.
};

struct Summary {
  std::size_t frames = 0;
  std::size_t compared = 0;  ///< If 0, the result says nothing about the site.
  std::string text;          ///< The lines that the `detect` command ends with.
};

/// The folder changes only when `finish` succeeds.
class CHANGEDET_EXPORT Recorder {
 public:
  Recorder(const std::filesystem::path& folder, const Map& map, const Exports& exports = {});
  Recorder(Recorder&&) noexcept;
  Recorder& operator=(Recorder&&) noexcept;
  ~Recorder();

  /// Sets `Exports::geojson` and `Exports::crs`, at any time before `finish`.
  void export_geojson(const std::string& crs = {});

  /// Call once after each `Detector::detect`, with the wall time that it took.
  void add(const std::string& name, const Scan& scan, const ScanResult& result,
           double milliseconds);
  void add(const std::string& name, const Photo& photo, const PhotoResult& result,
           double milliseconds);

  /// Records a scan that no detector saw, such as one without a pose, so that the result does not
  /// read as an all-clear. `status` is `lost` or `unmapped`.
  void skip(const std::string& name, std::size_t points, FrameStatus status,
            const std::string& reason = {}, std::optional<double> time_s = {});
  void skip(const std::string& name, const Photo& photo, FrameStatus status,
            const std::string& reason = {});

  /// The result has every passer of the drive, also those that were drained from `detector`.
  Summary finish(const Detector& detector);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// The patches of some changes in a folder that a `Recorder` wrote. An unknown id throws.
CHANGEDET_EXPORT std::vector<Patch> read_patches(const std::filesystem::path& folder,
                                                 const std::vector<std::uint64_t>& change_ids);

/// What the drive that a `Recorder` wrote to this folder hands on to the next.
CHANGEDET_EXPORT History read_history(const std::filesystem::path& folder);

/// A zone for each Polygon or MultiPolygon of a GeoJSON file in the map's coordinates. A feature's
/// `name` property names its zone, and `name` those that have none.
CHANGEDET_EXPORT std::vector<Zone> read_zones(const std::filesystem::path& geojson,
                                              const std::string& name = {});

}  // namespace changedet
