-- Asks the questions that come with a code action, one after the other, and then runs it.

local M = {}

local function ask_one(question, answered)
  if question.kind == 'choices' then
    local prompt = ('%s (of %s): '):format(question.prompt, table.concat(question.choices, ', '))
    vim.ui.input({ prompt = prompt, default = table.concat(question.picked, ', ') }, function(text)
      answered(text and vim.split(text, '[,%s]+', { trimempty = true }))
    end)
  else
    local prompt = question.prompt .. (vim.endswith(question.prompt, '?') and ' ' or ': ')
    vim.ui.input({ prompt = prompt, default = question.value, completion = question.kind == 'file' and 'file' or nil }, function(text)
      answered(text and vim.trim(text))
    end)
  end
end

--- A text that would be refused is asked for again, with the reason.
function M.ask(client, form)
  local answers = {}
  local function order() return vim.tbl_extend('force', form.order, { answers = answers }) end
  local function from(index, again)
    local question = form.questions[index]
    if not question then return require('resect.server').execute(client, 'resect.run', { order() }) end
    ask_one(again or question, function(answer)
      -- An empty list of parameters is an answer.
      if not answer or #answer == 0 and question.field ~= 'parameters' then return end
      answers[question.field] = answer
      if question.kind ~= 'text' then return from(index + 1) end
      client:request('resect/check', order(), function(_, fault)
        if type(fault) ~= 'string' then return from(index + 1) end
        from(index, vim.tbl_extend('force', question, { prompt = fault .. '. ' .. question.prompt, value = answer }))
      end)
    end)
  end
  from(1)
end

return M
