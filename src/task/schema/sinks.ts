import type { z } from 'zod/v3';
import { UsageError } from '../../errors.js';
import type { RowSink } from '../../extract/hooks.js';
import { basicCredentials } from '../../http/proxy.js';
import { isS3Url, parseS3Url } from '../../http/s3/address.js';
import { sinkForFile, sinkOfObject } from '../../sinks/sink-for-file.js';
import type { SinkSpec } from '../extract-task.js';
import { dataSource, isDatabaseUrl, parseDataSource } from './database.js';
import { placePlugin, pluginKind } from './plugin.js';
import { pathOrS3Url } from './s3.js';
import { parseKafkaUrl, parseMongoUrl } from './server-sinks.js';
import { Choice, type Context, isMapping, kinds, Leaf, nameList, shortOrLong } from './shapes.js';
import { count, exactText, flag, headers, integer, parseWebUrl, takeCredentials, text, textAs } from './values.js';

const BATCH_SIZE = 500;
const RETRIES = 3;
const SCHEMES = ['postgres://', 'mysql://', 'sqlite:', 'mongodb://', 'kafka://', 's3://', 'https://'];

function sinkNamed(name: string): SinkSpec {
  if (name === 'stdout') return { type: 'stdout' };
  if (/^https?:/i.test(name)) {
    return { type: 'http', url: parseWebUrl(name).href, headers: {}, batchSize: BATCH_SIZE, retries: RETRIES };
  }
  if (/^mongodb(?:\+srv)?:/i.test(name)) return { type: 'mongodb', ...parseMongoUrl(name), keyColumns: [] };
  if (/^kafka:/i.test(name)) return { type: 'kafka', ...parseKafkaUrl(name), keyColumns: [] };
  if (isDatabaseUrl(name)) {
    return {
      type: 'sql',
      dataSource: parseDataSource(name),
      keyColumns: [],
      batchSize: BATCH_SIZE,
      tablePerRun: false,
    };
  }
  if (isS3Url(name)) parseS3Url(name);
  else if (name.includes('://')) {
    const search = 'for OpenSearch or Elasticsearch write {opensearch: https://HOST:9200}';
    throw new SyntaxError(`its scheme is not known; use one of ${SCHEMES.join(', ')}, or ${search}`);
  }
  try {
    return sinkForFile(name);
  } catch (error) {
    throw error instanceof UsageError ? new SyntaxError(error.message) : error;
  }
}

/** The URL shows in logs, so its password moves to a header. */
function hidePassword(sink: SinkSpec): SinkSpec {
  if (sink.type !== 'http' && sink.type !== 'opensearch') return sink;
  const url = new URL(sink.url);
  const login = takeCredentials(url);
  if (!login) return sink;
  const authorization = basicCredentials(login.user, login.password);
  return { ...sink, url: url.href, headers: { authorization, ...sink.headers } };
}

export function sink(context: Context) {
  const path = pathOrS3Url.refine(
    (given) => !/^s3:\/\/(?:[^/]*|.*\/)$/i.test(given),
    'names no file; write s3://bucket/rows.csv',
  );
  const file = { main: 'path', shape: { path, append: flag.default(false) } } as const;
  const batchSize = count.default(BATCH_SIZE);
  const keyColumns = nameList(text).default([]).describe('A row that has the same values in these is replaced.');
  const url = textAs((written) => parseWebUrl(written).href);
  const password = exactText.optional().describe("In place of the URL's.");
  const index = text.default('{table}').describe("Its name, in which {table} stands for a row's table.");
  const search = { main: 'url', shape: { url, headers: headers.default({}), index, keyColumns } } as const;
  const long = kinds({
    stdout: { shape: {} },
    jsonl: file,
    csv: file,
    xlsx: file,
    parquet: file,
    sql: { main: 'dataSource', shape: { dataSource, keyColumns, batchSize, tablePerRun: flag.default(false) } },
    http: {
      main: 'url',
      shape: { url, headers: headers.default({}), batchSize, retries: integer(0).default(RETRIES) },
    },
    mongodb: { main: 'url', shape: { url: textAs(parseMongoUrl), password, keyColumns } },
    opensearch: search,
    elasticsearch: search,
    kafka: { main: 'url', shape: { url: textAs(parseKafkaUrl), password, keyColumns } },
    plugin: pluginKind(context),
  }).transform((given): SinkSpec => {
    if (given.type === 'elasticsearch') return { ...given, type: 'opensearch' };
    if (given.type !== 'mongodb' && given.type !== 'kafka') return given;
    const { url: server, ...settings } = given;
    return { ...server, ...settings } as SinkSpec;
  });
  const written = shortOrLong(textAs(sinkNamed), long).transform(hidePassword).transform(placePlugin(context));
  const object = new Leaf<SinkSpec, RowSink>({ jsonSchema: {}, read: (value) => sinkOfObject(value as RowSink) });
  return new Choice<SinkSpec, z.input<typeof written> | RowSink>({
    forms: [written],
    choose: (value) => [isMapping(value) && typeof value.write === 'function' ? object : written, value],
  });
}
