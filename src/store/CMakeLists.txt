changedet_add_part(store
  SOURCES blob_table.cpp compression.cpp database.cpp draft.cpp edit.cpp journal.cpp map_file.cpp snapshot.cpp
          write_lock.cpp
  LINK SQLite::SQLite3 changedet_dep::zstd)
