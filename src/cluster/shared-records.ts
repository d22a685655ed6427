// A crawl's page records in Redis: a hash of the rows, and a sorted set that numbers them by their latest write.
import { randomBytes } from 'node:crypto';
import type { SharedRecords } from '../history/replica.js';
import type { RedisConnection } from './connection.js';

/** Takes the key, then each row's name, time and JSON. */
const PUT = `
local key = cjson.decode(ARGV[1])
for at = 2, #ARGV, 3 do
  local held = redis.call('HGET', key .. ':rows', ARGV[at])
  local entry = ARGV[at + 1] .. ' ' .. ARGV[at + 2]
  if not held or (held ~= entry and tonumber(string.match(held, '^%S+')) <= tonumber(ARGV[at + 1])) then
    redis.call('HSET', key .. ':rows', ARGV[at], entry)
    redis.call('ZADD', key .. ':order', redis.call('HINCRBY', key, 'last', 1), ARGV[at])
  end
end`;

export const recordKeys = (key: string): string[] => [key, `${key}:rows`, `${key}:order`];

export function recordsInRedis(connection: RedisConnection, key: string): SharedRecords {
  const { redis } = connection;
  const [, rowsKey, orderKey] = recordKeys(key);
  return {
    state: () =>
      connection.promptly(async () => {
        await redis.hsetnx(key, 'id', randomBytes(8).toString('hex'));
        const { id, last = 0 } = await redis.hgetall(key);
        return { id, last: Number(last) };
      }),
    async put(rows) {
      let arrived = false;
      const args = rows.flatMap(({ name, time, row }) => [name, time, row]);
      await connection.tryBriefly(connection.run(PUT, key, args).then(() => (arrived = true)));
      return arrived;
    },
    read: (after, limit) =>
      connection.promptly(async () => {
        const scored = await redis.zrangebyscore(orderKey, `(${after}`, '+inf', 'WITHSCORES', 'LIMIT', 0, limit);
        const names = scored.filter((_, at) => at % 2 === 0);
        const entries = names.length > 0 ? await redis.hmget(rowsKey, ...names) : [];
        const rows = entries.flatMap((entry, at) => {
          const space = entry?.indexOf(' ') ?? 0;
          return entry ? { name: names[at], time: Number(entry.slice(0, space)), row: entry.slice(space + 1) } : [];
        });
        return { rows, last: Number(scored.at(-1) ?? after) };
      }),
  };
}
