#!/usr/bin/env bash
# Usage: check_symbols.sh LIBRARY CAPI_DIR
# The library, the header and symbols.txt must name the same C functions, and the library must
# export nothing foreign. A line may be added to symbols.txt; removing one breaks callers.
set -euo pipefail
export LC_ALL=C
library=$1 capi=$2

exported=$(nm --dynamic --defined-only --demangle --format=just-symbols "$library" | sort)
grep '^changedet_' <<<"$exported" | diff -u "$capi/symbols.txt" -
grep -oE '\bchangedet_[a-z_]+\(' "$capi/changedet.h" | tr -d '(' | sort -u |
  diff -u "$capi/symbols.txt" -
if grep -vE '^((typeinfo|typeinfo name|vtable) for )?changedet(_|::)' <<<"$exported"; then
  echo "these symbols are not changedet's" >&2
  exit 1
fi
readelf --dynamic "$library" | grep 'SONAME.*\[libchangedet\.so\.[0-9]'
