-- Scans records whose fields are hundreds of characters long, and works on arrays of hundreds of elements.
local SIZE = 40

local state = 41
local function below(n)
  state = state * 1973 % 1048573
  return state % n
end

local byte, find, gsub, match, sub = string.byte, string.find, string.gsub, string.match, string.sub

local function run(alphabet)
  local out = {}
  for i = 1, 50 + below(400) do
    local k = below(#alphabet) + 1
    out[i] = sub(alphabet, k, k)
  end
  return table.concat(out)
end

local function make()
  local words = "abcdefgh ijklmnop "
  return table.concat({
    run("   \t"), run("0123456789"), "[", run(words), '["', run(words), '\\"]', run(words), '"]', run(words),
    "<end>]", run(words), (run("  \n")),
  })
end

local function skipRun(s)
  return find(s, "[^ \t]") - 1
end

local function skipBack(s)
  local i = #s
  while i > 0 and (byte(s, i) == 32 or byte(s, i) == 10) do i = i - 1 end
  return i
end

local function copyRun(s, i)
  return #match(s, "%d*", i + 1)
end

local function findBack(s)
  for i = #s, 1, -1 do
    if byte(s, i) == 34 then return i - 1 end
  end
  return -1
end

local function brackets(s)
  local depth = 0
  for i = 1, #s do
    local c = byte(s, i)
    if c == 91 then depth = depth + 1 end
    if c == 93 then
      depth = depth - 1
      if depth == 0 then return i - 1 end
    end
  end
  return -1
end

local function escapeFlag(s)
  local quoted, escaped = false, false
  for i = 1, #s do
    local c = byte(s, i)
    if quoted then
      if escaped then escaped = false elseif c == 92 then escaped = true elseif c == 34 then quoted = false end
    elseif c == 34 then
      quoted = true
    elseif c == 93 then
      return i - 1
    end
  end
  return -1
end

local entities = { ["<"] = "&lt;", ['"'] = "&quot;" }
local function copyBetween(s)
  return #gsub(s, '[<"]', entities)
end

local function findText(s)
  return find(s, "<end>", 1, true) - 1
end

local function fieldCursor(s)
  local from = skipRun(s)
  local digits = copyRun(s, from)
  return find(s, '"', from + digits + 1, true) - 1 + digits
end

local function helperTest(s, from)
  return find(s, "%D", from + 1) - 1
end

local kernels = {
  skipRun, skipBack, copyRun, findBack, brackets, escapeFlag, copyBetween, findText, fieldCursor, helperTest,
}
local records, digitsAt = {}, {}
for i = 1, 100 do
  records[i] = make()
  digitsAt[i] = skipRun(records[i])
end

local function makeTable()
  local t = { size = 50 + below(400), numbers = {}, texts = {}, byText = {}, scratch = {} }
  local limits = { 9, 99, 999, 9999, 99999, 999999 }
  for i = 1, t.size do
    local number = 1 + below(limits[below(6) + 1])
    local text = tostring(number)
    t.numbers[i], t.texts[i], t.byText[text], t.scratch[i] = number, text, number, number
  end
  return t
end

local function fill(xs, n, value)
  for i = 1, n do xs[i] = value end
  return xs
end

local function searchLast(xs)
  local wanted = xs[#xs]
  for i = 1, #xs do
    if xs[i] == wanted then return i - 1 end
  end
end

local bulk = {
  function(t) return #fill({}, t.size, 0) end,
  function(t) return fill(t.scratch, t.size, t.size)[t.size] end,
  function(t)
    local xs = {}
    for i = 1, t.size do xs[i] = 6 + i end
    return xs[t.size]
  end,
  function(t) return table.move(t.numbers, 1, t.size, 1, {})[t.size] end,
  function(t)
    local xs, map, keys = {}, t.byText, t.texts
    for i = 1, t.size do xs[i] = map[keys[i]] end
    return xs[t.size]
  end,
  function(t) return searchLast(t.numbers) end,
  function(t) return searchLast(t.texts) end,
  function(t)
    local total, xs = 0, t.numbers
    for i = 1, t.size do total = total + xs[i] end
    return total
  end,
  function(t) return #table.concat(t.texts, ", ") end,
  function(t) return #string.rep("=", t.size) end,
  function(t)
    local total = 0
    for i = 1, 50 do total = total + tonumber(t.texts[i]) end
    return total
  end,
  function(t)
    local total = 0
    for i = 1, 50 do total = total + #tostring(t.numbers[i]) end
    return total
  end,
}
local tables = {}
for i = 1, 100 do tables[i] = makeTable() end

local sum = 0
for turn = 0, SIZE * 22 - 1 do
  local kernel = turn % 22
  for i = 1, #records do
    local result = kernel < 10 and kernels[kernel + 1](records[i], digitsAt[i]) or bulk[kernel - 9](tables[i])
    sum = (sum * 31 + result) % 1000003
  end
end
print(sum)
