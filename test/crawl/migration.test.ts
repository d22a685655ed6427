import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startNewsSite } from '../../real-world-tasks/demo/site.mjs';
import { story } from '../../real-world-tasks/demo/stories.mjs';
import { runCommand } from '../support/command.js';
import { MARIADB, startMariadb } from '../support/mariadb.js';
import { scratch } from '../support/scratch.js';

const TASK = `<beans xmlns:p="http://www.springframework.org/schema/p">
  <bean id="db" class="com.mysql.jdbc.jdbc2.optional.MysqlConnectionPoolDataSource" p:serverName="\${host}"
        p:port="\${port}" p:user="\${user}" p:password="\${password}" p:databaseName="\${database}"/>
  <bean id="history" class="bit.crawl.crawler.CrawlHistory" p:dataSource-ref="db" p:tableName="seen" p:bufferSize="7"/>
  <bean id="bloomFilterInit" class="bit.crawl.bloomfilter.BloomFilterInit" p:elementCount="1000"
        p:falsePositive="0.00001" p:crawlHistory-ref="history"/>
  <bean id="crawler" class="bit.crawl.crawler.Crawler" p:maxDepth="2" p:crawlHistory-ref="history">
    <property name="initialUrls"><list><value>\${site}/</value></list></property>
    <property name="filterRules"><list>
      <bean class="bit.crawl.crawler.FilterRule" p:pattern=".*/news/\\d+.html" p:action="STORE"/>
      <bean class="bit.crawl.crawler.FilterRule" p:pattern=".*/(list/\\d+.html)?" p:action="FOLLOW"/>
      <bean class="bit.crawl.crawler.FilterRule" p:pattern=".*" p:action="AVOID"/>
    </list></property>
    <property name="pageListeners"><list>
      <bean class="bit.crawl.pagesavers.PageStorePageSaver" p:baseDir="out" p:taskName="news"/>
    </list></property>
  </bean>
  <bean id="extractor" class="bit.crawl.extractor.Extractor">
    <property name="sink"><bean class="bit.crawl.extractor.sink.SqlSink" p:dataSource-ref="db"/></property>
    <property name="processorRules"><list>
      <bean class="bit.crawl.extractor.ForAllProcessorRule" p:dbName="Old News"><property name="processor">
        <bean class="bit.crawl.extractor.processor.JhqlProcessor" p:expression='{"url": "context:URL", "title": "text://h1"}'/>
      </property></bean>
    </list></property>
  </bean>
</beans>`;

test.skipIf(!MARIADB)(
  "a Java user's routine: history, Bloom file, new articles, an existing table",
  { timeout: 180_000 },
  async () => {
    const [server, site] = await Promise.all([startMariadb(), startNewsSite({ stories: 12 })]);
    onTestFinished(() => Promise.all([server.close(), site.close()]).then(() => {}));
    const source = await server.createDatabase();
    await server.query(
      source,
      "CREATE TABLE `Old News` (id int auto_increment primary key, url varchar(255), title varchar(100)) CHARSET utf8; INSERT INTO `Old News` VALUES (1, 'old', '旧闻')",
    );
    const cwd = scratch({ 'news.spring.xml': TASK });
    const run = async (command: string, ...args: string[]) => {
      const result = await runCommand(command, ['news.spring.xml', ...args], {
        cwd,
        env: { ...source, site: site.origin },
      });
      expect(result.status, result.stderr).toBe(0);
      expect(result.stderr).not.toContain(source.password);
      return result.stderr;
    };

    await run('runcrawl');
    await run('createbloomfilter');
    site.stories = 14;
    site.requests.length = 0;
    expect(await run('runcrawl')).toContain('bloomFilter.bf');
    expect(site.requests.sort()).toEqual(['/', '/list/2.html', '/news/13.html', '/news/14.html', '/robots.txt']);
    expect(await server.query(source, 'SELECT count(*) AS n, count(DISTINCT url) AS urls FROM seen')).toEqual([
      { n: 14, urls: 14 },
    ]);

    await run('runextract', join(cwd, 'out'));
    const rows = await server.query(source, 'SELECT title FROM `Old News`');
    const titles = Array.from({ length: 14 }, (_, index) => story(index + 1).title);
    expect(rows.map(({ title }) => title).sort()).toEqual(['旧闻', ...titles].sort());
  },
);
