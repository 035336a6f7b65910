# What the wheel holds besides the Python package. pyproject.toml builds it.

install(TARGETS ttsim_watchdog stand_in_compiler DESTINATION tilefuzz/ttnn/cardless)

# The program takes along each shared library that a manylinux system need not have. An RPATH, unlike
# a RUNPATH, also serves the libraries that those need.
set_target_properties(tilefuzz PROPERTIES INSTALL_RPATH $ORIGIN/libraries)
target_link_options(tilefuzz PRIVATE LINKER:--disable-new-dtags)
install(TARGETS tilefuzz DESTINATION tilefuzz/bin)
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES $<TARGET_FILE:tilefuzz> RESOLVED_DEPENDENCIES_VAR libraries
       PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|atomic|gcc_s|stdc\\+\\+)\\.so)")
  set(folder ${CMAKE_INSTALL_PREFIX}/tilefuzz/bin/libraries)
  file(MAKE_DIRECTORY ${folder})
  foreach(library ${libraries})
    # A wheel holds no links, so the file gets the name by which it is loaded.
    cmake_path(GET library FILENAME name)
    file(COPY_FILE ${library} ${folder}/${name})
  endforeach()
]])

# The licences of those libraries, and of the ones that are compiled in.
foreach(package libabsl-dev libcli11-dev libkainjow-mustache-dev libmimalloc-dev libpugixml-dev
                librapidcheck-dev libtbb-dev libxxhash-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION tilefuzz/bin/licences
          RENAME ${package} OPTIONAL)
endforeach()
