include(GNUInstallDirs)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(mscsim_io_packages REQUIRED IMPORTED_TARGET yaml-0.1 libcgraph)

mscsim_layer(io USES model workload
             PRIVATE PkgConfig::mscsim_io_packages $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

file(RELATIVE_PATH data_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/mscsim)
set_property(SOURCE data_directory.cpp PROPERTY COMPILE_DEFINITIONS
             MSCSIM_DATA_FROM_PROGRAMS="${data_from_programs}"
             MSCSIM_CHECKOUT="${PROJECT_SOURCE_DIR}"
             MSCSIM_INSTALLED_DATA="${CMAKE_INSTALL_FULL_DATADIR}/mscsim")
