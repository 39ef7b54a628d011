-- Runs the server's commands.

local M = {}

--- `done` gets the report. The server itself tells the user of a refusal.
function M.execute(client, command, arguments, done)
  client:request('workspace/executeCommand', { command = command, arguments = arguments }, function(failure, report)
    if failure then vim.notify('resect: ' .. failure.message, vim.log.levels.ERROR) end
    if done then done(report) end
  end)
end

return M
