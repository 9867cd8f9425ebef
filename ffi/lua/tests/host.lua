-- What depends on the program around the module: its warnings, its locale and its collector.
local sayso, helpers = require "sayso", require "helpers"
local same, fails, speakers = helpers.same, helpers.fails, helpers.speakers
local tests = {}

function tests.notices_are_seen_with_warnings_off()
  helpers.write("notices.lua", [[
    local sayso = require "sayso"
    local function play(options)
      local rules = sayso.new(options)
      rules:mount("a.say", 'rule A { concept A  line a "A." then self A }')
      local ilse = rules:add_speaker(1, "ilse")
      for _ = 1, 3 do
        rules:raise(ilse, "A")
        rules:cut_line(rules:current_line(ilse).ticket)
      end
    end
    play()
    play { on_notice = function() end }
    warn = function() io.stderr:write("warned\n") end
    play()
  ]])
  local printed = helpers.run(("'%s' notices.lua"):format(arg[-1]))
  same(printed:gsub("sayso: [^\n]*cut off[^\n]*", "shown"), "shown\nshown\nwarned\nwarned\nwarned\n")
end

function tests.a_handler_that_raises_an_error_leaves_added_rules_in_order()
  local rules <close> = sayso.new { on_notice = error }
  rules:mount("a.say", 'rule Twin { concept A  line a "A." }')
  rules:add { name = "Twin", criteria = { concept = "B" } }
  fails("Twin", rules.query, rules, {})
  same(#rules:matches { concept = "B" }, 1)
  rules:remove("Twin")
  same(#rules:matches { concept = "B" }, 0)
end

function tests.no_answer_depends_on_the_locale()
  local function play()
    local rules <close> = sayso.new { seed = 3, capacities = { names = 30 } }
    local trace = {}
    local function asked(key) return function() return table.insert(trace, key) == nil end end
    for _, name in ipairs { "a", "B", "c", "D", "_e", "é", "F1", "f 2" } do
      local criteria = { x = sayso.below(0.5), a = asked "a", B = asked "B", y = sayso.present }
      rules:add { name = name, criteria = criteria, response = name }
    end
    for i = 1, 40 do table.insert(trace, (rules:query { x = "0.25", a = 1, B = 1, y = i .. ",5" })) end
    for _, match in ipairs(rules:matches { x = 0.25, a = 1, B = 1, y = 1 }) do table.insert(trace, match.name) end
    return table.concat(trace, "|")
  end
  local plain = play()
  same(plain:match("|B|D|F1|.*"), "|B|D|F1|_e|a|c|f 2|é")
  assert(os.setlocale("de_DE"))
  local _ <close> = setmetatable({}, { __close = function() os.setlocale("C") end })
  assert("a" < "B" and tonumber("1,5"))
  same(play(), plain)
end

function tests.no_unknown_word_in_a_bare_query_uses_up_names()
  local rules <close> = sayso.new { capacities = { names = 20 } }
  rules:add { criteria = { x = sayso.present }, response = "word" }
  rules:add { criteria = { x = sayso.between(-1e9, 1e9) }, response = "number", score = 2 }
  rules:add { criteria = { x = "0xff" }, response = "named", score = 3 }
  same(rules:query { x = "0xFF" }, "named")
  for i = 1, 40 do
    for form in ("0x%d|-0X%dp2| 0x%d|%d 1|%de|%de+|%d.1.2|+-%d|.e%d"):gmatch("[^|]+") do
      same(rules:query { x = form:format(i) }, "word")
    end
    for form in ("%d|+%d|-%d.|.%d|%d.5e2|%dE-2|00%d"):gmatch("[^|]+") do
      same(rules:query { x = form:format(i) }, "number")
    end
  end
  speakers(rules, "ilse")
end

function tests.a_padded_numeral_is_a_word_whose_number_only_a_txt_script_reads()
  local rules <close> = sayso.new()
  rules:mount("a.txt", [[
    response Any { speak "any" }
    rule Dozen { concept Count required
      x "12" required
      response Any }
  ]])
  rules:add { criteria = { concept = "Add", x = 12 }, response = "number" }
  for _, padded in ipairs { " 12", "12 ", "\t1.2e1\n" } do
    same(rules:query { concept = "Count", x = padded }, "Dozen")
    same(rules:query { concept = "Add", x = padded }, nil)
  end
  same(rules:query { concept = "Count", x = " 13" }, nil)
end

-- The most runtimes that were alive at once, of 60 that `make` gave and that were then dropped.
local function most_alive(make)
  local alive, most = setmetatable({}, { __mode = "v" }), 0
  for i = 1, 60 do
    alive[i] = make()
    local count = 0
    for _ in pairs(alive) do count = count + 1 end
    most = math.max(most, count)
  end
  return most
end

function tests.dropped_runtimes_are_collected_though_lua_allocates_little()
  -- With a heap of this size, Lua alone would not collect for thousands of runtimes.
  local heap = ("x"):rep(8 << 20)
  local function make()
    local rules = sayso.new { capacities = { names = 1 << 16 } }
    collectgarbage("step")
    collectgarbage("step")
    return rules
  end
  collectgarbage("generational")
  assert(most_alive(make) < 30)
  collectgarbage("incremental")
  local function plain() return sayso.new { capacities = { names = 1 << 16 } } end
  assert(most_alive(plain) < 30)
  collectgarbage("stop")
  local most = most_alive(plain)
  collectgarbage("restart")
  same(most, 60)
  return heap
end

return tests
