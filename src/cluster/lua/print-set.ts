/**
 * A set of 64-bit fingerprints, written in decimal. Redis keeps a set of up to 512 integers as a sorted array of
 * 8 bytes each, so the set is spread over small shards, and grows by splitting one at a time (linear hashing).
 * `shape` is `{size, shards, span}`, where `span` is the greatest power of two that is not above `shards`.
 */
export const PRINT_SET = `
-- A shard that is about to be split holds twice the mean.
local MEAN_PER_SHARD = 160

local function newShape()
  return {size = 0, shards = 1, span = 1}
end

local function slotOf(shape, member)
  return tonumber(string.sub(member, -15)) % (shape.span * 2)
end

local function shardOf(name, shape, member)
  local slot = slotOf(shape, member)
  return name .. (slot < shape.shards and slot or slot - shape.span)
end

local function split(name, shape)
  local from = name .. (shape.shards - shape.span)
  local moved = {}
  for _, member in ipairs(call('SMEMBERS', from)) do
    if slotOf(shape, member) == shape.shards then moved[#moved + 1] = member end
  end
  if #moved > 0 then
    call('SADD', name .. shape.shards, unpack(moved))
    call('SREM', from, unpack(moved))
  end
  shape.shards = shape.shards + 1
  if shape.shards == shape.span * 2 then shape.span = shape.shards end
end

local function hasPrint(name, shape, member)
  return call('SISMEMBER', shardOf(name, shape, member), member) == 1
end

local function addPrint(name, shape, member)
  if call('SADD', shardOf(name, shape, member), member) == 0 then return false end
  shape.size = shape.size + 1
  if shape.size > shape.shards * MEAN_PER_SHARD then split(name, shape) end
  return true
end

local function removePrint(name, shape, member)
  if shape.size > 0 then shape.size = shape.size - call('SREM', shardOf(name, shape, member), member) end
end
`;
