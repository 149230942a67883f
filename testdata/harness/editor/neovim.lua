-- Uses the server through Neovim's own commands, in a folder with the project of main.rs. An error fails the test.

local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 5), "timed out waiting for " .. what)
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

local function wait_for_text(part)
  wait_for(part, function() return text():find(part, 1, true) end)
end

local function move_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, pattern)
end

local function wait_for_popup(part)
  wait_for("a popup with " .. part, function()
    local window = vim.b.lsp_floating_preview
    if not (window and vim.api.nvim_win_is_valid(window)) then return false end
    local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true)
    return table.concat(lines, "\n"):find(part, 1, true)
  end)
  vim.api.nvim_win_close(vim.b.lsp_floating_preview, true)
end

vim.cmd.edit("main.hako")
wait_for("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
local client = vim.lsp.get_clients({ bufnr = 0 })[1]

-- An error appears as it is typed, at the right byte after wide characters, and goes when it is mended.
vim.api.nvim_buf_set_lines(0, 4, 4, true, { 'print("😀日本" + nope)' })
wait_for("an error", function() return #vim.diagnostic.get(0) == 1 end)
local unknown = vim.diagnostic.get(0)[1]
assert(unknown.lnum == 4 and unknown.col == #'print("😀日本" + ', vim.inspect(unknown))
vim.api.nvim_buf_set_text(0, 4, unknown.col, 4, unknown.end_col, { "square" })
wait_for("no error", function() return #vim.diagnostic.get(0) == 0 end)

wait_for("colours", function()
  local tokens = vim.lsp.semantic_tokens.get_at_pos(0, 1, 0)
  return tokens and tokens[1] and tokens[1].type == "keyword"
end)

vim.api.nvim_buf_set_lines(0, 5, 5, true, { "local i=0", "loop(i<3){i=i+1}" })
vim.lsp.buf.format({ timeout_ms = 60000 })
wait_for_text("\n  loop(i < 3) {")
move_to("loop")
vim.lsp.buf.hover()
wait_for_popup("Carriers")
local everything = { start = { line = 0, character = 0 }, ["end"] = { line = 99, character = 0 } }
local document = vim.lsp.util.make_text_document_params()
local hints = client:request_sync("textDocument/inlayHint", { textDocument = document, range = everything }, 60000)
assert(vim.lsp.inlay_hint.is_enabled({ bufnr = 0 }) and #hints.result == 1, vim.inspect(hints))

-- In a line that is half typed.
vim.api.nvim_buf_set_lines(0, 3, 3, true, { "  square.scale(2, square. " })
move_to([[2, square\.\zs ]])
vim.lsp.buf.signature_help()
wait_for_popup("Square.scale(by, origin)")
local here = vim.lsp.util.make_position_params(0, client.offset_encoding)
local offered = client:request_sync("textDocument/completion", here, 60000).result.items
assert(offered[1].label == "side", vim.inspect(offered))
vim.api.nvim_buf_set_lines(0, 3, 4, true, {})

move_to("area")
vim.lsp.buf.rename("surface")
wait_for_text("square.surface()")
vim.lsp.buf.references()
wait_for("two references", function() return #vim.fn.getqflist() == 2 end)
vim.cmd.cclose()
move_to("surface")
vim.lsp.buf.definition()
wait_for("the other file", function() return vim.fn.expand("%:t") == "shapes.hako" end)
assert(vim.api.nvim_get_current_line():find("  surface() {", 1, true) == 1)

vim.cmd.edit("draft.ron")
vim.api.nvim_buf_set_lines(0, 0, -1, true, { "[Rule(", "  nmae: 1", ")]" })
wait_for("an error in the rule file", function() return #vim.diagnostic.get(0, { lnum = 1 }) == 1 end)

client:stop()
wait_for("the server's end", function() return client:is_stopped() end)
