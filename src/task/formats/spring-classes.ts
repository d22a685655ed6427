// The bean classes of Spring task files, and where each property goes in the validator's input.

export interface BeanClass {
  /** The properties that it can be the value of. */
  fits: string[];
  /** The `type` that tells its kind to the validator. */
  type?: string;
  /** From each Spring name to a dotted path, which starts at the task's root after a `/`. */
  properties: Map<string, string>;
  /** A Spring name that must be set, though the validator can do without it. */
  requires?: string;
}

/** In `properties`, `springName=path` renames; a bare name is the same in both spellings. */
function bean(fits: string, properties: string, type?: string): BeanClass {
  const pairs = (properties.match(/\S+/g) ?? []).map((word): [string, string] => {
    const [name, path = name] = word.split('=');
    return [name, path];
  });
  return { fits: fits.split(' '), properties: new Map(pairs), type };
}

const TASK = 'name=/name timeZone=/timeZone s3=/s3';
const REQUEST = 'method headers form json';
const CHANNEL = 'name queries unmatched changes digest';
const SINK = 'sink sinks';
const DATA_SOURCE = 'dataSource dataStore';

const CRAWLER = `
  initialUrls=seeds seedFile seedColumn sitemaps modifiedSince timeFormat filterRules=rules pageListeners=savers plugins
  followStoredLinks order encoding ignoreParams
  maxDepth maxPages maxPagesPerHost maxTimeMs maxUrlLength maxSegmentRepeats
  maxThreads singleThread maxPerHost delayMs siteConfigs autoThrottle retries obeyRobots obeyNofollow obeyNoindex
  userAgent headers auth cookies cookieFile proxies timeoutMs maxBodyBytes caFile verifyCertificates http2
  allowPrivateAddresses login browserPath stateDir crawlHistory=history bloomPath falsePositive recrawl
  topicWords=topic.words topicCrawler=topic.enabled topicCrawlHistory=topic.history pdfReporter=topic.report`;

const FILTER_RULE = `
  pattern patterns action negative priority types linksWithin jsonLinks linkTemplate paging carry render waitFor steps`;

const MYSQL = bean(
  DATA_SOURCE,
  'url URL=url serverName=host port portNumber=port user password databaseName=database useSSL=tls allowPublicKeyRetrieval',
  'mysql',
);

const POSTGRES = bean(
  DATA_SOURCE,
  'url URL=url serverName=host portNumber=port user password databaseName=database ssl=tls currentSchema=schema',
  'postgres',
);

