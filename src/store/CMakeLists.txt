changedet_add_part(store
  SOURCES draft.cpp edit.cpp map_file.cpp snapshot.cpp
          sqlite/blob_table.cpp sqlite/compression.cpp sqlite/database.cpp sqlite/journal.cpp
          sqlite/write_lock.cpp
  LINK SQLite::SQLite3 changedet_dep::zstd)
