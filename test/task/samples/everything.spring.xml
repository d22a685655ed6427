<?xml version="1.0" encoding="UTF-8"?>
<!-- Sets every property that a task has. -->
<beans xmlns="http://www.springframework.org/schema/beans" xmlns:p="http://www.springframework.org/schema/p">
  <bean id="mysql" class="com.mysql.cj.jdbc.MysqlDataSource" p:serverName="127.0.0.1" p:port="3307" p:user="crawler"
        p:password="${DB_PASSWORD:0123}" p:databaseName="news" p:useSSL="true"/>
  <bean id="sqlite" class="org.sqlite.SQLiteDataSource" p:url="jdbc:sqlite:news.sqlite"/>
  <bean id="history" class="bit.crawl.crawler.CrawlHistory" p:dataSource-ref="mysql" p:tableName="seen" p:bufferSize="10"/>
  <bean id="plugin" class="./plugin.mjs" p:limit="5"/>
  <bean id="rule" class="bit.crawl.crawler.FilterRule" abstract="true" p:action="STORE"/>

  <bean id="crawler" class="bit.crawl.crawler.Crawler" p:name="新闻" p:timeZone="Asia/Shanghai"
        p:seedFile="seeds.csv" p:seedColumn="url" p:sitemaps="https://example.org/sitemap.xml" p:modifiedSince="2024-03-05"
        p:followStoredLinks="false" p:order="depth" p:encoding="GBK" p:ignoreParams="utm_*"
        p:maxDepth="3" p:maxPages="100" p:maxPagesPerHost="50" p:maxTimeMs="60000" p:maxUrlLength="500" p:maxSegmentRepeats="3"
        p:maxThreads="${THREADS:4}" p:singleThread="false" p:maxPerHost="2" p:delayMs="10" p:autoThrottle="false" p:retries="0"
        p:obeyRobots="false" p:obeyNofollow="true" p:obeyNoindex="true" p:userAgent="Tester/1" p:cookies="false"
        p:cookieFile="cookies.txt" p:proxies="socks5://127.0.0.1:1080" p:timeoutMs="5000" p:maxBodyBytes="1000000"
        p:caFile="ca.pem" p:verifyCertificates="false" p:http2="false" p:allowPrivateAddresses="true"
        p:browserPath="chromium" p:stateDir="state" p:crawlHistory-ref="history" p:bloomPath="seen.bf"
        p:falsePositive="0.001" p:recrawl="true" p:topicCrawler="true" p:plugins-ref="plugin">
    <property name="initialUrls">
      <list>
        <value>https://example.org/list_#20240305#/?a=1&amp;b=2</value>
        <bean class="bit.crawl.crawler.Seed" p:url="https://example.org/api" p:method="post" p:json='{"page": 1}'/>
      </list>
    </property>
    <property name="timeFormat">
      <bean class="bit.crawl.crawler.TimeFormat" p:standard="yyyyMMdd" p:aimStoreFormat="yyyy/MM/dd"
            p:aimFollowFormat="yyMMdd" p:begin="0" p:end="0"/>
    </property>
    <property name="filterRules">
      <list>
        <bean parent="rule" p:pattern=".*/#aimStoreFormat#/\d+" p:priority="2" p:types="image/*" p:render="true" p:waitFor="h1"/>
        <bean class="bit.crawl.crawler.FilterRule" p:pattern=".*/list_.*" p:linksWithin="css:ul.news" p:carry='{"teaser": "text:."}'/>
        <bean class="bit.crawl.crawler.FilterRule" p:pattern=".*/api" p:jsonLinks="$.items[*].id" p:linkTemplate="/item/{}" p:method="POST">
          <property name="paging"><bean class="bit.crawl.crawler.Paging" p:next="$.next" p:param="page" p:step="2"/></property>
          <property name="form"><props><prop key="size">20</prop></props></property>
          <property name="headers"><map><entry key="Accept" value="application/json"/></map></property>
        </bean>
        <bean class="bit.crawl.crawler.FilterRule" p:action="AVOID" p:negative="true">
          <property name="patterns"><set><value>https://example.org/.*</value><value>.*\.pdf</value></set></property>
        </bean>
      </list>
    </property>
    <property name="pageListeners">
      <list>
        <bean class="bit.crawl.pagesavers.PageStorePageSaver" p:baseDir="out" p:taskName="2024" destroy-method="close"/>
        <bean class="bit.crawl.pagesavers.WarcPageSaver" p:maxFileBytes="1000"/>
        <bean class="bit.crawl.pagesavers.FileSystemPageSaver" p:baseDir="mirror"/>
        <ref bean="plugin"/>
      </list>
    </property>
    <property name="siteConfigs"><bean class="bit.crawl.crawler.SiteConfig" p:host="Example.org" p:fetchDelay="500" p:maxPerHost="1"/></property>
    <property name="headers"><map><entry key="Accept-Language" value="zh"/></map></property>
    <property name="auth"><bean class="bit.crawl.crawler.BearerAuth" p:token="abc"/></property>
    <property name="login">
      <bean class="bit.crawl.crawler.FormLogin" p:url="https://example.org/login" p:form="#login" p:loggedOut="请登录">
        <property name="fields"><map><entry key="user" value="me"/></map></property>
      </bean>
    </property>
    <property name="topicWords"><list><value>地震</value><value>flood</value></list></property>
    <property name="topicCrawlHistory"><bean parent="history" p:tableName="topic" p:dataSource-ref="sqlite"/></property>
    <property name="pdfReporter"><bean class="bit.crawl.reporter.PDFReporter" p:title="日报" p:site="example" p:baseDir="reports" p:font="cjk.ttf"/></property>
  </bean>

  <bean id="extractor" class="bit.crawl.extractor.Extractor" p:standardFields="true" p:reportPerProcess="100" p:pipelines-ref="plugin">
    <property name="source"><bean class="bit.crawl.extractor.source.WarcSource" p:path="out" p:warcMimetype=".*" p:httpMimetype="text/.*"/></property>
    <property name="sinks">
      <list>
        <bean class="bit.crawl.extractor.sink.SystemOutSink"/>
        <bean class="bit.crawl.extractor.sink.JsonLinesSink" p:path="rows.jsonl" p:append="true"/>
        <bean class="bit.crawl.extractor.sink.CsvSink" p:path="rows.csv"/>
        <bean class="bit.crawl.extractor.sink.SqlSink" p:dataStore-ref="sqlite" p:keyColumns="url" p:batchSize="10" p:tablePerRun="true"/>
        <bean class="bit.crawl.extractor.sink.HttpSink" p:url="http://127.0.0.1/rows" p:retries="1"/>
      </list>
    </property>
    <property name="processorRules">
      <list>
        <bean class="bit.crawl.extractor.UrlProcessorRule" p:urlPattern=".*/\d+" p:dbName="Daily News">
          <property name="processor">
            <bean class="bit.crawl.extractor.processor.JhqlProcessor" p:stripScript="false">
              <property name="expression"><value><![CDATA[
                {"title": "text://h1", "year": {"_type": "literal", "value": "2024"}}
              ]]></value></property>
            </bean>
          </property>
        </bean>
        <bean class="bit.crawl.extractor.ForAllProcessorRule">
          <property name="processor">
            <bean class="bit.crawl.extractor.processor.RegexpProcessor" p:rawFields="body">
              <property name="patterns"><map><entry key="body"><value><![CDATA[<p>(.*?)</p>]]></value></entry></map></property>
            </bean>
          </property>
        </bean>
        <bean class="bit.crawl.extractor.ForAllProcessorRule"><property name="processor"><bean class="bit.crawl.extractor.processor.ArticleProcessor" p:format="markdown"/></property></bean>
        <bean class="bit.crawl.extractor.ForAllProcessorRule"><property name="processor"><bean class="bit.crawl.extractor.processor.CsvProcessor" p:delimiter="&#9;"/></property></bean>
        <bean class="bit.crawl.extractor.ForAllProcessorRule"><property name="processor"><bean class="bit.crawl.extractor.processor.IdentityProcessor"/></property></bean>
      </list>
    </property>
  </bean>

  <bean id="bloomFilterInit" class="bit.crawl.bloomfilter.BloomFilterInit" p:crawlHistory-ref="history" p:elementCount="1000"/>
</beans>
