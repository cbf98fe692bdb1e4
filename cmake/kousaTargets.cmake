# Defines kousa::kousa and kousa::static, for the build tree and for an installed one alike.
function(kousa_add_targets)
  cmake_parse_arguments(PARSE_ARGV 0 arg "GLOBAL" "INCLUDE;SHARED;IMPORT;STATIC" "NEEDS")
  set(scope "")
  if(arg_GLOBAL)
    set(scope GLOBAL)
  endif()

  add_library(kousa::kousa SHARED IMPORTED ${scope})
  set_target_properties(kousa::kousa PROPERTIES
    IMPORTED_LOCATION "${arg_SHARED}" INTERFACE_INCLUDE_DIRECTORIES "${arg_INCLUDE}")
  get_filename_component(runtime_name "${arg_SHARED}" NAME)
  if(WIN32)
    set_target_properties(kousa::kousa PROPERTIES IMPORTED_IMPLIB "${arg_IMPORT}")
  elseif(APPLE)
    set_target_properties(kousa::kousa PROPERTIES IMPORTED_SONAME "@rpath/${runtime_name}")
  else()
    set_target_properties(kousa::kousa PROPERTIES IMPORTED_SONAME "${runtime_name}")
  endif()

  add_library(kousa::static STATIC IMPORTED ${scope})
  set_target_properties(kousa::static PROPERTIES
    IMPORTED_LOCATION "${arg_STATIC}" INTERFACE_INCLUDE_DIRECTORIES "${arg_INCLUDE}"
    INTERFACE_LINK_LIBRARIES "${arg_NEEDS}")
endfunction()

# Defines kousa::embree. It brings no headers, since a program keeps Embree's own.
function(kousa_add_embree library)
  add_library(kousa::embree SHARED IMPORTED ${ARGN})
  get_filename_component(runtime_name "${library}" NAME)
  set_target_properties(kousa::embree PROPERTIES IMPORTED_LOCATION "${library}" IMPORTED_SONAME "${runtime_name}")
endfunction()
