changedet_add_part(files SOURCES files.cpp pictures.cpp LINK PNG::PNG changedet_dep::turbojpeg)
