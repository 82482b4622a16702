// A thin owner of SQLite's handles, whose failures are `Error`s that name the map.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "changedet/core/bytes.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace changedet::store {

Error file_error(ErrorCode code, const std::filesystem::path& path, const std::string& cause);

/// A writer died in mid-commit, and only a connection that may write can roll that back.
struct InterruptedWrite : Error {
  explicit InterruptedWrite(const Error& error) : Error(error) {}
};

class Statement;

class Database {
 public:
  /// `query` holds SQLite's URI parameters. Errors name `shown`.
  Database(const std::filesystem::path& file, const char* query, std::filesystem::path shown);

  void execute(const char* sql) const;

  /// Blobs and texts are borrowed until the statement's last step.
  template <class... Values>
  Statement prepare(const char* sql, const Values&... values) const;

  void copy_from(const Database& source) const;

  /// Whether the path now leads to another file than the one that was opened.
  bool moved() const;

  Error error(ErrorCode code, const std::string& cause) const;
  Error damaged(const std::string& symptom) const;
  void check(int status) const;

 private:
  friend class Statement;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::filesystem::path shown_;
};

class Statement {
 public:
  Statement(const Database& database, const char* sql);

  void bind(std::int64_t value);
  void bind(const std::string& text);
  void bind(const Bytes& blob);

  /// False once there are no more rows.
  bool step();

  /// The first column of a query that always has a row.
  std::int64_t scalar();

  std::int64_t integer(int column) const;
  std::string text(int column) const;
  ByteView blob(int column) const;

 private:
  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
  int bound_ = 0;
};

template <class... Values>
Statement Database::prepare(const char* sql, const Values&... values) const {
  Statement statement(*this, sql);
  (statement.bind(values), ...);
  return statement;
}

}  // namespace changedet::store
