-- What a test does in Neovim, in a user's terms.

-- In milliseconds. Only a server that hangs takes this long.
local PATIENCE = 60000

local told
vim.lsp.handlers['window/showMessage'] = function(_, params) told = params.message end

local function keys(typed)
  vim.api.nvim_feedkeys(vim.keycode(typed), 'nx', false)
end

local function open(path)
  vim.cmd.edit(path)
  assert(vim.wait(PATIENCE, function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end), 'no server')
end

local function lines(path)
  return vim.api.nvim_buf_get_lines(vim.fn.bufadd(path), 0, -1, true)
end

local function expect(path, expected)
  assert(vim.deep_equal(lines(path), expected), vim.inspect(lines(path)))
end

local function await_edit(ask)
  local tick = vim.b.changedtick
  ask()
  vim.wait(PATIENCE, function() return told or vim.b.changedtick ~= tick end)
  assert(vim.b.changedtick ~= tick, told or 'no edit')
end

local function rename(name)
  await_edit(function() vim.lsp.buf.rename(name) end)
end

local function pick(kind)
  vim.ui.select = function(actions, _, choose) choose(actions[1]) end
  await_edit(function() vim.lsp.buf.code_action({ context = { only = { kind } } }) end)
  keys('<Esc>')
end
