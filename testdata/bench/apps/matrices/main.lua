-- Dense Float matrices: multiplies them, solves a system by elimination, and smooths a grid.

local Matrix = {}
Matrix.__index = Matrix

function Matrix.new(size)
  local rows = {}
  for i = 1, size do
    local row = {}
    for j = 1, size do row[j] = 0.0 end
    rows[i] = row
  end
  return setmetatable({ size = size, rows = rows }, Matrix)
end

function Matrix:at(i, j) return self.rows[i][j] end
function Matrix:put(i, j, value) self.rows[i][j] = value end

function Matrix:times(other)
  local product = Matrix.new(self.size)
  for i = 1, self.size do
    local out = product.rows[i]
    for k = 1, self.size do
      local scale, row = self:at(i, k), other.rows[k]
      for j = 1, self.size do out[j] = out[j] + scale * row[j] end
    end
  end
  return product
end

function Matrix:solve(b)
  for k = 1, self.size do
    for i = k + 1, self.size do
      local factor = self:at(i, k) / self:at(k, k)
      for j = k, self.size do self:put(i, j, self:at(i, j) - factor * self:at(k, j)) end
      b[i] = b[i] - factor * b[k]
    end
  end
  for k = self.size, 1, -1 do
    local rest = b[k]
    for j = k + 1, self.size do rest = rest - self:at(k, j) * b[j] end
    b[k] = rest / self:at(k, k)
  end
  return b
end

function Matrix:smoothed()
  local next = Matrix.new(self.size)
  for i = 2, self.size - 1 do
    for j = 2, self.size - 1 do
      next:put(i, j, (self:at(i - 1, j) + self:at(i + 1, j) + self:at(i, j - 1) + self:at(i, j + 1)) * 0.25)
    end
  end
  return next
end

local function filled(size, seed)
  local matrix = Matrix.new(size)
  for i = 1, size do
    for j = 1, size do
      seed = seed * 1973 % 1048573
      matrix:put(i, j, seed % 1000 / 1000.0 + (i == j and size or 0))
    end
  end
  return matrix
end

local SIZE = 40
local sum = 0
for round = 0, SIZE - 1 do
  local size = 140 + round % 3 * 10
  local middle = math.floor(size / 2) + 1
  local product = filled(size, round + 1):times(filled(size, round + 2))
  local grid = product
  for _ = 1, 10 do grid = grid:smoothed() end
  local b = {}
  for j = 1, size do b[j] = grid:at(middle, j) end
  sum = (sum * 31 + math.floor(product:solve(b)[middle] * 1000000000)) % 1000003
end
print(string.format("%d", sum))
