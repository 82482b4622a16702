#include "output/folder_draft.hpp"

#include <map>

#include "report/made_up.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {
namespace {

namespace fs = std::filesystem;
using output::FolderDraft;
using Contents = std::map<std::string, std::string>;

/// The visible files, and a mark for each folder.
Contents contents_of(const fs::path& folder) {
  Contents contents;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().lexically_relative(folder);
    if (name != ".changedet-result") contents[name] = entry.is_directory() ? "/" : load(entry);
  }
  return contents;
}

void commit_files(const fs::path& folder, const Contents& files) {
  FolderDraft draft(folder, "result");
  for (const auto& [name, text] : files) save(draft.stage(name), text);
  draft.commit("seal");
}

TEST_CASE("a new set replaces the earlier one whole, and spares the user's files") {
  const TempDir folder;
  commit_files(folder.path(), {{"seal", "1"}, {"labels/a", "1"}, {"masks/a", "1"}});
  save(folder / "notes.txt", "mine");
  save(folder / "labels/b", "mine");
  commit_files(folder.path(), {{"seal", "2"}, {"labels/c", "2"}});
  CHECK(contents_of(folder.path()) == Contents{{"seal", "2"},
                                               {"labels", "/"},
                                               {"labels/b", "mine"},
                                               {"labels/c", "2"},
                                               {"notes.txt", "mine"}});
}

TEST_CASE("a user's file in the way is kept, even if it arrives late") {
  const TempDir folder;
  save(folder / "labels/a", "mine");
  CHECK(error_of([&] {
          commit_files(folder.path(), {{"labels/a", "1"}});
        }) == ErrorCode::already_exists);
  {
    FolderDraft draft(folder.path(), "result");
    save(draft.stage("seal"), "1");
    save(folder / "seal", "mine");
    CHECK(error_of([&] { draft.commit("seal"); }) == ErrorCode::already_exists);
  }
  CHECK(contents_of(folder.path()) ==
        Contents{{"labels", "/"}, {"labels/a", "mine"}, {"seal", "mine"}});
}

TEST_CASE("a draft that is dropped or fails leaves things as they were") {
  const TempDir folder;
  save(FolderDraft(folder / "new/deep/", "result").stage("seal"), "1");
  CHECK(fs::is_empty(folder.path()));

  commit_files(folder.path(), {{"seal", "1"}, {"a", "1"}});
  save(folder / "labels", "a file where a folder must go");
  const Contents before = contents_of(folder.path());
  CHECK(error_of([&] {
          commit_files(folder.path(), {{"a", "2"}, {"labels/a", "2"}});
        }) == ErrorCode::io);
  CHECK(contents_of(folder.path()) == before);
  commit_files(folder.path(), {{"seal", "3"}});
  CHECK_FALSE(fs::exists(folder / "a"));
}

TEST_CASE("a manifest cannot name files outside its folder") {
  const TempDir root;
  const std::string outside = save(root / "precious", "mine");
  save(root / "out/.changedet-result", "../precious" + ('\0' + outside) + '\0' + "link/precious");
  fs::create_directory_symlink(root.path(), root / "out/link");
  commit_files(root / "out", {{"seal", "1"}});
  CHECK(load(outside) == "mine");
}

TEST_CASE("one draft at a time is open on a folder, and a dead run's is cleared") {
  const TempDir folder;
  save(folder / ".changedet-draft/new/stale", "left by a killed run");
  {
    FolderDraft first(folder.path(), "result");
    save(first.stage("seal"), "1");
    CHECK(error_of([&] { commit_files(folder.path(), {}); }) == ErrorCode::busy);
    first.commit("seal");
  }
  CHECK(contents_of(folder.path()) == Contents{{"seal", "1"}});
  CHECK(error_of([&] { commit_files(folder / "seal", {}); }) == ErrorCode::invalid_argument);
}

}  // namespace
}  // namespace changedet::test
