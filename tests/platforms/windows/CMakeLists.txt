# The hosts that need no Unix, against an installed Kousa for Windows.
cmake_minimum_required(VERSION 3.21)
project(windows_hosts LANGUAGES C CXX)
find_package(kousa REQUIRED)
enable_testing()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra -Werror)
# So that the hosts need none of MinGW's own DLLs.
add_link_options(-static)

add_library(bcryptprimitives SHARED bcryptprimitives.c)
set_target_properties(bcryptprimitives PROPERTIES PREFIX "")
configure_file("${CMAKE_PREFIX_PATH}/bin/kousa.dll" . COPYONLY)

# add_host(SOURCE LIBRARY PATH...)
function(add_host source library)
  cmake_path(GET source STEM name)
  add_executable(${name}_${library} ../../hosts/${source} report.c)
  target_link_options(${name}_${library} PRIVATE -Wl,--wrap=main)
  target_link_libraries(${name}_${library} PRIVATE kousa::${library})
  foreach(path IN LISTS ARGN)
    add_test(NAME ${name}_${library}_${path} COMMAND ${name}_${library})
    set_tests_properties(${name}_${library}_${path} PROPERTIES
      ENVIRONMENT KOUSA_ISA=${path} PASS_REGULAR_EXPRESSION "main returned 0" TIMEOUT 120)
  endforeach()
endfunction()

foreach(source verdicts.c batches.c products.c careless.c stack.c threads.c)
  add_host(${source} kousa avx512 avx2 portable)
endforeach()
target_sources(careless_kousa PRIVATE ../../abi/lock.c)
foreach(source after_windows.cpp layer.cpp meshes.cpp)
  add_host(${source} kousa avx512)
endforeach()
foreach(source careless.c products.c)
  add_host(${source} static avx512 portable)
endforeach()
