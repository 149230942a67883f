-- Searches generated mazes breadth first: maps keyed by built strings, and small records.
local SIZE = 60

local function is_wall(x, y, seed)
  return (x * x * 7 + y * y * 13 + x * y * 5 + seed) % 11 == 0
end

local function search(seed)
  local steps = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }
  local seen = { ["0,0"] = true }
  local queue = { { x = 0, y = 0, distance = 0 } }
  local total, next = 0, 1
  while next <= #queue do
    local here = queue[next]
    next = next + 1
    total = total + here.distance
    for k = 1, 4 do
      local x, y = here.x + steps[k][1], here.y + steps[k][2]
      if not (x < 0 or y < 0 or x >= 80 or y >= 80 or is_wall(x, y, seed)) then
        local key = x .. "," .. y
        if not seen[key] then
          seen[key] = true
          queue[#queue + 1] = { x = x, y = y, distance = here.distance + 1 }
        end
      end
    end
  end
  return total
end

local sum = 0
for round = 0, SIZE - 1 do sum = (sum * 31 + search(round)) % 1000003 end
print(sum)
