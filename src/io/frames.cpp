#include "io/frames.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "io/file.hpp"
#include "io/folder.hpp"
#include "io/poses.hpp"

namespace changedet::io {
namespace {

// "1305031102.175304" and "cloud_1326652795280148" are times; "000042" is a count.
std::optional<double> time_in_name(const std::string& name) {
  const std::string digits = name.substr(name.find_last_not_of("0123456789.") + 1);
  const std::optional<double> time = to_number(digits);
  if (!time || digits.front() == '.') return std::nullopt;
  if (*time < 1e8 && digits.find('.') == digits.npos) return std::nullopt;
  return to_seconds(*time);
}

std::string for_frames(const std::vector<FrameFile>& frames) {
  return " for the " + std::to_string(frames.size()) + " frames in " +
         frames.front().path.parent_path().filename().string() + "/";
}

std::string span_of(double first_s, double last_s) {
  return std::to_string(first_s) + " to " + std::to_string(last_s) + " s";
}

void interpolate_poses(const Trajectory& trajectory, std::vector<FrameFile>& frames) {
  const Interpolator interpolator(trajectory);
  for (FrameFile& frame : frames) frame.pose = interpolator.at(*frame.time_s);
  if (std::none_of(frames.begin(), frames.end(), [](const FrameFile& f) { return f.pose; })) {
    fail("the poses run from " + span_of(trajectory.times_s.front(), trajectory.times_s.back()) +
         ", but the frames from " + span_of(*frames.front().time_s, *frames.back().time_s));
  }
}

}  // namespace

std::vector<FrameFile> list_frames(const std::filesystem::path& folder,
                                   bool (*wanted)(const std::filesystem::path&)) {
  std::vector<FrameFile> frames;
  std::set<std::string> names;
  for (const std::filesystem::path& path : list_folder(folder)) {
    if (!wanted(path) || std::filesystem::is_directory(path)) continue;
    frames.push_back({frame_name(path), path, {}, {}, {}});
    if (!names.insert(frames.back().name).second)
      fail(path, "another frame has the same name; keep one");
  }
  return frames;
}

void assign_times(const std::optional<std::filesystem::path>& times_file,
                  std::vector<FrameFile>& frames) {
  if (times_file) {
    const std::vector<double> times_s = parse_file(*times_file, parse_times);
    if (times_s.size() != frames.size()) {
      fail(*times_file, std::to_string(times_s.size()) + " times" + for_frames(frames));
    }
    for (std::size_t i = 0; i < frames.size(); ++i) frames[i].time_s = times_s[i];
  } else if (std::all_of(frames.begin(), frames.end(),
                         [](auto& f) { return time_in_name(f.name); })) {
    for (FrameFile& frame : frames) frame.time_s = time_in_name(frame.name);
  }
}

std::string assign_poses(const std::filesystem::path& poses_file, std::vector<FrameFile>& frames) {
  return parse_file(poses_file, [&](std::string_view text) {
    const Trajectory trajectory = parse_poses(text);
    const bool timed = !trajectory.times_s.empty();
    if (timed && frames.front().time_s) {
      interpolate_poses(trajectory, frames);
      return "TUM rows, interpolated at the frames' times";
    }
    if (trajectory.poses.size() != frames.size()) {
      fail(std::to_string(trajectory.poses.size()) + " poses" + for_frames(frames) +
           (timed ? "; to interpolate them, give the frames' times in times.txt" : ""));
    }
    for (std::size_t i = 0; i < frames.size(); ++i) {
      frames[i].pose = trajectory.poses[i];
      if (timed) frames[i].time_s = trajectory.times_s[i];
    }
    return timed ? "TUM rows, one a frame" : "KITTI rows";
  });
}

}  // namespace changedet::io
