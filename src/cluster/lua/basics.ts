/** What every script starts with. Its first argument is a JSON object, and all times are the server's. */
export const BASICS = `
local call = redis.call
local request = cjson.decode(ARGV[1])
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function read(key)
  local text = call('GET', key)
  return text and cjson.decode(text) or nil
end

local function write(key, value)
  call('SET', key, cjson.encode(value))
end

-- A killed process stops listening at once. One that is frozen, or whose machine has gone, only falls silent.
local function isPresent(channel, heardUntil)
  return heardUntil > now and call('PUBSUB', 'NUMSUB', channel)[2] > 0
end
`;
