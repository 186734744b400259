pkg_check_modules(SimGrid REQUIRED IMPORTED_TARGET GLOBAL simgrid>=3.32)

mscsim_layer(runtime USES model control PRIVATE PkgConfig::SimGrid)
