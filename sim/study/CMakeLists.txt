mscsim_layer(study USES io runtime)
target_compile_definitions(mscsim_study PRIVATE MSCSIM_VERSION="${PROJECT_VERSION}")
