#include "io/frames.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "io/file.hpp"
#include "io/folder.hpp"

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

// "000042" and "scan_42" are 42. Empty unless every frame has a number.
std::vector<std::size_t> frame_numbers(const std::vector<FrameFile>& frames) {
  constexpr std::size_t kMostDigits = 15;
  std::vector<std::size_t> numbers;
  for (const FrameFile& frame : frames) {
    const std::string digits = frame.name.substr(frame.name.find_last_not_of("0123456789") + 1);
    if (digits.empty() || digits.size() > kMostDigits || time_in_name(frame.name)) return {};
    numbers.push_back(std::stoull(digits));
  }
  return numbers;
}

// The frames' numbers, if those may pick among so many rows. A file at another rate than the
// frames does not end where their numbers do.
std::vector<std::size_t> row_numbers(const std::vector<FrameFile>& frames, std::size_t rows,
                                     Matching matching) {
  std::vector<std::size_t> numbers = frame_numbers(frames);
  if (matching == Matching::numbered || numbers.empty()) return numbers;
  std::size_t widest_step = 1;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    if (numbers[i] <= numbers[i - 1]) return {};
    widest_step = std::max(widest_step, numbers[i] - numbers[i - 1]);
  }
  const bool end_together = numbers.back() < rows && rows <= numbers.back() + widest_step;
  return matching == Matching::thinned && end_together ? numbers : std::vector<std::size_t>{};
}

// The row of the trajectory that has this number, or one past the last.
std::size_t row_of(const Trajectory& trajectory, std::size_t number) {
  const std::vector<std::size_t>& ids = trajectory.ids;
  if (ids.empty()) return std::min(number, trajectory.poses.size());
  const auto found = std::lower_bound(ids.begin(), ids.end(), number);
  return found != ids.end() && *found == number ? found - ids.begin() : ids.size();
}

void take_row(const Trajectory& trajectory, std::size_t row, FrameFile& frame) {
  if (row >= trajectory.poses.size()) return;
  frame.pose = trajectory.poses[row];
  if (!trajectory.times_s.empty()) frame.time_s = trajectory.times_s[row];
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
  for (FrameFile& frame : frames) {
    if (frame.time_s) frame.pose = interpolator.at(*frame.time_s);
  }
  if (std::none_of(frames.begin(), frames.end(), [](const FrameFile& f) { return f.pose; })) {
    const double first_s = frames.front().time_s.value_or(0);
    fail("the poses run from " + span_of(trajectory.times_s.front(), trajectory.times_s.back()) +
         ", but the frames from " + span_of(first_s, frames.back().time_s.value_or(first_s)));
  }
}

}  // namespace

FrameFile merged_cloud(const std::vector<std::filesystem::path>& files) {
  if (files.size() == 1) return {frame_name(files[0]), files[0], std::nullopt, Pose{}, {}, true};
  const std::filesystem::path folder = files.at(0).parent_path();
  return {"tiles", folder.empty() ? "." : folder, std::nullopt, Pose{}, {}, true, files};
}

std::vector<FrameFile> list_frames(const std::filesystem::path& folder,
                                   bool (*wanted)(const std::filesystem::path&)) {
  std::vector<FrameFile> frames;
  std::set<std::string> names;
  for (const std::filesystem::path& path : list_folder(folder)) {
    if (!wanted(path) || std::filesystem::is_directory(path)) continue;
    frames.push_back({frame_name(path), path});
    if (!names.insert(frames.back().name).second)
      fail(path, "another frame has the same name; keep one");
  }
  return frames;
}

std::optional<std::filesystem::path> find_times(const std::filesystem::path& log,
                                                const std::filesystem::path& frames_folder) {
  const auto own = find_entry(frames_folder, {"times.txt"});
  return own ? own : find_entry(log, {"times.txt"});
}

void assign_times(const std::optional<std::filesystem::path>& times_file, Matching matching,
                  std::vector<FrameFile>& frames) {
  if (!times_file) {
    if (!std::all_of(frames.begin(), frames.end(), [](auto& f) { return time_in_name(f.name); }))
      return;
    for (FrameFile& frame : frames) frame.time_s = time_in_name(frame.name);
    return;
  }
  const std::vector<double> times_s = parse_file(*times_file, parse_times);
  if (times_s.size() == frames.size()) {
    for (std::size_t i = 0; i < frames.size(); ++i) frames[i].time_s = times_s[i];
    return;
  }
  const std::vector<std::size_t> numbers = row_numbers(frames, times_s.size(), matching);
  if (numbers.empty()) {
    fail(*times_file, std::to_string(times_s.size()) + " times" + for_frames(frames));
  }
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (numbers[i] < times_s.size()) frames[i].time_s = times_s[numbers[i]];
  }
}

std::string match_poses(const Trajectory& trajectory, Matching matching,
                        std::vector<FrameFile>& frames) {
  const bool timed = !trajectory.times_s.empty();
  if (timed && frames.front().time_s) {
    interpolate_poses(trajectory, frames);
    return "interpolated at the frames' times";
  }
  if (trajectory.poses.size() == frames.size()) {
    for (std::size_t i = 0; i < frames.size(); ++i) take_row(trajectory, i, frames[i]);
    return "one a frame";
  }
  const std::vector<std::size_t> numbers = row_numbers(frames, trajectory.poses.size(), matching);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    take_row(trajectory, row_of(trajectory, numbers[i]), frames[i]);
  }
  if (std::any_of(frames.begin(), frames.end(), [](const FrameFile& f) { return f.pose; })) {
    return "matched by the frames' numbers";
  }
  const bool may_be_thinned =
      !row_numbers(frames, trajectory.poses.size(), Matching::thinned).empty();
  fail(std::to_string(trajectory.poses.size()) + " poses" + for_frames(frames) +
       (timed            ? "; to interpolate them, give the frames' times in times.txt"
        : may_be_thinned ? "; if frame N has row N, name this file with --pose-file"
                         : "; rows without times must be one for each frame"));
}

}  // namespace changedet::io
