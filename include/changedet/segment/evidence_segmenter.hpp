// The detector's segmenter: it groups the counted evidence, cuts each group out of its
// surroundings, and splits it into objects.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/core/parallel.hpp"
#include "changedet/segment/cut_memory.hpp"
#include "changedet/segment/evidence_cut.hpp"
#include "changedet/segment/evidence_groups.hpp"
#include "changedet/segment/object_split.hpp"

namespace changedet {

class GraphCutSegmenter {
 public:
  /// Whether it needs the counts of earlier scans. Otherwise each scan is judged alone.
  static constexpr bool kAccumulates = true;

  /// It borrows the model.
  GraphCutSegmenter(const VoxelModel& model, const SegmentParams& params)
      : model_(params.similarity ? model : kUninformedModel), params_(params) {}

  /// From one scan of a drive to the next, it works only on the blocks that have been touched.
  std::vector<Segment> operator()(const Visits& visits, const Parallel& parallel = {}) {
    // It is taken out for the call, so that an exception leaves none that is half updated.
    Memory memory = std::exchange(memory_, {});
    memory.touched.advance_to(visits);
    std::vector<Segment> segments =
        parallel.gather<Segment>(3, 1, [&](std::size_t i, std::vector<Segment>& out) {
          const auto kind = static_cast<ChangeKind>(i);
          EvidenceGroups& groups = memory.groups[i];
          const std::vector<Id>& dissolved = groups.update(visits, memory.touched);
          if (kind != ChangeKind::altered)
            return void(out = cut_all(memory, dissolved, kind, visits, parallel));
          for (const Id id : groups.ids()) out.push_back({kind, groups[id]});
        });
    memory_ = std::move(memory);
    return segments;
  }

 private:
  using Id = EvidenceGroups::Id;
  static constexpr std::size_t kLeastEvidence = 3;  // Fewer cannot be told from noise.

  /// A group's objects at the last scan. There is no cut if the group is new.
  struct Objects {
    std::optional<RememberedCut> cut;
    std::vector<Segment> segments;
  };

  struct Memory {
    TouchedBlocks touched;
    std::array<EvidenceGroups, 3> groups{{{ChangeKind::appeared, kLeastEvidence},
                                          {ChangeKind::disappeared, kLeastEvidence},
                                          {ChangeKind::altered, kLeastEvidence}}};
    std::array<std::vector<Objects>, 2> objects;  // Of the first two kinds, by group.
  };

  std::vector<Segment> cut_all(Memory& memory, const std::vector<Id>& dissolved, ChangeKind kind,
                               const Visits& visits, const Parallel& parallel) const {
    const EvidenceGroups& groups = memory.groups[static_cast<int>(kind)];
    std::vector<Objects>& all = memory.objects[static_cast<int>(kind)];
    all.resize(groups.id_limit());
    std::vector<RememberedCut> earlier;
    for (const Id id : dissolved) {
      if (auto cut = std::exchange(all[id], {}).cut) earlier.push_back(std::move(*cut));
    }
    const std::vector<Id>& ids = groups.ids();
    const std::vector<std::size_t> due = find_due(groups, visits.own(kind), memory.touched, all);
    parallel.for_each(due.size(), 1, [&](std::size_t n) {
      const std::size_t i = due[n];
      Objects& objects = all[ids[i]];
      if (reuse(groups[ids[i]], earlier, visits.own(kind), visits.scan, objects)) return;
      objects.segments = cut(groups[ids[i]], kind, visits);
      std::uint64_t revision =
          scramble(std::uint64_t{visits.scan} << 32 | i << 1 | static_cast<unsigned>(kind));
      for (Segment& object : objects.segments) object.revision = revision++;
      objects.cut.emplace(groups[ids[i]], objects.segments);
    });
    std::vector<Segment> segments;
    for (const Id id : ids) {
      std::copy_if(all[id].segments.begin(), all[id].segments.end(), std::back_inserter(segments),
                   [](const Segment& object) { return !object.surfels.empty(); });
    }
    return segments;
  }

  /// The places in `groups.ids()` of those that are new or touched. It marks the others' segments.
  static std::vector<std::size_t> find_due(const EvidenceGroups& groups, const SurfelGrid& visit,
                                           const TouchedBlocks& touched,
                                           std::vector<Objects>& all) {
    const std::vector<Id>& ids = groups.ids();
    std::vector<std::size_t> due;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      Objects& last = all[ids[i]];
      const bool is_untouched = last.cut && !groups.is_touched(ids[i]) &&
                                !last.cut->has_touched_completions(visit, touched);
      for (Segment& segment : last.segments) segment.is_untouched = is_untouched;
      if (!is_untouched) due.push_back(i);
    }
    // The largest first, so that no thread is left with one at the end.
    std::sort(due.begin(), due.end(), [&](std::size_t a, std::size_t b) {
      return groups[ids[a]].size() > groups[ids[b]].size();
    });
    return due;
  }

  /// Fills `objects` by the group's own cut or, for a new group, by one of the `earlier` ones.
  static bool reuse(const SurfelGroup& group, const std::vector<RememberedCut>& earlier,
                    const SurfelGrid& visit, std::uint32_t scan, Objects& objects) {
    const auto fits = [&](RememberedCut cut) {
      std::optional<std::vector<Segment>> segments = cut.reuse(group, visit, scan);
      if (segments) objects = {std::move(cut), std::move(*segments)};
      return segments.has_value();
    };
    if (objects.cut) return fits(*objects.cut);
    const VoxelKey middle = group[group.size() / 2]->key;
    return std::any_of(earlier.begin(), earlier.end(), [&](const RememberedCut& cut) {
      return cut.bounds().contains(middle) && fits(cut);
    });
  }

  /// A group that is smaller than any object has no rim worth cutting.
  std::vector<Segment> cut(const SurfelGroup& group, ChangeKind kind, const Visits& visits) const {
    if (static_cast<int>(group.size()) < kLeastObjectSurfels) return {{kind, group}};
    SurfelSimilarity similarity(visits.own(kind), model_, visits.voxel_size_m);
    const EvidenceCut graph(group, kind, visits, similarity);
    std::vector<Segment> objects;
    const SurfelGroup foreground = graph.foreground(params_.smoothness);
    for (const SurfelGroup& piece : group_surfels(foreground)) {
      for (SurfelGroup& object :
           split_into_objects(piece, visits.own(kind), visits.voxel_size_m, model_, params_))
        objects.push_back({kind, std::move(object)});
    }
    // Someone who leans on a wall may be smoothed away too, so the scorer has the last word.
    VoxelMask taken;
    for (const Surfel* surfel : foreground) taken.insert(surfel->key);
    SurfelGroup rest;
    std::copy_if(group.begin(), group.end(), std::back_inserter(rest),
                 [&](const Surfel* surfel) { return !taken.contains(surfel->key); });
    for (SurfelGroup& piece : group_surfels(rest, kLeastEvidence))
      objects.push_back({kind, std::move(piece), 0, true});
    return objects;
  }

  const VoxelModel& model_;
  SegmentParams params_;
  Memory memory_;
};

}  // namespace changedet
