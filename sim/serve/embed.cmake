# Writes assets.cpp, which defines `asset` of serve/assets.hpp from the files FILES, CHART and DAGRE.
set(code "#include <stdexcept>\n\n#include \"serve/assets.hpp\"\n\nstd::string_view mscsim::asset(std::string_view name) {\n")

function(embed name path)
  file(READ ${path} text)
  string(APPEND code "  if (name == \"${name}\") return R\"mscsim_asset(${text})mscsim_asset\";\n")
  set(code "${code}" PARENT_SCOPE)
endfunction()

embed(chart.min.js ${CHART})
embed(dagre.min.js ${DAGRE})
foreach(path ${FILES})
  get_filename_component(name ${path} NAME)
  embed(${name} ${path})
endforeach()
file(WRITE assets.cpp "${code}  throw std::logic_error(\"no such asset\");\n}\n")
