// Stages a set of files, and swaps it for the set that an earlier run left in the folder.
//
// The folder may hold a user's own files too. A hidden manifest lists the ones that changedet
// wrote, and no other is ever replaced or deleted.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace changedet::output {

class FolderDraft {
 public:
  /// `kind` names the set, such as "result". Throws `busy` if another draft is open on the folder.
  FolderDraft(const std::filesystem::path& folder, const std::string& kind);
  FolderDraft(const FolderDraft&) = delete;
  FolderDraft& operator=(const FolderDraft&) = delete;
  /// Without a `commit`, the folder is left as it was found.
  ~FolderDraft();

  const std::filesystem::path& folder() const { return folder_; }

  bool replaces_earlier() const { return !earlier_.empty(); }

  /// Whatever is written below this is committed.
  std::filesystem::path staging() const { return draft_ / "new"; }

  /// Where to write what will be `name` in the folder. Throws if a user's file is in its way.
  std::filesystem::path stage(const std::filesystem::path& name) const;

  /// Where to write a file that is dropped with the draft.
  std::filesystem::path scratch(const std::filesystem::path& name) const;

  /// The file `seal` leaves first and arrives last, so a folder that has it is whole.
  void commit(const std::filesystem::path& seal);

 private:
  void open();
  void discard();

  std::filesystem::path folder_, draft_;
  std::string manifest_;                     ///< The name of a file of names, each ended by a NUL.
  std::vector<std::filesystem::path> made_;  ///< Folders that did not exist, deepest first.
  std::set<std::string> earlier_;
  int lock_ = -1;
};

}  // namespace changedet::output
