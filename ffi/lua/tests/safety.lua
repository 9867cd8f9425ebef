-- Every method, with wrong arguments, with finalizers that meddle, and with Lua out of memory.
-- Most of what these look for, only the sanitizers can see.
local sayso, helpers = require "sayso", require "helpers"
local same, speakers = helpers.same, helpers.speakers
local engine = require "engine"
local tests = {}

local SCRIPT = [[
test Sure
memory trust default 0
rule Hi { concept Hi  criteria Sure  line hi "Hello, {name}." fill at={from} sound="a name too long to be interned.wav"
  introduce self as "the cook" }
quest Rats "Rats" { point Job { succeeds on Talked  journal job "A job." }  point Hunt { succeeds on Killed } }
director { wanderers Drowned density 25 }
]]
helpers.write("safe.say", SCRIPT)
helpers.run("sayso build safe.say -o safe.saydb --strings pseudo")

local LEVEL = {
  start = 0, exit = 1, links = { { from = 0, to = 1, length = 20 } }, areas = { { id = 1, height = 1 } },
  caches = { { spot = 1, area = 1, kind = "Items" } },
}
local SMALL = { names = 200, speakers = 4, marks = 16, used_lines = 16, pending = 8, cues = 64 }
local function nothing() end

local function busy_world()
  local rules = sayso.new { story = true, on_notice = nothing, capacities = SMALL }
  local world = { rules = rules, mount = rules:mount("safe.saydb") }
  world.ilse, world.bram = speakers(rules, "ilse", "bram")
  rules:mount_pack("safe.en-XA.saylang")
  rules:set_subtitles("en-XA")
  rules:set_voice("en-XA")
  rules:test("Sure", function(facts) return facts.name ~= "" end)
  rules:event(nil, "Talked")
  rules:start_director(LEVEL, { 1 })
  rules:start_recording(nothing, nothing)
  rules:raise(world.ilse, "Hi", { name = "Bram", from = world.bram })
  rules:advance(0.1)
  world.talk = rules:begin_conversation("Chat", { world.ilse, world.bram })
  world.ticket, world.save = rules:current_line(world.ilse).ticket, rules:save()
  return world
end

-- Good arguments for each method.
local function calls_in(world)
  local ilse, bram, facts = world.ilse, world.bram, { name = "Odo", from = world.bram }
  return {
    add = { { criteria = { concept = "Hi", name = nothing } } }, remove = { "R" }, test = { "Sure", nothing },
    query = { { concept = "Hi" } }, matches = { { concept = "Hi" } },
    mount = { "b.say", 'rule B { concept B concept B line "B." }' }, reload = { world.mount, "safe.saydb" },
    unmount = { world.mount }, add_speaker = { 3, "odo" }, find_speaker = { 1 }, remove_speaker = { ilse },
    set_fact = { ilse, "k", "v" }, remember = { ilse, "k", bram, 1 }, recall = { ilse, "trust" },
    remember_for = { ilse, "trust", bram, 1, 1 }, recall_for = { ilse, "trust", bram },
    raise = { ilse, "Hi", facts }, explain = { ilse, "Hi", facts, "Hi" }, advance = { 5 }, cues = { bram },
    current_line = { ilse, bram }, end_line = { world.ticket }, cut_line = { world.ticket },
    time_line = { world.ticket, 1, 0.5 }, save = {}, load = { world.save }, close = {}, __close = {},
    set_position = { ilse, 1, 2, 3 }, set_place = { ilse, "inn" }, listeners = { ilse }, known_as = { ilse, bram },
    begin_conversation = { "Aside", { ilse, bram } }, end_conversation = { world.talk }, conversation = { ilse },
    open_scene = { "Inn" }, close_scene = { "Inn" }, stimulate = { { ilse, bram }, "Hi", facts },
    report_safe_moment = { ilse }, abandon_talk = { ilse }, start_recording = { nothing, nothing }, stop_recording = {},
    mount_pack = { "safe.en-XA.saylang" }, unmount_packs = { "safe", "en-XA" }, set_subtitles = { "fr" },
    set_voice = { "fr" }, event = { ilse, "Killed", facts }, quests = {}, quest = { "Rats" },
    explain_quest = { "Rats" }, journal = { ilse }, start_director = { LEVEL, { 1, 2 }, 1 }, stop_director = {},
    report_player = { 1, "hurt", 5 }, report_gone = { { role = "wanderer", kind = "Drowned", area = 1 }, 1 },
    set_in_sight = { { 0, 1 } }, spawns = {}, director = {},
  }
end

local function call(rules, name, arguments)
  local result = rules[name](rules, table.unpack(arguments, 1, 6))
  if name == "cues" then result() end
end

local function each_method(body)
  for name, method in pairs(getmetatable(sayso.new())) do
    if type(method) == "function" then body(name) end
  end
end

-- It was not left in the middle of a call.
local function check_usable(rules)
  local is_usable, problem = pcall(rules.find_speaker, rules, 1)
  assert(is_usable or problem:find("are closed$"), problem)
end

function tests.any_value_in_any_argument()
  local sparse = {}
  for bit = 62, 0, -1 do sparse[1 << bit] = 1 end
  local function raise() error("meddled") end
  local values = table.pack(nil, false, 0, -1, 1.5, 0 / 0, math.huge, math.maxinteger, math.mininteger, "", "a\0b",
    "\xff", ("x"):rep(300), {}, { {} }, sparse, nothing, io.stdout, coroutine.create(nothing),
    setmetatable({}, { __index = raise, __len = raise, __tostring = raise }))
  each_method(function(name)
    local world = busy_world()
    local good = assert(calls_in(world)[name], name)
    for position = 1, #good do
      for i = 1, values.n do
        local arguments = table.move(good, 1, #good, 1, {})
        arguments[position] = values[i]
        pcall(call, world.rules, name, arguments)
      end
    end
    check_usable(world.rules)
    world.rules:close()
    pcall(call, world.rules, name, good)
  end)
end

function tests.lua_runs_out_of_memory_at_each_allocation()
  local refusals = 0
  each_method(function(name)
    local world = busy_world()
    local arguments = calls_in(world)[name]
    for allowed = 0, math.huge do
      local was_refused = engine.with_allocations(allowed, call, world.rules, name, arguments)
      check_usable(world.rules)
      if not was_refused then break end
      refusals = refusals + 1
    end
    world.rules:close()
  end)
  assert(refusals > 200, refusals)
end

function tests.a_finalizer_frees_things_at_each_allocation()
  local meddlings = 0
  local function meddle(world)
    meddlings = meddlings + 1
    pcall(world.rules.runtime.close, world.rules.runtime)
    if world.rules.base then world.rules.base:close() end
  end
  each_method(function(name)
    for countdown = 1, 1000 do
      local world, left = busy_world(), countdown
      local arguments = calls_in(world)[name]
      engine.with_finalizer(function()
        left = left - 1
        if left == 0 then meddle(world) end
      end, call, world.rules, name, arguments)
      check_usable(world.rules)
      world.rules:close()
      if left > 0 then break end
    end
  end)
  assert(meddlings > 200, meddlings)
end

function tests.rules_that_a_finalizer_brings_back_are_closed()
  local revived
  setmetatable({ busy_world().rules }, { __gc = function(holder) revived = holder[1] end })
  collectgarbage()
  same(pcall(revived.quests, revived), false)
  revived:close()
end

return tests
