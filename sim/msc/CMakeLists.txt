find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)

mscsim_layer(msc USES model PRIVATE ${METIS_LIBRARY})
target_include_directories(mscsim_msc SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
