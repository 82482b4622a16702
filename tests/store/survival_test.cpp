// A map stays whole through kills, full disks, other writers and read-only disks.
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "generations.hpp"
#include "support/catch.hpp"
#include "support/failure.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

using namespace changedet;
using namespace changedet::test;
namespace fs = std::filesystem;

namespace {

/// Runs `body` in a process that exits with 0, or with the code of the error that it throws.
template <class Body>
pid_t spawn(const Body& body) {
  const pid_t child = fork();
  if (child == 0) _exit(static_cast<int>(failure_of(body).code.value_or(ErrorCode{})));
  REQUIRE(child > 0);
  return child;
}

int outcome_of(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

void write_generation(const fs::path& path, int generation) {
  if (generation % 2 == 0) return write_edits(path, generation);
  write_tiles(path, generation, generation % 4 == 1 ? WriteMode::extend : WriteMode::overwrite);
}

/// Leaves the journal and the half-written pages of an edit that never committed.
void die_in_an_edit(const fs::path& path) {
  outcome_of(spawn([&] {
    const store::EditTransaction transaction(path);
    transaction.database().execute("PRAGMA cache_size = 1");
    store::add_edits(transaction.database(), {{0, {}, AcceptedEvidence{{}, noise(100'000, 1)}}});
    raise(SIGKILL);
  }));
  REQUIRE(fs::exists(path.string() + "-journal"));
}

}  // namespace

TEST_CASE("A kill at any of 200 moments leaves the map as it was before or after") {
  const TempDir dir;
  const auto path = dir / "map";
  write_tiles(path, 0, WriteMode::create);
  const auto start = std::chrono::steady_clock::now();
  for (int generation = 1; generation <= 8; ++generation) write_generation(path, generation);
  std::chrono::duration<double> window = (std::chrono::steady_clock::now() - start) / 8;

  void* shared = mmap(nullptr, 64, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  struct Progress {
    std::atomic<int> started = -1, committed = 8;
  };
  auto* progress = new (shared) Progress;
  auto &started = progress->started, &committed = progress->committed;
  Random random(1);
  int in_mid_write = 0;
  for (int kills = 0; kills < 200; ++kills) {
    const pid_t child = spawn([&] {
      started = kills;
      for (;; ++committed) write_generation(path, committed + 1);
    });
    while (started != kills) std::this_thread::sleep_for(std::chrono::microseconds(50));
    const int before = committed;
    std::this_thread::sleep_for(window * random.uniform());
    kill(child, SIGKILL);
    REQUIRE(outcome_of(child) == -SIGKILL);
    in_mid_write += fs::exists(dir / "map.changedet-draft");

    const store::Snapshot map(path);
    const int found = generation_of(map).value_or(-1);
    REQUIRE((found == committed || found == committed + 1));
    auto verdict = map.database().prepare("PRAGMA integrity_check");
    REQUIRE((verdict.step() && verdict.text(0) == "ok"));
    committed = found;
    window *= found > before ? 0.8 : 1.1;  // Keeps it near one write, however busy the disk is.
  }
  CHECK(in_mid_write > 20);
  CHECK(committed > 28);
  munmap(shared, 64);
}

TEST_CASE("The journal of a killed edit is rolled back, and never into another map") {
  const TempDir dir;
  const auto path = dir / "map";
  write_tiles(path, 1, WriteMode::create);
  die_in_an_edit(path);
  CHECK(generation_at(path) == 1);
  die_in_an_edit(path);
  write_tiles(path, 2, WriteMode::overwrite);
  CHECK(generation_at(path) == 2);
  die_in_an_edit(path);
  fs::remove(path);
  write_tiles(path, 3, WriteMode::create);
  CHECK(generation_at(path) == 3);
}

TEST_CASE("A disk that fills at any point leaves the map as it was") {
  const TempDir dir;
  const auto path = dir / "map";
  for (const int generation : {1, 2, 3}) {
    write_tiles(path, 0, WriteMode::overwrite);
    int outcome = -1;
    rlim_t room = 0;
    for (; outcome != 0; room += 3000) {
      outcome = outcome_of(spawn([&] {
        signal(SIGXFSZ, SIG_IGN);
        const rlimit limit{room, room};
        setrlimit(RLIMIT_FSIZE, &limit);
        write_generation(path, generation);
      }));
      REQUIRE((outcome == 0 || outcome == static_cast<int>(ErrorCode::io)));
      REQUIRE(generation_at(path) == (outcome == 0 ? generation : 0));
      REQUIRE_FALSE(fs::exists(dir / "map.changedet-draft"));
    }
    CHECK(room > 30'000);
  }
}

TEST_CASE("A draft whose write failed cannot be committed") {
  const TempDir dir;
  store::Draft draft(dir / "map", WriteMode::create);
  draft.database().execute("PRAGMA max_page_count = 20");
  CHECK(failure_of([&] { draft.blobs().put({}, noise(50'000, 1)); }).says("disk is full"));
  CHECK(failure_of([&] { draft.commit(); }).code == ErrorCode::io);
  CHECK_FALSE(fs::exists(dir / "map"));
}

TEST_CASE("A second writer is refused, while readers go on") {
  const TempDir dir;
  const auto path = dir / "map";
  write_tiles(path, 1, WriteMode::create);
  store::Draft first(path, WriteMode::extend);
  const pid_t editor = spawn([&] { write_edits(path, 2); });
  const pid_t mapper = spawn([&] { write_tiles(path, 3, WriteMode::overwrite); });
  CHECK(generation_at(path) == 1);
  CHECK(outcome_of(editor) == static_cast<int>(ErrorCode::busy));
  CHECK(outcome_of(mapper) == static_cast<int>(ErrorCode::busy));
  first.commit();
  CHECK(generation_at(path) == 1);
}

TEST_CASE("Readers see one whole map while another process writes") {
  const TempDir dir;
  const auto path = dir / "map";
  write_tiles(path, 0, WriteMode::create);
  const store::Snapshot old(path);
  old.database().execute("PRAGMA cache_size = 1");  // So that it keeps going back to the file.
  const pid_t writer = spawn([&] {
    for (int generation = 2; generation < 40; generation += 2) write_edits(path, generation);
    for (int generation = 40; generation <= 80; ++generation) write_generation(path, generation);
  });
  int last = 0, status = 0;
  while (waitpid(writer, &status, WNOHANG) == 0) {
    const int seen = generation_at(path).value_or(-1);
    REQUIRE(seen >= last);
    REQUIRE(generation_of(old) == 0);
    last = seen;
  }
  CHECK(status == 0);
  CHECK(generation_at(path) == 80);
  CHECK(generation_of(old) == 0);
}

TEST_CASE("A map that cannot be written opens, and says why it takes no edits") {
  const TempDir dir;
  const auto path = dir / "map";
  write_tiles(path, 1, WriteMode::create);
  fs::permissions(path, fs::perms{0444});
  fs::permissions(dir.path(), fs::perms{0555});
  const auto unprivileged = [](const auto& body) {
    return outcome_of(spawn([&] {
      constexpr uid_t kNobody = 65534;  // Permissions do not bind root.
      if (geteuid() == 0 && setuid(kNobody) != 0) _exit(100);
      body();
    }));
  };
  CHECK(unprivileged([&] { _exit(generation_at(path) == 1 ? 0 : 101); }) == 0);
  CHECK(unprivileged([&] { write_edits(path, 2); }) == static_cast<int>(ErrorCode::io));
  fs::permissions(dir.path(), fs::perms::all);
  CHECK(unprivileged([&] { write_generation(path, 3); }) == static_cast<int>(ErrorCode::io));
  CHECK(generation_at(path) == 1);
}

TEST_CASE("A map that is moved into the place of one with a killed edit stays whole") {
  const TempDir dir;
  const auto path = dir / "map";
  for (const bool is_edited_copy : {false, true}) {
    write_tiles(path, 1, WriteMode::overwrite);
    if (is_edited_copy) {
      fs::copy_file(path, dir / "new");
    } else {
      write_tiles(dir / "new", 2, WriteMode::create);
    }
    write_edits(dir / "new", 3);
    const std::string whole = load(dir / "new");
    die_in_an_edit(path);
    fs::rename(dir / "new", path);
    CHECK(generation_at(path) == 3);
    CHECK((load(path) == whole));
    CHECK_FALSE(fs::exists(dir / "map-journal"));
  }
}

TEST_CASE("An extension keeps an edit through a hard link, and a map that was moved into place") {
  const TempDir dir;
  const auto path = dir / "map";
  write_tiles(path, 1, WriteMode::create);
  write_edits(path, 2);
  {
    store::Draft draft(path, WriteMode::extend);
    fs::create_hard_link(path, dir / "link");
    write_edits(dir / "link", 4);
    draft.commit();
  }
  CHECK(generation_at(path) == 4);
  CHECK(store::Snapshot(path).edits().back().id == kEditsAtOnce + kEditsAtOnce);

  store::Draft draft(path, WriteMode::extend);
  write_tiles(dir / "new", 5, WriteMode::create);
  fs::rename(dir / "new", path);
  CHECK(failure_of([&] { draft.commit(); }).says("replaced"));
  CHECK(generation_at(path) == 5);
}

TEST_CASE("A draft is as private as its map from the start, and keeps its ACL") {
  const TempDir dir;
  const auto path = dir / "map", draft_path = dir / "map.changedet-draft";
  write_tiles(path, 1, WriteMode::create);
  fs::permissions(path, fs::perms{0600});
  save(draft_path, "left by a killed writer");
  fs::permissions(draft_path, fs::perms{0666});
  {
    const store::Draft draft(path, WriteMode::extend);
    CHECK(fs::status(draft_path).permissions() == fs::perms{0600});
  }
  // Version 2, then (rights << 16 | tag, id) for the owner, user 1234, group, mask and others.
  using Acl = std::array<std::int32_t, 11>;
  const Acl acl{2, 0x60001, -1, 0x60002, 1234, 0x4, -1, 0x60010, -1, 0x20, -1};
  constexpr const char* kKey = "system.posix_acl_access";
  if (setxattr(path.c_str(), kKey, acl.data(), sizeof acl, 0) != 0) {
    WARN("this file system has no ACLs");
    return;
  }
  write_tiles(path, 2, WriteMode::extend);
  Acl kept{};
  getxattr(path.c_str(), kKey, kept.data(), sizeof kept);
  CHECK(kept == acl);
}
