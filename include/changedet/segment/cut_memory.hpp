// A group of evidence changes little from one scan to the next, so its last cut mostly still holds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "changedet/evidence/touched_blocks.hpp"
#include "changedet/segment/grouping.hpp"
#include "changedet/segment/segment.hpp"

namespace changedet {

/// How one group was cut into objects.
class RememberedCut {
 public:
  RememberedCut(const SurfelGroup& group, const std::vector<Segment>& objects)
      : group_size_(group.size()) {
    auto cut = std::make_shared<Cut>();
    for (const Surfel* surfel : group) {
      cut->members.at(surfel->key).was_evidence = true;
      bounds_.extend(surfel->key);
    }
    for (std::size_t i = 0; i < objects.size(); ++i) {
      cut->objects.push_back(objects[i]);
      for (const Surfel* surfel : std::exchange(cut->objects.back().surfels, {}))
        cut->members.at(surfel->key).object = static_cast<int>(i);
    }
    cut_ = std::move(cut);
  }

  const KeyBox& bounds() const { return bounds_; }

  /// The objects as `group` has them now: new evidence joins the object that it touches. Nothing if
  /// the group must be cut again, because something has come to it or its changes have added up.
  std::optional<std::vector<Segment>> reuse(const SurfelGroup& group, const SurfelGrid& visit,
                                            std::uint32_t scan) {
    constexpr std::size_t kMostDetached = 6;
    constexpr float kMostDrift = 0.5F, kDriftInView = kMostDrift / 16;
    std::vector<Segment> objects(cut_->objects);
    for (Segment& object : objects) object.surfels.reserve(group.size() / objects.size());
    std::size_t kept = 0, detached = 0;
    bool is_in_view = false;
    for (const Surfel* surfel : group) {
      const Member* own = member_at(surfel->key);
      const Member* member = own != nullptr ? own : nearest_member(surfel->key);
      kept += static_cast<std::size_t>(own != nullptr && own->was_evidence);
      is_in_view |= surfel->last_scan == scan;
      if (member == nullptr && ++detached > std::min(kMostDetached, group_size_ / 4))
        return std::nullopt;
      if (member != nullptr && member->object >= 0)
        objects[member->object].surfels.push_back(surfel);
    }
    drift_ += static_cast<float>(group.size() + group_size_ - 2 * kept) /
                  static_cast<float>(group_size_) +
              (is_in_view ? kDriftInView : 0);
    if (drift_ > kMostDrift) return std::nullopt;
    add_completions(objects, group, visit);
    return objects;
  }

  /// Of the surfels that the cut added to the evidence.
  bool has_touched_completions(const SurfelGrid& visit, const TouchedBlocks& touched) const {
    for (std::size_t i = group_size_; i < cut_->members.size(); ++i) {
      if (touched.contain(visit.find_block(block_of(cut_->members.key(i))))) return true;
    }
    return false;
  }

 private:
  struct Member {
    int object = -1;
    bool was_evidence = false;
  };

  struct Cut {
    VoxelGrid<Member> members;     // The group's come first.
    std::vector<Segment> objects;  // Without their surfels.
  };

  const Member* member_at(const VoxelKey& key) const {
    const std::uint32_t index = cut_->members.find(key);
    return index == cut_->members.kNone ? nullptr : &cut_->members[index];
  }

  const Member* nearest_member(const VoxelKey& key) const {
    const Member* nearest = nullptr;
    int least = INT32_MAX;
    cut_->members.for_each_in(keys_around(key, 1), [&](const VoxelKey& at, std::uint32_t i) {
      if (squared_norm(at - key) >= least) return;
      least = squared_norm(at - key);
      nearest = &cut_->members[i];
    });
    return nearest;
  }

  /// The surfels that the cut added to the evidence.
  void add_completions(std::vector<Segment>& objects, const SurfelGroup& group,
                       const SurfelGrid& visit) const {
    for (std::size_t i = group_size_; i < cut_->members.size(); ++i) {
      const Surfel* surfel = visit.find(cut_->members.key(i));
      if (surfel != nullptr && !std::binary_search(group.begin(), group.end(), surfel, is_before))
        objects[cut_->members[i].object].surfels.push_back(surfel);
    }
  }

  std::shared_ptr<const Cut> cut_;
  KeyBox bounds_;
  std::size_t group_size_ = 0;
  float drift_ =
      0;  // The shares of the group that have differed, summed over the scans that touched it.
};

}  // namespace changedet
