-- Steps a small gravitational system: float fields of objects held in an array.
local SIZE = 150
local sqrt = math.sqrt

local function step(bodies, dt)
  for i = 1, #bodies do
    local a = bodies[i]
    for j = i + 1, #bodies do
      local b = bodies[j]
      local dx, dy = a.x - b.x, a.y - b.y
      local squared = dx * dx + dy * dy + 0.01
      local pull = dt / (squared * sqrt(squared))
      a.vx = a.vx - dx * b.mass * pull
      a.vy = a.vy - dy * b.mass * pull
      b.vx = b.vx + dx * a.mass * pull
      b.vy = b.vy + dy * a.mass * pull
    end
    a.x = a.x + dt * a.vx
    a.y = a.y + dt * a.vy
  end
end

local bodies = {}
for k = 0, 7 do
  bodies[k + 1] = { x = k * 1.5, y = k % 3 * 0.5, vx = k % 2 * 0.25, vy = 0.5 - k * 0.125, mass = 1.0 + k * 0.25 }
end
for _ = 1, SIZE * 1000 do step(bodies, 0.001) end
print(string.format("%d", math.floor(bodies[1].x * 1000.0)))
