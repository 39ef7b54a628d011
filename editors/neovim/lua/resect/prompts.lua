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

function M.ask(client, form)
  local answers = {}
  local function from(index)
    local question = form.questions[index]
    if not question then
      return require('resect.server').execute(client, 'resect.run', { vim.tbl_extend('force', form.order, { answers = answers }) })
    end
    ask_one(question, function(answer)
      -- An empty list of parameters is an answer.
      if answer and (#answer > 0 or question.field == 'parameters') then
        answers[question.field] = answer
        from(index + 1)
      end
    end)
  end
  from(1)
end

return M
