# Run by the build for each library: its files may include only its own headers, and those of the
# folders that it uses.
cmake_minimum_required(VERSION 3.22)
include(${LISTS})
foreach(file ${files})
  file(STRINGS ${file} lines REGEX "^#include \"")
  foreach(line ${lines})
    string(REGEX REPLACE "^#include \"([^\"]+)\".*" "\\1" header "${line}")
    if(EXISTS ${ROOT}/${header} AND NOT ${ROOT}/${header} IN_LIST allowed)
      file(RELATIVE_PATH name ${ROOT} ${file})
      message(FATAL_ERROR "${name} includes ${header}, which is in no folder that ${FOLDER} uses. "
                          "See the table of folders in docs/developing.md.")
    endif()
  endforeach()
endforeach()
file(TOUCH ${LISTS}.checked)
