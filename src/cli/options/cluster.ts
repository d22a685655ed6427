// The options of the commands that can be part of a cluster.
import { InvalidArgumentError, Option } from 'commander';

const DEFAULT_LEASE_SECONDS = 15;

export interface ClusterOptions {
  redis?: string;
  lease: number;
}

export function redisOption(purpose: string): Option {
  return new Option('--redis <url>', `${purpose}: redis://[USER:PASSWORD@]HOST:PORT[/DATABASE], or rediss:// for TLS`);
}

export function leaseOption(): Option {
  return new Option('--lease <seconds>', 'with --redis, how long this process may be silent before others take over')
    .argParser((text) => {
      if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 9999.');
      return Number(text);
    })
    .default(DEFAULT_LEASE_SECONDS);
}
