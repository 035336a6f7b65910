# cmake -DINPUT=FILE -DOUTPUT=FILE -P embed_bytes.cmake writes a file as a C++ string literal.
file(READ ${INPUT} digits HEX)
string(REGEX REPLACE ".." "\\\\x\\0" escapes "${digits}")
file(WRITE ${OUTPUT} "\"${escapes}\"\n")
