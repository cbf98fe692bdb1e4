cmake_minimum_required(VERSION 3.16)
project(host LANGUAGES CXX)

find_package(kousa REQUIRED)
add_executable(first_hit ../host/first_hit.cpp)
target_compile_features(first_hit PRIVATE cxx_std_17)
target_link_libraries(first_hit PRIVATE kousa::kousa)
