// The cluster's masters and nodes, by name. An entry's `member` is kept as text, since only the nodes read it.
import { BASICS } from './basics.js';

const ROSTER = `${BASICS}
local function entryOf(name)
  local text = call('HGET', request.roster, name)
  return text and cjson.decode(text) or nil
end
`;

/** Gives 0 if another process has the name. Without a `member`, the name is given up. */
export const BEAT = `${ROSTER}
local entry = entryOf(request.name)
if entry and entry.channel ~= request.channel and isPresent(entry.channel, entry.heardUntil) then return 0 end
if not request.member then return call('HDEL', request.roster, request.name) end
entry = {channel = request.channel, member = request.member, heardUntil = now + request.leaseMs}
call('HSET', request.roster, request.name, cjson.encode(entry))
return 1
`;

/** Gives `[member, lost, present]` for each. */
export const LIST = `${ROSTER}
local KEEP_LOST_MS = 86400000
local members = {}
for _, name in ipairs(call('HKEYS', request.roster)) do
  local entry = entryOf(name)
  if entry.heardUntil + KEEP_LOST_MS < now then
    call('HDEL', request.roster, name)
  else
    local present = isPresent(entry.channel, entry.heardUntil)
    members[#members + 1] = {entry.member, entry.heardUntil > now and 0 or 1, present and 1 or 0}
  end
end
return members
`;
