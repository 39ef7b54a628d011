-- For `vim.lsp.enable('resect')`. It also works alone, copied into an `lsp/` folder on the 'runtimepath'.

local config = {
  cmd = { 'resect', 'lsp' },
  filetypes = { 'python', 'typescript', 'typescriptreact', 'javascript', 'javascriptreact', 'vue', 'svelte', 'astro' },
  root_markers = { '.git', 'pyproject.toml', 'setup.py', 'package.json' },
}

local has_plugin, plugin = pcall(require, 'resect')
return has_plugin and vim.tbl_extend('error', config, plugin.lsp) or config
