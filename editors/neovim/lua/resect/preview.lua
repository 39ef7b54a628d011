-- The diff of a refactoring in a split, with keys to accept it, to reject it, and to toggle its uncertain sites.

local server = require('resect.server')

local M = {}

local NAME = 'resect://preview'
local marks = vim.api.nvim_create_namespace('resect')

-- The preview on show: its buffer, client and id, its sites, those of each line, and whether the server is working on a toggle.
local open

local function close()
  local closed = open
  open = nil
  if closed and vim.api.nvim_buf_is_valid(closed.buffer) then vim.api.nvim_buf_delete(closed.buffer, { force = true }) end
end

local function finish(command)
  if not open or open.is_busy then return end
  local client, id = open.client, open.id
  close()
  server.execute(client, command, { id })
end

--- Has the server work the preview out again.
local function revise(command, ...)
  local asked = open
  open.is_busy = true
  server.execute(open.client, command, { open.id, ... }, function()
    -- No new preview has come, so the server has refused this choice and said why.
    vim.schedule(function() if open == asked then close() end end)
  end)
end

local function are_included(sites)
  return vim.iter(sites):all(function(site) return site.included end)
end

local function toggle()
  local toggled = open and not open.is_busy and open.rows[vim.fn.line('.')]
  if not toggled then return end
  local answers, included, includes = {}, {}, not are_included(toggled)
  for _, site in ipairs(toggled) do answers[site] = includes end
  for _, site in ipairs(open.sites) do
    if answers[site] or answers[site] == nil and site.included then table.insert(included, site.site) end
  end
  revise('resect.decide', included)
end

local function trace()
  if open and not open.is_busy and open.can_trace then revise('resect.trace') end
end

local function new_buffer()
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, NAME)
  vim.bo[buffer].bufhidden = 'wipe'
  vim.api.nvim_open_win(buffer, true, { split = 'below', win = -1, height = math.floor(vim.o.lines * 0.6) })
  vim.bo[buffer].filetype = 'diff'
  vim.cmd.stopinsert()
  local function map(key, action, description)
    vim.keymap.set('n', key, action, { buffer = buffer, nowait = true, desc = description })
  end
  map('a', function() finish('resect.apply') end, 'Accept the refactoring')
  map('q', function() finish('resect.discard') end, 'Reject the refactoring')
  map('t', toggle, 'Include or leave out this site or group')
  map('r', trace, 'Run the tests to decide the sites')
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buffer,
    callback = function()
      if open then server.execute(open.client, 'resect.discard', { open.id }) end
      open = nil
    end,
  })
  return buffer
end

function M.show(client, preview)
  local keys = 'a: accept   q: reject' .. (preview.canTrace and '   r: run the tests to decide the sites' or '')
  local lines, rows = { preview.summary, keys }, {}
  vim.list_extend(lines, preview.notes)
  if #preview.sites > 0 then
    vim.list_extend(lines, { '', 'These may or may not mean the symbol. Only those with [x] are changed; t toggles one.' })
  end
  local function row(sites, margin, text)
    table.insert(lines, ('%s[%s] %s'):format(margin, are_included(sites) and 'x' or ' ', text))
    rows[#lines] = sites
  end
  for _, group in ipairs(preview.groups) do
    local own = vim.tbl_filter(function(site) return site.group == group.id end, preview.sites)
    if #own == 1 then
      row(own, '', ('%s: %s  (%s)'):format(own[1].label, own[1].text, own[1].reason))
    else
      row(own, '', ('%s: %s'):format(group.heading, group.reason))
      for _, site in ipairs(own) do row({ site }, '  ', ('%s: %s'):format(site.label, site.text)) end
    end
  end
  table.insert(lines, '')
  vim.list_extend(lines, vim.split(preview.diff, '\r?\n', { trimempty = true }))

  local is_new = not open
  local buffer = open and open.buffer or new_buffer()
  open = { buffer = buffer, client = client, id = preview.id, sites = preview.sites, rows = rows, can_trace = preview.canTrace }
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  vim.bo[buffer].modifiable = false
  vim.api.nvim_buf_clear_namespace(buffer, marks, 0, -1)
  vim.api.nvim_buf_set_extmark(buffer, marks, 0, 0, { line_hl_group = 'Title' })
  vim.api.nvim_buf_set_extmark(buffer, marks, 1, 0, { line_hl_group = 'Comment' })
  for line in pairs(rows) do
    vim.api.nvim_buf_set_extmark(buffer, marks, line - 1, 0, { line_hl_group = 'DiagnosticWarn' })
  end
  if is_new and next(rows) then vim.fn.cursor(vim.fn.min(vim.tbl_keys(rows)), 1) end
end

return M
