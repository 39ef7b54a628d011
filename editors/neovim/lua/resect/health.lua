-- `:checkhealth resect`

local M = {}

local function check_project(program, client)
  vim.health.start('resect in ' .. client.root_dir)
  for _, other in ipairs(vim.lsp.get_clients({ method = 'textDocument/rename' })) do
    if other ~= client and other.root_dir == client.root_dir and client:supports_method('textDocument/rename') then
      vim.health.info(('%s renames too, so `grn` asks twice; `:Resect rename` asks once'):format(other.name))
    end
  end
  local doctor = vim.system({ program, 'doctor', '--path', client.root_dir }, { text = true }):wait()
  for line in vim.gsplit(doctor.stdout .. doctor.stderr, '\n', { trimempty = true }) do
    local report = vim.startswith(line, 'found') and vim.health.ok or vim.health.warn
    report('for verification: ' .. line:gsub('%s+', ' '))
  end
end

function M.check()
  vim.health.start('resect')
  if vim.fn.has('nvim-0.12') == 0 then return vim.health.error('it needs Neovim 0.12') end
  local program = vim.lsp.config.resect.cmd[1]
  if vim.fn.executable(program) == 0 then
    return vim.health.error(program .. ' is not found', 'Install it, or set `cmd` with vim.lsp.config()')
  end
  vim.health.ok(vim.trim(vim.system({ program, '--version' }, { text = true }):wait().stdout))
  if not vim.lsp.is_enabled('resect') then
    return vim.health.error('the server is not enabled', "Add vim.lsp.enable('resect') to init.lua")
  end
  local clients = vim.lsp.get_clients({ name = 'resect' })
  if #clients == 0 then vim.health.info('it is not running; open a Python or TypeScript file first') end
  for _, client in ipairs(clients) do
    if client.root_dir then check_project(program, client) end
  end
end

return M
