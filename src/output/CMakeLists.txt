# Writes files, pictures and text. The library and the command each link a copy, and it knows neither.
changedet_add_part(output
  SOURCES files.cpp folder_draft.cpp pictures.cpp text.cpp
  LINK PNG::PNG changedet_dep::turbojpeg)
