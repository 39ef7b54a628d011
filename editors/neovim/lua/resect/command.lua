-- `:[range]Resect [words]`

local server = require('resect.server')

local M = {}

-- The words that may come first, and after each those that may come second.
local WORDS = {
  add = { 'type hints' },
  ai = {},
  anyway = {},
  change = { 'signature to (', 'signature of' },
  convert = { 'to match' },
  extract = { 'as', 'function as', 'variable as' },
  import = {},
  inline = {},
  move = { 'to' },
  places = {},
  remove = { 'import' },
  rename = { 'to' },
  replace = { 'call' },
  split = {},
  verify = {},
}

--- Its ends as marks give them, or nil for the cursor. A command's range has only lines, so the columns of a
--- selection come from the marks that it has left.
local function selection(call)
  if call.range == 0 then return nil end
  local first, last = vim.api.nvim_buf_get_mark(0, '<'), vim.api.nvim_buf_get_mark(0, '>')
  local length = #vim.fn.getline(call.line2)
  if vim.fn.visualmode() == 'v' and first[1] == call.line1 and last[1] == call.line2 then
    return { start = first, ['end'] = { last[1], math.min(last[2], length) } }
  end
  return { start = { call.line1, 0 }, ['end'] = { call.line2, length } }
end

local function order(client, ends)
  local params = ends and vim.lsp.util.make_given_range_params(ends.start, ends['end'], 0, client.offset_encoding)
    or vim.lsp.util.make_range_params(0, client.offset_encoding)
  return { uri = params.textDocument.uri, range = params.range }
end

function M.run(call)
  local client = vim.lsp.get_clients({ name = 'resect', bufnr = 0 })[1]
  if not client then
    return vim.notify('resect: it is not attached to this buffer; see :checkhealth resect', vim.log.levels.WARN)
  end
  local ends, words = selection(call), vim.trim(call.args)
  if words == '' then
    vim.lsp.buf.code_action({ range = ends, context = { only = { 'refactor' } }, filter = function(_, id) return id == client.id end })
  elseif words == 'rename' then
    vim.lsp.buf.rename(nil, { name = 'resect' })
  elseif words == 'anyway' then
    server.execute(client, 'resect.anyway', {})
  elseif words == 'places' then
    require('resect.places').list()
  elseif words == 'verify' or words == 'verify off' then
    server.execute(client, 'resect.verifyNext', { words == 'verify' })
  elseif words == 'ai' then
    local question = { field = 'intent', prompt = 'What should be done?' }
    require('resect.prompts').ask(client, { order = order(client, ends), questions = { question } })
  else
    local command = vim.startswith(words, 'verify ') and 'resect.verify' or 'resect.run'
    server.execute(client, command, { order(client, ends), (words:gsub('^verify ', ''):gsub('^ai ', '')) })
  end
end

function M.complete(lead, line, cursor)
  local before = vim.split(line:sub(1, cursor - #lead), '%s+', { trimempty = true })
  if before[2] == 'verify' then table.remove(before, 2) end
  local previous = before[#before]
  if previous == 'in' or previous == 'to' and before[2] == 'move' then return vim.fn.getcompletion(lead, 'file') end
  local words = #before == 1 and vim.fn.sort(vim.tbl_keys(WORDS)) or #before == 2 and WORDS[previous] or {}
  return vim.tbl_filter(function(word) return vim.startswith(word, lead) end, words)
end

return M
