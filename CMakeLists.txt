# Builds Kousa with cargo, and gives the targets kousa::kousa (shared), kousa::static and kousa::embree.
cmake_minimum_required(VERSION 3.16...3.25)

file(STRINGS Cargo.toml version_line REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(kousa VERSION ${version} DESCRIPTION "Exact SIMD intersection kernels" LANGUAGES C)

# The ABI only ever grows, so this stays as it is.
set(abi_version 0)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(KOUSA_INSTALL "Add Kousa's install rules" ${top_level})
option(KOUSA_EMBREE "On Linux, add kousa::embree, which stands in for Embree 4" ON)
set(KOUSA_RUST_TARGET "" CACHE STRING "Rust's target triple, when it is not the build machine's")

find_program(KOUSA_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin"
             NO_CMAKE_FIND_ROOT_PATH)
if(NOT KOUSA_CARGO)
  message(FATAL_ERROR "Kousa is built with cargo. Install Rust (https://rustup.rs), or set KOUSA_CARGO.")
endif()
get_filename_component(cargo_folder "${KOUSA_CARGO}" DIRECTORY)
find_program(KOUSA_RUSTC rustc HINTS "${cargo_folder}" NO_CMAKE_FIND_ROOT_PATH)

include(cmake/toolchain.cmake)
set(toolchain_flags ${link_flags})

# Cargo's names for the files, and the name that programs record for the shared one.
set(static_name libkousa.a)
set(import_name "")
if(rust_target MATCHES "-windows-")
  set(shared_name kousa.dll)
  set(runtime_name kousa.dll)
  set(import_name libkousa.dll.a)
  if(rust_target MATCHES "-msvc$")
    set(static_name kousa.lib)
    set(import_name kousa.dll.lib)
  endif()
elseif(APPLE)
  set(shared_name libkousa.dylib)
  set(runtime_name libkousa.${abi_version}.dylib)
  list(APPEND link_flags -C "link-arg=-Wl,-install_name,@rpath/${runtime_name}")
else()
  set(shared_name libkousa.so)
  set(runtime_name libkousa.so.${abi_version})
  if(rust_target MATCHES "-android")
    # Android packages and loads only names that end in .so.
    set(runtime_name ${shared_name})
  endif()
  list(APPEND link_flags -C "link-arg=-Wl,-soname,${runtime_name}")
endif()

# Asks rustc what its standard library needs. The compiler driver adds the C and unwinding runtimes itself.
file(WRITE "${PROJECT_BINARY_DIR}/probe/empty.rs" "")
execute_process(
  COMMAND "${KOUSA_RUSTC}" empty.rs --crate-type staticlib --print native-static-libs --target ${rust_target}
          ${rust_flags}
  WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/probe" ERROR_VARIABLE notes)
file(REMOVE_RECURSE "${PROJECT_BINARY_DIR}/probe")
if(NOT notes MATCHES "native-static-libs: ([^\r\n]*)")
  message(FATAL_ERROR "${KOUSA_RUSTC} could not build a static library for ${rust_target}:\n${notes}")
endif()
string(REPLACE " " ";" system_libraries "${CMAKE_MATCH_1}")
list(FILTER system_libraries EXCLUDE REGEX "^(-lc|-lgcc_s|/defaultlib:.*)$")

# Always the release profile: a debug host still wants fast kernels. Cargo knows when there is nothing to do.
set(built "${PROJECT_BINARY_DIR}/cargo/${rust_target}/release")
set(staged "${PROJECT_BINARY_DIR}/lib")
set(static_and_import ${static_name} ${import_name})
list(TRANSFORM static_and_import PREPEND "${built}/" OUTPUT_VARIABLE built_archives)
list(TRANSFORM static_and_import PREPEND "${staged}/" OUTPUT_VARIABLE staged_archives)
file(MAKE_DIRECTORY "${staged}")
add_custom_target(kousa_cargo ALL
  COMMAND "${CMAKE_COMMAND}" -E env "RUSTC=${KOUSA_RUSTC}" ${cargo_environment}
          "${KOUSA_CARGO}" rustc --lib --release --locked --crate-type cdylib,staticlib --target ${rust_target}
          --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml" --target-dir "${PROJECT_BINARY_DIR}/cargo"
          -- ${link_flags}
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${built}/${shared_name}" "${staged}/${runtime_name}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${built_archives} "${staged}"
  BYPRODUCTS "${staged}/${runtime_name}" ${staged_archives}
  COMMENT "Building Kousa with cargo" USES_TERMINAL VERBATIM)

include(cmake/kousaTargets.cmake)
kousa_add_targets(GLOBAL INCLUDE "${PROJECT_SOURCE_DIR}/include" SHARED "${staged}/${runtime_name}"
                  IMPORT "${staged}/${import_name}" STATIC "${staged}/${static_name}" NEEDS ${system_libraries})
add_dependencies(kousa::kousa kousa_cargo)
add_dependencies(kousa::static kousa_cargo)

if(KOUSA_EMBREE AND rust_target MATCHES "-linux-")
  include(cmake/embree.cmake)
endif()

if(KOUSA_INSTALL)
  include(cmake/install.cmake)
endif()
