-- run.lua CHECKOUT SUITE...
-- Run it in a folder for scratch files, with the sayso program on the PATH.
package.path = arg[1] .. "/ffi/lua/tests/?.lua"
local sayso = require "sayso"

local count, failures = 0, 0
for _, suite in ipairs { table.unpack(arg, 2) } do
  for name, test in pairs((require(suite))) do
    local passed, message = xpcall(test, debug.traceback, sayso.new())
    if not passed then print("FAIL", suite, name, message) end
    count, failures = count + 1, failures + (passed and 0 or 1)
  end
end
print(("%d of %d tests passed"):format(count - failures, count))
os.exit(count > 0 and failures == 0, true)
