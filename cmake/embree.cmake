# Builds libkousa_embree.so, if it is to be installed or something links it.
set(embree_name libkousa_embree.so)
set(when "")
if(KOUSA_INSTALL)
  set(when ALL)
endif()

# Cargo compiles Kousa with other flags for it, so in one folder each build would undo the other.
set(embree_folder "${PROJECT_BINARY_DIR}/cargo-embree")
add_custom_target(kousa_cargo_embree ${when}
  COMMAND "${CMAKE_COMMAND}" -E env "RUSTC=${KOUSA_RUSTC}" ${cargo_environment}
          "${KOUSA_CARGO}" rustc --lib --release --locked --target ${rust_target}
          --manifest-path "${PROJECT_SOURCE_DIR}/embree/Cargo.toml" --target-dir "${embree_folder}"
          -- ${toolchain_flags}
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${embree_folder}/${rust_target}/release/${embree_name}" "${staged}"
  BYPRODUCTS "${staged}/${embree_name}"
  COMMENT "Building kousa-embree with cargo" USES_TERMINAL VERBATIM)

kousa_add_embree("${staged}/${embree_name}" GLOBAL)
add_dependencies(kousa::embree kousa_cargo_embree)
