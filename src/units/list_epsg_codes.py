"""Prints epsg_codes.inc from the EPSG dataset in PROJ's database: list_epsg_codes.py proj.db"""

import sqlite3
import sys
import textwrap
from itertools import groupby

_METRE = 9001
# Each system with the unit of its first axis. A compound one has that of its horizontal part.
_UNITS = """
WITH simple AS (
  SELECT auth_name, code, coordinate_system_code AS cs FROM projected_crs UNION
  SELECT auth_name, code, coordinate_system_code FROM vertical_crs UNION
  SELECT auth_name, code, coordinate_system_code FROM geodetic_crs),
every AS (
  SELECT * FROM simple UNION
  SELECT c.auth_name, c.code, s.cs FROM compound_crs c
  JOIN simple s ON s.auth_name = c.horiz_crs_auth_name AND s.code = c.horiz_crs_code)
SELECT CAST(every.code AS INT), CASE u.type WHEN 'length' THEN u.code ELSE ? END FROM every
JOIN axis ON coordinate_system_auth_name = 'EPSG' AND coordinate_system_code = cs
JOIN unit_of_measure u ON u.auth_name = uom_auth_name AND u.code = uom_code
WHERE every.auth_name = 'EPSG' AND coordinate_system_order = 1 ORDER BY 1
"""


def print_array(declaration: str, rows: list[str]) -> None:
    lines = textwrap.fill(" ".join(rows), 100, initial_indent="    ", subsequent_indent="    ")
    print(f"inline constexpr {declaration}[] = {{\n{lines}}};")


def main(database: sqlite3.Connection) -> None:
    [(version,)] = database.execute("SELECT value FROM metadata WHERE key = 'EPSG.VERSION'")
    systems = database.execute(_UNITS, [_METRE]).fetchall()
    runs = [list(run) for unit, run in groupby(systems, lambda row: row[1]) if unit != _METRE]
    used = {unit for _, unit in systems}
    units = database.execute("SELECT code, conv_factor FROM unit_of_measure ORDER BY 1")
    newest = max(code for code, _ in systems if code < 20000)
    print(f"// Written by list_epsg_codes.py from the EPSG Dataset {version}, (c) IOGP.")
    print(f"inline constexpr int kNewestCode = {newest};")
    print_array("Unit kUnits", [f"{{{code},{m!r}}}," for code, m in units if code in used])
    print_array("Systems kNotInMetres", [f"{{{r[0][0]},{r[-1][0]},{r[0][1]}}}," for r in runs])


if __name__ == "__main__":
    main(sqlite3.connect(sys.argv[1]))
