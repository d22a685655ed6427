// What the server and the commands that talk to it must agree on.
import { Option } from 'commander';

export const DEFAULT_PORT = 8730;

export function dataDirOption(): Option {
  return new Option('--data-dir <folder>', "the server's data folder")
    .env('CRAWLERENGINE_DATA_DIR')
    .default('crawlerengine-data');
}
