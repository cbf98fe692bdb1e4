# A project outside the checkout. It gets Kousa from KOUSA_GIT, from KOUSA_FOLDER, or as installed.
cmake_minimum_required(VERSION 3.16)
project(host LANGUAGES C CXX)

if(KOUSA_GIT)
  include(FetchContent)
  FetchContent_Declare(kousa GIT_REPOSITORY "${KOUSA_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(kousa)
elseif(KOUSA_FOLDER)
  add_subdirectory("${KOUSA_FOLDER}" kousa)
else()
  find_package(kousa 0.1 REQUIRED)
  # A second dependency may ask for it too.
  find_package(kousa REQUIRED)
endif()

add_compile_options(-Wall -Wextra -Werror)
foreach(kind kousa static)
  add_executable(c_${kind} first_hit.c)
  add_executable(cpp_${kind} first_hit.cpp)
  target_compile_features(cpp_${kind} PRIVATE cxx_std_17)
  target_link_libraries(c_${kind} PRIVATE kousa::${kind})
  target_link_libraries(cpp_${kind} PRIVATE kousa::${kind})
endforeach()

add_executable(c_embree EXCLUDE_FROM_ALL embree.c)
target_link_libraries(c_embree PRIVATE kousa::embree)
