#include "store/sqlite/database.hpp"

#include <sqlite3.h>

#include <new>
#include <system_error>

namespace changedet::store {
namespace {

constexpr int kCommitWaitMs = 10'000;  // Readers and a committing writer wait for each other.

std::string uri_of(const std::filesystem::path& file, const char* query) {
  std::string uri = "file://";
  for (const char c : std::filesystem::absolute(file).string()) {
    uri += c == '%' ? "%25" : c == '?' ? "%3f" : c == '#' ? "%23" : std::string(1, c);
  }
  return uri + "?" + query;
}

}  // namespace

Error file_error(ErrorCode code, const std::filesystem::path& path, const std::string& cause) {
  return {code, path.string() + ": " + cause};
}

Database::Database(const std::filesystem::path& file, const char* query,
                   std::filesystem::path shown)
    : handle_(nullptr, sqlite3_close), shown_(std::move(shown)) {
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(uri_of(file, query).c_str(), &handle,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, nullptr);
  handle_.reset(handle);
  check(status);
  sqlite3_extended_result_codes(handle, 1);
  sqlite3_busy_timeout(handle, kCommitWaitMs);
  // Maps travel between robots, so no SQL that a file holds is ever run.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
}

void Database::execute(const char* sql) const {
  check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr));
}

void Database::copy_from(const Database& source) const {
  sqlite3_backup* backup = sqlite3_backup_init(handle_.get(), "main", source.handle_.get(), "main");
  if (backup == nullptr) check(sqlite3_errcode(handle_.get()));
  const int status = sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  check(status);
}

bool Database::moved() const {
  int moved = 0;
  sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

Error Database::error(ErrorCode code, const std::string& cause) const {
  return file_error(code, shown_, cause);
}

Error Database::damaged(const std::string& symptom) const {
  return error(ErrorCode::damaged_map, "the map is damaged (" + symptom + ")");
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  if (status == SQLITE_READONLY_ROLLBACK) {
    throw InterruptedWrite(error(ErrorCode::io,
                                 "a write was cut short; open the map once on a "
                                 "writable disk, with its -journal file beside it"));
  }
  const std::string message = sqlite3_errmsg(handle_.get());
  switch (status & 0xff) {
    case SQLITE_NOMEM:
      throw std::bad_alloc();
    case SQLITE_BUSY:
      throw error(ErrorCode::busy, "another program has locked this map");
    case SQLITE_NOTADB:
      throw error(ErrorCode::not_a_map, "not a changedet map");
    case SQLITE_FULL:
      throw error(ErrorCode::io, "the disk is full");
    case SQLITE_READONLY:
      throw error(ErrorCode::io, "the map or its disk is read-only");
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR: {
      const int number = sqlite3_system_errno(handle_.get());
      throw error(ErrorCode::io, number != 0 ? std::generic_category().message(number) : message);
    }
    default:  // Our SQL is fixed, so it fails only on tables that are not as we wrote them.
      throw damaged(message);
  }
}

Statement::Statement(const Database& database, const char* sql)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* handle = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), sql, -1, &handle, nullptr));
  handle_.reset(handle);
}

void Statement::bind(std::int64_t value) {
  database_.check(sqlite3_bind_int64(handle_.get(), ++bound_, value));
}

void Statement::bind(const std::string& text) {
  database_.check(sqlite3_bind_text(handle_.get(), ++bound_, text.c_str(), -1, SQLITE_STATIC));
}

void Statement::bind(const Bytes& blob) {
  database_.check(
      sqlite3_bind_blob64(handle_.get(), ++bound_, blob.data(), blob.size(), SQLITE_STATIC));
}

bool Statement::step() {
  const int status = sqlite3_step(handle_.get());
  database_.check(status);
  return status == SQLITE_ROW;
}

std::int64_t Statement::scalar() {
  step();
  return integer(0);
}

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(handle_.get(), column);
}

std::string Statement::text(int column) const {
  const ByteView bytes = blob(column);
  return {bytes.begin(), bytes.end()};
}

ByteView Statement::blob(int column) const {
  const auto* data = static_cast<const std::uint8_t*>(sqlite3_column_blob(handle_.get(), column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

}  // namespace changedet::store
