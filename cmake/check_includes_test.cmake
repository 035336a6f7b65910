# The check of includes passes a file whose headers are allowed, and fails one whose headers are not.
function(check allowed result)
  set(lists ${SCRATCH}/check_includes_test.cmake)
  file(WRITE ${lists} "set(files ${ROOT}/core/hash.cc)\nset(allowed ${allowed})\n")
  execute_process(COMMAND ${CMAKE_COMMAND} -DROOT=${ROOT} -DFOLDER=core -DLISTS=${lists}
                          -P ${ROOT}/cmake/check_includes.cmake ERROR_VARIABLE error)
  set(${result} "${error}" PARENT_SCOPE)
endfunction()

check(${ROOT}/core/hash.h when_allowed)
check(${ROOT}/core/text.h when_not)
if(when_allowed OR NOT when_not MATCHES "core/hash.cc includes core/hash.h")
  message(FATAL_ERROR "allowed: '${when_allowed}', not allowed: '${when_not}'")
endif()
