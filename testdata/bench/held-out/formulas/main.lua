-- Builds formulas out of closures and evaluates them: function values and captured variables.
local SIZE = 400
local state = 19

local function below(n)
  state = state * 1973 % 1048573
  return state % n
end

local function formula(depth)
  if depth == 0 then
    local constant = below(20)
    if constant < 10 then return function(x) return x end end
    return function() return constant end
  end
  local kind = below(3)
  local left = formula(depth - 1)
  local right = formula(depth - 1)
  if kind == 0 then return function(x) return (left(x) + right(x)) % 10007 end end
  if kind == 1 then return function(x) return left(x) * right(x) % 10007 end end
  return function(x)
    if left(x) % 2 == 0 then return right(x) end
    return right(x + 1)
  end
end

local sum = 0
for _ = 1, SIZE do
  local f = formula(7)
  for x = 0, 99 do sum = (sum * 31 + f(x)) % 1000003 end
end
print(sum)
