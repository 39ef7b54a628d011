-- What a test does in Neovim, in a user's terms.

-- In milliseconds. Only a server that hangs takes this long.
local PATIENCE = 120000

vim.lsp.config('pyright', { cmd = { 'pyright-langserver', '--stdio' }, filetypes = { 'python' }, root_markers = { 'pyproject.toml' } })
vim.lsp.enable({ 'resect', 'pyright' })

local told
vim.lsp.handlers['window/showMessage'] = function(_, params, context)
  if vim.lsp.get_client_by_id(context.client_id).name == 'resect' then told = params.message end
end

local function await(condition)
  if not vim.wait(PATIENCE, condition) then error(debug.traceback('waited in vain; last told: ' .. tostring(told))) end
end

local function keys(typed)
  vim.api.nvim_feedkeys(vim.keycode(typed), 'mx', false)
end

local function open(path)
  vim.cmd.edit(path)
  await(function() return #vim.lsp.get_clients({ bufnr = 0 }) == 2 end)
end

local function lines(path)
  return vim.fn.getbufline(path == '%' and '%' or vim.fn.bufadd(path), 1, '$')
end

local function text(path)
  return table.concat(lines(path), '\n')
end

local function expect(path, expected)
  assert(vim.deep_equal(lines(path), expected), vim.inspect(lines(path)))
end

local function await_edit(ask)
  local tick = vim.b.changedtick
  told = nil
  ask()
  await(function() return vim.b.changedtick ~= tick or told and not told:find(' SAFE') end)
  assert(vim.b.changedtick ~= tick, told)
end

local function refusal(ask)
  local tick = vim.b.changedtick
  told = nil
  ask()
  await(function() return told end)
  assert(vim.b.changedtick == tick)
  return told
end

local function rename(name)
  await_edit(function() vim.lsp.buf.rename(name, { name = 'resect' }) end)
end

local function pick(kind)
  vim.ui.select = function(actions, _, choose) choose(actions[1]) end
  await_edit(function() vim.lsp.buf.code_action({ context = { only = { kind } } }) end)
  keys('<Esc>')
end

-- The entry of the next menu.
local function choose(title)
  vim.ui.select = function(entries, _, chosen)
    chosen((assert(vim.iter(entries):find(function(it) return vim.startswith(it.action.title, title) end), title)))
  end
end

-- What is typed at the next prompts.
local function answer(...)
  local answers = { ... }
  vim.ui.input = function(_, typed) typed(table.remove(answers, 1)) end
end

local function preview(ask)
  told = nil
  ask()
  await(function() return vim.bo.filetype == 'diff' or told end)
  assert(vim.bo.filetype == 'diff', told)
  return text('%')
end

local function accept(path, part)
  assert(not text(path):find(part, 1, true))
  keys('a')
  await(function() return text(path):find(part, 1, true) end)
end
