"""The Conan 2 recipe. It needs cargo, and gives the CMake target kousa::kousa."""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.cmake import CMake, cmake_layout
from conan.tools.files import copy, load, rm, rmdir

required_conan_version = ">=2.5"


class Kousa(ConanFile):
    name = "kousa"
    description = "Exact SIMD intersection kernels"
    license = "MIT OR Apache-2.0"
    package_type = "library"
    languages = "C"
    settings = "os", "arch", "compiler", "build_type"
    options = {"shared": [True, False]}
    default_options = {"shared": False}
    generators = "CMakeToolchain"
    test_package_folder = "tests/install/conan"

    def set_version(self) -> None:
        manifest = load(self, Path(self.recipe_folder, "Cargo.toml"))
        self.version = re.findall(r'^version = "(.*)"', manifest, re.MULTILINE)[0]

    def export_sources(self) -> None:
        # Cargo reads every member of the workspace, also those that it doesn't build.
        made = [".git", "target", "*/target", "build", "out", "tests/install"]
        copy(self, "*", self.recipe_folder, self.export_sources_folder, excludes=made)

    def layout(self) -> None:
        cmake_layout(self)

    def package_id(self) -> None:
        # The library is always optimised.
        del self.info.settings.build_type

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure(variables={"KOUSA_EMBREE": "OFF"})
        cmake.build()

    def package(self) -> None:
        CMake(self).install()
        package = Path(self.package_folder)
        copy(self, "LICENSE-*", package / "share/doc/kousa", package / "licenses")
        for folder in ["share", "lib/cmake"]:
            rmdir(self, package / folder)
        static = ["libkousa.a", "kousa.lib"]
        shared = ["*.so", "*.so.*", "*.dylib", "*.dll", "*.dll.*"]
        for pattern in static if self.options.shared else shared:
            rm(self, pattern, package, recursive=True)

    def package_info(self) -> None:
        imports_by_dll_name = self.options.shared and self.settings.os == "Windows"
        self.cpp_info.libs = ["kousa.dll" if imports_by_dll_name else "kousa"]
        if not self.options.shared:
            # What rustc said that its standard library needs.
            flags = load(self, Path(self.package_folder, "lib/pkgconfig/kousa.pc")).split("Libs.private:")[1]
            self.cpp_info.system_libs = [re.sub(r"^-l|\.lib$", "", flag) for flag in flags.split()]
