// A MariaDB server in a temporary folder, with its default buffers and durability.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { program, versionOf } from '../harness/install.mjs';
import { freePort, waitForPort } from './port.mjs';

const SETUP = `CREATE DATABASE bench;
CREATE USER bench@'127.0.0.1' IDENTIFIED BY 'bench';
GRANT ALL ON bench.* TO bench@'127.0.0.1';
`;

/** Gives the URL of an empty database. */
export async function startMariadb(session) {
  const [mariadbd, dir, port] = [program('mariadbd', 'mariadb-server'), session.folder(), await freePort()];
  const common = ['--no-defaults', `--datadir=${dir}/data`, `--user=${userInfo().username}`, '--skip-name-resolve'];
  execFileSync(program('mariadb-install-db', 'mariadb-server'), [...common, '--skip-test-db'], { stdio: 'pipe' });
  writeFileSync(`${dir}/setup.sql`, SETUP);
  const files = [`--socket=${dir}/socket`, `--init-file=${dir}/setup.sql`, `--log-error=${dir}/log.err`];
  const command = [mariadbd, ...common, ...files, `--port=${port}`, '--bind-address=127.0.0.1'];
  await waitForPort(session.spawn(command, { stdio: 'ignore' }), port);
  session.findings.versions.push(`MariaDB ${versionOf(mariadbd, '--version')}`);
  return `mysql://bench:bench@127.0.0.1:${port}/bench`;
}
