-- These are particle effects to copy into a scene. Each function takes properties that override its own.
local sc = require "scenecast"

local presets = {}

---Confetti waits for `:burst(n)`.
---@param props? sc.ParticlesProps
---@return sc.Particles
function presets.confetti(props)
  return sc.particles({
    emitting = false, shape = "rect", size = { 8, 16 }, spin = { -720, 720 },
    colors = { "gold", "tomato", "deepskyblue", "mediumseagreen", "orchid" },
    life = { 1.5, 2.5 }, speed = { 300, 800 }, spread = 60, gravity = -900, wind = { -60, 60 },
  }):set(props or {})
end

---@param props? sc.ParticlesProps
---@return sc.Particles
function presets.sparks(props)
  return sc.particles({
    rate = 240, blend = "add", size = { 4, 8 }, end_size = 1, colors = { "#fff4c0", "#ffd060" },
    end_color = "#ff400000", life = { 0.4, 0.9 }, speed = { 100, 420 }, gravity = -600,
  }):set(props or {})
end

---Snow falls from anywhere along the node's width.
---@param props? sc.ParticlesProps
---@return sc.Particles
function presets.snow(props)
  return sc.particles({
    width = 400, rate = 30, size = { 3, 9 }, colors = { "#fffd", "#fff8" },
    life = { 4, 6 }, speed = { 50, 100 }, angle = 180, spread = 30, wind = { -6, 6 },
  }):set(props or {})
end

---@param props? sc.ParticlesProps
---@return sc.Particles
function presets.smoke(props)
  return sc.particles({
    width = 20, rate = 50, size = { 12, 24 }, end_size = { 70, 130 }, colors = { "#aab3", "#8893" },
    life = { 2, 3.5 }, speed = { 60, 110 }, spread = 25, wind = { 5, 25 },
  }):set(props or {})
end

return presets
