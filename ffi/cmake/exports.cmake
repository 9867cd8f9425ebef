# Sets `out` to the name of each function that a header declares.
function(sayso_exports out path)
  file(READ "${path}" header)
  string(REGEX REPLACE "\nstatic inline [^\n]*" "" header "${header}")
  string(REGEX MATCHALL "\n[a-z][a-z0-9_ ]*[ *]sayso_[a-z0-9_]+\\(" exports "${header}")
  list(TRANSFORM exports REPLACE ".*(sayso_[a-z0-9_]+)\\($" "\\1")
  set(${out} ${exports} PARENT_SCOPE)
endfunction()
