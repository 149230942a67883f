-- Fills a table of edit distances between generated words: arrays of arrays.
local SIZE = 200
local byte, sub = string.byte, string.sub
local state = 7

local function word(length)
  local out = {}
  for i = 1, length do
    state = state * 1973 % 1048573
    out[i] = sub("acgt", state % 4 + 1, state % 4 + 1)
  end
  return table.concat(out)
end

local function distance(a, b)
  local rows = {}
  for i = 0, #a do
    local row = { i }
    for j = 1, #b do
      if i == 0 then
        row[j + 1] = j
      else
        local above = rows[i]
        local best = above[j]
        if byte(a, i) ~= byte(b, j) then best = best + 1 end
        if above[j + 1] + 1 < best then best = above[j + 1] + 1 end
        if row[j] + 1 < best then best = row[j] + 1 end
        row[j + 1] = best
      end
    end
    rows[i + 1] = row
  end
  return rows[#a + 1][#b + 1]
end

local sum = 0
for _ = 1, SIZE do
  local a = word(180)
  sum = (sum * 31 + distance(a, word(200))) % 1000003
end
print(sum)
