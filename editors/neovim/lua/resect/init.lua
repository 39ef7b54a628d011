-- What the plug-in adds to the server's configuration.

local M = {}

-- By the id of each client.
local verifies_next = {}

M.lsp = {
  capabilities = { experimental = { resect = { prompts = true, previews = true, status = true } } },
  commands = {
    ['resect.prompt'] = function(command, context)
      require('resect.prompts').ask(vim.lsp.get_client_by_id(context.client_id), command.arguments[1])
    end,
  },
  handlers = {
    ['resect/showPreview'] = function(_, preview, context)
      require('resect.preview').show(vim.lsp.get_client_by_id(context.client_id), preview)
    end,
    ['resect/status'] = function(_, status, context)
      verifies_next[context.client_id] = status.verifiesNext
      vim.cmd.redrawstatus()
    end,
    ['window/showMessage'] = function(failure, message, context)
      require('resect.places').remember(vim.lsp.get_client_by_id(context.client_id), message)
      return vim.lsp.handlers['window/showMessage'](failure, message, context)
    end,
  },
}

--- For the 'statusline'.
function M.status()
  local client = vim.lsp.get_clients({ name = 'resect', bufnr = 0 })[1]
  return client and verifies_next[client.id] and 'resect: will verify' or ''
end

return M
