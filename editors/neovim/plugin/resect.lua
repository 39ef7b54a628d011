vim.api.nvim_create_user_command('Resect', function(call) require('resect.command').run(call) end, {
  desc = 'Refactor: with no arguments a menu, else a sentence',
  nargs = '*',
  range = true,
  complete = function(...) return require('resect.command').complete(...) end,
})
