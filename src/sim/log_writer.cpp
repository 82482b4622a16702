#include "sim/log_writer.hpp"

#include <functional>

#include "changedet/voxel/voxel.hpp"
#include "changedet/voxel/voxel_mask.hpp"
#include "output/files.hpp"
#include "output/pictures.hpp"

namespace changedet::sim {
namespace {

namespace fs = std::filesystem;
using output::text_of;
using output::write_file;

constexpr int kJpegQuality = 92;
constexpr std::size_t kLeastPixels = 100;

std::string frame_name(std::size_t frame) {
  const std::string digits = std::to_string(frame);
  return std::string(6 - std::min<std::size_t>(digits.size(), 6), '0') + digits;
}

std::string kitti_row(const std::array<double, 12>& numbers) {
  std::string row;
  for (const double number : numbers) row += text_of(number) + ' ';
  row.back() = '\n';
  return row;
}

std::string json_array(const Vec3d& v) {
  return '[' + text_of(v.x) + ", " + text_of(v.y) + ", " + text_of(v.z) + ']';
}

template <class Label>
void write_labels(const fs::path& path, const Sweep& sweep, Label label_of) {
  std::vector<std::uint32_t> labels;
  labels.reserve(sweep.points.size());
  for (const Return& point : sweep.points) labels.push_back(label_of(point));
  write_file(path, labels);
}

template <class Value>
void write_mask(const fs::path& path, const Picture& picture, Value value_at) {
  Image mask{picture.image.width, picture.image.height, PixelFormat::grey8, {}};
  for (std::size_t i = 0; i < picture.things.size(); ++i) mask.bytes.push_back(value_at(i));
  write_file(path, output::encode_png(mask));
}

void write_kitti_bin(const Sweep& sweep, const fs::path& path) {
  std::vector<std::array<float, 4>> rows;
  rows.reserve(sweep.points.size());
  for (const Return& p : sweep.points) {
    rows.push_back({p.position.x, p.position.y, p.position.z, p.intensity});
  }
  write_file(path, rows);
}

void write_timed_pcd(const Sweep& sweep, const fs::path& path) {
  std::vector<std::array<float, 5>> rows;
  rows.reserve(sweep.points.size());
  for (const Return& p : sweep.points) {
    rows.push_back({p.position.x, p.position.y, p.position.z, p.intensity, p.time_s});
  }
  const std::string count = std::to_string(rows.size());
  output::OutputFile file(path);
  file.append(
      "VERSION 0.7\nFIELDS x y z intensity time\nSIZE 4 4 4 4 4\nTYPE F F F F F\nCOUNT 1 1 1 1 "
      "1\nWIDTH " +
      count + "\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS " + count + "\nDATA binary\n");
  file.append(rows);
  file.close();
}

void write_sweep(const Sweep& sweep, const fs::path& folder, const std::string& name) {
  if (sweep.point_times) {
    write_timed_pcd(sweep, folder / "scans" / (name + ".pcd"));
  } else {
    write_kitti_bin(sweep, folder / "scans" / (name + ".bin"));
  }
  write_labels(folder / "labels" / (name + ".label"), sweep,
               [](const Return& p) { return p.thing << 16 | static_cast<std::uint32_t>(p.kind); });
}

void write_calibration(const fs::path& path, const Pinhole& k, const Pose& camera_from_sensor) {
  const std::string projection = kitti_row({k.fx, 0, k.cx, 0, 0, k.fy, k.cy, 0, 0, 0, 1, 0});
  std::string text;
  for (const char* key : {"P0: ", "P1: ", "P2: ", "P3: "}) text += key + projection;
  write_file(path, text + "Tr: " + kitti_row(camera_from_sensor.rows()));
}

template <class Frame>
using Observer = std::function<void(std::size_t, const Frame&)>;

void write_lidar_log(const Drive& drive, bool coloured, const fs::path& folder,
                     const Observer<Sweep>& observe = {}) {
  const Pose camera_from_sensor =
      drive.camera.vehicle_from_camera().inverse() * drive.lidar.vehicle_from_sensor();
  std::string poses, times;
  for (std::size_t frame = 0; frame < drive.size(); ++frame) {
    const Sweep sweep = drive.sweep(frame);
    write_sweep(sweep, folder, frame_name(frame));
    Pose pose = sweep.world_from_sensor;
    if (coloured) {
      write_file(folder / "image_2" / (frame_name(frame) + ".jpg"),
                 output::encode_jpeg(drive.picture(frame).image, kJpegQuality));
      pose = camera_from_sensor * pose * camera_from_sensor.inverse();
    }
    poses += kitti_row(pose.rows());
    if (sweep.time_s) times += text_of(*sweep.time_s) + '\n';
    if (observe) observe(frame, sweep);
  }
  if (!times.empty()) write_file(folder / "times.txt", times);
  if (coloured) {
    write_calibration(folder / "calib.txt", drive.camera.intrinsics(), camera_from_sensor);
  }
  write_file(folder / "poses.txt", poses);
}

void write_camera_log(const Drive& drive, const fs::path& folder,
                      const Observer<Picture>& observe = {}) {
  std::string poses;
  for (std::size_t frame = 0; frame < drive.size(); ++frame) {
    const Picture picture = drive.picture(frame);
    write_file(folder / "images" / (frame_name(frame) + ".jpg"),
               output::encode_jpeg(picture.image, kJpegQuality));
    write_mask(folder / "objects" / (frame_name(frame) + ".png"), picture, [&](std::size_t i) {
      return picture.things[i] == 0 ? 0 : 1 + (picture.things[i] - 1) % 255;
    });
    poses += kitti_row(picture.world_from_camera.rows());
    if (observe) observe(frame, picture);
  }
  write_file(folder / "poses.txt", poses);
}

/// `returns` counts the points on each thing.
std::string objects_json(const Scenario& scenario, std::map<ThingId, int>& returns) {
  std::string objects;
  int id = 0;
  for (const auto& [event, name, before, after, box] : scenario.changes) {
    objects += std::string(id > 0 ? "," : "") + "\n  {\"id\": " + std::to_string(id + 1) +
               ", \"kind\": \"" +
               name_of(event == TrueEvent::recoloured ? TrueEvent::replaced : event) +
               "\", \"shape\": \"" + name +
               "\", \"points\": " + std::to_string(returns[after != 0 ? after : before]) +
               ", \"min\": " + json_array(box.min) + ", \"max\": " + json_array(box.max) + '}';
    ++id;
  }
  // No place is excused for a mover: what passed during mapping must not be reported as gone.
  return "{\"objects\": [" + objects + "\n], \"movers\": []}\n";
}

std::string true_poses(const Drive& drive, const Pose& map_from_world) {
  std::string poses;
  for (std::size_t frame = 0; frame < drive.size(); ++frame) {
    poses += kitti_row((map_from_world * drive.true_lidar_pose(frame)).rows());
  }
  return poses;
}

void write_lidar_case(const Scenario& scenario, bool coloured, const fs::path& folder) {
  std::map<ThingId, int> returns;
  write_lidar_log(scenario.before, coloured, folder / "before", [&](std::size_t, const Sweep& old) {
    for (const Return& point : old.points) {
      const TrueChange* change = scenario.change_of(point.thing);
      if (change != nullptr && change->after == 0) ++returns[point.thing];
    }
  });
  write_lidar_log(
      scenario.after, coloured, folder / "after", [&](std::size_t frame, const Sweep& sweep) {
        write_labels(
            folder / "truth" / (frame_name(frame) + ".label"), sweep, [&](const Return& point) {
              const TrueChange* change = scenario.change_of(point.thing);
              if (change == nullptr) return 0U;
              ++returns[point.thing];
              return static_cast<std::uint32_t>(change - scenario.changes.data() + 1) << 16 | 1U;
            });
      });
  const Pose& map_from_world = scenario.before.reported_from_world;
  write_file(folder / "truth/poses.txt", true_poses(scenario.after, map_from_world));
  write_file(folder / "truth/before_poses.txt", true_poses(scenario.before, map_from_world));
  write_file(folder / "truth/objects.json", objects_json(scenario, returns));
}

/// As a SLAM exports it, by the reported poses. The lidar's thinning applies to the whole.
Sweep merged_cloud(const Drive& drive) {
  Sweep cloud;
  VoxelMask taken;
  const Lattice cells(drive.lidar.thinning_m > 0 ? drive.lidar.thinning_m : 0.01, {});
  for (std::size_t frame = 0; frame < drive.size(); ++frame) {
    const Sweep sweep = drive.sweep(frame);
    for (Return point : sweep.points) {
      point.position = (sweep.world_from_sensor * point.position.cast<double>()).cast<float>();
      const VoxelKey cell = cells.key_of(point.position);
      if (!taken.contains(cell)) cloud.points.push_back(point);
      taken.insert(cell);
    }
  }
  return cloud;
}

void write_merged_case(const Scenario& scenario, const fs::path& folder) {
  std::map<ThingId, int> returns;
  for (const auto& [drive, name] :
       {std::pair(&scenario.before, "before.pcd"), std::pair(&scenario.after, "after.pcd")}) {
    const Sweep cloud = merged_cloud(*drive);
    for (const Return& point : cloud.points) ++returns[point.thing];
    write_timed_pcd(cloud, folder / name);
  }
  write_file(folder / "truth/objects.json", objects_json(scenario, returns));
}

void write_camera_case(const Scenario& scenario, const fs::path& folder) {
  write_camera_log(scenario.before, folder / "before");
  Drive unchanged = scenario.after;  // The same views of the old scene show where things were.
  unchanged.scene = scenario.before.scene;
  write_camera_log(scenario.after, folder / "after", [&](std::size_t frame, const Picture& now) {
    const Picture then = unchanged.picture(frame);
    const auto change_at = [&](std::size_t i) {
      const TrueChange* change = scenario.change_of(now.things[i]);
      return change != nullptr ? change : scenario.change_of(then.things[i]);
    };
    std::map<const TrueChange*, std::size_t> pixels;
    for (std::size_t i = 0; i < now.things.size(); ++i) ++pixels[change_at(i)];
    const std::string name = frame_name(frame) + ".png";
    write_mask(folder / "truth" / name, now, [&](std::size_t i) {
      if (change_at(i) == nullptr) return 0;
      return pixels[change_at(i)] < kLeastPixels ? 128 : 255;
    });
    write_mask(folder / "decoys" / name, now, [&](std::size_t i) {
      const Class kind = now.classes[i];
      const bool loose = kind == Class::other_object || kind == Class::person || kind == Class::car;
      return loose && change_at(i) == nullptr ? 255 : 0;
    });
  });
}

}  // namespace

void write_log(const Drive& drive, LogKind kind, const fs::path& folder) {
  if (kind == LogKind::camera) return write_camera_log(drive, folder);
  write_lidar_log(drive, kind == LogKind::coloured_lidar, folder);
}

void write_case(const Scenario& scenario, LogKind kind, const fs::path& folder) {
  if (kind == LogKind::camera) return write_camera_case(scenario, folder);
  if (kind == LogKind::merged_lidar) return write_merged_case(scenario, folder);
  write_lidar_case(scenario, kind == LogKind::coloured_lidar, folder);
}

void write_series(const ScenarioOptions& options, int patrols, LogKind kind,
                  const fs::path& folder) {
  write_log(make_day(options, 0).drive, kind, folder / "before");
  std::string intruders;
  for (int day = 1; day <= patrols; ++day) {
    const auto [drive, intruder] = make_day(options, day);
    const std::string name = "day" + frame_name(day).substr(3);
    write_log(drive, kind, folder / name);
    if (!intruder) continue;
    intruders += std::string(intruders.empty() ? "" : ",") + "\n  {\"log\": \"" + name +
                 "\", \"name\": \"" + intruder->name +
                 "\", \"min\": " + json_array(intruder->box.min) +
                 ", \"max\": " + json_array(intruder->box.max) + '}';
  }
  write_file(folder / "truth/intruders.json", '[' + intruders + "\n]\n");
}

}  // namespace changedet::sim
