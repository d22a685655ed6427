import type { Place } from '../errors.js';
import type { Json } from '../json.js';
import type { DataSource, PluginSpec } from './common-specs.js';

export interface ExtractTask {
  source?: SourceSpec;
  /** With none, the command prints the rows. */
  sinks: SinkSpec[];
  /** The first that suits a page, and does not fail on it, handles it. */
  rules: ProcessorRule[];
  /** Record hooks, in order. */
  pipelines: PluginSpec[];
  /** Adds each row's id, time collected, source URL and referrer. */
  standardFields: boolean;
  /** Pages between two progress lines in the log. */
  reportPerProcess?: number;
}

export type SourceSpec =
  | { type: 'pages'; paths: string[] }
  | { type: 'warc'; paths: string[]; warcMimetype?: string; httpMimetype?: string }
  | PluginSpec;

export interface ProcessorRule {
  /** A Java regex that must match the whole URL. Absent for a rule that suits every page. */
  pattern?: string;
  table: string;
  /** It applies beside the rule that handles the page, and takes no page from later ones. */
  also?: boolean;
  /** The key of its table, in place of the sink's. */
  keyColumns?: string[];
  processor: ProcessorSpec;
  place?: Place;
}

export type ProcessorSpec =
  | { type: 'jhql'; expression: Json; stripScripts: boolean; joinPages?: boolean }
  /** `rawFields` keep their markup; the others become plain text. */
  | { type: 'regexp'; patterns: Record<string, string>; rawFields: string[] }
  | { type: 'identity' }
  /** It takes PDF files and nothing else, and no other kind takes them. */
  | { type: 'pdf' }
  | { type: 'article'; format: 'text' | 'markdown'; joinPages?: boolean }
  | { type: 'thread'; format: 'text' | 'markdown'; joinPages?: boolean }
  | { type: 'items' }
  /** A row for each line of a CSV page, keyed by its first line. */
  | { type: 'csv'; delimiter?: string }
  | PluginSpec;

export interface FileSinkSpec {
  type: 'jsonl' | 'csv' | 'parquet' | 'xlsx';
  path: string;
  append: boolean;
  /** For a file that is the run's alone: it gets its rows as they come. */
  live?: true;
}

export type SinkSpec =
  | { type: 'stdout' }
  | FileSinkSpec
  | { type: 'sql'; dataSource: DataSource; keyColumns: string[]; batchSize: number; tablePerRun: boolean }
  | { type: 'http'; url: string; headers: Record<string, string>; batchSize: number; retries: number }
  | ({ type: 'mongodb'; keyColumns: string[] } & MongoServer)
  /** Elasticsearch too. `{table}` in `index` stands for a row's table. */
  | { type: 'opensearch'; url: string; headers: Record<string, string>; index: string; keyColumns: string[] }
  | ({ type: 'kafka'; keyColumns: string[] } & KafkaTopic)
  | PluginSpec;

interface Login {
  /** Empty for none. */
  user: string;
  password: string;
  tls: boolean;
}

export interface MongoServer extends Login {
  /** With the database, and without the login. */
  url: string;
}

export interface KafkaTopic extends Login {
  /** Each is `host:port`. */
  brokers: string[];
  topic: string;
  mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512';
}
