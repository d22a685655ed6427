import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { RunError } from '../../src/errors.js';
import { parseStoreUrl } from '../../src/jobs/store/store-url.js';
import { type Database, openDatabase } from '../../src/sql/database.js';
import type { DataSource } from '../../src/task/common-specs.js';
import { runCommand } from '../support/command.js';
import { MARIADB, type Mariadb, startMariadb } from '../support/mariadb.js';
import { POSTGRES, type Postgres, startPostgres } from '../support/postgres.js';
import { scratch } from '../support/scratch.js';

async function open(source: DataSource): Promise<Database> {
  const database = await openDatabase(source);
  onTestFinished(() => database.close());
  return database;
}

function behavesAsADatabase(newSource: () => Promise<DataSource>): void {
  test('any text is kept as it is, under any name', async () => {
    const source = await newSource();
    const database = await open(source);
    const { quote, types, tableOptions } = database.dialect;
    const [table, column] = [quote("新闻 `a`; it's"), quote('what?')];
    await database.run(`CREATE TABLE ${table} (id ${types.id}, ${column} ${types.text}) ${tableOptions}`);
    const texts = fc.string({ unit: fc.constantFrom(...'\'"`\\?%\0\n\r\x1a $&中😎a') });
    await fc.assert(
      fc.asyncProperty(texts, async (text) => {
        await database.run(`INSERT INTO ${table} (${column}) VALUES (?)`, [text]);
        const [row] = await database.all(`SELECT ${column} AS kept FROM ${table} ORDER BY id DESC LIMIT ?`, [1]);
        expect(row.kept).toBe(source.type === 'mysql' ? text : text.replaceAll('\0', '\ufffd'));
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  test('a failed transaction leaves nothing, and others wait for it', async () => {
    const database = await open(await newSource());
    await database.run('CREATE TABLE t (n INT NOT NULL)');
    const failing = database.transaction(async (session) => {
      await session.run('INSERT INTO t VALUES (1)');
      await session.run('INSERT INTO t VALUES (NULL)');
    });
    const waiting = database.run('INSERT INTO t VALUES (2)');
    await expect(failing).rejects.toMatchObject({ fault: 'data' });
    await waiting;
    const values: unknown[] = [];
    await database.scan('SELECT n FROM t', (value) => values.push(value));
    expect(values).toEqual([2]);
    await expect(database.scan('SELECT n FROM nowhere', () => {})).rejects.toMatchObject({ fault: 'no-table' });
  });
}

describe('SQLite', () => {
  const newSource = async (): Promise<DataSource> => ({ type: 'sqlite', path: join(scratch(), 'new/a.sqlite') });
  behavesAsADatabase(newSource);

  test('two connections on one thread take turns', async () => {
    const source = await newSource();
    const both = [await open(source), await open(source)];
    await both[0].run('CREATE TABLE t (n INT)');
    await Promise.all(both.map((database) => database.transaction((s) => s.run('INSERT INTO t VALUES (1)'))));
    expect(await both[0].all('SELECT n FROM t')).toHaveLength(2);
  });

  test.each([
    ['a query', (database: Database) => database.all('SELECT n FROM t')],
    ['a scan', (database: Database) => database.scan('SELECT n FROM t', () => {})],
    ['a switch to the write-ahead log', (database: Database) => database.all('PRAGMA journal_mode = WAL')],
  ])('%s waits for a lock that another holds', async (_, work) => {
    const source: DataSource = { type: 'sqlite', path: join(scratch({ 'a.sqlite': '' }), 'a.sqlite') };
    const [holder, waiter] = [await open(source), await open(source)];
    await waiter.run('CREATE TABLE t (n INT)');
    await waiter.all('SELECT * FROM t');
    await holder.run('BEGIN EXCLUSIVE');
    const waiting = work(waiter).then(() => 'done', String);
    expect(await Promise.race([waiting, sleep(100, 'waiting')])).toBe('waiting');
    await holder.run('COMMIT');
    expect(await waiting).toBe('done');
  });

  test('a long scan outlasts the garbage collector', async () => {
    setFlagsFromString('--expose-gc');
    const collect = runInNewContext('gc');
    const database = await open(await newSource());
    let total = 0;
    const numbers = 'WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t LIMIT 200000) SELECT n FROM t';
    await database.scan(numbers, (n) => {
      total += n as number;
      if ((n as number) % 20_000 === 0) setImmediate(collect);
    });
    expect(total).toBe(20_000_100_000);
  });

  test('a file that is no database is refused by name', async () => {
    const path = join(scratch({ 'a.sqlite': 'Plain text, long enough to be read as a header.' }), 'a.sqlite');
    await expect(openDatabase({ type: 'sqlite', path })).rejects.toThrow(`cannot open ${path}: file is not a database`);
  });
});

test.each(['useSSL=true', 'tls=1', 'ssl-mode=REQUIRED', 'sslmode=verify-full', 'requireSSL=TRUE&useSSL=false'])(
  'a job store with ?%s uses TLS',
  (setting) =>
    expect(parseStoreUrl(`mysql://me:p@ss@db/jobs?${setting}`)).toMatchObject({ password: 'p@ss', tls: true }),
);

const pem = (name: string) => fileURLToPath(new URL(`../http/fixtures/${name}.pem`, import.meta.url));

describe.skipIf(!MARIADB)('MariaDB', () => {
  let server: Mariadb;
  beforeAll(async () => {
    server = await startMariadb([
      '--sql-mode=NO_BACKSLASH_ESCAPES,ANSI_QUOTES',
      '--bind-address=127.0.0.1,127.0.0.2',
      `--ssl-cert=${pem('site')}`,
      `--ssl-key=${pem('test-only-key')}`,
    ]);
  });
  afterAll(() => server.close());
  behavesAsADatabase(() => server.createDatabase());

  test('a refused login names the host and the user, and not the password', async () => {
    const error = await openDatabase({ ...(await server.createDatabase()), password: 'mistyped' }).catch((e) => e);
    expect(error).toBeInstanceOf(RunError);
    expect(error.message).toMatch(/crawler@127\.0\.0\.1:\d+.*Access denied/);
    expect(error.message).not.toContain('mistyped');
  });

  test('over TLS, the certificate must name the IP address', async () => {
    const source = { ...(await server.createDatabase()), tls: true };
    const extractTo = (host: string) => {
      const task = { extract: { rules: [{ processor: 'identity' }], sinks: [{ sql: { ...source, host } }] } };
      const cwd = scratch({ 't.json': JSON.stringify(task), 'a.pages': '' });
      return runCommand('runextract', ['t.json', 'a.pages'], { cwd, env: { NODE_EXTRA_CA_CERTS: pem('authority') } });
    };
    // The certificate is for localhost and 127.0.0.1.
    expect((await extractTo('127.0.0.1')).stderr).toContain('0 rows to mysql://');
    expect((await extractTo('127.0.0.2')).stderr).toContain("IP: 127.0.0.2 is not in the cert's list");
  });

  test('a server that is down is named, and is used again once it is back', async () => {
    const source = await server.createDatabase();
    const database = await open(source);
    const scanning = database.scan('SELECT SLEEP(30)', () => {}).catch((error) => error);
    await server.stop();
    expect(await scanning).toMatchObject({ fault: 'transient' });
    await expect(openDatabase(source)).rejects.toThrow(/crawler@127\.0\.0\.1:\d+.*check that the server is running/);
    await server.restart();
    expect(await database.all('SELECT 1 AS n')).toEqual([{ n: 1 }]);
  });
});

describe.skipIf(!POSTGRES)('PostgreSQL', () => {
  let server: Postgres;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server.close());
  behavesAsADatabase(() => server.createDatabase());
});
