local helpers = require "helpers"
local same = helpers.same
local tests = {}

-- Each lua block of the manual carries on from the last, and prints what its `-->` comments say.
function tests.the_manual_is_true()
  local file <close> = assert(io.open(arg[1] .. "/docs/lua.md"))
  local manual = file:read("a")
  helpers.run(("ln -sfn '%s/examples' examples"):format(arg[1]))
  local blocks, expected, printed = {}, {}, {}
  for block in manual:gmatch("```lua\n(.-)```") do
    blocks[#blocks + 1] = block
    for line in block:gmatch("%-%-> ([^\n]*)") do expected[#expected + 1] = line end
  end
  local function capture(...)
    local parts = table.pack(...)
    for i = 1, parts.n do parts[i] = tostring(parts[i]) end
    printed[#printed + 1] = table.concat(parts, "  ")
  end
  helpers.run("mkdir -p log")
  for command in manual:gmatch("\n(sayso build [^\n]*)") do helpers.run(command) end
  assert(load(table.concat(blocks), "=manual", "t", setmetatable({ print = capture }, { __index = _G })))()
  assert(#expected > 0)
  assert(helpers.run("sayso replay game.saylog log/*.saydb"):find(" exactly, "))
  same(table.concat(printed, "\n"), table.concat(expected, "\n"))
end

return tests
