-- Uses `sayso lsp` through Neovim, set up by the lines in docs/editors.md. `sayso` is on the PATH.
--
--   nvim --clean --headless -l editors/neovim/test.lua

local PATIENCE = 120000

local manual = table.concat(vim.fn.readfile("docs/editors.md"), "\n")
assert(load(assert(manual:match("```lua\n(.-)```"))))()
vim.cmd("filetype on")
vim.o.swapfile = false

local project = vim.fn.tempname() .. "/the café"
assert(vim.system({ "sayso", "new", project }):wait().code == 0)

local function same(found, wanted)
    assert(vim.deep_equal(found, wanted), ("wanted %s, found %s"):format(vim.inspect(wanted), vim.inspect(found)))
end

local function wait_for(what, condition)
    assert(vim.wait(PATIENCE, condition, 20), "gave up waiting for " .. what)
end

local function open(name)
    vim.cmd.edit(vim.fn.fnameescape(project .. "/" .. name))
    wait_for("the server", function()
        return #vim.lsp.get_clients({ bufnr = 0 }) == 1
    end)
end

local function line(number)
    return vim.fn.getline(number)
end

-- Puts the cursor on the first `word` in a line.
local function go_to(number, word)
    vim.api.nvim_win_set_cursor(0, { number, assert(line(number):find(word, 1, true)) - 1 })
end

local function ask(method, more)
    local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
    local _, answer = next(assert(vim.lsp.buf_request_sync(0, method, params, PATIENCE)))
    return assert(answer.result, vim.inspect(answer))
end

local function each(list, field)
    return vim.tbl_map(function(it)
        return it[field]
    end, list)
end

local function wait_for_codes(codes)
    wait_for("the codes " .. vim.inspect(codes), function()
        return vim.deep_equal(each(vim.diagnostic.get(0), "code"), codes)
    end)
end

open("main.say")
vim.fn.setline(20, [[    line ada_rain_01 "🌧 Lovely día." then any SmalTalk]])
wait_for_codes({ "unanswered-followup" })
local doubt = vim.diagnostic.get(0)[1]
same(line(20):sub(doubt.col + 1, doubt.end_col), "then any SmalTalk")
go_to(20, "SmalTalk")
vim.lsp.buf.code_action({ apply = true })
wait_for_codes({})
same(line(20), [[    line ada_rain_01 "🌧 Lovely día." then any SmallTalk]])

go_to(20, "SmallTalk")
same(each(ask("textDocument/completion").items, "label"), { "Greet", "SmallTalk" })
vim.lsp.buf.definition()
wait_for("the jump to the answer", function()
    return line(".") == "rule ForWhat {"
end)

go_to(17, "HelloInTheRain")
assert(ask("textDocument/hover").contents.value:find("scores **3**", 1, true))
same(#ask("textDocument/references", { context = { includeDeclaration = true } }), 2)
same(each(ask("textDocument/documentSymbol"), "name")[3], "Hello")
same(each(ask("workspace/symbol", { query = "raining" }), "name"), { "Raining" })
wait_for("colours", function()
    return each(vim.lsp.semantic_tokens.get_at_pos(0, 16, 0) or {}, "type")[1] == "keyword"
end)

local printed
vim.notify = function(text)
    printed = text
end
vim.cmd.SaysoPlay()
wait_for("the transcript", function()
    return printed
end)
assert(printed:find("🌧 Lovely día.", 1, true), printed)

go_to(6, "weather")
vim.lsp.buf.rename("sky")
wait_for("the rename", function()
    return line(6) == "criterion Raining sky=rain"
end)
open("main.play")
same(line(12), "set world sky=rain")
vim.fn.setline(12, "set world sky=fog")
wait_for_codes({ "expect" })

vim.fn.mkdir(project .. "/scripts/talker", "p")
vim.fn.writefile({ "criterion Wet sky rain", "rule A { criteria Wte }" }, project .. "/scripts/talker/a.txt")
open("scripts/talker/a.txt")
wait_for("a mistake in a .txt script", function()
    return vim.list_contains(each(vim.diagnostic.get(0), "code"), "unknown-criterion")
end)
