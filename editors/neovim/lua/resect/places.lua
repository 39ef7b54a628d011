-- The places that the last message named, for the quickfix list. It is filled only on request, as it may be in use.

local M = {}

local last

function M.remember(client, message)
  local places = vim.tbl_filter(function(place) return type(place.uri) == 'string' end, message.places or {})
  if client and #places > 0 then last = { title = message.message, places = places, encoding = client.offset_encoding } end
end

function M.list()
  if not last then return vim.notify('resect: no message has named a place') end
  vim.fn.setqflist({}, ' ', { title = last.title, items = vim.lsp.util.locations_to_items(last.places, last.encoding) })
  vim.cmd('botright copen')
end

return M
