-- What the plug-in adds to the server's configuration.

return {
  lsp = {
    capabilities = { experimental = { resect = { prompts = true, previews = true } } },
    commands = {
      ['resect.prompt'] = function(command, context)
        require('resect.prompts').ask(vim.lsp.get_client_by_id(context.client_id), command.arguments[1])
      end,
    },
    handlers = {
      ['resect/showPreview'] = function(_, preview, context)
        require('resect.preview').show(vim.lsp.get_client_by_id(context.client_id), preview)
      end,
    },
  },
}