const OURS: Record<string, BeanClass> = {
  'crawler.Crawler': bean('crawler', `${CRAWLER} ${TASK} watch=/watch`),
  'crawler.Watch': bean('watch', 'key ignore minInterval maxInterval sinks queries notify reposts'),
  'crawler.Query': bean('queries', 'query any all not fields'),
  'crawler.Webhook': bean('notify', `url format secret ${CHANNEL}`, 'webhook'),
  'crawler.Mail': bean('notify', `to smtp password from ${CHANNEL}`, 'mail'),
  'crawler.S3': bean('s3', 'endpoint region accessKey secretKey sessionToken'),
  'crawler.Seed': bean('initialUrls', `url ${REQUEST}`),
  'crawler.FilterRule': bean('filterRules', `${FILTER_RULE} ${REQUEST}`),
  'crawler.Paging': bean('paging', 'next param step'),
  'crawler.SiteConfig': bean('siteConfigs', 'host fetchDelay maxPerHost'),
  'crawler.TimeFormat': bean('timeFormat', 'standard aimStoreFormat aimFollowFormat begin end'),
  'crawler.CrawlHistory': bean('crawlHistory topicCrawlHistory', 'dataSource tableName bufferSize'),
  'crawler.BasicAuth': bean('auth', 'user password', 'basic'),
  'crawler.BearerAuth': bean('auth', 'token', 'bearer'),
  'crawler.FormLogin': bean('login', 'url fields form steps loggedOut'),
  'crawler.BrowserStep': bean('steps', 'scroll click clickWhile fill waitFor waitMs max on'),
  'reporter.PDFReporter': bean('pdfReporter', 'title site baseDir font'),
  'pagesavers.PageStorePageSaver': bean('pageListeners', 'baseDir taskName', 'pages'),
  'pagesavers.WarcPageSaver': bean('pageListeners', 'baseDir taskName maxFileBytes', 'warc'),
  'pagesavers.FileSystemPageSaver': bean('pageListeners', 'baseDir', 'files'),
  'bloomfilter.BloomFilterInit': bean('bloomFilterInit', 'crawlHistory=history elementCount falsePositive bloomPath'),
  'extractor.Extractor': bean(
    'extractor',
    `source sink=sinks sinks processorRules=rules pipelines standardFields reportPerProcess ${TASK}`,
  ),
  'extractor.UrlProcessorRule': {
    ...bean('processorRules', 'urlPattern=pattern dbName=table processor also keyColumns'),
    requires: 'urlPattern',
  },
  'extractor.ForAllProcessorRule': bean('processorRules', 'dbName=table processor also keyColumns'),
  'extractor.source.PageStoreSource': bean('source', 'path=paths files=paths', 'pages'),
  'extractor.source.WarcSource': bean('source', 'path=paths files=paths warcMimetype httpMimetype', 'warc'),
  'extractor.processor.JhqlProcessor': bean(
    'processor',
    'expression stripScripts stripScript=stripScripts joinPages',
    'jhql',
  ),
  'extractor.processor.RegexpProcessor': bean('processor', 'patterns rawFields', 'regexp'),
  'extractor.processor.IdentityProcessor': bean('processor', '', 'identity'),
  'extractor.processor.ArticleProcessor': bean('processor', 'format joinPages', 'article'),
  'extractor.processor.ThreadProcessor': bean('processor', 'format joinPages', 'thread'),
  'extractor.processor.ItemsProcessor': bean('processor', '', 'items'),
  'extractor.processor.PdfProcessor': bean('processor', '', 'pdf'),
  'extractor.processor.CsvProcessor': bean('processor', 'delimiter', 'csv'),
  'extractor.sink.SystemOutSink': bean(SINK, '', 'stdout'),
  'extractor.sink.JsonLinesSink': bean(SINK, 'path append', 'jsonl'),
  'extractor.sink.CsvSink': bean(SINK, 'path append', 'csv'),
  'extractor.sink.ExcelSink': bean(SINK, 'path append', 'xlsx'),
  'extractor.sink.ParquetSink': bean(SINK, 'path append', 'parquet'),
  'extractor.sink.SqlSink': bean(SINK, 'dataSource dataStore=dataSource keyColumns batchSize tablePerRun', 'sql'),
  'extractor.sink.HttpSink': bean(SINK, 'url headers batchSize retries', 'http'),
  'extractor.sink.MongoSink': bean(SINK, 'url password keyColumns', 'mongodb'),
  'extractor.sink.OpenSearchSink': bean(SINK, 'url headers index keyColumns', 'opensearch'),
  'extractor.sink.ElasticsearchSink': bean(SINK, 'url headers index keyColumns', 'elasticsearch'),
  'extractor.sink.KafkaSink': bean(SINK, 'url password keyColumns', 'kafka'),
};

export const BEAN_CLASSES = new Map<string, BeanClass>([
  ...Object.entries(OURS).map(([name, beanClass]): [string, BeanClass] => [`bit.crawl.${name}`, beanClass]),
  ['com.mysql.jdbc.jdbc2.optional.MysqlConnectionPoolDataSource', MYSQL],
  ['com.mysql.jdbc.jdbc2.optional.MysqlDataSource', MYSQL],
  ['com.mysql.cj.jdbc.MysqlConnectionPoolDataSource', MYSQL],
  ['com.mysql.cj.jdbc.MysqlDataSource', MYSQL],
  ['org.postgresql.ds.PGSimpleDataSource', POSTGRES],
  ['org.sqlite.SQLiteDataSource', bean(DATA_SOURCE, 'url=path', 'sqlite')],
]);

/** The properties that a plugin can be the value of. */
export const PLUGIN_FITS = ['plugins', 'pageListeners', 'source', 'processor', 'pipelines', 'sink', 'sinks'];

/** The properties whose text is JSON. */
export const JSON_PROPERTIES = ['expression', 'carry', 'json'];

/** From the id of each bean that a command runs to its section of the task. */
export const ROOT_BEANS = { crawler: 'crawl', extractor: 'extract', bloomFilterInit: 'bloomInit' };

export function simpleName(className: string): string {
  return className.slice(className.lastIndexOf('.') + 1);
}
