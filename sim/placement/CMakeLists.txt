find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)

mscsim_layer(placement USES model PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>
             $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_source_files_properties(learned/model_file.cpp PROPERTIES COMPILE_OPTIONS -O0)
if(MSCSIM_SANITIZE) # Unoptimised and instrumented, Eigen takes minutes to fit one model.
  set_source_files_properties(learned/gaussian_process.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
